/* The kernels around cuFFT, under the real NVRTC. */
#include <setjmp.h>
#include <stdarg.h>

#include "fft/cufft/passes.h"
#include "support/gpu.h"

#include <cmocka.h>

static void they_compile_without_a_stack(void **state) {
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        const asz_kernel_source source =
            asz_cufft_pass_source(variant & 1 ? ASZ_COMPLEX_TO_REAL : ASZ_COMPLEX_TO_COMPLEX,
                                  variant & 2 ? ASZ_DOUBLE_PRECISION : ASZ_SINGLE_PRECISION);
        assert_int_equal(asz_test_compile(&source, 90, false).stack_bytes, 0);
        if (variant == 1)
            assert_true(asz_test_compile(&source, 90, true).registers > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(they_compile_without_a_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
