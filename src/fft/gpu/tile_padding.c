/* Padding a tile against bank conflicts, by trying every pitch on a sample of each stage's accesses. */
#include "fft/gpu/tile.h"

enum { BANK_ROW_BYTES = 128, MOST_LANES = 16, SAMPLES = 6 };

/* A place in shared memory is slot * slot_pitch + row * row_pitch + rest. */
typedef struct {
    int slot, row, rest;
} place;

/* Of a butterfly's first point, as task_of has it in the kernel. */
static place place_of(const asz_tile *tile, int stage, int number, bool across) {
    const int team = asz_team(tile, stage), width = asz_stage_width(tile, stage);
    const int butterfly = across ? number / width : number % team;
    place found = {.slot = across ? number % width : number / team,
                   .rest = butterfly / asz_earlier(tile, stage)};
    const int padded = asz_padded_axis(tile);
    if (stage < padded)
        found =
            (place){found.slot, found.rest / asz_later(tile, padded), found.rest % asz_later(tile, padded)};
    for (int axis = 0; axis < stage; axis++) {
        const int digit = butterfly / asz_earlier(tile, axis) % tile->stages[axis].radix;
        if (axis == padded)
            found.row = digit;
        else
            found.rest += digit * asz_later(tile, axis);
    }
    return found;
}

/* The lanes that shared memory serves together. */
typedef struct {
    int count, weight;
    place lanes[MOST_LANES];
} access;

static int turns_of(const access *sample, int banks, int row_pitch, int slot_pitch) {
    unsigned char users[MOST_LANES] = {0};
    int turns = 0;
    for (int lane = 0; lane < sample->count; lane++) {
        const place *at = &sample->lanes[lane];
        turns = (int)asz_max(turns,
                             ++users[(at->slot * slot_pitch + at->row * row_pitch + at->rest) & (banks - 1)]);
    }
    return turns;
}

static int sample_accesses(const asz_pass *pass, int banks, access *samples) {
    const asz_tile *tile = &pass->tile;
    int count = 0;
    for (int stage = 0; stage < tile->stage_count; stage++) {
        const int butterflies = asz_stage_width(tile, stage) * asz_team(tile, stage);
        const bool at_end = stage == 0 || stage == tile->stage_count - 1;
        for (int first = 0; first < asz_min(butterflies, (int64_t)SAMPLES * banks); first += banks) {
            access *sample = &samples[count++];
            sample->count = (int)asz_min(banks, butterflies - first);
            sample->weight = asz_slices(tile->stages[stage]) + !at_end;
            for (int lane = 0; lane < sample->count; lane++)
                sample->lanes[lane] = place_of(tile, stage, first + lane,
                                               stage == 0 ? pass->loads_across : pass->stores_across);
        }
    }
    return count;
}

double asz_tile_pad(const asz_planner *planner, asz_pass *pass) {
    asz_tile *tile = &pass->tile;
    if (tile->stage_count == 1)
        return 1;
    const int banks = BANK_ROW_BYTES / planner->point_bytes, rows = tile->stages[asz_padded_axis(tile)].radix;
    access samples[ASZ_MOST_STAGES * SAMPLES];
    const int count = sample_accesses(pass, banks, samples);

    const int row_length = tile->length / rows;
    double best_score = 0, best_turns = 0;
    for (int row_pitch = row_length; row_pitch < row_length + banks; row_pitch++) {
        const int unpadded = rows * row_pitch;
        for (int slot_pitch = unpadded; slot_pitch < unpadded + (tile->width > 1 ? banks : 1); slot_pitch++) {
            int turns = 0, weights = 0;
            for (int i = 0; i < count; i++) {
                turns += samples[i].weight * turns_of(&samples[i], banks, row_pitch, slot_pitch);
                weights += samples[i].weight;
            }
            const double mean = (double)turns / weights, score = mean + 0.5 * slot_pitch / tile->length;
            if (best_score == 0 || score < best_score) {
                best_score = score;
                best_turns = mean;
                tile->row_pitch = row_pitch;
                tile->slot_pitch = slot_pitch;
            }
        }
    }
    return best_turns;
}
