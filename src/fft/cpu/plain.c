#include "base/error.h"
#include "base/sizes.h"
#include "fft/cpu/plan.h"

typedef struct {
    const asz_cpu_fft *fft;
    const asz_cpu_arrays *arrays;
    asz_cpu_crew crew;
    int64_t item_transforms;
} plain_run;

static asz_status run_item(void *shared, int64_t item, int worker) {
    const plain_run *run = shared;
    const asz_cpu_fft *fft = run->fft;
    const asz_cpu_kernels *kernels = fft->kernels;
    const asz_plain_work work = {*run->arrays, &fft->shape, fft->transform.length,
                                 item * run->item_transforms};
    asz_cpu_crew crew = run->crew;
    crew.scratch = (char *)crew.scratch + worker * asz_cpu_fft_scratch_bytes(fft, 1);
    if (fft->shape.method != ASZ_CPU_BATCHED)
        return asz_cpu_fft_run_one(
            fft, &(asz_cpu_steps){kernels->load_columns, kernels->store_columns, &work}, &crew);
    const int64_t count = asz_min(run->item_transforms, run->arrays->batch - work.first);
    asz_cpu_fft_run_batch(fft, &(asz_cpu_steps){kernels->load_batch, kernels->store_batch, &work},
                          asz_ceil_div(count, kernels->lanes), crew.scratch);
    return ASZ_OK;
}

asz_status asz_cpu_fft_run_plain(const asz_cpu_fft *fft, const asz_cpu_arrays *arrays, asz_pool *pool,
                                 asz_budget *budget) {
    if (fft->streams != 1)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "plain arrays need a plan of one stream");
    const int threads = asz_pool_threads(pool);
    const bool batched = fft->shape.method == ASZ_CPU_BATCHED;
    const bool shared = asz_cpu_fft_is_better_shared(fft, arrays->batch, threads, threads);
    plain_run run = {fft, arrays, .item_transforms = batched ? fft->shape.depth * fft->shape.lanes : 1};
    const int64_t items = asz_ceil_div(arrays->batch, run.item_transforms);
    int workers = (int)asz_clamp(shared ? INT64_MAX : items, 1, threads);
    asz_memory scratch;
    while (asz_host_alloc(budget,
                          shared ? asz_cpu_fft_scratch_bytes(fft, workers)
                                 : workers * asz_cpu_fft_scratch_bytes(fft, 1),
                          &scratch) != ASZ_OK) {
        workers /= 2;
        if (workers == 0)
            return ASZ_NO_MEMORY;
    }
    run.crew = (asz_cpu_crew){shared ? pool : NULL, shared ? workers : 1, scratch.data};
    const asz_status status = asz_parallel_for(pool, items, shared ? 1 : workers, run_item, &run);
    asz_host_free(&scratch);
    return status;
}
