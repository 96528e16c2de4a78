#include "synthesis/data/cells.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"

enum { ROWS_PER_ITEM = 16, COLUMNS_AT_ONCE = 16 };

typedef struct {
    const asz_uv_cells *cells;
    const asz_weighting *weighting;
    double briggs_factor;
    int64_t reach;   /* the rank filter's window runs from -reach up to, but without, reach */
    double *moments; /* [height][2]: the sums of each row's densities and of their squares */
    double *taper;   /* [width] */
    float *raw;      /* [height][width]: the factors before the filter */
    float *columns;  /* [worker][2][width] */
} conversion;

typedef void row_step(const conversion *self, int64_t y, int worker);

typedef struct {
    const conversion *self;
    row_step *step;
} row_loop;

static asz_status step_rows(void *shared, int64_t item, int worker) {
    const row_loop *loop = shared;
    const int64_t end = asz_min((item + 1) * ROWS_PER_ITEM, loop->self->cells->height);
    for (int64_t y = item * ROWS_PER_ITEM; y < end; y++)
        loop->step(loop->self, y, worker);
    return ASZ_OK;
}

static asz_status each_row(const asz_setting *setting, const conversion *self, row_step *step) {
    asz_pool *pool = asz_context_pool(setting->context);
    row_loop loop = {self, step};
    return asz_parallel_for(pool, asz_ceil_div(self->cells->height, ROWS_PER_ITEM), asz_pool_threads(pool),
                            step_rows, &loop);
}

static void clear_row(const conversion *self, int64_t y, int worker) {
    (void)worker;
    memset(self->cells->values + y * self->cells->width, 0, (size_t)self->cells->width * sizeof(double));
}

/* WSClean pads an image by a fifth, and its cells are those of the padded image's transform. */
static int64_t padded(int64_t side) {
    return asz_round_up((int64_t)ceil((double)side * 1.2), 4);
}

int64_t asz_rank_filter_reach(const asz_weighting *weighting) {
    return weighting->rank_filter > 0 && weighting->scheme != ASZ_NATURAL ? weighting->rank_window / 2 : 0;
}

asz_status asz_uv_cells_open(asz_setting *setting, double longest_uv, asz_uv_cells *cells) {
    const asz_synthesis_options *options = &setting->options;
    const int64_t width = padded(options->width), height = padded(options->height);
    const int64_t margin = 2 + asz_rank_filter_reach(&options->weighting);
    asz_uv_cells all = {.per_u = (double)width * options->cell, .per_v = (double)height * options->cell};
    all.width = asz_min(width, 2 * ((int64_t)(longest_uv * all.per_u) + margin));
    all.height = asz_min(height / 2, (int64_t)(longest_uv * all.per_v) + margin);
    return asz_uv_cells_open_rows(setting, &all, 0, all.height, cells);
}

asz_status asz_uv_cells_open_rows(asz_setting *setting, const asz_uv_cells *all, int64_t first, int64_t end,
                                  asz_uv_cells *cells) {
    *cells = (asz_uv_cells){all->width, end - first, first, all->per_u, all->per_v};
    ASZ_TRY(asz_host_alloc(&setting->images, cells->width * cells->height * (int64_t)sizeof(double),
                           &cells->memory));
    cells->values = cells->memory.data;
    return each_row(setting, &(conversion){cells}, clear_row);
}

void asz_uv_cells_close(asz_uv_cells *cells) {
    asz_host_free(&cells->memory);
}

static void sum_moments(const conversion *self, int64_t y, int worker) {
    (void)worker;
    const double *densities = self->cells->values + y * self->cells->width;
    double sum = 0, squares = 0;
    for (int64_t x = 0; x < self->cells->width; x++) {
        sum += densities[x];
        squares += densities[x] * densities[x];
    }
    self->moments[2 * y] = sum;
    self->moments[2 * y + 1] = squares;
}

static asz_status find_briggs_factor(const asz_setting *setting, asz_ranks *ranks, asz_index_range counted,
                                     conversion *self) {
    ASZ_TRY(each_row(setting, self, sum_moments));
    double totals[2] = {0};
    for (int64_t y = counted.first; y < counted.end; y++) {
        totals[0] += self->moments[2 * y];
        totals[1] += self->moments[2 * y + 1];
    }
    ASZ_TRY(asz_ranks_reduce(ranks, ASZ_SUM_DOUBLES, totals, ASZ_COUNT_OF(totals), ASZ_EVERY_RANK));
    const double sum = totals[0], squares = totals[1];
    self->briggs_factor = squares > 0 ? 25 * pow(10, -2 * self->weighting->robustness) * sum / squares : 0;
    return ASZ_OK;
}

/* An empty cell has a factor of 0 in uniform weighting, which keeps it out of the filter's means. */
static void invert_row(const conversion *self, int64_t y, int worker) {
    (void)worker;
    const int64_t width = self->cells->width;
    const double *densities = self->cells->values + y * width;
    const bool uniform = self->weighting->scheme == ASZ_UNIFORM;
    const double base = uniform ? 0 : 1, slope = uniform ? 1 : self->briggs_factor;
    float *raw = self->raw + y * width;
    for (int64_t x = 0; x < width; x++)
        raw[x] = (float)(densities[x] > 0 ? 1 / (base + slope * densities[x]) : base);
}

/* Down the window's rows, for the columns from `first` on. Sums that slid would lose small factors beside
 * huge ones, which are the filter's whole purpose. */
static void sum_columns(const conversion *self, int64_t y, int64_t first, float *sums, float *counts) {
    const int64_t width = self->cells->width, end = asz_min(y + self->reach, self->cells->height);
    float sum[COLUMNS_AT_ONCE] = {0}, count[COLUMNS_AT_ONCE] = {0};
    for (int64_t row = asz_max(y - self->reach, 0); row < end; row++) {
        const float *raw = self->raw + row * width + first;
        for (int i = 0; i < COLUMNS_AT_ONCE; i++) {
            sum[i] += raw[i];
            count[i] += raw[i] != 0 ? 1.0f : 0.0f;
        }
    }
    const size_t bytes = (size_t)asz_min(COLUMNS_AT_ONCE, width - first) * sizeof(float);
    memcpy(sums + first, sum, bytes);
    memcpy(counts + first, count, bytes);
}

static double taper_at(const conversion *self, double wavelengths) {
    const double angle = M_PI * self->weighting->taper * wavelengths;
    return exp(-angle * angle / (4 * M_LN2));
}

static void finish_row(const conversion *self, int64_t y, int worker) {
    const int64_t width = self->cells->width;
    const float *raw = self->raw + y * width;
    double *values = self->cells->values + y * width;
    float *sums = self->columns + 2 * width * worker, *counts = sums + width;
    const double row_taper = taper_at(self, (double)(self->cells->first_row + y) / self->cells->per_v);
    for (int64_t x = 0, summed = 0; x < width; x++) {
        double factor = raw[x];
        if (values[x] > 0 && self->reach > 0) {
            const int64_t first = asz_max(x - self->reach, 0), end = asz_min(x + self->reach, width);
            for (summed = asz_max(summed, first); summed < end; summed += COLUMNS_AT_ONCE)
                sum_columns(self, y, summed, sums, counts);
            float sum = 0, count = 0;
            for (int64_t i = first; i < end; i++) {
                sum += sums[i];
                count += counts[i];
            }
            const double cap = self->weighting->rank_filter * sum / count;
            factor = cap < factor ? cap : factor;
        }
        values[x] = factor * row_taper * self->taper[x];
    }
}

asz_status asz_uv_cells_to_factors(asz_setting *setting, const asz_uv_cells *cells, asz_ranks *ranks,
                                   asz_index_range counted) {
    const int64_t width = cells->width, height = cells->height, middle = width / 2;
    const int64_t columns = 2 * width * asz_pool_threads(asz_context_pool(setting->context));
    const int64_t doubles = 2 * height + width, floats = columns + width * height + COLUMNS_AT_ONCE;
    asz_memory memory;
    ASZ_TRY(asz_host_alloc(&setting->images,
                           doubles * (int64_t)sizeof(double) + floats * (int64_t)sizeof(float), &memory));
    conversion self = {.cells = cells,
                       .weighting = &setting->options.weighting,
                       .reach = asz_rank_filter_reach(&setting->options.weighting),
                       .moments = memory.data};
    self.taper = self.moments + 2 * height;
    self.columns = (float *)(self.taper + width);
    self.raw = self.columns + columns;
    memset(self.raw + width * height, 0, COLUMNS_AT_ONCE * sizeof(float));
    for (int64_t x = 0; x < width; x++)
        self.taper[x] = taper_at(&self, (double)(x - middle) / cells->per_u);

    asz_status status =
        self.weighting->scheme == ASZ_BRIGGS ? find_briggs_factor(setting, ranks, counted, &self) : ASZ_OK;
    if (status == ASZ_OK)
        status = each_row(setting, &self, invert_row);
    if (status == ASZ_OK)
        status = each_row(setting, &self, finish_row);
    asz_host_free(&memory);
    return status;
}
