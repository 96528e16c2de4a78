/* The simulated GPU must catch the mistakes that other tests rely on it to catch. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mistakes.h"

static void expect_death(void (*body)(void), const char *words) {
    const asz_test_ending ending = asz_test_run_child(body);
    assert_int_not_equal(ending.status, 0);
    /* A sanitizer may get there first. */
    if (strstr(ending.errors, words) == NULL && strstr(ending.errors, "Sanitizer") == NULL)
        fail_msg("no \"%s\" in: %s", words, ending.errors);
}

static int mistake;

static void make_mistake(void) {
    fixture f;
    fixture_open(&f);
    const mistake_arguments args = {fixture_ints(&f, 127), mistake};
    asz_assert_ok(asz_launch(fixture_kernel(&f, mistakes_source), f.stream, 2, &args, sizeof args));
    fixture_close(&f);
}

static void catches_a_kernels_bad_accesses(void **state) {
    (void)state;
    mistake = NO_MISTAKE;
    asz_test_in_child(make_mistake);
    mistake = PADDED_THREAD;
    expect_death(make_mistake, "wrote outside a device buffer");
    mistake = MISALIGNED;
    expect_death(make_mistake, "is aligned to 16 bytes");
    mistake = PAST_SHARED;
    expect_death(make_mistake, "cannot be touched; if a kernel did it, it was thread 6 of block 1");
}

static void touch_device_memory(void) {
    fixture f;
    fixture_open(&f);
    (void)*(volatile int *)fixture_ints(&f, 1).data;
    fixture_close(&f);
}

static void copy_too_much(void) {
    fixture f;
    fixture_open(&f);
    fixture_upload(&f, fixture_alloc(&f, 4), "four", 5);
}

static void leak_a_buffer(void) {
    fixture f;
    fixture_open(&f);
    fixture_alloc(&f, 4);
    f.buffer_count = 0;
    fixture_close(&f);
}

static void skip_a_barrier(void) {
    fixture f;
    fixture_open(&f);
    const span none = {0};
    const asz_kernel_source source = {.name = "leave",
                                      .text = KERNEL_TEXT(ASZ_KERNEL(leave, ints) {
                                          if (asz_thread() != 3)
                                              asz_barrier();
                                      }),
                                      .threads = 8};
    asz_assert_ok(asz_launch(fixture_kernel(&f, source), f.stream, 1, &none, sizeof none));
    fixture_close(&f);
}

static void catches_misuse(void **state) {
    (void)state;
    expect_death(touch_device_memory, "");
    expect_death(copy_too_much, "a copy reaches byte 5 of a buffer of 4");
    expect_death(leak_a_buffer, "and 1 buffers");
    expect_death(skip_a_barrier, "1 of the 8 threads of block 0 ended without reaching a barrier");
}

/* The kernel lacks a barrier, so a thread sees its neighbour's value only if the neighbour ran first. */
static void show_missing_barrier_and_wait(void) {
    enum { THREADS = 4 };
    fixture f;
    fixture_open(&f);
    const asz_kernel_source source = {
        .name = "race",
        .text = KERNEL_TEXT(typedef ASZ_SPAN(float) floats; ASZ_KERNEL(race, floats) {
            floats tile;
            ASZ_USE_SHARED(tile, float, 0, ASZ_THREADS);
            ASZ_AT(tile, asz_thread()) = 1;
            if (asz_thread() > 0)
                ASZ_AT(args, asz_thread()) = ASZ_AT(tile, asz_thread() - 1);
        }),
        .threads = THREADS,
        .shared_bytes = sizeof(float[THREADS])
    };
    asz_kernel *kernel = fixture_kernel(&f, source);
    for (int backwards = 0; backwards <= 1; backwards++) {
        asz_test_set_knob("SIMGPU_BACKWARDS", backwards);
        float got[THREADS] = {0};
        const span values = {fixture_alloc(&f, sizeof got), THREADS};
        asz_assert_ok(asz_launch(kernel, f.stream, 2, &values, sizeof values));
        asz_assert_ok(asz_stream_copy(f.stream, ASZ_DOWNLOAD, one_run(got, values.data, sizeof got)));
        assert_true(got[0] == 0);
        asz_assert_ok(asz_stream_wait(f.stream));
        assert_true(isnan(got[0]));
        assert_true(backwards ? isnan(got[1]) : got[1] == 1);
    }
    fixture_close(&f);
}

static void shows_unwritten_memory_and_a_missing_barrier_or_wait(void **state) {
    (void)state;
    asz_test_in_child(show_missing_barrier_and_wait);
}

int main(void) {
    unsetenv("ANYSIZE_CHECK");
    need_gpu_in_children();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(catches_a_kernels_bad_accesses),
        cmocka_unit_test(catches_misuse),
        cmocka_unit_test(shows_unwritten_memory_and_a_missing_barrier_or_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
