/* The dialect under the real NVRTC, which needs no device. */
#include <stdlib.h>
#include <string.h>

#include "gpu/compile.h"
#include "mistakes.h"

static void compiles_checked_and_unchecked(void **state) {
    (void)state;
    static const int architectures[] = {75, 86};
    for (int i = 0; i < ASZ_COUNT_OF(architectures); i++) {
        const asz_kernel_usage plain = asz_test_compile(&mistakes_source, architectures[i], false);
        const asz_kernel_usage checked = asz_test_compile(&mistakes_source, architectures[i], true);
        assert_in_range(plain.registers, 4, checked.registers);
        assert_int_equal(plain.stack_bytes, 0);
    }
}

static void tells_of_a_stack_frame(void **state) {
    (void)state;
    const asz_kernel_source source = {.name = "spill",
                                      .text = KERNEL_TEXT(ASZ_KERNEL(spill, ints) {
                                          int table[100];
                                          ASZ_NO_UNROLL
                                          for (int i = 0; i < 100; i++)
                                              table[i] = i * ASZ_AT(args, i);
                                          ASZ_AT(args, 0) = table[asz_thread()];
                                      }),
                                      .threads = 100};
    assert_int_equal(asz_test_compile(&source, 75, false).stack_bytes, 400);
}

static char *ptx_of(const char *text, bool checked) {
    enum { FUTURE_ARCHITECTURE = 990 };
    asz_compiler compiler;
    asz_bytes ptx;
    asz_assert_ok(asz_compiler_find(ASZ_ANY_DRIVER, FUTURE_ARCHITECTURE, &compiler));
    asz_assert_ok(asz_compile(&compiler, &(asz_kernel_source){.name = "store", .text = text, .threads = 32},
                              checked, &ptx, NULL));
    assert_non_null(strstr(ptx.data, ".entry store"));
    return ptx.data;
}

static void an_unchecked_access_is_a_plain_one(void **state) {
    (void)state;
    static const char through_macro[] =
        KERNEL_TEXT(ASZ_KERNEL(store, ints) { ASZ_AT(args, asz_thread()) = 1; });
    char *plain = ptx_of(KERNEL_TEXT(ASZ_KERNEL(store, ints) { args.data[asz_thread()] = 1; }), false);
    char *unchecked = ptx_of(through_macro, false);
    char *checked = ptx_of(through_macro, true);
    assert_string_equal(unchecked, plain);
    assert_null(strstr(unchecked, "asz_report"));
    assert_non_null(strstr(checked, " asz_report_to")); /* the host looks for it under this name */
    free(plain);
    free(unchecked);
    free(checked);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compiles_checked_and_unchecked),
        cmocka_unit_test(tells_of_a_stack_frame),
        cmocka_unit_test(an_unchecked_access_is_a_plain_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
