/* Roots of unity of any order, from three tables as long as its cube root, nearly correctly rounded. */
#ifndef ASZ_FFT_PIECES_ROOTS_H
#define ASZ_FFT_PIECES_ROOTS_H

#include "base/budget.h"
#include "fft/pieces/view.h"

typedef struct {
    int64_t order;
    int bits; /* of the exponent, for each table */
    asz_memory
        tables; /* the two for its low bits hold each root less one, which keeps their small errors small */
} asz_roots;

asz_status asz_roots_open(int64_t order, bool inverse, asz_budget *budget, asz_roots *roots);

static inline asz_root asz_times(asz_root a, asz_root b) {
    return (asz_root){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* The exponent is from 0 to less than the order. */
static inline asz_root asz_root_at(const asz_roots *roots, int64_t exponent) {
    const int64_t size = INT64_C(1) << roots->bits;
    const asz_root *table = roots->tables.data;
    const asz_root low = table[exponent & (size - 1)];
    const asz_root middle = table[size + (exponent >> roots->bits & (size - 1))];
    const asz_root high = table[2 * size + (exponent >> 2 * roots->bits)];
    const asz_root both = asz_times(low, middle);
    const asz_root change =
        asz_times(high, (asz_root){both.re + low.re + middle.re, both.im + low.im + middle.im});
    return (asz_root){high.re + change.re, high.im + change.im};
}

/* Multiplies value i by the root whose exponent is `first` + i `step`. */
void asz_twiddle(const asz_roots *roots, int64_t first, int64_t step, int64_t count, void *values, bool wide);

#endif
