/* A real transform of even length, as a complex one of its samples in pairs. Bins k and `half` - k of either
 * spectrum give the same two of the other. */
#include "base/error.h"
#include "base/sizes.h"
#include "fft/pieces/line.h"

static void read_other_spectrum(const asz_view *self, asz_way way, const asz_strip *strip, void *values) {
    const asz_line_plan *plan = self->details;
    const int64_t first = strip->first.offset, step = strip->step.offset;
    const bool from_real = plan->task.sides == ASZ_REAL_TO_COMPLEX, wide = self->wide;
    const double weight = from_real ? 0.5 : 1, turn = from_real ? -0.5 : 1;
    asz_strip_buffer others;
    asz_move(self->inner, way, *strip, values);
    asz_move(self->inner, way, asz_strip_along(plan->task.length / 2 - first, -step, strip->count), &others);
    if (!from_real && first == 0) {
        asz_set_number(values, wide, 1, 0);
        asz_set_number(&others, wide, 1, 0);
    }
    for (int64_t i = 0; i < strip->count; i++) {
        const asz_root a = asz_value_at(values, wide, i), b = asz_value_at(&others, wide, i);
        asz_set_value(values, wide, i, (asz_root){weight * (a.re + b.re), weight * (a.im - b.im)});
        asz_set_value(&others, wide, i, (asz_root){-turn * (a.im + b.im), turn * (a.re - b.re)});
    }
    asz_twiddle(&plan->roots, first, step, strip->count, &others, wide);
    for (int64_t i = 0; i < 2 * strip->count; i++)
        asz_set_number(values, wide, i, asz_number_at(values, wide, i) + asz_number_at(&others, wide, i));
}

typedef struct {
    const asz_view *from, *to;
    int64_t half, bins;
} converting;

/* Bins are read together with their partners before either is written, so this works in place. */
static asz_status convert_strip(void *shared, int64_t item, int worker) {
    (void)worker;
    const converting *work = shared;
    const int64_t middle = work->half / 2 + 1, first = item * ASZ_LONGEST_STRIP;
    const int64_t end = asz_min(first + ASZ_LONGEST_STRIP, middle);
    const int64_t partners = asz_max(work->half + 1 - end, middle);
    const asz_strip strips[] = {
        asz_strip_along(first, 1, end - first),
        asz_strip_along(partners, 1, asz_min(work->half + 1 - first, work->bins) - partners)};
    asz_strip_buffer values[2];
    for (int i = 0; i < 2; i++)
        asz_move(work->from, ASZ_READ, strips[i], &values[i]);
    for (int i = 0; i < 2; i++)
        asz_move(work->to, ASZ_WRITE, strips[i], &values[i]);
    return ASZ_OK;
}

static asz_status convert(const asz_site *site, converting work) {
    return asz_parallel_for(site->pool, asz_ceil_div(work.half / 2 + 1, ASZ_LONGEST_STRIP),
                            asz_pool_threads(site->pool), convert_strip, &work);
}

static asz_status run_from_real(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends) {
    const int64_t half = plan->task.length / 2;
    const asz_view pairs = asz_pairs_view(ends.from, 2, 1);
    ASZ_TRY(asz_line_run_inner(plan, site, (asz_line_ends){&pairs, ends.store, ends.store, ends.scratch}));
    /* The spectrum repeats, so bin 0's partner is itself. */
    asz_strip_buffer first;
    asz_move(ends.store, ASZ_READ, asz_strip_along(0, 1, 1), &first);
    asz_move(ends.store, ASZ_WRITE, asz_strip_along(half, 1, 1), &first);
    const asz_view spectrum = asz_view_over(ends.store, read_other_spectrum, plan);
    return convert(site, (converting){&spectrum, ends.to, half, half + 1});
}

static asz_status run_to_real(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends) {
    const int64_t half = plan->task.length / 2;
    const asz_view spectrum = asz_view_over(ends.from, read_other_spectrum, plan);
    const asz_view to = asz_pairs_view(ends.to, 2, 1);
    const asz_view store = plan->task.has_store ? asz_pairs_view(ends.store, 2, 1) : to;
    const bool in_place = plan->task.overlap == ASZ_ALIGNED_IN_PLACE;
    if (in_place)
        ASZ_TRY(convert(site, (converting){&spectrum, &store, half, half}));
    return asz_line_run_inner(plan, site,
                              (asz_line_ends){in_place ? &store : &spectrum, &to, &store, ends.scratch});
}

asz_status asz_plan_packed(asz_means *means, asz_line_plan *plan) {
    asz_line_task task = plan->task;
    const bool from_real = task.sides == ASZ_REAL_TO_COMPLEX;
    if (task.sides == ASZ_COMPLEX_TO_COMPLEX || task.length % 2 == 1 || (from_real && !task.has_store))
        return ASZ_NO_MEMORY;
    plan->run = from_real ? run_from_real : run_to_real;
    ASZ_TRY(asz_roots_open(task.length, task.inverse, means->host, &plan->roots));
    task.sides = ASZ_COMPLEX_TO_COMPLEX;
    task.length /= 2;
    return asz_line_open(means, task, plan->spare, &plan->inner);
}
