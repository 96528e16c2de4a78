/* What the benchmarks on a GPU share. */
#ifndef ASZ_BENCH_MEASURE_H
#define ASZ_BENCH_MEASURE_H

#include "anysize/anysize.h"

/* Sorts the values. */
double median_of(double *values, int count);

/* Prints a failure. A missing GPU is none. */
int device_exit_status(const char *program, asz_status status);

#endif
