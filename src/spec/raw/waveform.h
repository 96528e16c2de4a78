/* The samples of a simulated recording. Any tile of any block can be made alone, on any thread. */
#ifndef ASZ_SPEC_RAW_WAVEFORM_H
#define ASZ_SPEC_RAW_WAVEFORM_H

#include "anysize/spec.h"

enum {
    ASZ_WAVEFORM_TILE = 2048, /* real numbers */
    ASZ_WAVEFORM_LEVEL_BITS = 12,
};

typedef struct {
    const asz_spec_simulation *shape;           /* with its defaults filled in */
    float noise_rms;                            /* of a real number, in the recorder's units */
    float levels[1 << ASZ_WAVEFORM_LEVEL_BITS]; /* equally likely values of the noise */
} asz_waveform;

void asz_waveform_prepare(const asz_spec_simulation *shape, asz_waveform *waveform);

/* Packs a whole tile, even where the block ends within it. */
void asz_waveform_tile(const asz_waveform *waveform, int64_t block, int64_t tile, void *packed);

#endif
