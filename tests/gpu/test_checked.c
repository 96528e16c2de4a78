/* ANYSIZE_CHECK=1 */
#include <stdlib.h>

#include "mistakes.h"

/* The kernel is given COUNT of the buffer's ROOM ints, so a write past them would land where it can be seen.
 */
enum { COUNT = 127, ROOM = 256, BLOCKS = 2 };

/* A bad access stops its context, so a second one on the same device holds the buffer and looks afterwards.
 */
static void expect_report(int mistake, const char *report) {
    fixture onlooker;
    fixture f;
    fixture_open(&onlooker);
    fixture_open(&f);
    const mistake_arguments args = {{fixture_ints(&onlooker, ROOM).data, COUNT}, mistake};
    asz_kernel *kernel = fixture_kernel(&f, mistakes_source);
    asz_assert_ok(asz_launch(kernel, f.stream, BLOCKS, &args, sizeof args));
    asz_assert_fails(asz_stream_wait(f.stream), ASZ_DEVICE_ERROR, report);
    asz_assert_fails(asz_launch(kernel, f.stream, BLOCKS, &args, sizeof args), ASZ_DEVICE_ERROR, report);
    fixture_close(&f);
    int got[ROOM];
    fixture_download(&onlooker, got, args.values.data, sizeof got);
    for (int i = 0; i < ROOM; i++)
        if (i != 70)
            assert_int_equal(got[i], i < COUNT ? i + 1 : 0);
    fixture_close(&onlooker);
}

static void a_padded_thread_cannot_write_past_its_buffer(void **state) {
    (void)state;
    static const char report[] =
        "bad access in kernel err: index 63 is outside mine, which has 63 elements (block 1, thread 63)";
    expect_report(PADDED_THREAD, report);
    asz_test_set_knob("SIMGPU_GRID", 1);
    expect_report(PADDED_THREAD, report);
}

static void reports_an_index_that_overflowed_32_bits(void **state) {
    (void)state;
    expect_report(NARROW_INDEX,
                  "index -1946157056 is outside args.values, which has 127 elements (block 1, thread 6)");
}

static void checks_shared_memory(void **state) {
    (void)state;
    expect_report(PAST_SHARED, "index 64 is outside tile, which has 64 elements (block 1, thread 6)");
    expect_report(OVERSIZED_SHARED, "index 64 is outside tile, which has 64 elements (block 1, thread 6)");
}

static void checks_a_span_that_was_advanced(void **state) {
    (void)state;
    expect_report(PAST_ADVANCED, "index 63 is outside mine, which has 63 elements (block 1, thread 6)");
    expect_report(ADVANCED_BACKWARDS, "index -4 is outside mine");
    expect_report(MISALIGNED, "mine + 65 is not aligned to 16 bytes (block 1, thread 6)");
}

static void checks_wide_reads_in_a_helper(void **state) {
    (void)state;
    expect_report(WIDE_READ, "index 2 is outside *table, which has 2 elements");
}

static void lets_a_sound_kernel_pass(void **state) {
    (void)state;
    fixture f;
    fixture_open(&f);
    const mistake_arguments args = {fixture_ints(&f, COUNT), NO_MISTAKE};
    asz_assert_ok(asz_launch(fixture_kernel(&f, mistakes_source), f.stream, BLOCKS + 3, &args, sizeof args));
    assert_index_added(&f, args.values, 1);
    fixture_close(&f);
}

static void an_event_reports_one_of_many_offenders(void **state) {
    (void)state;
    fixture f;
    fixture_open(&f);
    asz_event *event = NULL;
    const mistake_arguments args = {fixture_ints(&f, COUNT), PADDED_THREAD};
    asz_assert_ok(asz_event_open(f.gpu, &event));
    asz_assert_ok(asz_launch(fixture_kernel(&f, mistakes_source), f.stream, 2000, &args, sizeof args));
    asz_assert_ok(asz_event_record(event, f.stream));
    asz_assert_fails(asz_event_wait(event), ASZ_DEVICE_ERROR, "is outside mine");
    asz_event_close(event);
    fixture_close(&f);
}

int main(void) {
    setenv("ANYSIZE_CHECK", "1", 1);
    const struct CMUnitTest tests[] = {
        GPU_TEST(a_padded_thread_cannot_write_past_its_buffer),
        GPU_TEST(reports_an_index_that_overflowed_32_bits),
        GPU_TEST(checks_shared_memory),
        GPU_TEST(checks_a_span_that_was_advanced),
        GPU_TEST(checks_wide_reads_in_a_helper),
        GPU_TEST(lets_a_sound_kernel_pass),
        GPU_TEST(an_event_reports_one_of_many_offenders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
