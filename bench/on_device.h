/* A gibibyte of random 8-bit two-polarisation samples on the device, and products to time on it. */
#ifndef ASZ_BENCH_ON_DEVICE_H
#define ASZ_BENCH_ON_DEVICE_H

#include "measure.h"
#include "spec/gpu/reducer.h"

#define DEVICE_SAMPLES (INT64_C(1) << 28)

typedef struct {
    asz_context *context;
    asz_gpu *gpu;
    asz_budgets budgets;
    asz_stream *stream;
    asz_spec_adders adders;
    asz_memory samples, rows;
} device_rig;

typedef struct {
    asz_spec_product product;
    asz_spec_plan plan;
    asz_spec_reducer reducer;
} device_case;

asz_status device_rig_open(device_rig *rig);

/* Total power, summing 128 spectra, or 16 long ones. */
asz_spec_product device_product(int64_t length);

/* Plans each case's product as one chunk of all the whole rows that the samples hold, and compiles it. */
asz_status device_cases_open(device_rig *rig, device_case *cases, int count);

/* Times the case as device_speed does, leaves its rows in the rig, and closes it. */
asz_status device_case_speed(device_rig *rig, device_case *job, double *speed);

/* The median of several timings, in GB/s of the case's input. */
asz_status device_speed(const device_rig *rig, const device_case *job, asz_status (*run)(const void *),
                        const void *what, double *speed);

#endif
