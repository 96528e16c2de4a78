/* A whole job in a folder. */
#ifndef ASZ_MAXWELL_JOB_RUN_H
#define ASZ_MAXWELL_JOB_RUN_H

#include "maxwell/job/setup.h"

typedef struct {
    asz_ranks *ranks;
    asz_maxwell *job;
    asz_mx_output *output;
    int folder, lock; /* descriptors, which keep other runs out */
    char *restart_path;
    double start_time;
    asz_maxwell_summary summary;
} asz_mx_run;

/* From the present step to the last or to an early end, with the outputs and the restart files. */
asz_status asz_mx_run_steps(asz_mx_run *run);

#endif
