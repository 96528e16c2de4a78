/* Host arrays through the GPU, beside the CPU engine with the same budget and with an ample one, in GB/s read
 * plus written. The argument is the arrays' size in MiB, a power of two that is 2048 by default. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "anysize/fft.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "gpu/memory.h"
#include "measure.h"

enum {
    TIMES_THE_BUDGET = 8,
    REPEATS = 3,
    CALLS = 1001,
    ROW = 1024,
    LARGEST_COPY = 64 << 20,
    FILL_BYTES = 1 << 20
};
enum { GPU_IN_PIECES, CPU_IN_PIECES, CPU_WHOLE, CONTEXTS };

typedef struct {
    asz_context *contexts[CONTEXTS];
    asz_budget budget;
    asz_memory input, output;
} bench;

static asz_status fill(void *shared, int64_t item, int worker) {
    (void)worker;
    const bench *self = shared;
    float *values = (float *)((char *)self->input.data + item * FILL_BYTES);
    for (uint32_t i = 0; i < FILL_BYTES / sizeof(float); i++)
        values[i] = (float)((i + (uint32_t)item) * 2654435761U >> 16) * 0x1p-16F;
    memcpy((char *)self->output.data + item * FILL_BYTES, values, FILL_BYTES);
    return ASZ_OK;
}

/* The median of calls after the first, which plans. */
static asz_status time_calls(const bench *self, int context, const asz_fft_options *options, int calls,
                             double *seconds) {
    static double times[1 + CALLS];
    for (int i = 0; i <= calls; i++) {
        const double start = asz_clock_seconds();
        ASZ_TRY(asz_fft(self->contexts[context], options,
                        options->in_place ? self->output.data : self->input.data, self->output.data, NULL));
        times[i] = asz_clock_seconds() - start;
    }
    *seconds = median_of(times + 1, calls);
    return ASZ_OK;
}

static asz_status print_rates(const bench *self, const char *name, asz_fft_options options, double share) {
    options.norm = options.in_place ? ASZ_NORM_ORTHO : ASZ_NORM_BACKWARD;
    printf("| %s |", name);
    for (int i = 0; i < CONTEXTS; i++) {
        double seconds = 0;
        ASZ_TRY(time_calls(self, i, &options, i == GPU_IN_PIECES ? REPEATS : 1, &seconds));
        printf(" %.1f |", 2e-9 * share * (double)self->input.bytes / seconds);
    }
    printf("\n");
    return ASZ_OK;
}

static asz_status print_large(const bench *self) {
    const int64_t points = self->input.bytes / 8, side = INT64_C(1) << __builtin_ctzll((uint64_t)points) / 2;
    const int64_t rows[] = {points / ROW, ROW}, plane[] = {points / side, side};
    const int64_t awkward[] = {points / 8191, 8191}, real[] = {2 * points / side, side - side / 16};
    const asz_fft_options batch = {.rank = 2, .shape = rows, .axis_count = 1, .axes = (int[]){1}};
    asz_fft_options primes = batch;
    primes.shape = awkward;
    printf("| %.0f MiB on the host, GB/s | GPU, an eighth of that | CPU, an eighth | CPU, ample "
           "|\n|---|---|---|---|\n",
           (double)self->input.bytes / (double)ASZ_MIB);
    ASZ_TRY(print_rates(self, "Batches of 1024", batch, 1));
    ASZ_TRY(print_rates(self, "Batches of 8191", primes, (double)(awkward[0] * awkward[1]) / (double)points));
    ASZ_TRY(print_rates(self, "2-D", (asz_fft_options){.rank = 2, .shape = plane}, 1));
    ASZ_TRY(print_rates(self, "2-D, inverse real",
                        (asz_fft_options){.rank = 2, .shape = real, .kind = ASZ_IRFFT}, 15.0 / 16));
    ASZ_TRY(print_rates(self, "One line", (asz_fft_options){.rank = 1, .shape = &points}, 1));
    return print_rates(self, "One line, in place",
                       (asz_fft_options){.rank = 1, .shape = &points, .in_place = true}, 1);
}

static asz_status print_small(const bench *self) {
    printf("\n| One cached call, µs | GPU | CPU |\n|---|---|---|\n");
    for (int64_t points = 64; points * 8 <= self->input.bytes / TIMES_THE_BUDGET && points < 1 << 19;
         points *= 64) {
        const asz_fft_options options = {.rank = 1, .shape = &points};
        double gpu = 0, cpu = 0;
        ASZ_TRY(time_calls(self, GPU_IN_PIECES, &options, points > 4096 ? CALLS / 10 : CALLS, &gpu));
        ASZ_TRY(time_calls(self, CPU_WHOLE, &options, points > 4096 ? CALLS / 10 : CALLS, &cpu));
        printf("| %d points | %.1f | %.1f |\n", (int)points, 1e6 * gpu, 1e6 * cpu);
    }
    return ASZ_OK;
}

static asz_status time_copies(asz_stream *stream, const asz_memory *pinned, const asz_memory *device) {
    const double start = asz_clock_seconds();
    for (int i = 0; i < TIMES_THE_BUDGET; i++) {
        ASZ_TRY(
            asz_stream_copy(stream, ASZ_UPLOAD, (asz_copy){device->data, pinned->data, pinned->bytes, 1}));
        ASZ_TRY(
            asz_stream_copy(stream, ASZ_DOWNLOAD, (asz_copy){pinned->data, device->data, pinned->bytes, 1}));
    }
    ASZ_TRY(asz_stream_wait(stream));
    printf("| Pinned copies, up and then down | %.1f | | |\n",
           2e-9 * TIMES_THE_BUDGET * (double)pinned->bytes / (asz_clock_seconds() - start));
    return ASZ_OK;
}

static asz_status print_copies(bench *self) {
    asz_gpu *gpu = asz_context_gpu(self->contexts[GPU_IN_PIECES]);
    const int64_t bytes = asz_min(self->input.bytes, LARGEST_COPY);
    asz_memory pinned = {0}, device = {0};
    asz_stream *stream = NULL;
    asz_status status = asz_stream_open(gpu, &stream);
    if (status == ASZ_OK)
        status = asz_pinned_alloc(gpu, &self->budget, bytes, &pinned);
    if (status == ASZ_OK)
        status = asz_device_alloc(gpu, &self->budget, bytes, &device);
    if (status == ASZ_OK)
        status = time_copies(stream, &pinned, &device);
    asz_stream_close(stream);
    asz_device_free(gpu, &device);
    asz_pinned_free(gpu, &pinned);
    return status;
}

static asz_status run(bench *self, int64_t bytes) {
    for (int i = 0; i < CONTEXTS; i++) {
        const asz_context_options options = {.device = i == GPU_IN_PIECES ? ASZ_DEVICE_GPU : ASZ_DEVICE_CPU,
                                             .memory = i == CPU_WHOLE ? 0 : bytes / TIMES_THE_BUDGET};
        ASZ_TRY(asz_context_open(&options, &self->contexts[i]));
    }
    ASZ_TRY(asz_host_alloc(&self->budget, bytes, &self->input));
    ASZ_TRY(asz_host_alloc(&self->budget, bytes, &self->output));
    asz_pool *pool = asz_context_pool(self->contexts[CPU_WHOLE]);
    ASZ_TRY(asz_parallel_for(pool, bytes / FILL_BYTES, asz_pool_threads(pool), fill, self));
    ASZ_TRY(print_large(self));
    ASZ_TRY(print_copies(self));
    return print_small(self);
}

int main(int argc, char **argv) {
    const int64_t mebibytes = asz_power_of_two_within(argc > 1 ? strtoll(argv[1], NULL, 10) : 2048);
    bench self = {.budget = {"host", ASZ_TOO_LARGE}};
    const int status = device_exit_status(argv[0], run(&self, asz_size_mul(mebibytes, ASZ_MIB)));
    asz_host_free(&self.input);
    asz_host_free(&self.output);
    for (int i = 0; i < CONTEXTS; i++)
        asz_context_close(self.contexts[i]);
    return status;
}
