#include "gpu/compile.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/sizes.h"
#include "base/text.h"
#include "dialect/report.h"

extern const asz_header asz_dialect_headers[];

enum { MOST_OPTIONS = 12, MOST_HEADERS = 128, FIRST_VERSION_WITH_CACHE = 12090, NVRTC_ERROR_COMPILATION = 6 };

/* All that NVRTC is given besides the text. */
typedef struct {
    int option_count, header_count;
    const char *options[MOST_OPTIONS];
    char option_texts[MOST_OPTIONS][2 * ASZ_NAME_BYTES];
    const char *header_names[MOST_HEADERS], *header_texts[MOST_HEADERS];
} recipe;

__attribute__((format(printf, 2, 3))) static void add_option(recipe *plan, const char *format, ...) {
    char *text = plan->option_texts[plan->option_count];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof plan->option_texts[0], format, arguments);
    va_end(arguments);
    plan->options[plan->option_count++] = text;
}

static bool has_header(const recipe *plan, const char *name) {
    for (int i = 0; i < plan->header_count; i++)
        if (strcmp(plan->header_names[i], name) == 0)
            return true;
    return false;
}

static asz_status add_headers(recipe *plan, const asz_header *list) {
    for (; list != NULL && list->name != NULL; list++) {
        if (has_header(plan, list->name))
            continue;
        if (plan->header_count == MOST_HEADERS)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a kernel may have %d headers at most", MOST_HEADERS);
        plan->header_names[plan->header_count] = list->name;
        plan->header_texts[plan->header_count++] = asz_text_skip_mark(list->text);
    }
    return ASZ_OK;
}

asz_status asz_compile_check_name(const char *kind, const char *name) {
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (length > 0 && length < ASZ_NAME_BYTES && name[length] == '\0' && !isdigit((unsigned char)name[0]))
        return ASZ_OK;
    return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                    "a %s's name must be an identifier of under %d characters, not \"%.*s\"", kind,
                    ASZ_NAME_BYTES, (int)strcspn(name, "\n"), name);
}

static bool has_old_optimiser(const asz_compiler *compiler) {
    return compiler->target == 90 && compiler->version >= 12000 && compiler->version < 12050;
}

static asz_status write_recipe(const asz_compiler *compiler, const asz_kernel_source *source, bool checked,
                               recipe *plan) {
    ASZ_TRY(asz_compile_check_name("kernel", source->name));
    plan->option_count = plan->header_count = 0;
    add_option(plan, "--gpu-architecture=%s_%d", compiler->writes_ptx ? "compute" : "sm", compiler->target);
    add_option(plan, "-default-device");
    add_option(plan, "--ptxas-options=-v");
    if (compiler->version >= FIRST_VERSION_WITH_CACHE)
        add_option(plan,
                   "--no-cache"); /* it would keep a second copy, and leave the figures out of the log */
    if (source->crashes_old_optimiser && has_old_optimiser(compiler))
        add_option(plan, "--ptxas-options=-O0");
    add_option(plan, "-DASZ_KERNEL_NAME=%s", source->name);
    add_option(plan, "-DASZ_THREADS=%d", source->threads);
    add_option(plan, "-DASZ_RESIDENT_BLOCKS=%d", (int)asz_max(source->resident_blocks, 1));
    add_option(plan, "-DASZ_SHARED_BYTES=%d", source->shared_bytes);
    add_option(plan, "-DASZ_CHECK=%d", checked);
    ASZ_TRY(add_headers(plan, asz_dialect_headers));
    for (int i = 0; i < ASZ_HEADER_LISTS; i++)
        ASZ_TRY(add_headers(plan, source->headers[i]));
    return ASZ_OK;
}

static bool fetch(asz_nvrtc_program program, asz_cu_result (*measure)(asz_nvrtc_program, size_t *),
                  asz_cu_result (*read)(asz_nvrtc_program, char *), asz_bytes *bytes) {
    if (measure(program, &bytes->size) != 0)
        return false;
    bytes->data = calloc(bytes->size + 1, 1);
    return bytes->data != NULL && read(program, bytes->data) == 0;
}

static asz_status explain_failure(const asz_kernel_source *source, asz_cu_result result, const char *log) {
    asz_compile_explain(log);
    if (result != NVRTC_ERROR_COMPILATION)
        return ASZ_FAIL(ASZ_DEVICE_ERROR, "kernel %s does not compile (NVRTC error %u): %s", source->name,
                        result, asz_error_message());
    return ASZ_FAIL(source->from_caller ? ASZ_BAD_ARGUMENT : ASZ_DEVICE_ERROR,
                    "kernel %s does not compile: %s", source->name, asz_error_message());
}

static asz_status build(const asz_compiler *compiler, asz_nvrtc_program program,
                        const asz_kernel_source *source, const recipe *plan, asz_bytes *image,
                        asz_bytes *log) {
    const asz_nvrtc_functions *nvrtc = &compiler->nvrtc;
    const asz_cu_result result = nvrtc->nvrtcCompileProgram(program, plan->option_count, plan->options);
    if (!fetch(program, nvrtc->nvrtcGetProgramLogSize, nvrtc->nvrtcGetProgramLog, log))
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the log of kernel %s", source->name);
    /* NVRTC leaves a null between ptxas's figures and its errors. */
    for (size_t i = 0; i + 1 < log->size; i++)
        if (log->data[i] == '\0')
            log->data[i] = '\n';
    if (result != 0)
        return explain_failure(source, result, log->data);
    const bool fetched = compiler->writes_ptx
                             ? fetch(program, nvrtc->nvrtcGetPTXSize, nvrtc->nvrtcGetPTX, image)
                             : fetch(program, nvrtc->nvrtcGetCUBINSize, nvrtc->nvrtcGetCUBIN, image);
    return fetched ? ASZ_OK : ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the code of kernel %s", source->name);
}

asz_status asz_compile(const asz_compiler *compiler, const asz_kernel_source *source, bool checked,
                       asz_bytes *image, asz_bytes *log) {
    asz_bytes unwanted_log = {0};
    if (log == NULL)
        log = &unwanted_log;
    *image = *log = (asz_bytes){0};
    recipe plan;
    ASZ_TRY(write_recipe(compiler, source, checked, &plan));
    asz_nvrtc_program program = NULL;
    const asz_cu_result result = compiler->nvrtc.nvrtcCreateProgram(
        &program, source->text, source->name, plan.header_count, plan.header_texts, plan.header_names);
    if (result != 0)
        return explain_failure(source, result, "its source was refused");
    const asz_status status = build(compiler, program, source, &plan, image, log);
    (void)compiler->nvrtc.nvrtcDestroyProgram(&program);
    free(unwanted_log.data);
    return status;
}

static void put_field(asz_text *key, const char *text) {
    asz_text_add_bytes(key, text, strlen(text) + 1);
}

asz_status asz_compile_key(const asz_compiler *compiler, const asz_kernel_source *source, bool checked,
                           asz_bytes *key) {
    *key = (asz_bytes){0};
    recipe plan;
    ASZ_TRY(write_recipe(compiler, source, checked, &plan));
    asz_text fields;
    asz_text_open(&fields);
    /* NVRTC does not tell its patch level, so its file stands for that. */
    struct stat file = {0};
    (void)stat(compiler->path, &file);
    asz_text_add(&fields, "%d %lld %lld %d\n", compiler->version, (long long)file.st_size,
                 (long long)file.st_mtime, plan.option_count);
    for (int i = 0; i < plan.option_count; i++)
        put_field(&fields, plan.options[i]);
    for (int i = 0; i < plan.header_count; i++) {
        put_field(&fields, plan.header_names[i]);
        put_field(&fields, plan.header_texts[i]);
    }
    put_field(&fields, source->text);
    if (asz_text_take(&fields, &key->data) != ASZ_OK)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to look up kernel %s", source->name);
    key->size = fields.size;
    return ASZ_OK;
}
