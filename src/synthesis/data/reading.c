#include "synthesis/data/reading.h"

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"

/* A piece stays in a core's cache from when it is read until it is formed. */
enum { PIECE_BYTES = 512 << 10, ROW_BYTES = 48, CORRELATION_BYTES = 12, ALIGNMENT = 64 };

typedef struct {
    asz_setting *setting;
    const asz_sample_layout *layout;
    const asz_spill *spill;
    asz_sample_tally *tallies;
    char *scratch;
    int64_t worker_bytes, tasks;
    pthread_t caller;
    pthread_mutex_t lock;
} reading;

/* A task's part of one sheet. */
typedef struct {
    asz_sample_block view;
    asz_sample_tally tally;
} target;

typedef struct {
    const reading *job;
    const asz_track *track;
    int64_t first_row, rows, kept_before, kept;
    target *targets;
    char *piece;
} task;

static int64_t piece_row_bytes(const asz_source *source) {
    return ROW_BYTES + source->channels * source->recipe.inputs * CORRELATION_BYTES;
}

static int64_t piece_rows(const asz_track *track, const asz_source *source) {
    return asz_clamp(PIECE_BYTES / piece_row_bytes(source), 1, track->task_rows);
}

static int64_t targets_bytes(const asz_track *track) {
    return asz_round_up(track->sheet_count * (int64_t)sizeof(target), ALIGNMENT);
}

int64_t asz_reading_bytes(const asz_sample_layout *layout, bool spilling) {
    int64_t most = 0;
    for (const asz_source *source = layout->sources; source < layout->sources + layout->source_count;
         source++) {
        const asz_track *track = &layout->tracks[source->track];
        int64_t bytes = targets_bytes(track) + piece_rows(track, source) * piece_row_bytes(source);
        for (int i = 0; i < track->sheet_count && spilling; i++)
            bytes += asz_pile_bytes(layout->sheets[track->first_sheet + i].pile, track->task_rows);
        most = asz_max(most, bytes);
    }
    return asz_round_up(most, ALIGNMENT);
}

/* Gives the piece its arrays, and returns room for a mark on each row. */
static uint8_t *lay_out_piece(char *memory, const asz_source *source, bool dated, asz_vis_rows *piece) {
    const int64_t rows = piece->rows, numbers = rows * source->channels * source->recipe.inputs;
    piece->values = (asz_complex64 *)memory;
    piece->uvw = (double *)(piece->values + numbers);
    double *times = piece->uvw + 3 * rows;
    piece->weights = (float *)(times + rows);
    piece->stations = (int32_t *)(piece->weights + numbers);
    int32_t *fields = piece->stations + 2 * rows;
    piece->times = dated ? times : NULL;
    piece->fields = dated ? fields : NULL;
    return (uint8_t *)(fields + rows);
}

/* Takes along those after it that follow on both in the piece and in the sheet, and returns the next. */
static const asz_stretch *form_stretches(const task *self, const asz_source *source,
                                         const asz_stretch *stretch, const asz_vis_rows *piece,
                                         const uint8_t *chosen, int64_t to_row) {
    const asz_sample_layout *layout = self->job->layout;
    const asz_stretch_place place = layout->places[stretch - layout->observation->stretches];
    target *to = &self->targets[place.sheet - self->track->first_sheet];
    const asz_sample_block *view = &to->view;
    asz_raw_row raw = {.frequencies = view->frequencies + place.channel, .channels = stretch->channels};
    const int64_t first = asz_channel_from(source->stretches, stretch);
    const asz_stretch *next = stretch + 1;
    for (; next < source->stretches + source->stretch_count && next->band == stretch->band &&
           asz_channel_from(source->stretches, next) == first + raw.channels;
         next++)
        raw.channels += next->channels;
    for (int64_t row = 0; row < piece->rows; row++) {
        if (chosen[row] == 0)
            continue;
        const int64_t from = (row * piece->channels + first - piece->first_channel) * source->recipe.inputs;
        raw.uvw = piece->uvw + 3 * row;
        raw.autocorrelation = piece->stations[2 * row] == piece->stations[2 * row + 1];
        raw.values = piece->values + from;
        raw.weights = piece->weights + from;
        asz_form_row(&source->recipe, &self->job->setting->options, &raw, view,
                     to_row * view->channels + place.channel, &to->tally);
        /* Whatever the coordinates of a row that is left out, they must not trouble the imager. */
        const bool placed = __builtin_isfinite(raw.uvw[0] + raw.uvw[1] + raw.uvw[2]);
        for (int axis = 0; axis < 3; axis++)
            view->uvw[3 * to_row + axis] = placed ? raw.uvw[axis] : 0;
        if (view->times != NULL) {
            view->times[to_row] = piece->times[row];
            memcpy(view->stations + 2 * to_row, piece->stations + 2 * row, 2 * sizeof(int32_t));
        }
        to_row++;
    }
    return next;
}

static asz_status read_source(const task *self, const asz_source *source) {
    const asz_observation *observation = self->job->layout->observation;
    const asz_stretch *first = source->stretches;
    const bool dated =
        source->recipe.correlations > 1 || !asz_observation_takes_all(observation, first->file_number);
    const int64_t step = asz_ceil_div(self->rows, asz_ceil_div(self->rows, piece_rows(self->track, source)));
    int64_t kept = 0;
    for (int64_t row = 0; row < self->rows && kept < self->kept; row += step) {
        asz_vis_rows piece = {first->window, self->first_row + row, asz_min(step, self->rows - row),
                              source->first_channel, source->channels};
        uint8_t *chosen = lay_out_piece(self->piece, source, dated, &piece);
        ASZ_TRY(first->file->read(first->file, &piece));
        asz_observation_choose(observation, first->file_number, &piece, chosen);
        const int64_t to_row = kept;
        for (int64_t i = 0; i < piece.rows; i++)
            kept += chosen[i];
        for (const asz_stretch *at = first; at < first + source->stretch_count && kept <= self->kept;)
            at = form_stretches(self, source, at, &piece, chosen, to_row);
    }
    return kept == self->kept ? ASZ_OK
                              : ASZ_FAIL(ASZ_BAD_INPUT, "%s changed while it was read", first->file->path);
}

static task start_task(const reading *job, int64_t number, int worker) {
    char *scratch = job->scratch + worker * job->worker_bytes;
    const asz_track *track = job->layout->tracks;
    for (; number >= track->tasks; track++)
        number -= track->tasks;
    const int64_t first = number * track->task_rows, before = asz_track_rows_before(track, number);
    task self = {.job = job,
                 .track = track,
                 .first_row = track->first_row + first,
                 .rows = asz_min(track->task_rows, track->rows - first),
                 .kept_before = before,
                 .kept = asz_track_rows_before(track, number + 1) - before,
                 .targets = (target *)scratch,
                 .piece = scratch + targets_bytes(track)};
    for (int i = 0; i < track->sheet_count; i++) {
        const asz_sheet *sheet = &job->layout->sheets[track->first_sheet + i];
        self.targets[i] =
            (target){asz_pile_view(sheet->pile, sheet->first_row + before, self.kept, self.piece)};
        if (!sheet->pile->whole.stays)
            self.piece += asz_pile_bytes(sheet->pile, self.kept);
    }
    return self;
}

static asz_status run_task(void *shared, int64_t item, int worker) {
    reading *job = shared;
    const asz_sample_layout *layout = job->layout;
    const task self = start_task(job, item, worker);
    for (const asz_source *source = self.track->lead; source < layout->sources + layout->source_count;
         source++)
        if (&layout->tracks[source->track] == self.track)
            ASZ_TRY(read_source(&self, source));
    for (int i = 0; i < self.track->sheet_count; i++) {
        const asz_sheet *sheet = &layout->sheets[self.track->first_sheet + i];
        ASZ_TRY(asz_pile_save(sheet->pile, job->spill, sheet->first_row + self.kept_before,
                              &self.targets[i].view, ASZ_PILE_ALL));
        pthread_mutex_lock(&job->lock);
        asz_sample_tally_add(&job->tallies[sheet->pile->band], &self.targets[i].tally);
        pthread_mutex_unlock(&job->lock);
    }
    if (pthread_equal(pthread_self(), job->caller))
        asz_setting_report(job->setting, ASZ_READING, (double)item / (double)job->tasks);
    return ASZ_OK;
}

asz_status asz_read_samples(asz_setting *setting, const asz_sample_layout *layout, const asz_spill *spill,
                            asz_budget *budget, asz_sample_tally *tallies) {
    asz_pool *pool = asz_context_pool(setting->context);
    reading job = {.setting = setting,
                   .layout = layout,
                   .spill = spill,
                   .tallies = tallies,
                   .worker_bytes = asz_reading_bytes(layout, spill->descriptor >= 0),
                   .caller = pthread_self(),
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    for (int i = 0; i < layout->track_count; i++)
        job.tasks += layout->tracks[i].tasks;
    const int64_t workers = asz_clamp(asz_budget_left(budget) / asz_max(job.worker_bytes, 1), 1,
                                      asz_min(asz_pool_threads(pool), job.tasks));
    asz_memory scratch;
    ASZ_TRY(asz_host_alloc(budget, workers * job.worker_bytes, &scratch));
    job.scratch = scratch.data;
    const asz_status status = asz_parallel_for(pool, job.tasks, (int)workers, run_task, &job);
    asz_host_free(&scratch);
    pthread_mutex_destroy(&job.lock);
    return status;
}
