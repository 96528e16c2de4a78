/* The spectrometer's kernels beside unpack + cuFFT + detect, with the samples on the device.
 * Usage: bench_gpu [SEED], which draws the random lengths. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "cufft_baseline.h"
#include "on_device.h"
#include "support/random.h"

enum { NAMED = 5, DRAWN = 40, CASES = NAMED + DRAWN, LARGEST_CUFFT_PRIME = 127, COMPARED = 1 << 20 };

typedef struct {
    device_rig rig;
    cufft_baseline baseline;
    device_case cases[CASES];
} bench;

static int by_length(const void *a, const void *b) {
    return (int)(((const device_case *)a)->product.length - ((const device_case *)b)->product.length);
}

/* Every third drawn length has a prime factor that sends cuFFT to Bluestein's algorithm. */
static void choose_lengths(uint64_t seed, device_case *cases) {
    static const int64_t named[NAMED] = {8, 1024, 1048576, 5240, 5242};
    for (int i = 0; i < CASES; i++) {
        int64_t length = i < NAMED ? named[i] : random_length(&seed, i % 3 == 0 ? 131 : 2, 1 << 22);
        while (i >= NAMED && (asz_largest_prime_factor(length) > LARGEST_CUFFT_PRIME) != (i % 3 == 0))
            length++;
        cases[i].product = device_product(length);
    }
    qsort(cases + NAMED, DRAWN, sizeof *cases, by_length);
}

static asz_status run_baseline(const void *what) {
    const bench *state = what;
    return cufft_baseline_run(&state->baseline, &state->rig.samples, &state->rig.rows);
}

static asz_status download_last(const device_rig *rig, int64_t values, int64_t count, void *to) {
    const asz_copy copy = {to, (const float *)rig->rows.data + values - count, count * (int64_t)sizeof(float),
                           1};
    ASZ_TRY(asz_stream_copy(rig->stream, ASZ_DOWNLOAD, copy));
    return asz_stream_wait(rig->stream);
}

static asz_status measure(bench *state, device_case *job, double *ratio) {
    static float ours[COMPARED], theirs[COMPARED];
    const asz_spec_product product = job->product;
    const int64_t values = job->plan.samples / product.summed, count = asz_min(values, COMPARED);
    double our_speed = 0, their_speed = 0, difference = 0;
    ASZ_TRY(device_case_speed(&state->rig, job, &our_speed));
    ASZ_TRY(download_last(&state->rig, values, count, ours));
    ASZ_TRY(cufft_baseline_plan(&state->baseline, product.length, product.summed, values / product.length));
    ASZ_TRY(device_speed(&state->rig, job, run_baseline, state, &their_speed));
    ASZ_TRY(download_last(&state->rig, values, count, theirs));

    for (int64_t i = 0; i < count; i++)
        difference += fabs((double)ours[i] - theirs[i]) / theirs[i] / (double)count;
    if (!(difference < 1e-5))
        return ASZ_FAIL(ASZ_DEVICE_ERROR, "at length %" PRId64 " the results differ by %g", product.length,
                        difference);
    *ratio = our_speed / their_speed;
    printf("| %" PRId64 " | %" PRId64 " | %.0f | %.0f | %.2f |\n", product.length,
           asz_largest_prime_factor(product.length), our_speed, their_speed, *ratio);
    return ASZ_OK;
}

static asz_status run_all(bench *state) {
    device_rig *rig = &state->rig;
    ASZ_TRY(device_rig_open(rig));
    ASZ_TRY(
        cufft_baseline_open(rig->gpu, rig->stream, &rig->budgets.device, DEVICE_SAMPLES, &state->baseline));
    ASZ_TRY(device_cases_open(rig, state->cases, CASES));

    printf("Samples on the device, GB/s of input, on %s\n\n", asz_gpu_name(rig->gpu));
    printf("| Length | Largest prime | anysize | unpack + cuFFT + detect | Ratio |\n|---|---|---|---|---|\n");
    double lowest = INFINITY, logarithms = 0;
    for (int i = 0; i < CASES; i++) {
        double ratio = 0;
        ASZ_TRY(measure(state, &state->cases[i], &ratio));
        lowest = i < NAMED ? lowest : fmin(lowest, ratio);
        logarithms += i < NAMED ? 0 : log(ratio);
    }
    printf("\nThe last %d lengths are random: lowest ratio %.2f, geometric mean %.2f\n", DRAWN, lowest,
           exp(logarithms / DRAWN));
    cufft_baseline_close(&state->baseline);
    return ASZ_OK;
}

int main(int argc, char **argv) {
    static bench state;
    choose_lengths(argc > 1 ? strtoull(argv[1], NULL, 0) : 1, state.cases);
    return device_exit_status("bench_gpu", run_all(&state));
}
