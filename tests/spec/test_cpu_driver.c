/* What is particular to the CPU driver: its ways of sharing out work, on the instruction set that ANYSIZE_ISA
 * names. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "fft/cpu/engine.h"
#include "scene.h"
#include "support/gpu.h"
#include "support/random.h"

static asz_context *open_context(int threads, int64_t memory) {
    asz_context *context = NULL;
    assert_int_equal(asz_context_open(&(asz_context_options){ASZ_DEVICE_CPU, 0, threads, memory}, &context),
                     ASZ_OK);
    return context;
}

static void check_with(int threads, int64_t memory, const scene *plot) {
    asz_context *context = open_context(threads, memory);
    scene_check(context, plot);
    asz_context_close(context);
}

/* So many rows and a little more, in seven blocks. */
static scene scene_for(const asz_spec_product *product, int64_t rows, int64_t channels, int polarisations,
                       int bits) {
    const int64_t block_samples =
        asz_round_up((rows * product->summed + asz_max(0, product->taps - 1)) * product->length / 7 + 1, 2);
    return (scene){.input = {1, channels, block_samples, 0, polarisations, bits},
                   .request = {product, 1},
                   .blocks = 7,
                   .seed = 1};
}

static const asz_spec_input formats[] = {{.bits = 2},
                                         {.bits = 4},
                                         {.bits = 8},
                                         {.bits = 16},
                                         {.bits = 16, .floating = true},
                                         {.bits = 32, .floating = true}};

/* The lengths are batched, split, and done by Bluestein's method. */
static void each_load_and_store_step_agrees_with_the_model(void **state) {
    (void)state;
    static const asz_spec_product products[] = {{21, 40, ASZ_SPEC_POWER},
                                                {4095, 1, ASZ_SPEC_POWER},
                                                {4099, 1, ASZ_SPEC_VOLTAGES},
                                                {21, 1, ASZ_SPEC_VOLTAGES, 5},
                                                {3, 40, ASZ_SPEC_POWER, 64},
                                                {4095, 1, ASZ_SPEC_VOLTAGES, 2, ASZ_SPEC_HAMMING},
                                                {4099, 1, ASZ_SPEC_POWER, 1, ASZ_SPEC_BLACKMAN}};
    for (int i = 0; i < ASZ_COUNT_OF(products); i++)
        for (int format = 0; format < ASZ_COUNT_OF(formats); format++)
            for (int polarisations = 1; polarisations <= 2; polarisations++) {
                scene plot = scene_for(&products[i], 2, 1, polarisations, formats[format].bits);
                plot.input.floating = formats[format].floating;
                plot.input.descending = true;
                plot.seed = (uint64_t)polarisations;
                plot.lost = 1 << 2;
                check_with(2, 0, &plot);
            }
}

enum { SPOILT_CHANNELS = 3, SPOILT_FRAMES = 6 };

typedef struct {
    int64_t length;
    int64_t finite[SPOILT_CHANNELS][SPOILT_FRAMES];
} census;

static asz_status count_finite(void *user, const asz_spec_rows *rows) {
    census *found = user;
    for (int64_t i = 0; i < rows->row_count * SPOILT_CHANNELS * found->length; i++)
        found->finite[i / found->length % SPOILT_CHANNELS]
                     [rows->first_row + i / found->length / SPOILT_CHANNELS] +=
            isfinite(rows->values[i]) != 0;
    return ASZ_OK;
}

/* The first sample of one frame of the middle channel is `half`, where a vector of the frame before ends. */
static void check_spoilt(asz_spec_product product, uint16_t half, int64_t spoilt) {
    const asz_spec_input input = {1,  SPOILT_CHANNELS, SPOILT_FRAMES * product.length, 0, 1,
                                  16, .floating = true};
    uint16_t *block = calloc((size_t)(2 * input.channels * input.block_samples), sizeof *block);
    block[2 * (input.block_samples + spoilt * product.length)] = half;
    census found = {product.length};
    asz_context *context = open_context(2, 0);
    asz_spec_stream *stream = NULL;
    asz_assert_ok(asz_spec_stream_open(context, &input, &(asz_spec_request){&product, 1},
                                       (asz_spec_sink){count_finite, &found}, &stream));
    asz_assert_ok(asz_spec_stream_push(stream, block));
    asz_assert_ok(asz_spec_stream_flush(stream));
    asz_spec_stream_close(stream);
    asz_context_close(context);
    free(block);
    for (int channel = 0; channel < SPOILT_CHANNELS; channel++)
        for (int row = 0; row + product.taps <= SPOILT_FRAMES; row++)
            assert_int_equal(found.finite[channel][row],
                             channel == 1 && row <= spoilt && row + product.taps > spoilt ? 0
                                                                                          : product.length);
}

static void infinity_and_nan_spoil_only_their_own_rows(void **state) {
    (void)state;
    static const int64_t lengths[] = {21, 4095, 4099};
    for (int i = 0; i < ASZ_COUNT_OF(lengths); i++)
        for (int taps = 1; taps <= 3; taps += 2) {
            check_spoilt((asz_spec_product){lengths[i], 1, ASZ_SPEC_POWER, taps}, 0xFC00, 3);
            check_spoilt((asz_spec_product){lengths[i], 1, ASZ_SPEC_POWER, taps}, 0x7C01, 4);
        }
}

/* Flushes cut rows at uneven places, so that cells are carried, cut into unequal parts and merged. */
static void shares_out_any_shape_among_any_number_of_threads(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 150; i++) {
        const int64_t length = random_length(&seed, 1, 6000),
                      summed = random_length(&seed, 1, 60000 / length);
        const int64_t rows = random_length(&seed, 1, 60000 / (length * summed));
        const asz_spec_product product = {length, summed, i % 3 == 0 ? ASZ_SPEC_STOKES : ASZ_SPEC_POWER,
                                          i % 5 == 0 ? 3 : 1};
        scene plot =
            scene_for(&product, rows, random_length(&seed, 1, 60000 / (length * summed * rows)), 2, 8);
        plot.pushed = i % 2;
        plot.flushes = random_bits(&seed);
        check_with((int)random_length(&seed, 1, 17), 0, &plot);
    }
}

static void threads_share_one_long_transform(void **state) {
    (void)state;
    static const asz_spec_product products[] = {
        {1 << 17, 2, ASZ_SPEC_CROSS}, {131101, 2, ASZ_SPEC_POWER}, {1 << 17, 1, ASZ_SPEC_VOLTAGES, 2}};
    for (int i = 0; i < ASZ_COUNT_OF(products); i++) {
        scene plot = scene_for(&products[i], 1, 1, 2, 8);
        plot.pushed = i == 0;
        plot.flushes = UINT64_MAX;
        check_with(5, 0, &plot);
    }
}

static void shares_transforms_only_where_that_is_sooner(void **state) {
    (void)state;
    asz_budget budget = {.place = "host", .limit = ASZ_GIB};
    const asz_cpu_fft_request request = {
        {1 << 20}, asz_cpu_kernels_of(ASZ_ISA_BASELINE, ASZ_SINGLE_PRECISION), 2, 1};
    asz_cpu_fft *fft = NULL;
    asz_assert_ok(asz_cpu_fft_open(&request, &budget, &fft));
    assert_true(asz_cpu_fft_is_better_shared(fft, 2, 5, 5));
    assert_true(asz_cpu_fft_is_better_shared(fft, 64, 16, 2));
    assert_false(asz_cpu_fft_is_better_shared(fft, 64, 16, 16));
    assert_false(asz_cpu_fft_is_better_shared(fft, 4096, 4096, 4096));
    asz_cpu_fft_close(fft);
}

/* Every addition rounds the same way, so without compensation each of these is too far off: thousands of
 * frames in a chunk, of chunks in a row, and of parts among the threads. */
static void long_sums_of_a_constant_stay_accurate(void **state) {
    (void)state;
    asz_skip_under_sanitizers();
    static const struct {
        asz_spec_product product;
        int threads;
        int64_t memory;
    } sums[] = {{{16384, 700, ASZ_SPEC_POWER}, 1, 0},
                {{4096, 2000, ASZ_SPEC_POWER}, 1, 256 * ASZ_KIB},
                {{1, 3000000, ASZ_SPEC_POWER}, 64, 0}};
    for (int i = 0; i < ASZ_COUNT_OF(sums); i++) {
        scene plot = scene_for(&sums[i].product, 1, 1, 1, 16);
        plot.constant = 0x5B;
        asz_context *context = open_context(sums[i].threads, sums[i].memory);
        const double error = scene_check(context, &plot).error;
        if (error > 2e-6)
            fail_msg("sum %d is off by %g", i, error);
        asz_context_close(context);
    }
}

/* With a line for each lane or two, runs are long, and some have a frame more than others. */
static void sums_long_runs_in_stretches(void **state) {
    (void)state;
    const asz_spec_product product = {150, 301, ASZ_SPEC_CROSS};
    for (int channels = 2; channels <= 16; channels *= 2) {
        const scene plot = scene_for(&product, 1, channels, 2, 8);
        check_with(1, 0, &plot);
    }
}

/* Some vectors of channels lie within a row, and others run over its end. */
static void writes_many_channels_of_length_one(void **state) {
    (void)state;
    const asz_spec_product product = {1, 32, ASZ_SPEC_STOKES};
    const scene plot = scene_for(&product, 50, 37, 2, 4);
    check_with(2, 0, &plot);
}

static void takes_fewer_workers_where_their_scratch_does_not_fit(void **state) {
    (void)state;
    const asz_spec_product product = {16384, 3, ASZ_SPEC_POWER};
    const scene plot = scene_for(&product, 2, 3, 2, 8);
    check_with(64, 2 * ASZ_MIB, &plot);
}

/* The budget leaves chunks shorter than the filter, so the lines creep, and then go back. */
static void keeps_a_long_filters_samples_from_chunk_to_chunk(void **state) {
    (void)state;
    const asz_spec_product product = {1000, 10, ASZ_SPEC_POWER, 24};
    scene plot = scene_for(&product, 6, 7, 2, 8);
    plot.pushed = true;
    check_with(3, 1100 * ASZ_KIB, &plot);
}

static asz_status keep_row(void *user, const asz_spec_rows *rows) {
    memcpy(user, rows->values, 64 * sizeof(float));
    return ASZ_OK;
}

static asz_status reduce_noise(asz_context *context, float *row) {
    enum { WORDS = 1 << 16 };
    static uint64_t block[WORDS];
    uint64_t seed = 3;
    for (int i = 0; i < WORDS; i++)
        block[i] = random_bits(&seed);
    const asz_spec_product product = {64, WORDS / 64, ASZ_SPEC_POWER};
    asz_spec_stream *stream = NULL;
    asz_status status =
        asz_spec_stream_open(context, &(asz_spec_input){1, 1, WORDS, 0, 2, 16},
                             &(asz_spec_request){&product, 1}, (asz_spec_sink){keep_row, row}, &stream);
    if (status == ASZ_OK)
        status = asz_spec_stream_push(stream, block);
    if (status == ASZ_OK)
        status = asz_spec_stream_flush(stream);
    asz_spec_stream_close(stream);
    return status;
}

static void gives_the_same_bits_on_each_run(void **state) {
    (void)state;
    asz_context *context = open_context(7, 16 * ASZ_MIB);
    float first[64] = {0}, again[64] = {0};
    assert_int_equal(reduce_noise(context, first), ASZ_OK);
    assert_true(first[0] > 0);
    for (int i = 0; i < 10; i++) {
        assert_int_equal(reduce_noise(context, again), ASZ_OK);
        assert_memory_equal(first, again, sizeof first);
    }
    asz_context_close(context);
}

/* It comes last, since it changes the variable. */
static void names_an_instruction_set_that_is_unknown_or_absent(void **state) {
    (void)state;
    asz_context *context = open_context(1, 16 * ASZ_MIB);
    float row[64];
    setenv("ANYSIZE_ISA", "mmx", 1);
    assert_int_equal(reduce_noise(context, row), ASZ_BAD_ARGUMENT);
    assert_non_null(strstr(asz_error_message(), "ANYSIZE_ISA is 'mmx'"));
    for (int isa = 0; isa < ASZ_ISA_COUNT; isa++) {
        setenv("ANYSIZE_ISA", asz_isa_name((asz_isa)isa), 1);
        assert_int_equal(reduce_noise(context, row),
                         asz_isa_supported((asz_isa)isa) ? ASZ_OK : ASZ_BAD_ARGUMENT);
    }
    asz_context_close(context);
}

int main(void) {
    asz_test_need_isa();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_load_and_store_step_agrees_with_the_model),
        cmocka_unit_test(infinity_and_nan_spoil_only_their_own_rows),
        cmocka_unit_test(shares_out_any_shape_among_any_number_of_threads),
        cmocka_unit_test(threads_share_one_long_transform),
        cmocka_unit_test(shares_transforms_only_where_that_is_sooner),
        cmocka_unit_test(long_sums_of_a_constant_stay_accurate),
        cmocka_unit_test(sums_long_runs_in_stretches),
        cmocka_unit_test(writes_many_channels_of_length_one),
        cmocka_unit_test(takes_fewer_workers_where_their_scratch_does_not_fit),
        cmocka_unit_test(keeps_a_long_filters_samples_from_chunk_to_chunk),
        cmocka_unit_test(gives_the_same_bits_on_each_run),
        cmocka_unit_test(names_an_instruction_set_that_is_unknown_or_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
