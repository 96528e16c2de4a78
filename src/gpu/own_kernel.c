/* A caller's own kernel: its options become one text, which is compiled like any other. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"
#include "gpu/compile.h"
#include "gpu/context.h"

enum { DEFAULT_THREADS = 256 };

static asz_status check_options(const asz_kernel_options *options) {
    if (options == NULL || options->name == NULL || options->text == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a kernel needs options with a name and a text");
    ASZ_TRY(asz_compile_check_name("kernel", options->name));
    for (const asz_header *header = options->headers; header != NULL && header->name != NULL; header++)
        if (header->text == NULL)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "header %s of kernel %s has no text", header->name,
                            options->name);
    for (const asz_kernel_constant *each = options->constants; each != NULL && each->name != NULL; each++)
        ASZ_TRY(asz_compile_check_name("constant", each->name));
    return ASZ_OK;
}

static void write_constant(asz_text *text, asz_kernel_constant constant) {
    if (constant.value == INT64_MIN) /* which has no literal */
        asz_text_add(text, "#define %s (-%" PRId64 "LL - 1)\n", constant.name, INT64_MAX);
    else
        asz_text_add(text, "#define %s (%" PRId64 "LL)\n", constant.name, constant.value);
}

/* Each part has its own name and line numbers, for the compiler's messages. */
static void write_text(asz_text *text, const asz_kernel_options *options) {
    asz_text_add(text, "#include \"dialect/kernel.h\"\n#line 1 \"constants\"\n");
    for (const asz_kernel_constant *each = options->constants; each != NULL && each->name != NULL; each++)
        write_constant(text, *each);
    if (options->declarations != NULL)
        asz_text_add(text, "#line 1 \"declarations\"\n%s\n", asz_text_skip_mark(options->declarations));
    asz_text_add(text, "#line 1 \"text\"\n%s\n#line 1 \"after the text\"\n",
                 asz_text_skip_mark(options->text));
    asz_text_add(text,
                 "/* the text must define the kernel %s, and close its braces */ "
                 "__device__ char asz_args_size[sizeof(asz_args_of_%s)];\n",
                 options->name, options->name);
}

asz_status asz_kernel_compile(asz_context *context, const asz_kernel_options *options, asz_kernel **kernel) {
    if (kernel == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the place for the kernel is null");
    *kernel = NULL;
    asz_gpu *gpu = NULL;
    ASZ_TRY(asz_context_need_gpu(context, &gpu));
    ASZ_TRY(check_options(options));
    asz_text parts;
    const char *text = NULL;
    asz_text_open(&parts);
    write_text(&parts, options);
    ASZ_TRY(asz_text_close(&parts, &text));
    const asz_kernel_source source = {.name = options->name,
                                      .text = text,
                                      .headers = {options->headers},
                                      .threads = options->threads != 0 ? options->threads : DEFAULT_THREADS,
                                      .shared_bytes = options->shared_bytes,
                                      .from_caller = true};
    const asz_status status = asz_kernel_open(gpu, &source, kernel);
    free((char *)text);
    return status;
}
