/* Reduces a recording through the library, and prints the mean power of each row.
 *
 *     reduce STEM
 */
#include <inttypes.h>
#include <stdio.h>

#include "anysize/spec.h"

static const asz_spec_product product = {.length = 5242, .summed = 200, .mode = ASZ_SPEC_POWER};

static asz_status print_means(void *user, const asz_spec_rows *rows) {
    (void)user;
    const int64_t values = rows->channel_count * product.length;
    for (int64_t row = 0; row < rows->row_count; row++) {
        double sum = 0;
        for (int64_t i = 0; i < values; i++)
            sum += rows->values[row * values + i];
        printf("antenna %" PRId64 ", row %" PRId64 ": %g\n", rows->antenna, rows->first_row + row,
               sum / (double)values);
    }
    return ASZ_OK;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        (void)fputs("Usage: reduce STEM\n", stderr);
        return 2;
    }
    const asz_spec_request request = {.products = &product, .product_count = 1};
    asz_spec_recording *recording = NULL;
    asz_context *context = NULL;
    asz_status status = asz_spec_recording_open(argv[1], NULL, &recording);
    if (status == ASZ_OK)
        status = asz_context_open(NULL, &context);
    if (status == ASZ_OK)
        status = asz_spec_reduce(context, recording, &request, (asz_spec_sink){.take = print_means}, NULL);
    if (status != ASZ_OK)
        (void)fprintf(stderr, "%s\n", asz_error_message());
    asz_context_close(context);
    asz_spec_recording_close(recording);
    return status != ASZ_OK;
}
