#include "synthesis/mapper/aterms/aterms.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/machine.h"
#include "base/sizes.h"
#include "gpu/context.h"

static int64_t frames_in(const asz_screen_file *file) {
    return file->times.length * file->frequencies.length;
}

static asz_status open_correction(asz_aterms *self, const asz_parset_entry *entry,
                                  asz_correction *correction) {
    correction->files = calloc((size_t)entry->images.count, sizeof *correction->files);
    correction->frames = (asz_screen_frame **)calloc((size_t)entry->images.count, sizeof(void *));
    if (correction->files == NULL || correction->frames == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of screens");
    for (int64_t i = 0; i < entry->images.count; i++) {
        asz_screen_file *file = &correction->files[correction->file_count++];
        ASZ_TRY(
            asz_screen_file_open(self->setting, self->observation, entry->images.paths[i], entry->tec, file));
        correction->frames[i] = calloc((size_t)frames_in(file), sizeof(asz_screen_frame));
        if (correction->frames[i] == NULL)
            return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of screens");
    }
    self->has_gains = self->has_gains || !entry->tec;
    return ASZ_OK;
}

static const double *frequencies_of(const asz_stretch *stretch) {
    return stretch->file->windows[stretch->window].frequencies + stretch->first_channel;
}

asz_status asz_aterms_open(const asz_setting *setting, const asz_observation *observation, int64_t bytes,
                           asz_aterms *aterms) {
    *aterms = (asz_aterms){setting,
                           observation,
                           asz_context_pool(setting->context),
                           {"host", bytes},
                           {"host", asz_free_host_memory("")},
                           .lowest_frequency = INFINITY};
    for (int i = 0; i < observation->stretch_count; i++) {
        const asz_stretch *stretch = &observation->stretches[i];
        aterms->stations = (int)asz_max(aterms->stations, stretch->file->station_count);
        for (int64_t channel = 0; channel < stretch->channels; channel++)
            aterms->lowest_frequency = fmin(aterms->lowest_frequency, frequencies_of(stretch)[channel]);
    }
    ASZ_TRY(
        asz_parset_read(asz_context_pool(setting->context), setting->options.aterm_config, &aterms->parset));
    for (int i = 0; i < aterms->parset.count; i++)
        ASZ_TRY(open_correction(aterms, &aterms->parset.entries[i], &aterms->corrections[i]));
    return asz_aterms_find_epochs(aterms);
}

static void forget_frames(asz_correction *correction) {
    asz_host_free(&correction->spare.values);
    for (int64_t file = 0; file < correction->file_count && correction->frames[file] != NULL; file++)
        for (int64_t i = 0; i < frames_in(&correction->files[file]); i++)
            asz_host_free(&correction->frames[file][i].values);
}

void asz_aterms_close(asz_aterms *aterms) {
    for (asz_correction *each = aterms->corrections; each < aterms->corrections + aterms->parset.count;
         each++) {
        forget_frames(each);
        for (int64_t file = 0; file < each->file_count; file++) {
            asz_screen_file_close(&each->files[file]);
            free(each->frames[file]);
        }
        free(each->files);
        free((void *)each->frames);
    }
    asz_parset_free(&aterms->parset);
    free(aterms->epochs);
}

asz_status asz_aterms_frame(asz_aterms *aterms, int correction, int64_t epoch, double frequency,
                            const asz_screen_frame **frame) {
    asz_correction *own = &aterms->corrections[correction];
    const asz_screen_moment moment = asz_correction_nearest(own, aterms->epochs[epoch]);
    const asz_screen_file *file = &own->files[moment.file];
    const asz_screen_frame wanted = {file, moment.time, asz_nearest_on_axis(&file->frequencies, frequency)};
    asz_screen_frame *home =
        &own->frames[moment.file][wanted.time * file->frequencies.length + wanted.frequency];
    const int64_t bytes = asz_screen_frame_bytes(file);
    const bool keeps = home->values.data != NULL || bytes <= asz_budget_left(&aterms->kept);
    if (!keeps)
        home = &own->spare;
    *frame = home;
    if (home->values.data != NULL && home->file == file && home->time == wanted.time &&
        home->frequency == wanted.frequency)
        return ASZ_OK;
    asz_host_free(&home->values);
    *home = wanted;
    ASZ_TRY(asz_host_alloc(keeps ? &aterms->kept : &aterms->passing, bytes, &home->values));
    const asz_status status = asz_screen_frame_fit(aterms->pool, &aterms->passing, aterms->terms, home);
    if (status != ASZ_OK)
        asz_host_free(&home->values);
    return status;
}

/* Raises `most` to the frames of one correction in one epoch. */
static asz_status survey_frames(asz_aterms *self, int correction, int64_t epoch, asz_aterm_survey *most) {
    for (int i = 0; i < self->observation->stretch_count; i++) {
        const asz_stretch *stretch = &self->observation->stretches[i];
        const asz_screen_frame *frame = NULL;
        for (int64_t channel = 0; channel < stretch->channels; channel++) {
            const double frequency = frequencies_of(stretch)[channel];
            if (frame == NULL ||
                frame->frequency != asz_nearest_on_axis(&frame->file->frequencies, frequency))
                ASZ_TRY(asz_aterms_frame(self, correction, epoch, frequency, &frame));
            const double scale = frame->file->tec ? -ASZ_TEC_PHASE / frequency : 1;
            if (scale * frame->misfit > self->survey.misfit) {
                self->survey.misfit = scale * frame->misfit;
                self->survey.worst_path = frame->file->cube.path;
            }
            most->steepest = fmax(most->steepest, scale * frame->steepest);
            most->largest_tec = fmax(most->largest_tec, frame->file->tec ? frame->largest : 0);
        }
    }
    return ASZ_OK;
}

asz_status asz_aterms_fit(asz_aterms *aterms, int terms) {
    aterms->terms = terms;
    aterms->survey = (asz_aterm_survey){0};
    for (int i = 0; i < aterms->parset.count; i++)
        forget_frames(&aterms->corrections[i]);
    for (int64_t epoch = 0; epoch < aterms->epoch_count; epoch++) {
        double steepest = 0, tec = 0;
        for (int i = 0; i < aterms->parset.count; i++) {
            asz_aterm_survey most = {0};
            ASZ_TRY(survey_frames(aterms, i, epoch, &most));
            steepest += most.steepest;
            tec += most.largest_tec;
        }
        aterms->survey.largest_tec = fmax(aterms->survey.largest_tec, tec);
        if (steepest > aterms->survey.steepest) {
            aterms->survey.steepest = steepest;
            aterms->survey.steepest_epoch = epoch;
        }
    }
    return ASZ_OK;
}
