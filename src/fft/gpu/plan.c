/* Opening a plan: memory first, so that a refusal is quick; then all kernels side by side; then the tables.
 */
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/gpu/kernel/arguments.h"
#include "fft/gpu/passes.h"
#include "fft/gpu/prelude.h"
#include "fft/gpu/tables.h"

enum { MOST_PLANS = 1 + ASZ_MOST_LEVELS };

/* A plan, and after it those that make its filters. Their lengths are round, so they have none themselves. */
typedef struct {
    asz_gpu *gpu;
    asz_budget *budget;
    asz_stream *stream;
    asz_gpu_fft *plans[MOST_PLANS];
    struct {
        asz_gpu_fft *plan;
        int index;
    } passes[MOST_PLANS * ASZ_MOST_PASSES];
    int pass_count;
    asz_kernel *chirp_kernel;
    asz_memory scratch;
    bool has_chirps;
} opening;

static asz_status lay_out(opening *state, int place, asz_transform transform, const asz_gpu_steps *steps,
                          asz_recipe_bias bias) {
    asz_gpu_fft *plan = state->plans[place] = calloc(1, sizeof *plan);
    if (plan == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for an FFT plan");
    plan->gpu = state->gpu;
    plan->steps = *steps;
    ASZ_TRY(asz_recipe_choose(asz_gpu_limits_of(state->gpu), transform, &steps->traits, bias, &plan->recipe));
    for (int i = 0; i < plan->recipe.pass_count; i++) {
        state->passes[state->pass_count].plan = plan;
        state->passes[state->pass_count++].index = i;
        const asz_tables tables = asz_tables_of(&plan->recipe.passes[i]);
        const int64_t root_bytes = (int64_t)tables.root_count * asz_complex_bytes(transform.precision);
        const int64_t order_bytes = tables.order_count * (int64_t)sizeof(int);
        ASZ_TRY(asz_device_alloc(state->gpu, state->budget, root_bytes, &plan->passes[i].roots));
        ASZ_TRY(asz_device_alloc(state->gpu, state->budget, order_bytes, &plan->passes[i].orders));
    }
    return ASZ_OK;
}

static asz_status lay_out_chirp(opening *state, int place, int64_t length, int64_t padded) {
    asz_gpu_fft *plan = state->plans[0];
    const asz_precision precision = plan->recipe.transform.precision;
    const asz_gpu_steps steps = asz_gpu_filter_steps(precision);
    state->has_chirps = true;
    ASZ_TRY(asz_device_alloc(state->gpu, state->budget, length * asz_complex_bytes(precision),
                             &plan->chirps[place].chirp));
    ASZ_TRY(asz_device_alloc(state->gpu, state->budget, padded * asz_complex_bytes(precision),
                             &plan->chirps[place].filter));
    return lay_out(state, 1 + place, (asz_transform){padded, precision, false}, &steps, (asz_recipe_bias){0});
}

static asz_status lay_out_chirps(opening *state) {
    const asz_recipe *recipe = &state->plans[0]->recipe;
    if (asz_whole_chirps(recipe))
        ASZ_TRY(lay_out_chirp(state, 0, recipe->transform.length, recipe->total));
    int64_t scratch_bytes = 0;
    for (int i = 0; i < recipe->level_count; i++) {
        const asz_pass *pass = &recipe->passes[i];
        if (pass->tile.length > pass->size)
            ASZ_TRY(lay_out_chirp(state, i, pass->size, pass->tile.length));
        if (state->plans[1 + i] != NULL)
            scratch_bytes = asz_max(scratch_bytes, asz_gpu_fft_frame_bytes(state->plans[1 + i]));
    }
    return asz_device_alloc(state->gpu, state->budget, scratch_bytes, &state->scratch);
}

static asz_status upload_tables(asz_stream *stream, const asz_recipe *recipe, int index,
                                asz_compiled_pass *to) {
    char *roots = calloc(1, (size_t)(to->roots.bytes + to->orders.bytes) + 1);
    if (roots == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for an FFT's tables");
    int *orders = (int *)(roots + to->roots.bytes);
    asz_tables_fill(&recipe->passes[index], recipe->transform.precision, roots, orders);
    asz_status status =
        asz_stream_copy(stream, ASZ_UPLOAD, (asz_copy){to->roots.data, roots, to->roots.bytes, 1, 0, 0});
    if (status == ASZ_OK)
        status = asz_stream_copy(stream, ASZ_UPLOAD,
                                 (asz_copy){to->orders.data, orders, to->orders.bytes, 1, 0, 0});
    const asz_status waited = asz_stream_wait(stream);
    free(roots);
    return status != ASZ_OK ? status : waited;
}

static asz_status compile_chirp_kernel(opening *state) {
    const asz_kernel_source source = asz_chirp_source(state->plans[0]->recipe.transform.precision);
    return asz_kernel_open(state->gpu, &source, &state->chirp_kernel);
}

/* Items are the passes, and then the chirp's kernel. */
static asz_status prepare_pass(void *shared, int64_t item, int worker) {
    (void)worker;
    opening *state = shared;
    if (item == state->pass_count)
        return compile_chirp_kernel(state);
    asz_gpu_fft *plan = state->passes[item].plan;
    const int index = state->passes[item].index;
    asz_kernel_source source;
    ASZ_TRY(asz_pass_source(&plan->recipe, index, plan->steps.text, plan->steps.headers, &source));
    const asz_status status = asz_kernel_open(state->gpu, &source, &plan->passes[index].kernel);
    free((char *)source.text);
    return status != ASZ_OK ? status
                            : upload_tables(state->stream, &plan->recipe, index, &plan->passes[index]);
}

static asz_status fill_chirp(const opening *state, int place) {
    const asz_recipe *recipe = &state->plans[0]->recipe;
    const asz_chirp *chirp = &state->plans[0]->chirps[place];
    const int bytes = asz_complex_bytes(recipe->transform.precision);
    const int levels = asz_whole_chirps(recipe) ? recipe->level_count : 1;
    const asz_chirp_args args = {.chirp = {chirp->chirp.data, chirp->chirp.bytes / bytes},
                                 .filter = {chirp->filter.data, chirp->filter.bytes / bytes},
                                 .first_size = levels > 1 ? recipe->level_sizes[0] : 1,
                                 .second_size = levels > 2 ? recipe->level_sizes[1] : 1};
    ASZ_TRY(asz_launch(state->chirp_kernel, state->stream, asz_ceil_div(args.chirp.count, ASZ_CHIRP_THREADS),
                       &args, sizeof args));
    return asz_gpu_fft_run(state->plans[1 + place], state->stream,
                           (asz_gpu_fft_work){1, 1, &args, sizeof args, &state->scratch});
}

/* On threads of its own, since the context's may be busy opening other plans. */
static asz_status prepare_passes(opening *state, int threads) {
    asz_pool *pool = NULL;
    ASZ_TRY(asz_pool_open(threads, &pool));
    const asz_status status =
        asz_parallel_for(pool, state->pass_count + state->has_chirps, threads, prepare_pass, state);
    asz_pool_close(pool);
    return status;
}

static asz_status prepare(opening *state, int threads) {
    ASZ_TRY(lay_out_chirps(state));
    ASZ_TRY(asz_stream_open(state->gpu, &state->stream));
    ASZ_TRY(prepare_passes(state, threads));
    for (int place = 0; place < ASZ_MOST_LEVELS; place++)
        if (state->plans[1 + place] != NULL)
            ASZ_TRY(fill_chirp(state, place));
    return asz_stream_wait(state->stream);
}

asz_status asz_gpu_fft_open(asz_context *context, asz_budget *budget, asz_transform transform,
                            const asz_gpu_steps *steps, asz_recipe_bias bias, asz_gpu_fft **plan) {
    *plan = NULL;
    ASZ_TRY(asz_check_fft_length(transform.length, ASZ_GPU_LONGEST));
    opening state = {.gpu = asz_context_gpu(context), .budget = budget};
    asz_status status = lay_out(&state, 0, transform, steps, bias);
    if (status == ASZ_OK)
        status = prepare(&state, asz_pool_threads(asz_context_pool(context)));

    asz_stream_close(state.stream);
    asz_device_free(state.gpu, &state.scratch);
    asz_kernel_close(state.chirp_kernel);
    for (int place = status == ASZ_OK; place < MOST_PLANS; place++)
        asz_gpu_fft_close(state.plans[place]);
    *plan = status == ASZ_OK ? state.plans[0] : NULL;
    return status;
}

void asz_gpu_fft_close(asz_gpu_fft *plan) {
    if (plan == NULL)
        return;
    for (int i = 0; i < ASZ_MOST_PASSES; i++) {
        asz_kernel_close(plan->passes[i].kernel);
        asz_device_free(plan->gpu, &plan->passes[i].roots);
        asz_device_free(plan->gpu, &plan->passes[i].orders);
    }
    for (int i = 0; i < ASZ_MOST_LEVELS; i++) {
        asz_device_free(plan->gpu, &plan->chirps[i].chirp);
        asz_device_free(plan->gpu, &plan->chirps[i].filter);
    }
    free(plan);
}

const asz_recipe *asz_gpu_fft_recipe(const asz_gpu_fft *plan) {
    return &plan->recipe;
}
