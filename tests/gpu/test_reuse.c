/* Which kernels come from the disk cache, and which are compiled again. */
#include <glob.h>
#include <sys/stat.h>

#include "base/error.h"
#include "fixture.h"
#include "support/scratch.h"

static const char text[] = "#include \"step.h\"\n" KERNEL_TEXT(ASZ_KERNEL(add_steps, ints) {
    const int64_t index = asz_block() * ASZ_THREADS + asz_thread();
    ASZ_AT(args, index) += STEP * ((int)index + 1);
});

static void run_with_step(int step, int threads) {
    char definition[32];
    (void)snprintf(definition, sizeof definition, "#define STEP %d\n", step);
    const asz_header headers[] = {{"step.h", definition}, {NULL, NULL}};
    fixture f;
    fixture_open(&f);
    asz_kernel *kernel = fixture_kernel(
        &f, (asz_kernel_source){
                .name = "add_steps", .text = text, .headers = {headers, headers}, .threads = threads});
    const span values = fixture_ints(&f, 128);
    asz_assert_ok(asz_launch(kernel, f.stream, values.count / threads, &values, sizeof values));
    assert_index_added(&f, values, step);
    fixture_close(&f);
}

static glob_t entries(void) {
    glob_t found;
    assert_int_equal(glob("kernels/*/*", 0, NULL, &found), 0);
    return found;
}

static size_t entry_count(void) {
    glob_t found = entries();
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* A store replaces the file, and so changes this. */
static ino_t inode_of(const char *path) {
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    return facts.st_ino;
}

static void compiles_once_and_again_after_damage(void **state) {
    (void)state;
    run_with_step(2, 32);
    glob_t found = entries();
    const ino_t first = inode_of(found.gl_pathv[0]);
    run_with_step(2, 32);
    assert_int_equal(inode_of(found.gl_pathv[0]), first);
    assert_int_equal(truncate(found.gl_pathv[0], 100), 0);
    run_with_step(2, 32);
    assert_int_not_equal(inode_of(found.gl_pathv[0]), first);
    globfree(&found);
}

static void compiles_again_when_anything_differs(void **state) {
    (void)state;
    setenv("ANYSIZE_CHECK", "0", 1);
    run_with_step(2, 32);
    run_with_step(3, 32);
    run_with_step(3, 64);
    setenv("ANYSIZE_CHECK", "1", 1);
    run_with_step(3, 64);
    assert_int_equal(entry_count(), 4);
    asz_test_set_knob("SIMGPU_ARCH", 75);
    run_with_step(3, 64);
    assert_int_equal(entry_count(), 4 + asz_test_gpu_is_simulated());
    asz_test_reset_knobs(NULL);
}

static void runs_without_a_cache(void **state) {
    (void)state;
    assert_int_equal(symlink("nowhere/at/all", "kernels"), 0);
    run_with_step(2, 32);
    assert_int_equal(entries_in("."), 1);
}

static asz_status open_and_close(void *gpu, int64_t item, int worker) {
    (void)worker;
    asz_kernel_source source = add_index_source;
    source.resident_blocks = 1 + (int)item % 2;
    asz_kernel *kernel = NULL;
    ASZ_TRY(asz_kernel_open(gpu, &source, &kernel));
    asz_kernel_close(kernel);
    return ASZ_OK;
}

static void threads_compile_at_once(void **state) {
    (void)state;
    asz_context *context = asz_test_open_gpu(&(asz_context_options){.threads = 4});
    asz_assert_ok(
        asz_parallel_for(asz_context_pool(context), 16, 4, open_and_close, asz_context_gpu(context)));
    asz_context_close(context);
    assert_int_equal(entry_count(), 2);
}

int main(void) {
    asz_context_close(asz_test_open_gpu(NULL)); /* skips before there is a folder to leave behind */
    setenv("ANYSIZE_CACHE_DIR", "kernels", 1);
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(compiles_once_and_again_after_damage),
        SCRATCH_TEST(runs_without_a_cache),
        SCRATCH_TEST(threads_compile_at_once),
        SCRATCH_TEST(compiles_again_when_anything_differs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
