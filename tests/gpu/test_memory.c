/* Budgets, allocations that fail, copies of any shape, and the order of work. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "fixture.h"
#include "support/random.h"

enum { OUT_OF_MEMORY = 2 };

static void fill_at_random(uint64_t *seed, unsigned char *bytes, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        bytes[i] = (unsigned char)random_bits(seed);
}

static asz_copy random_shape(uint64_t *seed) {
    asz_copy copy = {.row_bytes = random_between(seed, 0, 70)};
    copy.rows = random_between(seed, 0, 12);
    copy.to_pitch = copy.row_bytes + asz_max(random_between(seed, -40, 60), 0);
    copy.from_pitch = copy.row_bytes + asz_max(random_between(seed, -40, 60), 0);
    return copy;
}

/* On the simulated GPU, about a third of the pitches pass the limit. */
static void copies_any_shape_in_any_direction(void **state) {
    (void)state;
    enum { BYTES = 2048 };
    asz_test_set_knob("SIMGPU_PITCH", 80);
    fixture f;
    fixture_open(&f);
    unsigned char *device_from = fixture_alloc(&f, BYTES);
    unsigned char *device_to = fixture_alloc(&f, BYTES);
    uint64_t seed = 1;
    for (int i = 0; i < 600; i++) {
        const asz_copy_direction direction = (asz_copy_direction)(i % 3);
        unsigned char from[BYTES], to[BYTES], wanted[BYTES];
        fill_at_random(&seed, from, BYTES);
        fill_at_random(&seed, to, BYTES);
        fixture_upload(&f, device_from, from, BYTES);
        fixture_upload(&f, device_to, to, BYTES);
        asz_copy copy = random_shape(&seed);
        const int64_t from_offset = random_between(&seed, 0, 100);
        const int64_t to_offset = random_between(&seed, 0, 100);
        memcpy(wanted, to, BYTES);
        for (int64_t row = 0; row < copy.rows; row++)
            memcpy(wanted + to_offset + row * copy.to_pitch, from + from_offset + row * copy.from_pitch,
                   (size_t)copy.row_bytes);
        copy.from = (direction == ASZ_UPLOAD ? from : device_from) + from_offset;
        copy.to = (direction == ASZ_DOWNLOAD ? to : device_to) + to_offset;
        asz_assert_ok(asz_stream_copy(f.stream, direction, copy));
        asz_assert_ok(asz_stream_wait(f.stream));
        if (direction != ASZ_DOWNLOAD)
            fixture_download(&f, to, device_to, BYTES);
        assert_memory_equal(to, wanted, BYTES);
    }
    fixture_close(&f);
}

static void copies_many_rows_and_a_pitch_past_2_to_the_31(void **state) {
    (void)state;
    enum { ROWS = 200000 };
    const int64_t pitch = 2 * ASZ_GIB + 64;
    fixture f;
    fixture_open(&f);
    fixture_need_memory(&f, pitch + 8);
    char *device = fixture_alloc(&f, pitch + 8);
    char word[8];
    asz_assert_ok(
        asz_stream_copy(f.stream, ASZ_UPLOAD, (asz_copy){device, "nearest\0distant", 8, 2, pitch, 8}));
    fixture_download(&f, word, device + pitch, 8);
    assert_string_equal(word, "distant");

    static unsigned char sent[ROWS][2], received[ROWS][2];
    uint64_t seed = 2;
    fill_at_random(&seed, &sent[0][0], sizeof sent);
    asz_assert_ok(asz_stream_copy(f.stream, ASZ_UPLOAD, (asz_copy){device, sent, 2, ROWS, 7, 2}));
    asz_assert_ok(asz_stream_copy(f.stream, ASZ_DOWNLOAD, (asz_copy){received, device, 2, ROWS, 2, 7}));
    asz_assert_ok(asz_stream_wait(f.stream));
    assert_memory_equal(received, sent, sizeof sent);
    fixture_close(&f);
}

static void refuses_an_impossible_copy(void **state) {
    (void)state;
    fixture f;
    fixture_open(&f);
    char host[64] = "";
    void *device = fixture_alloc(&f, sizeof host);
    const asz_copy copies[] = {{device, host, 8, 2, 4, 8},
                               {device, host, -8, 1, 0, 0},
                               {device, host, 8, -1, 8, 8},
                               {device, host, 8, INT64_MAX / 4, 8, 8}};
    for (int i = 0; i < ASZ_COUNT_OF(copies); i++)
        asz_assert_fails(asz_stream_copy(f.stream, ASZ_UPLOAD, copies[i]), ASZ_BAD_ARGUMENT, "cannot copy");
    fixture_close(&f);
}

static void budgets_are_most_of_what_is_free_or_the_limit(void **state) {
    (void)state;
    asz_test_set_knob("SIMGPU_MEMORY", 64 * ASZ_MIB);
    fixture f;
    fixture_open(&f);
    int64_t free_bytes = 0;
    asz_assert_ok(asz_gpu_free_memory(f.gpu, &free_bytes));
    assert_in_range(f.budgets.device.limit, free_bytes / 2, free_bytes - free_bytes / 100);

    asz_context *limited = asz_test_open_gpu(&(asz_context_options){.memory = ASZ_MIB});
    asz_budgets budgets;
    asz_memory memory;
    asz_assert_ok(asz_context_budgets(limited, &budgets));
    asz_assert_fails(asz_device_alloc(f.gpu, &budgets.device, ASZ_MIB + 1, &memory), ASZ_NO_MEMORY,
                     "device memory is needed, and the budget is 1.0 MiB");
    asz_assert_fails(asz_pinned_alloc(f.gpu, &budgets.host, ASZ_MIB + 1, &memory), ASZ_NO_MEMORY,
                     "host memory is needed, and the budget is 1.0 MiB");
    asz_context_close(limited);
    fixture_close(&f);
}

static void goes_on_after_the_device_refuses_memory(void **state) {
    (void)state;
    fixture f;
    fixture_open(&f);
    f.budgets.device.limit = INT64_MAX;
    asz_memory memory;
    asz_assert_fails(asz_device_alloc(f.gpu, &f.budgets.device, 4096 * ASZ_GIB, &memory), ASZ_NO_MEMORY,
                     "cannot give 4.0 TiB of device memory");
    assert_null(memory.data);
    assert_int_equal(f.budgets.device.used, 0);
    asz_device_free(f.gpu, &memory);
    const span values = fixture_ints(&f, 1000);
    asz_assert_ok(launch_add_index(fixture_kernel(&f, add_index_source), f.stream, values));
    assert_index_added(&f, values, 1);
    fixture_close(&f);
}

static void goes_on_after_pinning_fails(void **state) {
    (void)state;
    asz_test_need_simulation();
    fixture f;
    fixture_open(&f);
    for (int large = 0; large <= 1; large++) {
        const int64_t bytes = large ? 4 * ASZ_MIB : 100;
        asz_memory memory;
        asz_test_fail_call(large ? "cuMemHostRegister_v2" : "cuMemAllocHost_v2", 1, OUT_OF_MEMORY);
        asz_assert_fails(asz_pinned_alloc(f.gpu, &f.budgets.host, bytes, &memory), ASZ_NO_MEMORY,
                         "pinned memory");
        assert_int_equal(f.budgets.host.used, 0);
        asz_assert_ok(asz_pinned_alloc(f.gpu, &f.budgets.host, bytes, &memory));
        asz_pinned_free(f.gpu, &memory);
    }
    fixture_close(&f);
}

/* Each thing is freed while work on it is still queued. */
static void frees_only_after_the_work_that_uses_it(void **state) {
    (void)state;
    static const int64_t counts[] = {1000, ASZ_MIB};
    fixture f;
    fixture_open(&f);
    for (int i = 0; i < ASZ_COUNT_OF(counts); i++) {
        const int64_t bytes = 4 * counts[i];
        const span results = fixture_ints(&f, counts[i]);
        asz_memory pinned;
        asz_memory scratch;
        asz_kernel *kernel = NULL;
        asz_assert_ok(asz_pinned_alloc(f.gpu, &f.budgets.host, bytes, &pinned));
        asz_assert_ok(asz_device_alloc(f.gpu, &f.budgets.device, bytes, &scratch));
        asz_assert_ok(asz_kernel_open(f.gpu, &add_index_source, &kernel));
        memset(pinned.data, 0, (size_t)bytes);
        asz_assert_ok(asz_stream_copy(f.stream, ASZ_UPLOAD, one_run(scratch.data, pinned.data, bytes)));
        asz_pinned_free(f.gpu, &pinned);
        asz_assert_ok(launch_add_index(kernel, f.stream, (span){scratch.data, counts[i]}));
        asz_kernel_close(kernel);
        asz_assert_ok(
            asz_stream_copy(f.stream, ASZ_WITHIN_DEVICE, one_run(results.data, scratch.data, bytes)));
        asz_device_free(f.gpu, &scratch);
        assert_index_added(&f, results, 1);
    }
    fixture_close(&f);
}

static void a_stream_follows_an_event_and_finishes_before_it_closes(void **state) {
    (void)state;
    fixture f;
    fixture_open(&f);
    asz_kernel *kernel = fixture_kernel(&f, add_index_source);
    const span values = fixture_ints(&f, 100000);
    asz_stream *other = NULL;
    asz_event *event = NULL;
    asz_assert_ok(asz_stream_open(f.gpu, &other));
    asz_assert_ok(asz_event_open(f.gpu, &event));
    asz_assert_ok(asz_event_wait(event));
    asz_assert_ok(asz_stream_follow(f.stream, event));
    for (int i = 0; i < 5; i++)
        asz_assert_ok(launch_add_index(kernel, other, values));
    asz_assert_ok(asz_event_record(event, other));
    asz_assert_ok(asz_stream_follow(f.stream, event));
    asz_event_close(event);
    assert_index_added(&f, values, 5);
    asz_assert_ok(launch_add_index(kernel, other, values));
    asz_stream_close(other);
    assert_index_added(&f, values, 6);
    fixture_close(&f);
}

enum { FEEDERS = 8, PIECES = 2000 };

typedef struct {
    fixture f;
    int *device;
    asz_memory slots;
    asz_event *sent[FEEDERS];
} feeding;

static asz_status feed_piece(void *shared, int64_t piece, int worker) {
    feeding *self = shared;
    int *slot = (int *)self->slots.data + worker;
    ASZ_TRY(asz_event_wait(self->sent[worker]));
    *slot = (int)piece + 1;
    ASZ_TRY(asz_stream_copy(self->f.stream, ASZ_UPLOAD, one_run(self->device + piece, slot, sizeof *slot)));
    return asz_event_record(self->sent[worker], self->f.stream);
}

static void many_threads_feed_one_stream(void **state) {
    (void)state;
    feeding self;
    asz_pool *pool = NULL;
    fixture_open(&self.f);
    const span values = fixture_ints(&self.f, PIECES);
    self.device = values.data;
    asz_assert_ok(asz_pinned_alloc(self.f.gpu, &self.f.budgets.host, FEEDERS * sizeof(int), &self.slots));
    for (int i = 0; i < FEEDERS; i++)
        asz_assert_ok(asz_event_open(self.f.gpu, &self.sent[i]));
    asz_assert_ok(asz_pool_open(FEEDERS, &pool));
    asz_assert_ok(asz_parallel_for(pool, PIECES, FEEDERS, feed_piece, &self));
    assert_index_added(&self.f, values, 1);
    asz_pool_close(pool);
    for (int i = 0; i < FEEDERS; i++)
        asz_event_close(self.sent[i]);
    asz_pinned_free(self.f.gpu, &self.slots);
    fixture_close(&self.f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(copies_any_shape_in_any_direction),
        GPU_TEST(copies_many_rows_and_a_pitch_past_2_to_the_31),
        GPU_TEST(refuses_an_impossible_copy),
        GPU_TEST(budgets_are_most_of_what_is_free_or_the_limit),
        GPU_TEST(goes_on_after_the_device_refuses_memory),
        GPU_TEST(goes_on_after_pinning_fails),
        GPU_TEST(frees_only_after_the_work_that_uses_it),
        GPU_TEST(a_stream_follows_an_event_and_finishes_before_it_closes),
        GPU_TEST(many_threads_feed_one_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
