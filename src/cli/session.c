/* The context of a run, and the signals that interrupt it. */
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "cli.h"

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static asz_context *_Atomic working_context;
static atomic_int caught_signal;

static void interrupt_job(int number) {
    caught_signal = number;
    asz_context_interrupt(working_context);
}

/* A signal that was ignored, as under nohup, stays so. */
static void handle_ending_signals(void (*handler)(int)) {
    for (size_t i = 0; i < sizeof ending_signals / sizeof ending_signals[0]; i++) {
        struct sigaction action;
        if (sigaction(ending_signals[i], NULL, &action) != 0 || action.sa_handler == SIG_IGN)
            continue;
        action.sa_handler = handler;
        action.sa_flags = SA_RESTART;
        (void)sigaction(ending_signals[i], &action, NULL);
    }
}

void asz_cli_name_device(asz_cli_session *session) {
    const char *device = asz_context_describe(session->context);
    if (device == session->named_device)
        return;
    session->named_device = device;
    if (session->options.device == ASZ_DEVICE_GPU && asz_context_device(session->context) != ASZ_DEVICE_GPU)
        return; /* the job's failure tells why */
    const bool expected = session->options.device != ASZ_DEVICE_AUTO ||
                          (session->expects_gpu && asz_context_device(session->context) == ASZ_DEVICE_GPU);
    if (session->verbose || (!expected && !session->quiet))
        asz_cli_say("%s", device);
}

asz_status asz_cli_open_context(asz_cli_session *session) {
    if (session->context != NULL)
        return ASZ_OK;
    if (session->needs_no_gpu)
        session->options.device = ASZ_DEVICE_CPU;
    const asz_status status = asz_context_open(&session->options, &session->context);
    if (status == ASZ_OK && session->options.device != ASZ_DEVICE_AUTO && !session->options.defer_gpu)
        asz_cli_name_device(session);
    return status;
}

asz_status asz_cli_begin_job(asz_cli_session *session) {
    const asz_status status = asz_cli_open_context(session);
    if (status != ASZ_OK)
        return status;
    working_context = session->context;
    handle_ending_signals(interrupt_job);
    return ASZ_OK;
}

bool asz_cli_was_signalled(void) {
    return caught_signal != 0;
}

int asz_cli_end_job(asz_status status) {
    handle_ending_signals(SIG_DFL);
    asz_cli_erase_progress();
    const int exit_status = asz_cli_report(status);
    /* A shell stops its loop only if the child dies of the signal. */
    if (caught_signal != 0) {
        (void)asz_cli_leave_ranks(ASZ_EXIT_FAILURE);
        (void)raise(caught_signal);
    }
    return exit_status;
}
