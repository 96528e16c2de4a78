/* A problem as a list of legs, each of which transforms some of its axes: as many as fit a piece in one trip,
 * or a single long one line by line. */
#ifndef ASZ_FFT_PIECES_ROUTE_H
#define ASZ_FFT_PIECES_ROUTE_H

#include "fft/pieces/line.h"

typedef struct {
    asz_trip *trip;
    asz_line_plan *line; /* if there is no trip */
    asz_box *lines;      /* with it; the line is the first extent */
} asz_leg;

/* What holds the work between legs. */
typedef enum {
    ASZ_KEPT_IN_INPUT,
    ASZ_KEPT_IN_OUTPUT,
    ASZ_KEPT_IN_SCRATCH,
    ASZ_KEPT_AS_PAIRS, /* in a real output, except for each line's last bin, which is in scratch memory */
} asz_keeping;

typedef struct {
    asz_problem problem;
    int inner_count; /* of its dimensions; the whole route is taken for each element of the others */
    asz_keeping keeping;
    int64_t kept_bytes, scratch_bytes; /* the first are the start of the second */
    int leg_count;
    asz_leg legs[ASZ_MOST_DIMENSIONS];
} asz_route;

/* Leaves the trips' executors to be opened. If `spare` bytes of scratch are too few, it gives ASZ_NO_MEMORY
 * and sets the shortfall, with no message. Close the route even then. */
asz_status asz_route_plan(asz_means *means, const asz_problem *problem, int64_t spare, asz_route *route);
void asz_route_close(asz_route *route);

/* Null after the last. */
asz_trip *asz_route_trip(const asz_route *route, int number);

asz_status asz_route_run(const asz_route *route, const asz_site *site, const asz_operands *operands);

/* A dimension's strides in the caller's arrays. */
static inline asz_box_extent asz_box_extent_of(const asz_dimension *dimension) {
    return (asz_box_extent){dimension->count,
                            {dimension->from, dimension->load_index, dimension->batch},
                            {dimension->to, dimension->store_index, dimension->batch}};
}

#endif
