/* The library's calls on several ranks, which a program that starts MPI itself hands over. Every rank runs
 * every test. */
#include <mpi.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/error.h"
#include "ranks/joint.h"
#include "ranks/stripes.h"
#include "support/gpu.h"

static asz_ranks *ranks;
static int own, count;

static void takes_a_part_of_the_world(void **state) {
    (void)state;
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, own % 2, own, &half);
    asz_ranks *part = NULL;
    asz_assert_ok(asz_ranks_open(&half, &part));
    MPI_Comm_free(&half);
    assert_int_equal(asz_ranks_own(part), own / 2);
    char *all = NULL;
    asz_assert_ok(asz_ranks_join_texts(part, (char[]){(char)('a' + own), 0}, &all));
    assert_string_equal(all, own % 2 == 0 ? "ac" : "b");
    free(all);
    asz_ranks_close(part);
}

static asz_status fail_on_rank_1(void) {
    if (own == 1)
        return ASZ_FAIL(ASZ_IO_ERROR, "the disk is full");
    int64_t sum = 1;
    ASZ_TRY(asz_ranks_reduce(ranks, ASZ_SUM_INTEGERS, &sum, 1, ASZ_EVERY_RANK));
    return ASZ_FAIL(ASZ_BAD_INPUT, "the sum was made without rank 1");
}

static void gives_one_failure_to_all_and_goes_on(void **state) {
    (void)state;
    asz_assert_fails(ASZ_TOGETHER(ranks, ASZ_TOGETHER(ranks, fail_on_rank_1())), ASZ_IO_ERROR,
                     "the disk is full");
    assert_non_null(strstr(asz_error_message(), "rank 1, on "));
    asz_assert_ok(ASZ_TOGETHER(ranks, asz_ranks_meet(ranks)));
}

static asz_status work_without_end(asz_context *context) {
    while (own != 2)
        ASZ_TRY(asz_pool_check(asz_context_pool(context)));
    return ASZ_FAIL(ASZ_NO_MEMORY, "too little");
}

static void a_failure_stops_ranks_that_are_busy(void **state) {
    (void)state;
    asz_context *context = NULL;
    asz_assert_ok(
        asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU, .ranks = ranks}, &context));
    asz_assert_fails(ASZ_TOGETHER(ranks, work_without_end(context)), ASZ_NO_MEMORY, "too little");
    asz_context_close(context);
}

static void refuses_sizes_that_differ(void **state) {
    (void)state;
    char bytes[8] = "";
    asz_assert_fails(ASZ_TOGETHER(ranks, asz_ranks_broadcast(ranks, bytes, 1 + own, 0)), ASZ_BAD_ARGUMENT,
                     "out of step");
}

static void adds_arrays_by_stripes(void **state) {
    (void)state;
    for (int64_t length = 2; length < 3000000; length = length * 1100 + 1) {
        float *values = malloc((size_t)length * sizeof *values);
        assert_non_null(values);
        for (int i = 0; i < length; i++)
            values[i] = (float)(i + own);
        asz_assert_ok(asz_ranks_add_up(ranks, values, length));
        for (int i = 0; i < length && own == 0; i++)
            assert_true(values[i] == (float)(3 * i + 3));
        free(values);
    }
}

static void note_progress(void *latest, int64_t done, int64_t total) {
    memcpy(latest, (int64_t[]){done, total}, 2 * sizeof done);
}

static void sums_the_progress_of_all(void **state) {
    (void)state;
    int64_t latest[2] = {0};
    asz_ranks_begin(ranks);
    const asz_observer relay = asz_ranks_sum_progress(ranks, &(asz_observer){note_progress, .user = latest});
    relay.progress(relay.user, own > 0 ? 10 : 3, 10);
    while (own == 0 && latest[1] < 30)
        relay.progress(relay.user, 3, 10);
    asz_assert_ok(asz_ranks_end(ranks, ASZ_OK, NULL));
    assert_int_equal(latest[0], own == 0 ? 23 : 0);
}

/* Pages that are only read take no memory, so one rank alone holds the bytes. */
static void passes_counts_beyond_32_bits(void **state) {
    (void)state;
    asz_skip_under_sanitizers();
    const int64_t bytes = (INT64_C(1) << 31) + 5;
    asz_ranks *pair = NULL;
    asz_assert_ok(asz_ranks_split(ranks, own / 2, &pair));
    if (own < 2) {
        char *data = calloc((size_t)bytes, 1);
        assert_non_null(data);
        data[bytes - 1] = own == 0 ? 1 : 0;
        asz_assert_ok(asz_ranks_broadcast(pair, data, bytes, 0));
        assert_int_equal(data[bytes - 1], 1);
        data[bytes - 1] = own == 0 ? 2 : 4;
        asz_assert_ok(asz_ranks_reduce(pair, ASZ_ANY_BITS, data, bytes, 1));
        assert_int_equal(data[bytes - 1], own == 0 ? 2 : 6);
        asz_swap swap = {0};
        if (own == 0)
            asz_swap_send(&swap, 1, data, bytes);
        else
            asz_swap_receive(&swap, 0, data, bytes);
        asz_assert_ok(asz_swap_run(pair, &swap));
        assert_int_equal(data[bytes - 1], 2);
        free(data);
    }
    asz_ranks_close(pair);
}

/* Of rank 0 and rank 2, with rank 1 between them or not. */
static void check_joint_array(bool has_middle) {
    const int64_t bytes = own == 1 && !has_middle ? 0 : (own + 1) * (int64_t)ASZ_JOINT_ALIGNMENT;
    asz_joint_array array;
    asz_assert_ok(asz_joint_array_open(ranks, bytes, ASZ_JOINT_ALIGNMENT, 2, &array));
    assert_int_equal(array.on_any_rank, has_middle);
    assert_int_equal(array.own != NULL, has_middle);
    if (array.own == NULL)
        return;
    assert_true(array.adjoins[0] == (own > 0) && array.adjoins[1] == (own < 2));
    char *second = array.own + array.copy_bytes;
    memset(array.own, own + 1, (size_t)bytes);
    memset(second, own + 4, (size_t)bytes);
    if (own == 1)
        asz_joint_array_close(&array);
    asz_assert_ok(asz_ranks_meet(ranks));
    if (own != 1) {
        assert_int_equal(array.own[-1], own == 0 ? 0 : 2);
        assert_int_equal(array.own[bytes], own == 0 ? 2 : 0);
        assert_int_equal(second[-1], own == 0 ? 0 : 5);
        assert_int_equal(second[bytes], own == 0 ? 5 : 0);
    }
    asz_joint_array_close(&array);
}

static void neighbours_read_each_other_s_parts(void **state) {
    (void)state;
    check_joint_array(true);
    check_joint_array(false);
}

int main(void) {
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* the other ranks would wait for ever */
    MPI_Comm world = MPI_COMM_WORLD;
    if (asz_ranks_open(&world, &ranks) != ASZ_BAD_ARGUMENT)
        return 1;
    MPI_Init(NULL, NULL);
    asz_assert_ok(asz_ranks_open(&world, &ranks));
    own = asz_ranks_own(ranks);
    count = asz_ranks_count(ranks);
    assert_int_equal(count, 3);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_a_part_of_the_world),
        cmocka_unit_test(gives_one_failure_to_all_and_goes_on),
        cmocka_unit_test(a_failure_stops_ranks_that_are_busy),
        cmocka_unit_test(refuses_sizes_that_differ),
        cmocka_unit_test(adds_arrays_by_stripes),
        cmocka_unit_test(sums_the_progress_of_all),
        cmocka_unit_test(neighbours_read_each_other_s_parts),
        cmocka_unit_test(passes_counts_beyond_32_bits),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    asz_ranks_close(ranks);
    MPI_Finalize();
    return failed;
}
