/* Turning a tile of complex spectra into the samples of a RAW block. */
#ifndef ASZ_SPEC_FORMAT_VOLTAGES_H
#define ASZ_SPEC_FORMAT_VOLTAGES_H

#include "spec/tiles.h"

/* How real numbers fared in being rounded. Zeros, as of lost blocks, count as none of these. */
typedef struct {
    int64_t values, clipped, vanished;
} asz_voltage_tally;

/* Of the scratch that the tiling's tiles need. */
int64_t asz_voltages_scratch_bytes(const asz_spec_tiling *tiling);

/* Leaves [channel][row][plane] at the start of the tile's scratch, with zeros up to `rows`: each value times
 * `scale`, as a float if `bits` is 32 and else as the nearest integer that has a negative. */
asz_voltage_tally asz_voltages_pack(const asz_spec_tile *tile, int64_t rows, float scale, int bits);

#endif
