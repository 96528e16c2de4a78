/* Every piece of rows costs each band its transforms, so pieces are as large as the budget allows. They hold
 * only what the imagers give, and the file's correlations are formed a few rows at a time. */
#include "synthesis/mapper/prediction.h"

#include <math.h>

#include "base/error.h"
#include "base/sizes.h"
#include "synthesis/mapper/feeds.h"
#include "synthesis/pixels.h"

enum { MOST_WRITTEN_BYTES = 16 << 20, SAMPLES_FOR_A_THREAD = 1 << 13, ROWS_READ_AT_ONCE = 1 << 15 };
enum { UVW, TIMES, STATIONS, FIELDS, CHOSEN, PREDICTED, FORMED, BLOCKS, ARRAYS };

typedef struct {
    asz_predictor *predictor;
    const asz_channel_span *span;
    asz_vis_file *file;
    const asz_vis_window *window;
    asz_ranks *team;
    asz_sample_block shape, *blocks; /* one for each stretch */
    asz_feed_mixture mixture;
    int64_t most_rows, most_written_rows, thread_rows;
    asz_budget budget;
    asz_memory arrays[ARRAYS];
    int64_t first_row, rows;
    _Atomic int64_t chosen_rows, lost_rows;
    asz_vis_rows written;
} piece;

static asz_vis_rows rows_of(const piece *self, int64_t first, int64_t most) {
    return (asz_vis_rows){.window = self->span->stretches->window,
                          .first_row = self->first_row + first,
                          .rows = asz_min(most, self->rows - first),
                          .first_channel = self->span->first_channel,
                          .channels = self->span->channels,
                          .uvw = (double *)self->arrays[UVW].data + 3 * first,
                          .times = (double *)self->arrays[TIMES].data + first,
                          .stations = (int32_t *)self->arrays[STATIONS].data + 2 * first,
                          .fields = (int32_t *)self->arrays[FIELDS].data + first};
}

/* A row that is not wanted gets coordinates that the imagers leave out. */
static asz_status read_some(void *shared, int64_t item, int worker) {
    (void)worker;
    piece *self = shared;
    const asz_vis_rows rows = rows_of(self, item * ROWS_READ_AT_ONCE, ROWS_READ_AT_ONCE);
    uint8_t *chosen = (uint8_t *)self->arrays[CHOSEN].data + item * ROWS_READ_AT_ONCE;
    ASZ_TRY(self->file->read(self->file, &rows));
    asz_observation_choose(self->predictor->observation, self->span->stretches->file_number, &rows, chosen);
    int64_t count = 0, lost = 0;
    for (int64_t row = 0; row < rows.rows; row++) {
        double *uvw = rows.uvw + 3 * row;
        if (!chosen[row] || rows.stations[2 * row] == rows.stations[2 * row + 1])
            uvw[0] = uvw[1] = uvw[2] = chosen[row] ? 0 : NAN;
        count += chosen[row] != 0;
        lost += chosen[row] && !isfinite(uvw[0] + uvw[1] + uvw[2]);
    }
    self->chosen_rows += count;
    self->lost_rows += lost;
    return ASZ_OK;
}

static asz_status predict_parts(piece *self, const asz_sample_block *block, const float *model,
                                asz_parts *parts) {
    asz_optics *optics = &self->predictor->optics;
    ASZ_TRY(asz_parts_cut(optics, block, parts));
    /* With A-terms, parts may share rows. */
    const asz_imager_call call = {.add = optics->aterms != NULL};
    if (call.add && block->values[0] != NULL)
        ASZ_TRY(asz_floats_copy(optics->pool, NULL, 2 * block->rows * block->channels * block->correlations,
                                block->values[0]));
    for (asz_part *part = parts->items; part < parts->items + parts->count; part++) {
        ASZ_TRY(asz_part_open(optics, block, part));
        ASZ_TRY(asz_imager_prepare(part->imager, false, true));
        self->predictor->counts.off_grid += asz_imager_summary_of(part->imager).aliased;
        const int64_t first = part->first_row * block->channels * block->correlations;
        for (int set = 0; set < block->sets; set++)
            if (block->values[set] != NULL)
                ASZ_TRY(asz_imager_predict(
                    part->imager, &(asz_image){(float *)model + set * asz_setting_pixels(optics->setting)},
                    &(asz_samples){block->values[set] + first}, &call));
        asz_part_close(part);
    }
    return ASZ_OK;
}

static int64_t first_row_of(const piece *self, int rank) {
    return asz_part_start(self->rows, asz_ranks_count(self->team), rank);
}

/* Each rank predicts some of the block's rows, and sends them to the leader. */
static asz_status predict_block(piece *self, const asz_sample_block *block, const float *model) {
    const int own = asz_ranks_own(self->team);
    const int64_t first = first_row_of(self, own), row_values = block->channels * block->correlations;
    asz_sample_block share = *block;
    share.rows = first_row_of(self, own + 1) - first;
    share.uvw += 3 * first;
    if (share.times != NULL) {
        share.times += first;
        share.stations += 2 * first;
    }
    for (int set = 0; set < share.sets; set++)
        share.values[set] = share.values[set] != NULL ? share.values[set] + first * row_values : NULL;
    asz_parts parts = {0};
    const asz_status status = predict_parts(self, &share, model, &parts);
    asz_parts_close(&parts);
    ASZ_TRY(status);

    asz_swap swap = {0};
    for (int rank = 1; rank < asz_ranks_count(self->team); rank++)
        for (int set = 0; set < block->sets; set++) {
            const int64_t start = first_row_of(self, rank) * row_values;
            const int64_t bytes =
                (first_row_of(self, rank + 1) * row_values - start) * (int64_t)sizeof(asz_complex64);
            if (block->values[set] != NULL && own == 0)
                asz_swap_receive(&swap, rank, block->values[set] + start, bytes);
            else if (block->values[set] != NULL && own == rank)
                asz_swap_send(&swap, 0, block->values[set] + start, bytes);
        }
    return asz_swap_run(self->team, &swap);
}

static asz_status predict_stretch(piece *self, const asz_stretch *stretch, asz_sample_block *block) {
    const asz_optics *optics = &self->predictor->optics;
    const float *model = self->predictor->models(self->predictor->user, stretch->band);
    const int64_t pixels = asz_setting_pixels(optics->setting) * optics->setting->planes / self->shape.sets;
    const int64_t values = self->rows * stretch->channels * self->shape.correlations;
    asz_complex64 *room =
        (asz_complex64 *)self->arrays[PREDICTED].data +
        (stretch->first_channel - self->span->first_channel) * self->rows * self->mixture.from;
    *block = self->shape;
    block->stretch = stretch;
    block->rows = self->rows;
    block->channels = stretch->channels;
    block->frequencies = self->window->frequencies + stretch->first_channel;
    for (int set = 0; set < block->sets && model != NULL; set++) {
        bool has_flux = false;
        ASZ_TRY(asz_floats_any(optics->setting, model + set * pixels, pixels, &has_flux));
        block->values[set] = has_flux ? room + set * values : NULL;
    }
    return predict_block(self, block, model);
}

static asz_status form_some(void *shared, int64_t item, int worker) {
    (void)worker;
    const piece *self = shared;
    const asz_vis_rows *to = &self->written;
    const int64_t end = asz_min((item + 1) * self->thread_rows, to->rows);
    for (int64_t row = item * self->thread_rows; row < end; row++)
        for (const asz_sample_block *block = self->blocks; block < self->blocks + self->span->count;
             block++) {
            const int64_t sample = row * to->channels + block->stretch->first_channel - to->first_channel;
            asz_feeds_mix(&self->mixture, block, to->first_row - self->first_row + row,
                          to->values + sample * self->mixture.to);
        }
    return ASZ_OK;
}

static asz_status write_piece(piece *self, asz_vis_writer *writer) {
    asz_pool *pool = self->predictor->optics.pool;
    for (int64_t first = 0; first < self->rows; first += self->most_written_rows) {
        self->written = rows_of(self, first, self->most_written_rows);
        self->written.values = self->arrays[FORMED].data;
        ASZ_TRY(asz_parallel_for(pool, asz_ceil_div(self->written.rows, self->thread_rows),
                                 asz_pool_threads(pool), form_some, self));
        ASZ_TRY(writer->write(writer, &self->written, (uint8_t *)self->arrays[CHOSEN].data + first));
    }
    return ASZ_OK;
}

/* Only the rank that writes the file reads it. */
static asz_status read_piece(piece *self) {
    asz_pool *pool = self->predictor->optics.pool;
    self->chosen_rows = self->lost_rows = 0;
    if (asz_ranks_leads(self->team))
        ASZ_TRY(asz_parallel_for(pool, asz_ceil_div(self->rows, ROWS_READ_AT_ONCE), asz_pool_threads(pool),
                                 read_some, self));
    int64_t counts[] = {self->chosen_rows, self->lost_rows};
    ASZ_TRY(asz_ranks_vote(self->team, counts, ASZ_COUNT_OF(counts)));
    self->chosen_rows = counts[0];
    self->lost_rows = counts[1];
    for (int i = UVW; i <= (self->shape.times != NULL ? STATIONS : UVW); i++)
        ASZ_TRY(asz_ranks_broadcast(self->team, self->arrays[i].data,
                                    self->arrays[i].bytes / self->most_rows * self->rows, 0));
    return ASZ_OK;
}

static asz_status predict_piece(piece *self, asz_vis_writer *writer) {
    asz_predictor *predictor = self->predictor;
    ASZ_TRY(read_piece(self));
    predictor->counts.selected += self->chosen_rows * self->span->channels;
    predictor->counts.non_finite += self->lost_rows * self->span->channels;
    for (int i = 0; i < self->span->count; i++) {
        if (self->chosen_rows > 0)
            ASZ_TRY(predict_stretch(self, &self->span->stretches[i], &self->blocks[i]));
        predictor->done += (double)(self->rows * self->span->stretches[i].channels);
        asz_setting_report(predictor->optics.setting, ASZ_WRITING, predictor->done / predictor->samples);
    }
    return self->chosen_rows > 0 && writer != NULL ? write_piece(self, writer) : ASZ_OK;
}

static asz_status allocate(piece *self) {
    const asz_optics *optics = &self->predictor->optics;
    const int64_t row_bytes = self->span->channels * (int64_t)sizeof(asz_complex64);
    const int64_t each[ARRAYS] = {[UVW] = sizeof(double[3]),
                                  [TIMES] = sizeof(double),
                                  [STATIONS] = sizeof(int32_t[2]),
                                  [FIELDS] = sizeof(int32_t),
                                  [CHOSEN] = 1,
                                  [PREDICTED] = row_bytes * self->mixture.from,
                                  [FORMED] = row_bytes * self->mixture.to};
    int64_t all = 0;
    for (int i = 0; i <= PREDICTED; i++)
        all += each[i];
    int64_t pieces = asz_ceil_div(self->window->rows, asz_max(optics->sample_bytes / all, 1));
    ASZ_TRY(asz_ranks_vote(self->team, &pieces, 1));
    self->most_rows = asz_ceil_div(self->window->rows, pieces);
    self->most_written_rows =
        asz_clamp(asz_min(MOST_WRITTEN_BYTES, optics->part_bytes / 4) / each[FORMED], 1, self->most_rows);
    self->thread_rows = asz_ceil_div(SAMPLES_FOR_A_THREAD, self->span->channels);
    self->budget = (asz_budget){"host", optics->sample_bytes + optics->part_bytes};
    for (int i = 0; i <= FORMED; i++)
        ASZ_TRY(asz_host_alloc(&self->budget,
                               each[i] * (i == FORMED ? self->most_written_rows : self->most_rows),
                               &self->arrays[i]));
    ASZ_TRY(asz_host_alloc(&self->budget, self->span->count * (int64_t)sizeof(asz_sample_block),
                           &self->arrays[BLOCKS]));
    self->blocks = self->arrays[BLOCKS].data;
    self->shape.uvw = self->arrays[UVW].data;
    if (optics->aterms != NULL) {
        self->shape.times = self->arrays[TIMES].data;
        self->shape.stations = self->arrays[STATIONS].data;
    }
    return ASZ_OK;
}

asz_status asz_predict_span(asz_predictor *predictor, const asz_channel_span *span, asz_vis_writer *writer) {
    asz_vis_file *file = span->stretches->file;
    piece self = {predictor, span, file, &file->windows[span->stretches->window],
                  predictor->optics.setting->team};
    if (self.window->rows == 0)
        return ASZ_OK;
    self.mixture = asz_feed_mixture_for(self.window, predictor->optics.setting->options.stokes,
                                        predictor->optics.aterms != NULL, &self.shape);
    asz_status status = allocate(&self);
    for (; self.first_row < self.window->rows && status == ASZ_OK; self.first_row += self.rows) {
        self.rows = asz_min(self.most_rows, self.window->rows - self.first_row);
        status = predict_piece(&self, writer);
    }
    for (int i = 0; i < ARRAYS; i++)
        asz_host_free(&self.arrays[i]);
    return status;
}
