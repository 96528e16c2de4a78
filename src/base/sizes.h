/* Arithmetic on counts, which are never negative. A result that overflows becomes ASZ_TOO_LARGE and stays so
 * through further sums and products; no budget admits that size. */
#ifndef ASZ_BASE_SIZES_H
#define ASZ_BASE_SIZES_H

#include <stdint.h>

#define ASZ_TOO_LARGE INT64_MAX
#define ASZ_KIB INT64_C(1024)
#define ASZ_MIB (ASZ_KIB << 10)
#define ASZ_GIB (ASZ_KIB << 20)
#define ASZ_COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t asz_size_add(int64_t a, int64_t b) {
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? ASZ_TOO_LARGE : sum;
}

static inline int64_t asz_size_mul(int64_t a, int64_t b) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? ASZ_TOO_LARGE : product;
}

static inline int64_t asz_ceil_div(int64_t a, int64_t b) {
    return a / b + (a % b != 0);
}

static inline int64_t asz_round_up(int64_t a, int64_t multiple) {
    return asz_size_mul(asz_ceil_div(a, multiple), multiple);
}

static inline int64_t asz_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t asz_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t asz_clamp(int64_t value, int64_t low, int64_t high) {
    return asz_max(low, asz_min(value, high));
}

/* The largest that is no more than `limit`, and at least 1. */
static inline int64_t asz_power_of_two_within(int64_t limit) {
    return INT64_C(1) << (63 - __builtin_clzll((uint64_t)asz_max(limit, 1)));
}

static inline int64_t asz_gcd(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static inline int64_t asz_lcm(int64_t a, int64_t b) {
    return asz_size_mul(a / asz_gcd(a, b), b);
}

#endif
