/* The readers of options' values. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "anysize/spec.h"
#include "cli.h"

/* Each returns the text after the number, or null if there is none. */
typedef const char *number_scanner(const char *text, void *value);

static const char *scan_integer(const char *text, void *value) {
    char *end = NULL;
    errno = 0;
    *(int64_t *)value = strtoll(text, &end, 0);
    return end == text || errno != 0 ? NULL : end;
}

static const char *scan_real(const char *text, void *value) {
    char *end = NULL;
    *(double *)value = strtod(text, &end);
    return end == text || !isfinite(*(double *)value) ? NULL : end;
}

static bool is_integer_within(const char *text, int64_t low, int64_t high, int64_t *value) {
    const char *end = scan_integer(text, value);
    return end != NULL && *end == '\0' && *value >= low && *value <= high;
}

static bool is_int_from(const char *text, int low, int *value) {
    int64_t wide = 0;
    if (!is_integer_within(text, low, INT_MAX, &wide))
        return false;
    *value = (int)wide;
    return true;
}

const char *asz_cli_read_nothing(const char *text, void *target) {
    (void)text, (void)target;
    return NULL;
}

const char *asz_cli_read_flag(const char *text, void *target) {
    (void)text;
    *(bool *)target = true;
    return NULL;
}

const char *asz_cli_read_text(const char *text, void *target) {
    *(const char **)target = text;
    return *text == '\0' ? "a name" : NULL;
}

const char *asz_cli_read_integer(const char *text, void *target) {
    return is_integer_within(text, INT64_MIN, INT64_MAX, target) ? NULL : "a whole number";
}

const char *asz_cli_read_count(const char *text, void *target) {
    return is_integer_within(text, 0, INT64_MAX, target) ? NULL : "a whole number from 0 up";
}

const char *asz_cli_read_positive(const char *text, void *target) {
    return is_integer_within(text, 1, INT64_MAX, target) ? NULL : "a whole number from 1 up";
}

const char *asz_cli_read_index(const char *text, void *target) {
    return is_int_from(text, 0, target) ? NULL : "a whole number from 0 to 2^31 - 1";
}

const char *asz_cli_read_quantity(const char *text, void *target) {
    return is_int_from(text, 1, target) ? NULL : "a whole number from 1 to 2^31 - 1";
}

const char *asz_cli_read_one_or_two(const char *text, void *target) {
    return is_int_from(text, 1, target) && *(int *)target <= 2 ? NULL : "1 or 2";
}

static bool is_real(const char *text, double *value) {
    const char *end = scan_real(text, value);
    return end != NULL && *end == '\0';
}

const char *asz_cli_read_nonzero(const char *text, void *target) {
    return is_real(text, target) && *(double *)target != 0 ? NULL : "a number other than 0";
}

const char *asz_cli_read_from_zero(const char *text, void *target) {
    return is_real(text, target) && *(double *)target >= 0 ? NULL : "a number from 0 up";
}

const char *asz_cli_read_above_zero(const char *text, void *target) {
    return is_real(text, target) && *(double *)target > 0 ? NULL : "a number above 0";
}

const char *asz_cli_read_size(const char *text, void *target) {
    static const char units[] = "KMGT", needed[] = "a size such as 512M or 8G";
    double bytes = 0;
    const char *end = scan_real(text, &bytes);
    if (end == NULL)
        return needed;
    end += *end == ' ';
    const char *unit = *end == '\0' ? NULL : strchr(units, toupper((unsigned char)*end));
    if (unit != NULL) {
        bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
        end += strncasecmp(end + 1, "i", 1) == 0 ? 2 : 1;
    }
    if ((*end != '\0' && strcasecmp(end, "B") != 0) || bytes < 1 || bytes > 0x1p62)
        return needed;
    *(int64_t *)target = (int64_t)bytes;
    return NULL;
}

const char *asz_cli_read_device(const char *text, void *target) {
    asz_context_options *options = target;
    if (strcasecmp(text, "auto") == 0)
        options->device = ASZ_DEVICE_AUTO;
    else if (strcasecmp(text, "cpu") == 0)
        options->device = ASZ_DEVICE_CPU;
    else if (strcasecmp(text, "gpu") == 0 ||
             (strncasecmp(text, "gpu:", 4) == 0 && is_int_from(text + 4, 0, &options->gpu_index)))
        options->device = ASZ_DEVICE_GPU;
    else
        return "auto, cpu, gpu or gpu:N";
    options->keeps_gpu_index = strchr(text, ':') != NULL;
    return NULL;
}

const char asz_cli_needs_memory[] = "memory";

/* A list that a script's loop built may end with a comma. */
static bool scan_list(const char *text, number_scanner *scan, char *values, size_t value_bytes, int *count) {
    for (*count = 0;;) {
        text = scan(text, values + (size_t)(*count)++ * value_bytes);
        if (text != NULL && (*text == '\0' || strcmp(text, ",") == 0))
            return true;
        if (text == NULL || *text++ != ',')
            return false;
    }
}

const char *asz_cli_read_integers(const char *text, void *target) {
    asz_cli_integers *list = target;
    free(list->values);
    if ((list->values = calloc(strlen(text) + 1, sizeof *list->values)) == NULL)
        return asz_cli_needs_memory;
    return scan_list(text, scan_integer, (char *)list->values, sizeof *list->values, &list->count)
               ? NULL
               : "whole numbers with commas between them";
}

const char *asz_cli_read_reals(const char *text, void *target) {
    asz_cli_reals *list = target;
    free(list->values);
    if ((list->values = calloc(strlen(text) + 1, sizeof *list->values)) == NULL)
        return asz_cli_needs_memory;
    return scan_list(text, scan_real, (char *)list->values, sizeof *list->values, &list->count)
               ? NULL
               : "numbers with commas between them";
}

bool asz_cli_same_stem(const char *a, const char *b) {
    const size_t length = asz_spec_stem_length(a);
    return strncmp(a, b, length) == 0 && asz_spec_stem_length(b) == length;
}
