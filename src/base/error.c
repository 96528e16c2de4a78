#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/decimal.h"

static _Thread_local char message[ASZ_MESSAGE_BYTES];

const char *asz_error_message(void) {
    return message;
}

void asz_set_message(const char *format, ...) {
    char text[sizeof message] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)asz_decimal_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, sizeof message);
}

asz_status asz_failure_keep(asz_failure *failure, asz_status status) {
    if (status != ASZ_OK && failure->status == ASZ_OK) {
        failure->status = status;
        memcpy(failure->message, message, sizeof message);
    }
    return status;
}

asz_status asz_failure_raise(const asz_failure *failure) {
    if (failure->status != ASZ_OK)
        memcpy(message, failure->message, sizeof message);
    return failure->status;
}
