/* The three default products from a recording to .fil files, timed from the end of the first chunk, which
 * leaves out the start-up, to the files having their names. Usage: bench_streaming STEM. Prints GB/s. */
#include <stdio.h>

#include "anysize/spec.h"
#include "base/clock.h"

typedef struct {
    double start;
    int64_t bytes_after_start;
} stopwatch;

static void note_first_chunk(void *user, int64_t done, int64_t total) {
    stopwatch *watch = user;
    if (watch->start == 0)
        *watch = (stopwatch){asz_clock_seconds(), total - done};
}

int main(int argc, char **argv) {
    const asz_spec_product products[] = {
        {1048576, 51, ASZ_SPEC_POWER}, {8, 128, ASZ_SPEC_POWER}, {1024, 3072, ASZ_SPEC_POWER}};
    const asz_spec_request request = {.products = products, .product_count = 3};
    stopwatch watch = {0};
    const asz_observer observer = {.progress = note_first_chunk, .user = &watch};
    asz_context *context = NULL;
    asz_spec_recording *recording = NULL;
    asz_status status = asz_spec_recording_open(argc > 1 ? argv[1] : "", NULL, &recording);
    if (status == ASZ_OK)
        status = asz_context_open(NULL, &context);
    if (status == ASZ_OK)
        status = asz_spec_write_files(context, recording, &request, NULL, &observer);
    if (status == ASZ_OK)
        printf("%.1f\n", 1e-9 * (double)watch.bytes_after_start / (asz_clock_seconds() - watch.start));
    else
        (void)fprintf(stderr, "bench_streaming: %s\n", asz_error_message());
    asz_spec_recording_close(recording);
    asz_context_close(context);
    return status != ASZ_OK;
}
