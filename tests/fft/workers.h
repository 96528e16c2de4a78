/* Numbered jobs over several processes, since NVRTC compiles little faster on several threads of one. A job
 * that crashes or faults the GPU costs only itself. The caller must not have started the driver. */
#ifndef ASZ_TESTS_FFT_WORKERS_H
#define ASZ_TESTS_FFT_WORKERS_H

#include "anysize/anysize.h"

typedef enum { FFT_NOT_RUN = 0, FFT_STARTED, FFT_DONE, FFT_FAILED } fft_job_state;

typedef struct {
    fft_job_state state; /* one that is still STARTED has crashed */
    double result;
    char message[240];
} fft_job;

typedef struct {
    int64_t job_count;
    int processes;
    int64_t seconds; /* after which no job starts */
    asz_device_kind device;
    asz_status (*run)(asz_context *context, int64_t job, double *result);
} fft_work;

/* The jobs last as long as the program. Without the GPU that is asked for, the program ends as skipped.
 * False if a process ended badly outside any job. */
bool fft_work_through(const fft_work *work, const fft_job **jobs);

#endif
