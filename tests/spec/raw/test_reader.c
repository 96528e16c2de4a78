/* The index and the source, on recordings in which every byte says where it belongs. */
#include <string.h>

#include "base/pool.h"
#include "spec/raw/reader.h"
#include "spec/raw/recording.h"
#include "support/random.h"
#include "support/scratch.h"

enum { SAMPLE_BYTES = 2, UNTOUCHED = 0xEE };

typedef struct {
    int channels, samples, overlap, blocks, blocks_per_file;
    int lost_every; /* block 1 is lost, and each this many later; 0 for none */
} layout;

typedef struct {
    layout shape;
    asz_spec_recording *recording;
    asz_spec_source source;
} opened;

static uint8_t byte_at(int64_t channel, int64_t byte) {
    return (uint8_t)random_bits(&(uint64_t){(uint64_t)(channel << 32 | byte)});
}

static bool is_lost(layout shape, int64_t block) {
    return shape.lost_every != 0 && block % shape.lost_every == 1;
}

static void write_block(FILE *file, layout shape, int block) {
    const int line_bytes = (shape.samples + shape.overlap) * SAMPLE_BYTES;
    const struct {
        const char *key;
        int value;
    } cards[] = {{"BLOCSIZE", shape.channels * line_bytes},
                 {"OBSNCHAN", shape.channels},
                 {"NPOL", 1},
                 {"OVERLAP", shape.overlap},
                 {"OBSFREQ", 1000},
                 {"OBSBW", 1},
                 {"PIPERBLK", 3},
                 {"PKTIDX", 3 * block}};
    for (size_t i = 0; i < sizeof cards / sizeof cards[0]; i++)
        (void)fprintf(file, "%-8s= %-70d", cards[i].key, cards[i].value);
    (void)fprintf(file, "%-80s%-80s", "TBIN    = 1e-6", "END");
    for (int channel = 0; channel < shape.channels; channel++)
        for (int byte = 0; byte < line_bytes; byte++)
            (void)fputc(byte_at(channel, block * shape.samples * SAMPLE_BYTES + byte), file);
}

static opened make(const char *stem, layout shape) {
    for (int block = 0; block < shape.blocks; block++) {
        char path[64];
        (void)snprintf(path, sizeof path, "%s.%04d.raw", stem, block / shape.blocks_per_file);
        FILE *file = fopen(path, "a");
        if (file != NULL && !is_lost(shape, block))
            write_block(file, shape, block);
        assert_true(file != NULL && fclose(file) == 0);
    }
    opened made = {.shape = shape};
    assert_int_equal(asz_spec_recording_open(stem, NULL, &made.recording), ASZ_OK);
    assert_int_equal(asz_raw_source_open(made.recording, NULL, NULL, &made.source), ASZ_OK);
    return made;
}

static void discard(opened *made) {
    asz_raw_source_close(&made->source);
    asz_spec_recording_close(made->recording);
}

/* The whole, or some part of it. */
static asz_range draw_range(uint64_t *random, int total) {
    if (random_bits(random) % 2)
        return (asz_range){0, total};
    const int64_t first = random_between(random, 0, total - 1);
    return (asz_range){first, random_between(random, 1, total - first)};
}

static asz_status check_random_piece(void *shared, int64_t item, int worker) {
    (void)worker;
    const opened *made = shared;
    uint64_t random = (uint64_t)item;
    const int64_t block = random_between(&random, 0, made->shape.blocks - 1);
    asz_spec_piece piece = {.channels = draw_range(&random, made->shape.channels)};
    piece.samples = draw_range(&random, made->shape.samples);
    piece.samples.first += block * made->shape.samples;
    const int64_t line_bytes = piece.samples.count * SAMPLE_BYTES,
                  pitch = line_bytes + random_between(&random, 0, 1);
    uint8_t *found = malloc((size_t)(piece.channels.count * pitch));
    if (found == NULL)
        return ASZ_NO_MEMORY;
    memset(found, UNTOUCHED, (size_t)(piece.channels.count * pitch));
    bool lost = false;
    bool right = made->source.read(made->source.self, &piece, found, pitch, &lost) == ASZ_OK &&
                 lost == is_lost(made->shape, block);
    for (int64_t at = 0; at < piece.channels.count * pitch && right; at++)
        right = found[at] == (lost || at % pitch >= line_bytes
                                  ? UNTOUCHED
                                  : byte_at(piece.channels.first + at / pitch,
                                            piece.samples.first * SAMPLE_BYTES + at % pitch));
    free(found);
    return right ? ASZ_OK : ASZ_BAD_INPUT;
}

static void any_piece_is_read_from_many_threads(void **state) {
    (void)state;
    const layout shapes[] = {
        {3, 5000, 0, 4, 3, 0}, {1200, 7, 0, 4, 2, 3}, {700, 9, 2, 3, 1, 0}, {2, 16, 4, 201, 4, 2}};
    const int descriptors = entries_in("/proc/self/fd");
    asz_pool *pool = NULL;
    assert_int_equal(asz_pool_open(8, &pool), ASZ_OK);
    for (int i = 0; i < 4; i++) {
        opened made = make((char[]){(char)('a' + i), '\0'}, shapes[i]);
        assert_int_equal(asz_parallel_for(pool, 1000, 8, check_random_piece, &made), ASZ_OK);
        assert_in_range(entries_in("/proc/self/fd"), descriptors + 1, descriptors + 8);
        discard(&made);
    }
    asz_pool_close(pool);
    assert_int_equal(entries_in("/proc/self/fd"), descriptors);
}

static void the_index_grows_with_files_and_not_with_blocks(void **state) {
    (void)state;
    opened made = make("scan", (layout){1, 4, 0, 3000, 1000, 0});
    assert_int_equal(made.recording->index.run_count, 3);
    assert_int_equal(made.recording->info.samples, 12000);
    discard(&made);
}

static void a_replaced_file_is_not_read(void **state) {
    (void)state;
    opened made = make("scan", (layout){1, 4, 0, 2, 1, 0});
    assert_int_equal(rename("scan.0001.raw", "scan.0000.raw"), 0);
    char samples[4 * SAMPLE_BYTES];
    bool lost = false;
    const asz_spec_piece piece = {{0, 1}, {0, 4}, 0};
    assert_int_equal(made.source.read(made.source.self, &piece, samples, sizeof samples, &lost),
                     ASZ_IO_ERROR);
    assert_string_equal(asz_error_message(), "scan.0000.raw was replaced while it was being read");
    discard(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(any_piece_is_read_from_many_threads),
        SCRATCH_TEST(the_index_grows_with_files_and_not_with_blocks),
        SCRATCH_TEST(a_replaced_file_is_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
