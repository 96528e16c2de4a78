#include "fft/cufft/layout.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/sweeps.h"

static asz_status refuse(const char *what) {
    return ASZ_FAIL(ASZ_BAD_ARGUMENT, "cuFFT cannot do %s; the default engine can", what);
}

static int compare_output_strides(const void *a, const void *b) {
    const int64_t first = ((const asz_dimension *)a)->to, second = ((const asz_dimension *)b)->to;
    return (first > second) - (first < second);
}

static asz_status make_nest(const asz_problem *problem, asz_cufft_nest *nest) {
    const int axes = problem->axis_count, fixed = problem->sides != ASZ_COMPLEX_TO_COMPLEX;
    if (axes > ASZ_CUFFT_MOST_AXES)
        return refuse("more than three axes");
    asz_dimension loops[ASZ_MOST_DIMENSIONS];
    memcpy(loops, problem->dimensions + axes, (size_t)(problem->dimension_count - axes) * sizeof *loops);
    if (asz_join_loops(loops, problem->dimension_count - axes) > 1)
        return refuse("a batch whose transforms are not evenly spaced");
    *nest = (asz_cufft_nest){.axis_count = axes};
    memcpy(nest->dimensions, problem->dimensions, (size_t)axes * sizeof *loops);
    qsort(nest->dimensions + fixed, (size_t)(axes - fixed), sizeof *loops, compare_output_strides);
    nest->dimensions[axes] = loops[0];
    for (int i = 0; i <= axes; i++) {
        const asz_dimension *along = &nest->dimensions[i];
        if (i < axes && along->count == 1)
            return refuse("a length of 1");
        if (along->count > 1 && (along->from <= 0 || along->to <= 0))
            return refuse("strides that are negative or zero");
    }
    return ASZ_OK;
}

/* Strides and counts in the nest's order. Only the fastest count differs between the sides. */
typedef struct {
    int64_t row, strides[ASZ_CUFFT_MOST_AXES + 1];
} side;

static side packed_side(const asz_cufft_nest *nest, int64_t row, int64_t padded_row) {
    side packed = {row, {1, padded_row}};
    for (int i = 2; i <= nest->axis_count; i++)
        packed.strides[i] = asz_size_mul(packed.strides[i - 1], nest->dimensions[i - 1].count);
    return packed;
}

static bool is_packed(const asz_cufft_nest *nest, const side *given, int64_t padded_row) {
    const side packed = packed_side(nest, given->row, padded_row);
    for (int i = 0; i <= nest->axis_count; i++)
        if (nest->dimensions[i].count > 1 && given->strides[i] != packed.strides[i])
            return false;
    return true;
}

static bool embed(const asz_cufft_nest *nest, const side *given, asz_cufft_side *embedded) {
    const int axes = nest->axis_count;
    for (int i = 0; i < axes; i++) {
        const int64_t count = i == 0 ? given->row : nest->dimensions[i].count;
        const bool is_slowest = i == axes - 1;
        const int64_t extent = is_slowest ? count : given->strides[i + 1] / given->strides[i];
        if (!is_slowest && (extent < count || given->strides[i + 1] % given->strides[i] != 0))
            return false;
        embedded->extents[axes - 1 - i] = extent;
    }
    embedded->stride = given->strides[0];
    embedded->distance = nest->dimensions[axes].count > 1
                             ? given->strides[axes]
                             : asz_size_mul(given->strides[axes - 1], embedded->extents[0]);
    return true;
}

static asz_status place_sides(const asz_problem *problem, const asz_cufft_nest *nest,
                              asz_cufft_layout *layout) {
    const int64_t length = nest->dimensions[0].count;
    side from = {asz_input_count(problem->sides, length)}, to = {asz_output_count(problem->sides, length)};
    for (int i = 0; i <= nest->axis_count; i++) {
        from.strides[i] = nest->dimensions[i].from;
        to.strides[i] = nest->dimensions[i].to;
    }
    if (problem->sides == ASZ_COMPLEX_TO_REAL)
        from = packed_side(nest, from.row, from.row);
    const bool is_padded = problem->in_place && problem->sides == ASZ_REAL_TO_COMPLEX;
    layout->packed =
        is_packed(nest, &from, is_padded ? 2 * to.row : from.row) && is_packed(nest, &to, to.row);
    if (is_padded && !layout->packed)
        return refuse("a real transform in place that is not row-major");
    if (!embed(nest, &from, &layout->from) || !embed(nest, &to, &layout->to))
        return refuse("axes whose strides are not multiples of each other, in the same order on both sides, "
                      "with a halved axis fastest");
    return ASZ_OK;
}

asz_status asz_cufft_lay_out(const asz_problem *problem, asz_cufft_nest *nest, asz_cufft_layout *layout) {
    static const unsigned types[][2] = {[ASZ_COMPLEX_TO_COMPLEX] = {ASZ_CUFFT_C2C, ASZ_CUFFT_Z2Z},
                                        [ASZ_REAL_TO_COMPLEX] = {ASZ_CUFFT_R2C, ASZ_CUFFT_D2Z},
                                        [ASZ_COMPLEX_TO_REAL] = {ASZ_CUFFT_C2R, ASZ_CUFFT_Z2D}};
    if (problem->load != NULL || problem->store != NULL)
        return refuse("load or store steps");
    ASZ_TRY(make_nest(problem, nest));
    const int axes = nest->axis_count;
    *layout = (asz_cufft_layout){types[problem->sides][problem->precision], axes,
                                 .batch = nest->dimensions[axes].count};
    for (int i = 0; i < axes; i++)
        layout->lengths[axes - 1 - i] = nest->dimensions[i].count;
    ASZ_TRY(place_sides(problem, nest, layout));
    if (problem->sides != ASZ_COMPLEX_TO_COMPLEX)
        nest->dimensions[0].count = nest->dimensions[0].count / 2 + 1;
    return ASZ_OK;
}
