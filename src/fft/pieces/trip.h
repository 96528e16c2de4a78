/* A trip goes over an array once: it gathers each piece, has another executor transform it, and scatters it.
 */
#ifndef ASZ_FFT_PIECES_TRIP_H
#define ASZ_FFT_PIECES_TRIP_H

#include "fft/executor.h"
#include "fft/pieces/staging.h"

typedef struct {
    int64_t count; /* along the halved axis, of the real side */
    asz_place from, to;
} asz_box_extent;

/* What a trip transforms. As in a problem, the axes come first, and a real transform halves the very first.
 */
typedef struct {
    asz_sides sides;
    bool inverse;
    double scale;
    int axis_count, extent_count;
    asz_box_extent extents[ASZ_MOST_DIMENSIONS];
} asz_box;

/* What a plan must make do with. */
typedef struct {
    asz_precision precision;
    bool on_gpu;
    int threads;
    int64_t room;      /* bytes for a trip's pieces, where they are transformed */
    asz_budget *host;  /* for tables */
    int64_t shortfall; /* the least that was lacking of scratch memory, in any way that was given up */
} asz_means;

/* A piece that is narrower along the array's rows is slow to gather, and is taken only if need be. */
enum { ASZ_LEAST_WIDTH = 16 };

/* The most complex numbers in a piece. A real axis counts as one more than its length. */
int64_t asz_points_that_fit(const asz_means *means);

typedef struct {
    asz_problem piece;
    asz_executor *executor; /* of that, which the trip's owner opens */
    asz_nest gather, scatter;
    int64_t input_bytes, output_bytes; /* of a piece; the output has none if it takes the input's place */
    int slots;                         /* pieces that are under way at once */
    int64_t pieces;
    int64_t taken; /* by a piece, of the first loop */
    int loop_count;
    asz_box_extent loops[ASZ_MOST_DIMENSIONS]; /* the dimensions that a piece does not hold whole */
} asz_trip;

/* The axes together must have no more than the most points. */
asz_status asz_trip_plan(const asz_means *means, const asz_box *box, asz_trip **trip);

/* Null is allowed. */
void asz_trip_close(asz_trip *trip);

/* For the pieces. The executor's scratch comes after them. */
static inline int64_t asz_trip_bytes(const asz_trip *trip) {
    return trip->slots * (trip->input_bytes + trip->output_bytes);
}

/* Where the trips of a run do their work. */
typedef struct {
    asz_pool *pool;
    asz_staging *staging; /* null on the CPU */
    char *memory;         /* on the device or the host */
} asz_site;

/* A view, with the place of a box's first element. */
typedef struct {
    const asz_view *view;
    asz_place origin;
} asz_end;

/* A piece is read whole before any of it is written. */
asz_status asz_trip_run(const asz_trip *trip, const asz_site *site, asz_end from, asz_end to);

/* By which dimensions are put in order. An absent array has only the steps' strides to go by. */
int64_t asz_reach_of(asz_place step);

/* Sorts and joins the dimensions that are not transformed, and drops those of one element. */
void asz_join_batches(asz_problem *problem);

#endif
