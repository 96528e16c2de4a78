#include "spec/raw/recording.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/machine.h"
#include "base/observer.h"
#include "base/sizes.h"

/* Headers round their numbers to as few as six digits. */
#define AGREEMENT 1e-4

#define LATEST_SAMPLE 0x1p60

static bool disagree(double a, double b) {
    return fabs(a - b) > AGREEMENT * fabs(b);
}

static void warn_of_disagreement(const asz_spec_recording *self, const asz_observer *observer) {
    const char *path = self->supply.first->path;
    const double width = self->first.bandwidth / (double)self->first.input.channels;
    if (self->labels.channel_width != 0 && disagree(self->labels.channel_width, width))
        asz_warn(observer, "%s: CHAN_BW is %.9g MHz, but OBSBW, which is used, makes a channel %.9g MHz",
                 path, self->labels.channel_width, width);
    if (disagree(self->first.sample_time, 1e-6 / fabs(width)))
        asz_warn(observer, "%s: TBIN, which is used, is %.9g s, but OBSBW makes a sample %.9g s", path,
                 self->first.sample_time, 1e-6 / fabs(width));
}

static double start_mjd(const asz_spec_recording *self, const asz_observer *observer) {
    asz_raw_header first = self->first;
    first.start_second += (double)self->range.first * first.sample_time;
    const int64_t step = self->index.step > 0 ? self->index.step : asz_raw_stated_step(&first, &self->labels);
    return asz_raw_block_mjd(&first, step, self->supply.first->path, observer);
}

static void describe(asz_spec_recording *self, const asz_observer *observer) {
    const asz_raw_header *first = &self->first;
    self->info = (asz_spec_info){
        .input = first->input,
        .stem = self->stem,
        .first_file = self->supply.first->path,
        .files = ASZ_SPEC_UNKNOWN,
        .blocks = ASZ_SPEC_UNKNOWN,
        .lost_blocks = ASZ_SPEC_UNKNOWN,
        .samples = ASZ_SPEC_UNKNOWN,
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

/* The nearest that is whole bytes. */
static int64_t samples_in(const asz_raw_header *first, double seconds) {
    const double unit = asz_spec_bytes(&first->input, 1) == 0 ? 2 : 1;
    return (int64_t)fmin(unit * round(seconds / first->sample_time / unit), LATEST_SAMPLE);
}

static asz_status choose_range(asz_spec_recording *self) {
    const double duration = self->options.duration;
    self->range = (asz_range){samples_in(&self->first, self->options.start),
                              duration > 0 ? samples_in(&self->first, duration) : (int64_t)LATEST_SAMPLE};
    if (self->range.count == 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s: a duration of %g s is less than a sample, which lasts %g s",
                        self->stem, duration, self->first.sample_time);
    return ASZ_OK;
}

asz_range asz_raw_blocks_of(const asz_spec_recording *recording, asz_range samples) {
    const int64_t each = asz_raw_new_samples(recording), start = recording->range.first + samples.first;
    return (asz_range){start / each, asz_ceil_div(start + samples.count, each) - start / each};
}

int64_t asz_raw_samples_before(const asz_spec_recording *recording, int64_t block) {
    const int64_t samples = asz_size_mul(block, asz_raw_new_samples(recording));
    return asz_clamp(samples - recording->range.first, 0, recording->range.count);
}

static asz_status finish_scan(asz_spec_recording *self, const asz_observer *observer) {
    self->scanned = true;
    if (self->index.whole_blocks == 0)
        return ASZ_OK;
    self->cut_off = !asz_raw_scan_has_ended(self->scanner);
    ASZ_TRY(self->cut_off ? asz_raw_scan_stop(self->scanner) : ASZ_OK);
    ASZ_TRY(asz_raw_index_finish(&self->index, &self->first, observer));
    if (asz_raw_samples_before(self, self->index.blocks) > 0)
        return ASZ_OK;
    const double seconds =
        (double)self->index.blocks * (double)asz_raw_new_samples(self) * self->first.sample_time;
    return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                    "%s: the start, %.9g s, is past the end of the recording, which lasts %.9g s", self->stem,
                    self->options.start, seconds);
}

asz_status asz_raw_scan_on(asz_spec_recording *self, asz_raw_wait *wait) {
    const int64_t before = self->index.whole_blocks;
    ASZ_TRY(asz_pool_check(wait->pool));
    ASZ_TRY(asz_raw_scan_step(self->scanner, wait));
    if (before == 0)
        ASZ_TRY(choose_range(self));
    if (asz_raw_scan_has_ended(self->scanner))
        return finish_scan(self, wait->observer);
    if (!asz_raw_index_can_place(&self->index, &self->first))
        return ASZ_OK;
    if (asz_raw_samples_before(self, asz_raw_index_length(&self->index, &self->first)) == self->range.count)
        return finish_scan(self, wait->observer);
    return asz_raw_supply_is_stream(&self->supply) ? asz_raw_index_place(&self->index, &self->first) : ASZ_OK;
}

static void count_range(asz_spec_recording *self) {
    asz_spec_info *info = &self->info;
    info->samples = asz_raw_samples_before(self, self->index.blocks);
    const asz_range blocks = asz_raw_blocks_of(self, (asz_range){0, info->samples});
    info->blocks = info->lost_blocks = blocks.count;
    info->files = self->index.whole_blocks == 0;
    if (self->index.whole_blocks == 0)
        return;
    const asz_raw_file *file = NULL;
    for (asz_raw_block block = asz_raw_index_from(&self->index, blocks.first);
         block.number < blocks.first + blocks.count;
         block = asz_raw_index_from(&self->index, block.number + 1)) {
        info->lost_blocks--;
        info->files += block.file != file;
        file = block.file;
    }
}

static bool reads_directly(const asz_spec_recording *self, int64_t bytes) {
    if (self->options.reading != ASZ_SPEC_READ_AUTO)
        return self->options.reading == ASZ_SPEC_READ_DIRECT;
    return !self->supply.in_memory && bytes > asz_free_host_memory("");
}

static asz_status check_options(const asz_spec_open_options *options) {
    if (!(options->start >= 0 && options->duration >= 0 && options->follow >= 0))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the start, the duration and the idle time cannot be negative");
    if (options->polarisations < 0 || options->polarisations > 2)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%d polarisations are not read; 1 and 2 are",
                        options->polarisations);
    if (options->reading > ASZ_SPEC_READ_DIRECT)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "there is no way of reading number %d", (int)options->reading);
    if (options->stem != NULL && *asz_path_name(options->stem) == '\0')
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the outputs' stem '%s' lacks a name at its end", options->stem);
    return ASZ_OK;
}

/* A stream is only read until its first blocks have their places. */
static asz_status fill(asz_spec_recording *self, const char *name, const asz_observer *observer) {
    asz_raw_supply *supply = &self->supply;
    ASZ_TRY(check_options(&self->options));
    ASZ_TRY(asz_raw_supply_open(name, self->options.follow, observer, supply));
    ASZ_TRY(asz_path_format(&self->stem, "%s",
                            self->options.stem != NULL ? self->options.stem : supply->sequence.stem));
    self->direct = reads_directly(self, supply->last->position + supply->last->bytes);
    ASZ_TRY(asz_raw_scan_open(self, &self->scanner));
    while (!self->scanned && self->index.blocks == 0)
        ASZ_TRY(asz_raw_scan_on(self, &(asz_raw_wait){.observer = observer}));
    warn_of_disagreement(self, observer);
    describe(self, observer);
    if (asz_raw_supply_is_stream(supply))
        return ASZ_OK;
    asz_raw_scan_close(self->scanner);
    self->scanner = NULL;
    count_range(self);
    self->direct =
        self->direct &&
        reads_directly(self, asz_size_mul(self->info.blocks - self->info.lost_blocks, self->first.stride));
    return ASZ_OK;
}

asz_status asz_spec_recording_open_with(const char *name, const asz_spec_open_options *options,
                                        const asz_observer *observer, asz_spec_recording **recording) {
    *recording = calloc(1, sizeof **recording);
    if (*recording == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory to open it", name);
    if (options != NULL)
        (*recording)->options = *options;
    const asz_status status = fill(*recording, name, observer);
    if (status != ASZ_OK) {
        asz_spec_recording_close(*recording);
        *recording = NULL;
    }
    return status;
}

asz_status asz_spec_recording_open(const char *name, const asz_observer *observer,
                                   asz_spec_recording **recording) {
    return asz_spec_recording_open_with(name, NULL, observer, recording);
}

void asz_spec_recording_close(asz_spec_recording *recording) {
    if (recording == NULL)
        return;
    asz_raw_scan_close(recording->scanner);
    asz_raw_index_free(&recording->index);
    asz_raw_supply_close(&recording->supply);
    free(recording->stem);
    free(recording);
}

const asz_spec_info *asz_spec_recording_info(const asz_spec_recording *recording) {
    return &recording->info;
}
