/* Trials of transforms in pieces, which also hold the memory taken against the context's budget. */
#ifndef ASZ_TESTS_FFT_PIECES_TRIAL_H
#define ASZ_TESTS_FFT_PIECES_TRIAL_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/sizes.h"
#include "fft/trial.h"
#include "support/gpu.h"

/* Options with a shape, of which all axes are transformed. */
#define SHAPED(...)                                                                                          \
    .rank = ASZ_COUNT_OF(((int64_t[]){__VA_ARGS__})), .shape = (const int64_t[]) {                           \
        __VA_ARGS__                                                                                          \
    }
#define ALONG(...)                                                                                           \
    .axis_count = ASZ_COUNT_OF(((int[]){__VA_ARGS__})), .axes = (const int[]) {                              \
        __VA_ARGS__                                                                                          \
    }

asz_context *pieces_open_context(asz_device_kind device, int64_t memory);

/* The result is right, and tables, scratch and staging together were within the budget on each side. */
void pieces_assert_case(asz_context *context, const fft_case *drawn);
void pieces_assert_right(asz_context *context, asz_fft_options options);

/* Draws `count` cases from the seed on, and checks those that are not refused for a reason that holds. */
void pieces_assert_random(asz_context *context, uint64_t seed, int count, int64_t most_elements);

#endif
