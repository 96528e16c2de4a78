#include "synthesis/job/loan.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/sizes.h"
#include "gpu/context.h"

static asz_status count_threads_beside_leader(asz_ranks *ranks, int own_threads, int64_t *threads) {
    const int64_t host = asz_ranks_host_share(ranks).name;
    bool is_beside = false;
    ASZ_TRY(asz_ranks_compare(ranks, &host, sizeof host, &is_beside));
    *threads = is_beside ? own_threads : 0;
    return asz_ranks_reduce(ranks, ASZ_SUM_INTEGERS, threads, 1, 0);
}

/* A context of its own, since other jobs on the caller's count on the size of its pool. */
asz_status asz_loan_take(asz_setting *setting, asz_ranks *ranks) {
    const int own_threads = asz_pool_threads(asz_context_pool(setting->context));
    int64_t threads = 0;
    asz_loan_end(setting);
    ASZ_TRY(count_threads_beside_leader(ranks, own_threads, &threads));
    const asz_context_options options = {.device = ASZ_DEVICE_CPU,
                                         .threads = (int)asz_min(threads, asz_usable_cores()),
                                         .memory = asz_context_memory_limit(setting->context)};
    if (!asz_ranks_leads(ranks) || options.threads <= own_threads)
        return ASZ_OK;
    ASZ_TRY(asz_context_open(&options, &setting->loan));
    asz_pool_follow(asz_context_pool(setting->loan), asz_context_pool(setting->context));
    return ASZ_OK;
}

void asz_loan_end(asz_setting *setting) {
    asz_context_close(setting->loan);
    setting->loan = NULL;
}
