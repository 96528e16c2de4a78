/* Seeded random numbers for property tests. */
#ifndef ASZ_TESTS_SUPPORT_RANDOM_H
#define ASZ_TESTS_SUPPORT_RANDOM_H

#include <math.h>
#include <stdint.h>

/* SplitMix64 */
static inline uint64_t asz_test_random(uint64_t *seed) {
    uint64_t bits = *seed += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline int64_t asz_test_random_below(uint64_t *seed, int64_t bound) {
    return (int64_t)(asz_test_random(seed) % (uint64_t)bound);
}

/* Both ends included. */
static inline int64_t asz_test_random_between(uint64_t *state, int64_t low, int64_t high) {
    return low + asz_test_random_below(state, high - low + 1);
}

/* From 0 up to, but not including, 1. */
static inline double asz_test_random_fraction(uint64_t *state) {
    return (double)(asz_test_random(state) >> 11) * 0x1p-53;
}

/* As likely in one octave as in another. */
static inline int64_t asz_test_random_length(uint64_t *state, int64_t low, int64_t high) {
    return (int64_t)((double)low * pow((double)(high + 1) / (double)low, asz_test_random_fraction(state)));
}

#endif
