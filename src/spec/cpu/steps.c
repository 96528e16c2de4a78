/* Compiled once for each instruction set. */
#include "base/sizes.h"
#include "spec/cpu/filter_steps.h"
#include "spec/cpu/loads.h"
#include "spec/math/detect.h"

enum { MOST_PLANES = 4, ROWS_TOGETHER = 4 };

ASZ_INLINE void add_compensated(asz_real *sum, asz_real *error, asz_real value) {
    const asz_real addend = value + *error, total = *sum + addend;
    *error = addend - (total - *sum);
    *sum = total;
}

/* The powers of one bin of one frame. */
ASZ_INLINE void detect(const asz_complex *x, int64_t pitch, int polarisations, int planes, asz_real *powers) {
    ASZ_UNROLL
    for (int plane = 0; plane < planes; plane++)
        powers[plane] = asz_splat(0);
    if (planes > 1)
        asz_add_cross_powers(powers, x[0], x[pitch]);
    else
        powers[0] = asz_add_power(polarisations == 2 ? asz_add_power(powers[0], x[pitch]) : powers[0], x[0]);
}

ASZ_INLINE void add_to_sums(asz_spec_sums sums, int64_t at, asz_real power) {
    asz_real sum = power, error = asz_splat(0);
    if (!sums.fresh && sums.errors == NULL) {
        sum += asz_load(sums.values + at);
    } else if (!sums.fresh) {
        sum = asz_load(sums.values + at);
        error = asz_load(sums.errors + at);
        add_compensated(&sum, &error, power);
    }
    asz_store(sums.values + at, sum);
    if (sums.errors != NULL)
        asz_store(sums.errors + at, error);
}

ASZ_INLINE void add_frames(const asz_spec_work *work, const asz_cpu_tile *tile, int polarisations, int planes,
                           int64_t frames, asz_spec_sums sums) {
    const int64_t rows = work->rows, pitch = tile->pitch, plane_pitch = work->plane_pitch;
    const int64_t bins = tile->count < work->length ? tile->count : work->length;
    const asz_complex *points = tile->points;
    int64_t at = tile->first * bins;
    for (int64_t row = 0; row < rows; row++, points += frames * bins)
        for (int64_t bin = 0; bin < bins; bin++, at += ASZ_LANES) {
            asz_real total[MOST_PLANES], powers[MOST_PLANES];
            detect(&points[bin], pitch, polarisations, planes, total);
            for (int64_t frame = 1; frame < frames; frame++) {
                detect(&points[frame * bins + bin], pitch, polarisations, planes, powers);
                ASZ_UNROLL
                for (int plane = 0; plane < planes; plane++)
                    total[plane] += powers[plane];
            }
            ASZ_UNROLL
            for (int plane = 0; plane < planes; plane++)
                add_to_sums(sums, plane * plane_pitch + at, total[plane]);
        }
}

/* One frame has so little arithmetic for each sum that its usual cases get loops without tests. */
ASZ_INLINE void add_tile(const asz_spec_work *work, const asz_cpu_tile *tile, int polarisations, int planes) {
    const asz_spec_sums sums = work->sums;
    if (work->frames > 1 || sums.errors != NULL)
        add_frames(work, tile, polarisations, planes, work->frames, sums);
    else if (sums.fresh)
        add_frames(work, tile, polarisations, planes, 1, (asz_spec_sums){sums.values, NULL, true});
    else
        add_frames(work, tile, polarisations, planes, 1, (asz_spec_sums){sums.values, NULL, false});
}

static void add_power_1(const void *self, const asz_cpu_tile *tile) {
    add_tile(self, tile, 1, 1);
}

static void add_power_2(const void *self, const asz_cpu_tile *tile) {
    add_tile(self, tile, 2, 1);
}

static void add_cross_powers(const void *self, const asz_cpu_tile *tile) {
    add_tile(self, tile, 2, MOST_PLANES);
}

ASZ_INLINE void keep_voltages(const asz_spec_work *work, const asz_cpu_tile *tile, int polarisations) {
    const int64_t count = tile->count, plane_pitch = work->plane_pitch;
    for (int64_t stream = 0; stream < polarisations; stream++) {
        const asz_complex *points = (asz_complex *)tile->points + stream * tile->pitch;
        float *to = work->sums.values + 2 * stream * plane_pitch + tile->first * count;
        for (int64_t j = 0; j < count; j++, to += ASZ_LANES) {
            asz_store(to, points[j].re);
            asz_store(to + plane_pitch, points[j].im);
        }
    }
}

static void keep_voltages_1(const void *self, const asz_cpu_tile *tile) {
    keep_voltages(self, tile, 1);
}

static void keep_voltages_2(const void *self, const asz_cpu_tile *tile) {
    keep_voltages(self, tile, 2);
}

static void merge(asz_spec_sums total, const float *from, int64_t parts, int64_t pitch, int64_t count) {
    for (int64_t at = 0; at < count; at += ASZ_LANES) {
        asz_real sum = asz_load(from + at), error = asz_splat(0);
        for (int64_t part = 1; part < parts; part++)
            add_compensated(&sum, &error, asz_load(from + part * pitch + at));
        add_to_sums(total, at, sum);
    }
}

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

#define EACH_FORMAT(X) X(2, 0) X(4, 0) X(8, 0) X(16, 0) X(16, 1) X(32, 1)
#define DEFINE_LOADS(bits, floating, polarisations)                                                          \
    static void batched_##bits##floating##polarisations(const void *self, const asz_cpu_tile *tile) {        \
        load_batched(self, tile, (sample_format){bits, floating, polarisations});                            \
    }                                                                                                        \
    static void columns_##bits##floating##polarisations(const void *self, const asz_cpu_tile *tile) {        \
        load_columns(self, tile, (sample_format){bits, floating, polarisations});                            \
    }                                                                                                        \
    static void filter_##bits##floating##polarisations(const asz_spec_taps *taps, const uint8_t *from,       \
                                                       int64_t index, const asz_cpu_tile *to) {              \
        filter_run(taps, from, index, to, (sample_format){bits, floating, polarisations});                   \
    }
#define LOADS(name)                                                                                          \
    { batched_##name, columns_##name, filter_##name }
#define DEFINE_FORMAT(bits, floating) DEFINE_LOADS(bits, floating, 1) DEFINE_LOADS(bits, floating, 2)
#define LIST_FORMAT(bits, floating) {LOADS(bits##floating##1), LOADS(bits##floating##2)},
EACH_FORMAT(DEFINE_FORMAT)

const asz_spec_steps ASZ_VARIANT_NAME(asz_spec_steps) = {
    .loads = {EACH_FORMAT(LIST_FORMAT)},
    .filter_batched = filter_batched,
    .filter_row = filter_row,
    .add_power = {add_power_1, add_power_2},
    .add_cross_powers = add_cross_powers,
    .keep_voltages = {keep_voltages_1, keep_voltages_2},
    .finish_lanes = finish_lanes,
    .finish_columns = finish_columns,
    .merge = merge,
};
