#include "synthesis/mapper/optics.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "image/driver.h"
#include "synthesis/mapper/feeds.h"
#include "synthesis/mapper/parts.h"

enum { MOST_GROWTH = 8, LEAST_PIXELS_FOR_SLABS = 1 << 16 };

/* Misfits, in radians or relative to the gains: one to tell of, and one that filtering may not cause. */
static const double notable_misfit = 1e-3, ruinous_misfit = 0.2;

/* Screens are filtered rather than pass this, which leaves room for epochs that prove rougher. */
static const double most_cycles = 6;

/* On an imager of one sample, which is quick to plan, with the steepest terms. */
static asz_status find_cycles(asz_optics *optics) {
    const asz_aterms *aterms = optics->aterms;
    const asz_stretch *stretch = aterms->observation->stretches;
    asz_sample_block block = {stretch,
                              .rows = 1,
                              .channels = 1,
                              .frequencies = &aterms->lowest_frequency,
                              .uvw = (double[3]){0},
                              .stations = (int32_t[2]){0},
                              .times = &aterms->epochs[aterms->survey.steepest_epoch]};
    asz_feed_mixture_for(&stretch->file->windows[stretch->window], optics->setting->options.stokes, true,
                         &block);
    optics->cycles = fmin(fmax(ceil(4 * aterms->survey.steepest / M_PI), 1) / 4, 1e3);
    asz_part part = {.rows = 1, .first_slot = aterms->survey.steepest_epoch, .slots = 1};
    const asz_status status = asz_part_open(optics, &block, &part);
    asz_part_close(&part);
    return status;
}

static asz_status fit(asz_optics *optics, int terms) {
    ASZ_TRY(asz_aterms_fit(optics->aterms, terms));
    return find_cycles(optics);
}

static asz_status fit_until_smooth(asz_optics *optics) {
    const asz_aterm_survey *survey = &optics->aterms->survey;
    int best = ASZ_MOST_SCREEN_TERMS;
    asz_status status = fit(optics, best);
    const double allowed = fmax(2 * survey->misfit, ruinous_misfit);
    for (int terms = best * 3 / 4;
         terms >= 2 && (status == ASZ_BAD_ARGUMENT || (status == ASZ_OK && optics->cycles > most_cycles));
         terms = terms * 3 / 4) {
        ASZ_TRY(asz_aterms_fit(optics->aterms, terms));
        if (survey->misfit > allowed)
            return fit(optics, best);
        best = terms;
        status = find_cycles(optics);
    }
    return status;
}

static asz_status open_aterms(asz_optics *optics, const asz_observation *observation, int64_t bytes) {
    asz_setting *setting = optics->setting;
    optics->aterms = malloc(sizeof *optics->aterms);
    if (optics->aterms == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the A-terms");
    ASZ_TRY(asz_aterms_open(setting, observation, bytes, optics->aterms));
    ASZ_TRY(asz_optics_take_device(optics));
    ASZ_TRY(fit_until_smooth(optics));
    const asz_aterm_survey *survey = &optics->aterms->survey;
    if (survey->misfit > notable_misfit && !setting->told_of_smoothing)
        asz_setting_warn(setting,
                         "%s is noisy or has fine detail, and was smoothed; that changes its A-terms by up "
                         "to %.2g%% (RMS)",
                         survey->worst_path, 100 * survey->misfit);
    setting->told_of_smoothing = true;
    return ASZ_OK;
}

asz_status asz_optics_open(asz_setting *setting, const asz_observation *observation, asz_optics *optics) {
    *optics = (asz_optics){
        .setting = setting, .observation = observation, .pool = asz_context_pool(setting->context)};
    asz_budgets all;
    asz_context_host_budgets(setting->context, &all);
    const bool has_terms = setting->options.aterm_config != NULL;
    /* The job's images are not yet touched, and so still look free. */
    const int64_t share = asz_min(all.host.limit, asz_budget_left(&setting->images) / 8 * 7) / 16;
    optics->sample_bytes = (has_terms ? 4 : 8) * share;
    optics->part_bytes = 4 * share;
    optics->kept.host = (asz_budget){"host", (has_terms ? 5 : 2) * share};
    return has_terms ? open_aterms(optics, observation, share) : ASZ_OK;
}

asz_status asz_optics_take_device(asz_optics *optics) {
    asz_setting *setting = optics->setting;
    if (optics->has_device)
        return ASZ_OK;
    asz_budgets all = {0};
    if (setting->on_gpu)
        ASZ_TRY(asz_context_budgets(setting->context, &all));
    setting->on_gpu = setting->on_gpu && asz_context_gpu(setting->context) != NULL;
    setting->mapping_device_bytes = all.device.limit / (setting->options.clean.iterations > 0 ? 2 : 1);
    optics->kept.device = (asz_budget){"device", setting->mapping_device_bytes / 2};
    asz_image_commons_open(setting->context, optics->part_bytes / 2, setting->mapping_device_bytes / 2,
                           &optics->commons);
    optics->has_device = true;
    return ASZ_OK;
}

/* With A-terms the samples cost far more than the transforms, and each rank finds its own smoothness. */
asz_status asz_optics_join_team(asz_optics *optics) {
    const asz_setting *setting = optics->setting;
    if (asz_ranks_count(setting->team) == 1 || optics->aterms != NULL ||
        asz_setting_pixels(setting) < LEAST_PIXELS_FOR_SLABS)
        return ASZ_OK;
    const int vector_bytes = asz_image_cpu_machine(setting->context).vector_bytes;
    int64_t votes[] = {setting->on_gpu, vector_bytes, -vector_bytes};
    ASZ_TRY(asz_ranks_vote(setting->team, votes, ASZ_COUNT_OF(votes)));
    if (votes[0] == 0 && votes[1] == -votes[2])
        optics->commons.ranks = setting->team;
    return ASZ_OK;
}

asz_status asz_optics_match(const asz_optics *optics, int64_t *count) {
    return asz_ranks_vote(optics->commons.ranks, count, 1);
}

void asz_optics_close(asz_optics *optics) {
    if (optics->aterms != NULL)
        asz_aterms_close(optics->aterms);
    free(optics->aterms);
    asz_image_commons_close(&optics->commons);
}

/* On a GPU, compiling takes far longer than the best plan would save, so an imager follows the last one
 * unless that was much smaller. */
asz_status asz_optics_open_imager(asz_optics *optics, const asz_imager_options *options,
                                  asz_imager **imager) {
    asz_context *context = optics->setting->context;
    asz_precedent *last = &optics->precedents[options->station_count > 0];
    const int64_t samples = options->rows * options->channels;
    if (optics->setting->on_gpu && last->samples > samples / MOST_GROWTH) {
        const asz_status status =
            asz_imager_open_sharing(context, options, &last->method, &optics->commons, imager);
        if (status != ASZ_BAD_ARGUMENT)
            return status;
    }
    ASZ_TRY(asz_imager_open_sharing(context, options, NULL, &optics->commons, imager));
    const asz_image_method *method = &asz_imager_plan_of(*imager)->method;
    if (asz_imager_summary_of(*imager).gridded > 1)
        *last = (asz_precedent){{method->arithmetic, method->nodes, {method->grid[0], method->grid[1]}},
                                asz_imager_summary_of(*imager).gridded};
    return ASZ_OK;
}
