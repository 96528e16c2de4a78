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

/* The roots of a block are the first block's times one more, which saves most of the looking up. */
void asz_twiddle(const asz_roots *roots, int64_t first, int64_t step, int64_t count, void *values,
                 bool wide) {
    asz_root fine[BLOCK];
    for (int64_t i = 0; i < asz_min(count, BLOCK); i++)
        fine[i] = asz_root_at(roots, i * step);
    for (int64_t done = 0; done < count; done += BLOCK) {
        const asz_root coarse = asz_root_at(roots, first + done * step);
        const int64_t block = asz_min(count - done, BLOCK);
        for (int64_t i = 0; i < block; i++)
            asz_set_value(values, wide, done + i,
                          asz_times(asz_value_at(values, wide, done + i), asz_times(coarse, fine[i])));
    }
}
