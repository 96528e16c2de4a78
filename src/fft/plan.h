/* A plan: a request, with the executor that was opened for it. */
#ifndef ASZ_FFT_PLAN_H
#define ASZ_FFT_PLAN_H

#include "fft/request.h"

typedef struct asz_cache_of_plans asz_plan_cache;

typedef enum { ASZ_PLAN_OPENING, ASZ_PLAN_READY, ASZ_PLAN_FAILED } asz_plan_state;

struct asz_fft_plan {
    asz_context *context;
    asz_plan_cache *cache; /* null once the context has closed */
    uint64_t hash;

    /* Under the cache's lock. */
    asz_fft_plan *next; /* in its bucket, or among the evicted or the doomed */
    asz_fft_plan *newer, *older;
    asz_plan_state state;
    bool cached;
    int64_t last_use, counted_bytes;
    _Atomic int64_t users; /* which goes on counting when there is no cache */

    asz_executor *executor;
    asz_budgets budgets;
    asz_fft_step load, store;
    asz_request request;
    int64_t own_bytes;
    char texts[]; /* of the steps */
};

/* How to open a plan, if one has to be opened. */
typedef struct {
    bool capturing;     /* a graph is known to be under capture */
    int64_t most_bytes; /* for its tables and scratch together, where the arrays are; 0 leaves it to the
                           context */
} asz_planning;

uint64_t asz_request_hash(const asz_request *request);
bool asz_requests_match(const asz_request *a, const asz_request *b);

/* Copies the request and its steps. Null if there is no memory. */
asz_fft_plan *asz_plan_new(asz_context *context, const asz_request *request);

/* Opens the executor, without waiting for any work but its own. */
asz_status asz_plan_prepare(asz_fft_plan *plan, asz_planning planning);

/* For both, the work that it queued must be over. The first leaves a husk, for those who still hold it. */
void asz_plan_empty(asz_fft_plan *plan);
void asz_plan_destroy(asz_fft_plan *plan);

int64_t asz_plan_bytes(const asz_fft_plan *plan);

/* What it holds where the arrays are. */
int64_t asz_plan_table_bytes(const asz_fft_plan *plan);

#endif
