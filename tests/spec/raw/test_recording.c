/* The file calls of anysize/spec.h, as a C program makes them. */
#include <locale.h>
#include <math.h>
#include <string.h>

#include "anysize/spec.h"
#include "support/scratch.h"

#define REAL_DATA ASZ_SHARED_FOLDER "/data/spec/real/"

static asz_context *context;

static const asz_spec_tone tone = {.frequency = 1000.5 - 0.25 / 8, .strength = 2};
static const asz_spec_simulation simulation = {.antennas = 2,
                                               .channels = 3,
                                               .block_samples = 100,
                                               .blocks = 5,
                                               .blocks_per_file = 2,
                                               .frequency = 1000.5,
                                               .bandwidth = -0.75,
                                               .tones = &tone,
                                               .tone_count = 1};
static const asz_spec_product products[] = {{501, 1, ASZ_SPEC_POWER}, {8, 10, ASZ_SPEC_POWER}};
static const asz_spec_request request = {.products = products, .product_count = 2};

static asz_spec_recording *simulate_and_open(void) {
    asz_spec_recording *recording = NULL;
    assert_int_equal(asz_spec_simulate(context, "scan", &simulation, NULL), ASZ_OK);
    assert_int_equal(asz_spec_recording_open("scan.0002.raw", NULL, &recording), ASZ_OK);
    return recording;
}

static void a_recording_tells_its_shape(void **state) {
    (void)state;
    asz_spec_recording *recording = simulate_and_open();
    const asz_spec_info *info = asz_spec_recording_info(recording);
    assert_true(info->input.antennas == 2 && info->input.channels == 3 && info->input.descending);
    assert_true(info->files == 3 && info->blocks == 5 && info->lost_blocks == 0 && info->samples == 500);
    assert_true(info->frequency == 1000.5 && info->bandwidth == -0.75 && info->sample_time == 4e-6);
    assert_string_equal(info->stem, "scan");
    assert_string_equal(info->first_file, "scan.0000.raw");
    assert_string_equal(info->source, "SIMULATED");
    asz_spec_recording_close(recording);
}

static void the_programs_locale_changes_nothing(void **state) {
    asz_spec_recording *recording = NULL;
    assert_int_equal(asz_spec_simulate(context, "before", &simulation, NULL), ASZ_OK);
    /* Only now, since glibc leaks this path when one of HDF5's libraries makes a locale as it loads. */
    assert_int_equal(setenv("LOCPATH", LOCALES, 1), 0);
    if (setlocale(LC_NUMERIC, "comma") == NULL)
        skip(); /* the build makes this locale where it has localedef */
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_int_equal(asz_spec_recording_open("before", NULL, &recording), ASZ_OK);
    asz_spec_recording_close(recording);
    a_recording_tells_its_shape(state);
    assert_non_null(setlocale(LC_NUMERIC, "C"));
}

/* The tone is one fine channel past the middle of the second coarse channel. */
static asz_status count_rows_with_tone(void *count, const asz_spec_rows *rows) {
    for (const float *row = rows->values; row < rows->values + rows->row_count * 24; row += 24) {
        int peak = 0;
        for (int i = 0; i < 24; i++)
            peak = row[i] > row[peak] ? i : peak;
        *(int *)count += rows->product == 1 && peak == 8 + 4 + 1;
    }
    return ASZ_OK;
}

static void a_sink_gets_the_products_that_fit(void **state) {
    (void)state;
    asz_spec_recording *recording = simulate_and_open();
    int rows = 0;
    const asz_spec_sink sink = {count_rows_with_tone, &rows};
    assert_int_equal(asz_spec_reduce(context, recording, &request, sink, NULL), ASZ_BAD_ARGUMENT);
    assert_string_equal(asz_error_message(),
                        "scan: the recording has 500 samples, but a row of product 0 needs 501 (501 x 1)");
    assert_int_equal(rows, 2 * 6);
    asz_spec_recording_close(recording);
}

static void count_absent_and_present(void *counts, const char *path) {
    ((int *)counts)[access(path, F_OK) == 0]++;
}

static void files_are_announced_when_checked_and_when_written(void **state) {
    (void)state;
    asz_spec_recording *recording = simulate_and_open();
    int heard[2] = {0};
    const asz_spec_file_options options = {
        .headers = true, .each_file = count_absent_and_present, .user = heard};
    assert_int_equal(asz_spec_check_files(recording, &request, &options), ASZ_OK);
    assert_true(heard[0] == 3 && heard[1] == 0);
    assert_int_equal(entries_in("."), 3);
    assert_int_equal(asz_spec_write_files(context, recording, &request, &options, NULL), ASZ_BAD_ARGUMENT);
    assert_true(heard[0] == 3 && heard[1] == 3);
    const asz_spec_request fitting = {.products = &products[1], .product_count = 1};
    assert_int_equal(asz_spec_write_files(context, recording, &fitting, NULL, NULL), ASZ_OK);
    assert_int_equal(entries_in("."), 3 + 3 + 2);
    asz_spec_recording_close(recording);
}

static void a_recording_that_grows_gets_no_files(void **state) {
    (void)state;
    asz_spec_recording *recording = simulate_and_open();
    const char *paths[] = {"scan.0003.raw", "scan.0002.raw"};
    for (int i = 0; i < 2; i++) {
        FILE *file = fopen(paths[i], "a");
        assert_true(file != NULL && fputc('B', file) == 'B');
        assert_true(file != NULL && fclose(file) == 0);
        assert_int_equal(asz_spec_write_files(context, recording, &request, NULL, NULL), ASZ_BAD_INPUT);
        assert_non_null(strstr(asz_error_message(), paths[i]));
        assert_int_equal(entries_in("."), 4);
    }
    asz_spec_recording_close(recording);
}

/* The public samples end early, so zeros make up their first block. Skips the test if they are absent. */
static asz_spec_recording *open_completed(const char *sample, int64_t bytes) {
    char header[8192];
    FILE *from = fopen(sample, "rb");
    if (from == NULL) {
        skip();
        return NULL;
    }
    const size_t length = fread(header, 1, sizeof header, from);
    assert_int_equal(fclose(from), 0);
    FILE *to = fopen("real.raw", "wb");
    assert_true(to != NULL && fwrite(header, 1, length, to) == length);
    assert_true(to != NULL && fclose(to) == 0);
    assert_int_equal(truncate("real.raw", bytes), 0);
    asz_spec_recording *recording = NULL;
    assert_int_equal(asz_spec_recording_open("real.raw", NULL, &recording), ASZ_OK);
    return recording;
}

static void a_real_vegas_header_is_read(void **state) {
    (void)state;
    asz_spec_recording *recording = open_completed(REAL_DATA "sample_vegas.0000.raw", 6320 + 132186112);
    const asz_spec_info *info = asz_spec_recording_info(recording);
    assert_true(info->input.channels == 32 && info->input.bits == 8 && info->bandwidth == -100);
    assert_int_equal(info->samples, 1032704 - 512);
    asz_spec_recording_close(recording);
}

/* It is the first of file 13, and the GBT's files hold 128 blocks of 524288 samples. */
static void a_real_breakthrough_listen_header_is_read(void **state) {
    (void)state;
    asz_spec_recording *recording = open_completed(REAL_DATA "sample_blc.raw", 7168 + 134217728);
    const asz_spec_info *info = asz_spec_recording_info(recording);
    assert_true(info->samples == 524288 && info->beam == 1 && info->reference_beam == 1);
    assert_true(fabs((info->start_mjd - 60631) * 86400 - (7222 + 13 * 128 * 524288.0 * 64 / 187.5e6)) < 1e-6);
    asz_spec_recording_close(recording);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_recording_tells_its_shape),
        SCRATCH_TEST(the_programs_locale_changes_nothing),
        SCRATCH_TEST(a_sink_gets_the_products_that_fit),
        SCRATCH_TEST(files_are_announced_when_checked_and_when_written),
        SCRATCH_TEST(a_recording_that_grows_gets_no_files),
        SCRATCH_TEST(a_real_vegas_header_is_read),
        SCRATCH_TEST(a_real_breakthrough_listen_header_is_read),
    };
    const asz_context_options options = {.device = ASZ_DEVICE_CPU};
    const int failures =
        asz_context_open(&options, &context) == ASZ_OK ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    asz_context_close(context);
    return failures;
}
