/* Ranks that reduce one recording into the same files.
 *
 * Each writes its portion straight into a .fil if its lines there are long. Other products go first into a
 * *pool*, a scratch file in which each portion's lines lie together, and all ranks then cut that into the
 * tiles of the product's format. */
#ifndef ASZ_SPEC_TEAM_TEAM_H
#define ASZ_SPEC_TEAM_TEAM_H

#include "spec/format/writer.h"
#include "spec/raw/reduce.h"
#include "spec/team/split.h"

typedef struct {
    asz_context *context;
    const asz_spec_recording *recording;
    const asz_spec_request *request;
    asz_spec_plan *plan;
    asz_spec_writer *writers; /* by the request's numbers, with their outputs */
    asz_raw_run_hooks hooks;  /* but for the outlet */
} asz_spec_team;

/* Writes all rows, and leaves the formats to be finished. */
asz_status asz_spec_team_reduce(const asz_spec_team *team);

/* A product in the pool, as [file's antenna][part of the channels][row][plane][channel]. */
typedef struct {
    const asz_spec_split *split;
    asz_outputs *file; /* null if the product is not pooled */
    int product;
    int64_t offset, rows, planes, length, width;
} asz_spec_pooled;

/* Where a line of one part starts, in bytes. `coarse` are the part's channels. */
static inline int64_t asz_spec_pooled_line(const asz_spec_pooled *self, int64_t place, asz_range coarse,
                                           int64_t line) {
    const int64_t before = (place * self->width + coarse.first * self->length) * self->rows * self->planes;
    return self->offset + (before + line * coarse.count * self->length) * (int64_t)sizeof(float);
}

asz_status asz_spec_retile(const asz_spec_team *team, const asz_spec_pooled *pooled);

#endif
