/* Sums to the values of a row, in its order. Part of steps.c. */
#ifndef ASZ_SPEC_CPU_FINISH_STEPS_H
#define ASZ_SPEC_CPU_FINISH_STEPS_H

#include "base/sizes.h"
#include "dialect/shuffle.h"
#include "spec/cpu/steps.h"
#include "spec/math/detect.h"

enum { MOST_PLANES = 4, ROWS_TOGETHER = 4 };

/* A plane of a row is a weighted sum of two planes of the sums. */
typedef struct {
    const float *first, *second;
    asz_real first_weight, second_weight;
} plane_recipe;

ASZ_INLINE asz_real weight_in_plane(const asz_spec_finish *finish, int plane, int source) {
    asz_real unit[MOST_PLANES] = {0};
    unit[source] = asz_splat(finish->scale);
    return asz_cross_plane(unit, plane, finish->mode == ASZ_SPEC_STOKES, finish->sense);
}

ASZ_INLINE plane_recipe recipe_for(const asz_spec_finish *finish, const float *sums, int plane) {
    const int other = finish->mode == ASZ_SPEC_STOKES && plane < 2 ? 1 - plane : plane;
    return (plane_recipe){sums + plane * finish->plane_pitch, sums + other * finish->plane_pitch,
                          weight_in_plane(finish, plane, plane),
                          other == plane ? asz_splat(0) : weight_in_plane(finish, plane, other)};
}

ASZ_INLINE asz_real value_at(const plane_recipe *recipe, int64_t point) {
    return asz_fma(recipe->first_weight, asz_load(recipe->first + point * ASZ_LANES),
                   recipe->second_weight * asz_load(recipe->second + point * ASZ_LANES));
}

/* The last block overlaps the one before it, unless the row is shorter than a block. */
ASZ_INLINE void finish_lanes_of_row(const plane_recipe *recipe, int64_t first_point, const int32_t *shown,
                                    int64_t length, float *const *to, int64_t offset) {
    for (int64_t done = 0; done < length; done += ASZ_LANES) {
        const int64_t first = asz_clamp(length - ASZ_LANES, 0, done);
        asz_real values[ASZ_LANES];
        ASZ_UNROLL
        for (int i = 0; i < ASZ_LANES; i++)
            values[i] = value_at(recipe, first_point + shown[first + i]);
        asz_transpose(values);
        ASZ_UNROLL
        for (int lane = 0; lane < ASZ_LANES; lane++)
            if (to[lane] != NULL)
                asz_store_first(to[lane] + offset + first, values[lane], length);
    }
}

ASZ_INLINE bool are_neighbours(float *const *to) {
    for (int lane = 0; lane < ASZ_LANES; lane++)
        if (to[lane] == NULL || to[lane] != to[0] + lane)
            return false;
    return true;
}

/* At length 1, neighbouring channels are a vector as they are. */
static void finish_lanes(const asz_spec_finish *finish, const float *sums, int64_t rows, float *const *to) {
    const bool in_order = finish->length == 1 && are_neighbours(to);
    for (int plane = 0; plane < finish->planes; plane++) {
        const plane_recipe recipe = recipe_for(finish, sums, plane);
        for (int64_t row = 0; row < rows; row++) {
            const int64_t offset = row * finish->to_row_pitch + plane * finish->to_plane_pitch;
            if (in_order)
                asz_store(to[0] + offset, value_at(&recipe, row));
            else
                finish_lanes_of_row(&recipe, row * finish->length, finish->shown, finish->length, to, offset);
        }
    }
}

/* Neighbouring bins stay together, except where the two halves of the spectrum change places. */
ASZ_INLINE void write_bins(float *to, int64_t bin, int64_t count, int64_t length, asz_real values) {
    const int first = asz_shifted_bin((int)bin, (int)length);
    if (first + count <= length)
        asz_store_first(to + first, values, count);
    else
        for (int lane = 0; lane < count; lane++)
            to[asz_shifted_bin((int)bin + lane, (int)length)] = values[lane];
}

/* Rows with no edge in them, whose bins go to `rows`. Neither side is in an order that hardware foresees. */
ASZ_INLINE void finish_plain_rows(const plane_recipe *recipe, const asz_cpu_fft_shape *shape, int64_t point,
                                  float *const *rows, float *const *next) {
    const int64_t columns = shape->columns, tile_points = shape->rows;
    for (int64_t column = 0; column < columns; column += ASZ_LANES, point += tile_points) {
        ASZ_UNROLL
        for (int i = 0; i < ROWS_TOGETHER; i++) {
            asz_prefetch_for_later(next[i], column * (int64_t)sizeof(float));
            if (i * sizeof(asz_real) % ASZ_CACHE_LINE_BYTES == 0)
                asz_prefetch_for_later(recipe->first,
                                       (point + ROWS_TOGETHER + i) * (int64_t)sizeof(asz_real));
            asz_store_first(rows[i] + column, value_at(recipe, point + i), columns - column);
        }
    }
}

/* Where the rows from `point` on go. False if one is missing, or is cut by the spectrum's middle or end. */
ASZ_INLINE bool find_rows(const asz_spec_finish *finish, int64_t point, int64_t end, float *to,
                          float **rows) {
    const int64_t columns = finish->shape->columns, length = finish->length;
    bool plain = point + ROWS_TOGETHER <= end;
    for (int i = 0; i < ROWS_TOGETHER; i++) {
        const int64_t bin = finish->shape->row_at[asz_min(point + i, end - 1)] * columns;
        const int64_t place = asz_shifted_bin((int)bin, (int)length);
        plain = plain && asz_max(bin, place) + columns <= length;
        rows[i] = to + place;
    }
    return plain;
}

static void finish_any_row(const asz_spec_finish *finish, const plane_recipe *recipe, int64_t point,
                           float *to) {
    const int64_t columns = finish->shape->columns, length = finish->length;
    const int64_t first = finish->shape->row_at[point] * columns, end = asz_min(first + columns, length);
    for (int64_t bin = first; bin < end; bin += ASZ_LANES, point += finish->shape->rows)
        write_bins(to, bin, asz_min(ASZ_LANES, end - bin), length, value_at(recipe, point));
}

static void finish_columns(const asz_spec_finish *finish, const float *sums, int64_t first, int64_t end,
                           float *to) {
    for (int plane = 0; plane < finish->planes; plane++, to += finish->to_plane_pitch) {
        const plane_recipe recipe = recipe_for(finish, sums, plane);
        float *rows[ROWS_TOGETHER], *next[ROWS_TOGETHER];
        bool next_is_plain = find_rows(finish, first, end, to, next);
        for (int64_t start = first; start < end; start += ROWS_TOGETHER) {
            const bool plain = next_is_plain;
            memcpy(rows, next, sizeof rows);
            next_is_plain = find_rows(finish, start + ROWS_TOGETHER, end, to, next);
            if (plain)
                finish_plain_rows(&recipe, finish->shape, start, rows, next);
            else
                for (int64_t point = start; point < asz_min(end, start + ROWS_TOGETHER); point++)
                    finish_any_row(finish, &recipe, point, to);
        }
    }
}

#endif
