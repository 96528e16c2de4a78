/* Visits every cell of a batch of Life soups. From 524,288 soups on, a 32-bit index would wrap, visit the
 * first cells again and miss the last. Each cell counts its visits, in 4 GiB of device memory.
 *
 *     wide_index [SOUPS]
 */
#include <string.h>

#include "anysize/kernel.h"
#include "example.h"

enum { CELLS_IN_SOUP = 8192, CHUNK = 16 << 20 };

ASZ_DECLARE(types, typedef ASZ_SPAN(uint8_t) counters;);

static const char text[] = ASZ_TEXT(ASZ_EACH(visit, counters) { ASZ_AT(args, item) += 1; });

static uint8_t chunk[CHUNK];

static int64_t chunk_at(int64_t first, int64_t count) {
    return count - first < CHUNK ? count - first : CHUNK;
}

/* The host does this, so that the kernel's index is not its own judge. */
static int64_t count_ones(asz_context *context, counters visits) {
    int64_t ones = 0;
    for (int64_t first = 0; first < visits.count; first += CHUNK) {
        memset(chunk, 0, sizeof chunk);
        MUST(asz_copy_to_host(context, NULL, chunk, visits.data + first, chunk_at(first, visits.count)));
        MUST(asz_wait(context, NULL));
        int ones_in_chunk = 0;
        for (int i = 0; i < CHUNK; i++)
            ones_in_chunk += chunk[i] == 1;
        ones += ones_in_chunk;
    }
    return ones;
}

int main(int argc, char **argv) {
    const int64_t cells = CELLS_IN_SOUP * size_argument(argc, argv, "SOUPS", 1, 530000);
    asz_context *context = NULL;
    asz_kernel *kernel = NULL;
    asz_buffer buffer;
    MUST(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_GPU}, &context));
    MUST(asz_kernel_compile(
        context, &(asz_kernel_options){.name = "visit", .text = text, .declarations = types}, &kernel));
    MUST(asz_buffer_open(context, cells, sizeof(uint8_t), &buffer));

    const counters visits = {buffer.data, buffer.count};
    for (int64_t first = 0; first < cells; first += CHUNK)
        MUST(asz_copy_to_device(context, NULL, visits.data + first, chunk, chunk_at(first, cells)));
    MUST(asz_kernel_run(kernel, NULL, cells, &visits, sizeof visits));
    MUST(asz_wait(context, NULL));

    const int64_t once = count_ones(context, visits);
    printf("%" PRId64 " of %" PRId64 " cells were visited exactly once\n", once, cells);
    asz_buffer_close(context, &buffer);
    asz_kernel_close(kernel);
    asz_context_close(context);
    return once != cells;
}
