#include "rawspec/spectrometer.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "rawspec/report.h"

static unsigned given_or(unsigned given, unsigned usual) {
    return given != 0 ? given : usual;
}

static asz_status settle_fields(rawspec_context *ctx) {
    if (ctx->No < 1 || ctx->No > MAX_OUTPUTS)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "No is %u, and a context has 1 to %d products", ctx->No,
                        MAX_OUTPUTS);
    if (ctx->Nc == 0 || ctx->Ntpb == 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s is 0", ctx->Nc == 0 ? "Nc" : "Ntpb");
    ctx->Nant = given_or(ctx->Nant, 1);
    if (ctx->Nc % ctx->Nant != 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "Nant %u does not divide Nc %u", ctx->Nant, ctx->Nc);
    ctx->Ntmax = 0;
    for (unsigned i = 0; i < ctx->No; i++) {
        if (ctx->Nts[i] == 0 || ctx->Nas[i] == 0)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s[%u] is 0", ctx->Nts[i] == 0 ? "Nts" : "Nas", i);
        ctx->Npolout[i] = ctx->Npolout[i] != 0 ? ctx->Npolout[i] : ASZ_SPEC_POWER;
        if (ctx->Npolout[i] == ASZ_SPEC_VOLTAGES)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "Npolout[%u] is none of 1, 4 and -4", i);
        ctx->Ntmax = (unsigned)asz_max(ctx->Ntmax, ctx->Nts[i]);
    }
    ctx->Nbps = given_or(ctx->Nbps, 8);
    ctx->Nbc = given_or(ctx->Nbc, ctx->Nc);
    ctx->Nb = given_or(ctx->Nb, (unsigned)asz_ceil_div(ctx->Ntmax, ctx->Ntpb));
    ctx->Nb_host = given_or(ctx->Nb_host, ctx->Nb);
    return ASZ_OK;
}

/* `*weights` is to be freed, and stays null unless the sum is wanted. */
static asz_status take_weights(const rawspec_context *ctx, double **weights) {
    if (!ctx->incoherently_sum)
        return ASZ_OK;
    if (ctx->Aws == NULL || (ctx->Naws != 1 && ctx->Naws != (int64_t)ctx->Nant))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "Aws has %d weights, and the sum of %u antennas needs one, or one each",
                        ctx->Aws == NULL ? 0 : ctx->Naws, ctx->Nant);
    *weights = calloc((size_t)ctx->Naws, sizeof **weights);
    if (*weights == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the antennas' weights");
    for (int i = 0; i < ctx->Naws; i++)
        (*weights)[i] = ctx->Aws[i];
    return ASZ_OK;
}

static asz_status open_stream(asz_rawspec_spectrometer *self) {
    const rawspec_context *ctx = self->ctx;
    const asz_spec_input input = {.antennas = ctx->Nant,
                                  .channels = ctx->Nc / ctx->Nant,
                                  .block_samples = ctx->Ntpb,
                                  .polarisations = (int)ctx->Np,
                                  .bits = (int)ctx->Nbps,
                                  .descending = ctx->input_conjugated != 0};
    asz_spec_product products[MAX_OUTPUTS];
    for (unsigned i = 0; i < ctx->No; i++)
        products[i] = (asz_spec_product){ctx->Nts[i], ctx->Nas[i], (asz_spec_mode)ctx->Npolout[i]};
    double *weights = NULL;
    ASZ_TRY(take_weights(ctx, &weights));
    const asz_spec_request request = {products, (int)ctx->No, .weights = weights,
                                      .weight_count = weights != NULL ? ctx->Naws : 0, .split = true};
    const asz_status status =
        asz_spec_stream_open_to(self->context, &input, &request, ctx->Nb,
                                (asz_spec_outlet){.tiler = &self->dumps.tiler}, &self->stream);
    free(weights);
    self->block_bytes = asz_size_mul(ctx->Nc, asz_spec_bytes(&input, input.block_samples));
    return status;
}

static asz_status do_nothing(void *shared, int64_t item, int worker) {
    (void)shared, (void)item, (void)worker;
    return ASZ_OK;
}

/* Threads inherit their cores, and a recorder binds the thread that copies the blocks to one. */
static asz_status start_threads(asz_pool *pool) {
    return asz_parallel_for(pool, asz_pool_threads(pool), asz_pool_threads(pool), do_nothing, NULL);
}

int asz_rawspec_note(asz_rawspec_spectrometer *self, asz_status status) {
    self->failed = self->failed || asz_rawspec_report(status) != 0;
    return self->failed;
}

static void process_buffer(void *user) {
    asz_rawspec_spectrometer *self = user;
    (void)asz_rawspec_note(self, asz_spec_stream_submit(self->stream));
    (void)asz_rawspec_note(self, asz_spec_stream_flush(self->stream));
}

asz_status asz_rawspec_open(asz_rawspec_spectrometer *self, rawspec_context *ctx) {
    self->ctx = ctx;
    ASZ_TRY(settle_fields(ctx));
    ASZ_TRY(asz_context_open(&(asz_context_options){.gpu_index = ctx->gpu_index}, &self->context));
    asz_gpu *gpu = asz_context_gpu(self->context);
    asz_rawspec_dumps_open(&self->dumps, ctx, gpu);
    ASZ_TRY(open_stream(self));
    ASZ_TRY(asz_context_budgets(self->context, &self->budgets));
    ASZ_TRY(asz_rawspec_dumps_allocate(&self->dumps, &self->budgets.host));
    ASZ_TRY(asz_rawspec_ring_open(&self->ring, ctx, gpu, self->block_bytes, &self->budgets.host));
    ASZ_TRY(start_threads(asz_context_pool(self->context)));
    if (asz_context_device(self->context) == ASZ_DEVICE_CPU)
        asz_rawspec_say(NULL, asz_context_describe(self->context));
    return asz_worker_open(&self->worker, process_buffer, self);
}

void asz_rawspec_close(asz_rawspec_spectrometer *self) {
    asz_worker_close(&self->worker);
    asz_spec_stream_close(self->stream);
    asz_rawspec_dumps_close(&self->dumps);
    asz_rawspec_ring_close(&self->ring);
    asz_host_free(&self->expanded);
    asz_context_close(self->context);
}
