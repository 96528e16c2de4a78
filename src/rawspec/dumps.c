#include "rawspec/dumps.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

enum { SUMMED_AT_A_TIME = 256 };

static asz_status take_weights(asz_rawspec_dumps *self) {
    const rawspec_context *ctx = self->ctx;
    if (ctx->Aws == NULL || (ctx->Naws != 1 && ctx->Naws != (int64_t)ctx->Nant))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "Aws has %d weights, and the sum of %u antennas needs one, or one each",
                        ctx->Aws == NULL ? 0 : ctx->Naws, ctx->Nant);
    self->weights = calloc(ctx->Nant, sizeof *self->weights);
    if (self->weights == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the antennas' weights");
    for (unsigned antenna = 0; antenna < ctx->Nant; antenna++) {
        self->weights[antenna] = ctx->Aws[ctx->Naws == 1 ? 0 : antenna];
        if (!isfinite(self->weights[antenna]))
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "Aws[%u] is not a number", antenna);
    }
    return ASZ_OK;
}

/* Where buffers give unequal numbers of rows, only dumps of one row leave none behind at the end. */
static unsigned rows_in_dump(const rawspec_context *ctx, unsigned product) {
    const int64_t buffer = asz_size_mul(ctx->Nb, ctx->Ntpb);
    const int64_t row = asz_size_mul(ctx->Nts[product], ctx->Nas[product]);
    return buffer % row == 0 && buffer / row <= UINT_MAX ? (unsigned)(buffer / row) : 1;
}

/* Clearing also faults the pages in, before the first dump is in a hurry. */
static asz_status allocate_cleared(asz_budget *budget, int64_t bytes, asz_memory *memory, float **values) {
    ASZ_TRY(asz_host_alloc(budget, bytes, memory));
    *values = memset(memory->data, 0, (size_t)bytes);
    return ASZ_OK;
}

asz_status asz_rawspec_dumps_open(asz_rawspec_dumps *dumps, rawspec_context *ctx, asz_budget *budget) {
    *dumps = (asz_rawspec_dumps){ctx, .callback_lock = PTHREAD_MUTEX_INITIALIZER};
    if (ctx->incoherently_sum)
        ASZ_TRY(take_weights(dumps));
    for (unsigned i = 0; i < ctx->No; i++) {
        ctx->Nds[i] = rows_in_dump(ctx, i);
        const int64_t bytes =
            asz_size_mul(asz_size_mul(ctx->Nc, ctx->Nts[i]),
                         (int64_t)sizeof(float) * ctx->Nds[i] * (ctx->Npolout[i] == 1 ? 1 : 4));
        ASZ_TRY(allocate_cleared(budget, bytes, &dumps->powers[i], &ctx->h_pwrbuf[i]));
        ctx->h_pwrbuf_size[i] = (size_t)bytes;
        ctx->h_icsbuf[i] = NULL;
        if (dumps->weights != NULL)
            ASZ_TRY(allocate_cleared(budget, bytes / ctx->Nant, &dumps->sums[i], &ctx->h_icsbuf[i]));
    }
    return ASZ_OK;
}

void asz_rawspec_dumps_close(asz_rawspec_dumps *dumps) {
    for (int i = 0; i < MAX_OUTPUTS && dumps->ctx != NULL; i++) {
        asz_host_free(&dumps->powers[i]);
        asz_host_free(&dumps->sums[i]);
        dumps->ctx->h_pwrbuf[i] = dumps->ctx->h_icsbuf[i] = NULL;
        dumps->ctx->h_pwrbuf_size[i] = 0;
    }
    free(dumps->weights);
}

/* Bin k of an inverse transform is bin -k of the forward one. */
static void copy_mirrored(float *to, const float *from, int64_t spectra, int64_t length) {
    const int64_t unpaired = 1 - length % 2; /* the Nyquist bin, which comes first */
    for (int64_t i = 0; i < spectra; i++, to += length, from += length) {
        to[0] = from[0];
        for (int64_t bin = unpaired; bin < length; bin++)
            to[bin] = from[length - 1 + unpaired - bin];
    }
}

/* Of one plane of one row, in which each antenna has `width` values. */
static void sum_antennas(const asz_rawspec_dumps *self, float *to, const float *from, int64_t width) {
    for (int64_t first = 0; first < width; first += SUMMED_AT_A_TIME) {
        const int64_t count = asz_min(SUMMED_AT_A_TIME, width - first);
        double sums[SUMMED_AT_A_TIME] = {0};
        for (int64_t antenna = 0; antenna < self->ctx->Nant; antenna++)
            for (int64_t i = 0; i < count; i++)
                sums[i] += self->weights[antenna] * from[antenna * width + first + i];
        for (int64_t i = 0; i < count; i++)
            to[first + i] = (float)sums[i];
    }
}

/* A plane of a row is a line; `first` counts those of the dump. */
static void store_lines(const asz_rawspec_dumps *self, int product, int64_t first, int64_t count,
                        const float *from) {
    const rawspec_context *ctx = self->ctx;
    const int64_t length = ctx->Nts[product], line = length * ctx->Nc, width = line / ctx->Nant;
    float *powers = self->powers[product].data, *sums = self->sums[product].data;
    if (self->inverse)
        copy_mirrored(powers + first * line, from, count * ctx->Nc, length);
    else
        memcpy(powers + first * line, from, (size_t)(count * line) * sizeof *from);
    for (int64_t i = first; i < first + count && sums != NULL; i++)
        sum_antennas(self, sums + i * width, powers + i * line, width);
}

static void call_back(asz_rawspec_dumps *self, int product, int when) {
    pthread_mutex_lock(&self->callback_lock);
    if (self->ctx->dump_callback != NULL)
        self->ctx->dump_callback(self->ctx, product, when);
    pthread_mutex_unlock(&self->callback_lock);
}

asz_status asz_rawspec_dumps_take(void *dumps, const asz_spec_rows *rows) {
    asz_rawspec_dumps *self = dumps;
    const int64_t dump_rows = self->ctx->Nds[rows->product];
    const int64_t row_values = rows->planes * rows->channel_count * self->ctx->Nts[rows->product];
    for (int64_t done = 0, count; done < rows->row_count; done += count) {
        const int64_t place = (rows->first_row + done) % dump_rows;
        count = asz_min(dump_rows - place, rows->row_count - done);
        if (place == 0)
            call_back(self, rows->product, RAWSPEC_CALLBACK_PRE_DUMP);
        store_lines(self, rows->product, place * rows->planes, count * rows->planes,
                    rows->values + done * row_values);
        if (place + count == dump_rows)
            call_back(self, rows->product, RAWSPEC_CALLBACK_POST_DUMP);
    }
    return ASZ_OK;
}
