#include "synthesis/pixels.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "gpu/context.h"

/* A fixed number of parts keeps sums the same on any number of threads. */
enum { PARTS = 128, LANES = 8 };
static const double pixels_worth_a_thread = 1 << 17;

static asz_pool *pool_of(const asz_setting *setting) {
    return asz_context_pool(asz_image_context(setting));
}

static asz_status loop_on(asz_pool *pool, int64_t items, double pixels, asz_loop_body body, void *shared) {
    const int workers = (int)fmin(asz_pool_threads(pool), 1 + pixels / pixels_worth_a_thread);
    return asz_parallel_for(pool, items, workers, body, shared);
}

asz_status asz_pixels_loop(const asz_setting *setting, int64_t items, double pixels, asz_loop_body body,
                           void *shared) {
    return loop_on(pool_of(setting), items, pixels, body, shared);
}

typedef struct pass pass;
struct pass {
    void (*run)(pass *self, int64_t part, int64_t first, int64_t end);
    int64_t count;
    const float *plane, *divisor;
    float *out;
    float share;
    asz_pixel_totals *totals;
    atomic_bool found;
};

static asz_status run_part(void *shared, int64_t part, int worker) {
    (void)worker;
    pass *self = shared;
    self->run(self, part, self->count * part / PARTS, self->count * (part + 1) / PARTS);
    return ASZ_OK;
}

static asz_status run_over(asz_pool *pool, int64_t count, pass *self) {
    self->count = count;
    return loop_on(pool, PARTS, (double)count, run_part, self);
}

static asz_status run(const asz_setting *setting, pass *self) {
    return run_over(pool_of(setting), asz_setting_pixels(setting), self);
}

static void clear(pass *self, int64_t part, int64_t first, int64_t end) {
    (void)part;
    memset(self->out + first, 0, (size_t)(end - first) * sizeof(float));
}

static void copy(pass *self, int64_t part, int64_t first, int64_t end) {
    (void)part;
    memcpy(self->out + first, self->plane + first, (size_t)(end - first) * sizeof(float));
}

asz_status asz_floats_copy(asz_pool *pool, const void *from, int64_t count, void *to) {
    return run_over(pool, count, &(pass){.run = from != NULL ? copy : clear, .plane = from, .out = to});
}

asz_status asz_pixels_clear(const asz_setting *setting, float *plane) {
    return asz_floats_copy(pool_of(setting), NULL, asz_setting_pixels(setting), plane);
}

static void search(pass *self, int64_t part, int64_t first, int64_t end) {
    (void)part;
    if (self->found)
        return;
    int found = 0;
    for (int64_t i = first; i < end; i++)
        found |= self->plane[i] != 0;
    if (found)
        self->found = true;
}

asz_status asz_floats_any(const asz_setting *setting, const float *values, int64_t count, bool *not_zero) {
    pass work = {.run = search, .plane = values};
    const asz_status status = run_over(pool_of(setting), count, &work);
    *not_zero = work.found;
    return status;
}

static void add(pass *self, int64_t part, int64_t first, int64_t end) {
    (void)part;
    const float share = self->share;
    for (int64_t i = first; i < end; i++)
        self->out[i] += share * self->plane[i];
}

static void start(pass *self, int64_t part, int64_t first, int64_t end) {
    clear(self, part, first, end);
    add(self, part, first, end);
}

asz_status asz_pixels_gather(const asz_setting *setting, const float *plane, double share, bool first,
                             float *sum) {
    return run(setting,
               &(pass){.run = first ? start : add, .plane = plane, .share = (float)share, .out = sum});
}

static void divide(pass *self, int64_t part, int64_t first, int64_t end) {
    (void)part;
    for (int64_t i = first; i < end; i++)
        self->out[i] = self->plane[i] / (self->divisor[i] != 0 ? self->divisor[i] : INFINITY);
}

asz_status asz_pixels_divide(const asz_setting *setting, const float *plane, const float *divisor,
                             float *out) {
    return run(setting, &(pass){.run = divide, .plane = plane, .divisor = divisor, .out = out});
}

static void add_totals(asz_pixel_totals *totals, asz_pixel_totals more) {
    totals->peak = more.peak > totals->peak ? more.peak : totals->peak;
    totals->sum += more.sum;
    totals->squares += more.squares;
}

static void measure(pass *self, int64_t part, int64_t first, int64_t end) {
    double peaks[LANES] = {0}, sums[LANES] = {0}, squares[LANES] = {0};
    for (; first + LANES <= end; first += LANES)
        for (int lane = 0; lane < LANES; lane++) {
            const double value = self->plane[first + lane];
            peaks[lane] = fabs(value) > peaks[lane] ? fabs(value) : peaks[lane];
            sums[lane] += value;
            squares[lane] += value * value;
        }
    asz_pixel_totals totals = {0};
    for (int lane = 0; lane < LANES; lane++)
        add_totals(&totals, (asz_pixel_totals){peaks[lane], sums[lane], squares[lane]});
    for (; first < end; first++) {
        const double value = self->plane[first];
        add_totals(&totals, (asz_pixel_totals){fabs(value), value, value * value});
    }
    self->totals[part] = totals;
}

asz_status asz_pixels_measure(const asz_setting *setting, const float *plane, asz_pixel_totals *totals) {
    asz_pixel_totals parts[PARTS];
    ASZ_TRY(run(setting, &(pass){.run = measure, .plane = plane, .totals = parts}));
    for (int part = 0; part < PARTS; part++)
        add_totals(totals, parts[part]);
    return ASZ_OK;
}
