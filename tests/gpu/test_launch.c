/* Launches of any size, and the limits of a kernel's shape. */
#include <math.h>
#include <stdlib.h>

#include "fixture.h"
#include "gpu/driver.h"

static void runs_every_block_once_whatever_the_grid_limit(void **state) {
    (void)state;
    static const int64_t grid_limits[] = {1, 7, 100, 101, 65535};
    for (int i = 0; i < ASZ_COUNT_OF(grid_limits); i++) {
        asz_test_set_knob("SIMGPU_GRID", grid_limits[i]);
        fixture f;
        fixture_open(&f);
        const span values = fixture_ints(&f, 100 * ADD_THREADS + 5);
        asz_assert_ok(launch_add_index(fixture_kernel(&f, add_index_source), f.stream, values));
        assert_index_added(&f, values, 1);
        fixture_close(&f);
    }
}

/* Two full grids and a part of a third. The simulated GPU runs only the end of each. */
static void numbers_blocks_past_2_to_the_32(void **state) {
    (void)state;
    enum { LAST = 8 };
    asz_test_set_knob("SIMGPU_LAST_BLOCKS", LAST);
    fixture f;
    fixture_open(&f);
    const asz_kernel_source source = {
        .name = "number_last_blocks",
        .text = KERNEL_TEXT(
            typedef struct {
                ASZ_SPAN(int64_t) numbers;
                int64_t first;
            } arguments;
            ASZ_KERNEL(number_last_blocks, arguments) {
                if (asz_block() >= args.first)
                    ASZ_AT(args.numbers, asz_block() - args.first) = asz_block();
            }),
        .threads = 1
    };
    const int64_t blocks = (INT64_C(1) << 32) + 3;
    int64_t numbers[LAST] = {0};
    const struct {
        span numbers;
        int64_t first;
    } args = {{fixture_alloc(&f, sizeof numbers), LAST}, blocks - LAST};
    asz_assert_ok(asz_launch(fixture_kernel(&f, source), f.stream, blocks, &args, sizeof args));
    fixture_download(&f, numbers, args.numbers.data, sizeof numbers);
    for (int i = 0; i < LAST; i++)
        assert_int_equal(numbers[i], args.first + i);
    fixture_close(&f);
}

static void indexes_a_buffer_past_2_to_the_32(void **state) {
    (void)state;
    enum { THREADS = 256, TAIL = 1000 };
    asz_test_set_knob("SIMGPU_LAST_BLOCKS", TAIL / THREADS + 2);
    fixture f;
    fixture_open(&f);
    const int64_t bytes = (INT64_C(1) << 32) + TAIL / 2;
    fixture_need_memory(&f, bytes);
    const asz_kernel_source source = {
        .name = "mark_bytes",
        .text = KERNEL_TEXT(typedef ASZ_SPAN(uint8_t) bytes; ASZ_KERNEL(mark_bytes, bytes) {
            const int64_t index = asz_block() * ASZ_THREADS + asz_thread();
            if (index < args.count)
                ASZ_AT(args, index) = (uint8_t)(index % 251);
        }),
        .threads = THREADS
    };
    const span buffer = {fixture_alloc(&f, bytes), bytes};
    asz_assert_ok(asz_launch(fixture_kernel(&f, source), f.stream, asz_ceil_div(bytes, THREADS), &buffer,
                             sizeof buffer));
    uint8_t tail[TAIL];
    fixture_download(&f, tail, (char *)buffer.data + bytes - TAIL, TAIL);
    for (int i = 0; i < TAIL; i++)
        assert_int_equal(tail[i], (bytes - TAIL + i) % 251);
    fixture_close(&f);
}

static void reverse_through_all_shared_memory(void) {
    enum { BLOCKS = 3 };
    fixture f;
    fixture_open(&f);
    const asz_gpu_limits *limits = asz_gpu_limits_of(f.gpu);
    const asz_kernel_source source = {.name = "reverse",
                                      .text = KERNEL_TEXT(ASZ_KERNEL(reverse, ints) {
                                          const int length = ASZ_SHARED_BYTES / 4;
                                          ints tile;
                                          ints mine = args;
                                          ASZ_USE_SHARED(tile, int, 0, length);
                                          ASZ_ADVANCE(mine, int, asz_block() * length, 16);
                                          for (int i = asz_thread(); i < length; i += ASZ_THREADS)
                                              ASZ_AT(tile, i) = (int)asz_block() + i;
                                          asz_barrier();
                                          for (int i = asz_thread(); i < length; i += ASZ_THREADS)
                                              ASZ_AT(mine, i) = ASZ_AT(tile, length - 1 - i);
                                      }),
                                      .threads = limits->threads_per_block,
                                      .shared_bytes = limits->shared_bytes_per_block};
    const int64_t length = source.shared_bytes / 4;
    const span values = fixture_ints(&f, BLOCKS * length);
    asz_assert_ok(asz_launch(fixture_kernel(&f, source), f.stream, BLOCKS, &values, sizeof values));
    int *got = calloc((size_t)values.count, sizeof *got);
    fixture_download(&f, got, values.data, 4 * values.count);
    for (int64_t i = 0; i < values.count; i++)
        assert_int_equal(got[i], i / length + length - 1 - i % length);
    free(got);
    fixture_close(&f);
}

static void shares_memory_across_a_barrier_in_either_order(void **state) {
    (void)state;
    reverse_through_all_shared_memory();
    asz_test_set_knob("SIMGPU_BACKWARDS", 1);
    reverse_through_all_shared_memory();
}

static void runs_on_older_cards_and_ones_newer_than_the_compiler(void **state) {
    (void)state;
    asz_test_need_simulation();
    static const int architectures[] = {52, 75, 120};
    for (int i = 0; i < ASZ_COUNT_OF(architectures); i++) {
        asz_test_set_knob("SIMGPU_ARCH", architectures[i]);
        reverse_through_all_shared_memory();
    }
}

static void turns_angles_as_the_host_does(void **state) {
    (void)state;
    enum { ANGLES = 96 };
    fixture f;
    fixture_open(&f);
    const asz_kernel_source source = {
        .name = "turn",
        .text = KERNEL_TEXT(typedef ASZ_SPAN(double) doubles; ASZ_KERNEL(turn, doubles) {
            const int i = asz_thread();
            asz_sincospi((i - 48) / 16.0, &ASZ_AT(args, 2 * i), &ASZ_AT(args, 2 * i + 1));
        }),
        .threads = ANGLES
    };
    double got[ANGLES][2];
    const span values = {fixture_alloc(&f, sizeof got), 2 * (int64_t)ANGLES};
    asz_assert_ok(asz_launch(fixture_kernel(&f, source), f.stream, 1, &values, sizeof values));
    fixture_download(&f, got, values.data, sizeof got);
    for (int i = 0; i < ANGLES; i++) {
        const long double angle = M_PIl * (i - 48) / 16;
        assert_true(fabsl(got[i][0] - sinl(angle)) < 3e-16L && fabsl(got[i][1] - cosl(angle)) < 3e-16L);
        assert_true(i % 8 != 0 || got[i][0] * got[i][1] == 0);
    }
    fixture_close(&f);
}

static void refuses_what_cannot_run(void **state) {
    (void)state;
    fixture f;
    fixture_open(&f);
    asz_kernel *kernel = NULL;
    asz_kernel_source source = add_index_source;
    source.threads = 1025;
    asz_assert_fails(asz_kernel_open(f.gpu, &source, &kernel), ASZ_BAD_ARGUMENT, "1025 threads");
    source = add_index_source;
    source.shared_bytes = asz_gpu_limits_of(f.gpu)->shared_bytes_per_block + 1;
    asz_assert_fails(asz_kernel_open(f.gpu, &source, &kernel), ASZ_BAD_ARGUMENT, "shared memory");
    source = add_index_source;
    source.name = "add_index -O0";
    asz_assert_fails(asz_kernel_open(f.gpu, &source, &kernel), ASZ_BAD_ARGUMENT, "identifier");
    source = add_index_source;
    source.text = KERNEL_TEXT(ASZ_KERNEL(add_index, ints) { ASZ_AT(args, 0) = misspelt; });
    asz_assert_fails(asz_kernel_open(f.gpu, &source, &kernel), ASZ_DEVICE_ERROR, "misspelt");
    assert_null(kernel);

    kernel = fixture_kernel(&f, add_index_source);
    const span values = fixture_ints(&f, 10);
    asz_assert_fails(asz_launch(kernel, f.stream, -1, &values, sizeof values), ASZ_BAD_ARGUMENT, "-1 blocks");
    asz_assert_fails(asz_launch(kernel, f.stream, asz_size_mul(INT64_MAX / 2, 3), &values, sizeof values),
                     ASZ_BAD_ARGUMENT, "blocks");
    if (asz_driver_version() >= 12040)
        asz_assert_fails(asz_launch(kernel, f.stream, 1, &values, 8), ASZ_BAD_ARGUMENT, "takes 16 bytes");
    asz_assert_ok(asz_launch(kernel, f.stream, 0, &values, sizeof values));
    assert_index_added(&f, values, 0);
    fixture_close(&f);
}

static void goes_on_after_a_launch_that_never_began(void **state) {
    (void)state;
    asz_test_need_simulation();
    enum { OUT_OF_RESOURCES = 701 };
    fixture f;
    fixture_open(&f);
    asz_kernel *kernel = fixture_kernel(&f, add_index_source);
    const span values = fixture_ints(&f, 100);
    asz_test_fail_call("cuLaunchKernel", 1, OUT_OF_RESOURCES);
    asz_assert_fails(launch_add_index(kernel, f.stream, values), ASZ_DEVICE_ERROR,
                     "kernel add_index (32 threads");
    asz_assert_ok(launch_add_index(kernel, f.stream, values));
    assert_index_added(&f, values, 1);
    fixture_close(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(runs_every_block_once_whatever_the_grid_limit),
        GPU_TEST(numbers_blocks_past_2_to_the_32),
        GPU_TEST(indexes_a_buffer_past_2_to_the_32),
        GPU_TEST(shares_memory_across_a_barrier_in_either_order),
        GPU_TEST(runs_on_older_cards_and_ones_newer_than_the_compiler),
        GPU_TEST(turns_angles_as_the_host_does),
        GPU_TEST(refuses_what_cannot_run),
        GPU_TEST(goes_on_after_a_launch_that_never_began),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
