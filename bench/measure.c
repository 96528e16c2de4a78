#include "measure.h"

#include <stdio.h>
#include <stdlib.h>

int device_exit_status(const char *program, asz_status status) {
    if (status == ASZ_NO_DEVICE)
        printf("%s: skipped, since %s\n", program, asz_error_message());
    else if (status != ASZ_OK)
        (void)fprintf(stderr, "%s: %s\n", program, asz_error_message());
    return status != ASZ_OK && status != ASZ_NO_DEVICE;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median_of(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, by_value);
    return values[count / 2];
}
