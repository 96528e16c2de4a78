#include "spec/format/voltages.h"

#include <math.h>
#include <string.h>

#include "base/sizes.h"

enum {
    SIDE =
        16, /* of a square that is transposed at once: a cache line, since pitches often share a cache set */
    QUAD = 4,  /* lines that the compiler interleaves in vectors */
    RUN = 256, /* a constant count is vectorised */
};

/* Adding it leaves a float no bits for a fraction. */
#define ROUNDER 0x1.8p23f

int64_t asz_voltages_scratch_bytes(const asz_spec_tiling *tiling) {
    return asz_round_up(asz_spec_tile_values(tiling), RUN) * (int64_t)sizeof(float);
}

static void transpose_square(const float *restrict from, int64_t from_pitch, float scale, float *restrict to,
                             int64_t to_pitch) {
    float quads[SIDE / QUAD][SIDE][QUAD];
    for (int quad = 0; quad < SIDE / QUAD; quad++, from += QUAD * from_pitch)
        for (int channel = 0; channel < SIDE; channel++) {
            quads[quad][channel][0] = scale * from[channel];
            quads[quad][channel][1] = scale * from[from_pitch + channel];
            quads[quad][channel][2] = scale * from[2 * from_pitch + channel];
            quads[quad][channel][3] = scale * from[3 * from_pitch + channel];
        }
    for (int channel = 0; channel < SIDE; channel++, to += to_pitch)
#pragma GCC unroll 4
        for (int64_t quad = 0; quad < SIDE / QUAD; quad++)
            memcpy(to + quad * QUAD, quads[quad][channel], sizeof quads[quad][channel]);
}

static void transpose_edge(const float *from, int64_t from_pitch, int64_t lines, int64_t channels,
                           float scale, float *to, int64_t to_pitch) {
    for (int64_t line = 0; line < lines; line++)
        for (int64_t channel = 0; channel < channels; channel++)
            to[channel * to_pitch + line] = scale * from[line * from_pitch + channel];
}

static void transpose(const asz_spec_tile *tile, int64_t rows, float scale, float *to) {
    const int64_t lines = tile->rows.count * tile->planes.count, pitch = rows * tile->planes.count;
    const int64_t channels = tile->channels.count;
    if (lines < pitch)
        memset(to, 0, (size_t)(channels * pitch) * sizeof *to);
    for (int64_t line = 0; line < lines; line += SIDE)
        for (int64_t channel = 0; channel < channels; channel += SIDE) {
            const float *from = tile->view.values + line * tile->view.pitch + channel;
            float *corner = to + channel * pitch + line;
            if (line + SIDE <= lines && channel + SIDE <= channels)
                transpose_square(from, tile->view.pitch, scale, corner, pitch);
            else
                transpose_edge(from, tile->view.pitch, asz_min(SIDE, lines - line),
                               asz_min(SIDE, channels - channel), scale, corner, pitch);
        }
}

/* What is not a number counts as clipped. */
static void round_run(const float *restrict values, float limit, int16_t *restrict rounded,
                      asz_voltage_tally *tally) {
    int nonzero = 0, clipped = 0, vanished = 0;
    for (int i = 0; i < RUN; i++) {
        const float size = fabsf(values[i]);
        const float within = size < limit ? size : limit;
        rounded[i] = (int16_t)(int32_t)((copysignf(within, values[i]) + ROUNDER) - ROUNDER);
        nonzero += size != 0;
        clipped += !(size <= limit + 0.5f);
        vanished += size <= 0.5f;
    }
    tally->values += nonzero;
    tally->clipped += clipped;
    tally->vanished += vanished - (RUN - nonzero);
}

asz_voltage_tally asz_voltages_pack(const asz_spec_tile *tile, int64_t rows, float scale, int bits) {
    float *values = tile->scratch;
    asz_voltage_tally tally = {0};
    transpose(tile, rows, scale, values);
    if (bits == 32)
        return tally;
    const int64_t count = tile->channels.count * rows * tile->planes.count;
    memset(values + count, 0, (size_t)(asz_round_up(count, RUN) - count) * sizeof *values);
    for (int64_t first = 0; first < count; first += RUN) {
        int16_t rounded[RUN];
        round_run(values + first, bits == 8 ? INT8_MAX : INT16_MAX, rounded, &tally);
        int8_t *packed = (int8_t *)tile->scratch + first * bits / 8;
        if (bits == 16)
            memcpy(packed, rounded, sizeof rounded);
        else
            for (int i = 0; i < RUN; i++)
                packed[i] = (int8_t)rounded[i];
    }
    return tally;
}
