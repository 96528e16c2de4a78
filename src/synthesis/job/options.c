#include "synthesis/job/options.h"

#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/machine.h"
#include "base/paths.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "synthesis/clean/cleaner.h"

enum { ALL_STOKES = ASZ_STOKES_I | ASZ_STOKES_Q | ASZ_STOKES_U | ASZ_STOKES_V, MOST_BANDS = 1 << 16 };

#define REFUSE_IF(condition, ...) ASZ_TRY((condition) ? ASZ_FAIL(ASZ_BAD_ARGUMENT, __VA_ARGS__) : ASZ_OK)

static asz_status check_size(const asz_synthesis_options *options) {
    REFUSE_IF(options->width < 0 || options->height < 0 || options->width > ASZ_MOST_IMAGE_SIDE ||
                  options->height > ASZ_MOST_IMAGE_SIDE,
              "an image of %" PRId64 " x %" PRId64 " pixels is past the limit: a side has 1 to %d",
              options->width, options->height, ASZ_MOST_IMAGE_SIDE);
    return ASZ_OK;
}

static asz_status check_numbers(const asz_synthesis_options *options) {
    const asz_clean_options *clean = &options->clean;
    const struct {
        const char *name;
        double value, most;
    } numbers[] = {
        {"the cell (-scale)", options->cell, 1},
        {"-channels-out", options->channels_out, MOST_BANDS},
        {"the accuracy", options->accuracy, 1},
        {"the taper", options->weighting.taper, INFINITY},
        {"the rank filter's window", options->weighting.rank_window, INFINITY},
        {"the beam's major axis", options->beam.major, M_PI},
        {"the beam's minor axis", options->beam.minor, M_PI},
        {"-niter", (double)clean->iterations, INFINITY},
        {"-gain", clean->gain, 1},
        {"-mgain", clean->major_gain, 1},
        {"-threshold", clean->threshold, INFINITY},
        {"-auto-threshold", clean->auto_threshold, INFINITY},
        {"-auto-mask", clean->auto_mask, INFINITY},
        {"-local-rms-window", clean->rms_window, INFINITY},
        {"the share of a side that is border", clean->border, 0.5},
        {"the number of scales", clean->scale_count, INFINITY},
        {"-multiscale-max-scales", clean->most_scales, INFINITY},
        {"-multiscale-scale-bias", clean->scale_bias, INFINITY},
        {"-multiscale-gain", clean->scale_gain, 1},
        {"-fit-spectral-pol", clean->spectral_terms, ASZ_MOST_SPECTRAL_TERMS},
        {"-deconvolution-channels", clean->cleaned_channels, MOST_BANDS},
    };
    for (int i = 0; i < ASZ_COUNT_OF(numbers); i++) {
        REFUSE_IF(!isfinite(numbers[i].value) || numbers[i].value < 0,
                  "%s must be finite and not negative, not %g", numbers[i].name, numbers[i].value);
        REFUSE_IF(numbers[i].value > numbers[i].most, "%s can be at most %g, not %g", numbers[i].name,
                  numbers[i].most, numbers[i].value);
    }
    REFUSE_IF(!isfinite(options->beam.angle), "the beam's angle is not finite");
    REFUSE_IF(!isfinite(options->weighting.robustness), "Briggs's robustness is not finite");
    REFUSE_IF(isnan(options->weighting.rank_filter), "the rank filter's level is not a number");
    REFUSE_IF(clean->scale_count > 0 && clean->scales == NULL, "the list of scales is null");
    for (int i = 0; i < clean->scale_count; i++)
        REFUSE_IF(!isfinite(clean->scales[i]) || clean->scales[i] < 0, "a scale cannot be %g pixels",
                  clean->scales[i]);
    return ASZ_OK;
}

static asz_status check_choices(const asz_synthesis_options *options) {
    const asz_selection *selection = &options->selection;
    REFUSE_IF(selection->path_count <= 0 || selection->paths == NULL, "no file of visibilities was given");
    for (int i = 0; i < selection->path_count; i++)
        REFUSE_IF(selection->paths[i] == NULL, "path %d is null", i);
    REFUSE_IF(options->name != NULL && options->name[0] == '\0', "the images' name is empty");
    REFUSE_IF(options->stokes > ALL_STOKES, "%u is not a set of Stokes parameters", options->stokes);
    REFUSE_IF((unsigned)options->weighting.scheme > ASZ_BRIGGS, "%d is not a scheme of weighting",
              (int)options->weighting.scheme);
    return ASZ_OK;
}

static void fill(double *value, double usual) {
    *value = *value != 0 ? *value : usual;
}

static void fill_count(int *value, int usual) {
    *value = *value != 0 ? *value : usual;
}

static void fill_defaults(asz_synthesis_options *options) {
    asz_clean_options *clean = &options->clean;
    asz_weighting *weighting = &options->weighting;
    options->width = options->width != 0 ? options->width : options->height;
    options->height = options->height != 0 ? options->height : options->width;
    options->stokes = options->stokes != 0 ? options->stokes : ASZ_STOKES_I;
    fill_count(&options->channels_out, 1);
    fill(&options->accuracy, 1e-4);
    fill(&options->beam.minor, options->beam.major);
    fill(&weighting->rank_filter, 3);
    fill_count(&weighting->rank_window, 16);
    if (weighting->joint == ASZ_BY_DEFAULT)
        weighting->joint = clean->join_channels ? ASZ_YES : ASZ_NO;
    fill_count(&clean->major_cycles, 20);
    fill(&clean->gain, 0.1);
    fill(&clean->major_gain, 1);
    fill(&clean->rms_window, 25);
    fill(&clean->scale_bias, 0.6);
    fill(&clean->scale_gain, 0.2);
    fill_count(&clean->cleaned_channels, options->channels_out);
}

static asz_status check_agreement(const asz_synthesis_options *options) {
    const asz_clean_options *clean = &options->clean;
    const bool apart = options->channels_out > 1 && !clean->join_channels;
    REFUSE_IF(options->beam.minor > options->beam.major,
              "the beam's minor axis is longer than its major axis");
    REFUSE_IF(options->resume && options->name == NULL, "-continue needs the name of the earlier images");
    REFUSE_IF(options->psf_only && options->resume, "-make-psf-only contradicts -continue");
    REFUSE_IF(clean->no_negative && clean->stop_at_negative, "-no-negative contradicts -stop-negative");
    REFUSE_IF(clean->auto_mask > 0 && clean->auto_mask < clean->auto_threshold,
              "-auto-mask %g is below -auto-threshold %g, so the mask would never be used", clean->auto_mask,
              clean->auto_threshold);
    REFUSE_IF(apart && clean->spectral_terms > 0, "-fit-spectral-pol needs -join-channels");
    REFUSE_IF(clean->cleaned_channels > options->channels_out,
              "-deconvolution-channels %d is more than -channels-out %d", clean->cleaned_channels,
              options->channels_out);
    REFUSE_IF(clean->cleaned_channels < options->channels_out && clean->spectral_terms == 0,
              "-deconvolution-channels needs -join-channels and -fit-spectral-pol");
    if (!options->source_list)
        return ASZ_OK;
    REFUSE_IF(options->name == NULL, "-save-source-list needs a name for its file");
    REFUSE_IF(clean->iterations == 0, "-save-source-list needs a clean, and so -niter");
    REFUSE_IF((options->stokes & ASZ_STOKES_I) == 0, "-save-source-list needs Stokes I");
    REFUSE_IF(apart, "-save-source-list with several output channels needs -join-channels");
    return ASZ_OK;
}

asz_status asz_setting_begin(asz_context *context, const asz_synthesis_options *options,
                             const asz_synthesis_observer *observer, char folder[PATH_MAX],
                             asz_setting *setting) {
    REFUSE_IF(context == NULL || options == NULL, "the context or the options are null");
    ASZ_TRY(check_choices(options));
    ASZ_TRY(check_size(options));
    ASZ_TRY(check_numbers(options));
    *setting = (asz_setting){.context = context, .options = *options};
    if (observer != NULL && asz_ranks_leads(asz_context_ranks(context)))
        setting->observer = *observer;
    asz_synthesis_options *own = &setting->options;
    fill_defaults(own);
    if (own->psf_only) { /* as a flag added to a pipeline's usual call */
        own->clean.iterations = 0;
        own->source_list = false;
    }
    ASZ_TRY(check_agreement(own));
    if (own->scratch_folder == NULL) {
        ASZ_TRY(asz_path_folder(own->name != NULL ? own->name : "", folder));
        own->scratch_folder = folder;
    }
    setting->ranks = setting->team = asz_context_ranks(context);
    setting->end_band = own->channels_out;
    setting->planes = __builtin_popcount(own->stokes);
    setting->images = (asz_budget){.place = "host", .limit = asz_free_host_memory("")};
    asz_setting_report(setting, ASZ_READING, 0);
    return ASZ_OK;
}

asz_status asz_setting_suggest_geometry(asz_setting *setting, const asz_observation *observation) {
    asz_synthesis_options *options = &setting->options;
    if (options->width > 0 && options->cell > 0)
        return ASZ_OK;
    asz_visibility_facts facts;
    ASZ_TRY(asz_observation_describe(setting->context, observation, &facts));
    if (!(facts.cell > 0) || facts.side <= 0)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "the selection has no baseline from which to suggest a size and a cell");
    fill(&options->cell, facts.cell);
    if (options->width == 0) {
        /* The suggested field, in the caller's cells. */
        const double side = fmin((double)facts.side * (facts.cell / options->cell), 1e15);
        options->width = options->height = asz_max(2 * llround(side / 2), 32);
    }
    return check_size(options);
}

void asz_setting_summarise(asz_setting *setting, asz_synthesis_summary *summary) {
    asz_setting_report(setting, ASZ_WRITING, 1);
    summary->width = setting->options.width;
    summary->height = setting->options.height;
    summary->cell = setting->options.cell;
    summary->device = setting->on_gpu ? ASZ_DEVICE_GPU : ASZ_DEVICE_CPU;
    for (int stage = 0; stage < ASZ_STAGES; stage++)
        summary->seconds[stage] = setting->seconds[stage];
}

unsigned asz_setting_stokes(const asz_setting *setting, int plane) {
    unsigned rest = setting->options.stokes;
    for (; plane > 0; plane--)
        rest &= rest - 1;
    return rest & -rest;
}
