/* An easel's work on the pool's threads. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "dialect/atomic.h"
#include "gpu/context.h"
#include "synthesis/clean/easel/state.h"

#define CONSTANTS_REACH static inline __attribute__((always_inline))

enum { PIXELS_IN_ITEM = 1 << 16, LANES_FOR_EACH_THREAD = 2, AT_ONCE = 128 };

/* A part of a step must outlast the waking of its thread. */
enum { VALUES_IN_PART = 4096 };

typedef struct {
    asz_easel_device device;
    asz_pool *pool;
    asz_budget *budget;
} cpu_easel;

static asz_status share_out(asz_easel_device *device, int64_t items, asz_loop_body body, const void *work) {
    asz_pool *pool = ((cpu_easel *)device)->pool;
    return asz_parallel_for(pool, items, asz_pool_threads(pool), body, (void *)work);
}

static asz_status allocate(asz_easel_device *device, int64_t bytes, asz_memory *memory) {
    return asz_host_alloc(((cpu_easel *)device)->budget, bytes, memory);
}

static void release(asz_easel_device *device, asz_memory *memory) {
    (void)device;
    asz_host_free(memory);
}

static asz_status copy_item(void *shared, int64_t item, int worker) {
    (void)worker;
    const asz_copy *copy = shared;
    const int64_t first = item * ASZ_MIB;
    memcpy((char *)copy->to + first, (const char *)copy->from + first,
           (size_t)asz_min(ASZ_MIB, copy->row_bytes - first));
    return ASZ_OK;
}

static asz_status copy(asz_easel_device *device, asz_copy_direction direction, void *to, const void *from,
                       int64_t bytes) {
    (void)direction;
    return share_out(device, to == from ? 0 : asz_ceil_div(bytes, ASZ_MIB), copy_item,
                     &(asz_copy){to, from, bytes});
}

static int64_t rows_in_item(const asz_mix_work *work) {
    return asz_ceil_div(PIXELS_IN_ITEM, asz_max(work->width, 1));
}

CONSTANTS_REACH void mix_row(const asz_mix_work *work, int function, int input_count, int64_t y) {
    if (work->add)
        for (int64_t x = 0; x < work->width; x++)
            asz_mix_at(work, function, input_count, true, y, x);
    else
        for (int64_t x = 0; x < work->width; x++)
            asz_mix_at(work, function, input_count, false, y, x);
}

#define MIX_CASE(function, input_count)                                                                      \
    case (function) * (ASZ_MIX_INPUTS + 1) + (input_count):                                                  \
        mix_row(&work, function, input_count, y);                                                            \
        break

/* The common cases have loops of their own, which vectorise. */
static asz_status mix_item(void *shared, int64_t item, int worker) {
    (void)worker;
    const asz_mix_work work = *(const asz_mix_work *)shared;
    for (int64_t y = item * rows_in_item(&work); y < asz_min((item + 1) * rows_in_item(&work), work.height);
         y++)
        switch (work.function * (ASZ_MIX_INPUTS + 1) + work.input_count) {
            MIX_CASE(ASZ_MIX_SUM, 0);
            MIX_CASE(ASZ_MIX_SUM, 1);
            MIX_CASE(ASZ_MIX_SUM, 2);
            MIX_CASE(ASZ_MIX_SUM, 4);
            MIX_CASE(ASZ_MIX_PRODUCT, 2);
            MIX_CASE(ASZ_MIX_ROOT, 1);
            MIX_CASE(ASZ_MIX_COMPLEX, 2);
        default:
            mix_row(&work, work.function, work.input_count, y);
        }
    return ASZ_OK;
}

static asz_status mix(asz_easel_device *device, const asz_mix_work *work) {
    return share_out(device, asz_ceil_div(work->height, rows_in_item(work)), mix_item, work);
}

static asz_status move_points(asz_easel_device *device, const asz_points_work *work) {
    (void)device;
    for (int64_t point = 0; point < work->pixels.count; point++)
        asz_move_point(work, point);
    return ASZ_OK;
}

/* Few rows have a pixel above the level, and this tells that in vectors. */
static bool row_passes(const asz_survey_work *work, int64_t first, int64_t end, float level) {
    int passes = 0;
    if (work->factors.count > 0)
        for (int64_t pixel = first; pixel < end; pixel++)
            passes |= fabsf(work->plane.data[pixel]) * work->factors.data[pixel] > level;
    else
        for (int64_t pixel = first; pixel < end; pixel++)
            passes |= fabsf(work->plane.data[pixel]) > level;
    return passes != 0;
}

static void find_best(const asz_survey_work *work, int64_t first, int64_t end, asz_candidate *best) {
    for (int64_t pixel = row_passes(work, first, end, best->score) ? first : end; pixel < end; pixel++)
        if (asz_score_at(work, pixel) > best->score)
            *best = (asz_candidate){pixel, asz_score_at(work, pixel), work->plane.data[pixel]};
}

/* The bins are found in vectors. Those that count are then closed up, without a branch. */
CONSTANTS_REACH void count_keys(const asz_survey_work *work, int measure, int64_t first, int64_t end,
                                uint32_t *bins) {
    for (int found[AT_ONCE]; first < end; first += AT_ONCE) {
        const int count = (int)asz_min(AT_ONCE, end - first);
        for (int i = 0; i < count; i++)
            found[i] = asz_bin_at(work, measure, first + i);
        int kept = 0;
        for (int i = 0; i < count; i++) {
            found[kept] = found[i];
            kept += found[i] < ASZ_KEY_BINS;
        }
        for (int i = 0; i < kept; i++)
            bins[found[i]]++;
    }
}

static void pick_above(const asz_survey_work *work, int64_t first, int64_t end) {
    if (__atomic_load_n(work->picked_count.data, __ATOMIC_RELAXED) > work->picked.count ||
        !row_passes(work, first, end, work->level))
        return;
    for (int64_t pixel = first; pixel < end; pixel++) {
        if (asz_score_at(work, pixel) <= work->level)
            continue;
        const uint32_t place = asz_atomic_count(work->picked_count.data);
        if (place < work->picked.count)
            work->picked.data[place] = pixel;
    }
}

static asz_status survey_lane(void *shared, int64_t lane, int worker) {
    (void)worker;
    const asz_survey_work work = *(const asz_survey_work *)shared;
    asz_candidate best = {-1, 0, 0};
    uint32_t bins[ASZ_KEY_BINS] = {0};
    for (int64_t y = work.border_y + lane; y < work.height - work.border_y; y += work.lanes) {
        const int64_t first = y * work.width + work.border_x, end = (y + 1) * work.width - work.border_x;
        if (work.task == ASZ_FIND_BEST)
            find_best(&work, first, end, &best);
        else if (work.task == ASZ_PICK_ABOVE)
            pick_above(&work, first, end);
        else if (work.measure == ASZ_BY_VALUE)
            count_keys(&work, ASZ_BY_VALUE, first, end, bins);
        else if (work.measure == ASZ_BY_DEVIATION)
            count_keys(&work, ASZ_BY_DEVIATION, first, end, bins);
        else
            count_keys(&work, ASZ_BY_SCORE, first, end, bins);
    }
    if (work.task == ASZ_FIND_BEST)
        work.best.data[lane] = best;
    if (work.task == ASZ_COUNT_KEYS)
        memcpy(work.bins.data + lane * ASZ_KEY_BINS, bins, sizeof bins);
    return ASZ_OK;
}

static asz_status survey(asz_easel_device *device, const asz_survey_work *work) {
    return share_out(device, work->lanes, survey_lane, work);
}

typedef struct {
    asz_step_work work;
    asz_floats component;
    asz_pixel_place peak;
} taking;

CONSTANTS_REACH asz_candidate step_entries(const taking *shared, int channels, int polarisations,
                                           int64_t part) {
    const taking step = *shared;
    const int64_t count = step.work.places.count, end = (part + 1) * count / step.work.parts;
    asz_candidate best = {0, -1, 0};
    /* Each entry misses the cache in each PSF, so a group's misses are started together. */
    const int at_once = (int)asz_ceil_div(AT_ONCE, channels);
    for (int64_t first = part * count / step.work.parts, in_psf[AT_ONCE]; first < end; first += at_once) {
        const int group = (int)asz_min(at_once, end - first);
        for (int i = 0; i < group; i++) {
            in_psf[i] = asz_place_in_psf(&step.work, step.peak, first + i);
            for (int channel = 0; channel < channels; channel++)
                __builtin_prefetch(step.work.psfs.data[channel].data + asz_max(in_psf[i], 0));
        }
        for (int i = 0; i < group; i++) {
            const asz_candidate found =
                asz_step_entry(&step.work, channels, polarisations, step.component, in_psf[i], first + i);
            if (__builtin_expect(found.score > best.score, 0))
                best = found;
        }
    }
    return best;
}

static asz_status step_part(void *shared, int64_t part, int worker) {
    (void)worker;
    const asz_step_work *work = &((const taking *)shared)->work;
    const int images = work->channels * work->polarisations;
    const asz_candidate best = images == 1 ? step_entries(shared, 1, 1, part)
                               : work->polarisations == 1
                                   ? step_entries(shared, work->channels, 1, part)
                                   : step_entries(shared, work->channels, work->polarisations, part);
    work->best.data[asz_half_of_step(work, work->step + 1) + part] = best;
    for (int image = 0; image < images; image++)
        asz_keep_best_residual(work, (int)part, best.at, image);
    return ASZ_OK;
}

/* False if it stops. */
static bool choose_component(taking *step) {
    const asz_step_work *work = &step->work;
    const int images = work->channels * work->polarisations,
              row = (int)asz_max(work->step - work->first_step, 0);
    step->component = (asz_floats){work->components.data + (int64_t)row * images, images};
    memset(step->component.data, 0, (size_t)images * sizeof(float));
    if (work->step < 0)
        return true;
    const asz_candidate *bests = work->best.data + asz_half_of_step(work, work->step);
    int best = 0;
    for (int part = 1; part < work->parts; part++)
        best = asz_is_better(bests[part], bests[best]) ? part : best;
    work->peaks.data[row] = bests[best];
    step->peak = work->places.data[bests[best].at];
    for (int image = 0; image < images; image++)
        step->component.data[image] = asz_component_of(work, best, image);
    return !asz_step_stops(work, bests[best]);
}

static asz_status take_steps(asz_easel_device *device, const asz_step_work *work, int count) {
    for (taking step = {*work}; step.work.step < work->step + count && choose_component(&step);
         step.work.step++)
        ASZ_TRY(share_out(device, work->parts, step_part, &step));
    return ASZ_OK;
}

static void close_device(asz_easel_device *device) {
    free(device);
}

asz_status asz_easel_cpu_open(asz_setting *setting, asz_easel_device **device) {
    cpu_easel *self = malloc(sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to clean");
    asz_pool *pool = asz_context_pool(asz_image_context(setting));
    *self = (cpu_easel){{allocate, release, copy, mix, move_points, survey, take_steps, close_device,
                         LANES_FOR_EACH_THREAD * asz_pool_threads(pool), VALUES_IN_PART},
                        pool,
                        &setting->images};
    *device = &self->device;
    return ASZ_OK;
}
