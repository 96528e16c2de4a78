#include "fft/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/sizes.h"
#include "gpu/disposal.h"

uint64_t asz_request_hash(const asz_request *request) {
    const asz_problem *problem = &request->problem;
    uint64_t hash = asz_hash_word(asz_hash_word(problem->sides, problem->precision), problem->inverse);
    for (int i = 0; i < problem->dimension_count; i++)
        hash = asz_hash_word(asz_hash_word(hash, problem->dimensions[i].count), problem->dimensions[i].from);
    return hash;
}

static bool texts_match(const char *a, const char *b) {
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

static bool steps_match(const asz_fft_step *a, const asz_fft_step *b, bool on_device) {
    if (a == NULL || b == NULL)
        return a == b;
    return a->args_bytes == b->args_bytes &&
           (on_device ? texts_match(a->text, b->text) && texts_match(a->members, b->members)
                      : a->function == b->function);
}

static bool dimensions_match(const asz_dimension *a, const asz_dimension *b) {
    return a->count == b->count && a->from == b->from && a->to == b->to && a->batch == b->batch &&
           a->load_index == b->load_index && a->store_index == b->store_index;
}

static bool problems_match(const asz_problem *a, const asz_problem *b, bool on_device) {
    if (a->sides != b->sides || a->precision != b->precision || a->inverse != b->inverse ||
        a->in_place != b->in_place || a->no_input != b->no_input || a->no_output != b->no_output ||
        a->scale != b->scale || a->axis_count != b->axis_count || a->dimension_count != b->dimension_count)
        return false;
    for (int i = 0; i < a->dimension_count; i++)
        if (!dimensions_match(&a->dimensions[i], &b->dimensions[i]))
            return false;
    return steps_match(a->load, b->load, on_device) && steps_match(a->store, b->store, on_device);
}

bool asz_requests_match(const asz_request *a, const asz_request *b) {
    return a->on_device == b->on_device && a->engine == b->engine &&
           a->allocator.allocate == b->allocator.allocate && a->allocator.release == b->allocator.release &&
           a->allocator.user == b->allocator.user && problems_match(&a->problem, &b->problem, a->on_device);
}

static size_t bytes_of_text(const char *text) {
    return text != NULL ? strlen(text) + 1 : 0;
}

static size_t bytes_of_texts(const asz_fft_step *step) {
    return step != NULL ? bytes_of_text(step->text) + bytes_of_text(step->members) : 0;
}

static const char *copy_text(const char *text, char **room) {
    if (text == NULL)
        return NULL;
    const char *copy = *room;
    *room = stpcpy(*room, text) + 1;
    return copy;
}

static const asz_fft_step *copy_step(const asz_fft_step *step, asz_fft_step *copy, char **room) {
    if (step == NULL)
        return NULL;
    *copy = *step;
    copy->text = copy_text(step->text, room);
    copy->members = copy_text(step->members, room);
    return copy;
}

asz_fft_plan *asz_plan_new(asz_context *context, const asz_request *request) {
    const asz_problem *problem = &request->problem;
    const size_t bytes =
        sizeof(asz_fft_plan) + bytes_of_texts(problem->load) + bytes_of_texts(problem->store);
    asz_fft_plan *plan = calloc(1, bytes);
    if (plan == NULL)
        return NULL;
    plan->context = context;
    plan->own_bytes = (int64_t)bytes;
    memcpy(&plan->request, request,
           (size_t)((const char *)&problem->dimensions[problem->dimension_count] - (const char *)request));
    char *room = plan->texts;
    plan->request.problem.load = copy_step(problem->load, &plan->load, &room);
    plan->request.problem.store = copy_step(problem->store, &plan->store, &room);
    return plan;
}

/* The driver counts as taken whatever a caller's pool holds, so with one its figure says nothing. During a
 * capture a pool may hand out memory that the graph reuses, which is no place for tables. */
static asz_status set_budgets(asz_fft_plan *plan, asz_planning planning) {
    const asz_request *request = &plan->request;
    const asz_gpu *gpu = asz_context_gpu(plan->context);
    if (gpu == NULL || request->engine == ASZ_ENGINE_CPU)
        asz_context_host_budgets(plan->context, &plan->budgets);
    else
        ASZ_TRY(asz_context_budgets(plan->context, &plan->budgets));
    if (gpu != NULL && request->allocator.allocate != NULL && !planning.capturing) {
        plan->budgets.device.allocator = &request->allocator;
        if (request->on_device)
            plan->budgets.device.limit =
                asz_min(asz_context_memory_limit(plan->context), asz_gpu_memory_bytes(gpu));
    }
    asz_budget *with_arrays = request->on_device ? &plan->budgets.device : &plan->budgets.host;
    if (planning.most_bytes > 0)
        with_arrays->limit = asz_min(with_arrays->limit, planning.most_bytes);
    return ASZ_OK;
}

asz_status asz_plan_prepare(asz_fft_plan *plan, asz_planning planning) {
    ASZ_TRY(set_budgets(plan, planning));
    asz_executor *executor = NULL;
    asz_request request = plan->request;
    /* cuFFT runs under a capture, but does not promise to plan under one. */
    if (planning.capturing && request.engine == ASZ_ENGINE_FASTEST)
        request.engine = ASZ_ENGINE_GPU;
    asz_quiet stretch;
    asz_quiet_begin(&stretch);
    const asz_status status = asz_choose_executor(plan->context, &request, &plan->budgets, &executor);
    asz_quiet_end(&stretch);
    plan->executor = status == ASZ_OK ? executor : NULL;
    return status;
}

void asz_plan_empty(asz_fft_plan *plan) {
    asz_quiet stretch;
    asz_quiet_begin(&stretch);
    asz_executor_close(plan->executor);
    asz_quiet_end(&stretch);
    plan->executor = NULL;
    plan->cache = NULL;
}

void asz_plan_destroy(asz_fft_plan *plan) {
    asz_plan_empty(plan);
    free(plan);
}

int64_t asz_plan_bytes(const asz_fft_plan *plan) {
    return plan->own_bytes + atomic_load(&plan->budgets.host.used) + atomic_load(&plan->budgets.device.used);
}

int64_t asz_plan_table_bytes(const asz_fft_plan *plan) {
    return atomic_load(plan->request.on_device ? &plan->budgets.device.used : &plan->budgets.host.used);
}
