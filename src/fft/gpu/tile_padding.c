/* Padding a tile against bank conflicts, by trying pitches on a sample of each stage's accesses. */
#include <math.h>

#include "fft/gpu/tile.h"

enum {
    BANK_ROW_BYTES = 128,
    MOST_LANES = 16,
    SAMPLES = 6,
    SLOTS = ASZ_MOST_STAGES, /* the number of the slots' axis */
    UNPADDED = -1,
};

/* The lanes that shared memory serves together, and where each is along each axis. */
typedef struct {
    int count, weight;
    int digits[MOST_LANES][SLOTS + 1];
} access;

typedef struct {
    asz_tile *tile;
    int banks;
    int residues[SLOTS + 1]; /* of each pitch, modulo the banks */
    int sample_count;
    access samples[(ASZ_MOST_STAGES + 1) * SAMPLES];
    double turns;
} search;

static int padded(int least, int residue, int banks) {
    return residue == UNPADDED ? least : least + ((residue - least) & (banks - 1));
}

/* A row of Rader's has one more place, for number 0. */
static void set_pitches(asz_tile *tile, const int *residues, int banks) {
    int extent = 1;
    for (int axis = tile->stage_count - 1; axis >= 0; axis--) {
        tile->stages[axis].pitch = padded(extent + (axis == tile->row_stage - 1), residues[axis], banks);
        extent = tile->stages[axis].pitch * tile->stages[axis].radix;
    }
    tile->slot_pitch = padded(extent, residues[SLOTS], banks);
}

static int first_axis(const asz_tile *tile) {
    return tile->stages[0].radix == 1 && tile->stage_count > 1;
}

void asz_tile_pad_roughly(asz_tile *tile) {
    int residues[SLOTS + 1];
    for (int axis = 0; axis <= SLOTS; axis++)
        residues[axis] = axis == first_axis(tile) || axis == SLOTS ? 1 : UNPADDED;
    set_pitches(tile, residues, 2);
}

/* Of a butterfly's first point, as task_of has it in the kernel. The stage after the last is the exit. */
static void find_digits(const asz_tile *tile, int stage, int butterfly, int *digits) {
    for (int axis = 0; axis < stage; butterfly /= tile->stages[axis++].radix)
        digits[axis] = butterfly % tile->stages[axis].radix;
    for (int axis = tile->stage_count - 1; axis > stage; butterfly /= tile->stages[axis--].radix)
        digits[axis] = butterfly % tile->stages[axis].radix;
}

static void sample_stage(search *state, int stage, int width, int team, bool across, int weight) {
    const int threads = width * team;
    for (int first = 0; first < asz_min(threads, (int64_t)SAMPLES * state->banks); first += state->banks) {
        access *sample = &state->samples[state->sample_count++];
        *sample = (access){.count = (int)asz_min(state->banks, threads - first), .weight = weight};
        for (int lane = 0; lane < sample->count; lane++) {
            const int thread = first + lane;
            sample->digits[lane][SLOTS] = across ? thread % width : thread / team;
            find_digits(state->tile, stage, across ? thread / width : thread % team, sample->digits[lane]);
        }
    }
}

/* Before and after Rader's convolution the places are as good as random, whatever the pitches. */
static void sample_accesses(const asz_step_traits *steps, const asz_pass *pass, search *state) {
    const asz_tile *tile = &pass->tile;
    for (int stage = tile->row_stage; stage < tile->stage_count; stage++) {
        const bool at_end = stage == 0 || (stage == tile->stage_count - 1 && !tile->exits);
        const int team = stage == 0 && asz_enters_flat(steps, pass) ? pass->size : asz_team(tile, stage);
        sample_stage(state, stage, asz_stage_width(tile, stage), team,
                     stage == 0 ? pass->loads_across : pass->stores_across,
                     asz_slices(tile->stages[stage]) + !at_end);
    }
    if (tile->exits && !asz_convolves(pass))
        sample_stage(state, tile->stage_count, asz_exit_width(pass),
                     asz_exits_flat(steps, pass) ? asz_exit_bins(steps, pass) : asz_exit_team(pass),
                     pass->stores_across, 1);
}

static double mean_turns(const search *state) {
    const asz_tile *tile = state->tile;
    int turns = 0, weights = 0;
    for (const access *sample = state->samples; sample < state->samples + state->sample_count; sample++) {
        unsigned char users[MOST_LANES] = {0};
        int most = 0;
        for (int lane = 0; lane < sample->count; lane++) {
            int place = sample->digits[lane][SLOTS] * tile->slot_pitch;
            for (int axis = 0; axis < tile->stage_count; axis++)
                place += sample->digits[lane][axis] * tile->stages[axis].pitch;
            most = (int)asz_max(most, ++users[place & (state->banks - 1)]);
        }
        turns += sample->weight * most;
        weights += sample->weight;
    }
    return (double)turns / weights;
}

/* Tries every residue for two axes together. Padding costs room, and so counts against the turns. */
static void improve(search *state, int inner, int outer) {
    int trial[SLOTS + 1];
    for (int axis = 0; axis <= SLOTS; axis++)
        trial[axis] = state->residues[axis];
    const bool inner_is_fixed = inner == state->tile->stage_count - 1;
    const bool outer_is_fixed = outer == SLOTS && state->tile->width == 1;
    double best = INFINITY;
    for (int i = 0; i < (inner_is_fixed ? 1 : state->banks); i++) {
        for (int j = 0; j < (outer_is_fixed ? 1 : state->banks); j++) {
            trial[inner] = inner_is_fixed ? UNPADDED : i;
            trial[outer] = outer_is_fixed ? UNPADDED : j;
            set_pitches(state->tile, trial, state->banks);
            const double room = 0.5 * state->tile->slot_pitch / state->tile->length;
            const double turns = 1 + room < best ? mean_turns(state) : INFINITY;
            if (turns + room < best) {
                best = turns + room;
                state->turns = turns;
                state->residues[inner] = trial[inner];
                state->residues[outer] = trial[outer];
            }
        }
    }
    set_pitches(state->tile, state->residues, state->banks);
}

double asz_tile_pad(const asz_planner *planner, asz_pass *pass) {
    asz_tile *tile = &pass->tile;
    if (tile->stage_count == 1 && !tile->exits)
        return 1;
    search state;
    state.tile = tile;
    state.banks = BANK_ROW_BYTES / planner->point_bytes;
    state.sample_count = 0;
    for (int axis = 0; axis <= SLOTS; axis++)
        state.residues[axis] = UNPADDED;
    sample_accesses(planner->steps, pass, &state);
    const int first = first_axis(tile);
    improve(&state, first, SLOTS);
    for (int axis = first + 1; axis < tile->stage_count - 1 && state.turns > 1.1; axis++)
        improve(&state, axis, first);
    if (asz_shared_bytes(pass, planner->point_bytes) <= planner->limits->shared_bytes_per_block)
        return state.turns;
    asz_tile_pad_roughly(tile);
    return mean_turns(&state);
}
