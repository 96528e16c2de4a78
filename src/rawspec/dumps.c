#include "rawspec/dumps.h"

#include <limits.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/memory.h"

static _Thread_local const rawspec_context *calling_back;

/* Where buffers give unequal numbers of rows, only dumps of one row leave none behind at the end. */
static unsigned rows_in_dump(const rawspec_context *ctx, unsigned product) {
    const int64_t buffer = asz_size_mul(ctx->Nb, ctx->Ntpb);
    const int64_t row = asz_size_mul(ctx->Nts[product], ctx->Nas[product]);
    return buffer % row == 0 && buffer / row <= UINT_MAX ? (unsigned)(buffer / row) : 1;
}

static void call_back(asz_rawspec_dumps *self, int product, int when) {
    pthread_mutex_lock(&self->callback_lock);
    calling_back = self->ctx;
    if (self->ctx->dump_callback != NULL)
        self->ctx->dump_callback(self->ctx, product, when);
    calling_back = NULL;
    pthread_mutex_unlock(&self->callback_lock);
}

bool asz_rawspec_is_in_callback(const rawspec_context *ctx) {
    return calling_back == ctx;
}

/* A tile is one antenna's part of a dump. */
static asz_spec_tiling choose(void *user, const asz_spec_plan *plan, int product, asz_spec_room room) {
    (void)room;
    const asz_rawspec_dumps *self = user;
    return (asz_spec_tiling){.rows = self->ctx->Nds[product],
                             .planes = asz_spec_planes(&plan->input, &plan->products[product]),
                             .channels = plan->input.channels * plan->products[product].length,
                             .placed = true};
}

static float *start_of(const asz_rawspec_dumps *self, const asz_spec_tile *tile) {
    if (tile->antenna == ASZ_SPEC_ANTENNA_SUM)
        return self->sums[tile->product].data;
    return (float *)self->powers[tile->product].data + tile->antenna * tile->channels.count;
}

static float *place(void *user, const asz_spec_tile *tile, int64_t *pitch) {
    asz_rawspec_dumps *self = user;
    if (tile->antenna == 0)
        call_back(self, tile->product, RAWSPEC_CALLBACK_PRE_DUMP);
    *pitch = tile->channels.count * (tile->antenna == ASZ_SPEC_ANTENNA_SUM ? 1 : self->ctx->Nant);
    return start_of(self, tile);
}

/* Bin k of an inverse transform is bin -k of the forward one. An even length's Nyquist bin comes first, and
 * stays. */
static void mirror(float *spectrum, int64_t length) {
    for (int64_t low = 1 - length % 2, high = length - 1; low < high; low++, high--) {
        const float value = spectrum[low];
        spectrum[low] = spectrum[high];
        spectrum[high] = value;
    }
}

static asz_status take(void *user, const asz_spec_tile *tile) {
    asz_rawspec_dumps *self = user;
    const int64_t length = self->ctx->Nts[tile->product];
    for (int64_t line = 0; self->inverse && line < tile->rows.count * tile->planes.count; line++)
        for (int64_t first = 0; first < tile->channels.count; first += length)
            mirror(start_of(self, tile) + line * tile->view.pitch + first, length);
    const bool has_sum = self->sums[tile->product].data != NULL;
    if (tile->antenna == (has_sum ? ASZ_SPEC_ANTENNA_SUM : (int64_t)self->ctx->Nant - 1))
        call_back(self, tile->product, RAWSPEC_CALLBACK_POST_DUMP);
    return ASZ_OK;
}

void asz_rawspec_dumps_open(asz_rawspec_dumps *dumps, rawspec_context *ctx, asz_gpu *gpu) {
    const asz_spec_tiler tiler = {
        .choose = choose, .take = take, .user = dumps, .in_order = true, .place = place};
    *dumps = (asz_rawspec_dumps){ctx, gpu, tiler, .callback_lock = PTHREAD_MUTEX_INITIALIZER};
    for (unsigned i = 0; i < ctx->No; i++)
        ctx->Nds[i] = rows_in_dump(ctx, i);
}

/* Clearing also faults the pages in, before the first dump is in a hurry. */
static asz_status allocate_cleared(asz_gpu *gpu, asz_budget *budget, int64_t bytes, asz_memory *memory,
                                   float **values) {
    ASZ_TRY(gpu != NULL ? asz_pinned_alloc(gpu, budget, bytes, memory)
                        : asz_host_alloc(budget, bytes, memory));
    *values = memset(memory->data, 0, (size_t)bytes);
    return ASZ_OK;
}

static void release(asz_gpu *gpu, asz_memory *memory) {
    if (gpu != NULL)
        asz_pinned_free(gpu, memory);
    else
        asz_host_free(memory);
}

asz_status asz_rawspec_dumps_allocate(asz_rawspec_dumps *dumps, asz_budget *budget) {
    rawspec_context *ctx = dumps->ctx;
    for (unsigned i = 0; i < ctx->No; i++) {
        const int64_t bytes =
            asz_size_mul(asz_size_mul(ctx->Nc, ctx->Nts[i]),
                         (int64_t)sizeof(float) * ctx->Nds[i] * (ctx->Npolout[i] == 1 ? 1 : 4));
        ASZ_TRY(allocate_cleared(dumps->gpu, budget, bytes, &dumps->powers[i], &ctx->h_pwrbuf[i]));
        ctx->h_pwrbuf_size[i] = (size_t)bytes;
        ctx->h_icsbuf[i] = NULL;
        if (ctx->incoherently_sum)
            ASZ_TRY(
                allocate_cleared(dumps->gpu, budget, bytes / ctx->Nant, &dumps->sums[i], &ctx->h_icsbuf[i]));
    }
    return ASZ_OK;
}

void asz_rawspec_dumps_close(asz_rawspec_dumps *dumps) {
    for (int i = 0; i < MAX_OUTPUTS && dumps->ctx != NULL; i++) {
        release(dumps->gpu, &dumps->powers[i]);
        release(dumps->gpu, &dumps->sums[i]);
        dumps->ctx->h_pwrbuf[i] = dumps->ctx->h_icsbuf[i] = NULL;
        dumps->ctx->h_pwrbuf_size[i] = 0;
    }
}
