/* Major cycles. Stokes parameters that are not joined have a cleaner each, but share the passes over the
 * samples. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "synthesis/job/job.h"
#include "synthesis/job/options.h"
#include "synthesis/pixels.h"

/* Rises of the residual's root mean square over its lowest that mean divergence, if the peak rose too and
 * whatever it did. Cleaning inside a mask may raise it a little. */
static const double suspect_rise = 1.02, certain_rise = 1.5;

/* The planes that are cleaned together. */
typedef struct {
    asz_cleaner *cleaner;
    int first_plane, planes, cycles;
    bool going, added;
    asz_clean_end end;
    int64_t components, components_before;
    asz_pixel_totals lowest;
} group;

typedef struct {
    asz_synthesis_job *job;
    group groups[4];
    int count;
    bool exact;              /* residuals are made again from the samples */
    asz_model_copies before; /* the models as they were before this cycle */
} cleaning;

static int64_t offset_of(const asz_synthesis_job *job, int plane) {
    return plane * asz_setting_pixels(&job->setting);
}

/* Scales and windows count in the beam of the longest baseline, as WSClean's do. */
static double beam_pixels(const asz_synthesis_job *job) {
    double longest = 0;
    for (int i = 0; i < job->band_count; i++)
        longest = fmax(longest, asz_store_longest_uv(asz_mapper_store(job->mapper), job->bands[i].band));
    return longest > 0 ? fmax(1 / longest, job->setting.options.weighting.taper) / job->setting.options.cell
                       : 1;
}

static asz_status open_group(asz_synthesis_job *job, group *self) {
    asz_memory list;
    ASZ_TRY(
        asz_host_alloc(&job->setting.images, job->band_count * (int64_t)sizeof(asz_clean_channel), &list));
    asz_clean_channel *channels = list.data;
    for (int i = 0; i < job->band_count; i++) {
        const asz_band_images *images = &job->bands[i];
        channels[i] =
            (asz_clean_channel){.frequency = job->observation.bands[images->band].frequency,
                                .weight = images->weights[0] > 0 ? images->weights[self->first_plane] : 0,
                                .psf = images->psf};
        for (int plane = 0; plane < self->planes; plane++) {
            channels[i].residuals[plane] = images->residual + offset_of(job, self->first_plane + plane);
            channels[i].models[plane] = images->model + offset_of(job, self->first_plane + plane);
        }
        self->going |= channels[i].weight > 0;
    }
    const asz_clean_images images = {.channels = channels,
                                     .channel_count = job->band_count,
                                     .polarisations = self->planes,
                                     .mask = job->mask.data,
                                     .beam_pixels = beam_pixels(job)};
    const asz_status status = self->going ? asz_cleaner_open(&job->setting, &images, &self->cleaner) : ASZ_OK;
    asz_host_free(&list);
    return status;
}

/* Each band counts by its weight. */
static asz_status measure(const asz_synthesis_job *job, const group *self, asz_pixel_totals *totals) {
    *totals = (asz_pixel_totals){0};
    double weight = 0;
    for (int i = 0; i < job->band_count; i++)
        for (int plane = self->first_plane; plane < self->first_plane + self->planes; plane++) {
            asz_pixel_totals own = {0};
            ASZ_TRY(asz_pixels_measure(&job->setting, job->bands[i].residual + offset_of(job, plane), &own));
            totals->peak += job->bands[i].weights[plane] * own.peak;
            totals->squares += job->bands[i].weights[plane] * own.squares;
            weight += job->bands[i].weights[plane];
        }
    totals->peak /= weight > 0 ? weight : 1;
    return ASZ_OK;
}

static asz_status copy_models(cleaning *self, const group *from, bool back) {
    const asz_synthesis_job *job = self->job;
    for (int i = 0; i < job->band_count; i++)
        for (int plane = from->first_plane; plane < from->first_plane + from->planes; plane++) {
            float *model = job->bands[i].model + offset_of(job, plane);
            const int64_t place = (int64_t)i * job->setting.planes + plane;
            ASZ_TRY(back ? asz_pixels_gather(&job->setting, asz_model_copies_plane(&self->before, place), 1,
                                             true, model)
                         : asz_model_copies_put(&self->before, place, model));
        }
    return ASZ_OK;
}

static asz_status run_minor_cycle(cleaning *self, group *turn) {
    asz_setting *setting = &self->job->setting;
    const int most_cycles = setting->options.clean.major_cycles;
    if (self->exact)
        ASZ_TRY(copy_models(self, turn, false));
    setting->progress.cycle = turn->cycles + 1;
    asz_setting_report(setting, ASZ_CLEANING, 0);
    asz_cycle_report report;
    ASZ_TRY(asz_cleaner_cycle(turn->cleaner, &report));
    turn->components_before = turn->components;
    turn->components = report.components;
    turn->added = report.added;
    turn->cycles += report.added;
    const bool spent = self->exact && most_cycles > 0 && turn->cycles >= most_cycles;
    turn->going = report.wants_more && !spent;
    turn->end = report.wants_more ? ASZ_REACHED_CYCLES : report.end;
    return ASZ_OK;
}

static asz_status map_all(asz_synthesis_job *job) {
    for (int i = 0; i < job->band_count; i++)
        ASZ_TRY(asz_job_map(job, &job->bands[i], true));
    return ASZ_OK;
}

static bool has_diverged(asz_pixel_totals now, asz_pixel_totals lowest) {
    const double rise = now.peak > lowest.peak ? suspect_rise : certain_rise;
    return !(now.squares <= rise * rise * lowest.squares);
}

/* Takes back a cycle that made the exact residual worse. */
static asz_status judge(cleaning *self, group *turn, bool *undone) {
    asz_pixel_totals now;
    ASZ_TRY(measure(self->job, turn, &now));
    if (!has_diverged(now, turn->lowest)) {
        self->job->setting.progress.peak = now.peak;
        turn->lowest.peak = fmin(turn->lowest.peak, now.peak);
        turn->lowest.squares = fmin(turn->lowest.squares, now.squares);
        return ASZ_OK;
    }
    asz_cleaner_undo(turn->cleaner);
    turn->components = turn->components_before;
    turn->cycles--;
    turn->going = false;
    turn->end = ASZ_DIVERGED;
    *undone = true;
    return copy_models(self, turn, true);
}

static asz_status run_major_cycle(cleaning *self, bool *going) {
    bool added = false, undone = false;
    for (group *turn = self->groups; turn < self->groups + self->count; turn++) {
        turn->added = false;
        if (turn->going)
            ASZ_TRY(run_minor_cycle(self, turn));
        added |= turn->added;
    }
    if (added && self->exact)
        ASZ_TRY(map_all(self->job));
    *going = false;
    for (group *turn = self->groups; turn < self->groups + self->count; turn++) {
        if (turn->added && self->exact)
            ASZ_TRY(judge(self, turn, &undone));
        *going |= turn->going;
    }
    return undone ? map_all(self->job) : ASZ_OK;
}

static asz_status deliver_sources(asz_synthesis_job *job, const asz_cleaner *cleaner) {
    const asz_sky_image heading = asz_products_heading(&job->setting, &job->observation, ASZ_ALL_CHANNELS);
    asz_component_list list = {.reference_frequency = heading.frequency};
    asz_setting_report(&job->setting, ASZ_WRITING, 0);
    if (cleaner != NULL)
        ASZ_TRY(asz_cleaner_components(cleaner, &list));
    const asz_status status = asz_products_put_sources(&job->products, &heading, &list);
    free(list.items);
    return status;
}

static void summarise(asz_synthesis_job *job, const group *self) {
    asz_synthesis_summary *summary = &job->summary;
    summary->components += self->components;
    summary->cycles = (int)asz_max(summary->cycles, self->cycles);
    summary->end = self->end > summary->end ? self->end : summary->end;
    if (self->end == ASZ_DIVERGED)
        asz_setting_warn(
            &job->setting,
            "the clean diverged, so the images are of the best model so far, with %lld components; "
            "a lower -mgain or -gain, or a mask, may go deeper",
            (long long)self->components);
}

static asz_status clean(cleaning *self) {
    asz_synthesis_job *job = self->job;
    asz_setting *setting = &job->setting;
    asz_setting_report(setting, ASZ_CLEANING, 0);
    if (self->exact)
        ASZ_TRY(asz_model_copies_open(setting, (int64_t)job->band_count * setting->planes, &self->before));
    const int planes = setting->planes / self->count;
    for (int i = 0; i < self->count; i++) {
        self->groups[i] = (group){.first_plane = i * planes, .planes = planes};
        ASZ_TRY(open_group(job, &self->groups[i]));
        if (self->exact)
            ASZ_TRY(measure(job, &self->groups[i], &self->groups[i].lowest));
    }
    for (bool going = true; going;) {
        ASZ_TRY(run_major_cycle(self, &going));
        ASZ_TRY(asz_scribes_wait(&job->products.scribes)); /* so that a full disk ends a long clean */
    }
    for (int i = 0; i < self->count; i++)
        summarise(job, &self->groups[i]);
    return setting->options.source_list ? deliver_sources(job, self->groups[0].cleaner) : ASZ_OK;
}

asz_status asz_job_clean(asz_synthesis_job *job) {
    const asz_synthesis_options *options = &job->setting.options;
    cleaning self = {.job = job,
                     .count = options->clean.join_polarisations ? 1 : job->setting.planes,
                     .exact = asz_has_major_cycles(options)};
    const asz_status status = clean(&self);
    for (int i = 0; i < self.count; i++)
        if (self.groups[i].cleaner != NULL)
            asz_cleaner_close(self.groups[i].cleaner);
    asz_model_copies_close(&self.before);
    return status;
}
