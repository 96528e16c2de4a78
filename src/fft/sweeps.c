#include "fft/sweeps.h"

#include <stdlib.h>

#include "base/sizes.h"

/* Input that is broadcast has no strides to go by, and neither has an array that is absent. */
static int64_t reach_of(const asz_dimension *dimension) {
    const int64_t from = llabs(dimension->from), to = llabs(dimension->to);
    const int64_t stride = to != 0 ? to : from;
    return stride != 0 ? stride : dimension->batch + dimension->load_index + dimension->store_index;
}

static int compare_reach(const void *a, const void *b) {
    const int64_t first = reach_of(a), second = reach_of(b);
    return (first > second) - (first < second);
}

static bool is_multiple(int64_t outer, int64_t inner, int64_t count) {
    int64_t product;
    return !__builtin_mul_overflow(inner, count, &product) && product == outer;
}

static bool continues(const asz_dimension *outer, const asz_dimension *inner) {
    const int64_t count = inner->count;
    return is_multiple(outer->from, inner->from, count) && is_multiple(outer->to, inner->to, count) &&
           is_multiple(outer->batch, inner->batch, count) &&
           is_multiple(outer->load_index, inner->load_index, count) &&
           is_multiple(outer->store_index, inner->store_index, count);
}

int asz_join_loops(asz_dimension *loops, int count) {
    qsort(loops, (size_t)count, sizeof *loops, compare_reach);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (kept > 0 && continues(&loops[i], &loops[kept - 1]))
            loops[kept - 1].count *= loops[i].count;
        else if (loops[i].count > 1)
            loops[kept++] = loops[i];
    }
    if (kept == 0)
        loops[kept++] = (asz_dimension){.count = 1};
    return kept;
}

static asz_array array_between(const asz_problem *problem) {
    if (problem->sides == ASZ_COMPLEX_TO_REAL)
        return problem->in_place ? ASZ_INPUT_ARRAY : ASZ_MIDDLE_ARRAY;
    return problem->no_output ? ASZ_MIDDLE_ARRAY : ASZ_OUTPUT_ARRAY;
}

int64_t asz_middle_bytes(const asz_problem *problem) {
    if (problem->axis_count == 1 || array_between(problem) != ASZ_MIDDLE_ARRAY)
        return 0;
    int64_t bytes = asz_complex_bytes(problem->precision);
    for (int i = 0; i < problem->dimension_count; i++)
        bytes = asz_size_mul(bytes, asz_complex_count(problem, i));
    return bytes;
}

/* The middle array has no gaps, and its dimensions in the order of the caller's. */
static int64_t stride_in(const asz_problem *problem, asz_array array, int dimension) {
    const asz_dimension *mine = &problem->dimensions[dimension];
    if (array != ASZ_MIDDLE_ARRAY)
        return array == ASZ_INPUT_ARRAY ? mine->from : array == ASZ_OUTPUT_ARRAY ? mine->to : 0;
    int64_t stride = 1;
    for (int i = 0; i < problem->dimension_count; i++) {
        const int order = compare_reach(&problem->dimensions[i], mine);
        if (order < 0 || (order == 0 && i < dimension))
            stride *= asz_complex_count(problem, i);
    }
    return stride;
}

static asz_dimension seen_by(const asz_sweep *sweep, const asz_problem *problem, int dimension) {
    const asz_dimension *whole = &problem->dimensions[dimension];
    return (asz_dimension){.count = asz_complex_count(problem, dimension),
                           .from = stride_in(problem, sweep->from, dimension),
                           .to = stride_in(problem, sweep->to, dimension),
                           .batch = sweep->load != NULL || sweep->store != NULL ? whole->batch : 0,
                           .load_index = sweep->load != NULL ? whole->load_index : 0,
                           .store_index = sweep->store != NULL ? whole->store_index : 0};
}

void asz_sweep_of(const asz_problem *problem, int number, asz_sweep *sweep) {
    const bool first = number == 0, last = number == problem->axis_count - 1;
    const int axis = problem->sides == ASZ_COMPLEX_TO_REAL ? problem->axis_count - 1 - number : number;
    const int64_t length = problem->dimensions[axis].count;
    const asz_array between = array_between(problem);
    *sweep = (asz_sweep){.sides = axis == 0 ? problem->sides : ASZ_COMPLEX_TO_COMPLEX,
                         .transform = {length, problem->precision, problem->inverse},
                         .from = !first              ? between
                                 : problem->no_input ? ASZ_NO_ARRAY
                                                     : ASZ_INPUT_ARRAY,
                         .to = !last                ? between
                               : problem->no_output ? ASZ_NO_ARRAY
                                                    : ASZ_OUTPUT_ARRAY,
                         .scale = last ? problem->scale : 1,
                         .load = first ? problem->load : NULL,
                         .store = last ? problem->store : NULL,
                         .lines = 1};
    sweep->axis = seen_by(sweep, problem, axis);
    sweep->axis.count = length;
    for (int i = 0; i < problem->dimension_count; i++) {
        if (i == axis)
            continue;
        sweep->loops[sweep->loop_count] = seen_by(sweep, problem, i);
        sweep->lines *= sweep->loops[sweep->loop_count++].count;
    }
    sweep->loop_count = asz_join_loops(sweep->loops, sweep->loop_count);
}
