/* Gathers a field's values at 100 probes, with a block of 256 threads. At first the spare threads write past
 * the buffer, which checking catches by name. Then the kernel is written so that they cannot. */
#include <string.h>

#include "anysize/kernel.h"
#include "example.h"

enum { CELLS = 4096, PROBES = 100, THREADS = 256 };

ASZ_DECLARE(
    types, typedef struct {
        ASZ_SPAN(const double) field;
        ASZ_SPAN(const int64_t) cells;
        ASZ_SPAN(double) readings;
    } gather_args;);

/* The list of cells is padded to a whole block, but the readings are not. */
static const char careless[] = ASZ_TEXT(ASZ_KERNEL(gather, gather_args) {
    ASZ_AT(args.readings, asz_item()) = ASZ_AT(args.field, ASZ_AT(args.cells, asz_item()));
});

static const char sound[] = ASZ_TEXT(ASZ_EACH(gather, gather_args) {
    ASZ_AT(args.readings, item) = ASZ_AT(args.field, ASZ_AT(args.cells, item));
});

static double field[CELLS], readings[PROBES];
static int64_t cells[THREADS];

static asz_buffer copy_of(asz_context *context, const void *data, int64_t count, size_t element_bytes) {
    asz_buffer buffer;
    MUST(asz_buffer_open(context, count, element_bytes, &buffer));
    MUST(asz_copy_to_device(context, NULL, buffer.data, data, buffer.bytes));
    return buffer;
}

/* A bad access stops its context, so each attempt has its own. */
static asz_status gather(const char *text) {
    asz_context *context = NULL;
    asz_kernel *kernel = NULL;
    MUST(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_GPU, .check = true}, &context));
    const asz_kernel_options options = {
        .name = "gather", .text = text, .declarations = types, .threads = THREADS};
    MUST(asz_kernel_compile(context, &options, &kernel));

    asz_buffer from = copy_of(context, field, CELLS, sizeof *field);
    asz_buffer list = copy_of(context, cells, THREADS, sizeof *cells);
    asz_buffer to;
    MUST(asz_buffer_open(context, PROBES, sizeof *readings, &to));
    const gather_args args = {{from.data, from.count}, {list.data, list.count}, {to.data, to.count}};
    MUST(asz_kernel_run(kernel, NULL, PROBES, &args, sizeof args));
    MUST(asz_copy_to_host(context, NULL, readings, to.data, to.bytes));
    const asz_status status = asz_wait(context, NULL);

    asz_buffer_close(context, &from);
    asz_buffer_close(context, &list);
    asz_buffer_close(context, &to);
    asz_kernel_close(kernel);
    asz_context_close(context);
    return status;
}

int main(void) {
    for (int i = 0; i < CELLS; i++)
        field[i] = 0.5 + i;
    for (int64_t i = 0; i < PROBES; i++)
        cells[i] = i * 997 % CELLS;

    const bool caught = gather(careless) == ASZ_DEVICE_ERROR && strstr(asz_error_message(), "args.readings");
    printf("careless: %s\n", caught ? asz_error_message() : "NOT CAUGHT");

    memset(readings, 0, sizeof readings);
    MUST(gather(sound));
    int right = 0;
    for (int i = 0; i < PROBES; i++)
        right += readings[i] == field[cells[i]];
    printf("sound: %d of %d readings are right\n", right, PROBES);
    return !caught || right != PROBES;
}
