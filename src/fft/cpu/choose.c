#include "fft/cpu/choose.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

enum {
    LONGEST_LANE = 1 << 15, /* a square of this side holds Bluestein's convolution of the longest length */

    SECOND_CACHE_BYTES = 384 << 10, /* processors with wider vectors have more */
    CACHE_WAY_BYTES = 4096,
    CACHE_WAYS = 8,
    WORKING_REGISTERS = 3, /* that a butterfly needs besides its values */
};

/* Costs are in vector operations for each point, fitted to timings. */
static const double PASS_COST = 3, TWIDDLE_COST = 4, COPY_COST = 4, TURN_COST = 14, SPILL_COST = 4.5,
                    CALL_COST = 60;
static const double SECOND_CACHE_COST = 3, THIRD_CACHE_COST = 8, CONFLICT_COST = 10, STEPS_COST = 16;
static const double SCATTER_COST = 12; /* for each element */

typedef struct {
    float cost;
    int32_t radix; /* 0 until the length is weighed */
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

static double lane_cost(asz_chooser *chooser, int64_t length);

// NOLINTNEXTLINE(misc-no-recursion): over the factors of a length
static double rader_cost(asz_chooser *chooser, int64_t prime, int64_t convolution) {
    const int64_t arrays = convolution < prime ? 2 : 3;
    const double copies = (double)arrays * (COPY_COST + cache_cost(chooser, arrays * convolution));
    return ((2 * lane_cost(chooser, convolution) + TWIDDLE_COST + copies) * (double)convolution +
            4 * CALL_COST) /
           (double)prime;
}

// NOLINTNEXTLINE(misc-no-recursion)
int64_t asz_choose_convolution(asz_chooser *chooser, int64_t radix) {
    if (asz_largest_prime_factor(radix) <= ASZ_LARGEST_PRIME_RADIX)
        return 0;
    /* Each convolution nearly doubles the error, so none may hold another. */
    const bool would_nest = asz_largest_prime_factor(radix - 1) > ASZ_LARGEST_PRIME_RADIX;
    int64_t best = would_nest ? next_smooth(2 * radix - 3) : radix - 1;
    for (int64_t padded = next_smooth(2 * radix - 3); 4 * padded <= 9 * radix;
         padded = next_smooth(padded + 1))
        if (rader_cost(chooser, radix, padded) < rader_cost(chooser, radix, best))
            best = padded;
    return best;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void weigh(asz_chooser *chooser, int64_t length, int64_t radix, double pass_cost, choice *best) {
    const double cost = pass_cost + cache_cost(chooser, length) + lane_cost(chooser, length / radix);
    if (best->radix == 0 || cost < best->cost)
        *best = (choice){(float)cost, (int32_t)radix};
}

/* Rader's passes come last, where their points lie close together. */
// NOLINTNEXTLINE(misc-no-recursion)
static choice choice_for(asz_chooser *chooser, int64_t length) {
    choice *best = (choice *)chooser->choices.data + length;
    if (best->radix != 0)
        return *best;
    for (int i = 0; i < ASZ_COUNT_OF(butterflies); i++) {
        const int radix = butterflies[i].radix;
        if (length % radix == 0)
            weigh(chooser, length, radix, butterfly_cost(chooser, &butterflies[i], length / radix), best);
    }
    if (best->radix == 0) {
        const int64_t prime = asz_largest_prime_factor(length);
        const double twiddles = prime < length ? PASS_COST + TWIDDLE_COST : 0;
        weigh(chooser, length, prime,
              rader_cost(chooser, prime, asz_choose_convolution(chooser, prime)) + twiddles, best);
    }
    return *best;
}

// NOLINTNEXTLINE(misc-no-recursion)
static double lane_cost(asz_chooser *chooser, int64_t length) {
    return length == 1 ? 0 : choice_for(chooser, length).cost;
}

int64_t asz_choose_first_radix(asz_chooser *chooser, int64_t length) {
    return choice_for(chooser, length).radix;
}

/* Of one transform: a sweep over the columns of a matrix, with `extra` for each point. */
static double sweep_cost(asz_chooser *chooser, int64_t rows, int64_t columns, double extra) {
    const int64_t tiles = asz_ceil_div(columns, chooser->request->kernels->lanes);
    return (double)tiles *
           ((double)rows * (lane_cost(chooser, rows) + extra) + 3 * CALL_COST / lines_in_point(chooser));
}

static double layout_cost(asz_chooser *chooser, asz_layout layout) {
    const asz_cpu_fft_request *request = chooser->request;
    const int64_t lanes = request->kernels->lanes, rows = layout.rows, columns = layout.columns;
    const double tile = cache_cost(chooser, rows * request->streams);
    if (layout.method == ASZ_CPU_BATCHED) {
        const int64_t batch = asz_clamp(request->batch, 1, INT32_MAX);
        return (lane_cost(chooser, rows) + STEPS_COST + 3 * tile) * (double)rows *
               (double)asz_ceil_div(batch, lanes) / (double)batch;
    }
    const double matrix = cache_cost(chooser, rows * columns * request->streams / lanes);
    const double turn = TURN_COST * (double)asz_round_up(rows, lanes) / (double)rows + matrix;
    const double first = sweep_cost(chooser, rows, columns, turn + STEPS_COST / 2 + 2 * tile);
    const double strip = cache_cost(chooser, columns * request->streams);
    if (layout.method == ASZ_CPU_SPLIT)
        return first + sweep_cost(chooser, columns, rows, STEPS_COST / 2 + matrix + strip);
    return 2 * first + 2 * sweep_cost(chooser, columns, rows, COPY_COST + TWIDDLE_COST + matrix);
}

typedef struct {
    asz_layout layout;
    double cost;
} candidate;

static void consider(asz_chooser *chooser, asz_layout layout, candidate *best) {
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
        *best = (candidate){layout, cost};
}

asz_status asz_choose_layout(asz_chooser *chooser, asz_layout *layout) {
    const int64_t length = chooser->request->transform.length, lanes = chooser->request->kernels->lanes;
    candidate best = {.cost = INFINITY};
    consider(chooser, (asz_layout){ASZ_CPU_BATCHED, length, 1}, &best);
    for (int64_t rows = 1; rows <= asz_min(length, LONGEST_LANE); rows++)
        if (length % rows == 0)
            consider(chooser, (asz_layout){ASZ_CPU_SPLIT, rows, length / rows}, &best);

    const int64_t blocks = asz_ceil_div(2 * length - 1, lanes * lanes);
    for (int64_t down = 1; down <= asz_min(blocks, LONGEST_LANE / lanes); down = next_smooth(down + 1)) {
        const int64_t across = next_smooth(asz_ceil_div(blocks, down));
        consider(chooser, (asz_layout){ASZ_CPU_BLUESTEIN, down * lanes, across * lanes}, &best);
    }
    *layout = best.layout;
    return best.cost < INFINITY
               ? ASZ_OK
               : ASZ_FAIL(ASZ_BAD_ARGUMENT, "that method cannot do a length of %" PRId64, length);
}

asz_status asz_chooser_open(const asz_cpu_fft_request *request, asz_budget *budget, asz_chooser *chooser) {
    const int64_t longest = asz_min(request->transform.length + ASZ_MOST_LANES, LONGEST_LANE);
    const int64_t longest_convolution = 9 * longest / 4;
    chooser->request = request;
    ASZ_TRY(asz_host_alloc(budget, (longest_convolution + 1) * (int64_t)sizeof(choice), &chooser->choices));
    memset(chooser->choices.data, 0, (size_t)chooser->choices.bytes);
    return ASZ_OK;
}

void asz_chooser_close(asz_chooser *chooser) {
    asz_host_free(&chooser->choices);
}
