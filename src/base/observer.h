/* Reporting to an observer, which may be null or lack either function. */
#ifndef ASZ_BASE_OBSERVER_H
#define ASZ_BASE_OBSERVER_H

#include "anysize/anysize.h"

/* The arguments may include asz_error_message(), which does not change. */
__attribute__((format(printf, 2, 3))) void asz_warn(const asz_observer *observer, const char *format, ...);

void asz_report_progress(const asz_observer *observer, int64_t bytes_done, int64_t bytes_total);

#endif
