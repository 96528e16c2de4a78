/* Running part of a test in a process of its own, for what cannot be undone or ends the process. */
#ifndef ASZ_TESTS_SUPPORT_CHILD_H
#define ASZ_TESTS_SUPPORT_CHILD_H

#if defined(__SANITIZE_THREAD__)
#define ASZ_TEST_UNDER_TSAN 1
#elif defined(__has_feature)
#define ASZ_TEST_UNDER_TSAN __has_feature(thread_sanitizer)
#else
#define ASZ_TEST_UNDER_TSAN 0
#endif

typedef struct {
    int status;        /* the exit status, or 128 plus the signal */
    char errors[4096]; /* the start of what it printed */
} asz_test_ending;

/* `body` may use cmocka's assertions, which abort the child. When it returns, the child calls exit. */
asz_test_ending asz_test_run_child(void (*body)(void));

/* The child must end with status 0. */
void asz_test_in_child(void (*body)(void));

#endif
