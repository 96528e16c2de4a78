/* Compiled once for each instruction set. */
#include "fft/math/butterflies.h"
#include "spec/cpu/filter_steps.h"
#include "spec/cpu/finish_steps.h"
#include "spec/cpu/loads.h"
#include "spec/math/detect.h"

ASZ_INLINE void add_compensated(asz_real *sum, asz_real *error, asz_real value) {
    const asz_real addend = value + *error, total = *sum + addend;
    *error = addend - (total - *sum);
    *sum = total;
}

#define EACH_RADIX(X) X(1) X(4) X(8) X(16)

/* A constant in each kernel. It has several planes, or takes over a last pass, but not both. */
typedef struct {
    int polarisations, planes, radix;
} detector;

enum { MOST_POWERS = ASZ_SPEC_LARGEST_RADIX };

ASZ_INLINE void add_powers_of_butterfly(asz_real *powers, const asz_complex *points, int radix) {
    asz_complex bins[ASZ_SPEC_LARGEST_RADIX];
    ASZ_UNROLL
    for (int k = 0; k < radix; k++)
        bins[k] = asz_make(points[k].re, points[k].im);
#define BUTTERFLY(n)                                                                                         \
    if (radix == (n))                                                                                        \
        asz_dft_##n(bins);
    EACH_RADIX(BUTTERFLY)
    ASZ_UNROLL
    for (int k = 0; k < radix; k++)
        powers[k] = asz_add_power(powers[k], bins[k]);
}

/* The powers of one butterfly's bins in one frame, or the planes of one bin. */
ASZ_INLINE void detect(const asz_complex *x, int64_t pitch, detector kind, asz_real *powers) {
    ASZ_UNROLL
    for (int i = 0; i < kind.planes * kind.radix; i++)
        powers[i] = asz_splat(0);
    if (kind.planes > 1) {
        asz_add_cross_powers(powers, x[0], x[pitch]);
        return;
    }
    if (kind.polarisations == 2)
        add_powers_of_butterfly(powers, x + pitch, kind.radix);
    add_powers_of_butterfly(powers, x, kind.radix);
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

ASZ_INLINE void add_frames(const asz_spec_work *work, const asz_cpu_tile *tile, detector kind, int64_t frames,
                           asz_spec_sums sums) {
    const int64_t rows = work->rows, pitch = tile->pitch;
    const int64_t bins = tile->count < work->length ? tile->count : work->length;
    const int64_t count = (int64_t)kind.planes * kind.radix,
                  spacing = kind.planes > 1 ? work->plane_pitch : ASZ_LANES;
    const asz_complex *points = tile->points;
    int64_t at = tile->first * bins;
    for (int64_t row = 0; row < rows; row++, points += frames * bins)
        for (int64_t bin = 0; bin < bins; bin += kind.radix, at += (int64_t)kind.radix * ASZ_LANES) {
            asz_real total[MOST_POWERS], powers[MOST_POWERS];
            detect(&points[bin], pitch, kind, total);
            for (int64_t frame = 1; frame < frames; frame++) {
                detect(&points[frame * bins + bin], pitch, kind, powers);
                ASZ_UNROLL
                for (int i = 0; i < count; i++)
                    total[i] += powers[i];
            }
            ASZ_UNROLL
            for (int i = 0; i < count; i++)
                add_to_sums(sums, at + i * spacing, total[i]);
        }
}

/* One frame has so little arithmetic for each sum that its usual cases get loops without tests. */
ASZ_INLINE void add_tile(const asz_spec_work *work, const asz_cpu_tile *tile, detector kind) {
    const asz_spec_sums sums = work->sums;
    if (work->frames > 1 || sums.errors != NULL)
        add_frames(work, tile, kind, work->frames, sums);
    else if (sums.fresh)
        add_frames(work, tile, kind, 1, (asz_spec_sums){sums.values, NULL, true});
    else
        add_frames(work, tile, kind, 1, (asz_spec_sums){sums.values, NULL, false});
}

#define DEFINE_ADD_POWER(radix)                                                                              \
    static void add_power_##radix(const void *self, const asz_cpu_tile *tile) {                              \
        add_tile(self, tile, (detector){1, 1, radix});                                                       \
    }                                                                                                        \
    static void add_both_powers_##radix(const void *self, const asz_cpu_tile *tile) {                        \
        add_tile(self, tile, (detector){2, 1, radix});                                                       \
    }
#define LIST_ADD_POWER(radix) [radix] = {add_power_##radix, add_both_powers_##radix},
EACH_RADIX(DEFINE_ADD_POWER)

static void add_cross_powers(const void *self, const asz_cpu_tile *tile) {
    add_tile(self, tile, (detector){2, MOST_PLANES, 1});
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

/* X(bits, floating), in the order of asz_spec_steps.loads. */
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
    .add_power = {EACH_RADIX(LIST_ADD_POWER)},
    .add_cross_powers = add_cross_powers,
    .keep_voltages = {keep_voltages_1, keep_voltages_2},
    .finish_lanes = finish_lanes,
    .finish_columns = finish_columns,
    .merge = merge,
};
