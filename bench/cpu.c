/* The CPU driver beside a plain FFTW pipeline, with the samples already in memory for both.
 *
 *   bench_cpu                               the table of docs/speed.md
 *   bench_cpu LENGTH SUM MODE BITS [TAPS]   one core's GB/s at one shape */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/sizes.h"
#include "cpu_baseline.h"
#include "fft/cpu/engine.h"
#include "spec/job.h"
#include "support/random.h"

enum {
    NOISE_BYTES = 64 << 20, /* for each thread; more than a core's caches hold */
    MOST_LINES = 16,        /* for each thread */
    RANDOM_LENGTHS = 6,
    REPEATS = 3,
};

static int32_t noise[NOISE_BYTES / sizeof(int32_t)];

/* One core is timed by its thread's clock, which other programs disturb less. */
static double seconds_of(const asz_context *context) {
    if (context != NULL && asz_pool_threads(asz_context_pool(context)) > 1)
        return asz_clock_seconds();
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The noise, over and over. */
static asz_status read_noise(const void *self, const asz_spec_piece *piece, void *to, int64_t pitch,
                             bool *lost) {
    const asz_spec_input *input = self;
    const int64_t bytes = asz_spec_bytes(input, piece->samples.count);
    for (int64_t i = 0; i < piece->channels.count; i++) {
        const int64_t start =
            asz_spec_bytes(input, (piece->channels.first + i) * input->block_samples + piece->samples.first);
        for (int64_t done = 0, taken = 0; done < bytes; done += taken) {
            taken = asz_min(bytes - done, NOISE_BYTES - (start + done) % NOISE_BYTES);
            memcpy((char *)to + i * pitch + done, (char *)noise + (start + done) % NOISE_BYTES,
                   (size_t)taken);
        }
    }
    *lost = false;
    return ASZ_OK;
}

/* Whole rows, about as much for each thread as there is noise. */
static asz_spec_input input_for(asz_spec_product product, int bits, int threads) {
    asz_spec_input input = {.antennas = 1, .polarisations = 2, .bits = bits};
    const int64_t rows = asz_max(1, NOISE_BYTES / asz_spec_bytes(&input, product.length * product.summed));
    const int64_t lines = asz_min(rows, MOST_LINES);
    input.channels = lines * threads;
    input.block_samples = (rows / lines * product.summed + product.taps - 1) * product.length;
    return input;
}

static asz_status time_reductions(asz_context *context, asz_spec_plan *plan, void *state, double *speed) {
    const asz_spec_driver *driver = &asz_spec_cpu_driver;
    const int64_t fresh = plan->samples - (plan->products->taps - 1) * plan->products->length;
    const int64_t bytes = asz_spec_bytes(&plan->input, fresh) * plan->input.channels;
    asz_spec_plan_cut(plan, 2 * asz_spec_bytes(&plan->input, plan->samples) * plan->input.channels,
                      ASZ_TOO_LARGE);
    const asz_spec_chunk chunk = asz_spec_chunk_at(plan, plan->selected, 0);
    const asz_spec_source source = {.read = read_noise, .self = &plan->input};
    ASZ_TRY(driver->allocate(state));
    ASZ_TRY(driver->begin(state, &chunk));
    ASZ_TRY(driver->load(state, &chunk, &source, (asz_range){0, chunk.end}));
    *speed = 0;
    for (int repeat = 0; repeat <= REPEATS; repeat++) {
        const double start = seconds_of(context);
        ASZ_TRY(driver->reduce(state, &chunk, 0, 0));
        *speed = fmax(*speed, 1e-9 * (double)bytes / (seconds_of(context) - start));
    }
    return ASZ_OK;
}

/* `first_row` may be null. */
static asz_status time_driver(asz_context *context, asz_spec_product product, int bits, double *speed,
                              float *first_row) {
    const asz_spec_input input = input_for(product, bits, asz_pool_threads(asz_context_pool(context)));
    asz_spec_plan plan;
    asz_budgets budgets;
    void *state = NULL;
    ASZ_TRY(asz_context_budgets(context, &budgets));
    asz_status status =
        asz_spec_plan_make(&input, &(asz_spec_request){&product, 1}, input.block_samples, &plan);
    if (status == ASZ_OK)
        status = asz_spec_cpu_driver.open(context, &plan, &budgets, &state);
    if (status == ASZ_OK)
        status = time_reductions(context, &plan, state, speed);
    asz_spec_view row = {0};
    if (status == ASZ_OK)
        status = asz_spec_cpu_driver.fetch(state, 0, 0, 0,
                                           (asz_spec_patch){0, product.length, 1, product.length}, &row);
    if (status == ASZ_OK && first_row != NULL)
        memcpy(first_row, row.values, (size_t)product.length * sizeof *row.values);
    if (state != NULL)
        asz_spec_cpu_driver.close(state);
    asz_spec_plan_free(&plan);
    return status;
}

static double time_baseline(const cpu_baseline *baseline, asz_spec_product product, float *rows) {
    const int64_t row_samples = product.length * product.summed, count = NOISE_BYTES / 4 / row_samples;
    double speed = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const double start = seconds_of(NULL);
        for (int64_t row = 0; row < count; row++)
            cpu_baseline_run(baseline, noise + row * row_samples, rows + row * product.length);
        speed = fmax(speed, 4e-9 * (double)(count * row_samples) / (seconds_of(NULL) - start));
    }
    return speed;
}

static asz_status compare(asz_context *one, asz_context *all, const cpu_baseline *baseline,
                          asz_spec_product product) {
    static float theirs[NOISE_BYTES / 4], ours[NOISE_BYTES / 4];
    double alone = 0, together = 0;
    const double plain = time_baseline(baseline, product, theirs);
    ASZ_TRY(time_driver(one, product, 8, &alone, ours));
    ASZ_TRY(time_driver(all, product, 8, &together, NULL));
    for (int64_t bin = 0; bin < product.length; bin++)
        if (!(fabsf(ours[bin] - theirs[bin]) <= 1e-4F * theirs[bin]))
            return ASZ_FAIL(ASZ_BAD_INPUT, "the two differ at length %" PRId64, product.length);
    printf("| %" PRId64 " | %" PRId64 " | %.2f | %.2f | %.1fx | %.2f | %.1fx |\n", product.length,
           product.summed, plain, alone, alone / plain, together, together / alone);
    return ASZ_OK;
}

static asz_status print_row(asz_context *one, asz_context *all, int64_t length, int64_t summed) {
    cpu_baseline *baseline = cpu_baseline_open(length, summed);
    if (baseline == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "FFTW cannot plan a length of %" PRId64, length);
    const asz_status status =
        compare(one, all, baseline, (asz_spec_product){length, summed, ASZ_SPEC_POWER, 1});
    cpu_baseline_close(baseline);
    return status;
}

static asz_status drop_rows(void *user, const asz_spec_rows *rows) {
    (void)user;
    (void)rows;
    return ASZ_OK;
}

static asz_status print_default_products(asz_context *one) {
    const asz_spec_product products[] = {
        {1 << 20, 51, ASZ_SPEC_POWER}, {8, 128, ASZ_SPEC_POWER}, {1024, 3072, ASZ_SPEC_POWER}};
    const asz_spec_input input = {
        .antennas = 1, .channels = 16, .block_samples = 1 << 19, .polarisations = 2, .bits = 8};
    const int64_t samples = products[0].length * products[0].summed;
    const double start = seconds_of(one);
    ASZ_TRY(asz_spec_run(one, &input, &(asz_spec_request){products, ASZ_COUNT_OF(products)},
                         &(asz_spec_source){.read = read_noise, .self = &input}, samples,
                         (asz_spec_outlet){{drop_rows, NULL}}, NULL));
    printf("\nThe three default products, as a whole job from memory: %.2f GB/s on one core.\n",
           4e-9 * (double)(samples * input.channels) / (seconds_of(one) - start));
    return ASZ_OK;
}

static asz_status print_cost_of_taps(asz_context *one) {
    static const int64_t shapes[][2] = {{8, 128}, {1024, 128}, {5240, 128}, {1 << 20, 16}};
    printf("\n| Length | Plain, GB/s | Eight taps | Cost |\n|---|---|---|---|\n");
    for (int i = 0; i < ASZ_COUNT_OF(shapes); i++) {
        double plain = 0, filtered = 0;
        ASZ_TRY(time_driver(one, (asz_spec_product){shapes[i][0], shapes[i][1], ASZ_SPEC_POWER, 1}, 8, &plain,
                            NULL));
        ASZ_TRY(time_driver(one, (asz_spec_product){shapes[i][0], shapes[i][1], ASZ_SPEC_POWER, 8}, 8,
                            &filtered, NULL));
        printf("| %" PRId64 " | %.2f | %.2f | %.2fx |\n", shapes[i][0], plain, filtered, plain / filtered);
    }
    return ASZ_OK;
}

static asz_status print_table(asz_context *one, asz_context *all) {
    static const int64_t shapes[][2] = {{8, 128}, {1024, 128}, {5240, 128}, {5242, 128}, {1 << 20, 16}};
    asz_isa isa;
    ASZ_TRY(asz_isa_choose(&isa));
    printf("| Length | Sum | FFTW pipeline, GB/s | anysize (%s), one core | Ratio | %d threads | Scaling |\n"
           "|---|---|---|---|---|---|---|\n",
           asz_isa_name(isa), asz_pool_threads(asz_context_pool(all)));
    for (int i = 0; i < ASZ_COUNT_OF(shapes); i++)
        ASZ_TRY(print_row(one, all, shapes[i][0], shapes[i][1]));
    uint64_t seed = 1;
    for (int i = 0; i < RANDOM_LENGTHS; i++) /* one in each range, from 16-64 to 16384-65536 */
        ASZ_TRY(print_row(one, all, random_length(&seed, 16 << 2 * i, 64 << 2 * i), 16));
    ASZ_TRY(print_cost_of_taps(one));
    return print_default_products(one);
}

static asz_status print_shape(asz_context *one, char **words) {
    const asz_spec_product product = {strtoll(words[0], NULL, 0), strtoll(words[1], NULL, 0),
                                      (asz_spec_mode)strtol(words[2], NULL, 0),
                                      words[4] == NULL ? 1 : (int)strtol(words[4], NULL, 0)};
    const int bits = (int)strtol(words[3], NULL, 0);
    if (product.length < 1 || product.summed < 1 || bits < 2)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the length, sum and bits must be positive numbers");
    double speed = 0;
    ASZ_TRY(time_driver(one, product, bits, &speed, NULL));
    printf("%.2f\n", speed);
    return ASZ_OK;
}

int main(int count, char **words) {
    if (count != 1 && count != 5 && count != 6) {
        (void)fputs("usage: bench_cpu [LENGTH SUM MODE BITS [TAPS]]\n", stderr);
        return 2;
    }
    uint64_t seed = 1;
    for (int i = 0; i < ASZ_COUNT_OF(noise); i++) /* no byte is -128, which the two would read differently */
        noise[i] = (int32_t)(random_bits(&seed) | 0x01010101);
    asz_context *one = NULL, *all = NULL;
    asz_status status =
        asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU, .threads = 1}, &one);
    if (status == ASZ_OK)
        status = asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU}, &all);
    if (status == ASZ_OK)
        status = count == 1 ? print_table(one, all) : print_shape(one, words + 1);
    if (status != ASZ_OK)
        (void)fprintf(stderr, "bench_cpu: %s\n", asz_error_message());
    asz_context_close(one);
    asz_context_close(all);
    return status != ASZ_OK;
}
