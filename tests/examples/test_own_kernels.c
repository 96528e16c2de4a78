/* anysize/kernel.h, used as it should be. */
#include <pthread.h>

#include "user.h"

static void runs_each_item_once_and_no_padded_thread(void **state) {
    (void)state;
    asz_test_set_knob("SIMGPU_GRID", 2);
    static const int64_t counts[] = {0, 2, 255, 256, 257, 512, 513, ROOM};
    user me;
    user_open(&me, NULL, &add_item);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        me.args.step = 3;
        asz_assert_ok(user_run(&me, counts[i]));
        user_expect(&me, counts[i], 3);
        me.args.step = -3;
        asz_assert_ok(user_run(&me, counts[i]));
    }
    user_close(&me);
}

static void runs_the_headers_example(void **state) {
    (void)state;
    ASZ_DECLARE(
        scale_types, typedef struct {
            ASZ_SPAN(float) values;
            float factor;
        } scale_args;);
    const char text[] = ASZ_TEXT(ASZ_EACH(scale, scale_args) { ASZ_AT(args.values, item) *= args.factor; });
    user me;
    user_open(&me, NULL, &(asz_kernel_options){.name = "scale", .declarations = scale_types, .text = text});
    float values[] = {1, -2.5F, 7};
    const scale_args args = {.values = {me.buffer.data, 2}, .factor = 2};
    asz_assert_ok(asz_copy_to_device(me.context, NULL, me.buffer.data, values, sizeof values));
    asz_assert_ok(asz_kernel_run(me.kernel, NULL, 2, &args, sizeof args));
    asz_assert_ok(asz_copy_to_host(me.context, NULL, values, me.buffer.data, sizeof values));
    asz_assert_ok(asz_wait(me.context, NULL));
    assert_true(values[0] == 2 && values[1] == -5 && values[2] == 7);
    user_close(&me);
}

static void numbers_items_past_32_bits(void **state) {
    (void)state;
    enum { LAST = 1000 };
    asz_test_set_knob("SIMGPU_LAST_BLOCKS", 8);
    const int64_t items = (INT64_C(1) << (asz_test_gpu_is_simulated() ? 42 : 33)) - 7777;
    user me;
    user_open(&me, NULL, &add_item);
    me.args.first = items - LAST;
    asz_assert_ok(user_run(&me, items));
    user_fetch(&me);
    for (int64_t i = 0; i < ROOM; i++)
        assert_int_equal(me.values[i], i < LAST ? me.args.first + i : 0);
    user_close(&me);
}

static void a_block_shares_memory_and_knows_the_last_item(void **state) {
    (void)state;
    enum { THREADS = 96, ITEMS = 1000, LARGE_OFFSET = 40 << 10 };
    const asz_kernel_options options = {.name = "block_sums",
                                        .declarations = types,
                                        .text = ASZ_TEXT(ASZ_KERNEL(block_sums, arguments) {
                                            ASZ_SPAN(int64_t) tile;
                                            ASZ_USE_SHARED(tile, int64_t, OFFSET, ASZ_THREADS);
                                            ASZ_AT(tile, asz_thread()) =
                                                asz_item() < asz_items() ? asz_item() : 0;
                                            asz_barrier();
                                            for (int i = 0; asz_thread() == 0 && i < ASZ_THREADS; i++)
                                                ASZ_AT(args.values, asz_block()) += ASZ_AT(tile, i);
                                        }),
                                        .constants = (asz_kernel_constant[]){{"OFFSET", LARGE_OFFSET}, {0}},
                                        .threads = THREADS,
                                        .shared_bytes = LARGE_OFFSET + THREADS * sizeof(int64_t)};
    user me;
    user_open(&me, NULL, &options);
    asz_assert_ok(user_run(&me, ITEMS));
    user_fetch(&me);
    for (int64_t i = 0; i < ITEMS; i++)
        me.values[i / THREADS] -= i;
    for (int64_t i = 0; i < ROOM; i++)
        assert_int_equal(me.values[i], 0);
    user_close(&me);
}

/* As some editors begin a file. */
#define MARK "\xef\xbb\xbf"

/* The disk cache must tell each from the one before. */
static void takes_constants_and_headers(void **state) {
    (void)state;
    static const struct {
        int64_t constant;
        const char *header;
        int64_t wanted;
    } cases[] = {{INT64_MIN, "#define VALUE (N / 2)", INT64_MIN / 2},
                 {-100000, "#define VALUE (N / 2)", -50000},
                 {-100000, MARK "#define VALUE (N * N * asz_items())\r\n", INT64_C(10000000000)}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const asz_kernel_options options = {
            .name = "second",
            .declarations = types,
            .text = MARK "#include \"my/value.h\"\r\n"
                         "ASZ_EACH(first, arguments) { ASZ_AT(args.values, item) = 1; }\n"
                         "ASZ_EACH(second, arguments) { ASZ_AT(args.values, item) = VALUE; } // no newline",
            .headers = (asz_header[]){{"my/value.h", cases[i].header}, {0}},
            .constants = (asz_kernel_constant[]){{"UNUSED", 0}, {"N", cases[i].constant}, {0}}};
        user me;
        user_open(&me, NULL, &options);
        asz_assert_ok(user_run(&me, 1));
        user_fetch(&me);
        assert_int_equal(me.values[0], cases[i].wanted);
        user_close(&me);
    }
}

enum { WORKERS = 4, WORKERS_ITEMS = 300 };

typedef struct {
    const user *owner;
    int64_t index;
    asz_status status;
} worker;

static void *work(void *argument) {
    worker *self = argument;
    const user *owner = self->owner;
    arguments args = owner->args;
    args.values.data += self->index * WORKERS_ITEMS;
    args.first = self->index * WORKERS_ITEMS;
    void *stream = NULL;
    self->status = asz_stream_create(owner->context, &stream);
    if (self->status == ASZ_OK)
        self->status = asz_kernel_run(owner->kernel, stream, args.first + WORKERS_ITEMS, &args, sizeof args);
    asz_stream_destroy(owner->context, stream);
    return NULL;
}

static void threads_share_a_kernel(void **state) {
    (void)state;
    user me;
    user_open(&me, NULL, &add_item);
    pthread_t threads[WORKERS];
    worker workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = (worker){.owner = &me, .index = i};
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < WORKERS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
        assert_int_equal(workers[i].status, ASZ_OK);
    }
    user_expect(&me, (int64_t)WORKERS * WORKERS_ITEMS, 1);
    user_close(&me);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        USER_TEST(runs_each_item_once_and_no_padded_thread),
        USER_TEST(runs_the_headers_example),
        USER_TEST(numbers_items_past_32_bits),
        USER_TEST(a_block_shares_memory_and_knows_the_last_item),
        USER_TEST(takes_constants_and_headers),
        USER_TEST(threads_share_a_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
