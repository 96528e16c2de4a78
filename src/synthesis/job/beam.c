#include "synthesis/job/beam.h"

#include <math.h>
#include <stddef.h>

#include "base/sizes.h"

static const double exponent_at_width = 4 * M_LN2;
static const double narrowest_lobe = 1.5; /* pixels; the neighbours of a narrower one show only side lobes */
static const double box_widths = 2.5;     /* beyond which the Gaussian has no say */
enum { MOST_SAMPLES_ACROSS = 64, MOST_STEPS = 60, MOST_HALVINGS = 12 };

asz_gaussian asz_beam_in_pixels(asz_beam beam, double cell) {
    const double along = exponent_at_width * pow(cell / beam.major, 2);
    const double across = exponent_at_width * pow(cell / beam.minor, 2);
    const double x = -sin(beam.angle), y = cos(beam.angle); /* east is to the left */
    return (asz_gaussian){.xx = along * x * x + across * y * y,
                          .xy = 2 * (along - across) * x * y,
                          .yy = along * y * y + across * x * x};
}

/* In pixels. The major axis is not finite unless it falls off in every direction. */
static asz_beam shape_of(asz_gaussian g) {
    const double mean = (g.xx + g.yy) / 2, spread = hypot(g.xx - g.yy, g.xy) / 2;
    return (asz_beam){.major = sqrt(exponent_at_width / (mean - spread)),
                      .minor = sqrt(exponent_at_width / (mean + spread)),
                      .angle = atan2(g.xy, g.xx - g.yy) / 2};
}

typedef struct {
    const float *middle;
    int64_t width, room_x, room_y;
    bool circular;
} lobe;

/* The distance along an axis at which the PSF falls to a half, or the image ends. */
static double half_width(const float *middle, int64_t stride, int64_t room) {
    for (int64_t i = 1; i <= room; i++) {
        const double before = middle[(i - 1) * stride], here = middle[i * stride];
        if (here < middle[0] / 2)
            return (double)i - (middle[0] / 2 - here) / (before - here);
    }
    return (double)room;
}

/* The normal equations for a change of xx, xy and yy. */
typedef struct {
    double matrix[3][3], right[3], misfit;
} equations;

/* Over the box that suits `frame`, so that two misfits can be compared. The PSF is even, so half serves. */
static equations equations_at(const lobe *psf, asz_beam frame, asz_gaussian g) {
    const double reach = ceil(box_widths * frame.major);
    const int64_t reach_x = (int64_t)fmin(reach, (double)psf->room_x);
    const int64_t reach_y = (int64_t)fmin(reach, (double)psf->room_y);
    const int64_t step = asz_max(1, (int64_t)fmin(reach / MOST_SAMPLES_ACROSS, frame.minor / 4));
    equations sums = {0};
    for (int64_t y = 0; y <= reach_y; y += step)
        for (int64_t x = y > 0 ? -reach_x / step * step : step; x <= reach_x; x += step) {
            const double powers[3] = {(double)(x * x), (double)(x * y), (double)(y * y)};
            const double exponent = g.xx * powers[0] + g.xy * powers[1] + g.yy * powers[2];
            const double value = exponent < 40 ? exp(-exponent) : 0;
            const double excess = value - psf->middle[y * psf->width + x] / psf->middle[0];
            sums.misfit += excess * excess;
            for (int i = 0; i < 3 && value > 0; i++) {
                sums.right[i] += excess * value * powers[i];
                for (int j = 0; j < 3; j++)
                    sums.matrix[i][j] += value * value * powers[i] * powers[j];
            }
        }
    return sums;
}

static double determinant(const double *a, const double *b, const double *c) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

static asz_gaussian solve(const equations *sums, bool circular) {
    const double *a = sums->matrix[0], *b = sums->matrix[1], *c = sums->matrix[2], *right = sums->right;
    if (circular) {
        const double change = (right[0] + right[2]) / (a[0] + 2 * a[2] + c[2]);
        return (asz_gaussian){.xx = change, .yy = change};
    }
    const double whole = determinant(a, b, c);
    return (asz_gaussian){determinant(right, b, c) / whole, determinant(a, right, c) / whole,
                          determinant(a, b, right) / whole};
}

/* One step of Gauss and Newton, shortened until it helps. False once the fit has settled. */
static bool improve(const lobe *psf, asz_gaussian *g) {
    const asz_beam now = shape_of(*g);
    const equations sums = equations_at(psf, now, *g);
    const asz_gaussian change = solve(&sums, psf->circular);
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        const double part = ldexp(1, -halvings);
        const asz_gaussian tried = {g->xx + part * change.xx, g->xy + part * change.xy,
                                    g->yy + part * change.yy};
        const asz_beam next = shape_of(tried);
        if (next.major < 2 * now.major && equations_at(psf, now, tried).misfit < sums.misfit) {
            *g = tried;
            return fabs(next.major / now.major - 1) + fabs(next.minor / now.minor - 1) > 1e-5;
        }
    }
    return false;
}

bool asz_beam_fit(const asz_setting *setting, const float *psf, asz_beam *beam) {
    const asz_synthesis_options *options = &setting->options;
    const int64_t width = options->width, height = options->height;
    const lobe main_lobe = {.middle = psf + height / 2 * width + width / 2,
                            .width = width,
                            .room_x = (width - 1) / 2,
                            .room_y = (height - 1) / 2,
                            .circular = options->circular_beam};
    if (!(main_lobe.middle[0] > 0) || main_lobe.room_x < 1 || main_lobe.room_y < 1)
        return false;
    asz_gaussian g = {.xx = M_LN2 / pow(half_width(main_lobe.middle, 1, main_lobe.room_x), 2),
                      .yy = M_LN2 / pow(half_width(main_lobe.middle, width, main_lobe.room_y), 2)};
    if (main_lobe.circular)
        g.xx = g.yy = sqrt(g.xx * g.yy);
    const double widest = 4 * (double)asz_max(width, height);
    for (int steps = 0; steps < MOST_STEPS && shape_of(g).major < widest && improve(&main_lobe, &g);)
        steps++;
    const asz_beam found = shape_of(g);
    *beam = (asz_beam){found.major * options->cell, found.minor * options->cell, found.angle};
    return found.minor >= narrowest_lobe && found.major < widest;
}

asz_beam asz_beam_choose(const asz_setting *setting, const float *psf, double longest_uv, bool *warned) {
    const asz_synthesis_options *options = &setting->options;
    asz_beam beam = options->beam;
    if (beam.major > 0)
        return options->circular_beam ? (asz_beam){.major = beam.major, .minor = beam.major} : beam;
    if (psf == NULL)
        return (asz_beam){0};
    beam = (asz_beam){0};
    if (asz_beam_fit(setting, psf, &beam))
        return beam;
    const double width = longest_uv > 0 ? fmax(1 / longest_uv, options->cell) : options->cell;
    const bool narrow = beam.minor < narrowest_lobe * options->cell;
    if (!*warned)
        asz_setting_warn(setting,
                         ASZ_UNFIT_PSF " %s to fit, so the beam is a circle of %.3g arcsec, from the "
                                       "longest baseline; use a %s -scale",
                         narrow ? "narrow for the pixels" : "wide for the image", width * 180 / M_PI * 3600,
                         narrow ? "smaller" : "larger");
    *warned = true;
    return (asz_beam){.major = width, .minor = width};
}
