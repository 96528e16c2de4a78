#include "image_timing.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/sizes.h"
#include "image/gpu/sizes.h"
#include "image/imager.h"
#include "measure.h"

enum { TOWARD_SKY, FROM_SKY };
enum { MOST_CALLS = 99, REHEARSING_THREADS = 2, BUDGETS_IN_GRID = 4, MOST_BUDGETS = 8 };
static const double enough_seconds = 0.2; /* of timed calls on a GPU */
static const double wrong_from = 3;       /* times the accuracy, since a few spots only estimate the error */

typedef struct {
    double rate[2], error[2];
    asz_failure failure;
} line;

typedef struct {
    const image_rig *rig;
    const image_run *run;
    int calls; /* that are timed */
    bool rehearsal;
    asz_imager *imager;
    asz_samples noise, values;
    asz_image sky, image;

    int64_t budget, least_budget;
    double opening_seconds, accuracy;
    asz_imager_summary summary;
    asz_image_method method;
    line lines[TO_IMAGE + 1]; /* by stop */
} trial;

static asz_status call(const trial *at, unsigned stop, int direction) {
    if (direction == TOWARD_SKY)
        return stop == TO_GRID ? asz_imager_grid(at->imager, &at->noise, NULL)
                               : asz_imager_dirty(at->imager, &at->noise, &at->image, NULL);
    return stop == TO_GRID ? asz_imager_degrid(at->imager, &at->values, NULL)
                           : asz_imager_predict(at->imager, &at->sky, &at->values, NULL);
}

static asz_status time_calls(const trial *at, unsigned stop, int direction, double *rate) {
    double seconds[MOST_CALLS], total = 0;
    int count = 0;
    ASZ_TRY(call(at, stop, direction));
    for (; count < at->calls && count < MOST_CALLS && (at->rig->gpu == NULL || total < enough_seconds);
         count++) {
        const double start = asz_clock_seconds();
        ASZ_TRY(call(at, stop, direction));
        total += seconds[count] = asz_clock_seconds() - start;
    }
    *rate = count > 0 ? 1e-6 * (double)at->summary.gridded / median_of(seconds, count) : 0;
    return ASZ_OK;
}

static asz_status measure(const trial *at, unsigned stop, int direction, line *found) {
    if (at->calls == 0 && !at->rehearsal)
        return ASZ_OK;
    const bool toward = direction == TOWARD_SKY;
    const spot_check *spots = toward ? &at->run->seen->pixels : &at->run->seen->samples;
    void *result = toward ? at->image.pixels : at->values.values;
    const bool on_device = toward ? at->image.on_device : at->values.on_device;
    if (!at->rehearsal)
        ASZ_TRY(spoil_spots(at->rig, spots, result, on_device));
    if (stop == TO_GRID && !toward)
        ASZ_TRY(asz_imager_image_to_grid(at->imager, &at->sky, NULL));
    ASZ_TRY(time_calls(at, stop, direction, &found->rate[direction]));
    if (stop == TO_GRID && toward)
        ASZ_TRY(asz_imager_grid_to_image(at->imager, &at->image, NULL));
    return at->calls > 0 ? error_at_spots(at->rig, spots, result, on_device, &found->error[direction])
                         : ASZ_OK;
}

static void *side_of(const twin *array, bool on_device) {
    return on_device ? array->device.data : array->host.data;
}

static asz_status place_arrays(trial *at) {
    const image_rig *rig = at->rig;
    const bool there = rig->gpu != NULL && at->run->what->place == ON_DEVICE;
    at->noise = (asz_samples){side_of(&rig->noise, there), .on_device = there};
    at->values = (asz_samples){side_of(&rig->values, there), .on_device = there};
    at->sky = (asz_image){side_of(&at->run->seen->sky, there), there};
    at->image = (asz_image){side_of(&rig->image, there), there};
    if (at->run->what->place != HELD)
        return ASZ_OK;
    ASZ_TRY(asz_imager_hold(at->imager, &at->noise));
    at->values = at->noise; /* which has been imaged by the time it is written */
    return at->noise.on_device ? ASZ_OK : ASZ_FAIL(ASZ_NO_MEMORY, "the samples were not held");
}

static asz_status open_imager(trial *at, asz_context *context, const asz_image_method *wish) {
    const image_run *run = at->run;
    asz_imager_options options = run->seen->made.options;
    options.accuracy = run->what->accuracy;
    const double start = asz_clock_seconds();
    ASZ_TRY(asz_imager_open_wishing(context, &options, wish, &at->imager));
    at->opening_seconds = asz_clock_seconds() - start;
    at->summary = asz_imager_summary_of(at->imager);
    at->method = asz_imager_plan_of(at->imager)->method;
    at->accuracy = asz_imager_plan_of(at->imager)->problem.accuracy;
    const asz_image_sizes sizes = asz_image_sizes_of(asz_imager_plan_of(at->imager));
    at->least_budget = asz_least_device_bytes(&sizes);
    if (at->calls == 0 && !at->rehearsal)
        return ASZ_OK;
    if (run->seen->observed->polarised)
        ASZ_TRY(set_beams(context, run->seen, at->imager));
    return place_arrays(at);
}

static asz_status run_trial(trial *at, const asz_image_method *wish) {
    asz_context_options options = at->rig->options;
    options.memory = at->budget;
    if (at->rehearsal)
        options.threads = REHEARSING_THREADS;
    asz_context *context = NULL;
    asz_status status = asz_context_open(&options, &context);
    if (status == ASZ_OK)
        status = open_imager(at, context, wish);
    /* The image first, since a grid stays once it exists, and takes from the budget. */
    for (unsigned stop = TO_IMAGE; stop >= TO_GRID; stop--) {
        line *found = &at->lines[stop];
        for (int direction = TOWARD_SKY; direction <= FROM_SKY; direction++)
            if ((at->run->what->stops & stop) != 0)
                (void)asz_failure_keep(&found->failure,
                                       status == ASZ_OK ? measure(at, stop, direction, found) : status);
    }
    asz_imager_close(at->imager);
    asz_context_close(context);
    return status;
}

static int64_t grid_bytes_of(const trial *at) {
    const asz_imager_summary *plan = &at->summary;
    const int64_t cell = at->method.arithmetic == ASZ_DOUBLES ? 16 : 8;
    return at->run->what->cramped == STORED_TILES
               ? plan->grid_bytes
               : plan->grid_width * plan->grid_height * plan->planes * cell;
}

/* The second is run only for a cramped case, and with the first's method. */
static int run_trials(trial start, trial *trials) {
    trials[0] = start;
    if (run_trial(&trials[0], &start.run->wish) != ASZ_OK || !start.run->what->cramped)
        return 1;
    /* A small grid's quarter may be less than anything works in, and the line then shows that. */
    start.budget = asz_max(grid_bytes_of(&trials[0]) / BUDGETS_IN_GRID, trials[0].least_budget);
    for (int i = 0; i < MOST_BUDGETS; i++, start.budget += start.budget / 4) {
        trials[1] = start;
        if (run_trial(&trials[1], &trials[0].method) != ASZ_NO_MEMORY)
            break;
    }
    return 2;
}

void rehearse(const image_rig *rig, const image_run *run) {
    trial trials[2];
    (void)run_trials((trial){rig, run, .rehearsal = true}, trials);
}

void print_image_heading(void) {
    puts("Million visibilities a second, and the error against direct sums, toward the sky / away from it.\n"
         "The method is nodes, step, grid, slab_w, slabs_per_layer, terms, arithmetic, subgrid_samples.\n\n"
         "| Case | To | Rate | Error | Open, ms | Method | Subgrids | Layers | Grid, MB | Beside |\n"
         "|---|---|---|---|---|---|---|---|---|---|");
}

static void print_beside(const trial *at, const trial *roomy, unsigned stop) {
    const double *rate = at->lines[stop].rate, *full = roomy->lines[stop].rate;
    if (at != roomy && at->calls == 0)
        printf("in %.3g MB ", 1e-6 * (double)at->budget);
    else if (at != roomy)
        printf("%.2f / %.2f of the rate, in %.3g MB: the grid is %.2f times that ", rate[0] / full[0],
               rate[1] / full[1], 1e-6 * (double)at->budget, (double)grid_bytes_of(at) / (double)at->budget);
    else if (at->run->what->recorded != NULL && at->rig->gpu != NULL)
        printf("%s, recorded, not measured ", at->run->what->recorded);
}

static bool print_line(const trial *at, const trial *roomy, unsigned stop) {
    const line *found = &at->lines[stop];
    const asz_image_method *method = &at->method;
    const bool on_host = stop == TO_GRID && at->rig->gpu != NULL && !at->summary.grid_on_device;
    printf("| %s%s%s | %s%s ", at->run->what->name, *at->run->wished != '\0' ? " " : "", at->run->wished,
           stop == TO_GRID ? "grid" : "image", on_host ? " on host" : "");
    printf("| %.4g / %.4g | %.1e / %.1e | %.0f ", found->rate[0], found->rate[1], found->error[0],
           found->error[1], 1e3 * at->opening_seconds);
    printf("| %d %d %" PRId64 " %.4g %d %d%s %d %d ", method->nodes, method->step[ASZ_X], method->grid[ASZ_X],
           method->slab_w, method->slabs_per_layer, method->terms, method->stacked ? "s" : "",
           (int)method->arithmetic, method->subgrid_samples);
    printf("| %" PRId64 " | %" PRId64 " | %.4g | ", at->summary.subgrids, at->summary.layers,
           1e-6 * (double)at->summary.grid_bytes);
    /* Subgrids that are made as IDG makes them promise no accuracy. */
    const double limit = at->run->what->idg_size > 0 ? INFINITY : wrong_from * at->accuracy;
    const bool failed = found->failure.status != ASZ_OK;
    const bool right = !failed && found->error[0] < limit && found->error[1] < limit;
    if (!right)
        printf("FAILED: %s ", failed ? found->failure.message : "the error is too large");
    if (!failed)
        print_beside(at, roomy, stop);
    puts("|");
    return right;
}

bool time_and_print(const image_rig *rig, const image_run *run, int calls) {
    trial trials[2];
    const int count = run_trials((trial){rig, run, calls}, trials);
    bool right = true;
    for (unsigned stop = TO_GRID; stop <= TO_IMAGE; stop++)
        for (int i = 0; i < count && (run->what->stops & stop) != 0; i++)
            right &= print_line(&trials[i], &trials[0], stop);
    (void)fflush(stdout);
    return right;
}
