#include "synthesis/data/weighting.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "image/problem.h"
#include "synthesis/data/shared_cells.h"

enum { MOST_ITEMS = 512, SAMPLES_PER_ITEM = 1 << 14, PROBES = 4096 };

typedef struct {
    double frequency;
    int64_t number;
} ranked_channel;

typedef struct {
    asz_setting *setting;
    const asz_sample_layout *layout;
    const asz_spill *spill;
    char *buffer;
    asz_sample_tally *tallies;
    int first_band, end_band; /* those that share the cells */
    asz_uv_cells cells;
    bool shared; /* with other ranks */

    asz_sample_block block;
    ranked_channel *ranked;          /* its channels from the lowest frequency */
    int64_t stripes[MOST_ITEMS + 1]; /* the row of cells at which each starts */
    int64_t item_rows;
    double sums[MOST_ITEMS][4];
} weighing;

/* A row's place in cells for each Hz, folded to v >= 0. */
typedef struct {
    double x, y;
} ray;

static inline ray ray_of(const asz_uv_cells *cells, const double uvw[3]) {
    const double per_metre = (uvw[1] < 0 ? -1 : 1) / ASZ_LIGHT_SPEED;
    return (ray){uvw[0] * per_metre * cells->per_u, uvw[1] * per_metre * cells->per_v};
}

/* For a sample on the grid. The bounds only undo rounding. */
static inline double *cell_at(const asz_uv_cells *cells, ray along, double frequency) {
    const int64_t x = (int64_t)(along.x * frequency + 0.5 * (double)cells->width);
    const int64_t y = (int64_t)(along.y * frequency);
    return cells->values + asz_min(y, cells->height - 1) * cells->width + asz_min(x, cells->width - 1);
}

/* The first channel that lies in row `y` of the cells or above it. */
static int64_t first_reaching(const ranked_channel *ranked, int64_t count, double per_hz, double y) {
    int64_t first = 0;
    for (; count > 1; count -= count / 2)
        first += per_hz * ranked[first + count / 2 - 1].frequency < y ? count / 2 : 0;
    return first + (per_hz * ranked[first].frequency < y);
}

/* Each thread adds to a stripe of the cells, so none waits, and each cell's sum has one order. */
static asz_status add_to_stripe(void *shared, int64_t item, int worker) {
    (void)worker;
    const weighing *self = shared;
    const asz_uv_cells cells = self->cells;
    const ranked_channel *ranked = self->ranked;
    const int64_t channels = self->block.channels;
    const double low = (double)self->stripes[item], lowest = ranked[0].frequency;
    const double high = self->stripes[item + 1] == cells.height ? INFINITY : (double)self->stripes[item + 1];
    const double highest = ranked[channels - 1].frequency;
    /* As in WSClean, a joint density is of all the Stokes parameters, and a band's is of the first. */
    const int sets = self->setting->options.weighting.joint == ASZ_YES ? self->block.sets : 1;
    for (int64_t row = 0; row < self->block.rows; row++) {
        const ray along = ray_of(&cells, self->block.uvw + 3 * row);
        if ((along.y * highest < low) | (along.y * lowest >= high))
            continue;
        const int64_t first = first_reaching(ranked, channels, along.y, low);
        const int64_t end = first_reaching(ranked, channels, along.y, high);
        for (int set = 0; set < sets; set++) {
            const float *weights = self->block.weights[set] + row * channels;
            for (int64_t c = first; c < end; c++)
                if (weights[ranked[c].number] > 0)
                    *cell_at(&cells, along, ranked[c].frequency) += weights[ranked[c].number];
        }
        for (int set = sets; set < self->block.sets && self->shared; set++)
            for (int64_t c = first; c < end; c++)
                if (self->block.weights[set][row * channels + ranked[c].number] > 0)
                    asz_uv_cell_claim(cell_at(&cells, along, ranked[c].frequency));
    }
    return ASZ_OK;
}

static int by_frequency(const void *a, const void *b) {
    const ranked_channel *first = a, *second = b;
    if (first->frequency != second->frequency)
        return first->frequency < second->frequency ? -1 : 1;
    return first->number < second->number ? -1 : 1;
}

static int by_value(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* Stripes with about as many samples each, judged from a few. Returns how many there are. */
static int cut_stripes(weighing *self, int wanted) {
    const asz_sample_block *block = &self->block;
    int32_t rows[PROBES];
    int probes = 0, count = 1;
    for (int i = 0; i < PROBES && wanted > 1; i++) {
        const double golden = 0.6180339887498949 * i;
        const int64_t at = (int64_t)((golden - floor(golden)) * (double)(block->rows * block->channels));
        if (block->weights[0][at] > 0)
            rows[probes++] = (int32_t)(ray_of(&self->cells, block->uvw + 3 * (at / block->channels)).y *
                                       block->frequencies[at % block->channels]);
    }
    qsort(rows, (size_t)probes, sizeof *rows, by_value);
    self->stripes[0] = 0;
    for (int i = 1; i < wanted && probes > 0; i++) {
        const int64_t start = rows[i * probes / wanted];
        if (start > self->stripes[count - 1] && start < self->cells.height)
            self->stripes[count++] = start;
    }
    self->stripes[count] = self->cells.height;
    return count;
}

static int64_t useful_items(const asz_sample_block *block) {
    return asz_clamp(block->rows * block->channels / SAMPLES_PER_ITEM, 1, MOST_ITEMS);
}

static asz_status add_block(weighing *self) {
    const asz_sample_block *block = &self->block;
    asz_pool *pool = asz_context_pool(self->setting->context);
    self->ranked = malloc((size_t)block->channels * sizeof *self->ranked);
    if (self->ranked == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to weigh the samples");
    for (int64_t c = 0; c < block->channels; c++)
        self->ranked[c] = (ranked_channel){block->frequencies[c], c};
    qsort(self->ranked, (size_t)block->channels, sizeof *self->ranked, by_frequency);
    const int stripes = cut_stripes(self, (int)asz_min(asz_pool_threads(pool), useful_items(block)));
    const asz_status status = asz_parallel_for(pool, stripes, stripes, add_to_stripe, self);
    free(self->ranked);
    return status;
}

static asz_status apply_to_rows(void *shared, int64_t item, int worker) {
    (void)worker;
    weighing *self = shared;
    const asz_sample_block *block = &self->block;
    const asz_uv_cells cells = self->cells;
    const int64_t end = asz_min((item + 1) * self->item_rows, block->rows), channels = block->channels;
    double sums[4] = {0};
    for (int64_t row = item * self->item_rows; row < end; row++) {
        const ray along = ray_of(&cells, block->uvw + 3 * row);
        for (int set = 0; set < block->sets; set++) {
            float *weights = block->weights[set] + row * channels;
            double sum = 0;
            for (int64_t c = 0; c < channels; c++)
                if (weights[c] > 0) {
                    weights[c] = (float)(weights[c] * *cell_at(&cells, along, block->frequencies[c]));
                    sum += weights[c];
                }
            sums[set] += sum;
        }
    }
    memcpy(self->sums[item], sums, sizeof sums);
    return ASZ_OK;
}

static asz_status apply_to_block(weighing *self, asz_sample_tally *tally) {
    asz_pool *pool = asz_context_pool(self->setting->context);
    self->item_rows = asz_ceil_div(self->block.rows, useful_items(&self->block));
    const int64_t items = asz_ceil_div(self->block.rows, self->item_rows);
    ASZ_TRY(asz_parallel_for(pool, items, asz_pool_threads(pool), apply_to_rows, self));
    for (int64_t item = 0; item < items; item++)
        for (int set = 0; set < 4; set++)
            tally->weights[set] += self->sums[item][set];
    return ASZ_OK;
}

static asz_status each_block(weighing *self, bool applying) {
    const asz_sample_layout *layout = self->layout;
    for (const asz_pile *pile = layout->piles; pile < layout->piles + layout->pile_count; pile++) {
        if (pile->band < self->first_band || pile->band >= self->end_band)
            continue;
        for (int64_t first = 0; first < pile->whole.rows; first += pile->block_rows) {
            self->block =
                asz_pile_view(pile, first, asz_min(pile->block_rows, pile->whole.rows - first), self->buffer);
            ASZ_TRY(asz_pile_load(pile, self->spill, first, &self->block, ASZ_PILE_UVW | ASZ_PILE_WEIGHTS));
            ASZ_TRY(applying ? apply_to_block(self, &self->tallies[pile->band]) : add_block(self));
            ASZ_TRY(asz_pile_save(pile, self->spill, first, &self->block, applying ? ASZ_PILE_WEIGHTS : 0));
        }
    }
    return ASZ_OK;
}

static asz_status weigh_in_cells(weighing *self, asz_ranks *sharers) {
    double longest_uv = 0;
    for (int band = self->first_band; band < self->end_band; band++)
        longest_uv = fmax(longest_uv, self->tallies[band].longest_uv);
    asz_uv_cells *cells = &self->cells;
    ASZ_TRY(asz_uv_cells_open(self->setting, longest_uv, cells));
    const bool needs_densities = self->setting->options.weighting.scheme != ASZ_NATURAL;
    self->shared = needs_densities && asz_ranks_count(sharers) > 1;
    if (needs_densities)
        ASZ_TRY(each_block(self, false));
    ASZ_TRY(self->shared
                ? asz_shared_cells_to_factors(self->setting, sharers, cells)
                : asz_uv_cells_to_factors(self->setting, cells, NULL, (asz_index_range){0, cells->height}));
    return each_block(self, true);
}

static asz_status weigh_bands(weighing *self, int first, int end, asz_ranks *sharers) {
    asz_setting_report(self->setting, ASZ_WEIGHTING, (double)first / self->setting->end_band);
    self->first_band = first;
    self->end_band = end;
    const asz_status status = weigh_in_cells(self, sharers);
    asz_uv_cells_close(&self->cells);
    return status;
}

static asz_status weigh_each_band(weighing *self) {
    for (int band = self->setting->first_band; band < self->setting->end_band; band++)
        ASZ_TRY(weigh_bands(self, band, band + 1, self->setting->team));
    return ASZ_OK;
}

asz_status asz_weigh_samples(asz_setting *setting, const asz_sample_layout *layout, const asz_spill *spill,
                             void *buffer, asz_sample_tally *tallies) {
    const asz_weighting *weighting = &setting->options.weighting;
    const bool natural = weighting->scheme == ASZ_NATURAL;
    if (natural && weighting->taper == 0)
        return ASZ_OK;
    const int bands = layout->observation->band_count;
    weighing self = {setting, layout, spill, buffer, tallies};
    for (int band = 0; band < bands; band++)
        memset(tallies[band].weights, 0, sizeof tallies[band].weights);
    ASZ_TRY(asz_ranks_meet(setting->ranks)); /* or a team could wait for a rank that has failed */
    ASZ_TRY(natural || weighting->joint == ASZ_YES ? weigh_bands(&self, 0, bands, setting->ranks)
                                                   : ASZ_TOGETHER(setting->team, weigh_each_band(&self)));
    for (int band = 0; band < bands; band++)
        ASZ_TRY(asz_ranks_reduce(setting->ranks, ASZ_SUM_DOUBLES, tallies[band].weights,
                                 ASZ_COUNT_OF(tallies[band].weights), ASZ_EVERY_RANK));
    return ASZ_OK;
}
