#include "fft/layout.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"

typedef enum { INPUT, OUTPUT } side;

/* One dimension of one array. */
typedef struct {
    int64_t count, stride_bytes;
} run;

static int element_bytes(const asz_problem *problem, side which) {
    return which == INPUT ? asz_input_bytes(problem->sides, problem->precision)
                          : asz_output_bytes(problem->sides, problem->precision);
}

static int64_t count_on(const asz_problem *problem, side which, int dimension) {
    const int64_t count = problem->dimensions[dimension].count;
    if (dimension > 0)
        return count;
    return which == INPUT ? asz_input_count(problem->sides, count) : asz_output_count(problem->sides, count);
}

static int64_t stride_on(const asz_problem *problem, side which, int dimension) {
    return which == INPUT ? problem->dimensions[dimension].from : problem->dimensions[dimension].to;
}

/* Only once the extent is known not to overflow. */
static run run_on(const asz_problem *problem, side which, int dimension) {
    return (run){count_on(problem, which, dimension),
                 stride_on(problem, which, dimension) * element_bytes(problem, which)};
}

static asz_extent widened(asz_extent extent, run along) {
    const int64_t reach = (along.count - 1) * along.stride_bytes;
    return (asz_extent){extent.low + asz_min(reach, 0), extent.high + asz_max(reach, 0)};
}

static asz_status find_extent(const asz_problem *problem, side which, asz_extent *extent) {
    const int bytes = element_bytes(problem, which);
    int64_t span = 1;
    *extent = (asz_extent){0, bytes};
    for (int i = 0; i < problem->dimension_count; i++) {
        const int64_t stride = stride_on(problem, which, i);
        const int64_t length = stride == INT64_MIN ? ASZ_TOO_LARGE : llabs(stride);
        span = asz_size_add(span, asz_size_mul(count_on(problem, which, i) - 1, length));
        /* With room to spare, so that sums of two extents do not overflow either. */
        if (asz_size_mul(span, INT64_C(4) * bytes) == ASZ_TOO_LARGE)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                            "the %s's size overflows: with a stride of %" PRId64
                            " it would span more than 2^61 bytes",
                            which == INPUT ? "input" : "output", stride);
        *extent = widened(*extent, run_on(problem, which, i));
    }
    return ASZ_OK;
}

/* The first run that does not step over all the shorter ones, or -1. Every view that slicing and transposing
 * make passes. To decide the rest would be to solve a subset sum. */
static int first_crowded(const run *runs, int count, int64_t cell_bytes) {
    for (int i = 0; i < count; i++) {
        const int64_t stride = llabs(runs[i].stride_bytes);
        int64_t inside = cell_bytes;
        for (int j = 0; j < count; j++)
            if (j != i && llabs(runs[j].stride_bytes) <= stride)
                inside = asz_size_add(inside, asz_size_mul(runs[j].count - 1, llabs(runs[j].stride_bytes)));
        if (runs[i].count > 1 && stride < inside)
            return i;
    }
    return -1;
}

static void list_runs(const asz_problem *problem, side which, run *runs) {
    for (int i = 0; i < problem->dimension_count; i++)
        runs[i] = run_on(problem, which, i);
}

static asz_status check_output(const asz_problem *problem) {
    run runs[ASZ_MOST_DIMENSIONS];
    list_runs(problem, OUTPUT, runs);
    const int crowded = first_crowded(runs, problem->dimension_count, element_bytes(problem, OUTPUT));
    if (crowded < 0)
        return ASZ_OK;
    return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                    "the output's strides overlap or interleave: the stride %" PRId64
                    " does not step over one element and all the shorter strides",
                    problem->dimensions[crowded].to);
}

/* A line of real numbers and its spectrum either take the same steps, or count as one solid cell. */
static asz_status check_real_lines(const asz_problem *problem) {
    run runs[ASZ_MOST_DIMENSIONS];
    list_runs(problem, OUTPUT, runs);
    const run from = run_on(problem, INPUT, 0), to = run_on(problem, OUTPUT, 0);
    int64_t cell_bytes = asz_complex_bytes(problem->precision);
    if (from.stride_bytes == to.stride_bytes) {
        runs[0] = (run){problem->dimensions[0].count, to.stride_bytes};
    } else {
        const asz_extent read = widened((asz_extent){0, element_bytes(problem, INPUT)}, from);
        const asz_extent written = widened((asz_extent){0, element_bytes(problem, OUTPUT)}, to);
        cell_bytes = asz_max(read.high, written.high) - asz_min(read.low, written.low);
        runs[0] = (run){1, 0};
    }
    if (first_crowded(runs, problem->dimension_count, cell_bytes) < 0)
        return ASZ_OK;
    return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                    "in place, each real line needs room for its spectrum of %" PRId64
                    " complex elements, and these strides make the lines overlap",
                    problem->dimensions[0].count / 2 + 1);
}

static asz_status check_in_place(const asz_problem *problem) {
    const bool real = problem->sides != ASZ_COMPLEX_TO_COMPLEX;
    for (int i = real ? 1 : 0; i < problem->dimension_count; i++) {
        if (run_on(problem, INPUT, i).stride_bytes == run_on(problem, OUTPUT, i).stride_bytes)
            continue;
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "in place, %s, but the input has %" PRId64 " and the output %" PRId64,
                        real ? "the real side's stride must be twice the complex side's on every axis but "
                               "the halved one (by default, that must be the array's last)"
                             : "both sides must have the same strides",
                        problem->dimensions[i].from, problem->dimensions[i].to);
    }
    return real ? check_real_lines(problem) : ASZ_OK;
}

asz_status asz_check_layout(asz_request *request) {
    const asz_problem *problem = &request->problem;
    request->input = request->output = (asz_extent){0};
    if (!problem->no_input)
        ASZ_TRY(find_extent(problem, INPUT, &request->input));
    if (problem->no_output)
        return ASZ_OK;
    ASZ_TRY(find_extent(problem, OUTPUT, &request->output));
    ASZ_TRY(check_output(problem));
    return problem->in_place ? check_in_place(problem) : ASZ_OK;
}

/* What is left of an array when addresses are taken modulo `period`. */
static asz_extent folded(const asz_problem *problem, side which, int64_t period) {
    asz_extent extent = {0, element_bytes(problem, which)};
    for (int i = 0; i < problem->dimension_count; i++) {
        const run along = run_on(problem, which, i);
        if (along.stride_bytes % period != 0)
            extent = widened(extent, along);
    }
    return extent;
}

/* Such as the left and right halves of a matrix, or its even and odd columns. */
static bool take_turns(const asz_problem *problem, int64_t distance, int64_t period) {
    if (period == 0)
        return false;
    const asz_extent input = folded(problem, INPUT, period), output = folded(problem, OUTPUT, period);
    const int64_t start = ((distance + output.low - input.low) % period + period) % period;
    return start >= input.high - input.low && start + output.high - output.low <= period;
}

bool asz_arrays_are_apart(const asz_request *request, const void *input, const void *output) {
    const asz_problem *problem = &request->problem;
    const int64_t distance = (int64_t)((uintptr_t)output - (uintptr_t)input);
    if (distance >= request->input.high - request->output.low ||
        distance <= request->input.low - request->output.high)
        return true;
    for (int i = 0; i < problem->dimension_count; i++)
        if (take_turns(problem, distance, llabs(run_on(problem, INPUT, i).stride_bytes)) ||
            take_turns(problem, distance, llabs(run_on(problem, OUTPUT, i).stride_bytes)))
            return true;
    return false;
}
