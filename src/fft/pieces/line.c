/* The choice of a method for a line, and the simplest methods. */
#include "fft/pieces/line.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"

asz_status asz_line_claim(asz_means *means, asz_line_plan *plan, int64_t bytes) {
    bytes = asz_round_up(bytes, ASZ_SCRATCH_ALIGNMENT);
    if (bytes > plan->spare) {
        means->shortfall = asz_min(means->shortfall, bytes - plan->spare);
        return ASZ_NO_MEMORY;
    }
    plan->spare -= bytes;
    plan->own_bytes += bytes;
    return ASZ_OK;
}

asz_status asz_line_run_inner(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends) {
    ends.scratch += plan->own_bytes;
    return plan->inner->run(plan->inner, site, ends);
}

static asz_status run_whole(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends) {
    return asz_trip_run(plan->trips[0], site, (asz_end){ends.from}, (asz_end){ends.to});
}

static asz_status plan_whole(asz_means *means, asz_line_plan *plan) {
    const asz_line_task *task = &plan->task;
    if (task->sides != ASZ_COMPLEX_TO_COMPLEX || task->length > asz_points_that_fit(means))
        return ASZ_NO_MEMORY;
    plan->run = run_whole;
    const asz_box box = {task->sides, task->inverse, task->scale, 1, 1, {{task->length, {1}, {1}}}};
    return asz_trip_plan(means, &box, &plan->trips[0]);
}

static asz_status run_as_complex(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends) {
    const int64_t length = plan->task.length;
    const bool from_real = plan->task.sides == ASZ_REAL_TO_COMPLEX;
    const asz_view from = from_real ? asz_widened_view(ends.from) : asz_mirrored_view(ends.from, length);
    const asz_view to = from_real ? asz_part_view(ends.to, 0, length / 2 + 1, 0) : asz_widened_view(ends.to);
    return asz_line_run_inner(plan, site, (asz_line_ends){&from, &to, NULL, ends.scratch});
}

/* A real transform as a complex one of its length, for which the output is too small to be the store. */
static asz_status plan_as_complex(asz_means *means, asz_line_plan *plan) {
    asz_line_task task = plan->task;
    if (task.sides == ASZ_COMPLEX_TO_COMPLEX)
        return ASZ_NO_MEMORY;
    task.sides = ASZ_COMPLEX_TO_COMPLEX;
    task.has_store = false;
    task.overlap = task.overlap == ASZ_APART ? ASZ_APART : ASZ_OVERLAPPING;
    plan->run = run_as_complex;
    return asz_line_open(means, task, plan->spare, &plan->inner);
}

typedef struct {
    const asz_view *from, *to;
    int64_t count;
} copying;

static asz_status copy_strip(void *shared, int64_t item, int worker) {
    (void)worker;
    const copying *work = shared;
    const int64_t first = item * ASZ_LONGEST_STRIP;
    const asz_strip strip = asz_strip_along(first, 1, asz_min(ASZ_LONGEST_STRIP, work->count - first));
    asz_strip_buffer values;
    asz_move(work->from, ASZ_READ, strip, &values);
    asz_move(work->to, ASZ_WRITE, strip, &values);
    return ASZ_OK;
}

static asz_status run_from_copy(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends) {
    const asz_view copy = asz_array_view(ends.scratch, plan->precision, ends.from->real);
    copying work = {ends.from, &copy, asz_input_count(plan->task.sides, plan->task.length)};
    ASZ_TRY(asz_parallel_for(site->pool, asz_ceil_div(work.count, ASZ_LONGEST_STRIP),
                             asz_pool_threads(site->pool), copy_strip, &work));
    ends.from = &copy;
    return asz_line_run_inner(plan, site, ends);
}

static asz_status plan_from_copy(asz_means *means, asz_line_plan *plan) {
    asz_line_task task = plan->task;
    if (task.overlap == ASZ_APART)
        return ASZ_NO_MEMORY;
    const int64_t count = asz_input_count(task.sides, task.length);
    ASZ_TRY(asz_line_claim(means, plan, asz_size_mul(count, asz_input_bytes(task.sides, means->precision))));
    task.overlap = ASZ_APART;
    plan->run = run_from_copy;
    return asz_line_open(means, task, plan->spare, &plan->inner);
}

asz_status asz_line_open(asz_means *means, asz_line_task task, int64_t spare, asz_line_plan **plan) {
    static asz_line_method *const fastest_first[] = {plan_whole,           asz_plan_packed,
                                                     asz_plan_four_steps,  plan_as_complex,
                                                     asz_plan_convolution, plan_from_copy};
    for (int i = 0; i < ASZ_COUNT_OF(fastest_first); i++) {
        *plan = malloc(sizeof **plan);
        if (*plan == NULL)
            return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a plan");
        **plan = (asz_line_plan){.task = task, .precision = means->precision, .spare = spare};
        if (fastest_first[i](means, *plan) == ASZ_OK)
            return ASZ_OK;
        asz_line_close(*plan);
    }
    *plan = NULL;
    return ASZ_NO_MEMORY;
}

void asz_line_close(asz_line_plan *plan) {
    while (plan != NULL) {
        asz_line_plan *inner = plan->inner;
        for (int i = 0; i < ASZ_COUNT_OF(plan->trips); i++)
            asz_trip_close(plan->trips[i]);
        asz_host_free(&plan->roots.tables);
        free(plan);
        plan = inner;
    }
}

int64_t asz_line_scratch_bytes(const asz_line_plan *plan) {
    int64_t bytes = 0;
    for (; plan != NULL; plan = plan->inner)
        bytes += plan->own_bytes;
    return bytes;
}
