#include "spec/driver.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "spec/cpu/bands.h"

enum { WEIGHED_AT_A_TIME = 256, WEIGHED_IN_AN_ITEM = 16 * WEIGHED_AT_A_TIME };

typedef struct {
    const asz_spec_plan *plan;
    asz_budget *budget;
    asz_spec_window window;
    asz_memory scratch;
    asz_cpu_reducer reducers[];
} cpu_driver;

#define DECLARE_STEPS(isa) extern const asz_spec_steps asz_spec_steps_single_##isa;
#define LIST_STEPS(isa) &asz_spec_steps_single_##isa,
ASZ_EACH_ISA(DECLARE_STEPS)
static const asz_spec_steps *const steps_by_isa[ASZ_ISA_COUNT] = {ASZ_EACH_ISA(LIST_STEPS)};

static asz_status open_driver(asz_context *context, const asz_spec_plan *plan, asz_budgets *budgets,
                              void **state) {
    asz_isa isa;
    ASZ_TRY(asz_isa_choose(&isa));
    cpu_driver *driver = calloc(1, sizeof *driver + (size_t)plan->product_count * sizeof(asz_cpu_reducer));
    if (driver == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the CPU driver");
    *state = driver;
    driver->plan = plan;
    driver->budget = &budgets->host;
    driver->window = (asz_spec_window){.plan = plan, .pool = asz_context_pool(context)};
    for (int i = 0; i < plan->product_count; i++) {
        driver->reducers[i] = (asz_cpu_reducer){
            .plan = plan, .product = i, .pool = driver->window.pool, .kernels = steps_by_isa[isa]};
        ASZ_TRY(asz_cpu_reducer_open(&driver->reducers[i], isa, driver->budget));
    }
    return ASZ_OK;
}

static void release(cpu_driver *driver) {
    asz_host_free(&driver->window.memory);
    asz_host_free(&driver->scratch);
    for (int i = 0; i < driver->plan->product_count; i++)
        asz_cpu_reducer_release(&driver->reducers[i]);
}

static void close_driver(void *state) {
    cpu_driver *driver = state;
    release(driver);
    for (int i = 0; i < driver->plan->product_count; i++)
        asz_cpu_reducer_close(&driver->reducers[i]);
    free(driver);
}

/* The long tables come last, so that a job that cannot fit is refused at once. */
static asz_status allocate(void *state) {
    cpu_driver *driver = state;
    release(driver);
    ASZ_TRY(asz_spec_window_allocate(&driver->window, driver->budget));
    int64_t scratch_bytes = 0;
    for (int i = 0; i < driver->plan->product_count; i++) {
        ASZ_TRY(asz_cpu_reducer_allocate(&driver->reducers[i], driver->budget));
        scratch_bytes = asz_max(scratch_bytes, asz_cpu_reducer_scratch_bytes(&driver->reducers[i]));
    }
    ASZ_TRY(asz_host_alloc(driver->budget, scratch_bytes, &driver->scratch));
    for (int i = 0; i < driver->plan->product_count; i++)
        ASZ_TRY(asz_cpu_reducer_prepare(&driver->reducers[i], driver->scratch.data));
    return ASZ_OK;
}

static asz_status begin(void *state, const asz_spec_chunk *chunk) {
    return asz_spec_window_begin(&((cpu_driver *)state)->window, chunk);
}

static asz_status load(void *state, const asz_spec_chunk *chunk, const asz_spec_source *source,
                       asz_range samples) {
    return asz_spec_window_load(&((cpu_driver *)state)->window, chunk, source, samples);
}

typedef struct {
    const double *weights;
    int64_t antennas, values; /* of one antenna */
    float *slot;
} weighing;

static inline void weigh(const weighing *job, int64_t first, int64_t count) {
    double sums[WEIGHED_AT_A_TIME] = {0};
    for (int64_t antenna = 0; antenna < job->antennas; antenna++)
        for (int64_t i = 0; i < count; i++)
            sums[i] += job->weights[antenna] * job->slot[antenna * job->values + first + i];
    for (int64_t i = 0; i < count; i++)
        job->slot[job->antennas * job->values + first + i] = (float)sums[i];
}

static asz_status weigh_item(void *shared, int64_t item, int worker) {
    (void)worker;
    const weighing *job = shared;
    const int64_t end = asz_min(job->values, (item + 1) * WEIGHED_IN_AN_ITEM);
    int64_t first = item * WEIGHED_IN_AN_ITEM;
    for (; first + WEIGHED_AT_A_TIME <= end; first += WEIGHED_AT_A_TIME) /* a constant count is vectorised */
        weigh(job, first, WEIGHED_AT_A_TIME);
    weigh(job, first, end - first);
    return ASZ_OK;
}

static asz_status reduce(void *state, const asz_spec_chunk *chunk, int product, int slot) {
    const cpu_driver *driver = state;
    const asz_spec_plan *plan = driver->plan;
    const asz_cpu_reducer *reducer = &driver->reducers[product];
    float *rows = reducer->slots[slot].data;
    ASZ_TRY(asz_spec_reduce_bands(reducer, &driver->window, chunk, driver->scratch.data, rows));
    if (plan->weights == NULL)
        return ASZ_OK;
    const asz_spec_product *wanted = &plan->products[product];
    const int64_t row_values =
        asz_spec_planes(&plan->input, wanted) * chunk->group.channels.count * wanted->length;
    weighing job = {plan->weights, chunk->group.antennas.count,
                    asz_spec_share_of(plan, chunk, product).finished_rows * row_values, rows};
    return asz_parallel_for(reducer->pool, asz_ceil_div(job.values, WEIGHED_IN_AN_ITEM),
                            asz_pool_threads(reducer->pool), weigh_item, &job);
}

static asz_status fetch(void *state, int product, int slot, int courier, asz_spec_patch patch,
                        asz_spec_view *view) {
    (void)courier;
    const float *values = ((cpu_driver *)state)->reducers[product].slots[slot].data;
    *view = (asz_spec_view){values + patch.first, patch.pitch};
    return ASZ_OK;
}

static asz_status fetch_to(void *state, int product, int slot, int courier, asz_spec_patch patch, void *to,
                           int64_t pitch) {
    asz_spec_view view;
    ASZ_TRY(fetch(state, product, slot, courier, patch, &view));
    for (int64_t line = 0; line < patch.lines; line++)
        memcpy((float *)to + line * pitch, view.values + line * view.pitch,
               (size_t)patch.width * sizeof(float));
    return ASZ_OK;
}

const asz_spec_driver asz_spec_cpu_driver = {.chunk_bytes = 64 * ASZ_MIB,
                                             .open = open_driver,
                                             .close = close_driver,
                                             .allocate = allocate,
                                             .begin = begin,
                                             .load = load,
                                             .reduce = reduce,
                                             .fetch = fetch,
                                             .fetch_to = fetch_to};
