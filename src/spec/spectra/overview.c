/* Averaging over time comes first, and only then are channels compared. So a narrow tone keeps its height
 * however many channels share its column, while the noise around it shrinks. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/observer.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "spec/spectra/tally.h"
#include "spec/spectra/tiling.h"

typedef struct {
    pthread_mutex_t lock;
    int64_t first_channel;
    asz_tally total;
} tile;

typedef struct {
    const asz_filterbank_file *file;
    asz_filterbank_box box;
    int64_t dc_period;
    const asz_observer *observer;
    asz_pool *pool;
    asz_tiling tiling;
    asz_memory workspaces, totals, counts;
    tile band[ASZ_MOST_BAND_TILES];
    int64_t tiles; /* in the present band */
    _Atomic int64_t values_read;
    pthread_mutex_t overview_lock; /* a column may lie in several tiles */
    asz_overview *overview;
} job;

typedef struct {
    void *tally;
    float *means, *batch;
} workspace;

static workspace workspace_of(const job *self, int worker) {
    char *start = (char *)self->workspaces.data + worker * self->tiling.worker_bytes;
    float *means = (float *)(start + self->tiling.tile_channels * ASZ_TALLY_CHANNEL_BYTES);
    return (workspace){start, means, means + self->tiling.tile_channels};
}

/* The row at which a line ends. */
static int64_t end_of_line(const job *self, int64_t line) {
    return self->box.first_row +
           (line + 1 < self->overview->lines ? (line + 1) * self->overview->line_rows : self->box.row_count);
}

static void widen(asz_overview_cell *range, asz_overview_cell other) {
    *range = (asz_overview_cell){fminf(range->lowest, other.lowest), fmaxf(range->highest, other.highest)};
}

/* The channels that a tile and a column share. */
typedef struct {
    int64_t column, first_channel, count;
    const float *means;
    asz_overview_cell range;
} piece;

typedef void piece_taker(job *self, const piece *part, int64_t line);

static void add_to_cell(job *self, const piece *part, int64_t line) {
    pthread_mutex_lock(&self->overview_lock);
    widen(&self->overview->cells[line * self->overview->columns + part->column], part->range);
    pthread_mutex_unlock(&self->overview_lock);
}

static int64_t channel_with(const piece *part, float value) {
    int64_t i = 0;
    while (part->means[i] != value)
        i++;
    return part->first_channel + i;
}

static void add_to_spectrum(job *self, const piece *part, int64_t line) {
    (void)line;
    int64_t present = 0;
    const double sum = asz_sum_of(part->means, part->count, &present);
    const asz_overview_cell range = part->range;
    const int64_t lowest = channel_with(part, range.lowest), highest = channel_with(part, range.highest);
    asz_overview_column *column = &self->overview->spectrum[part->column];
    int64_t *count = (int64_t *)self->counts.data + part->column;
    pthread_mutex_lock(&self->overview_lock);
    if (*count == 0 || range.lowest < column->range.lowest ||
        (range.lowest == column->range.lowest && lowest < column->lowest_channel))
        column->lowest_channel = lowest;
    if (*count == 0 || range.highest > column->range.highest ||
        (range.highest == column->range.highest && highest < column->highest_channel))
        column->highest_channel = highest;
    widen(&column->range, range);
    column->mean = (sum + (*count > 0 ? column->mean * (double)*count : 0)) / (double)(*count + present);
    *count += present;
    pthread_mutex_unlock(&self->overview_lock);
}

static void hide_dc(int64_t period, int64_t first_channel, int64_t count, float *means) {
    const int64_t ahead = period / 2 - first_channel % period;
    for (int64_t i = ahead < 0 ? ahead + period : ahead; i < count; i = asz_size_add(i, period))
        means[i] = NAN;
}

static void share_among_columns(job *self, const asz_tally *tally, int64_t first_channel, float *means,
                                piece_taker *take, int64_t line) {
    const asz_overview *overview = self->overview;
    asz_tally_means(tally, means);
    if (self->dc_period > 0)
        hide_dc(self->dc_period, first_channel, tally->channels, means);
    for (int64_t done = 0; done < tally->channels;) {
        const int64_t in_box = first_channel + done - self->box.first_channel;
        piece part = {.column = asz_min(in_box / overview->column_channels, overview->columns - 1),
                      .first_channel = first_channel + done,
                      .count = tally->channels - done,
                      .means = means + done};
        if (part.column + 1 < overview->columns)
            part.count = asz_min(part.count, (part.column + 1) * overview->column_channels - in_box);
        part.range = asz_range_of(part.means, part.count);
        if (part.range.lowest <= part.range.highest)
            take(self, &part, line);
        done += part.count;
    }
}

static asz_status read_batch(job *self, const asz_filterbank_box *batch, float *values, int worker) {
    ASZ_TRY(asz_pool_check(self->pool));
    ASZ_TRY(asz_filterbank_read(self->file, batch, values));
    const int64_t bits = self->file->info.header.bits;
    const int64_t count = batch->row_count * batch->channel_count;
    const int64_t done = atomic_fetch_add(&self->values_read, count) + count;
    const int64_t all = asz_size_mul(self->box.row_count, self->box.channel_count);
    if (worker == 0) /* the caller's thread */
        asz_report_progress(self->observer, asz_ceil_div(asz_size_mul(done, bits), 8),
                            asz_ceil_div(asz_size_mul(all, bits), 8));
    return ASZ_OK;
}

static asz_status read_stretch(void *shared, int64_t item, int worker) {
    job *self = shared;
    tile *mine = &self->band[item % self->tiles];
    const workspace space = workspace_of(self, worker);
    const int64_t channels = mine->total.channels, batch_rows = self->tiling.batch_rows;
    int64_t line = item / self->tiles * self->tiling.stretch_lines;
    const int64_t end = end_of_line(self, line + self->tiling.stretch_lines - 1);
    asz_filterbank_box batch = {.first_row = self->box.first_row + line * self->overview->line_rows,
                                .plane = self->box.plane,
                                .first_channel = mine->first_channel,
                                .channel_count = channels};
    asz_tally tally = asz_tally_start(space.tally, channels);
    for (int64_t row = batch.first_row; row < end;) {
        if (row == batch.first_row + batch.row_count) {
            batch.first_row = row;
            batch.row_count = asz_min(end - row, batch_rows - row % batch_rows);
            ASZ_TRY(read_batch(self, &batch, space.batch, worker));
        }
        const int64_t rows = asz_min(end_of_line(self, line), batch.first_row + batch.row_count) - row;
        asz_tally_add(&tally, space.batch + (row - batch.first_row) * channels, rows);
        row += rows;
        if (row < end_of_line(self, line))
            continue;
        share_among_columns(self, &tally, mine->first_channel, space.means, add_to_cell, line++);
        pthread_mutex_lock(&mine->lock);
        asz_tally_merge(&mine->total, &tally);
        pthread_mutex_unlock(&mine->lock);
        tally = asz_tally_start(space.tally, channels);
    }
    return ASZ_OK;
}

static asz_status finish_tile(void *shared, int64_t item, int worker) {
    job *self = shared;
    const tile *mine = &self->band[item];
    share_among_columns(self, &mine->total, mine->first_channel, workspace_of(self, worker).means,
                        add_to_spectrum, 0);
    return ASZ_OK;
}

static asz_status read_band(job *self, int64_t tiles_done) {
    const asz_tiling *tiling = &self->tiling;
    self->tiles = asz_min(tiling->band_tiles, tiling->tiles - tiles_done);
    for (int64_t i = 0; i < self->tiles; i++) {
        const int64_t start = (tiling->first_tile + tiles_done + i) * tiling->tile_step;
        const int64_t first = asz_max(start, self->box.first_channel);
        const int64_t end = asz_min(asz_size_add(start, tiling->tile_step),
                                    self->box.first_channel + self->box.channel_count);
        char *memory = (char *)self->totals.data + i * tiling->tile_channels * ASZ_TALLY_CHANNEL_BYTES;
        self->band[i] = (tile){PTHREAD_MUTEX_INITIALIZER, first, asz_tally_start(memory, end - first)};
    }
    const int64_t stretches = asz_ceil_div(self->overview->lines, tiling->stretch_lines);
    ASZ_TRY(asz_parallel_for(self->pool, stretches * self->tiles, tiling->workers, read_stretch, self));
    return asz_parallel_for(self->pool, self->tiles, tiling->workers, finish_tile, self);
}

static asz_status make_grid(job *self, const asz_overview_request *request, asz_budget *budget) {
    asz_overview *grid = self->overview;
    grid->line_rows = asz_ceil_div(self->box.row_count, request->most_lines);
    grid->column_channels = asz_ceil_div(self->box.channel_count, request->most_columns);
    grid->lines = (int)(self->box.row_count / grid->line_rows);
    grid->columns = (int)(self->box.channel_count / grid->column_channels);
    const int64_t cells = (int64_t)grid->lines * grid->columns;
    ASZ_TRY(asz_budget_charge(budget, asz_size_add(asz_size_mul(cells, sizeof *grid->cells),
                                                   asz_size_mul(grid->columns, sizeof *grid->spectrum))));
    ASZ_TRY(asz_host_alloc(budget, asz_size_mul(grid->columns, sizeof(int64_t)), &self->counts));
    grid->cells = malloc((size_t)cells * sizeof *grid->cells);
    grid->spectrum = malloc((size_t)grid->columns * sizeof *grid->spectrum);
    if (grid->cells == NULL || grid->spectrum == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for an overview");
    for (int64_t i = 0; i < cells; i++)
        grid->cells[i] = (asz_overview_cell){NAN, NAN};
    for (int i = 0; i < grid->columns; i++) {
        grid->spectrum[i] = (asz_overview_column){{NAN, NAN}, NAN, -1, -1};
        ((int64_t *)self->counts.data)[i] = 0;
    }
    return ASZ_OK;
}

static asz_status run(job *self, const asz_overview_request *request, asz_budget *budget) {
    ASZ_TRY(make_grid(self, request, budget));
    self->tiling = asz_tiling_choose(self->file, &self->box, self->overview->line_rows,
                                     asz_pool_threads(self->pool), asz_budget_left(budget));
    ASZ_TRY(asz_budget_charge(budget, self->tiling.decoding_bytes));
    ASZ_TRY(asz_host_alloc(budget, self->tiling.workers * self->tiling.worker_bytes, &self->workspaces));
    ASZ_TRY(asz_host_alloc(budget, self->tiling.band_bytes, &self->totals));
    for (int64_t done = 0; done < self->tiling.tiles; done += self->tiling.band_tiles)
        ASZ_TRY(read_band(self, done));
    return ASZ_OK;
}

asz_status asz_filterbank_overview(asz_context *context, const asz_filterbank_file *file,
                                   const asz_overview_request *request, const asz_observer *observer,
                                   asz_overview *overview) {
    *overview = (asz_overview){0};
    ASZ_TRY(asz_filterbank_check_box(file, &request->box));
    if (request->most_lines < 1 || request->most_columns < 1 || request->dc_period < 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "an overview needs a line, a column, and a DC period from 0 up");
    asz_budgets budgets;
    asz_context_host_budgets(context, &budgets);
    job self = {.file = file,
                .box = request->box,
                .dc_period = request->dc_period,
                .observer = observer,
                .pool = asz_context_pool(context),
                .overview_lock = PTHREAD_MUTEX_INITIALIZER,
                .overview = overview};
    const asz_status status = run(&self, request, &budgets.host);
    asz_host_free(&self.workspaces);
    asz_host_free(&self.totals);
    asz_host_free(&self.counts);
    if (status != ASZ_OK)
        asz_overview_free(overview);
    return status;
}

void asz_overview_free(asz_overview *overview) {
    free(overview->cells);
    free(overview->spectrum);
    *overview = (asz_overview){0};
}
