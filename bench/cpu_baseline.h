/* The plain CPU spectrometer: unpack, a measured FFTW plan, detect. 8 bits, two polarisations, total power.
 */
#ifndef ASZ_BENCH_CPU_BASELINE_H
#define ASZ_BENCH_CPU_BASELINE_H

#include <stdint.h>

typedef struct cpu_baseline cpu_baseline;

/* Null if there is no memory. */
cpu_baseline *cpu_baseline_open(int64_t length, int64_t summed);
void cpu_baseline_close(cpu_baseline *baseline);

/* Reduces length x summed samples to one row. */
void cpu_baseline_run(const cpu_baseline *baseline, const int32_t *samples, float *row);

#endif
