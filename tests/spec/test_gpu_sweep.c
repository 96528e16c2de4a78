/* The spectrometer on a real GPU at many lengths, at the longest, and on one chunk of more than 2^32 samples.
 *
 * By default it takes a seeded handful of lengths. `test_spec_gpu_sweep SHARD SHARDS` takes that shard of
 * every length to 2,000 and of 200 random ones up to 2^24; run a shard on each core, since compiling is the
 * cost. */
#include <complex.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "spec/job.h"
#include "spec/scene.h"
#include "support/random.h"

enum { EVERY_LENGTH_TO = 2000, RANDOM_LENGTHS = 200 };

static int shard = 7, shards = 181;

static void agrees_with_the_model_at_every_length(void **state) {
    (void)state;
    asz_context *context = asz_test_open_gpu(&(asz_context_options){.threads = 2, .memory = 4 * ASZ_GIB});
    double worst = 0;
    int count = 0;
    for (int i = shard; i < EVERY_LENGTH_TO + RANDOM_LENGTHS; i += shards, count++) {
        uint64_t dice = (uint64_t)i;
        const int64_t length =
            i < EVERY_LENGTH_TO ? i + 1 : random_length(&dice, EVERY_LENGTH_TO + 1, 1 << 24);
        const int64_t many = length < 100000 ? 3 : 1;
        const asz_spec_product product = {length, many, i % 7 == 2 ? ASZ_SPEC_STOKES : ASZ_SPEC_POWER};
        const scene plot = {{1, many, length, 0, 2, 8}, {&product, 1}, .blocks = many * many, .seed = dice};
        worst = fmax(worst, scene_check(context, &plot).error);
    }
    print_message("%d lengths, largest error %.1e\n", count, worst);
    asz_context_close(context);
}

/* One channel of 4-bit samples: 1, but in the last row of the longest product a tone at half the sample rate.
 */
enum { LONGEST = 1 << 20, SUMMED = 4, ONE = 0x10, MINUS_ONE = 0xF0, BLOCK = 1 << 24 };
#define HUGE_SAMPLES ((INT64_C(1) << 32) + 2 * (int64_t)BLOCK)
#define TONE_START (HUGE_SAMPLES - (int64_t)LONGEST * SUMMED)

static const asz_spec_product huge_products[] = {
    {LONGEST, SUMMED, ASZ_SPEC_POWER}, {1024, 4096, ASZ_SPEC_POWER}, {8, 128, ASZ_SPEC_POWER}};

static asz_status read_tone_at_end(const void *self, const asz_spec_piece *piece, void *to, int64_t pitch,
                                   bool *lost) {
    (void)self;
    (void)pitch;
    *lost = false;
    memset(to, ONE, (size_t)piece->samples.count);
    for (int64_t i = asz_max(0, TONE_START - piece->samples.first); i < piece->samples.count; i++)
        ((uint8_t *)to)[i] = (piece->samples.first + i) % 2 == 0 ? ONE : MINUS_ONE;
    return ASZ_OK;
}

static asz_status count_right_rows(void *user, const asz_spec_rows *rows) {
    const asz_spec_product *product = &huge_products[rows->product];
    const double peak = pow((double)product->length / 127, 2) * (double)product->summed;
    for (int64_t row = 0; row < rows->row_count; row++) {
        const bool has_tone = (rows->first_row + row) * product->length * product->summed >= TONE_START;
        const float *values = rows->values + row * product->length;
        const float at_tone = values[0], at_zero = values[product->length / 2];
        ((int64_t *)user)[rows->product] +=
            fabs(at_tone / peak - has_tone) < 1e-5 && fabs(at_zero / peak - !has_tone) < 1e-5;
    }
    return ASZ_OK;
}

static void is_right_at_the_far_end_of_a_huge_chunk(void **state) {
    (void)state;
    asz_context *context = asz_test_open_gpu(NULL);
    const asz_spec_input input = {1, 1, BLOCK, 0, 1, 4};
    const asz_spec_request request = {huge_products, ASZ_COUNT_OF(huge_products)};
    int64_t right_rows[ASZ_COUNT_OF(huge_products)] = {0};
    asz_spec_job job;
    asz_assert_ok(asz_spec_job_open(&job, context, &input, &request, HUGE_SAMPLES,
                                    (asz_spec_outlet){{count_right_rows, right_rows}}));
    asz_spec_plan_cut(&job.plan, HUGE_SAMPLES, 4 * ASZ_GIB);
    const bool fits = job.driver->allocate(job.driver_state) == ASZ_OK;
    const asz_spec_chunk chunk = asz_spec_chunk_at(&job.plan, job.plan.selected, 0);
    assert_int_equal(chunk.end, HUGE_SAMPLES);
    if (fits) {
        const asz_spec_source source = {.read = read_tone_at_end};
        asz_assert_ok(job.driver->begin(job.driver_state, &chunk));
        asz_assert_ok(job.driver->load(job.driver_state, &chunk, &source, (asz_range){0, HUGE_SAMPLES}));
        asz_assert_ok(asz_spec_job_reduce(&job, &chunk));
        asz_assert_ok(asz_spec_delivery_drain(job.delivery));
    }
    asz_spec_job_close(&job);
    asz_context_close(context);
    if (!fits)
        skip();
    for (int i = 0; i < request.product_count; i++)
        assert_int_equal(right_rows[i], HUGE_SAMPLES / huge_products[i].length / huge_products[i].summed);
}

/* Three impulses, whose spectrum is known at every bin without a transform. */
typedef struct {
    int64_t length, places[3];
    double error;
} impulses;

static asz_status read_impulses(const void *self, const asz_spec_piece *piece, void *to, int64_t pitch,
                                bool *lost) {
    (void)pitch;
    const impulses *wanted = self;
    *lost = false;
    memset(to, 0, (size_t)piece->samples.count);
    for (int i = 0; i < ASZ_COUNT_OF(wanted->places); i++) {
        const int64_t offset = wanted->places[i] - piece->samples.first;
        if (offset >= 0 && offset < piece->samples.count)
            ((uint8_t *)to)[offset] = ONE;
    }
    return ASZ_OK;
}

static asz_status compare_some_bins(void *user, const asz_spec_rows *rows) {
    impulses *wanted = user;
    wanted->error = 0;
    for (int64_t bin = wanted->length - 1; bin >= 0; bin -= 1009) {
        double complex sum = 0;
        for (int i = 0; i < ASZ_COUNT_OF(wanted->places); i++)
            sum += cexp(2 * M_PI * I * (double)(bin * wanted->places[i] % wanted->length) /
                        (double)wanted->length);
        const double found = rows->values[(bin + wanted->length / 2) % wanted->length] * 127.0 * 127.0;
        const double error = fabs(found - creal(sum * conj(sum))) / 9;
        wanted->error = error <= wanted->error || isnan(wanted->error) ? wanted->error : error;
    }
    return ASZ_OK;
}

static void is_right_at_the_longest_lengths(void **state) {
    (void)state;
    static const int64_t lengths[] = {64000000, ASZ_SPEC_MAX_LENGTH, 268435399 /* the last prime */};
    asz_context *context = asz_test_open_gpu(NULL);
    asz_status status = ASZ_OK;
    for (int i = 0; i < ASZ_COUNT_OF(lengths) && status == ASZ_OK; i++) {
        impulses wanted = {lengths[i], {12345, lengths[i] / 3 + 777, lengths[i] - 2}, INFINITY};
        const asz_spec_product product = {lengths[i], 1, ASZ_SPEC_POWER};
        status =
            asz_spec_run(context, &(asz_spec_input){1, 1, BLOCK, 0, 1, 4}, &(asz_spec_request){&product, 1},
                         &(asz_spec_source){.read = read_impulses, .self = &wanted}, lengths[i],
                         (asz_spec_outlet){{compare_some_bins, &wanted}}, NULL);
        assert_true(status == ASZ_NO_MEMORY || wanted.error < 1e-5);
    }
    asz_context_close(context);
    if (status == ASZ_NO_MEMORY)
        skip();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_model_at_every_length),
                                       cmocka_unit_test(is_right_at_the_far_end_of_a_huge_chunk),
                                       cmocka_unit_test(is_right_at_the_longest_lengths)};
    if (argc == 3) {
        shard = (int)strtol(argv[1], NULL, 10);
        shards = (int)asz_max(1, strtol(argv[2], NULL, 10));
        cmocka_set_test_filter("agrees_*");
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
