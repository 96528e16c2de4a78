/* Seeded random numbers for property tests. */
#ifndef ASZ_TESTS_SUPPORT_RANDOM_H
#define ASZ_TESTS_SUPPORT_RANDOM_H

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

#endif
