#include "spec/transpose.h"

#include <string.h>

#include "base/sizes.h"

/* A tile has a cache line of each of its times, and fills whole cache lines of each of its channels. */
enum { TILE_BYTES = 64, TILE_TIMES = 64 };

typedef struct {
    asz_spec_times from;
    int64_t channels, samples;
    uint8_t *to;
    int64_t pitch;
} matrix;

static inline void gather(uint8_t *restrict to, const uint8_t *restrict from, int64_t step, int64_t count,
                          int64_t size) {
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * size, from + i * step, (size_t)size);
}

/* Rows are often a power of two apart and so evict each other. A copy of the tile reads each only once. */
__attribute__((always_inline)) static inline void move_tile(const matrix *part, int64_t channel, int64_t time,
                                                            int64_t size) {
    const int64_t step = part->from.row * size, times = asz_min(TILE_TIMES, part->samples - time);
    const int64_t channels = asz_min(TILE_BYTES / size, part->channels - channel);
    const uint8_t *from =
        (const uint8_t *)part->from.bytes + (part->from.first + channel) * size + time * step;
    uint8_t *to = part->to + channel * part->pitch + time * size;
    if (times == TILE_TIMES && channels * size == TILE_BYTES) {
        uint8_t tile[TILE_TIMES * TILE_BYTES];
        gather(tile, from, step, TILE_TIMES, TILE_BYTES);
        for (int64_t i = 0; i < channels; i++)
            gather(to + i * part->pitch, tile + i * size, TILE_BYTES, TILE_TIMES, size);
    } else
        for (int64_t i = 0; i < channels; i++)
            gather(to + i * part->pitch, from + i * size, step, times, size);
}

__attribute__((always_inline)) static inline void move_bytes(const matrix *part, int64_t size) {
    for (int64_t time = 0; time < part->samples; time += TILE_TIMES)
        for (int64_t channel = 0; channel < part->channels; channel += TILE_BYTES / size)
            move_tile(part, channel, time, size);
}

static unsigned nibble_at(const uint8_t *bytes, uint64_t place) {
    return bytes[place / 2] >> (place % 2 == 0 ? 4 : 0) & 0xF;
}

static void move_nibbles(const matrix *part) {
    const asz_spec_times from = part->from;
    for (int64_t start = 0; start < part->samples; start += TILE_TIMES)
        for (int64_t channel = 0; channel < part->channels; channel++)
            for (int64_t time = start; time < asz_min(start + TILE_TIMES, part->samples); time += 2) {
                const int64_t place = from.first + time * from.row + channel;
                part->to[channel * part->pitch + time / 2] =
                    (uint8_t)(nibble_at(from.bytes, (uint64_t)place) << 4 |
                              nibble_at(from.bytes, (uint64_t)(place + from.row)));
            }
}

/* Each size gets code of its own, in which a sample is one load and one store. */
static void move(const matrix *part, int64_t sample_bytes) {
    switch (sample_bytes) {
    case 0:
        move_nibbles(part);
        break;
    case 1:
        move_bytes(part, 1);
        break;
    case 2:
        move_bytes(part, 2);
        break;
    case 4:
        move_bytes(part, 4);
        break;
    case 8:
        move_bytes(part, 8);
        break;
    default:
        move_bytes(part, 16);
    }
}

void asz_spec_transpose(const asz_spec_input *input, asz_spec_times from, const asz_spec_piece *piece,
                        void *to, int64_t pitch) {
    for (int64_t line = 0; line < piece->channels.count;) {
        const asz_range run = asz_spec_neighbours(input, piece, line);
        const matrix part = {{from.bytes, from.first + run.first - piece->channels.first, from.row},
                             run.count,
                             piece->samples.count,
                             (uint8_t *)to + line * pitch,
                             pitch};
        move(&part, asz_spec_bytes(input, 1));
        line += run.count;
    }
}
