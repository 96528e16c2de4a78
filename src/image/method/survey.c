#include "image/method/survey.h"

#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

enum { MOST_PARTS = 64, LEAST_PART_ROWS = 1 << 15, LEAST_DRAWS = 96, MOST_DRAWS = 8192, SEEN_BITS = 2 };

typedef struct {
    double lowest, highest; /* |w| in metres */
} part_range;

typedef struct {
    const asz_image_problem *problem;
    const asz_surface *surface;
    double lowest_hz, highest_hz;
    int64_t part_rows;
    part_range parts[MOST_PARTS];
} scan;

static bool row_is_used(const asz_image_problem *problem, int64_t row) {
    const double *uvw = problem->uvw + 3 * row;
    if (!isfinite(uvw[problem->column[ASZ_Y]]) || !isfinite(uvw[problem->column[ASZ_X]]) ||
        (!problem->ignore_w && !isfinite(uvw[problem->column[ASZ_W]])))
        return false;
    for (int64_t channel = 0; channel < problem->channels; channel++)
        if (problem->mask == NULL || problem->mask[row * problem->channels + channel] != 0)
            return true;
    return false;
}

/* A row that is dropped whole may have any w. */
static bool row_is_dropped(const scan *all, int64_t row) {
    const asz_image_problem *problem = all->problem;
    const double *uvw = problem->uvw + 3 * row;
    const double farthest = fmax(fabs(uvw[problem->column[ASZ_Y]] * problem->pixel[ASZ_Y]),
                                 fabs(uvw[problem->column[ASZ_X]] * problem->pixel[ASZ_X]));
    return farthest * all->lowest_hz > 0.51 * ASZ_LIGHT_SPEED;
}

static asz_status scan_part(void *shared, int64_t part, int worker) {
    (void)worker;
    scan *all = shared;
    const asz_image_problem *problem = all->problem;
    part_range range = {INFINITY, 0};
    const int64_t end = asz_min((part + 1) * all->part_rows, problem->rows);
    for (int64_t row = part * all->part_rows; row < end; row++) {
        const double w = fabs(problem->uvw[3 * row + problem->column[ASZ_W]]);
        if ((w < range.lowest || w > range.highest) && row_is_used(problem, row) &&
            !(problem->drop_off_grid && row_is_dropped(all, row)))
            range = (part_range){fmin(range.lowest, w), fmax(range.highest, w)};
    }
    all->parts[part] = range;
    return ASZ_OK;
}

static asz_status find_range(asz_pool *pool, scan *all, asz_survey *survey) {
    const asz_image_problem *problem = all->problem;
    all->lowest_hz = INFINITY;
    for (int64_t channel = 0; channel < problem->channels; channel++) {
        all->lowest_hz = fmin(all->lowest_hz, fabs(problem->frequencies[channel]));
        all->highest_hz = fmax(all->highest_hz, fabs(problem->frequencies[channel]));
    }
    all->part_rows = asz_max(asz_ceil_div(problem->rows, MOST_PARTS), LEAST_PART_ROWS);
    const int64_t parts = problem->ignore_w ? 0 : asz_ceil_div(problem->rows, all->part_rows);
    ASZ_TRY(asz_parallel_for(pool, parts, asz_pool_threads(pool), scan_part, all));
    double lowest = INFINITY, highest = 0;
    for (int64_t part = 0; part < parts; part++) {
        lowest = fmin(lowest, all->parts[part].lowest);
        highest = fmax(highest, all->parts[part].highest);
    }
    if (lowest <= highest) {
        /* The sort rounds its products in another order. */
        survey->lowest_w = lowest / ASZ_LIGHT_SPEED * all->lowest_hz * (1 - 0x1p-50);
        survey->highest_w = highest / ASZ_LIGHT_SPEED * all->highest_hz * (1 + 0x1p-50);
    }
    return ASZ_OK;
}

static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return bits ^ bits >> 32;
}

static uint64_t aterm_hash(const asz_image_problem *problem, int64_t row) {
    if (problem->station_count == 0)
        return 0;
    const uint64_t stations =
        (uint64_t)problem->stations[2 * row] << 32 | (uint32_t)problem->stations[2 * row + 1];
    return mix(stations) + (problem->slots == NULL ? 0 : (uint64_t)problem->slots[row]);
}

static void draw(const scan *all, int64_t sample, asz_survey *survey) {
    const asz_image_problem *problem = all->problem;
    const int64_t row = sample / problem->channels;
    if (!row_is_used(problem, row))
        return;
    survey->rows++;
    if (problem->mask != NULL && problem->mask[sample] == 0)
        return;
    double per_hz[3] = {0};
    for (int axis = 0; axis < (problem->ignore_w ? 2 : 3); axis++)
        per_hz[axis] = problem->sign[axis] * problem->uvw[3 * row + problem->column[axis]] / ASZ_LIGHT_SPEED;
    const double hz = fabs(problem->frequencies[sample % problem->channels]);
    const double side = copysign(1, per_hz[problem->ignore_w ? ASZ_X : ASZ_W]);
    asz_drawn_sample made = {.w = fabs(per_hz[ASZ_W]) * hz - survey->lowest_w,
                             .aterms = aterm_hash(problem, row)};
    const asz_surface *surface = all->surface;
    const asz_sky *sky = &surface->sky;
    double span[3] = {[ASZ_W] = fabs(per_hz[ASZ_W])};
    double phase = span[ASZ_W] * (surface->rest + surface->bend_slope[ASZ_X] / 4);
    double shift = span[ASZ_W] * fabs(sky->level);
    for (int axis = 0; axis < 2; axis++) {
        const double per_pixel = side * (per_hz[axis] * sky->pixel[axis] + per_hz[ASZ_W] * sky->tilt[axis]);
        const double place = per_pixel * hz + 0.5, across = 2 * surface->half[axis];
        if (!isfinite(place) || (problem->drop_off_grid && fabs(per_hz[axis] * sky->pixel[axis] * hz) > 0.5))
            return;
        made.turns[axis] = (float)((place - floor(place)) * across);
        span[axis] = fabs(per_pixel) * across;
        phase += span[axis] / 4;
        shift += fabs(per_hz[axis] * sky->centre[axis]);
    }
    /* The shift to the image's centre is rounded more often. */
    phase += 3 * shift;
    for (int axis = 0; axis < 3; axis++)
        survey->row_span[axis] += span[axis] * (all->highest_hz - all->lowest_hz);
    survey->phase = hypot(survey->phase, phase * hz);
    survey->draws[survey->drawn++] = made;
}

/* Of the most common draw, less what the table's collisions could make. */
static double count_repeats(asz_survey *survey) {
    enum { MOST_COLLISIONS = 8 };
    memset(survey->keys, 0, sizeof(uint64_t) * (size_t)survey->slots);
    uint64_t most = MOST_COLLISIONS;
    for (int i = 0; i < survey->drawn; i++) {
        const asz_drawn_sample *sample = &survey->draws[i];
        uint64_t place;
        memcpy(&place, sample->turns, sizeof place);
        const uint64_t seen = ++survey->keys[mix(place + 1) & ((uint64_t)survey->slots - 1)];
        most = seen > most ? seen : most;
    }
    return (double)(most - MOST_COLLISIONS);
}

asz_status asz_survey_open(asz_pool *pool, asz_budget *budget, const asz_image_problem *problem,
                           const asz_surface *surface, asz_survey *survey) {
    *survey = (asz_survey){0};
    scan all = {problem, surface};
    ASZ_TRY(find_range(pool, &all, survey));
    if (!isfinite(survey->highest_w))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a row's w is too large to count in wavelengths");
    const int64_t samples = problem->rows * problem->channels;
    const int64_t tries = asz_min(samples, asz_clamp(samples / 256, LEAST_DRAWS, MOST_DRAWS));
    survey->slots = 4 * (int)asz_power_of_two_within(tries);
    ASZ_TRY(asz_host_alloc(
        budget, survey->slots * (int64_t)sizeof(uint64_t) + tries * (int64_t)sizeof(asz_drawn_sample),
        &survey->memory));
    survey->keys = survey->memory.data;
    survey->draws = (asz_drawn_sample *)(survey->keys + survey->slots);
    for (int64_t i = 0; i < tries; i++)
        draw(&all, tries == samples ? i : (int64_t)(mix((uint64_t)i + 1) % (uint64_t)samples), survey);
    const double drawn = fmax(survey->drawn, 1);
    survey->rows *= (double)problem->rows / fmax((double)tries, 1);
    survey->samples = fmax((double)samples * drawn / fmax((double)tries, 1), 1);
    for (int axis = 0; axis < 3; axis++)
        survey->row_span[axis] /= drawn;
    survey->phase /= sqrt(drawn);
    survey->repeats = survey->samples * count_repeats(survey) / drawn;
    return ASZ_OK;
}

asz_status asz_survey_join(asz_ranks *ranks, asz_survey *survey) {
    double most[] = {-survey->lowest_w, survey->highest_w, survey->phase};
    double sums[] = {survey->samples, survey->rows, survey->repeats};
    ASZ_TRY(asz_ranks_reduce(ranks, ASZ_MOST_DOUBLES, most, ASZ_COUNT_OF(most), ASZ_EVERY_RANK));
    ASZ_TRY(asz_ranks_reduce(ranks, ASZ_SUM_DOUBLES, sums, ASZ_COUNT_OF(sums), ASZ_EVERY_RANK));
    for (int i = 0; i < survey->drawn; i++)
        survey->draws[i].w += survey->lowest_w + most[0];
    survey->lowest_w = -most[0];
    survey->highest_w = most[1];
    survey->phase = most[2];
    survey->samples = sums[0];
    survey->rows = sums[1];
    survey->repeats = sums[2];
    return ASZ_OK;
}

void asz_survey_close(asz_survey *survey) {
    asz_host_free(&survey->memory);
}

/* From the boxes that were drawn once and twice. Chao's estimate takes the unseen ones to be as full as
 * those, which gives too few; a power law never levels off, and gives too many. */
static double extrapolate(const asz_survey *survey, double seen, double once, double twice) {
    const double growth = survey->samples / survey->drawn;
    if (once == 0 || growth <= 1)
        return seen;
    const double decay = fmin(2 * (twice + 0.5) / once, 0.99);
    const double few = once / decay * (1 - exp(-(growth - 1) * decay));
    const double many = once * (pow(growth, 1 - decay) - 1) / (1 - decay);
    return seen + sqrt(few * many);
}

static double count_boxes(asz_survey *survey, asz_box_kind kind, float side, double cuts) {
    const double range = survey->highest_w - survey->lowest_w;
    const double per_w = range > 0x1p-900 ? cuts * (1 - 0x1p-40) / range : 0;
    const float per_y = kind >= ASZ_COLUMNS ? 0 : 1 / side, per_x = kind == ASZ_SHEETS ? 0 : 1 / side;
    const uint64_t last = (uint64_t)survey->slots - 1, most_seen = (1 << SEEN_BITS) - 1;
    memset(survey->keys, 0, sizeof(uint64_t) * (size_t)survey->slots);
    int reached[1 << SEEN_BITS] = {0};
    for (int i = 0; i < survey->drawn; i++) {
        const asz_drawn_sample *sample = &survey->draws[i];
        const int64_t place =
            (int64_t)(sample->turns[ASZ_Y] * per_y) << 32 | (int64_t)(sample->turns[ASZ_X] * per_x);
        const uint64_t cut = (uint64_t)(int64_t)(sample->w * per_w);
        const uint64_t key =
            mix(mix((uint64_t)place + 1) + cut + (kind == ASZ_ATERM_BOXES ? mix(sample->aterms) : 0));
        uint64_t slot = key & last;
        while (survey->keys[slot] != 0 && survey->keys[slot] >> SEEN_BITS != key >> SEEN_BITS)
            slot = (slot + 1) & last;
        const uint64_t seen = survey->keys[slot] & most_seen;
        if (seen < most_seen) {
            reached[seen]++;
            survey->keys[slot] = (key & ~most_seen) | (seen + 1);
        }
    }
    return extrapolate(survey, reached[0], reached[0] - reached[1], reached[1] - reached[2]);
}

/* Counts are made for sides of 4^i / 2 and for 4^j cuts, and only when they are wanted. */
static double log_count(asz_survey *survey, asz_box_kind kind, int i, int j) {
    double *known = &survey->log_counts[kind][i][j];
    if (*known == 0)
        *known = 1 + log(fmax(count_boxes(survey, kind, ldexpf(0.5F, 2 * i), ldexp(1, 2 * j)), 1));
    return *known - 1;
}

double asz_survey_count(asz_survey *survey, asz_box_kind kind, double side, double cuts) {
    const double across = fmin(fmax(0.5 * log2(2 * side), 0), ASZ_SURVEY_SIDES - 1);
    const double down = fmin(0.5 * log2(cuts), ASZ_SURVEY_DEPTHS - 1);
    const int i = (int)across, j = (int)down;
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        const double weight =
            (corner & 1 ? across - i : i + 1 - across) * (corner & 2 ? down - j : j + 1 - down);
        if (weight > 0)
            sum += weight * log_count(survey, kind, i + corner % 2, j + corner / 2);
    }
    return exp(sum);
}
