/* Choosing the passes of a transform within a lane. */
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cpu/costs.h"

enum {
    CACHE_WAY_BYTES = 4096,
    CACHE_WAYS = 8,
    WORKING_REGISTERS = 3, /* that a butterfly needs besides its values */
    MOST_SLOTS = 4096,
    MOST_PROBES = 32,
};

static const double PASS_COST = 3, SPILL_COST = 4.5, CONFLICT_COST = 10;
static const double PRODUCT_COST = 1.3; /* of each multiplication */

/* Noise is the variance of the rounding error, in that of one radix-2 pass, fitted to measurements. Rader's
 * method more than doubles that of its convolution, so it may nest only while it stays within this multiple
 * of a power of two's. The spectrometer's samples are far noisier than any choice. */
static const double MOST_NOISE = 4.6;

typedef struct {
    int32_t length; /* 0 in an empty slot */
    int32_t radix, convolution;
    float cost, noise;
} choice;

typedef struct {
    double operations;
    int radix;
    bool fused;
} butterfly;

#define LIST_FUSED(radix, operations) {operations, radix, true},
#define LIST_OTHER(radix, operations) {operations, radix, false},
static const butterfly butterflies[] = {ASZ_FUSED_RADICES(LIST_FUSED) ASZ_OTHER_RADICES(LIST_OTHER)};

static double butterfly_cost(const asz_chooser *chooser, const butterfly *kind, int64_t stride) {
    const int64_t stride_bytes = stride * asz_point_bytes(chooser->request->kernels);
    const int64_t cache_sets = asz_max(1, CACHE_WAY_BYTES >> __builtin_ctzll((uint64_t)stride_bytes));
    const int registers = lines_in_point(chooser) > 1 ? 32 : 16;
    const double crowding = (2.0 * kind->radix + WORKING_REGISTERS) / registers;
    const double spills = crowding > 1 ? SPILL_COST * log2(crowding) : 0;
    double cost = PASS_COST + kind->operations + spills;
    if (stride > 1)
        cost += TWIDDLE_COST * (kind->radix - 1) / kind->radix;
    return cost + (kind->radix > cache_sets * CACHE_WAYS ? CONFLICT_COST : 0);
}

double asz_butterfly_cost(const asz_chooser *chooser, int64_t radix) {
    const butterfly *kind = butterflies;
    while (kind->radix != radix)
        kind++;
    return butterfly_cost(chooser, kind, 1);
}

int64_t asz_next_smooth(int64_t least) {
    int64_t best = INT64_MAX;
    for (int64_t sevens = 1; sevens < 2 * least; sevens *= 7)
        for (int64_t fives = sevens; fives < 2 * least; fives *= 5)
            for (int64_t threes = fives; threes < 2 * least; threes *= 3) {
                int64_t candidate = threes;
                while (candidate < least)
                    candidate *= 2;
                best = asz_min(best, candidate);
            }
    return best;
}

static choice choice_for(asz_chooser *chooser, int64_t length);

// NOLINTNEXTLINE(misc-no-recursion): over the factors of a length
static choice rader_choice(asz_chooser *chooser, int64_t prime, int64_t length) {
    const choice convolution = choice_for(chooser, length);
    const int64_t arrays = length < prime ? 2 : 3;
    const double copies = (double)arrays * (COPY_COST + cache_cost(chooser, arrays * length));
    const double cost =
        ((2 * convolution.cost + TWIDDLE_COST + copies) * (double)length + 4 * CALL_COST) / (double)prime;
    return (choice){0, (int32_t)prime, (int32_t)length, (float)cost, 2.5F * convolution.noise + 2};
}

static choice product_choice(int64_t prime) {
    const int64_t half = prime / 2, sums = asz_round_up(half, ASZ_PRODUCT_BINS);
    const double cost =
        (PRODUCT_COST * (double)(4 * half * sums) + CALL_COST) / (double)prime + 4 * COPY_COST;
    return (choice){0, (int32_t)prime, 0, (float)cost, 2 + (float)prime / 6};
}

static choice cheaper(choice best, choice other) {
    return best.radix == 0 || other.cost < best.cost ? other : best;
}

/* A prime that has no butterfly. */
// NOLINTNEXTLINE(misc-no-recursion)
static choice choose_for_prime(asz_chooser *chooser, int64_t prime) {
    choice best = {0};
    for (int64_t padded = asz_next_smooth(2 * prime - 3); best.radix == 0 || 4 * padded <= 9 * prime;
         padded = asz_next_smooth(padded + 1))
        best = cheaper(best, rader_choice(chooser, prime, padded));
    const choice others[] = {rader_choice(chooser, prime, prime - 1), product_choice(prime)};
    for (int i = 0; i < ASZ_COUNT_OF(others); i++)
        if (!chooser->request->plain || others[i].noise <= MOST_NOISE * log2((double)prime))
            best = cheaper(best, others[i]);
    return best;
}

/* A first pass, and the best that can follow it. */
// NOLINTNEXTLINE(misc-no-recursion)
static choice followed(asz_chooser *chooser, int64_t length, int64_t radix, double cost, double noise) {
    const choice rest = choice_for(chooser, length / radix);
    return (choice){0, (int32_t)radix, 0, (float)(cost + cache_cost(chooser, length)) + rest.cost,
                    (float)noise + rest.noise};
}

/* Large primes come last, where their points lie close together. */
// NOLINTNEXTLINE(misc-no-recursion)
static choice choose_for(asz_chooser *chooser, int64_t length) {
    choice best = {0};
    for (const butterfly *kind = butterflies; kind < butterflies + ASZ_COUNT_OF(butterflies); kind++)
        if (kind->fused ? length % kind->radix == 0 : length == kind->radix)
            best = cheaper(best, followed(chooser, length, kind->radix,
                                          butterfly_cost(chooser, kind, length / kind->radix), 0));
    if (best.radix != 0) {
        best.noise += (best.radix % 4 == 0 ? 1.1F : 1.3F) * log2f((float)best.radix);
        return best;
    }
    const int64_t prime = asz_largest_prime_factor(length);
    if (prime == length)
        return choose_for_prime(chooser, prime);
    const choice pass = choice_for(chooser, prime);
    return followed(chooser, length, prime, pass.cost + PASS_COST + TWIDDLE_COST, pass.noise);
}

/* The length's own, or else an empty one, or else one to overwrite. */
static choice *slot_for(const asz_chooser *chooser, int64_t length) {
    choice *slots = chooser->choices.data, *slot = NULL;
    const uint64_t hash = (uint64_t)length * UINT64_C(0x9E3779B97F4A7C15) >> 40;
    for (uint64_t probe = 0; probe < MOST_PROBES; probe++) {
        slot = &slots[(hash + probe) & (uint64_t)(chooser->slots - 1)];
        if (slot->length == length || slot->length == 0)
            break;
    }
    return slot;
}

// NOLINTNEXTLINE(misc-no-recursion)
static choice choice_for(asz_chooser *chooser, int64_t length) {
    if (length == 1)
        return (choice){0};
    const choice *known = slot_for(chooser, length);
    if (known->length == length)
        return *known;
    choice best = choose_for(chooser, length);
    best.length = (int32_t)length;
    return *slot_for(chooser, length) = best;
}

double asz_lane_cost(asz_chooser *chooser, int64_t length) {
    return choice_for(chooser, length).cost;
}

int64_t asz_choose_first_radix(asz_chooser *chooser, int64_t length) {
    return choice_for(chooser, length).radix;
}

int64_t asz_choose_convolution(asz_chooser *chooser, int64_t radix) {
    return choice_for(chooser, radix).convolution;
}

asz_status asz_chooser_open(const asz_cpu_fft_request *request, asz_budget *budget, asz_chooser *chooser) {
    chooser->request = request;
    chooser->slots =
        asz_power_of_two_within(asz_clamp(request->transform.length / 2, MOST_PROBES, MOST_SLOTS));
    ASZ_TRY(asz_host_alloc(budget, chooser->slots * (int64_t)sizeof(choice), &chooser->choices));
    memset(chooser->choices.data, 0, (size_t)chooser->choices.bytes);
    return ASZ_OK;
}

void asz_chooser_close(asz_chooser *chooser) {
    asz_host_free(&chooser->choices);
}
