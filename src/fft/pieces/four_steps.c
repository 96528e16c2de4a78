/* A line as a matrix: one trip transforms the columns, and another the rows. Element n2 + n1 `columns` gives
 * bin k1 + k2 `rows`. Between the trips, row k1 and column n2 take a twiddle of exponent k1 n2. */
#include <math.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/pieces/line.h"
#include "fft/pieces/transpose.h"

/* Where an element of the matrix is kept. */
typedef struct {
    asz_place down, across;
} layout;

static layout layout_of(int64_t down, int64_t across) {
    return (layout){{.offset = down, .row = 1}, {.offset = across, .column = 1}};
}

static asz_line_runner run_in_place;

/* Of the matrix between the trips, unless the output is real. */
static layout first_results(const asz_line_plan *plan) {
    return plan->run == run_in_place ? layout_of(plan->columns, 1) : layout_of(1, plan->rows);
}

static void write_twiddled(const asz_view *self, asz_way way, const asz_strip *strip, void *values) {
    const asz_place first = strip->first, step = strip->step;
    asz_twiddle(self->details, first.row * first.column, step.row * first.column + step.column * first.row,
                strip->count, values, self->wide);
    asz_move(self->inner, way, *strip, values);
}

/* Columns that are too long for a trip go one by one. */
static asz_status first_trip(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends,
                             const asz_view *between) {
    const asz_view twiddled = asz_view_over(between, write_twiddled, &plan->roots);
    if (plan->inner == NULL)
        return asz_trip_run(plan->trips[0], site, (asz_end){ends.from}, (asz_end){&twiddled});
    const layout kept = first_results(plan);
    for (int64_t column = 0; column < plan->columns; column++) {
        const asz_place top = asz_place_after((asz_place){0}, kept.across, column);
        const asz_view from = asz_line_view(ends.from, (asz_place){column}, (asz_place){plan->columns});
        const asz_view to = asz_line_view(&twiddled, top, kept.down),
                       store = asz_line_view(between, top, kept.down);
        ASZ_TRY(asz_line_run_inner(plan, site, (asz_line_ends){&from, &to, &store, ends.scratch}));
    }
    return ASZ_OK;
}

static asz_status second_trip(const asz_line_plan *plan, const asz_site *site, const asz_view *between,
                              const asz_view *to) {
    return asz_trip_run(plan->trips[1], site, (asz_end){between}, (asz_end){to});
}

static asz_status both_trips(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends,
                             const asz_view *between) {
    ASZ_TRY(first_trip(plan, site, ends, between));
    return second_trip(plan, site, between, ends.to);
}

static asz_status run_through_output(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends) {
    return both_trips(plan, site, ends, ends.store);
}

static asz_status run_through_scratch(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends) {
    const asz_view scratch = asz_line_scratch(plan, &ends, 0);
    return both_trips(plan, site, ends, &scratch);
}

static void read_after_squares(const asz_view *self, asz_way way, const asz_strip *strip, void *values) {
    const asz_line_plan *plan = self->details;
    const int64_t count = strip->step.column == 0 ? strip->count : 1;
    for (int64_t done = 0; done < strip->count; done += count) {
        const asz_place place = asz_place_after(strip->first, strip->step, done);
        const int64_t first =
            asz_row_after_squares(plan->rows, plan->columns, place.column) * plan->rows + place.row;
        asz_move(self->inner, way, asz_strip_along(first, 1, count),
                 (char *)values + done * asz_view_bytes(self));
    }
}

static asz_status run_in_place(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends) {
    ASZ_TRY(first_trip(plan, site, ends, ends.store));
    const bool squares = plan->columns % plan->rows == 0;
    ASZ_TRY((squares ? asz_transpose_squares : asz_transpose_line)(
        site->pool, ends.store, plan->rows, plan->columns, ends.scratch, asz_line_scratch_bytes(plan)));
    const asz_view reordered = asz_view_over(ends.store, read_after_squares, plan);
    return second_trip(plan, site, squares ? &reordered : ends.store, ends.to);
}

/* Only the first half of the rows is needed. Each takes the places of its bins, or of their mirror images.
 * Row 0 is its own mirror image, so it has too few places and waits in scratch memory. */
static asz_status run_from_real(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends) {
    const int64_t length = plan->task.length;
    const asz_view edge = asz_line_scratch(plan, &ends, 0), store = asz_mirrored_view(ends.store, length);
    const asz_view between = asz_edged_view(&store, 0, &edge);
    const asz_view whole = asz_mirrored_view(ends.to, length);
    const asz_view half = asz_part_view(ends.to, 0, length / 2 + 1, 0);
    const asz_view first_row = asz_line_view(&half, (asz_place){0}, (asz_place){.offset = plan->rows});
    const asz_view to = asz_edged_view(&whole, 0, &first_row);
    return both_trips(plan, site, (asz_line_ends){ends.from, &to}, &between);
}

/* The same backwards. A complex row takes two real ones, and the last waits in scratch memory. */
static asz_status run_to_real(const asz_line_plan *plan, const asz_site *site, asz_line_ends ends) {
    const asz_view from = asz_mirrored_view(ends.from, plan->task.length);
    const asz_view edge = asz_line_scratch(plan, &ends, 0),
                   store = asz_pairs_view(ends.store, 1, plan->columns);
    const asz_view between = asz_edged_view(&store, plan->rows / 2, &edge);
    return both_trips(plan, site, (asz_line_ends){&from, ends.to}, &between);
}

/* As square as the length allows. */
static bool find_matrix(asz_line_plan *plan, int64_t longest, bool of_squares) {
    const int64_t length = plan->task.length;
    for (int64_t rows = (int64_t)sqrt((double)length); rows > 1 && length / rows <= longest; rows--) {
        if (length % (of_squares ? rows * rows : rows) == 0) {
            plan->rows = rows, plan->columns = length / rows;
            return true;
        }
    }
    return false;
}

/* The largest factors make the columns, which leaves an inner plan as little as can be. */
static bool find_tall_matrix(asz_line_plan *plan, int64_t longest) {
    plan->columns = plan->task.length;
    while (plan->columns > asz_max(longest, 1))
        plan->columns /= asz_largest_prime_factor(plan->columns);
    plan->rows = plan->task.length / plan->columns;
    return plan->columns > 1 && plan->rows > 1 && plan->task.sides == ASZ_COMPLEX_TO_COMPLEX;
}

static asz_status choose_store(asz_means *means, asz_line_plan *plan, bool tall) {
    const asz_line_task *task = &plan->task;
    const int64_t size = asz_complex_bytes(means->precision);
    const bool output_is_free = task->has_store && task->overlap == ASZ_APART;
    if (task->sides != ASZ_COMPLEX_TO_COMPLEX) {
        plan->run = task->sides == ASZ_REAL_TO_COMPLEX ? run_from_real : run_to_real;
        return output_is_free && task->length % 2 == 1 ? asz_line_claim(means, plan, plan->columns * size)
                                                       : ASZ_NO_MEMORY;
    }
    plan->run = output_is_free ? run_through_output : run_through_scratch;
    if (output_is_free)
        return ASZ_OK;
    const int64_t bytes = asz_size_mul(task->length, size), share = tall ? plan->spare / 4 : plan->spare;
    if (bytes <= share || !task->has_store || task->overlap != ASZ_ALIGNED_IN_PLACE)
        return asz_line_claim(means, plan, bytes);
    plan->run = run_in_place;
    (void)find_matrix(plan, asz_points_that_fit(means) / ASZ_LEAST_WIDTH, true);
    return ASZ_OK;
}

/* The inner plan's scratch is idle by then, and serves too. */
static asz_status claim_for_transposing(asz_means *means, asz_line_plan *plan) {
    const int64_t idle = asz_line_scratch_bytes(plan->inner),
                  spare = plan->spare - plan->spare % ASZ_SCRATCH_ALIGNMENT;
    const int64_t bytes = asz_transpose_bytes(plan->rows, plan->columns, asz_complex_bytes(means->precision),
                                              means->threads, spare);
    plan->spare -= idle;
    return asz_line_claim(means, plan, asz_max(bytes - idle, 0));
}

static asz_status plan_long_columns(asz_means *means, asz_line_plan *plan) {
    asz_line_task column = plan->task;
    column.length = plan->rows, column.scale = 1, column.has_store = true;
    column.overlap = plan->run == run_in_place ? ASZ_ALIGNED_IN_PLACE : ASZ_APART;
    return asz_line_open(means, column, plan->spare, &plan->inner);
}

static asz_box column_transforms(const asz_line_plan *plan, layout from, layout to) {
    return (asz_box){plan->task.sides,
                     plan->task.inverse,
                     1,
                     1,
                     2,
                     {{plan->rows, from.down, to.down}, {plan->columns, from.across, to.across}}};
}

static asz_box row_transforms(const asz_line_plan *plan, layout from, layout to) {
    const int64_t rows = plan->task.sides == ASZ_COMPLEX_TO_COMPLEX ? plan->rows : plan->rows / 2 + 1;
    return (asz_box){ASZ_COMPLEX_TO_COMPLEX,
                     plan->task.inverse,
                     1,
                     1,
                     2,
                     {{plan->columns, from.across, to.across}, {rows, from.down, to.down}}};
}

asz_status asz_plan_four_steps(asz_means *means, asz_line_plan *plan) {
    const bool tall = !find_matrix(plan, asz_points_that_fit(means) - 1, false);
    if (tall && !find_tall_matrix(plan, asz_points_that_fit(means) / ASZ_LEAST_WIDTH))
        return ASZ_NO_MEMORY;
    ASZ_TRY(choose_store(means, plan, tall));
    ASZ_TRY(asz_roots_open(plan->task.length, plan->task.inverse, means->host, &plan->roots));
    const layout samples = layout_of(plan->columns, 1), bins = layout_of(1, plan->rows);
    const layout paired = layout_of(2 * plan->columns, 1);
    const bool to_real = plan->run == run_to_real;
    const asz_box first =
        to_real ? row_transforms(plan, bins, paired) : column_transforms(plan, samples, first_results(plan));
    asz_box second = to_real ? column_transforms(plan, paired, samples) : row_transforms(plan, bins, bins);
    second.scale = plan->task.scale;
    ASZ_TRY(asz_trip_plan(means, &second, &plan->trips[1]));
    ASZ_TRY(tall ? plan_long_columns(means, plan) : asz_trip_plan(means, &first, &plan->trips[0]));
    return plan->run == run_in_place ? claim_for_transposing(means, plan) : ASZ_OK;
}
