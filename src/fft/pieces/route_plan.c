#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/pieces/route.h"

typedef struct {
    uint64_t axes; /* a bit for each */
    int64_t points;
} group;

static bool has(group set, int dimension) {
    return (set.axes >> dimension & 1) != 0;
}

static bool is_inside(const asz_problem *problem, int dimension, int other) {
    const asz_box_extent a = asz_box_extent_of(&problem->dimensions[dimension]);
    const asz_box_extent b = asz_box_extent_of(&problem->dimensions[other]);
    const int64_t mine = asz_reach_of(problem->no_output ? a.from : a.to);
    const int64_t theirs = asz_reach_of(problem->no_output ? b.from : b.to);
    return mine < theirs || (mine == theirs && dimension < other);
}

static bool fits(const asz_means *means, const asz_problem *problem, group set) {
    int innermost = 0;
    for (int i = 1; i < problem->dimension_count; i++)
        innermost = is_inside(problem, i, innermost) ? i : innermost;
    const int64_t width =
        has(set, innermost) ? 1 : asz_min(asz_complex_count(problem, innermost), ASZ_LEAST_WIDTH);
    return asz_size_mul(set.points, width) <= asz_points_that_fit(means);
}

static void swap(group *a, group *b) {
    const group kept = *a;
    *a = *b, *b = kept;
}

/* Each axis joins the first group that has room for it. The halved axis must be the first or the last. Of the
 * others the one with the largest prime factor leads if it is long, since only that leg may be out of place.
 */
static int form_groups(const asz_means *means, const asz_problem *problem, group *groups) {
    int count = 0;
    for (int axis = 0; axis < problem->axis_count; axis++) {
        const group alone = {UINT64_C(1) << axis,
                             problem->dimensions[axis].count + asz_is_halved(problem, axis)};
        int i = 0;
        group joined = alone;
        for (; i < count; i++) {
            joined = (group){groups[i].axes | alone.axes, asz_size_mul(groups[i].points, alone.points)};
            if (fits(means, problem, joined))
                break;
        }
        groups[i] = i < count ? joined : alone;
        count += i == count;
    }
    if (problem->sides == ASZ_COMPLEX_TO_REAL)
        swap(&groups[0], &groups[count - 1]);
    const int movable =
        problem->sides == ASZ_REAL_TO_COMPLEX ? 0 : count - (problem->sides == ASZ_COMPLEX_TO_REAL);
    for (int i = 1; i < movable; i++)
        if (groups[i].points > asz_points_that_fit(means) &&
            (groups[0].points <= asz_points_that_fit(means) ||
             asz_largest_prime_factor(groups[i].points) > asz_largest_prime_factor(groups[0].points)))
            swap(&groups[0], &groups[i]);
    return count;
}

static asz_keeping keeping_for(const asz_problem *problem) {
    if (problem->sides == ASZ_COMPLEX_TO_REAL && problem->in_place)
        return ASZ_KEPT_IN_INPUT;
    if (problem->no_output)
        return ASZ_KEPT_IN_SCRATCH;
    return problem->sides == ASZ_COMPLEX_TO_REAL ? ASZ_KEPT_AS_PAIRS : ASZ_KEPT_IN_OUTPUT;
}

/* Scratch memory is packed in the order of the caller's arrays. With -1 for `dimension`, all its elements. */
static int64_t stride_in_scratch(const asz_route *route, int dimension) {
    int64_t stride = 1;
    for (int i = route->keeping == ASZ_KEPT_AS_PAIRS ? 1 : 0; i < route->inner_count; i++)
        if (dimension < 0 || is_inside(&route->problem, i, dimension))
            stride = asz_size_mul(stride, asz_complex_count(&route->problem, i));
    return stride;
}

static asz_place step_between_legs(const asz_route *route, int dimension) {
    const asz_dimension *whole = &route->problem.dimensions[dimension];
    switch (route->keeping) {
    case ASZ_KEPT_IN_INPUT:
        return (asz_place){.offset = whole->from};
    case ASZ_KEPT_IN_OUTPUT:
        return (asz_place){.offset = whole->to};
    case ASZ_KEPT_IN_SCRATCH:
        return (asz_place){.offset = stride_in_scratch(route, dimension)};
    default:
        return dimension == 0
                   ? (asz_place){.offset = 2 * whole->to, .row = 1}
                   : (asz_place){.offset = whole->to, .column = stride_in_scratch(route, dimension)};
    }
}

/* Scratch memory serves fewer transforms at a time if need be. */
static asz_status find_room_between_legs(asz_means *means, int64_t spare, asz_route *route) {
    if (route->leg_count == 1 || route->keeping == ASZ_KEPT_IN_INPUT || route->keeping == ASZ_KEPT_IN_OUTPUT)
        return ASZ_OK;
    for (;; route->inner_count--) {
        const int64_t bytes = asz_size_mul(stride_in_scratch(route, -1), asz_complex_bytes(means->precision));
        route->kept_bytes = asz_round_up(bytes, ASZ_SCRATCH_ALIGNMENT);
        if (route->kept_bytes <= spare / 2 || route->inner_count == route->problem.axis_count)
            break;
    }
    if (route->kept_bytes <= spare)
        return ASZ_OK;
    means->shortfall = route->kept_bytes - spare;
    return ASZ_NO_MEMORY;
}

static void make_box(const asz_route *route, group axes, int leg, asz_box *box) {
    const asz_problem *problem = &route->problem;
    const bool first = leg == 0, last = leg == route->leg_count - 1;
    *box = (asz_box){has(axes, 0) ? problem->sides : ASZ_COMPLEX_TO_COMPLEX, problem->inverse,
                     last ? problem->scale : 1, __builtin_popcountll(axes.axes), route->inner_count};
    for (int i = 0, axis = 0, other = box->axis_count; i < route->inner_count; i++) {
        const asz_box_extent whole = asz_box_extent_of(&problem->dimensions[i]);
        box->extents[has(axes, i) ? axis++ : other++] = (asz_box_extent){
            has(axes, i) ? whole.count : asz_complex_count(problem, i),
            first ? whole.from : step_between_legs(route, i), last ? whole.to : step_between_legs(route, i)};
    }
}

static asz_overlap overlap_in(const asz_route *route, int leg, const asz_box *box) {
    const asz_problem *problem = &route->problem;
    const bool first = leg == 0, last = leg == route->leg_count - 1;
    if (first ? !problem->in_place : last && problem->no_output)
        return ASZ_APART;
    const bool aligned = box->sides == ASZ_COMPLEX_TO_COMPLEX || !problem->in_place ||
                         (box->extents[0].from.offset == 1 && box->extents[0].to.offset == 1);
    return aligned ? ASZ_ALIGNED_IN_PLACE : ASZ_OVERLAPPING;
}

static asz_status plan_leg(asz_means *means, group axes, int number, int64_t spare, asz_route *route) {
    asz_leg *leg = &route->legs[number];
    asz_box box;
    make_box(route, axes, number, &box);
    if (axes.points <= asz_points_that_fit(means))
        return asz_trip_plan(means, &box, &leg->trip);
    leg->lines = malloc(sizeof box);
    if (leg->lines == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a plan");
    *leg->lines = box;
    const asz_line_task task = {.length = box.extents[0].count,
                                .sides = box.sides,
                                .inverse = box.inverse,
                                .scale = box.scale,
                                .overlap = overlap_in(route, number, &box),
                                .has_store = number < route->leg_count - 1 || !route->problem.no_output};
    return asz_line_open(means, task, spare, &leg->line);
}

asz_status asz_route_plan(asz_means *means, const asz_problem *problem, int64_t spare, asz_route *route) {
    *route = (asz_route){.problem = *problem, .keeping = keeping_for(problem)};
    means->shortfall = ASZ_TOO_LARGE;
    asz_join_batches(&route->problem);
    route->inner_count = route->problem.dimension_count;
    group groups[ASZ_MOST_DIMENSIONS] = {0};
    route->leg_count = form_groups(means, &route->problem, groups);
    ASZ_TRY(find_room_between_legs(means, spare, route));
    for (int i = 0; i < route->leg_count; i++) {
        means->shortfall = ASZ_TOO_LARGE;
        ASZ_TRY(plan_leg(means, groups[i], i, spare - route->kept_bytes, route));
        route->scratch_bytes =
            asz_max(route->scratch_bytes, route->kept_bytes + asz_line_scratch_bytes(route->legs[i].line));
    }
    return ASZ_OK;
}

void asz_route_close(asz_route *route) {
    for (int i = 0; i < route->leg_count; i++) {
        asz_trip_close(route->legs[i].trip);
        asz_line_close(route->legs[i].line);
        free(route->legs[i].lines);
    }
    route->leg_count = 0;
}

asz_trip *asz_route_trip(const asz_route *route, int number) {
    for (int i = 0; i < route->leg_count; i++) {
        if (route->legs[i].trip != NULL && number-- == 0)
            return route->legs[i].trip;
        for (const asz_line_plan *line = route->legs[i].line; line != NULL; line = line->inner)
            for (int j = 0; j < ASZ_COUNT_OF(line->trips); j++)
                if (line->trips[j] != NULL && number-- == 0)
                    return line->trips[j];
    }
    return NULL;
}
