#include "fft/workers.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/gpu.h"

typedef struct {
    _Atomic int64_t next;
    _Atomic int open_ends; /* jobs that have started, less successes and processes that ended badly */
    time_t deadline;
    fft_job jobs[];
} shared_board;

/* After a failure the context may be beyond use, so a new process takes over. */
static void take_jobs(const fft_work *work, shared_board *board) {
    const asz_context_options options = {.device = work->device, .threads = 1};
    asz_context *context = NULL;
    if (work->device == ASZ_DEVICE_GPU)
        context = asz_test_open_gpu(&options);
    else
        asz_assert_ok(asz_context_open(&options, &context));
    for (int64_t i = 0; time(NULL) < board->deadline && (i = board->next++) < work->job_count;) {
        fft_job *job = &board->jobs[i];
        job->state = FFT_STARTED;
        board->open_ends++;
        if (work->run(context, i, &job->result) != ASZ_OK) {
            (void)snprintf(job->message, sizeof job->message, "%s", asz_error_message());
            job->state = FFT_FAILED;
            _exit(EXIT_FAILURE);
        }
        board->open_ends--;
        job->state = FFT_DONE;
    }
    asz_context_close(context);
    exit(EXIT_SUCCESS);
}

static void start_worker(const fft_work *work, shared_board *board) {
    (void)fflush(stdout);
    const pid_t child = fork();
    if (child < 0)
        abort();
    if (child == 0)
        take_jobs(work, board);
}

bool fft_work_through(const fft_work *work, const fft_job **jobs) {
    shared_board *board = mmap(NULL, sizeof *board + (size_t)work->job_count * sizeof(fft_job),
                               PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED)
        abort();
    board->deadline = time(NULL) + work->seconds;
    for (int i = 0; i < work->processes; i++)
        start_worker(work, board);
    int ending = 0, skipped = 0;
    while (wait(&ending) > 0) {
        if (WIFEXITED(ending) && WEXITSTATUS(ending) == ASZ_TEST_SKIPPED)
            skipped++;
        else if (ending != 0 && board->open_ends-- > 0)
            start_worker(work, board);
    }
    if (skipped == work->processes)
        exit(ASZ_TEST_SKIPPED);
    *jobs = board->jobs;
    return board->open_ends == 0;
}
