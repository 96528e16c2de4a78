#include "fft/cpu/choose.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cpu/costs.h"

enum {
    LONGEST_LANE = 1 << 17, /* a square of this side holds Bluestein's convolution of the longest length */
    LONGEST_PACKED = 1 << 17,
    MOST_ASPECT = 64, /* of the sides of Bluestein's matrix */
};

static const double TURN_COST = 14, STEPS_COST = 16;
static const double SCATTER_COST = 12; /* for each element */

/* Of real points, only about half go on from each small radix. */
static double share_of_passes(const asz_chooser *chooser, int64_t length) {
    if (!chooser->request->real)
        return 1;
    const int64_t prime = asz_largest_prime_factor(length);
    return 0.55 + 0.45 * (double)prime / (double)length;
}

/* Of one transform: a sweep over the columns of a matrix, with `extra` for each point. */
static double sweep_cost(asz_chooser *chooser, int64_t rows, int64_t columns, double extra) {
    const int64_t tiles = asz_ceil_div(columns, chooser->request->kernels->lanes);
    const double calls = (chooser->request->plain ? 6 : 3) * CALL_COST / lines_in_point(chooser);
    return (double)tiles * ((double)rows * (asz_lane_cost(chooser, rows) + extra) + calls);
}

static double batched_cost(asz_chooser *chooser, int64_t length) {
    const asz_cpu_fft_request *request = chooser->request;
    const int64_t batch = asz_clamp(request->batch, 1, INT32_MAX);
    const double steps = request->plain ? 2 * STEPS_COST : STEPS_COST; /* plain rows are transposed */
    return (asz_lane_cost(chooser, length) * share_of_passes(chooser, length) + steps +
            3 * cache_cost(chooser, length * request->streams)) *
           (double)length * (double)asz_ceil_div(batch, request->kernels->lanes) / (double)batch;
}

static double packed_cost(asz_chooser *chooser, int64_t rows, int64_t columns) {
    const int64_t lanes = chooser->request->kernels->lanes, strips = rows / lanes;
    const double arrays = 2 * cache_cost(chooser, 3 * strips * columns);
    const double head = asz_butterfly_cost(chooser, rows) + TURN_COST + arrays;
    return (double)strips *
               ((double)asz_round_up(columns, lanes) * head +
                (double)columns * (asz_lane_cost(chooser, columns) + COPY_COST + arrays) + CALL_COST) +
           3 * CALL_COST;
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
    if (layout.method == ASZ_CPU_SPLIT && request->real) {
        const int64_t bins = rows / 2 + 1;
        const double spared = asz_lane_cost(chooser, rows) * (1 - share_of_passes(chooser, rows));
        const double half_turn = TURN_COST * (double)asz_round_up(bins, lanes) / (double)rows + matrix / 2;
        const double folds = (double)columns * (2 * CALL_COST + step * (double)asz_ceil_div(bins, lanes));
        return sweep_cost(chooser, rows, columns, half_turn + step + 2 * tile - spared) +
               sweep_cost(chooser, columns, bins, step + matrix + strip) + folds;
    }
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
    for (int64_t down = asz_next_smooth(least + 1); down <= blocks && down * down <= MOST_ASPECT * blocks;
         down = asz_next_smooth(down + 1)) {
        const int64_t across = asz_next_smooth(asz_ceil_div(blocks, down));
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
