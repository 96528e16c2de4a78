/* Free memory is read from a made-up /proc and /sys in the present folder. */
#include <sched.h>

#include "base/machine.h"
#include "base/paths.h"
#include "base/sizes.h"
#include "support/scratch.h"

static void put(const char *name, const char *text) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s", name);
    asz_path_make_private_folders(path);
    FILE *file = fopen(path, "we");
    assert_true(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void put_meminfo(void) {
    put("proc/meminfo", "MemTotal:       9000 kB\nMemFree:         100 kB\nMemAvailable:   8000 kB\n");
}

static void takes_what_the_kernel_calls_available(void **state) {
    (void)state;
    put_meminfo();
    assert_int_equal(asz_free_host_memory("."), 8000 * ASZ_KIB);
    put("proc/self/cgroup", "0::/\n");
    put("sys/fs/cgroup/memory.max", "max\n");
    assert_int_equal(asz_free_host_memory("."), 8000 * ASZ_KIB);
}

static void keeps_within_a_container_whose_page_cache_is_free(void **state) {
    (void)state;
    put_meminfo();
    put("proc/self/cgroup", "0::/\n");
    put("sys/fs/cgroup/memory.max", "5000\n");
    put("sys/fs/cgroup/memory.current", "4900\n");
    put("sys/fs/cgroup/memory.stat", "anon 1000\nfile 3900\ninactive_file 3000\nactive_file 900\n");
    assert_int_equal(asz_free_host_memory("."), 4000);
    put("sys/fs/cgroup/memory.current", "9900\n");
    assert_int_equal(asz_free_host_memory("."), 0);
}

static void keeps_within_a_limit_on_an_ancestor(void **state) {
    (void)state;
    put_meminfo();
    put("proc/self/cgroup", "0::/slurm/job_7/step_0\n");
    put("sys/fs/cgroup/slurm/memory.max", "900000\n");
    put("sys/fs/cgroup/slurm/job_7/memory.max", "7000\n");
    put("sys/fs/cgroup/slurm/job_7/memory.current", "500\n");
    put("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
    assert_int_equal(asz_free_host_memory("."), 6500);
}

/* In a container the group's own path is not mounted, and its files stand at the top. */
static void reads_the_first_version_of_control_groups(void **state) {
    (void)state;
    put_meminfo();
    put("proc/self/cgroup", "12:cpu,cpuacct:/other\n11:memory:/docker/abc\n0::/\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "6000\n");
    put("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
    put("sys/fs/cgroup/memory/memory.stat",
        "inactive_file 1\ntotal_inactive_file 700\ntotal_active_file 300\n");
    assert_int_equal(asz_free_host_memory("."), 4000);
}

static void finds_memory_without_proc(void **state) {
    (void)state;
    assert_in_range(asz_free_host_memory("."), 1, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

static void counts_only_the_cores_it_may_use(void **state) {
    (void)state;
    cpu_set_t all;
    cpu_set_t one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(asz_usable_cores(), 1);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(asz_usable_cores(), CPU_COUNT(&all));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(takes_what_the_kernel_calls_available),
        SCRATCH_TEST(keeps_within_a_container_whose_page_cache_is_free),
        SCRATCH_TEST(keeps_within_a_limit_on_an_ancestor),
        SCRATCH_TEST(reads_the_first_version_of_control_groups),
        SCRATCH_TEST(finds_memory_without_proc),
        cmocka_unit_test(counts_only_the_cores_it_may_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
