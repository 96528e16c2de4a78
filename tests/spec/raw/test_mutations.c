/* Randomly damaged recordings either open, and can then be read throughout, or fail with the file's name. */
#include <string.h>

#include "spec/raw/reader.h"
#include "support/random.h"
#include "support/scratch.h"

enum {
    BLOCKS = 4,
    HEADER_BYTES = 2048,
    STRIDE = HEADER_BYTES + 512,
    FILE_BYTES = BLOCKS * STRIDE,
    CARDS = 24
};

static uint32_t draw(uint32_t below) {
    static uint64_t state = 1;
    return (uint32_t)(random_bits(&state) % below);
}

/* Gives one key another value, in one header or in all from there on. */
static void change_value(char *file) {
    static const char *const values[] = {"0",
                                         "-1",
                                         "1",
                                         "2",
                                         "4",
                                         "16",
                                         "63",
                                         "512",
                                         "4096",
                                         "1e300",
                                         "1e-300",
                                         "'",
                                         "",
                                         "68719476736",
                                         "4611686018427387904",
                                         "9223372036854775807",
                                         "-9223372036854775808"};
    const char *value = values[draw(sizeof values / sizeof values[0])];
    const size_t card = draw(CARDS), first = draw(2) ? 0 : draw(BLOCKS), end = draw(2) ? BLOCKS : first + 1;
    for (size_t block = first; block < end; block++) {
        char text[71];
        (void)snprintf(text, sizeof text, "%-70s", value);
        memcpy(file + block * STRIDE + card * 80 + 10, text, 70);
    }
}

static void read_every_block(const asz_spec_recording *recording) {
    const asz_spec_info *info = asz_spec_recording_info(recording);
    const int64_t samples = info->input.block_samples - info->input.overlap;
    asz_spec_source source;
    assert_int_equal(asz_raw_source_open(recording, NULL, NULL, &source), ASZ_OK);
    int64_t lost_blocks = 0;
    for (int64_t block = 0; block < info->blocks; block++) {
        char data[FILE_BYTES];
        bool lost = false;
        const asz_spec_piece piece = {
            {0, info->input.antennas * info->input.channels}, {block * samples, samples}, 0};
        assert_int_equal(source.read(source.self, &piece, data, asz_spec_bytes(&info->input, samples), &lost),
                         ASZ_OK);
        lost_blocks += lost;
    }
    assert_int_equal(lost_blocks, info->lost_blocks);
    asz_raw_source_close(&source);
}

static void save_damaged(const char *clean) {
    char damaged[FILE_BYTES];
    memcpy(damaged, clean, FILE_BYTES);
    for (uint32_t i = draw(3); i > 0; i--)
        change_value(damaged);
    for (uint32_t i = draw(3); i > 0; i--)
        damaged[draw(FILE_BYTES)] = (char)draw(256);
    const size_t bytes = draw(4) ? FILE_BYTES : draw(FILE_BYTES);
    assert_int_equal(remove("scan.0000.raw"), 0);
    FILE *file = fopen("scan.0000.raw", "wb");
    assert_true(file != NULL && fwrite(damaged, 1, bytes, file) == bytes);
    assert_true(file != NULL && fclose(file) == 0);
}

static void damage_is_refused_or_harmless(void **state) {
    (void)state;
    asz_context *context = NULL;
    const asz_spec_simulation shape = {.channels = 2, .block_samples = 64, .blocks = BLOCKS};
    assert_int_equal(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU}, &context), ASZ_OK);
    assert_int_equal(asz_spec_simulate(context, "scan", &shape, NULL), ASZ_OK);
    asz_context_close(context);
    char clean[FILE_BYTES];
    FILE *file = fopen("scan.0000.raw", "rb");
    assert_true(file != NULL && fread(clean, FILE_BYTES, 1, file) == 1);
    assert_true(file != NULL && fclose(file) == 0);

    int opened = 0;
    for (int round = 0; round < 5000; round++) {
        save_damaged(clean);
        asz_spec_recording *recording = NULL;
        const asz_status status = asz_spec_recording_open("scan", NULL, &recording);
        if (status == ASZ_OK)
            read_every_block(recording);
        else
            assert_true(status == ASZ_BAD_INPUT && strstr(asz_error_message(), "scan.0000.raw") != NULL);
        opened += status == ASZ_OK;
        asz_spec_recording_close(recording);
    }
    assert_in_range(opened, 1000, 4000);
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(damage_is_refused_or_harmless)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
