/* Raising a failure, passing it up, and carrying it from one thread to another. */
#ifndef ASZ_BASE_ERROR_H
#define ASZ_BASE_ERROR_H

#include "anysize/anysize.h"

enum { ASZ_MESSAGE_BYTES = 2048 };

/* The arguments may include asz_error_message(), to add to the present message. */
__attribute__((format(printf, 1, 2))) void asz_set_message(const char *format, ...);

/* `return ASZ_FAIL(status, format, ...)`. A macro, so that analysers see which status comes back. */
#define ASZ_FAIL(status, ...) (asz_set_message(__VA_ARGS__), (status))

#define ASZ_TRY(call)                                                                                        \
    do {                                                                                                     \
        const asz_status tried_ = (call);                                                                    \
        if (tried_ != ASZ_OK)                                                                                \
            return tried_;                                                                                   \
    } while (0)

typedef struct {
    asz_status status;
    char message[ASZ_MESSAGE_BYTES];
} asz_failure;

/* Keeps `status` and this thread's message, if it is the first failure. Returns `status`. */
asz_status asz_failure_keep(asz_failure *failure, asz_status status);

/* Makes a kept failure this thread's. Returns ASZ_OK if there is none. */
asz_status asz_failure_raise(const asz_failure *failure);

#endif
