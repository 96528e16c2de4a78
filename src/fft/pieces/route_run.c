#include "base/error.h"
#include "fft/pieces/route.h"

/* The ends of one leg. */
typedef struct {
    asz_end from, to;
    const asz_view *store;
} passage;

/* Takes the lowest digit off `number`, and moves that far along the loop. */
static void step_along(asz_box_extent *origins, const asz_box_extent *loop, int64_t *number) {
    origins->from = asz_place_after(origins->from, loop->from, *number % loop->count);
    origins->to = asz_place_after(origins->to, loop->to, *number % loop->count);
    *number /= loop->count;
}

static asz_status run_lines(const asz_leg *leg, const asz_site *site, passage way, char *scratch) {
    const asz_box *box = leg->lines;
    for (int64_t number = 0;; number++) {
        asz_box_extent origins = {.from = way.from.origin, .to = way.to.origin};
        int64_t rest = number;
        for (int i = 1; i < box->extent_count; i++)
            step_along(&origins, &box->extents[i], &rest);
        if (rest > 0)
            return ASZ_OK;
        const asz_view from = asz_line_view(way.from.view, origins.from, box->extents[0].from);
        const asz_view to = asz_line_view(way.to.view, origins.to, box->extents[0].to);
        const asz_view store = asz_line_view(way.store, origins.to, box->extents[0].to);
        ASZ_TRY(leg->line->run(leg->line, site, (asz_line_ends){&from, &to, &store, scratch}));
    }
}

/* `origins` are those of the caller's arrays. */
static asz_status run_legs(const asz_route *route, const asz_site *site, const asz_operands *operands,
                           asz_box_extent origins) {
    const asz_problem *problem = &route->problem;
    const asz_view input = asz_array_view(problem->no_input ? NULL : operands->input, problem->precision,
                                          problem->sides == ASZ_REAL_TO_COMPLEX);
    const asz_view output = asz_array_view(problem->no_output ? NULL : operands->output, problem->precision,
                                           problem->sides == ASZ_COMPLEX_TO_REAL);
    const asz_view loaded = asz_stepped_view(input, problem->load, operands->load_args);
    const asz_view stored = asz_stepped_view(output, problem->store, operands->store_args);
    const asz_view scratch = asz_array_view(operands->scratch, problem->precision, false);
    const asz_view pairs = asz_pairs_view(&output, 1, problem->dimensions[0].to);
    const asz_view edged = asz_edged_view(&pairs, problem->dimensions[0].count / 2, &scratch);
    const asz_end keepers[] = {[ASZ_KEPT_IN_INPUT] = {&input, origins.from},
                               [ASZ_KEPT_IN_OUTPUT] = {&output, origins.to},
                               [ASZ_KEPT_IN_SCRATCH] = {&scratch},
                               [ASZ_KEPT_AS_PAIRS] = {&edged, origins.to}};
    const asz_end kept = keepers[route->keeping];
    for (int i = 0; i < route->leg_count; i++) {
        const asz_leg *leg = &route->legs[i];
        const bool last = i == route->leg_count - 1;
        const passage way = {i == 0 ? (asz_end){&loaded, origins.from} : kept,
                             last ? (asz_end){&stored, origins.to} : kept, last ? &output : kept.view};
        ASZ_TRY(leg->trip != NULL ? asz_trip_run(leg->trip, site, way.from, way.to)
                                  : run_lines(leg, site, way, (char *)operands->scratch + route->kept_bytes));
    }
    return ASZ_OK;
}

asz_status asz_route_run(const asz_route *route, const asz_site *site, const asz_operands *operands) {
    const asz_problem *problem = &route->problem;
    for (int64_t number = 0;; number++) {
        asz_box_extent origins = {0};
        int64_t rest = number;
        for (int i = route->inner_count; i < problem->dimension_count; i++) {
            const asz_box_extent outer = asz_box_extent_of(&problem->dimensions[i]);
            step_along(&origins, &outer, &rest);
        }
        if (rest > 0)
            return ASZ_OK;
        ASZ_TRY(run_legs(route, site, operands, origins));
    }
}
