#include "base/decimal.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t c_locale;

/* It is built into the C library, so this allocates nothing. */
static void find_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Returns the thread's locale before. */
static locale_t use_c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_c_locale);
    return uselocale(c_locale);
}

double asz_decimal_strtod(const char *text, char **end) {
    const locale_t before = use_c_locale();
    const double number = strtod(text, end);
    (void)uselocale(before);
    return number;
}

int asz_decimal_vsnprintf(char *text, size_t bytes, const char *format, va_list arguments) {
    const locale_t before = use_c_locale();
    const int length = vsnprintf(text, bytes, format, arguments);
    (void)uselocale(before);
    return length;
}
