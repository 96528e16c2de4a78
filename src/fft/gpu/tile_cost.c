/* A model of the time that a pass takes, in instructions of one thread. It only ranks tiles, so it need not
 * be exact; its weights were fitted to timings on an H100. */
#include <math.h>

#include "fft/gpu/tile.h"

enum {
    MOST_REGISTERS = 255,
    SCHEDULERS = 4,
    SHARED_BYTES_OF_DRIVER = 1024, /* in every block */
    SECTOR_BYTES = 32,
};

/* A warp's work, summed over the tile. */
typedef struct {
    double instructions;
    double accesses;   /* of 8 bytes a thread, to shared memory or the L1 cache */
    double busy, seats; /* instructions, and what they would be if no warp idled at a barrier */
} tally;

static double operations_per_point(int radix) {
    static const double of_two_to_the[] = {0, 2, 4, 6.5, 9.25, 12.1};
    const int twos = __builtin_ctz((unsigned)radix);
    double operations = of_two_to_the[twos];
    for (int rest = radix >> twos, prime = 3; rest > 1;) {
        if (rest % prime != 0) {
            prime += 2;
            continue;
        }
        rest /= prime;
        operations += (prime - 1.0) * (prime + 3) / prime + (rest % prime == 0 ? 2.5 : 0);
    }
    return operations;
}

static void count_stage(const asz_planner *planner, const asz_pass *pass, int index, double conflicts, tally *sum) {
    const asz_tile *tile = &pass->tile;
    const asz_stage stage = tile->stages[index];
    const bool first = index == 0, last = index == tile->stage_count - 1;
    const double points = asz_points(stage), live = (double)pass->size / tile->length;

    double arithmetic, shared, cached = 0;
    if (stage.pairs > 0) {
        const double half = 0.5 * (stage.radix - 1);
        arithmetic = half * (4 * stage.pairs + 10) + 4 * points;
        shared = 2 * half + !last * points;
        cached = half * (1.5 + stage.pairs / 8.0);
    } else {
        arithmetic = points * operations_per_point(stage.radix);
        shared = points * (!first + !last);
    }
    if (!last) {
        const double loads = stage.split == stage.radix ? points - 1 : asz_twiddle_rows(stage) - 2;
        arithmetic += 4 * (2 * (points - 1) - loads);
        cached += loads;
    }
    if (pass->convolves) {
        arithmetic = 2 * arithmetic + (last ? 4 * points : 0);
        shared *= 2;
        cached = 2 * cached + (last ? points : 0);
    }
    if (first) {
        arithmetic += points * live * (4 * pass->loads + 5 * (live < 1));
        cached += points * live * (1 + (live < 1));
    }
    if (index == asz_final_stage(pass)) {
        arithmetic += points * live * (pass->stores ? 2 : 8) + (150.0 + 6 * points) / planner->steps->frames;
        cached += pass->stores ? 0 : 2 * points * live;
    }

    const double instructions = arithmetic + shared + cached + (first || last ? 3 : 16);
    const int rounds = asz_rounds(tile, index), warps = tile->threads / ASZ_WARP;
    const int64_t employed = (int64_t)tile->width * asz_team(tile, index) * asz_slices(stage);
    const double tasks = (double)(rounds * asz_ceil_div(employed, ASZ_WARP));
    sum->instructions += tasks * instructions;
    sum->accesses += tasks * (shared * conflicts + cached);
    sum->seats += rounds * warps * instructions;
}

static int registers_of(const asz_planner *planner, const asz_pass *pass) {
    const asz_tile *tile = &pass->tile;
    const int words = planner->point_bytes / 4, final = asz_final_stage(pass);
    int values = 0;
    for (int i = 0; i < tile->stage_count; i++) {
        const asz_stage stage = tile->stages[i];
        const int prime = (int)asz_largest_prime_factor(stage.radix);
        const int held = stage.pairs > 0 ? 3 * stage.pairs + 8
                                         : stage.radix + prime / 2 + (stage.split < stage.radix ? 8 : 0);
        values = (int)asz_max(values, held);
    }
    const int bins = (int)asz_ceil_div(asz_points(tile->stages[final]) * pass->size, tile->length);
    const int kept = pass->stores ? bins * planner->steps->state_words : words;
    return (tile->width > 1 ? 28 : 24) + 6 * words + values * words + kept * asz_rounds(tile, final);
}

static int resident_blocks_of(const asz_planner *planner, const asz_pass *pass) {
    const asz_gpu_limits *limits = planner->limits;
    for (int stage = 0; stage < pass->tile.stage_count; stage++)
        if (asz_rounds(&pass->tile, stage) == 0)
            return 0;
    const int registers = (int)asz_round_up(registers_of(planner, pass), 8);
    const int shared = asz_shared_bytes(pass, planner->point_bytes);
    if (registers > MOST_REGISTERS || shared > limits->shared_bytes_per_block)
        return 0;
    const int warps = limits->registers_per_multiprocessor / SCHEDULERS / (registers * ASZ_WARP) * SCHEDULERS;
    const int by_threads = (int)asz_min(warps * ASZ_WARP, limits->threads_per_multiprocessor) / pass->tile.threads;
    const int by_shared = limits->shared_bytes_per_multiprocessor / (shared + SHARED_BYTES_OF_DRIVER);
    return (int)asz_min(asz_min(by_threads, by_shared), limits->blocks_per_multiprocessor);
}

/* How much longer memory takes when it is touched in runs this short. */
static double waste_of_runs(double bytes) {
    return fmax(1, SECTOR_BYTES / bytes) * (1 + 12 / fmax(bytes, SECTOR_BYTES));
}

static double bytes_moved(const asz_planner *planner, const asz_pass *pass) {
    const asz_step_traits *steps = planner->steps;
    const asz_tile *tile = &pass->tile;
    const double read = pass->loads ? steps->load_bytes : planner->point_bytes;
    const double written = pass->stores ? steps->store_bytes : planner->point_bytes;
    const double read_run = read * (pass->loads_across ? tile->width : pass->size);
    const double written_run = written * (pass->stores_across ? tile->width : pass->size);
    return pass->size * (read / (pass->loads ? steps->streams : 1) * waste_of_runs(read_run) +
                         written / (pass->stores ? steps->streams * steps->frames : 1) * waste_of_runs(written_run));
}

void asz_tile_price(const asz_planner *planner, double conflicts, asz_pass *pass) {
    asz_tile *tile = &pass->tile;
    tile->resident_blocks = resident_blocks_of(planner, pass);
    tile->cost = INFINITY;
    if (tile->resident_blocks == 0)
        return;
    tally sum = {0};
    for (int stage = 0; stage < tile->stage_count; stage++)
        count_stage(planner, pass, stage, conflicts, &sum);

    const double warps = (double)tile->resident_blocks * tile->threads / ASZ_WARP * sum.instructions / sum.seats;
    const bool waits = tile->threads > ASZ_WARP && tile->stage_count > 1;
    const double stalls = (1 + 2.5 / warps) * (1 + (waits ? 0.2 / tile->resident_blocks : 0));
    const double computing = (sum.instructions + 2 * sum.accesses) * ASZ_WARP / tile->width * stalls;
    const double moving = bytes_moved(planner, pass) * ASZ_COST_OF_BYTE;
    tile->cost = cbrt(computing * computing * computing + moving * moving * moving);
}
