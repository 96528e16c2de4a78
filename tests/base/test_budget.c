#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "base/sizes.h"
#include "support/gpu.h"

#include <cmocka.h>

static void admits_exactly_its_limit(void **state) {
    (void)state;
    asz_budget budget = {.place = "host", .limit = 3 * ASZ_MIB};
    asz_assert_ok(asz_budget_charge(&budget, ASZ_MIB));
    asz_assert_fails(asz_budget_charge(&budget, 3 * ASZ_MIB), ASZ_NO_MEMORY,
                     "4.0 MiB of host memory is needed, and the budget is 3.0 MiB");
    asz_assert_ok(asz_budget_charge(&budget, 2 * ASZ_MIB));
    asz_assert_fails(asz_budget_charge(&budget, 1), ASZ_NO_MEMORY, "budget");
    asz_budget_refund(&budget, 1);
    asz_assert_ok(asz_budget_charge(&budget, 1));
    assert_int_equal(budget.used, budget.limit);
    asz_assert_fails(asz_budget_check(&(asz_budget){"host", 64}, 4096), ASZ_NO_MEMORY,
                     "4096 bytes of host memory is needed, and the budget is 64 bytes");
}

static void names_sizes_in_the_largest_unit_and_rounds_needs_up(void **state) {
    (void)state;
    static const struct {
        int64_t bytes;
        const char *nearest, *needed;
    } sizes[] = {
        {5 * ASZ_MIB / 2, "2.5 MiB", "2.5 MiB"},    {1023 * ASZ_MIB + 1, "1023.0 MiB", "1023.1 MiB"},
        {ASZ_GIB + 1, "1.0 GiB", "1.1 GiB"},        {640 * ASZ_GIB, "640.0 GiB", "640.0 GiB"},
        {4096 * ASZ_GIB - 1, "4.0 TiB", "4.0 TiB"}, {ASZ_TOO_LARGE, "8388608.0 TiB", "8388608.0 TiB"}};
    for (int i = 0; i < ASZ_COUNT_OF(sizes); i++) {
        assert_string_equal(asz_amount_of(sizes[i].bytes).text, sizes[i].nearest);
        assert_string_equal(asz_amount_needed(sizes[i].bytes).text, sizes[i].needed);
    }
}

static void admits_no_overflowed_or_negative_size(void **state) {
    (void)state;
    asz_budget budget = {.place = "host", .limit = INT64_MAX};
    asz_memory memory;
    asz_assert_fails(asz_host_alloc(&budget, ASZ_TOO_LARGE, &memory), ASZ_NO_MEMORY, "budget");
    asz_assert_fails(asz_host_alloc(&budget, -1, &memory), ASZ_BAD_ARGUMENT, "negative");
    assert_null(memory.data);
    assert_int_equal(budget.used, 0);
}

static void charges_aligned_memory_until_it_is_freed(void **state) {
    (void)state;
    static const int64_t sizes[] = {0, 1, 1000, 2 * ASZ_MIB - 1, 2 * ASZ_MIB, 5 * ASZ_MIB + 3};
    asz_budget budget = {.place = "host", .limit = 6 * ASZ_MIB};
    for (int i = 0; i < ASZ_COUNT_OF(sizes); i++) {
        asz_memory memory;
        asz_assert_ok(asz_host_alloc(&budget, sizes[i], &memory));
        assert_int_equal((uintptr_t)memory.data % 64, 0);
        memset(memory.data, 1, (size_t)sizes[i]);
        assert_int_equal(budget.used, sizes[i]);
        asz_host_free(&memory);
        asz_host_free(&memory);
        assert_int_equal(budget.used, 0);
    }
}

typedef struct {
    asz_budget budget;
    _Atomic int64_t granted;
} contest;

static asz_status take_a_share(void *shared, int64_t item, int worker) {
    (void)item, (void)worker;
    contest *rivals = shared;
    if (asz_budget_charge(&rivals->budget, 3) == ASZ_OK)
        rivals->granted++;
    return ASZ_OK;
}

static void threads_cannot_overdraw_it(void **state) {
    (void)state;
    contest rivals = {.budget = {.place = "host", .limit = 3 * 50000 + 2}};
    asz_pool *pool = NULL;
    asz_assert_ok(asz_pool_open(8, &pool));
    asz_assert_ok(asz_parallel_for(pool, 51000, 8, take_a_share, &rivals));
    asz_pool_close(pool);
    assert_int_equal(rivals.granted, 50000);
    assert_int_equal(rivals.budget.used, 3 * 50000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(admits_exactly_its_limit),
        cmocka_unit_test(names_sizes_in_the_largest_unit_and_rounds_needs_up),
        cmocka_unit_test(admits_no_overflowed_or_negative_size),
        cmocka_unit_test(charges_aligned_memory_until_it_is_freed),
        cmocka_unit_test(threads_cannot_overdraw_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
