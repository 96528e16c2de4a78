#include "fft/cpu/choose.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

enum {
    LONGEST_LANE = 1 << 17, /* a square of this side holds Bluestein's convolution of the longest length */

    SECOND_CACHE_BYTES = 384 << 10, /* processors with wider vectors have more */
    CACHE_WAY_BYTES = 4096,
    CACHE_WAYS = 8,
    LONGEST_PACKED = 1 << 17,
    MOST_SLOTS = 4096,
    MOST_PROBES = 32,
    MOST_ASPECT = 64,      /* of the sides of Bluestein's matrix */
    WORKING_REGISTERS = 3, /* that a butterfly needs besides its values */
};

/* Costs are in vector operations for each point, fitted to timings. */
static const double PASS_COST = 3, TWIDDLE_COST = 4, COPY_COST = 4, TURN_COST = 14, SPILL_COST = 4.5,
                    CALL_COST = 60;
static const double SECOND_CACHE_COST = 3, THIRD_CACHE_COST = 8, CONFLICT_COST = 10, STEPS_COST = 16;
static const double SCATTER_COST = 12; /* for each element */

static const double PRODUCT_COST = 1.3; /* of each multiplication */

/* Noise is the variance of the rounding error, in that of one radix-2 pass, fitted to measurements. Rader's
 * method more than doubles that of its convolution, so it may nest only while it stays within this multiple
 * of a power of two's. */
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

/* Wider vectors issue fewer operations a cycle, and move more cache lines with each. */
static double lines_in_point(const asz_chooser *chooser) {
    return (double)asz_point_bytes(chooser->request->kernels) / ASZ_CACHE_LINE_BYTES;
}

/* Of one pass over an array, beyond what it costs in the first cache. */
static double cache_cost(const asz_chooser *chooser, int64_t points) {
    const int64_t bytes = points * asz_point_bytes(chooser->request->kernels);
    if (bytes <= 2 * (int64_t)ASZ_FIRST_CACHE_BYTES)
        return 0;
    const double lines = lines_in_point(chooser);
    const double missed = fmax(0, 1 - lines * SECOND_CACHE_BYTES / (double)bytes);
    return lines * (SECOND_CACHE_COST + THIRD_CACHE_COST * missed);
}

static double butterfly_cost(const asz_chooser *chooser, const butterfly *kind, int64_t stride) {
    const int64_t stride_bytes = stride * asz_point_bytes(chooser->request->kernels);
    const int64_t cache_sets = CACHE_WAY_BYTES / asz_gcd(stride_bytes, CACHE_WAY_BYTES);
    const int registers = lines_in_point(chooser) > 1 ? 32 : 16;
    const double spills = SPILL_COST * fmax(0, log2((2.0 * kind->radix + WORKING_REGISTERS) / registers));
    double cost = PASS_COST + kind->operations + spills;
    if (stride > 1)
        cost += TWIDDLE_COST * (kind->radix - 1) / kind->radix + (kind->fused ? 0 : 3 * COPY_COST);
    return cost + (kind->radix > cache_sets * CACHE_WAYS ? CONFLICT_COST : 0);
}

/* The least number from `least` on with no prime factor above 7. */
static int64_t next_smooth(int64_t least) {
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
    for (int64_t padded = next_smooth(2 * prime - 3); best.radix == 0 || 4 * padded <= 9 * prime;
         padded = next_smooth(padded + 1))
        best = cheaper(best, rader_choice(chooser, prime, padded));
    const choice others[] = {rader_choice(chooser, prime, prime - 1), product_choice(prime)};
    for (int i = 0; i < ASZ_COUNT_OF(others); i++)
        if (others[i].noise <= MOST_NOISE * log2((double)prime))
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
        if (length % kind->radix == 0)
            best = cheaper(best, followed(chooser, length, kind->radix,
                                          butterfly_cost(chooser, kind, length / kind->radix),
                                          (kind->radix % 4 == 0 ? 1.1 : 1.3) * log2(kind->radix)));
    if (best.radix != 0)
        return best;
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

static double lane_cost(asz_chooser *chooser, int64_t length) {
    return choice_for(chooser, length).cost;
}

int64_t asz_choose_first_radix(asz_chooser *chooser, int64_t length) {
    return choice_for(chooser, length).radix;
}

int64_t asz_choose_convolution(asz_chooser *chooser, int64_t radix) {
    return choice_for(chooser, radix).convolution;
}

/* Of one transform: a sweep over the columns of a matrix, with `extra` for each point. */
static double sweep_cost(asz_chooser *chooser, int64_t rows, int64_t columns, double extra) {
    const int64_t tiles = asz_ceil_div(columns, chooser->request->kernels->lanes);
    const double calls = (chooser->request->plain ? 6 : 3) * CALL_COST / lines_in_point(chooser);
    return (double)tiles * ((double)rows * (lane_cost(chooser, rows) + extra) + calls);
}

static double batched_cost(asz_chooser *chooser, int64_t length) {
    const asz_cpu_fft_request *request = chooser->request;
    const int64_t batch = asz_clamp(request->batch, 1, INT32_MAX);
    const double steps = request->plain ? 2 * STEPS_COST : STEPS_COST; /* plain rows are transposed */
    return (lane_cost(chooser, length) + steps + 3 * cache_cost(chooser, length * request->streams)) *
           (double)length * (double)asz_ceil_div(batch, request->kernels->lanes) / (double)batch;
}

static double packed_cost(asz_chooser *chooser, int64_t rows, int64_t columns) {
    const int64_t lanes = chooser->request->kernels->lanes, strips = rows / lanes;
    const butterfly *kind = butterflies;
    while (kind->radix != rows)
        kind++;
    const double arrays = 2 * cache_cost(chooser, 3 * strips * columns);
    const double head = butterfly_cost(chooser, kind, 1) + TURN_COST + arrays;
    return (double)strips *
               ((double)asz_round_up(columns, lanes) * head +
                (double)columns * (lane_cost(chooser, columns) + COPY_COST + arrays) + CALL_COST) +
           2 * CALL_COST;
}

static double layout_cost(asz_chooser *chooser, asz_layout layout) {
    const asz_cpu_fft_request *request = chooser->request;
    const int64_t lanes = request->kernels->lanes, rows = layout.rows, columns = layout.columns;
    if (layout.method == ASZ_CPU_BATCHED)
        return batched_cost(chooser, rows);
    if (layout.method == ASZ_CPU_PACKED)
        return packed_cost(chooser, rows, columns);
    const double tile = cache_cost(chooser, rows * request->streams);
    const double matrix = cache_cost(chooser, rows * columns * request->streams / lanes);
    const double turn = TURN_COST * (double)asz_round_up(rows, lanes) / (double)rows + matrix;
    const double step = request->plain ? 0.8 * STEPS_COST : STEPS_COST / 2;
    const double first = sweep_cost(chooser, rows, columns, turn + step + 2 * tile);
    const double strip = cache_cost(chooser, columns * request->streams);
    if (layout.method == ASZ_CPU_SPLIT)
        return first + sweep_cost(chooser, columns, rows, step + matrix + strip);
    return 2 * first + 2 * sweep_cost(chooser, columns, rows, COPY_COST + TWIDDLE_COST + matrix);
}

static void consider(asz_chooser *chooser, asz_layout layout, asz_layout *best) {
    const asz_cpu_method wanted = chooser->request->method;
    if ((wanted != ASZ_CPU_FASTEST && wanted != layout.method) || layout.rows > LONGEST_LANE ||
        layout.columns > LONGEST_LANE)
        return;
    /* A long lane's scratch, with Rader's, must leave room for the data. */
    const int64_t longest = asz_max(layout.rows, layout.columns);
    const int64_t scratch =
        (chooser->request->streams + 4) * longest * asz_point_bytes(chooser->request->kernels);
    const double squeeze = fmax(1, 4 * (double)scratch / (double)chooser->choices.budget->limit);
    const int scattered = layout.method == ASZ_CPU_BATCHED ? 0 : chooser->request->scattered_sides;
    const double scatter = SCATTER_COST * scattered * (double)chooser->request->transform.length;
    const double cost = (layout_cost(chooser, layout) + scatter) * squeeze;
    if (cost < best->cost)
        *best = (asz_layout){layout.method, layout.rows, layout.columns, cost};
}

static void consider_bluestein(asz_chooser *chooser, asz_layout *best) {
    const int64_t lanes = chooser->request->kernels->lanes;
    const int64_t blocks = asz_ceil_div(2 * chooser->request->transform.length - 1, lanes * lanes);
    const int64_t least = (int64_t)sqrt((double)blocks / MOST_ASPECT);
    for (int64_t down = next_smooth(least + 1); down <= blocks && down * down <= MOST_ASPECT * blocks;
         down = next_smooth(down + 1)) {
        const int64_t across = next_smooth(asz_ceil_div(blocks, down));
        consider(chooser, (asz_layout){ASZ_CPU_BLUESTEIN, down * lanes, across * lanes}, best);
    }
}

asz_status asz_choose_layout(asz_chooser *chooser, asz_layout *layout) {
    const int64_t length = chooser->request->transform.length, lanes = chooser->request->kernels->lanes;
    asz_layout best = {.cost = INFINITY};
    consider(chooser, (asz_layout){ASZ_CPU_BATCHED, length, 1}, &best);
    for (int64_t rows = lanes; chooser->request->plain && rows <= asz_min(2 * lanes, ASZ_MOST_LANES);
         rows *= 2)
        if (length % rows == 0 && length > rows && length <= LONGEST_PACKED && !chooser->request->shared)
            consider(chooser, (asz_layout){ASZ_CPU_PACKED, rows, length / rows}, &best);
    for (int64_t side = 1; side * side <= length; side++)
        if (length % side == 0) {
            consider(chooser, (asz_layout){ASZ_CPU_SPLIT, side, length / side}, &best);
            consider(chooser, (asz_layout){ASZ_CPU_SPLIT, length / side, side}, &best);
        }
    if (best.cost == INFINITY || asz_largest_prime_factor(length) > ASZ_LARGEST_PRIME_RADIX)
        consider_bluestein(chooser, &best);
    *layout = best;
    return best.cost < INFINITY
               ? ASZ_OK
               : ASZ_FAIL(ASZ_BAD_ARGUMENT, "that method cannot do a length of %" PRId64, length);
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
