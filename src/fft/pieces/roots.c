#include "fft/pieces/roots.h"

#include "base/error.h"
#include "base/sizes.h"

enum { BLOCK = 16 };

static asz_root root_less_one(int64_t k, int64_t n) {
    const double half_sine = asz_unit_root(k, 2 * n).im;
    return (asz_root){-2 * half_sine * half_sine, asz_unit_root(k, n).im};
}

asz_status asz_roots_open(int64_t order, bool inverse, asz_budget *budget, asz_roots *roots) {
    int bits = 0;
    while ((order - 1) >> 3 * bits > 0)
        bits++;
    const int64_t size = INT64_C(1) << bits;
    *roots = (asz_roots){order, bits};
    ASZ_TRY(asz_host_alloc(budget, 3 * size * (int64_t)sizeof(asz_root), &roots->tables));
    asz_root *table = roots->tables.data;
    for (int64_t i = 0; i < 3 * size; i++) {
        const int64_t exponent = i % size << i / size * bits;
        table[i] = i < 2 * size ? root_less_one(exponent, order) : asz_unit_root(exponent, order);
        table[i].im *= inverse ? -1 : 1;
    }
    return ASZ_OK;
}

typedef struct {
    float re[BLOCK], im[BLOCK];
} narrow_block;

/* Plain enough for compilers to vectorise. */
static void twiddle_narrow_block(float *restrict values, const narrow_block *restrict fine, asz_root coarse) {
    const float coarse_re = (float)coarse.re, coarse_im = (float)coarse.im;
    for (ptrdiff_t i = 0; i < BLOCK; i++) {
        const float re = coarse_re * fine->re[i] - coarse_im * fine->im[i];
        const float im = coarse_re * fine->im[i] + coarse_im * fine->re[i];
        const float a = values[2 * i], b = values[2 * i + 1];
        values[2 * i] = a * re - b * im;
        values[2 * i + 1] = a * im + b * re;
    }
}

/* The roots of a block are the first block's times one more, which saves most of the looking up. */
void asz_twiddle(const asz_roots *roots, int64_t first, int64_t step, int64_t count, void *values,
                 bool wide) {
    asz_root fine[BLOCK];
    narrow_block narrow;
    for (int64_t i = 0; i < asz_min(count, BLOCK); i++) {
        fine[i] = asz_root_at(roots, i * step);
        narrow.re[i] = (float)fine[i].re, narrow.im[i] = (float)fine[i].im;
    }
    for (int64_t done = 0; done < count; done += BLOCK) {
        const asz_root coarse = asz_root_at(roots, first + done * step);
        const int64_t block = asz_min(count - done, BLOCK);
        if (!wide && block == BLOCK) {
            twiddle_narrow_block((float *)values + 2 * done, &narrow, coarse);
            continue;
        }
        for (int64_t i = 0; i < block; i++)
            asz_set_value(values, wide, done + i,
                          asz_times(asz_value_at(values, wide, done + i), asz_times(coarse, fine[i])));
    }
}
