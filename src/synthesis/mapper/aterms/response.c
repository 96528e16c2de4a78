#include "synthesis/mapper/aterms/response.h"

#include <math.h>

#include "base/error.h"
#include "base/sizes.h"

enum { KNOTS = ASZ_MOST_KNOTS, POINTS = KNOTS * KNOTS };

/* Of the strongest. Where the response is less, dividing by it would raise the gridder's errors too far. */
static const double weakest = 0.02;

typedef struct {
    int64_t next;  /* in its epoch, or -1 */
    double weight; /* of the present channels */
} listed_row;

typedef struct {
    asz_aterms *aterms;
    asz_sample_block block;
    listed_row *rows;
    int64_t first_row;
    asz_complex64 *terms;
    double sums[KNOTS][KNOTS], weight, strongest;
    float (*lines)[KNOTS]; /* [x][knot along m] */
    float *response;
} averaging;

static float power_of(asz_complex64 gain) {
    return gain.re * gain.re + gain.im * gain.im;
}

static asz_status add_line(void *shared, int64_t y, int worker) {
    (void)worker;
    averaging *work = shared;
    const int64_t feeds = work->block.correlations;
    double sums[2 * KNOTS] = {0};
    for (int64_t row = work->first_row; row >= 0; row = work->rows[row].next) {
        const int32_t *pair = work->block.stations + 2 * row;
        if (work->rows[row].weight == 0 || asz_min(pair[0], pair[1]) < 0 ||
            asz_max(pair[0], pair[1]) >= work->aterms->stations)
            continue;
        const asz_complex64 *a = work->terms + (pair[0] * (int64_t)KNOTS + y) * KNOTS * feeds;
        const asz_complex64 *b = work->terms + (pair[1] * (int64_t)KNOTS + y) * KNOTS * feeds;
        for (int64_t i = 0; i < KNOTS * feeds; i++)
            sums[i] += work->rows[row].weight * power_of(a[i]) * power_of(b[i]);
    }
    for (int64_t i = 0; i < KNOTS * feeds; i++)
        work->sums[y][i / feeds] += sums[i] / (double)feeds;
    return ASZ_OK;
}

static asz_status add_epoch(averaging *work, const asz_term_layout *layout, int64_t epoch) {
    const asz_sample_block *block = &work->block;
    asz_pool *pool = work->aterms->pool;
    for (int64_t first = 0; first < block->channels;) {
        const asz_channel_group group = asz_aterms_group(work->aterms, block, first, true);
        for (int64_t row = work->first_row; row >= 0; row = work->rows[row].next) {
            double weight = 0;
            for (int64_t i = first; i < first + group.count; i++)
                weight += block->weights[0][row * block->channels + i];
            work->rows[row].weight = weight;
            work->weight += weight;
        }
        ASZ_TRY(asz_aterms_evaluate(work->aterms, layout, epoch, group.frequency, work->terms));
        ASZ_TRY(asz_parallel_for(pool, KNOTS, asz_pool_threads(pool), add_line, work));
        first += group.count;
    }
    return ASZ_OK;
}

static asz_status add_block(averaging *work) {
    asz_aterms *aterms = work->aterms;
    double l[KNOTS], m[KNOTS];
    for (int i = 0; i < KNOTS; i++) {
        l[i] = asz_cosine_at(aterms->setting, 0, asz_knot(i, KNOTS));
        m[i] = asz_cosine_at(aterms->setting, 1, asz_knot(i, KNOTS));
    }
    work->block.correlations = (int)asz_min(work->block.correlations, 2);
    const int64_t terms = (int64_t)aterms->stations * POINTS * work->block.correlations;
    asz_memory memory;
    ASZ_TRY(asz_host_alloc(&aterms->passing,
                           work->block.rows * (int64_t)sizeof(listed_row) +
                               aterms->epoch_count * (int64_t)sizeof(int64_t) +
                               terms * (int64_t)sizeof(asz_complex64),
                           &memory));
    work->rows = memory.data;
    int64_t *firsts = (int64_t *)(work->rows + work->block.rows);
    work->terms = (asz_complex64 *)(firsts + aterms->epoch_count);
    for (int64_t epoch = 0; epoch < aterms->epoch_count; epoch++)
        firsts[epoch] = -1;
    for (int64_t row = work->block.rows; row-- > 0;) {
        int64_t *first = &firsts[asz_aterms_epoch_of(aterms, work->block.times[row])];
        work->rows[row].next = *first;
        *first = row;
    }
    asz_status status = ASZ_OK;
    for (int64_t epoch = 0; epoch < aterms->epoch_count && status == ASZ_OK; epoch++) {
        work->first_row = firsts[epoch];
        if (work->first_row >= 0)
            status = add_epoch(work, &(asz_term_layout){&work->block, KNOTS, l, m, true}, epoch);
    }
    asz_host_free(&memory);
    return status;
}

static void weights_for_pixel(int64_t pixel, int64_t side, double weights[KNOTS]) {
    const int64_t offset = pixel - side / 2;
    asz_knot_weights(2 * (double)offset / (double)side, KNOTS, weights);
}

static asz_status spread_column(void *shared, int64_t x, int worker) {
    (void)worker;
    const averaging *work = shared;
    double weights[KNOTS];
    weights_for_pixel(x, work->aterms->setting->options.width, weights);
    for (int j = 0; j < KNOTS; j++) {
        double sum = 0;
        for (int i = 0; i < KNOTS; i++)
            sum += weights[i] * work->sums[j][i];
        work->lines[x][j] = (float)(sum / work->strongest);
    }
    return ASZ_OK;
}

static asz_status spread_row(void *shared, int64_t y, int worker) {
    (void)worker;
    const averaging *work = shared;
    const asz_synthesis_options *options = &work->aterms->setting->options;
    double weights[KNOTS];
    weights_for_pixel(y, options->height, weights);
    for (int64_t x = 0; x < options->width; x++) {
        double share = 0;
        for (int j = 0; j < KNOTS; j++)
            share += weights[j] * work->lines[x][j];
        work->response[y * options->width + x] =
            share >= weakest * weakest ? (float)sqrt(share * work->strongest / work->weight) : 0;
    }
    return ASZ_OK;
}

static asz_status spread(averaging *work) {
    asz_aterms *aterms = work->aterms;
    const asz_synthesis_options *options = &aterms->setting->options;
    const int threads = asz_pool_threads(aterms->pool);
    for (int i = 0; i < POINTS; i++)
        work->strongest = fmax(work->strongest, work->sums[i / KNOTS][i % KNOTS]);
    if (work->strongest == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s: the gains are zero all over the image", options->aterm_config);
    asz_memory memory;
    ASZ_TRY(asz_host_alloc(&aterms->passing, options->width * (int64_t)sizeof *work->lines, &memory));
    work->lines = memory.data;
    asz_status status = asz_parallel_for(aterms->pool, options->width, threads, spread_column, work);
    if (status == ASZ_OK)
        status = asz_parallel_for(aterms->pool, options->height, threads, spread_row, work);
    asz_host_free(&memory);
    return status;
}

asz_status asz_response_of_band(asz_aterms *aterms, asz_sample_store *store, int band, float *response) {
    averaging work = {aterms, .response = response};
    for (int64_t i = 0; i < asz_store_blocks(store, band) && aterms->has_gains; i++) {
        ASZ_TRY(asz_store_fetch(store, band, i, &work.block));
        ASZ_TRY(add_block(&work));
    }
    asz_ranks *team = aterms->setting->team;
    ASZ_TRY(asz_ranks_reduce(team, ASZ_SUM_DOUBLES, work.sums, POINTS, 0));
    ASZ_TRY(asz_ranks_reduce(team, ASZ_SUM_DOUBLES, &work.weight, 1, 0));
    if (!asz_ranks_leads(team))
        return ASZ_OK;
    if (work.weight > 0)
        return spread(&work);
    for (int64_t i = 0; i < asz_setting_pixels(aterms->setting); i++)
        response[i] = 1;
    return ASZ_OK;
}
