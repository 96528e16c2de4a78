#include "base/observer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/decimal.h"
#include "base/error.h"

void asz_warn(const asz_observer *observer, const char *format, ...) {
    if (observer == NULL || observer->warning == NULL)
        return;
    char message[ASZ_MESSAGE_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)asz_decimal_vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    observer->warning(observer->user, message);
}

void asz_report_progress(const asz_observer *observer, int64_t bytes_done, int64_t bytes_total) {
    if (observer != NULL && observer->progress != NULL)
        observer->progress(observer->user, bytes_done, bytes_total);
}
