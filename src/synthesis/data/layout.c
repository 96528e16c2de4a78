#include "synthesis/data/layout.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "synthesis/data/scan.h"

static asz_status no_memory(void) {
    return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to lay out the samples");
}

static int64_t rows_of(const asz_source *source) {
    return source->stretches->file->windows[source->stretches->window].rows;
}

/* Whether one read can take this stretch and the next. */
static bool runs_on(const asz_setting *setting, const asz_stretch *at) {
    const bool may_join =
        setting->options.aterm_config == NULL && at->file->windows[at->window].following > 0;
    return at[1].file == at->file && at[1].window - at->window <= (may_join ? 1 : 0);
}

static asz_status list_sources(const asz_setting *setting, asz_sample_layout *self) {
    const asz_stretch *all = self->observation->stretches;
    bool warned = false;
    for (int i = 0, end; i < self->observation->stretch_count; i = end) {
        int64_t first = all[i].first_channel, last = 0;
        for (end = i; end < self->observation->stretch_count && (end == i || runs_on(setting, &all[end - 1]));
             end++) {
            first = asz_min(first, asz_channel_from(&all[i], &all[end]));
            last = asz_max(last, asz_channel_from(&all[i], &all[end]) + all[end].channels);
        }
        asz_source *source = &self->sources[self->source_count++];
        *source = (asz_source){&all[i], end - i, 0, first, last - first};
        ASZ_TRY(asz_recipe_for(all[i].file, all[i].window, setting->options.stokes,
                               setting->options.aterm_config != NULL, &source->recipe));
        if (source->recipe.one_hand && !warned)
            asz_setting_warn(setting, "%s has only %s, so Stokes I is right only for unpolarised sources",
                             all[i].file->path,
                             asz_correlation_names(&all[i].file->windows[all[i].window]).text);
        warned |= source->recipe.one_hand;
    }
    return ASZ_OK;
}

typedef struct {
    const asz_observation *observation;
    int file;
    uint64_t fingerprint;
    asz_track *track;
} row_survey;

static asz_status add_to_fingerprint(void *user, const asz_vis_rows *rows, pthread_mutex_t *lock) {
    row_survey *survey = user;
    uint8_t chosen[ASZ_SCAN_ROWS];
    asz_observation_choose(survey->observation, survey->file, rows, chosen);
    uint64_t hash = (uint64_t)rows->first_row;
    for (int64_t row = 0; row < rows->rows; row++) {
        uint64_t words[3];
        memcpy(words, rows->uvw + 3 * row, sizeof words);
        hash =
            asz_hash_word(hash, 2 * chosen[row] + (rows->stations[2 * row] == rows->stations[2 * row + 1]));
        hash = asz_hash_word(asz_hash_word(asz_hash_word(hash, words[0]), words[1]), words[2]);
    }
    pthread_mutex_lock(lock);
    survey->fingerprint += hash;
    pthread_mutex_unlock(lock);
    return ASZ_OK;
}

static asz_status take_fingerprint(asz_pool *pool, const asz_observation *observation, asz_source *source) {
    if (source->has_fingerprint)
        return ASZ_OK;
    const asz_stretch *stretch = source->stretches;
    row_survey survey = {observation, stretch->file_number};
    ASZ_TRY(asz_scan_window(pool, stretch->file, stretch->window, true, add_to_fingerprint, &survey));
    source->fingerprint = survey.fingerprint;
    source->has_fingerprint = true;
    return ASZ_OK;
}

/* The first track with the source's rows, or else the count of tracks. */
static asz_status find_track(asz_pool *pool, asz_sample_layout *self, asz_source *source) {
    const asz_vis_file *file = source->stretches->file;
    if (source > self->sources && source[-1].stretches->file == file &&
        asz_windows_share_rows(file, source[-1].stretches->window, source->stretches->window)) {
        source->track = source[-1].track;
        return ASZ_OK;
    }
    for (source->track = 0; source->track < self->track_count; source->track++) {
        asz_source *lead = &self->sources[self->tracks[source->track].lead - self->sources];
        if (rows_of(lead) != rows_of(source))
            continue;
        ASZ_TRY(take_fingerprint(pool, self->observation, lead));
        ASZ_TRY(take_fingerprint(pool, self->observation, source));
        if (lead->fingerprint == source->fingerprint)
            break;
    }
    return ASZ_OK;
}

static asz_status count_chosen(void *user, const asz_vis_rows *rows, pthread_mutex_t *lock) {
    const row_survey *survey = user;
    const int64_t task_rows = survey->track->task_rows;
    uint8_t chosen[ASZ_SCAN_ROWS];
    asz_observation_choose(survey->observation, survey->file, rows, chosen);
    pthread_mutex_lock(lock);
    for (int64_t row = 0, task = rows->first_row / task_rows; row < rows->rows; task++)
        for (const int64_t end = asz_min(rows->rows, (task + 1) * task_rows - rows->first_row); row < end;
             row++)
            survey->track->kept[task + 1] += chosen[row];
    pthread_mutex_unlock(lock);
    return ASZ_OK;
}

static asz_status cut_tasks(asz_pool *pool, const asz_observation *observation, asz_task_size size,
                            asz_track *track) {
    const asz_stretch *lead = track->lead->stretches;
    const int64_t wanted =
        asz_max(size.even / track->channels, ASZ_LEAST_TASK_SAMPLES / track->lead->channels);
    track->task_rows = asz_clamp(asz_min(wanted, size.most / track->channels), 1, track->rows);
    track->tasks = asz_ceil_div(track->rows, track->task_rows);
    if (asz_observation_takes_all(observation, lead->file_number))
        return ASZ_OK;
    track->kept = calloc((size_t)track->tasks + 1, sizeof *track->kept);
    if (track->kept == NULL)
        return no_memory();
    row_survey survey = {observation, lead->file_number, 0, track};
    ASZ_TRY(asz_scan_window(pool, lead->file, lead->window, false, count_chosen, &survey));
    for (int64_t task = 0; task < track->tasks; task++)
        track->kept[task + 1] += track->kept[task];
    return ASZ_OK;
}

/* Keeps the tasks that start in this rank's part of the selected rows. Each track's parts start with another
 * rank, so that short tracks spread too. */
static void take_share(const asz_ranks *readers, int64_t turn, asz_track *track) {
    const int64_t ranks = asz_ranks_count(readers), part = (asz_ranks_own(readers) + turn) % ranks;
    const int64_t selected = asz_track_rows_before(track, track->tasks);
    int64_t first = 0, end = track->tasks;
    while (first < end && asz_track_rows_before(track, first) < asz_part_start(selected, ranks, part))
        first++;
    while (first < end && asz_track_rows_before(track, end - 1) >= asz_part_start(selected, ranks, part + 1))
        end--;
    const int64_t before = asz_track_rows_before(track, first);
    for (int64_t task = 0; task <= end - first && track->kept != NULL; task++)
        track->kept[task] = track->kept[first + task] - before;
    track->first_row = asz_min(first * track->task_rows, track->rows);
    track->rows = asz_min(end * track->task_rows, track->rows) - track->first_row;
    track->tasks = end - first;
}

static asz_status widen(asz_sheet *sheet, const asz_stretch *stretch) {
    double *all = realloc(sheet->frequencies, (size_t)(sheet->channels + stretch->channels) * sizeof *all);
    if (all == NULL)
        return no_memory();
    memcpy(all + sheet->channels,
           stretch->file->windows[stretch->window].frequencies + stretch->first_channel,
           (size_t)stretch->channels * sizeof *all);
    sheet->frequencies = all;
    sheet->channels += stretch->channels;
    return ASZ_OK;
}

static void stack(asz_sample_layout *self, asz_sheet *sheet, const asz_pile *shape, int64_t rows) {
    asz_pile *pile = self->piles, *end = self->piles + self->pile_count;
    while (
        pile < end &&
        (shape->for_aterms || pile->band != shape->band || pile->whole.channels != sheet->channels ||
         memcmp(pile->whole.frequencies, sheet->frequencies, (size_t)sheet->channels * sizeof(double)) != 0))
        pile++;
    if (pile == end) {
        self->piles[self->pile_count++] = *shape;
        pile->whole.channels = sheet->channels;
        pile->whole.frequencies = sheet->frequencies;
    }
    sheet->pile = pile;
    sheet->first_row = pile->whole.rows;
    pile->whole.rows += rows;
}

static asz_status add_sheet(asz_sample_layout *self, asz_track *track, int band) {
    const asz_recipe *recipe = &track->lead->recipe;
    asz_pile shape = {
        .whole = {.sets = recipe->sets, .correlations = recipe->correlations, .circular = recipe->circular},
        .band = band,
        .for_aterms = recipe->correlations > 1};
    asz_sheet *sheet = NULL;
    for (const asz_source *source = track->lead; source < self->sources + self->source_count; source++)
        for (int i = 0; i < source->stretch_count && &self->tracks[source->track] == track; i++) {
            const asz_stretch *stretch = &source->stretches[i];
            if (stretch->band != band)
                continue;
            if (sheet == NULL) {
                sheet = &self->sheets[self->sheet_count++];
                shape.whole.stretch = stretch;
                track->sheet_count++;
            }
            self->places[stretch - self->observation->stretches] =
                (asz_stretch_place){self->sheet_count - 1, sheet->channels};
            ASZ_TRY(widen(sheet, stretch));
        }
    if (sheet != NULL)
        stack(self, sheet, &shape, asz_track_rows_before(track, track->tasks));
    return ASZ_OK;
}

asz_status asz_sample_layout_open(const asz_setting *setting, const asz_observation *observation,
                                  const asz_ranks *readers, asz_task_size size, asz_sample_layout *layout) {
    const size_t most = (size_t)observation->stretch_count;
    *layout = (asz_sample_layout){observation,
                                  calloc(most, sizeof(asz_source)),
                                  calloc(most, sizeof(asz_track)),
                                  calloc(most, sizeof(asz_sheet)),
                                  calloc(most, sizeof(asz_pile)),
                                  calloc(most, sizeof(asz_stretch_place))};
    if (layout->sources == NULL || layout->tracks == NULL || layout->sheets == NULL ||
        layout->piles == NULL || layout->places == NULL)
        return no_memory();
    ASZ_TRY(list_sources(setting, layout));
    asz_pool *pool = asz_context_pool(setting->context);
    for (asz_source *source = layout->sources; source < layout->sources + layout->source_count; source++) {
        /* A-terms belong to one file's stations and to one frequency, so with them no windows are joined. */
        source->track = layout->track_count;
        if (setting->options.aterm_config == NULL)
            ASZ_TRY(find_track(pool, layout, source));
        if (source->track == layout->track_count)
            layout->tracks[layout->track_count++] = (asz_track){source, rows_of(source)};
        layout->tracks[source->track].channels += source->channels;
    }
    for (asz_track *track = layout->tracks; track < layout->tracks + layout->track_count; track++) {
        ASZ_TRY(cut_tasks(pool, observation, size, track));
        take_share(readers, track - layout->tracks, track);
        track->first_sheet = layout->sheet_count;
        for (int band = 0; band < observation->band_count; band++)
            ASZ_TRY(add_sheet(layout, track, band));
    }
    return ASZ_OK;
}

void asz_sample_layout_close(asz_sample_layout *layout) {
    for (int i = 0; i < layout->track_count; i++)
        free(layout->tracks[i].kept);
    for (int i = 0; i < layout->sheet_count; i++)
        free(layout->sheets[i].frequencies);
    free(layout->sources);
    free(layout->tracks);
    free(layout->sheets);
    free(layout->piles);
    free(layout->places);
}
