/* What a compile error says, from the real NVRTC and from its stand-in. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "fixture.h"
#include "gpu/compile.h"

#define OPENING "#include \"dialect/kernel.h\"\ntypedef ASZ_SPAN(int) ints;\nASZ_KERNEL(error, ints) {\n"

static asz_compiler compiler;

static void expect(asz_kernel_source source, const char *place, const char *cause, const char *line) {
    source.name = "error";
    source.threads = 32;
    asz_bytes image;
    asz_assert_fails(asz_compile(&compiler, &source, false, &image, NULL),
                     source.from_caller ? ASZ_BAD_ARGUMENT : ASZ_DEVICE_ERROR, place);
    const char *message = asz_error_message();
    const char *quotation = strstr(message, ", in: ");
    if (quotation == NULL || memmem(message, (size_t)(quotation - message), cause, strlen(cause)) == NULL ||
        strstr(quotation, line) == NULL || strchr(message, '\n') != NULL || strlen(message) > 400)
        fail_msg("%s", message);
}

static void gives_the_place_the_cause_and_the_line(void **state) {
    (void)state;
    expect((asz_kernel_source){.text = OPENING "\tASZ_AT(args, misspelt) = 100 % 7;\n}"},
           "kernel error does not compile: error, line 4: ", "misspelt",
           "in: ASZ_AT(args, misspelt) = 100 % 7;");
}

static void follows_line_directives_and_passes_over_warnings(void **state) {
    (void)state;
    expect((asz_kernel_source){.text = OPENING "#line 1 \"load step\"\n"
                                               "int error = 1 / 0; /* f(1): error: no */\n"
                                               "error += windo;\n"
                                               "error += later;\n"
                                               "#line 1 \"store step\"\n\n}",
                               .from_caller = true},
           "load step, line 2: ", "windo", "in: error += windo;");
}

static void looks_into_headers(void **state) {
    (void)state;
    static const asz_header headers[] = {{"my/table.h", "\nint size = missing;"}, {0}};
    expect((asz_kernel_source){.text = OPENING "#include \"my/table.h\"\n}", .headers = {headers}},
           "my/table.h, line 2: ", "missing", "int size = missing;");
    expect((asz_kernel_source){.text = "#include \"absent.h\"\n", .from_caller = true},
           "error, line 1: ", "absent.h", "#include \"absent.h\"");
}

static void shows_the_right_part_of_a_long_line(void **state) {
    (void)state;
    char text[4096];
    (void)snprintf(text, sizeof text, OPENING "int a = 0;%1500sa = misspelt;%1500sa = 2;\n}", "", "");
    expect((asz_kernel_source){.text = text}, "line 4: ", "misspelt", "a = misspelt;");
}

static void quotes_an_error_that_has_no_place(void **state) {
    (void)state;
    asz_compile_explain("ptxas info    : Compiling 'error'\nptxas fatal   : Unresolved extern function\n");
    assert_string_equal(asz_error_message(), "ptxas fatal   : Unresolved extern function");
}

static void finds_the_assemblers_error_behind_its_figures(void **state) {
    (void)state;
    if (asz_test_gpu_is_simulated())
        skip();
    const asz_kernel_source source = {
        .name = "error",
        .threads = 32,
        .text = OPENING
        "__shared__ int table[100000];\ntable[args.count] = 1;\nASZ_AT(args, 0) = table[asz_thread()];\n}"};
    asz_bytes image;
    asz_assert_fails(asz_compile(&compiler, &source, false, &image, NULL), ASZ_DEVICE_ERROR,
                     "too much shared data");
}

int main(void) {
    if (asz_compiler_find(ASZ_ANY_DRIVER, 75, &compiler) != ASZ_OK) {
        printf("skipped: %s\n", asz_error_message());
        return ASZ_TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_place_the_cause_and_the_line),
        cmocka_unit_test(follows_line_directives_and_passes_over_warnings),
        cmocka_unit_test(looks_into_headers),
        cmocka_unit_test(shows_the_right_part_of_a_long_line),
        cmocka_unit_test(quotes_an_error_that_has_no_place),
        cmocka_unit_test(finds_the_assemblers_error_behind_its_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
