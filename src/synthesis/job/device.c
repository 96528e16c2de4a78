/* A rough model of what a job costs the CPU. Rates are for each second, on an H100's host. */
#include "synthesis/job/device.h"

#include <math.h>

#include "base/error.h"
#include "gpu/context.h"

static const double core_value_rate = 23e6, core_pixel_rate = 15e6; /* of the gridder, with usual layers */
static const double core_step_rate = 1e5;                           /* of minor cycles, which share badly */
static const double core_scale_rate = 2e6;                          /* of pixels in a multi-scale cycle */
static const double saved_share = 0.85;                             /* of the CPU's time, once the GPU runs */
static const double usual_cycles = 5, usual_most_steps = 1e5;

static double seconds_saved(const asz_synthesis_options *options, double values, int threads) {
    const asz_clean_options *clean = &options->clean;
    const double images = fmax(1, options->channels_out) * fmax(1, __builtin_popcount(options->stokes));
    const double pixels = images * (double)options->width * (double)options->height;
    const bool cleans = clean->iterations > 0;
    const double cycles = cleans && clean->major_gain > 0 && clean->major_gain < 1 ? usual_cycles : 0;
    const double calls = 1 + (cleans || options->make_psf) + 2 * cycles;
    double work = calls * (values / core_value_rate + pixels / core_pixel_rate);
    if (cleans && clean->multiscale)
        work += fmax(1, cycles) * pixels / core_scale_rate;
    const double steps = fmin((double)clean->iterations, usual_most_steps) * sqrt(images);
    return saved_share * (work / threads + steps / core_step_rate);
}

asz_status asz_setting_choose_device(asz_setting *setting, const asz_observation *observation) {
    double samples = 0;
    for (int i = 0; i < observation->stretch_count; i++) {
        const asz_stretch *stretch = &observation->stretches[i];
        samples += (double)stretch->file->windows[stretch->window].rows * (double)stretch->channels;
    }
    const double values = samples * (setting->options.aterm_config != NULL ? 4 : setting->planes);
    const int threads =
        asz_pool_threads(asz_context_pool(setting->context)) * asz_ranks_count(setting->ranks);
    double saved = seconds_saved(&setting->options, values, threads);
    ASZ_TRY(asz_ranks_reduce(setting->ranks, ASZ_MOST_DOUBLES, &saved, 1, ASZ_EVERY_RANK));
    setting->context = asz_context_for_job(setting->context, saved);
    setting->on_gpu = asz_context_may_take_gpu(setting->context);
    return ASZ_OK;
}
