/* 1 / k^2 is the integral of exp(-k^2 t) over t > 0, which is a product of one factor for each axis. Along an
 * open axis the factor is the transform of a Gaussian that is cut off at half the length. The integral is
 * taken by the trapezoidal rule in log t, which with these constants is right to about 1e-6. */
#include "maxwell/output/green.h"

#include <math.h>
#include <string.h>

#include "anysize/fft.h"
#include "base/error.h"
#include "base/sizes.h"

#define LOG_STEP 0.6
#define FIRST_TIME 1e-7 /* in squares of the finest spacing */
#define LAST_TIME 1e12  /* in squares of the longest side */
#define NARROW_TIME 2   /* in squared spacings: until then a Gaussian is narrower than the padding */
enum { LEAST_PADDING = 16 };

static bool has_small_factors(int length) {
    for (int factor = 2; factor <= 7; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

int asz_mx_green_length(const asz_mx_axis *axis) {
    if (!asz_mx_axis_is_open(axis))
        return asz_mx_axis_reflects(axis) && axis->points > 1 ? 2 * (axis->points - 1) : axis->points;
    /* The kernel is even, so its two longest lags may share a place. */
    int half = (int)asz_max(axis->points - 1, LEAST_PADDING);
    while (!has_small_factors(half))
        half++;
    return 2 * half;
}

typedef struct {
    int halves[3];
    int64_t first, planes; /* along x */
    double *factors[3];    /* each has room for its transform */
    double weight;
    double *spectrum;
} term;

static asz_status find_factor(asz_context *context, const asz_mx_axis *axis, double time, double *factor) {
    const int64_t length = asz_mx_green_length(axis);
    const double spread = time / (axis->spacing * axis->spacing);
    if (!asz_mx_axis_is_open(axis) || spread < NARROW_TIME) {
        for (int64_t k = 0; k <= length / 2; k++)
            factor[k] = exp(-spread * pow(2 * M_PI * (double)k / (double)length, 2));
        return ASZ_OK;
    }
    for (int64_t i = 0; i < length; i++)
        factor[i] = exp(-pow((double)asz_min(i, length - i), 2) / (4 * spread)) / sqrt(4 * M_PI * spread);
    const asz_fft_options options = {.rank = 1,
                                     .shape = &length,
                                     .kind = ASZ_RFFT,
                                     .double_precision = true,
                                     .in_place = true,
                                     .engine = ASZ_ENGINE_CPU};
    ASZ_TRY(asz_fft(context, &options, factor, factor, NULL));
    for (int64_t k = 0; k <= length / 2; k++)
        factor[k] = factor[2 * k];
    return ASZ_OK;
}

static asz_status add_to_plane(void *shared, int64_t kx, int worker) {
    (void)worker;
    const term *self = shared;
    for (int kz = 0; kz < self->halves[2]; kz++) {
        double *restrict row = self->spectrum + (kx * self->halves[2] + kz) * self->halves[1];
        const double factor = self->weight * self->factors[0][self->first + kx] * self->factors[2][kz];
        for (int ky = 0; ky < self->halves[1]; ky++)
            row[ky] += factor * self->factors[1][ky];
    }
    return ASZ_OK;
}

static asz_status integrate(const asz_mx_solver *solver, term *self) {
    const asz_mx_axis *axes = solver->stored.axes;
    double finest = INFINITY, longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        finest = fmin(finest, axes[axis].spacing);
        longest = fmax(longest, axes[axis].spacing * axes[axis].points);
    }
    asz_pool *pool = asz_context_pool(solver->context);
    const int terms = (int)((log(LAST_TIME / FIRST_TIME) + 2 * (log(longest) - log(finest))) / LOG_STEP);
    for (int i = 0; i < terms; i++) {
        const double time = FIRST_TIME * finest * finest * exp(i * LOG_STEP);
        for (int axis = 0; axis < 3; axis++)
            ASZ_TRY(find_factor(solver->context, &axes[axis], time, self->factors[axis]));
        self->weight = LOG_STEP * time;
        ASZ_TRY(asz_parallel_for(pool, self->planes, asz_pool_threads(pool), add_to_plane, self));
    }
    /* With images the potential is fixed only up to a constant, for which the integral has no limit. */
    if (self->first == 0 &&
        (!asz_mx_axis_is_open(&axes[0]) || !asz_mx_axis_is_open(&axes[1]) || !asz_mx_axis_is_open(&axes[2])))
        self->spectrum[0] = 0;
    return ASZ_OK;
}

asz_status asz_mx_green_spectrum(const asz_mx_solver *solver, int64_t first, int64_t end, double *spectrum) {
    term self = {.first = first, .planes = end - first, .spectrum = spectrum};
    if (first == end)
        return ASZ_OK;
    int64_t room = 0;
    for (int axis = 0; axis < 3; axis++) {
        self.halves[axis] = asz_mx_green_length(&solver->stored.axes[axis]) / 2 + 1;
        room = asz_max(room, 2 * (int64_t)self.halves[axis]);
    }
    memset(spectrum, 0, sizeof(double) * self.planes * self.halves[1] * self.halves[2]);
    asz_memory factors = {0};
    ASZ_TRY(asz_host_alloc(asz_mx_engine_host(solver->engine), 3 * room * (int64_t)sizeof(double), &factors));
    for (int axis = 0; axis < 3; axis++)
        self.factors[axis] = (double *)factors.data + axis * room;
    const asz_status status = integrate(solver, &self);
    asz_host_free(&factors);
    return status;
}
