/* Shares the budgets out among pieces, their executors and scratch memory, and shrinks the pieces until all
 * of that can be had. */
#include "fft/pieces/executor.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/pieces/route.h"

enum { LEAST_ROOM = 1024, ENOUGH_FOR_SHORT_LINES = 1 << 20, RING_SHARE = 8, TABLES_SHARE = 8 };

typedef struct {
    asz_executor executor;
    asz_context *context;
    asz_executor_opener *open_piece;
    bool on_gpu;
    asz_budgets *budgets;
    asz_staging_needs needs;
    asz_route route;
} pieces;

static asz_budget *budget_of_pieces(const pieces *self) {
    return self->on_gpu ? &self->budgets->device : &self->budgets->host;
}

static int64_t most_ring_bytes(const pieces *self) {
    return asz_min(self->budgets->host.limit / RING_SHARE, ASZ_LARGEST_RING);
}

static asz_means means_of(const pieces *self, const asz_problem *problem, int64_t room) {
    return (asz_means){problem->precision, self->on_gpu, asz_pool_threads(asz_context_pool(self->context)),
                       room, &self->budgets->host};
}

/* What a route may have as scratch memory. */
static int64_t spare_beside(const pieces *self, int64_t room) {
    const int64_t left = asz_budget_left(&self->budgets->host);
    const int64_t for_executors = asz_max(room, asz_min(left / 3, ENOUGH_FOR_SHORT_LINES));
    const int64_t rest = left - (self->on_gpu ? most_ring_bytes(self) : room + for_executors);
    return asz_max(rest - rest / TABLES_SHARE, 1);
}

/* At which `spare` would have grown to `needed`. */
static int64_t budget_for(int64_t needed, int64_t spare, int64_t limit) {
    const double bytes = (double)needed / (double)spare * (double)limit + 1;
    return bytes < (double)ASZ_TOO_LARGE ? (int64_t)bytes : ASZ_TOO_LARGE;
}

/* Making good one lack of scratch memory may show another, so this plans until there is a route. */
static asz_status explain_lack_of_route(pieces *self, const asz_problem *problem, int64_t room) {
    const int64_t spare = spare_beside(self, room), limit = self->budgets->host.limit;
    asz_means means = means_of(self, problem, room);
    for (int64_t needed = spare; needed < ASZ_TOO_LARGE;
         needed = asz_size_add(needed, asz_max(needed / 64, means.shortfall))) {
        const asz_status status = asz_route_plan(&means, problem, needed, &self->route);
        asz_route_close(&self->route);
        if (status == ASZ_OK)
            return ASZ_FAIL(ASZ_NO_MEMORY,
                            "about %s of host memory is needed for this transform%s, and the budget is %s",
                            asz_amount_needed(budget_for(needed, spare, limit)).text,
                            problem->in_place ? " in place" : "", asz_amount_of(limit).text);
    }
    return ASZ_FAIL(ASZ_NO_MEMORY, "more %s memory is needed for this transform than its budget of %s",
                    budget_of_pieces(self)->place, asz_amount_of(budget_of_pieces(self)->limit).text);
}

typedef struct {
    int trips;
    int64_t pieces_bytes, side_bytes; /* the most of any trip */
} census;

static census take_census(const asz_route *route) {
    census found = {0};
    for (const asz_trip *trip; (trip = asz_route_trip(route, found.trips)) != NULL; found.trips++) {
        found.pieces_bytes = asz_max(found.pieces_bytes, asz_trip_bytes(trip));
        found.side_bytes = asz_max(found.side_bytes, asz_max(trip->input_bytes, trip->output_bytes));
    }
    return found;
}

/* An executor may take all that is left, so the others' shares are withheld meanwhile. */
static asz_status open_with_share(const pieces *self, asz_trip *trip, int64_t reserved, int sharers) {
    asz_budget *budget = budget_of_pieces(self);
    const int64_t shared = asz_max(asz_budget_left(budget) - reserved, 0);
    const int64_t withheld = reserved + shared - shared / sharers;
    ASZ_TRY(asz_budget_charge(budget, withheld));
    asz_executor *executor = NULL;
    const asz_status status = self->open_piece(self->context, &trip->piece, self->budgets, &executor);
    trip->executor = status == ASZ_OK ? executor : NULL;
    asz_budget_refund(budget, withheld);
    return status;
}

/* `bytes` is what the trips need for their pieces and scratch, which they use one after another. */
static asz_status open_trips(pieces *self, census found, int64_t *bytes) {
    const int64_t beside = self->on_gpu ? 0 : self->route.scratch_bytes;
    int64_t most_scratch = 0;
    for (int i = 0; i < found.trips; i++) {
        asz_trip *trip = asz_route_trip(&self->route, i);
        ASZ_TRY(open_with_share(self, trip, beside + found.pieces_bytes + most_scratch, found.trips - i));
        most_scratch = asz_max(most_scratch, trip->executor->scratch_bytes);
        *bytes = asz_max(*bytes, asz_trip_bytes(trip) + trip->executor->scratch_bytes);
        if (self->executor.engine != ASZ_ENGINE_GPU)
            self->executor.engine = trip->executor->engine;
    }
    return ASZ_OK;
}

/* The staging is tried now, since a card may not give all that it reports as free. */
static asz_status equip(pieces *self, census found) {
    asz_budgets *budgets = self->budgets;
    int64_t bytes = 0;
    self->executor.engine = ASZ_ENGINE_FASTEST;
    ASZ_TRY(open_trips(self, found, &bytes));
    self->executor.scratch_bytes = self->route.scratch_bytes + (self->on_gpu ? 0 : bytes);
    if (!self->on_gpu)
        return asz_budget_check(&budgets->host, self->executor.scratch_bytes);
    const int threads = asz_pool_threads(asz_context_pool(self->context));
    self->needs = (asz_staging_needs){asz_ring_for(found.side_bytes, threads, most_ring_bytes(self)), bytes,
                                      asz_budget_left(&budgets->host) - self->executor.scratch_bytes,
                                      asz_budget_left(&budgets->device)};
    ASZ_TRY(
        asz_budget_check(&budgets->host, self->executor.scratch_bytes + asz_ring_bytes(self->needs.ring)));
    ASZ_TRY(asz_budget_check(&budgets->device, bytes));
    asz_staging *staging = NULL;
    ASZ_TRY(asz_staging_take(self->context, &self->needs, &staging));
    asz_staging_give_back(staging, false);
    return ASZ_OK;
}

/* A lack of route does not end the search, since on the CPU smaller pieces leave more scratch memory. */
static asz_status prepare(pieces *self, const asz_problem *problem) {
    const int64_t left = asz_budget_left(budget_of_pieces(self));
    const int64_t most_room = asz_max(self->on_gpu ? left - left / 4 : left / 4, LEAST_ROOM);
    asz_failure refusal = {0}; /* of the smallest pieces that had a route */
    for (int64_t room = most_room; room >= LEAST_ROOM; room /= 2) {
        asz_means means = means_of(self, problem, room);
        if (asz_route_plan(&means, problem, spare_beside(self, room), &self->route) == ASZ_OK) {
            const census found = take_census(&self->route);
            const asz_status status = equip(self, found);
            if (status != ASZ_NO_MEMORY)
                return status;
            refusal.status = ASZ_OK;
            asz_failure_keep(&refusal, status);
            room = asz_min(room, found.pieces_bytes);
        }
        asz_route_close(&self->route);
    }
    return refusal.status != ASZ_OK ? asz_failure_raise(&refusal)
                                    : explain_lack_of_route(self, problem, most_room);
}

/* Others have taken the device's memory since the planning, so this one call gets a plan with less. */
static asz_status run_with_less(const pieces *self, asz_operands operands) {
    const int64_t host_bytes = asz_budget_left(&self->budgets->host);
    asz_budgets budgets = {{"host", host_bytes}, {"device", self->needs.device_bytes / 2}};
    budgets.device.allocator = self->budgets->device.allocator;
    asz_executor *smaller = NULL;
    ASZ_TRY(
        asz_pieces_executor_open(self->context, &self->route.problem, self->open_piece, &budgets, &smaller));
    asz_memory scratch = {0};
    asz_status status = ASZ_OK;
    if (smaller->scratch_bytes > self->executor.scratch_bytes) {
        budgets.host.limit -= self->executor.scratch_bytes;
        status = asz_host_alloc(&budgets.host, smaller->scratch_bytes, &scratch);
        operands.scratch = scratch.data;
    }
    if (status == ASZ_OK)
        status = smaller->run(smaller, &operands);
    asz_host_free(&scratch);
    asz_executor_close(smaller);
    return status;
}

static asz_status run_on_gpu(asz_executor *executor, const asz_operands *operands) {
    const pieces *self = (const pieces *)executor;
    asz_site site = {asz_context_pool(self->context)};
    asz_status status = asz_staging_take(self->context, &self->needs, &site.staging);
    if (status != ASZ_OK)
        return status == ASZ_NO_MEMORY ? run_with_less(self, *operands) : status;
    site.memory = asz_staging_memory(site.staging);
    status = asz_route_run(&self->route, &site, operands);
    asz_staging_give_back(site.staging, status != ASZ_OK);
    return status;
}

static asz_status run_on_cpu(asz_executor *executor, const asz_operands *operands) {
    const pieces *self = (const pieces *)executor;
    const asz_site site = {asz_context_pool(self->context), NULL,
                           (char *)operands->scratch + self->route.scratch_bytes};
    return asz_route_run(&self->route, &site, operands);
}

static void close_pieces(asz_executor *executor) {
    pieces *self = (pieces *)executor;
    asz_route_close(&self->route);
    free(self);
}

asz_status asz_pieces_executor_open(asz_context *context, const asz_problem *problem,
                                    asz_executor_opener *open_piece, asz_budgets *budgets,
                                    asz_executor **executor) {
    *executor = NULL;
    for (int i = 0; i < problem->axis_count; i++)
        ASZ_TRY(asz_check_fft_length(problem->dimensions[i].count, ASZ_PIECES_LONGEST));
    pieces *self = malloc(sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a plan");
    const bool on_gpu = open_piece != asz_cpu_executor_open;
    *self = (pieces){{.run = on_gpu ? run_on_gpu : run_on_cpu, .close = close_pieces},
                     context,
                     open_piece,
                     on_gpu,
                     budgets};
    const asz_status status = prepare(self, problem);
    if (status == ASZ_OK)
        *executor = &self->executor;
    else
        close_pieces(&self->executor);
    return status;
}

asz_status asz_host_executor_open(asz_context *context, const asz_problem *problem, asz_budgets *budgets,
                                  asz_executor **executor) {
    const asz_status status = asz_cpu_executor_open(context, problem, budgets, executor);
    return status == ASZ_NO_MEMORY
               ? asz_pieces_executor_open(context, problem, asz_cpu_executor_open, budgets, executor)
               : status;
}
