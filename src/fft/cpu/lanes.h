/* Building lane plans. */
#ifndef ASZ_FFT_CPU_LANES_H
#define ASZ_FFT_CPU_LANES_H

#include "fft/cpu/choose.h"
#include "fft/cpu/tables.h"

/* The plan lives in `tables`. An inverse differs only in where its bins are said to be. */
asz_status asz_lane_plan_make(asz_tables *tables, asz_chooser *chooser, int64_t length, bool inverse,
                              const asz_lane_plan **made);

/* The same, for real points of odd length. */
asz_status asz_real_lane_plan_make(asz_tables *tables, asz_chooser *chooser, int64_t length, bool inverse,
                                   const asz_lane_plan **made);

#endif
