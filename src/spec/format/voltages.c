#include "spec/format/voltages.h"

#include <math.h>
#include <string.h>

#include "base/sizes.h"

enum {
    STRIP = 8, /* channels that are transposed together; more would evict each other from the cache */
    RUN = 256, /* a constant count is vectorised */
};

/* Adding it leaves a float no bits for a fraction. */
#define ROUNDER 0x1.8p23f

int64_t asz_voltages_scratch_bytes(const asz_spec_tiling *tiling) {
    return asz_round_up(asz_spec_tile_values(tiling), RUN) * (int64_t)sizeof(float);
}

static inline void transpose_strip(const float *from, int64_t from_pitch, int64_t lines, int64_t channels,
                                   float scale, float *to, int64_t to_pitch) {
    for (int64_t line = 0; line < lines; line += 2)
        for (int64_t channel = 0; channel < channels; channel++) {
            const float pair[] = {scale * from[line * from_pitch + channel],
                                  scale * from[(line + 1) * from_pitch + channel]};
            memcpy(to + channel * to_pitch + line, pair, sizeof pair);
        }
}

static void transpose(const asz_spec_tile *tile, int64_t rows, float scale, float *to) {
    const int64_t lines = tile->rows.count * tile->planes.count, pitch = rows * tile->planes.count;
    const int64_t channels = tile->channels.count;
    if (lines < pitch)
        memset(to, 0, (size_t)(channels * pitch) * sizeof *to);
    for (int64_t line = 0; line < lines; line += RUN)
        for (int64_t channel = 0; channel < channels; channel += STRIP)
            transpose_strip(tile->view.values + line * tile->view.pitch + channel, tile->view.pitch,
                            asz_min(RUN, lines - line), asz_min(STRIP, channels - channel), scale,
                            to + channel * pitch + line, pitch);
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
