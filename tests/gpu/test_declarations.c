/* Our declarations against NVIDIA's headers, where those are installed. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include "gpu/cufft_library.h"
#include "support/driver.h"
#include "support/gpu.h"

#include <cmocka.h>

#if __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>
#if CUDA_VERSION >= 12040
#include <cudaTypedefs.h>
#endif
#if __has_include(<cufft.h>)
#include <cufft.h>
#endif

#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro)

/* A name that cuda.h redefines has a later version than the one that we would load. */
#define CHECK_FUNCTION(name, ...)                                                                            \
    assert_string_equal(#name, QUOTE_VALUE(name));                                                           \
    assert_true(__builtin_types_compatible_p(__typeof__(name), asz_cu_result(__VA_ARGS__)));

#define CHECK_SUPERSEDED(name, ...)                                                                          \
    assert_true(                                                                                             \
        __builtin_types_compatible_p(PFN_cuStreamGetCaptureInfo_v11030, asz_cu_result (*)(__VA_ARGS__)));

static void functions_agree(void **state) {
    (void)state;
    ASZ_CUDA_FUNCTIONS(CHECK_FUNCTION)
    ASZ_NVRTC_FUNCTIONS(CHECK_FUNCTION)
#if CUDA_VERSION >= 12040
    ASZ_CUDA_LATER_FUNCTIONS(CHECK_FUNCTION)
    ASZ_CUDA_SUPERSEDED_FUNCTIONS(CHECK_SUPERSEDED)
    ASZ_TEST_CUDA_FUNCTIONS(CHECK_FUNCTION)
#endif
}

#define CHECK_CONSTANT(name, value) assert_int_equal(name, value);

static void constants_agree(void **state) {
    (void)state;
    ASZ_CUDA_CONSTANTS(CHECK_CONSTANT)
#if CUDA_VERSION >= 12080
    ASZ_CUDA_LATER_CONSTANTS(CHECK_CONSTANT)
#endif
}

#define CHECK_FIELD(ours, theirs)                                                                            \
    assert_int_equal(offsetof(asz_cu_copy, ours), offsetof(CUDA_MEMCPY2D, theirs));                          \
    assert_int_equal(sizeof((asz_cu_copy){0}.ours), sizeof((CUDA_MEMCPY2D){0}.theirs))

static void the_rectangle_agrees(void **state) {
    (void)state;
    assert_int_equal(sizeof(asz_cu_copy), sizeof(CUDA_MEMCPY2D));
    CHECK_FIELD(from.memory_type, srcMemoryType);
    CHECK_FIELD(from.host, srcHost);
    CHECK_FIELD(from.device, srcDevice);
    CHECK_FIELD(from.pitch, srcPitch);
    CHECK_FIELD(to.memory_type, dstMemoryType);
    CHECK_FIELD(to.host, dstHost);
    CHECK_FIELD(to.device, dstDevice);
    CHECK_FIELD(to.pitch, dstPitch);
    CHECK_FIELD(row_bytes, WidthInBytes);
    CHECK_FIELD(rows, Height);
}

static void cufft_agrees(void **state) {
    (void)state;
#if __has_include(<cufft.h>)
    ASZ_CUFFT_FUNCTIONS(CHECK_FUNCTION)
    ASZ_CUFFT_CONSTANTS(CHECK_CONSTANT)
#else
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_agree),
        cmocka_unit_test(constants_agree),
        cmocka_unit_test(the_rectangle_agrees),
        cmocka_unit_test(cufft_agrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void) {
    puts("skipped: cuda.h and nvrtc.h are not installed");
    return ASZ_TEST_SKIPPED;
}

#endif
