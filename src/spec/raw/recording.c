#include "spec/raw/recording.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/observer.h"
#include "spec/plan.h"

/* Headers round their numbers to as few as six digits. */
#define AGREEMENT 1e-4

static bool disagree(double a, double b) {
    return fabs(a - b) > AGREEMENT * fabs(b);
}

static void warn_of_disagreement(const asz_spec_recording *self, const asz_observer *observer) {
    const char *path = self->files[0].path;
    const double width = self->first.bandwidth / (double)self->first.input.channels;
    if (self->labels.channel_width != 0 && disagree(self->labels.channel_width, width))
        asz_warn(observer, "%s: CHAN_BW is %.9g MHz, but OBSBW, which is used, makes a channel %.9g MHz",
                 path, self->labels.channel_width, width);
    if (disagree(self->first.sample_time, 1e-6 / fabs(width)))
        asz_warn(observer, "%s: TBIN, which is used, is %.9g s, but OBSBW makes a sample %.9g s", path,
                 self->first.sample_time, 1e-6 / fabs(width));
}

static double start_mjd(const asz_spec_recording *self, const asz_observer *observer) {
    const int64_t step =
        self->index.advances ? self->index.step : asz_raw_stated_step(&self->first, &self->labels);
    return asz_raw_block_mjd(&self->first, step, self->files[0].path, observer);
}

static void describe(asz_spec_recording *self, const asz_observer *observer) {
    const asz_raw_header *first = &self->first;
    self->info = (asz_spec_info){
        .input = first->input,
        .stem = self->sequence.stem,
        .first_file = self->files[0].path,
        .files = self->sequence.files.count,
        .blocks = self->index.blocks,
        .lost_blocks = self->index.lost_blocks,
        .samples = self->index.blocks * (first->input.block_samples - first->input.overlap),
        .frequency = first->frequency,
        .bandwidth = first->bandwidth,
        .sample_time = first->sample_time,
        .start_mjd = start_mjd(self, observer),
        .right_ascension = self->labels.right_ascension,
        .declination = self->labels.declination,
        .source = self->labels.source,
        .telescope = self->labels.telescope,
        .beam = (int)self->labels.beam,
        .reference_beam = (int)self->labels.reference_beam,
    };
}

static asz_status fill(asz_spec_recording *self, const char *name, const asz_observer *observer) {
    ASZ_TRY(asz_raw_sequence_find(name, observer, &self->sequence));
    self->files = calloc((size_t)self->sequence.files.count, sizeof *self->files);
    if (self->files == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory for the list of its files", name);
    for (int64_t i = 0; i < self->sequence.files.count; i++)
        ASZ_TRY(asz_raw_file_look(self->sequence.files.paths[i], &self->files[i]));
    ASZ_TRY(asz_raw_scan(self, observer));
    ASZ_TRY(asz_raw_index_finish(&self->index, &self->first, observer));
    warn_of_disagreement(self, observer);
    describe(self, observer);
    return ASZ_OK;
}

asz_status asz_spec_recording_open(const char *name, const asz_observer *observer,
                                   asz_spec_recording **recording) {
    *recording = calloc(1, sizeof **recording);
    if (*recording == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory to open it", name);
    const asz_status status = fill(*recording, name, observer);
    if (status != ASZ_OK) {
        asz_spec_recording_close(*recording);
        *recording = NULL;
    }
    return status;
}

asz_status asz_raw_check_growth(const asz_spec_recording *recording) {
    const char *next = recording->sequence.next_file;
    const char *changed = next != NULL && access(next, F_OK) == 0 ? next : NULL;
    for (const asz_raw_file *file = recording->files; file < recording->files + recording->info.files;
         file++) {
        asz_raw_file now;
        if (asz_raw_file_look(file->path, &now) == ASZ_OK && now.bytes > file->bytes)
            changed = file->path;
    }
    if (changed != NULL)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is still being written, so the reduction would be incomplete",
                        changed);
    return ASZ_OK;
}

void asz_spec_recording_close(asz_spec_recording *recording) {
    if (recording == NULL)
        return;
    asz_raw_index_free(&recording->index);
    free(recording->files);
    asz_raw_sequence_free(&recording->sequence);
    free(recording);
}

const asz_spec_info *asz_spec_recording_info(const asz_spec_recording *recording) {
    return &recording->info;
}

asz_status asz_spec_recording_open_with(const char *name, const asz_spec_open_options *options,
                                        const asz_observer *observer, asz_spec_recording **recording) {
    (void)options;
    return asz_spec_recording_open(name, observer, recording);
}
