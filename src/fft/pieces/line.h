/* The transform of one line that may be too long for a piece. A method does it in trips, or hands a changed
 * line to an inner plan. */
#ifndef ASZ_FFT_PIECES_LINE_H
#define ASZ_FFT_PIECES_LINE_H

#include "fft/pieces/roots.h"
#include "fft/pieces/trip.h"

typedef enum {
    ASZ_APART,
    ASZ_ALIGNED_IN_PLACE, /* complex number i, or pair i of real numbers, has one address on both sides */
    ASZ_OVERLAPPING,      /* in any other way, so that all must be read before any is written */
} asz_overlap;

typedef struct {
    int64_t length;
    asz_sides sides;
    bool inverse;
    double scale;
    asz_overlap overlap;
    bool has_store; /* there is an output array, which can hold the work between trips */
    bool direct;    /* no convolution is allowed, since this serves one */
} asz_line_task;

/* Each view has the line's elements for offsets. */
typedef struct {
    const asz_view *from, *to;
    const asz_view *store; /* the memory behind `to` */
    char *scratch;
} asz_line_ends;

typedef struct asz_line_plan asz_line_plan;
typedef asz_status asz_line_runner(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends);

struct asz_line_plan {
    asz_line_task task;
    asz_precision precision;
    asz_line_runner *run;
    int64_t spare;     /* scratch bytes that it may still claim */
    int64_t own_bytes; /* of scratch, which come before the inner plan's */
    asz_line_plan *inner;
    asz_trip *trips[2];
    asz_roots roots;
    int64_t rows, columns; /* of the four-step method's matrix */
    int64_t blocks;        /* of a convolution */
};

/* ASZ_NO_MEMORY if no method makes do with `spare` bytes of scratch. */
asz_status asz_line_open(asz_means *means, asz_line_task task, int64_t spare, asz_line_plan **plan);

/* Null is allowed. */
void asz_line_close(asz_line_plan *plan);

int64_t asz_line_scratch_bytes(const asz_line_plan *plan);

/* What follows is for the methods. Each gives ASZ_NO_MEMORY, perhaps with no message, if it cannot serve. */
typedef asz_status asz_line_method(asz_means *means, asz_line_plan *plan);
asz_line_method asz_plan_four_steps, asz_plan_packed, asz_plan_convolution;

asz_status asz_line_claim(asz_means *means, asz_line_plan *plan, int64_t bytes);

/* The inner plan's scratch is what comes after the plan's own. */
asz_status asz_line_run_inner(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends);

/* A complex array in the plan's own scratch, from its element `first`. */
static inline asz_view asz_line_scratch(const asz_line_plan *plan, const asz_line_ends *ends, int64_t first) {
    return asz_array_view(ends->scratch + first * asz_complex_bytes(plan->precision), plan->precision, false);
}

#endif
