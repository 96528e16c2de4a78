/* A cmocka fixture that runs a test in an empty folder, and small things to do with files there. */
#ifndef ASZ_TESTS_SUPPORT_SCRATCH_H
#define ASZ_TESTS_SUPPORT_SCRATCH_H

#include <dirent.h>
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

static inline int enter_scratch(void **state) {
    char name[] = P_tmpdir "/anysize-test-XXXXXX";
    *state = mkdtemp(name) != NULL && chdir(name) == 0 ? getcwd(NULL, 0) : NULL;
    return *state == NULL;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static inline int leave_scratch(void **state) {
    const int failed = chdir("/") != 0 || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0;
    free(*state);
    return failed;
}

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

static inline int entries_in(const char *folder) {
    int count = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing != NULL && (entry = readdir(listing)) != NULL;)
        count += entry->d_name[0] != '.';
    assert_true(listing != NULL && closedir(listing) == 0);
    return count;
}

#endif
