#include "rawspec/report.h"

#include <stdio.h>

void asz_rawspec_say(void *unused, const char *message) {
    (void)unused;
    (void)fprintf(stderr, "librawspec: %s\n", message);
}

int asz_rawspec_report(asz_status status) {
    if (status != ASZ_OK)
        asz_rawspec_say(NULL, asz_error_message());
    return status != ASZ_OK;
}
