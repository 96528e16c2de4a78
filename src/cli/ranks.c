/* The command under mpirun. The whole run is one piece of shared work, and only rank 0 prints. */
#include <argz.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "memory_file.h"

/* What another rank would have printed. */
typedef struct {
    FILE **stream, *real;
    asz_cli_memory_file file;
} held_output;

static asz_ranks *world;
static bool awaits_cause, lost_output;
static held_output held[] = {{&stdout}, {&asz_cli_messages}};
enum { OUTPUTS = sizeof held / sizeof *held };

asz_ranks *asz_cli_ranks(void) {
    return world;
}

bool asz_cli_leads(void) {
    return asz_ranks_own(world) == 0;
}

static bool hold_output(void) {
    for (held_output *each = held; each < held + OUTPUTS; each++) {
        if (!asz_cli_memory_file_open(&each->file))
            return false;
        each->real = *each->stream;
        *each->stream = each->file.stream;
    }
    return true;
}

static void release_output(void) {
    for (held_output *each = held; each < held + OUTPUTS && each->real != NULL; each++) {
        asz_cli_memory_file_close(&each->file);
        *each->stream = each->real;
        each->real = NULL;
    }
}

void asz_cli_drop_held_output(void) {
    for (held_output *each = held; each < held + OUTPUTS && each->real != NULL; each++)
        asz_cli_memory_file_clear(&each->file);
}

asz_status asz_cli_print_held_output(bool own) {
    asz_status status = ASZ_OK;
    for (held_output *each = held; each < held + OUTPUTS && status == ASZ_OK; each++) {
        const char *text = own && each->real != NULL ? asz_cli_memory_file_read(&each->file) : "";
        lost_output |= text == NULL;
        char *all = NULL;
        status = asz_ranks_join_texts(world, text != NULL ? text : "", &all);
        if (status == ASZ_OK && asz_cli_leads() && *all != '\0') {
            asz_cli_erase_progress();
            (void)fputs(all, *each->stream);
            (void)fflush(*each->stream);
        }
        free(all);
    }
    asz_cli_drop_held_output();
    return status;
}

/* How many arguments from this one on only say what a rank may use. */
static int resource_arguments(const char *argument) {
    static const char *const names[] = {"device", "threads", "memory"};
    const char *name = argument + strspn(argument, "-");
    for (size_t i = 0; i < sizeof names / sizeof *names && name != argument; i++)
        if (strcspn(name, "=") == strlen(names[i]) && strncmp(name, names[i], strlen(names[i])) == 0)
            return strchr(name, '=') != NULL ? 1 : 2;
    return 0;
}

/* Ranks with other inputs would otherwise mix them into one result. */
static int check_same_command(int argc, char **argv) {
    char folder[PATH_MAX] = "", *words = NULL;
    size_t bytes = 0;
    error_t error = argz_add(&words, &bytes, getcwd(folder, sizeof folder) != NULL ? folder : "");
    for (int i = 1; i < argc && error == 0; i++)
        if (resource_arguments(argv[i]) > 0)
            i += resource_arguments(argv[i]) - 1;
        else
            error = argz_add(&words, &bytes, argv[i]);
    bool same = false;
    const asz_status status =
        error == 0 ? asz_ranks_compare(world, words, (int64_t)bytes, &same) : ASZ_NO_MEMORY;
    free(words);
    if (status != ASZ_OK)
        return ASZ_CLI_FAIL("%s", error == 0 ? asz_error_message() : "no memory to start");
    return same ? ASZ_EXIT_OK
                : ASZ_CLI_MISUSE(
                      "the ranks differ in their arguments or their folders; ANYSIZE_MPI=0 has each "
                      "run its own job");
}

int asz_cli_join_ranks(int argc, char **argv) {
    if (asz_ranks_open_launched(&world) != ASZ_OK)
        return ASZ_CLI_FAIL("%s; ANYSIZE_MPI=0 has each process run its own job", asz_error_message());
    if (world == NULL) {
        if (asz_ranks_launch().leads_lone_tasks)
            asz_cli_say("warning: each of srun's tasks does the whole job; srun --mpi=pmix shares it, and "
                        "ANYSIZE_MPI=0 says that they are meant to work alone");
        return ASZ_EXIT_OK;
    }
    asz_ranks_begin(world);
    /* The first is for the programs that this one starts, which are not ranks. */
    if (setenv("ANYSIZE_MPI", "0", 1) != 0 || (!asz_cli_leads() && !hold_output()))
        return ASZ_CLI_FAIL("no memory to start");
    return check_same_command(argc, argv);
}

int asz_cli_await_cause(void) {
    awaits_cause = true;
    return ASZ_EXIT_FAILURE;
}

int asz_cli_agree(asz_ranks *ranks, int exit_status) {
    const bool was_stopped = awaits_cause && exit_status != ASZ_EXIT_OK;
    const asz_status own = exit_status == ASZ_EXIT_MISUSE ? ASZ_BAD_ARGUMENT : ASZ_IO_ERROR;
    awaits_cause = false;
    const asz_status agreed =
        was_stopped ? asz_ranks_end(ranks, ASZ_INTERRUPTED, "interrupted")
                    : asz_ranks_end(ranks, exit_status != ASZ_EXIT_OK ? own : ASZ_OK, asz_cli_last_message());
    if (agreed == ASZ_OK || (exit_status != ASZ_EXIT_OK && !was_stopped))
        return exit_status;
    asz_cli_say("%s", asz_error_message());
    return agreed == ASZ_BAD_ARGUMENT ? ASZ_EXIT_MISUSE : ASZ_EXIT_FAILURE;
}

int asz_cli_leave_ranks(int exit_status) {
    if (world == NULL)
        return exit_status;
    if (lost_output && exit_status == ASZ_EXIT_OK)
        exit_status = ASZ_CLI_FAIL("no memory for all that was to be printed");
    exit_status = asz_cli_agree(world, exit_status);
    release_output();
    (void)fflush(stdout); /* mpirun ends all ranks as soon as one has failed */
    asz_ranks_close(world);
    world = NULL;
    return exit_status;
}
