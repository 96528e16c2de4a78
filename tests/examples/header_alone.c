/* This must compile as C and as C++, with no other header. */
#include "anysize/kernel.h"

ASZ_DECLARE(
    types, typedef struct {
        ASZ_SPAN(float) values;
        float factor;
    } scale_args;);

asz_status scale(asz_context *context, asz_kernel **kernel, asz_buffer buffer);

asz_status scale(asz_context *context, asz_kernel **kernel, asz_buffer buffer) {
    const char text[] = ASZ_TEXT(ASZ_EACH(scale, scale_args) { ASZ_AT(args.values, item) *= args.factor; });
    const asz_kernel_options options = {"scale", text, types, NULL, NULL, 0, 0};
    const scale_args args = {{(float *)buffer.data, buffer.count}, 2};
    const asz_status status = asz_kernel_compile(context, &options, kernel);
    return status != ASZ_OK ? status : asz_kernel_run(*kernel, NULL, buffer.count, &args, sizeof args);
}
