/* The CUDA driver: opened on first use, never closed, and left alone in a forked child and during exit. */
#ifndef ASZ_GPU_DRIVER_H
#define ASZ_GPU_DRIVER_H

#include "anysize/anysize.h"
#include "gpu/nvidia.h"

/* Valid once asz_driver_open has succeeded. */
extern asz_cuda_functions asz_cuda;

/* ASZ_NO_DEVICE, with what is missing and how to get it, unless there is a working driver with a GPU. */
asz_status asz_driver_open(void);

/* After asz_driver_open: 12040 for CUDA 12.4. Both are zero for what was not found. */
int asz_driver_version(void);
int asz_driver_gpus(void);

typedef enum { ASZ_DRIVER_IN_REACH = 0, ASZ_DRIVER_FORKED, ASZ_DRIVER_EXITING } asz_driver_reach;

/* Makes no system call. */
asz_driver_reach asz_driver_reach_now(void);

/* ASZ_NO_DEVICE, with the reason, if the driver is out of reach. */
asz_status asz_driver_check_reach(void);

const char *asz_driver_explain(asz_cu_result result);

#endif
