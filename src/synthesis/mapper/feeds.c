#include "synthesis/mapper/feeds.h"

#include <complex.h>
#include <string.h>

/* Of the Stokes parameter with that number in a correlation. */
static float complex share_of(int stokes, asz_correlation code) {
    static const float complex shares[8][4] = {
        {1, 0, 0, 1}, {1, 0, 0, -1}, {0, 1, I, 0}, {0, 1, -I, 0}, /* RR, LL, RL, LR */
        {1, 1, 0, 0}, {1, -1, 0, 0}, {0, 0, 1, I}, {0, 0, 1, -I}, /* XX, YY, XY, YX */
    };
    return code > 0 ? (float)(code - ASZ_PLAIN_I == stokes) : shares[ASZ_RR - code][stokes];
}

static float complex share_of_correlation(const asz_sample_block *block, int number, asz_correlation code) {
    const asz_correlation own = asz_correlation_at(block->circular, block->correlations, number);
    float complex sum = 0;
    for (int stokes = 0; stokes < 4; stokes++)
        sum += share_of(stokes, code) * conjf(share_of(stokes, own)) / 2;
    return sum;
}

asz_feed_mixture asz_feed_mixture_for(const asz_vis_window *window, unsigned stokes, bool aterms,
                                      asz_sample_block *block) {
    block->circular = window->codes[0] >= ASZ_LR && window->codes[0] <= ASZ_RR;
    const unsigned parallel = ASZ_STOKES_I | (block->circular ? ASZ_STOKES_V : ASZ_STOKES_Q);
    block->sets = aterms ? 1 : __builtin_popcount(stokes);
    block->correlations = !aterms ? 1 : (stokes & ~parallel) == 0 ? 2 : 4;
    asz_feed_mixture mixture = {block->sets * block->correlations, window->correlations};
    for (int from = 0; from < mixture.from; from++, stokes &= stokes - 1)
        for (int to = 0; to < mixture.to; to++) {
            const float complex factor = aterms ? share_of_correlation(block, from, window->codes[to])
                                                : share_of(__builtin_ctz(stokes), window->codes[to]);
            mixture.factors[to][from] = (asz_complex64){crealf(factor), cimagf(factor)};
        }
    return mixture;
}

void asz_feeds_mix(const asz_feed_mixture *mixture, const asz_sample_block *block, int64_t row,
                   asz_complex64 *values) {
    const int64_t channels = block->channels, step = block->correlations, width = mixture->to;
    memset(values, 0, (size_t)(channels * width) * sizeof *values);
    for (int from = 0; from < mixture->from; from++) {
        const asz_complex64 *set = block->values[from / step];
        for (int to = 0; to < width && set != NULL; to++) {
            const asz_complex64 factor = mixture->factors[to][from];
            if (factor.re == 0 && factor.im == 0)
                continue;
            const asz_complex64 *restrict in = set + row * channels * step + from % step;
            asz_complex64 *restrict out = values + to;
            for (int64_t i = 0; i < channels; i++) {
                out[i * width].re += factor.re * in[i * step].re - factor.im * in[i * step].im;
                out[i * width].im += factor.re * in[i * step].im + factor.im * in[i * step].re;
            }
        }
    }
}
