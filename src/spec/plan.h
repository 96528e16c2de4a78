/* A checked request, and every size that follows from it.
 *
 * A job goes through the input one group of channels at a time (usually there is one), and through each
 * group in chunks of time. A driver holds a chunk in a window: for each of the group's channels, antenna by
 * antenna, one line of packed samples. A window starts with those samples of earlier chunks that belong to
 * unfinished spectra. */
#ifndef ASZ_SPEC_PLAN_H
#define ASZ_SPEC_PLAN_H

#include "anysize/spec.h"

/* Steps and sums index a spectrum in 32 bits. */
#define ASZ_SPEC_LONGEST (INT64_C(1) << 28)

enum {
    ASZ_SPEC_WINDOW_ALIGNMENT = 128, /* samples; a window's start and pitch are multiples of it */
    ASZ_SPEC_SLOTS = 2,              /* buffers of finished rows for each product */
    ASZ_SPEC_MOST_COURIERS = 16,     /* threads that deliver one product */
};

#define ASZ_SPEC_ENDLESS INT64_MAX

typedef struct {
    int64_t first, count;
} asz_range;

/* Channels are counted within the input's antenna. */
typedef struct {
    asz_range antennas, channels;
} asz_spec_group;

/* How the job is cut to fit its budget. */
typedef struct {
    int64_t antennas, channels; /* of the largest group */
    int64_t chunk_samples;
    int64_t window_samples; /* the pitch of a window's lines */
    int64_t
        scratch_allowed; /* bytes that a driver should spend, beyond the least it needs, on going faster */
} asz_spec_cut;

/* How a product's finished rows are cut up for delivery. Tiles start at the first channel of each group. */
typedef struct {
    int64_t rows, planes, channels; /* of one antenna's tile: one plane or all, and fine channels */
    bool whole; /* tiles start at multiples of `rows`, and are held until they have all their rows */
    int couriers;
    int64_t scratch_bytes; /* of each courier */
    int64_t writer_bytes;  /* that the writer takes for itself */
    bool placed;           /* tiles go straight to where the writer wants them, which rules out `whole` */
} asz_spec_tiling;

typedef struct {
    asz_spec_input input;
    asz_spec_product
        *products; /* without those that are longer than the input; taps and window are never 0 */
    int *numbers;  /* which each has in the request */
    int product_count;
    asz_spec_group selected; /* all that is transformed */
    asz_range own_rows;      /* the antennas whose own rows go to the sink */
    double *weights;         /* one for each antenna, or null if their sum is not wanted */
    int64_t samples;         /* that the products use, or ASZ_SPEC_ENDLESS */
    bool undivided;          /* the cut may not split `selected` into groups */
    int64_t fixed_chunk;     /* samples that every chunk must have, or 0 */
    asz_spec_cut cut;
    asz_spec_tiling *tilings; /* one for each product, which its delivery sets for each cut */
} asz_spec_plan;

/* The window holds [window_start, end); [start, end) is new. The first chunk of a group has start 0. */
typedef struct {
    asz_spec_group group;
    int64_t window_start, start, end;
} asz_spec_chunk;

/* One product's share of a chunk. Frame f is samples [f length, (f + taps) length); row r sums frames
 * [r summed, (r + 1) summed). */
typedef struct {
    asz_range frames;      /* that end in the chunk */
    asz_range rows;        /* that those frames add to */
    int64_t finished_rows; /* all of those rows, or all but the last */
    bool continues;        /* the first row has sums from earlier chunks */
} asz_spec_share;

/* The most that any chunk of the present cut asks of a product. */
typedef struct {
    int64_t frames, rows, finished_rows;
    bool carries;         /* some row spans chunks */
    int64_t row_values;   /* of one antenna: planes x channels x length */
    int64_t slot_values;  /* [antenna, then their sum if wanted][finished row][plane][channel][bin] */
    int64_t fetch_values; /* that a slot has of one tile */
} asz_spec_extent;

/* Checks the request against the input. `samples` is the recording's length or ASZ_SPEC_ENDLESS.
 * The plan is to be freed whatever the result, and has no cut yet. */
asz_status asz_spec_plan_make(const asz_spec_input *input, const asz_spec_request *request, int64_t samples,
                              asz_spec_plan *plan);
void asz_spec_plan_free(asz_spec_plan *plan);

/* Cuts the job into chunks of about `chunk_bytes`, with all channels in one group. */
void asz_spec_plan_cut(asz_spec_plan *plan, int64_t chunk_bytes, int64_t scratch_allowed);

/* Makes the cut need less memory. False if it cannot. An endless or undivided plan stays in one group. */
bool asz_spec_plan_shrink(asz_spec_plan *plan);

int64_t asz_spec_group_count(const asz_spec_plan *plan);
asz_spec_group asz_spec_group_at(const asz_spec_plan *plan, int64_t index);

/* The chunk that starts at sample `start`. It ends at the next multiple of chunk_samples, or with the input;
 * a stream that is flushed moves the end forward. */
asz_spec_chunk asz_spec_chunk_at(const asz_spec_plan *plan, asz_spec_group group, int64_t start);
asz_spec_share asz_spec_share_of(const asz_spec_plan *plan, const asz_spec_chunk *chunk, int product);
asz_spec_extent asz_spec_extent_of(const asz_spec_plan *plan, int product);

static inline int asz_spec_planes(const asz_spec_input *input, const asz_spec_product *product) {
    if (product->mode == ASZ_SPEC_VOLTAGES)
        return 2 * input->polarisations;
    return product->mode == ASZ_SPEC_POWER ? 1 : 4;
}

/* The product with its default taps and window filled in. */
asz_spec_product asz_spec_settled(asz_spec_product product);

/* That so many samples give. The product need not be settled. */
int64_t asz_spec_rows_in(const asz_spec_product *product, int64_t samples);

/* Of one channel. Every count that the plan gives makes whole bytes. */
int64_t asz_spec_bytes(const asz_spec_input *input, int64_t samples);

static inline int64_t asz_spec_tile_values(const asz_spec_tiling *tiling) {
    return tiling->rows * tiling->planes * tiling->channels;
}

static inline int64_t asz_spec_lines(asz_spec_group group) {
    return group.antennas.count * group.channels.count;
}

#endif
