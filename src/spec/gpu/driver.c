/* The spectrometer on the GPU. Uploads, kernels and each courier's downloads have streams of their own. */
#include "spec/driver.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/gpu/reducer.h"
#include "spec/gpu/window.h"

typedef struct {
    asz_spec_reducer reducer;
    asz_memory slots[ASZ_SPEC_SLOTS];
    asz_memory fetched; /* a buffer for each courier */
    asz_event *slot_filled[ASZ_SPEC_SLOTS];
    pthread_mutex_t watching; /* a wait for the GPU spins, so one courier does it while the others sleep */
    asz_stream *downloads[ASZ_SPEC_MOST_COURIERS];
} output;

typedef struct {
    asz_context *context;
    asz_gpu *gpu;
    const asz_spec_plan *plan;
    asz_budgets *budgets;
    asz_spec_windows *windows;
    asz_spec_adders adders;
    asz_stream *kernels;
    output outputs[];
} gpu_driver;

/* Items are the products, and then what they share. */
static asz_status open_part(void *shared, int64_t item, int worker) {
    (void)worker;
    gpu_driver *self = shared;
    if (item == self->plan->product_count)
        return asz_spec_adders_open(self->gpu, &self->budgets->device, self->kernels, self->plan,
                                    &self->adders);
    output *out = &self->outputs[item];
    ASZ_TRY(asz_spec_reducer_open(self->context, self->budgets, self->plan, (int)item, &out->reducer));
    for (int slot = 0; slot < ASZ_SPEC_SLOTS; slot++)
        ASZ_TRY(asz_event_open(self->gpu, &out->slot_filled[slot]));
    out->watching = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return ASZ_OK;
}

static asz_status open_driver(asz_context *context, const asz_spec_plan *plan, asz_budgets *budgets,
                              void **driver) {
    gpu_driver *self = *driver = calloc(1, sizeof *self + (size_t)plan->product_count * sizeof(output));
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the GPU's job");
    *self =
        (gpu_driver){.context = context, .gpu = asz_context_gpu(context), .plan = plan, .budgets = budgets};
    ASZ_TRY(asz_stream_open(self->gpu, &self->kernels));
    ASZ_TRY(asz_spec_windows_open(context, plan, &self->windows));
    const int parts = plan->product_count + 1;
    return asz_parallel_for(asz_context_pool(context), parts, parts, open_part, self);
}

static void free_outputs(gpu_driver *self) {
    for (int i = 0; i < self->plan->product_count; i++) {
        output *out = &self->outputs[i];
        asz_spec_reducer_free(&out->reducer);
        for (int slot = 0; slot < ASZ_SPEC_SLOTS; slot++)
            asz_device_free(self->gpu, &out->slots[slot]);
        asz_pinned_free(self->gpu, &out->fetched);
    }
}

static void close_driver(void *driver) {
    gpu_driver *self = driver;
    asz_stream_close(self->kernels);
    asz_spec_windows_close(self->windows);
    free_outputs(self);
    for (int i = 0; i < self->plan->product_count; i++) {
        output *out = &self->outputs[i];
        for (int courier = 0; courier < ASZ_SPEC_MOST_COURIERS; courier++)
            asz_stream_close(out->downloads[courier]);
        asz_spec_reducer_close(&out->reducer);
        for (int slot = 0; slot < ASZ_SPEC_SLOTS; slot++)
            asz_event_close(out->slot_filled[slot]);
    }
    asz_spec_adders_close(self->gpu, &self->adders);
    free(self);
}

static asz_status equip_couriers(gpu_driver *self, int product) {
    output *out = &self->outputs[product];
    const int couriers = self->plan->tilings[product].couriers;
    const int64_t values = asz_size_mul(asz_spec_extent_of(self->plan, product).fetch_values, couriers);
    ASZ_TRY(asz_pinned_alloc(self->gpu, &self->budgets->host, asz_size_mul(values, sizeof(float)),
                             &out->fetched));
    for (int courier = 0; courier < couriers; courier++)
        if (out->downloads[courier] == NULL)
            ASZ_TRY(asz_stream_open(self->gpu, &out->downloads[courier]));
    return ASZ_OK;
}

static asz_status allocate(void *driver) {
    gpu_driver *self = driver;
    asz_spec_windows_free(self->windows);
    free_outputs(self);
    for (int i = 0; i < self->plan->product_count; i++) {
        output *out = &self->outputs[i];
        const int64_t slot_bytes = asz_size_mul(asz_spec_extent_of(self->plan, i).slot_values, sizeof(float));
        for (int slot = 0; slot < ASZ_SPEC_SLOTS; slot++)
            ASZ_TRY(asz_device_alloc(self->gpu, &self->budgets->device, slot_bytes, &out->slots[slot]));
        ASZ_TRY(asz_spec_reducer_allocate(&out->reducer, &self->budgets->device));
    }
    /* Pinning is slow, so it waits until the device's part is known to fit. */
    ASZ_TRY(asz_spec_windows_allocate(self->windows, self->budgets));
    for (int i = 0; i < self->plan->product_count; i++)
        ASZ_TRY(equip_couriers(self, i));
    return ASZ_OK;
}

static asz_status begin(void *driver, const asz_spec_chunk *chunk) {
    gpu_driver *self = driver;
    return asz_spec_windows_turn(self->windows, chunk, self->kernels);
}

static asz_status load(void *driver, const asz_spec_chunk *chunk, const asz_spec_source *source,
                       asz_range samples) {
    gpu_driver *self = driver;
    return asz_spec_windows_load(self->windows, chunk, source, samples);
}

static asz_status reduce(void *driver, const asz_spec_chunk *chunk, int product, int slot) {
    gpu_driver *self = driver;
    const output *out = &self->outputs[product];
    const asz_memory *window = NULL;
    ASZ_TRY(asz_spec_windows_use(self->windows, self->kernels, &window));
    ASZ_TRY(
        asz_spec_reducer_run(&out->reducer, &self->adders, self->kernels, chunk, window, &out->slots[slot]));
    return asz_event_record(out->slot_filled[slot], self->kernels);
}

static asz_status fetch_to(void *driver, int product, int slot, int courier, asz_spec_patch patch, void *to,
                           int64_t pitch) {
    gpu_driver *self = driver;
    output *out = &self->outputs[product];
    pthread_mutex_lock(&out->watching);
    const asz_status filled = asz_event_wait(out->slot_filled[slot]);
    pthread_mutex_unlock(&out->watching);
    ASZ_TRY(filled);
    const asz_copy copy = {.to = to,
                           .from = (const float *)out->slots[slot].data + patch.first,
                           .row_bytes = patch.width * (int64_t)sizeof(float),
                           .rows = patch.lines,
                           .to_pitch = pitch * (int64_t)sizeof(float),
                           .from_pitch = patch.pitch * (int64_t)sizeof(float)};
    ASZ_TRY(asz_stream_copy(out->downloads[courier], ASZ_DOWNLOAD, copy));
    return asz_stream_wait(out->downloads[courier]);
}

static asz_status fetch(void *driver, int product, int slot, int courier, asz_spec_patch patch,
                        asz_spec_view *view) {
    const gpu_driver *self = driver;
    float *buffer = (float *)self->outputs[product].fetched.data +
                    courier * asz_spec_extent_of(self->plan, product).fetch_values;
    *view = (asz_spec_view){buffer, patch.width};
    return fetch_to(driver, product, slot, courier, patch, buffer, patch.width);
}

const asz_spec_driver asz_spec_gpu_driver = {.chunk_bytes = 256 * ASZ_MIB,
                                             .open = open_driver,
                                             .close = close_driver,
                                             .allocate = allocate,
                                             .begin = begin,
                                             .load = load,
                                             .reduce = reduce,
                                             .fetch = fetch,
                                             .fetch_to = fetch_to};
