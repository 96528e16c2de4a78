#include <math.h>

#include "running.h"
#include "simgpu.h"

void *simgpu_assume_aligned(const void *pointer, unsigned long alignment) {
    if ((uintptr_t)pointer % alignment != 0)
        simgpu_die("thread %u of block %u promised that %p is aligned to %lu bytes", simgpu_thread.x,
                   simgpu_block.x, pointer, alignment);
    return (void *)pointer;
}

/* Whole quarter turns are taken out first, so that they are exact, as on the device. */
void simgpu_sincospi(double x, double *sine, double *cosine) {
    int quarters = 0;
    const double angle = M_PI * remquo(x, 0.5, &quarters);
    const double turning[] = {sin(angle), cos(angle), -sin(angle), -cos(angle)};
    *sine = turning[quarters & 3];
    *cosine = turning[(quarters + 1) & 3];
}
