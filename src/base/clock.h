#ifndef ASZ_BASE_CLOCK_H
#define ASZ_BASE_CLOCK_H

#include <time.h>

/* Since some moment in the past. It never goes back. */
static inline double asz_clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* For timed waits on CLOCK_MONOTONIC. */
static inline struct timespec asz_clock_after(double seconds) {
    const double end = asz_clock_seconds() + seconds;
    return (struct timespec){(time_t)end, (long)(1e9 * (end - (double)(time_t)end))};
}

#endif
