/* Batched and restarted streams, held against a fresh stream of pushed blocks. tests/rawspec holds batches
 * against a DFT, but librawspec has no filters or overlaps. */
#include <string.h>

#include "anysize/spec.h"
#include "support/gpu.h"
#include "support/random.h"
#include "support/scratch.h"

enum { BLOCKS = 6, BATCH = 3, BLOCK_BYTES = 2 * 50 * 4, LENGTH = 24, ROWS = 4, ROW_VALUES = 2 * LENGTH };

static const asz_spec_input input = {
    .antennas = 1, .channels = 2, .block_samples = 50, .overlap = 7, .polarisations = 2, .bits = 8};
static const asz_spec_product product = {LENGTH, 2, ASZ_SPEC_POWER, .taps = 3};
static const asz_spec_request request = {&product, 1};
static float found[ROWS][ROW_VALUES], wanted[ROWS][ROW_VALUES];
static asz_context *context;

static asz_status keep_rows(void *user, const asz_spec_rows *rows) {
    (void)user;
    if (rows->first_row + rows->row_count > ROWS)
        return ASZ_BAD_INPUT;
    memcpy(found[rows->first_row], rows->values, (size_t)rows->row_count * sizeof found[0]);
    return ASZ_OK;
}

static asz_spec_stream *open_stream(bool batched) {
    asz_spec_stream *stream = NULL;
    const asz_spec_sink sink = {keep_rows};
    asz_assert_ok(batched ? asz_spec_stream_open_batched(context, &input, &request, BATCH, sink, &stream)
                          : asz_spec_stream_open(context, &input, &request, sink, &stream));
    return stream;
}

/* A batch's places are filled from last to first. */
static void feed(asz_spec_stream *stream, bool batched, int blocks, uint64_t seed) {
    uint64_t samples[BLOCKS][BLOCK_BYTES / 8];
    for (int i = 0; i < BLOCKS * BLOCK_BYTES / 8; i++)
        samples[i % BLOCKS][i / BLOCKS] = random_bits(&seed);
    memset(found, 0, sizeof found);
    for (int i = 0; i < blocks; i++) {
        const int place = BATCH - 1 - i % BATCH;
        asz_assert_ok(batched ? asz_spec_stream_put(stream, place, samples[i - i % BATCH + place])
                              : asz_spec_stream_push(stream, samples[i]));
        if (batched && place == 0)
            asz_assert_ok(asz_spec_stream_submit(stream));
    }
}

static void a_restarted_stream_is_as_good_as_new(void **state) {
    (void)state;
    asz_spec_stream *stream = open_stream(false);
    feed(stream, false, BLOCKS, 1);
    asz_assert_ok(asz_spec_stream_flush(stream));
    asz_spec_stream_close(stream);
    memcpy(wanted, found, sizeof wanted);
    assert_true(wanted[ROWS - 1][0] > 0);
    for (int batched = 0; batched < 2; batched++) {
        stream = open_stream(batched);
        feed(stream, batched, BLOCKS - 1, 2);
        asz_assert_ok(asz_spec_stream_flush(stream));
        asz_assert_ok(asz_spec_stream_restart(stream));
        feed(stream, batched, BLOCKS, 1);
        asz_assert_ok(asz_spec_stream_flush(stream));
        asz_spec_stream_close(stream);
        for (int i = 0; i < ROWS * ROW_VALUES; i++)
            assert_true(fabs(found[i % ROWS][i / ROWS] / wanted[i % ROWS][i / ROWS] - 1.0) < 1e-4);
    }
}

static void calls_of_the_wrong_kind_are_refused(void **state) {
    (void)state;
    asz_spec_stream *streams[] = {open_stream(true), open_stream(true), open_stream(false), NULL};
    asz_assert_fails(asz_spec_stream_push(streams[0], NULL), ASZ_BAD_ARGUMENT, "not pushed");
    asz_assert_fails(asz_spec_stream_put(streams[1], BATCH, NULL), ASZ_BAD_ARGUMENT, "no place 3");
    asz_assert_fails(asz_spec_stream_submit(streams[2]), ASZ_BAD_ARGUMENT, "not opened for batches");
    asz_assert_fails(
        asz_spec_stream_open_batched(context, &input, &request, 0, (asz_spec_sink){keep_rows}, &streams[3]),
        ASZ_BAD_ARGUMENT, "not 0 blocks");
    for (int i = 0; i < 4; i++)
        asz_spec_stream_close(streams[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_restarted_stream_is_as_good_as_new),
                                       cmocka_unit_test(calls_of_the_wrong_kind_are_refused)};
    if (asz_context_open(&(asz_context_options){ASZ_DEVICE_CPU}, &context) != ASZ_OK)
        return 1;
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    asz_context_close(context);
    return failed;
}
