/* The search kernel under the real NVRTC. A spill in its loops would halve its speed. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "gpu/compile.h"
#include "soup/gpu/flight.h"
#include "support/gpu.h"

/* With the others it is enough that the process survives. */
static bool optimises(int architecture) {
    asz_compiler compiler;
    asz_assert_ok(asz_compiler_find(ASZ_ANY_DRIVER, architecture, &compiler));
    return architecture != 90 || compiler.version >= 12050;
}

static void compiles_without_a_stack(void **state) {
    (void)state;
    const struct {
        uint32_t born;
        int architecture;
    } cases[] = {{ASZ_CONWAY_BORN, 90}, {ASZ_CONWAY_BORN, 75}, {ASZ_CONWAY_BORN | 1 << 6, 90}};
    for (int i = 0; i < 3; i++) {
        asz_kernel_source source;
        const asz_life_rule rule = {cases[i].born, ASZ_CONWAY_SURVIVES};
        asz_assert_ok(asz_life_search_source(rule, cases[i].architecture == 75 ? 16 : 32, &source));
        const int stack_bytes = asz_test_compile(&source, cases[i].architecture, false).stack_bytes;
        if (optimises(cases[i].architecture))
            assert_int_equal(stack_bytes, 0);
        free((void *)source.text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(compiles_without_a_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
