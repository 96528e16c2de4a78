/* Holding a caller's pointers against what the driver knows of them. */
#ifndef ASZ_GPU_POINTERS_H
#define ASZ_GPU_POINTERS_H

#include "gpu/borrowed.h"

/* `name` is for the message, such as "input". Managed memory passes both checks. */
asz_status asz_check_on_device(const asz_borrowed *borrowed, const char *name, const void *first_byte,
                               int64_t bytes);

/* Anything passes if the GPU takes no work, since the CPU still does. */
asz_status asz_check_on_host(asz_gpu *gpu, const char *name, const void *data);

#endif
