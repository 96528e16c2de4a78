/* The public calls that plan and run. */
#include "base/error.h"
#include "fft/cache.h"
#include "fft/operands.h"
#include "gpu/allocator.h"

enum { MOST_HALVINGS = 12 }; /* of scratch that cannot be had */

/* From the call, the cache or the caller's allocator. */
typedef struct {
    void *data;
    asz_block *block;
    bool allocated;
} scratch;

static bool is_capturing(const asz_run *run) {
    return run->borrowed != NULL && run->borrowed->capturing;
}

static bool brings_scratch(const asz_run *run) {
    return run->call.scratch != NULL || run->call.scratch_bytes != 0;
}

static asz_status begin(asz_run *run, asz_borrowed *borrowed) {
    if (run->request->on_device) {
        ASZ_TRY(asz_borrow_stream(run->gpu, run->call.stream, borrowed));
        run->borrowed = borrowed;
    }
    return asz_check_operands(run);
}

/* A graph keeps its scratch for as long as it lives, which an allocator's order of streams cannot express. */
static asz_status find_scratch(const asz_fft_plan *plan, const asz_run *run, scratch *found) {
    const int64_t bytes = plan->executor->scratch_bytes;
    *found = (scratch){0};
    if (bytes == 0)
        return ASZ_OK;
    if (brings_scratch(run)) {
        found->data = run->call.scratch;
        return asz_check_scratch(run, bytes);
    }
    const asz_allocator *allocator = &plan->request.allocator;
    found->allocated = run->borrowed != NULL && allocator->allocate != NULL && !is_capturing(run);
    if (found->allocated)
        return asz_allocator_take(allocator, &run->borrowed->stream, bytes, &found->data);
    ASZ_TRY(asz_scratch_take(plan->cache, run->borrowed, bytes, &found->block));
    found->data = found->block->memory.data;
    return ASZ_OK;
}

static asz_status execute(asz_fft_plan *plan, const asz_run *run, const scratch *found) {
    asz_stream stream = {run->gpu, run->call.stream};
    const asz_operands operands = {run->input,          run->output,
                                   found->data,         run->borrowed != NULL ? &stream : NULL,
                                   run->call.load_args, run->call.store_args};
    const asz_status status = plan->executor->run(plan->executor, &operands);
    /* After a failure too, since some of the work may be queued. */
    if (run->borrowed != NULL && !is_capturing(run))
        asz_note_work(run->borrowed);
    if (found->block != NULL)
        asz_scratch_give_back(plan->cache, run->borrowed, found->block);
    if (found->allocated)
        asz_allocator_give_back(&plan->request.allocator, &stream, found->data,
                                plan->executor->scratch_bytes);
    return status;
}

static asz_status get_ready(asz_fft_plan *plan, const asz_run *run, scratch *found) {
    if (is_capturing(run))
        ASZ_TRY(asz_graph_hold(plan, run->borrowed));
    return find_scratch(plan, run, found);
}

static asz_status get_plan(asz_plan_cache *cache, const asz_request *request, asz_planning planning,
                           asz_fft_plan **plan) {
    const asz_status status = asz_cache_get(cache, request, planning, plan);
    return status == ASZ_NO_MEMORY && asz_cache_empty(cache, true)
               ? asz_cache_get(cache, request, planning, plan)
               : status;
}

static asz_status get_ready_or_make_room(asz_fft_plan *plan, const asz_run *run, scratch *found) {
    const asz_status status = get_ready(plan, run, found);
    return status == ASZ_NO_MEMORY && asz_cache_empty(plan->cache, true) ? get_ready(plan, run, found)
                                                                         : status;
}

static asz_status understand(asz_context *context, const asz_fft_options *options, asz_plan_cache **cache,
                             asz_request *request) {
    ASZ_TRY(asz_plan_cache_of(context, cache));
    ASZ_TRY(asz_request_of(options, request));
    return asz_settle_engine(context, request);
}

/* If the plan's scratch cannot be had, the plan is given up, and `planning` says what the next may take. */
static asz_status plan_and_run(asz_plan_cache *cache, const asz_run *run, asz_planning *planning,
                               bool *short_of_scratch) {
    asz_fft_plan *plan = NULL;
    *short_of_scratch = false;
    ASZ_TRY(get_plan(cache, run->request, *planning, &plan));
    scratch found;
    asz_status status = get_ready_or_make_room(plan, run, &found);
    if (status == ASZ_OK) {
        status = execute(plan, run, &found);
    } else if (status == ASZ_NO_MEMORY) {
        *short_of_scratch = true;
        planning->most_bytes = asz_plan_table_bytes(plan) + (plan->executor->scratch_bytes + 1) / 2;
        asz_cache_forget(plan);
    }
    asz_cache_release(plan, planning->capturing);
    return status;
}

/* If that fails too, the first message is the one that names the cause. */
static asz_status run_with_less(asz_plan_cache *cache, const asz_run *run, asz_planning planning) {
    asz_failure first = {0};
    asz_status status = asz_failure_keep(&first, ASZ_NO_MEMORY);
    bool short_of_scratch = true;
    for (int i = 0; i < MOST_HALVINGS && short_of_scratch; i++)
        status = plan_and_run(cache, run, &planning, &short_of_scratch);
    return status == ASZ_NO_MEMORY ? asz_failure_raise(&first) : status;
}

asz_status asz_fft(asz_context *context, const asz_fft_options *options, const void *input, void *output,
                   const asz_fft_call *call) {
    asz_plan_cache *cache = NULL;
    asz_request request;
    asz_borrowed borrowed;
    ASZ_TRY(understand(context, options, &cache, &request));
    asz_run run = {&request, cache->gpu, NULL, input, output, call != NULL ? *call : (asz_fft_call){0}};
    ASZ_TRY(begin(&run, &borrowed));
    asz_planning planning = {.capturing = is_capturing(&run)};
    bool short_of_scratch = false;
    const asz_status status = plan_and_run(cache, &run, &planning, &short_of_scratch);
    return short_of_scratch ? run_with_less(cache, &run, planning) : status;
}

asz_status asz_fft_open(asz_context *context, const asz_fft_options *options, asz_fft_plan **plan) {
    if (plan == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the place for the plan is null");
    *plan = NULL;
    asz_plan_cache *cache = NULL;
    asz_request request;
    ASZ_TRY(understand(context, options, &cache, &request));
    return get_plan(cache, &request, (asz_planning){0}, plan);
}

void asz_fft_close(asz_fft_plan *plan) {
    if (plan == NULL)
        return;
    if (plan->cache != NULL)
        asz_cache_release(plan, false);
    else if (--plan->users == 0)
        asz_plan_destroy(plan);
}

asz_status asz_fft_run(asz_fft_plan *plan, const void *input, void *output, const asz_fft_call *call) {
    if (plan == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the plan is null");
    if (plan->cache == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the plan's context has been closed");
    asz_borrowed borrowed;
    asz_run run = {&plan->request, plan->cache->gpu, NULL,
                   input,          output,           call != NULL ? *call : (asz_fft_call){0}};
    ASZ_TRY(begin(&run, &borrowed));
    const int64_t bytes = plan->executor->scratch_bytes;
    if (run.borrowed != NULL && bytes > 0 && !brings_scratch(&run))
        return asz_check_scratch(&run, bytes);
    scratch found;
    ASZ_TRY(run.borrowed != NULL ? get_ready(plan, &run, &found)
                                 : get_ready_or_make_room(plan, &run, &found));
    const asz_status status = execute(plan, &run, &found);
    if (found.block != NULL)
        asz_cache_sweep(plan->cache);
    return status;
}

int64_t asz_fft_scratch_bytes(const asz_fft_plan *plan) {
    return plan != NULL && plan->executor != NULL ? plan->executor->scratch_bytes : 0;
}

asz_fft_engine asz_fft_engine_of(const asz_fft_plan *plan) {
    return plan != NULL && plan->executor != NULL ? plan->executor->engine : ASZ_ENGINE_FASTEST;
}
