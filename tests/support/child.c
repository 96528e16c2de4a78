#include "support/child.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { SECONDS_BEFORE_A_HANG = 120 };

static void become_child(int errors, void (*body)(void)) {
    /* Otherwise cmocka would catch a failure, and go on with the remaining tests in this process. */
    static const int caught[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGSYS};
    for (size_t i = 0; i < sizeof caught / sizeof caught[0]; i++)
        (void)signal(caught[i], SIG_DFL);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    alarm(SECONDS_BEFORE_A_HANG);
    dup2(errors, STDERR_FILENO);
    dup2(errors, STDOUT_FILENO);
    body();
    exit(0);
}

asz_test_ending asz_test_run_child(void (*body)(void)) {
    const int errors = memfd_create("errors", MFD_CLOEXEC);
    assert_true(errors >= 0);
    (void)fflush(NULL);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        become_child(errors, body);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    asz_test_ending ending = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
    assert_true(pread(errors, ending.errors, sizeof ending.errors - 1, 0) >= 0);
    close(errors);
    return ending;
}

void asz_test_in_child(void (*body)(void)) {
    const asz_test_ending ending = asz_test_run_child(body);
    if (ending.status != 0)
        fail_msg("the child ended with status %d:\n%s", ending.status, ending.errors);
}
