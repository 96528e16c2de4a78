/* Opening a plan: memory first, so that a refusal is quick; then all kernels side by side; then the tables.
 */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/gpu/kernel/arguments.h"
#include "fft/gpu/passes.h"
#include "fft/gpu/prelude.h"
#include "fft/gpu/tables.h"

typedef struct {
    asz_context *context;
    asz_gpu *gpu;
    asz_budget *budget;
    asz_stream *stream;
    asz_gpu_fft *plan;
    /* Only for a whole chirp. The plan that makes its filter has a round length, and so no chirp itself. */
    asz_gpu_fft *filter_plan;
    asz_kernel *chirp_kernel;
    asz_memory scratch;
} opening;

static asz_status lay_out(opening *state, asz_transform transform, const asz_gpu_steps *steps,
                          asz_recipe_bias bias, asz_gpu_fft **laid_out) {
    asz_gpu_fft *plan = *laid_out = calloc(1, sizeof *plan);
    if (plan == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for an FFT plan");
    plan->gpu = state->gpu;
    plan->steps = *steps;
    ASZ_TRY(asz_recipe_choose(asz_gpu_limits_of(state->gpu), transform, &steps->traits, bias, &plan->recipe));
    for (int i = 0; i < plan->recipe.pass_count; i++) {
        const asz_tables tables = asz_tables_of(&plan->recipe, &plan->recipe.passes[i]);
        const int64_t root_bytes = (int64_t)tables.root_count * asz_complex_bytes(transform.precision);
        const int64_t order_bytes = tables.order_count * (int64_t)sizeof(int);
        ASZ_TRY(asz_device_alloc(state->gpu, state->budget, root_bytes, &plan->passes[i].roots));
        ASZ_TRY(asz_device_alloc(state->gpu, state->budget, order_bytes, &plan->passes[i].orders));
    }
    return ASZ_OK;
}

static asz_status lay_out_chirp(opening *state) {
    asz_gpu_fft *plan = state->plan;
    const asz_precision precision = plan->recipe.transform.precision;
    const int bytes = asz_complex_bytes(precision);
    const asz_gpu_steps steps = asz_gpu_filter_steps(precision);
    ASZ_TRY(asz_device_alloc(state->gpu, state->budget, plan->recipe.transform.length * bytes, &plan->chirp));
    ASZ_TRY(asz_device_alloc(state->gpu, state->budget, plan->recipe.total * bytes, &plan->filter));
    ASZ_TRY(lay_out(state, (asz_transform){plan->recipe.total, precision, false}, &steps,
                    (asz_recipe_bias){0}, &state->filter_plan));
    return asz_device_alloc(state->gpu, state->budget, asz_gpu_fft_frame_bytes(state->filter_plan),
                            &state->scratch);
}

static void narrow(asz_root *roots, int count) {
    for (int i = 0; i < count; i++) {
        const float pair[] = {(float)roots[i].re, (float)roots[i].im};
        memcpy((char *)roots + (size_t)i * sizeof pair, pair, sizeof pair);
    }
}

static asz_status upload(asz_stream *stream, const asz_memory *to, const void *from) {
    return asz_stream_copy(stream, ASZ_UPLOAD, (asz_copy){to->data, from, to->bytes, 1, 0, 0});
}

static asz_status upload_tables(const opening *state, const asz_recipe *recipe, int index,
                                const asz_compiled_pass *to) {
    const int count = asz_tables_of(recipe, &recipe->passes[index]).root_count;
    asz_root *roots = calloc(1, (size_t)count * sizeof *roots + (size_t)to->orders.bytes + 1);
    if (roots == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for an FFT's tables");
    int *orders = (int *)(roots + count);
    asz_status status = asz_tables_fill(state->context, recipe, &recipe->passes[index], roots, orders);
    if (recipe->transform.precision == ASZ_SINGLE_PRECISION)
        narrow(roots, count);
    if (status == ASZ_OK)
        status = upload(state->stream, &to->roots, roots);
    if (status == ASZ_OK)
        status = upload(state->stream, &to->orders, orders);
    const asz_status waited = asz_stream_wait(state->stream);
    free(roots);
    return status != ASZ_OK ? status : waited;
}

static asz_status compile_pass(asz_gpu_fft *plan, int index) {
    asz_kernel_source source;
    ASZ_TRY(asz_pass_source(&plan->recipe, index, &plan->steps, &source));
    const asz_status status = asz_kernel_open(plan->gpu, &source, &plan->passes[index].kernel);
    free((char *)source.text);
    return status;
}

/* Items are the plan's passes, those of the filter's plan, and then the chirp's kernel. */
static asz_status prepare_pass(void *shared, int64_t item, int worker) {
    (void)worker;
    opening *state = shared;
    ASZ_TRY(asz_pool_check(asz_context_pool(state->context)));
    const int own_passes = state->plan->recipe.pass_count;
    asz_gpu_fft *plan = item < own_passes ? state->plan : state->filter_plan;
    const int index = (int)(item < own_passes ? item : item - own_passes);
    if (index == plan->recipe.pass_count) {
        const asz_kernel_source source = asz_chirp_source(plan->recipe.transform.precision);
        return asz_kernel_open(state->gpu, &source, &state->chirp_kernel);
    }
    ASZ_TRY(compile_pass(plan, index));
    return upload_tables(state, &plan->recipe, index, &plan->passes[index]);
}

/* On threads of its own, since the context's may be busy opening other plans. */
static asz_status prepare_passes(opening *state) {
    const int threads = asz_pool_threads(asz_context_pool(state->context));
    const int for_chirp = state->filter_plan != NULL ? state->filter_plan->recipe.pass_count + 1 : 0;
    asz_pool *pool = NULL;
    ASZ_TRY(asz_pool_open(threads, &pool));
    const asz_status status =
        asz_parallel_for(pool, state->plan->recipe.pass_count + for_chirp, threads, prepare_pass, state);
    asz_pool_close(pool);
    return status;
}

static asz_status fill_chirp(const opening *state) {
    const asz_recipe *recipe = &state->plan->recipe;
    const int64_t length = recipe->transform.length;
    const asz_chirp_args args = {.chirp = {state->plan->chirp.data, length},
                                 .filter = {state->plan->filter.data, recipe->total},
                                 .bins = asz_bins_stored(&recipe->steps, length),
                                 .first_size = recipe->level_sizes[0],
                                 .second_size = recipe->level_count > 2 ? recipe->level_sizes[1] : 1};
    ASZ_TRY(asz_kernel_run(state->chirp_kernel, state->stream->handle, length, &args, sizeof args));
    ASZ_TRY(asz_gpu_fft_run(state->filter_plan, state->stream,
                            (asz_gpu_fft_work){1, 1, &args, sizeof args, &state->scratch}));
    return asz_stream_wait(state->stream);
}

static asz_status prepare(opening *state) {
    const bool chirps = asz_whole_chirps(&state->plan->recipe);
    if (chirps)
        ASZ_TRY(lay_out_chirp(state));
    ASZ_TRY(asz_stream_open(state->gpu, &state->stream));
    ASZ_TRY(prepare_passes(state));
    return chirps ? fill_chirp(state) : ASZ_OK;
}

asz_status asz_gpu_fft_open(asz_context *context, asz_budget *budget, asz_transform transform,
                            const asz_gpu_steps *steps, asz_recipe_bias bias, asz_gpu_fft **plan) {
    *plan = NULL;
    ASZ_TRY(asz_check_fft_length(transform.length, ASZ_GPU_LONGEST));
    opening state = {.context = context, .gpu = asz_context_gpu(context), .budget = budget};
    asz_status status = lay_out(&state, transform, steps, bias, &state.plan);
    if (status == ASZ_OK)
        status = prepare(&state);

    asz_stream_close(state.stream);
    asz_device_free(state.gpu, &state.scratch);
    asz_kernel_close(state.chirp_kernel);
    asz_gpu_fft_close(state.filter_plan);
    if (status == ASZ_OK)
        *plan = state.plan;
    else
        asz_gpu_fft_close(state.plan);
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
    asz_device_free(plan->gpu, &plan->chirp);
    asz_device_free(plan->gpu, &plan->filter);
    free(plan);
}

const asz_recipe *asz_gpu_fft_recipe(const asz_gpu_fft *plan) {
    return &plan->recipe;
}
