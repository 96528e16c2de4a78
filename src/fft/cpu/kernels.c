/* Compiled once for each instruction set and precision. */
#include "fft/cpu/mirror.h"
#include "fft/cpu/moves.h"
#include "fft/cpu/packed.h"
#include "fft/cpu/passes.h"
#include "fft/cpu/reals.h"

enum { BLOCKS_AHEAD = 2 };

/* One square block: twiddled by `down`, transposed, and multiplied by `factor` if there is one. */
ASZ_INLINE void turn_block(const asz_complex *from, const int32_t *place, const asz_complex *down,
                           const asz_complex *factor, asz_complex *to) {
    asz_real re[ASZ_LANES], im[ASZ_LANES];
    ASZ_UNROLL
    for (int i = 0; i < ASZ_LANES; i++) {
        const asz_complex z = asz_mul(from[place[i]], down[i]);
        re[i] = z.re;
        im[i] = z.im;
    }
    asz_transpose(re);
    asz_transpose(im);
    ASZ_UNROLL
    for (int i = 0; i < ASZ_LANES; i++)
        put(&to[i], factor == NULL ? asz_make(re[i], im[i]) : asz_mul(asz_make(re[i], im[i]), *factor));
}

/* The blocks of a large matrix are far apart, and in no near cache. */
ASZ_INLINE void prefetch_block(const asz_complex *near, int64_t points_on) {
    ASZ_UNROLL
    for (int offset = 0; offset < ASZ_LANES * (int)sizeof *near; offset += ASZ_CACHE_LINE_BYTES)
        asz_prefetch(near, points_on * (int64_t)sizeof *near + offset);
}

static void turn(const asz_turn *tables, int64_t tile, const void *from, void *to, int64_t pitch) {
    const asz_complex *down = tables->down, *across = tables->across;
    const int32_t *place = tables->place;
    const int64_t blocks = tables->blocks;
    asz_complex *target = to;
    for (int64_t block = 0; block < blocks; block++, place += ASZ_LANES, down += ASZ_LANES, target += pitch) {
        if (across == NULL) {
            turn_block(from, place, down + tile * blocks * ASZ_LANES, NULL, target);
        } else {
            prefetch_block(target, BLOCKS_AHEAD * pitch);
            const asz_root corner = asz_root_from(&tables->corners, (uint64_t)(block * tile));
            const asz_complex factor =
                asz_mul(across[tile], asz_make(asz_constant(corner.re), asz_constant(corner.im)));
            turn_block(from, place, down, &factor, target);
        }
    }
}

static void gather(void *to, const void *from, int64_t pitch, int64_t blocks) {
    asz_complex *target = to;
    for (const asz_complex *block = from; blocks > 0; blocks--, block += pitch, target += ASZ_LANES) {
        prefetch_block(block, 2 * pitch * BLOCKS_AHEAD);
        ASZ_UNROLL
        for (int i = 0; i < ASZ_LANES; i++)
            put(&target[i], block[i]);
    }
}

static void multiply(void *points, const void *factors, int64_t count) {
    asz_complex *values = points;
    const asz_complex *by = factors;
    for (int64_t j = 0; j < count; j++)
        put(&values[j], asz_mul(values[j], by[j]));
}

static void filter(void *to, const void *from, const int32_t *place, const void *factors, int64_t count) {
    asz_complex *target = to;
    const asz_complex *values = from, *by = factors;
    for (int64_t j = 0; j < count; j++)
        put(&target[j], asz_mul(asz_conj(values[place[j]]), by[j]));
}

const asz_cpu_kernels ASZ_VARIANT_NAME(asz_cpu_kernels) = {
    .precision = sizeof(asz_scalar) == sizeof(double) ? ASZ_DOUBLE_PRECISION : ASZ_SINGLE_PRECISION,
    .lanes = ASZ_LANES,
    .transform = transform,
    .transform_but_last_pass = transform_but_last_pass,
    .transform_reals = transform_reals,
    .transform_packed = transform_packed,
    .turn = turn,
    .gather = gather,
    .multiply = multiply,
    .filter = filter,
    .read = read_block,
    .write = write_block,
    .mirror_tiles = mirror_tiles,
    .mirror_line = mirror_line,
    .spread_bins = spread_bins,
    .fold_bins = fold_bins,
};
