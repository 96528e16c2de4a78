#include "base/decimal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"

double asz_decimal_strtod(const char *text, char **end) {
    return strtod_l(text, end, asz_c_locale());
}

double asz_decimal_fortran_strtod(char *text, char **end) {
    char *exponent = strpbrk(text, "Dd");
    if (exponent != NULL)
        *exponent = 'e';
    return asz_decimal_strtod(text, end);
}

int asz_decimal_vsnprintf(char *text, size_t bytes, const char *format, va_list arguments) {
    const locale_t before = uselocale(asz_c_locale());
    const int length = vsnprintf(text, bytes, format, arguments);
    (void)uselocale(before);
    return length;
}

int asz_decimal_snprintf(char *text, size_t bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = asz_decimal_vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return length;
}
