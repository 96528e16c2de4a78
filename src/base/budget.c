#include "base/budget.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sizes.h"

enum { ALIGNMENT = 256 };

static asz_amount in_words(int64_t bytes, bool rounds_up) {
    static const char *const names[] = {"MiB", "GiB", "TiB"};
    int scale = 0;
    int64_t unit = ASZ_MIB;
    for (; scale + 1 < ASZ_COUNT_OF(names) && bytes >= unit * ASZ_KIB; scale++)
        unit *= ASZ_KIB;
    const int64_t tenths = bytes / unit * 10 + (bytes % unit * 10 + (rounds_up ? unit - 1 : unit / 2)) / unit;
    asz_amount amount;
    if (bytes < ASZ_MIB / 10)
        (void)snprintf(amount.text, sizeof amount.text, "%" PRId64 " bytes", bytes);
    else
        (void)snprintf(amount.text, sizeof amount.text, "%" PRId64 ".%d %s", tenths / 10, (int)(tenths % 10),
                       names[scale]);
    return amount;
}

asz_amount asz_amount_of(int64_t bytes) {
    return in_words(bytes, false);
}

asz_amount asz_amount_needed(int64_t bytes) {
    return in_words(bytes, true);
}

asz_status asz_budget_charge(asz_budget *budget, int64_t bytes) {
    if (bytes < 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a negative amount of %s memory was asked for", budget->place);
    int64_t used = atomic_load(&budget->used);
    int64_t wanted;
    do {
        wanted = asz_size_add(used, bytes);
        if (wanted > budget->limit || wanted == ASZ_TOO_LARGE)
            return ASZ_FAIL(ASZ_NO_MEMORY, "at least %s of %s memory is needed, and the budget is %s",
                            asz_amount_needed(wanted).text, budget->place, asz_amount_of(budget->limit).text);
    } while (!atomic_compare_exchange_weak(&budget->used, &used, wanted));
    return ASZ_OK;
}

void asz_budget_refund(asz_budget *budget, int64_t bytes) {
    atomic_fetch_sub(&budget->used, bytes);
}

asz_status asz_budget_check(asz_budget *budget, int64_t bytes) {
    ASZ_TRY(asz_budget_charge(budget, bytes));
    asz_budget_refund(budget, bytes);
    return ASZ_OK;
}

asz_status asz_host_alloc(asz_budget *budget, int64_t bytes, asz_memory *memory) {
    *memory = (asz_memory){0};
    ASZ_TRY(asz_budget_charge(budget, bytes));
    const bool huge = bytes >= ASZ_HUGE_PAGE_BYTES;
    void *data = NULL;
    const int64_t taken = huge ? asz_round_up(bytes, getpagesize()) : asz_max(bytes, 1);
    if (posix_memalign(&data, huge ? ASZ_HUGE_PAGE_BYTES : ALIGNMENT, (size_t)taken) != 0) {
        asz_budget_refund(budget, bytes);
        return ASZ_FAIL(ASZ_NO_MEMORY, "the host cannot give %s of memory", asz_amount_of(bytes).text);
    }
    if (huge)
        (void)madvise(data, (size_t)bytes, MADV_HUGEPAGE);
    *memory = (asz_memory){data, bytes, budget};
    return ASZ_OK;
}

void asz_host_free(asz_memory *memory) {
    if (memory->data != NULL) {
        free(memory->data);
        asz_budget_refund(memory->budget, memory->bytes);
    }
    *memory = (asz_memory){0};
}
