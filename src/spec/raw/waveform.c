#include "spec/raw/waveform.h"

#include <complex.h>
#include <math.h>

#include "base/sizes.h"

enum { TILE = ASZ_WAVEFORM_TILE, LEVELS = 1 << ASZ_WAVEFORM_LEVEL_BITS };

#define GOLDEN_GAMMA UINT64_C(0x9E3779B97F4A7C15)

/* The output function of SplitMix64. */
static uint64_t mix(uint64_t x) {
    x = (x ^ (x >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94D049BB133111EB);
    return x ^ (x >> 31);
}

void asz_waveform_prepare(const asz_spec_simulation *shape, asz_waveform *waveform) {
    /* Two-bit samples change level at 1, which is the best threshold for noise of about that rms. */
    const float rms = shape->bits == 2 ? 1 : shape->bits == 4 ? 2 : ldexpf(1, shape->bits - 4);
    waveform->shape = shape;
    waveform->noise_rms = rms;
    double x = 0; /* the normal distribution's quantiles, each by Newton's method from the last */
    for (int i = LEVELS / 2; i < LEVELS; i++) {
        for (int round = 0; round < 6; round++)
            x -= (erfc(-x / M_SQRT2) / 2 - (i + 0.5) / LEVELS) * sqrt(2 * M_PI) * exp(x * x / 2);
        waveform->levels[i] = rms * (float)x;
        waveform->levels[LEVELS - 1 - i] = -waveform->levels[i];
    }
}

static void draw_noise(const asz_waveform *self, int64_t block, int64_t tile, float *restrict values) {
    uint64_t state =
        mix(mix(mix((uint64_t)self->shape->seed + GOLDEN_GAMMA) + (uint64_t)block) + (uint64_t)tile);
    for (int i = 0; i < TILE; i += 4) {
        const uint64_t random = mix(state += GOLDEN_GAMMA);
        values[i] = self->levels[random % LEVELS];
        values[i + 1] = self->levels[(random >> 16) % LEVELS];
        values[i + 2] = self->levels[(random >> 32) % LEVELS];
        values[i + 3] = self->levels[(random >> 48) % LEVELS];
    }
}

static double complex turned_by(double cycles) {
    return cexp(2 * M_PI * I * (cycles - floor(cycles)));
}

/* Adds the tone to `count` samples of a channel from sample `start` on, if it is in that channel by then. */
static void add_tone(const asz_waveform *self, const asz_spec_tone *tone, int64_t channel, int64_t start,
                     int64_t count, float *values) {
    const asz_spec_simulation *shape = self->shape;
    const double width = shape->bandwidth / (double)shape->channels, time = (double)start;
    /* In cycles a sample, from the channel's centre; a channel is 1 wide. */
    const double initial =
        (tone->frequency - shape->frequency) / width + (double)(shape->channels - 1) / 2 - (double)channel;
    const double drift = tone->drift / (1e12 * width * fabs(width)), present = initial + drift * time;
    if (present < -0.5 || present >= 0.5)
        return;
    double complex wave =
        tone->strength * self->noise_rms * M_SQRT2 * turned_by((initial + present) / 2 * time);
    double complex step = turned_by(present + drift / 2);
    const double complex chirp = turned_by(drift);
    for (int64_t i = 0; i < count; i++) {
        for (int polarisation = 0; polarisation < shape->polarisations; polarisation++) {
            *values++ += (float)creal(wave);
            *values++ += (float)cimag(wave);
        }
        wave *= step;
        step *= chirp;
    }
}

static void add_tones(const asz_waveform *self, int64_t block, int64_t tile, float *values) {
    const asz_spec_simulation *shape = self->shape;
    const int64_t sample_values = INT64_C(2) * shape->polarisations, samples = TILE / sample_values;
    for (int64_t done = 0; done < samples;) {
        const int64_t line = (tile * samples + done) / shape->block_samples;
        const int64_t first = (tile * samples + done) % shape->block_samples;
        const int64_t count = asz_min(samples - done, shape->block_samples - first);
        for (int i = 0; i < shape->tone_count; i++)
            add_tone(self, &shape->tones[i], line % shape->channels, block * shape->block_samples + first,
                     count, values + done * sample_values);
        done += count;
    }
}

/* To the nearest integer within the limits. Written so that compilers vectorise it. */
static inline int32_t quantise(float value, int32_t limit) {
    const int32_t nearest = (int32_t)(value + copysignf(0.5F, value));
    return nearest < -limit ? -limit : nearest > limit ? limit : nearest;
}

static inline int two_bit_code(float value) {
    return (value < 1) + (value < 0) + (value < -1);
}

static void pack(const float *restrict values, int bits, void *restrict packed) {
    uint8_t *bytes = packed;
    if (bits == 16)
        for (size_t i = 0; i < TILE; i++)
            ((int16_t *)packed)[i] = (int16_t)quantise(values[i], INT16_MAX);
    else if (bits == 8)
        for (size_t i = 0; i < TILE; i++)
            bytes[i] = (uint8_t)quantise(values[i], INT8_MAX);
    else if (bits == 4)
        for (size_t i = 0; i < TILE / 2; i++)
            bytes[i] = (uint8_t)(16 * quantise(values[2 * i], 7) + (quantise(values[2 * i + 1], 7) & 15));
    else
        for (size_t i = 0; i < TILE / 4; i++)
            bytes[i] = (uint8_t)(two_bit_code(values[4 * i]) << 6 | two_bit_code(values[4 * i + 1]) << 4 |
                                 two_bit_code(values[4 * i + 2]) << 2 | two_bit_code(values[4 * i + 3]));
}

void asz_waveform_tile(const asz_waveform *waveform, int64_t block, int64_t tile, void *packed) {
    float values[TILE];
    draw_noise(waveform, block, tile, values);
    add_tones(waveform, block, tile, values);
    pack(values, waveform->shape->bits, packed);
}
