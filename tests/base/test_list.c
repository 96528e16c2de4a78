#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/list.h"

#include <cmocka.h>

typedef ASZ_LIST(int64_t) numbers;

static bool memory_is_out;
static int reallocations;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__real_realloc(void *data, size_t bytes);
void *__wrap_realloc(void *data, size_t bytes);

void *__wrap_realloc(void *data, size_t bytes) {
    reallocations++;
    return memory_is_out ? NULL : __real_realloc(data, bytes);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static asz_status add_squares(numbers *list, int64_t count) {
    for (int64_t i = list->count; i < count; i++)
        ASZ_APPEND(*list, i * i);
    return ASZ_OK;
}

static void keeps_its_items_and_seldom_moves_them(void **state) {
    (void)state;
    numbers list = {0};
    reallocations = 0;
    assert_int_equal(ASZ_RESERVE(list, 0), ASZ_OK);
    assert_non_null(list.items);
    assert_int_equal(add_squares(&list, 10000), ASZ_OK);
    assert_in_range(reallocations, 2, 14);
    assert_int_equal(list.count, 10000);
    for (int64_t i = 0; i < list.count; i++)
        assert_int_equal(list.items[i], i * i);
    free(list.items);
}

static void is_unchanged_by_a_failure(void **state) {
    (void)state;
    numbers list = {0};
    assert_int_equal(add_squares(&list, 1), ASZ_OK);
    assert_int_equal(add_squares(&list, list.capacity), ASZ_OK);
    const numbers before = list;
    const int64_t bytes_wrap_to_8 = (INT64_C(1) << 61) + 1;
    assert_int_equal(ASZ_RESERVE(list, bytes_wrap_to_8), ASZ_NO_MEMORY);
    memory_is_out = true;
    const asz_status status = add_squares(&list, list.count + 1);
    memory_is_out = false;
    assert_int_equal(status, ASZ_NO_MEMORY);
    assert_memory_equal(&list, &before, sizeof list);
    free(list.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_its_items_and_seldom_moves_them),
        cmocka_unit_test(is_unchanged_by_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
