/* Safe file output. The linker routes its system calls through this file, which makes them misbehave. */
#include <errno.h>
#include <string.h>

#include "base/output.h"
#include "support/scratch.h"

static struct {
    size_t longest_write;
    const char *call; /* that fails */
    int successes_first, error;
    char order[16]; /* s for each sync, r for each rename */
} system_calls;

static bool fails_now(const char *call) {
    if (system_calls.call == NULL || strcmp(call, system_calls.call) != 0 ||
        system_calls.successes_first-- != 0)
        return false;
    errno = system_calls.error;
    return true;
}

static void note(char event) {
    system_calls.order[strnlen(system_calls.order, sizeof system_calls.order - 2)] = event;
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-named-parameter)
ssize_t __real_pwrite64(int, const void *, size_t, off_t), __wrap_pwrite64(int, const void *, size_t, off_t);
int __real_close(int), __wrap_close(int), __wrap_fsync(int), __real_flock(int, int), __wrap_flock(int, int);
int __real_rename(const char *, const char *), __wrap_rename(const char *, const char *);

ssize_t __wrap_pwrite64(int descriptor, const void *data, size_t bytes, off_t offset) {
    const size_t longest = system_calls.longest_write;
    if (fails_now("pwrite"))
        return -1;
    return __real_pwrite64(descriptor, data, longest != 0 && bytes > longest ? longest : bytes, offset);
}

int __wrap_close(int descriptor) {
    return __real_close(descriptor) != 0 || fails_now("close") ? -1 : 0;
}

int __wrap_fsync(int descriptor) {
    (void)descriptor;
    note('s');
    return fails_now("fsync") ? -1 : 0;
}

int __wrap_flock(int descriptor, int operation) {
    return fails_now("flock") ? -1 : __real_flock(descriptor, operation);
}

int __wrap_rename(const char *from, const char *to) {
    note('r');
    return fails_now("rename") ? -1 : __real_rename(from, to);
}
// NOLINTEND(bugprone-reserved-identifier,readability-named-parameter)

static char *const paths[] = {"first", "second"};
static asz_pool *pool;

static void plan_failure(const char *call, int successes_first, int error) {
    memset(&system_calls, 0, sizeof system_calls);
    system_calls.call = call;
    system_calls.successes_first = successes_first;
    system_calls.error = error;
}

static asz_status write_both(const char *text, bool durable) {
    asz_outputs *outputs = NULL;
    asz_status status = asz_outputs_open(paths, 2, durable, pool, &outputs);
    for (int file = 0; file < 2 && status == ASZ_OK; file++)
        status = asz_outputs_write(outputs, file, 0, text, (int64_t)strlen(text));
    if (status == ASZ_OK)
        status = asz_outputs_commit(outputs);
    asz_outputs_close(outputs);
    return status;
}

static void assert_holds(const char *path, const char *text) {
    char found[64] = "";
    FILE *file = fopen(path, "r");
    assert_true(file != NULL && fgets(found, sizeof found, file) != NULL);
    assert_true(file != NULL && fclose(file) == 0);
    assert_string_equal(found, text);
}

static void a_borrowed_file_that_fails_late_is_a_failure(void **state) {
    (void)state;
    const char *calls[] = {"fsync", "close"};
    FILE *file = tmpfile();
    assert_non_null(file);
    for (int i = 0; i < 2; i++) {
        asz_outputs *outputs = NULL;
        assert_int_equal(asz_outputs_borrow(fileno(file), true, pool, &outputs), ASZ_OK);
        plan_failure(calls[i], 0, EDQUOT);
        assert_int_equal(asz_outputs_commit(outputs), ASZ_IO_ERROR);
        asz_outputs_close(outputs);
    }
    assert_int_equal(fclose(file), 0);
}

static void short_and_interrupted_writes_are_finished(void **state) {
    (void)state;
    plan_failure("pwrite", 1, EINTR);
    system_calls.longest_write = 3;
    assert_int_equal(write_both("in small steps", true), ASZ_OK);
    assert_holds("first", "in small steps");
    assert_int_equal(entries_in("."), 2);
}

static void files_reach_the_disk_before_any_is_named(void **state) {
    (void)state;
    plan_failure(NULL, 0, 0);
    assert_int_equal(write_both("text", true), ASZ_OK);
    assert_string_equal(system_calls.order, "ssrrs");
    plan_failure(NULL, 0, 0);
    assert_int_equal(write_both("text", false), ASZ_OK);
    assert_string_equal(system_calls.order, "rr");
}

static void a_failure_of_the_second_file_spares_both_earlier_ones(void **state) {
    (void)state;
    const char *calls[] = {"pwrite", "fsync", "close"};
    plan_failure(NULL, 0, 0);
    assert_int_equal(write_both("earlier", true), ASZ_OK);
    for (int i = 0; i < 3; i++) {
        plan_failure(calls[i], 1, ENOSPC);
        assert_int_equal(write_both("later", true), ASZ_IO_ERROR);
        assert_string_equal(asz_error_message(), "second: cannot write: No space left on device");
        assert_holds("first", "earlier");
        assert_holds("second", "earlier");
        assert_int_equal(entries_in("."), 2);
    }
}

static void a_failed_rename_takes_back_the_new_names(void **state) {
    (void)state;
    plan_failure("rename", 1, EPERM);
    assert_int_equal(write_both("text", true), ASZ_IO_ERROR);
    assert_int_equal(entries_in("."), 0);
}

static void the_file_that_keeps_other_runs_off_is_named_last(void **state) {
    (void)state;
    plan_failure(NULL, 0, 0);
    assert_int_equal(write_both("earlier", true), ASZ_OK);
    plan_failure("rename", 1, EPERM);
    assert_int_equal(write_both("later", true), ASZ_IO_ERROR);
    assert_holds("first", "earlier");
    assert_holds("second", "later");
}

static void without_locks_the_earlier_of_two_runs_fails(void **state) {
    (void)state;
    asz_outputs *earlier = NULL, *later = NULL;
    plan_failure("flock", 0, ENOSYS);
    assert_int_equal(asz_outputs_open(paths, 1, true, pool, &earlier), ASZ_OK);
    assert_int_equal(asz_outputs_open(paths, 1, true, pool, &later), ASZ_OK);
    assert_int_equal(asz_outputs_write(later, 0, 0, "later", 5), ASZ_OK);
    assert_int_equal(asz_outputs_write(earlier, 0, 0, "earlier", 7), ASZ_OK);
    assert_int_equal(asz_outputs_commit(earlier), ASZ_IO_ERROR);
    asz_outputs_close(earlier);
    assert_int_equal(asz_outputs_commit(later), ASZ_OK);
    asz_outputs_close(later);
    assert_holds("first", "later");
}

static void an_interrupt_before_the_commit_leaves_nothing(void **state) {
    (void)state;
    asz_pool *interrupted = NULL;
    asz_outputs *outputs = NULL;
    plan_failure(NULL, 0, 0);
    assert_int_equal(asz_pool_open(1, &interrupted), ASZ_OK);
    assert_int_equal(asz_outputs_open(paths, 2, true, interrupted, &outputs), ASZ_OK);
    asz_pool_interrupt(interrupted);
    assert_int_equal(asz_outputs_write(outputs, 0, 0, "text", 4), ASZ_INTERRUPTED);
    assert_int_equal(asz_outputs_commit(outputs), ASZ_INTERRUPTED);
    asz_outputs_close(outputs);
    asz_pool_close(interrupted);
    assert_int_equal(entries_in("."), 0);
}

static void reserved_files_are_open_one_at_a_time(void **state) {
    (void)state;
    static char *const three[] = {"first", "unused", "third"};
    plan_failure(NULL, 0, 0);
    for (int commits = 0; commits < 2; commits++) {
        asz_outputs *outputs = NULL, *rival = NULL;
        assert_int_equal(asz_outputs_reserve(three, 3, pool, &outputs), ASZ_OK);
        assert_int_equal(asz_outputs_reserve(three, 3, pool, &rival), ASZ_IO_ERROR);
        const int descriptors = entries_in("/proc/self/fd");
        for (int file = 2; file >= 0; file -= 2) {
            assert_int_equal(asz_outputs_begin(outputs, file), ASZ_OK);
            assert_int_equal(asz_outputs_write(outputs, file, 0, "text", 4), ASZ_OK);
            assert_int_equal(asz_outputs_end(outputs, file), ASZ_OK);
        }
        assert_int_equal(entries_in("/proc/self/fd"), descriptors);
        if (commits)
            assert_int_equal(asz_outputs_commit(outputs), ASZ_OK);
        asz_outputs_close(outputs);
        assert_int_equal(entries_in("."), 2 * commits);
    }
    assert_int_equal(access("first", F_OK) + access("third", F_OK), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(short_and_interrupted_writes_are_finished),
        SCRATCH_TEST(a_borrowed_file_that_fails_late_is_a_failure),
        SCRATCH_TEST(files_reach_the_disk_before_any_is_named),
        SCRATCH_TEST(a_failure_of_the_second_file_spares_both_earlier_ones),
        SCRATCH_TEST(a_failed_rename_takes_back_the_new_names),
        SCRATCH_TEST(the_file_that_keeps_other_runs_off_is_named_last),
        SCRATCH_TEST(without_locks_the_earlier_of_two_runs_fails),
        SCRATCH_TEST(an_interrupt_before_the_commit_leaves_nothing),
        SCRATCH_TEST(reserved_files_are_open_one_at_a_time),
    };
    const int failures = asz_pool_open(1, &pool) == ASZ_OK ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    asz_pool_close(pool);
    return failures;
}
