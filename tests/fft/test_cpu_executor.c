/* The ways in which host arrays reach the CPU engine, on the instruction set that ANYSIZE_ISA names. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "fft/cpu/engine.h"
#include "fft/trial.h"
#include "support/gpu.h"
#include "support/random.h"

static asz_context *context;
static uint64_t seed = 1;
static int rounds = 1;

static void takes_random_shapes(void **state) {
    (void)state;
    for (int i = 0; i < 100 * rounds; i++) {
        fft_case drawn;
        fft_random_case(&drawn, 7000 + (uint64_t)i, i % 10 == 0 ? 100000 : 4000);
        fft_assert_case(context, &drawn);
    }
}

int main(int argc, char **argv) {
    asz_isa isa;
    if (asz_isa_choose(&isa) != ASZ_OK) {
        printf("skipped: %s\n", asz_error_message());
        return ASZ_TEST_SKIPPED;
    }
    (void)seed;
    rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    if (asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU, .threads = 3}, &context) != ASZ_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_random_shapes),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    asz_context_close(context);
    return failures;
}
