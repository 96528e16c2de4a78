/* Where a job's samples come from, and the pieces in which threads read them. */
#ifndef ASZ_SPEC_SOURCE_H
#define ASZ_SPEC_SOURCE_H

#include "base/budget.h"
#include "spec/plan.h"

/* Time is counted without the blocks' overlaps, and with lost blocks. */
typedef struct {
    asz_range channels; /* among those of all antennas, as they lie in a block */
    asz_range samples;  /* within one block */
    int64_t line;       /* of the window, for the first of the channels */
    asz_range selected; /* within an antenna; a piece of a time-major block leaps over its other channels */
} asz_spec_piece;

/* Samples that a job wants next. */
typedef struct {
    asz_spec_group group;
    asz_range samples; /* the source cuts them to those that can be read now */
    double deadline;   /* by asz_clock_seconds, or 0; only after it, or at the end, may there be none */
    bool ended;        /* set if an endless source has no more */
} asz_spec_demand;

/* Only `read` is needed. The others are called on the job's thread. */
typedef struct {
    /* Puts each channel's packed samples `pitch` bytes after the last's. Called from several threads at once.
     * For a lost block it sets `*lost` instead, which is false before the call. */
    asz_status (*read)(const void *self, const asz_spec_piece *piece, void *to, int64_t pitch, bool *lost);
    const void *self;
    /* For samples in pinned memory: where a piece starts, and its pitch. A GPU then takes them from there. */
    const void *(*locate)(const void *self, const asz_spec_piece *piece, int64_t *pitch);
    int64_t skipped;    /* samples of the first block that come before the job's first */
    int64_t held_bytes; /* of the host's memory, which the job's budget is to count */
    /* Follows the job's own allocations. The budget lasts until `finish`, which follows even a failure. */
    asz_status (*prepare)(void *self, const asz_spec_plan *plan, asz_budget *host);
    void (*finish)(void *self);
    /* Comes before any reads, and says that earlier samples of the group are done with. */
    asz_status (*await)(void *self, asz_spec_demand *demand);
} asz_spec_source;

/* A group's samples, cut into pieces in the order in which they lie in a recording. */
typedef struct {
    int64_t count;
    /* The rest is for asz_spec_piece_at. */
    asz_spec_group group;
    asz_range samples;
    int64_t channels_per_antenna, block_samples, skipped;
    int64_t runs, run_channels; /* lines that one piece may span */
    int64_t piece_channels, piece_samples, pieces_across, pieces_along;
} asz_spec_pieces;

/* No piece is larger than `piece_bytes`, which is at least 64. */
asz_spec_pieces asz_spec_cut_pieces(const asz_spec_source *source, const asz_spec_input *input,
                                    asz_spec_group group, asz_range samples, int64_t piece_bytes);

/* A piece may have no samples. */
asz_spec_piece asz_spec_piece_at(const asz_spec_pieces *pieces, int64_t index);

/* The channels of a piece, from its line `line` on, that are neighbours in a block. */
asz_range asz_spec_neighbours(const asz_spec_input *input, const asz_spec_piece *piece, int64_t line);

#endif
