/* Where a job's samples come from, and the pieces in which threads read them. */
#ifndef ASZ_SPEC_SOURCE_H
#define ASZ_SPEC_SOURCE_H

#include "spec/plan.h"

/* Time is counted without the blocks' overlaps, and with lost blocks. */
typedef struct {
    asz_range channels; /* among those of all antennas, as they lie in a block */
    asz_range samples;  /* within one block */
    int64_t line;       /* of the window, for the first of the channels */
} asz_spec_piece;

typedef struct {
    /* Puts each channel's packed samples `pitch` bytes after the last's. Called from several threads at once.
     * For a lost block it sets `*lost` instead, which is false before the call. */
    asz_status (*read)(const void *self, const asz_spec_piece *piece, void *to, int64_t pitch, bool *lost);
    /* May be null. Says that these will be read next, so that a disk can work ahead. */
    void (*foresee)(const void *self, asz_spec_group group, asz_range samples);
    const void *self;
} asz_spec_source;

/* A group's samples, cut into pieces in the order in which they lie in a recording. */
typedef struct {
    int64_t count;
    /* The rest is for asz_spec_piece_at. */
    asz_spec_group group;
    asz_range samples;
    int64_t channels_per_antenna, block_samples;
    int64_t runs, run_channels; /* channels that are neighbours in a block */
    int64_t piece_channels, piece_samples, pieces_across, pieces_along;
} asz_spec_pieces;

/* No piece is larger than `piece_bytes`, which is at least 64. */
asz_spec_pieces asz_spec_cut_pieces(const asz_spec_input *input, asz_spec_group group, asz_range samples,
                                    int64_t piece_bytes);

/* A piece may have no samples. */
asz_spec_piece asz_spec_piece_at(const asz_spec_pieces *pieces, int64_t index);

#endif
