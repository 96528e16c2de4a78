/* Numbers in files, kernels and messages have a decimal point, whatever locale the calling program has set.
 */
#ifndef ASZ_BASE_DECIMAL_H
#define ASZ_BASE_DECIMAL_H

#include <stdarg.h>
#include <stddef.h>

double asz_decimal_strtod(const char *text, char **end);

/* The exponent may also start with Fortran's D, which is then overwritten. */
double asz_decimal_fortran_strtod(char *text, char **end);

__attribute__((format(printf, 3, 0))) int asz_decimal_vsnprintf(char *text, size_t bytes, const char *format,
                                                                va_list arguments);
__attribute__((format(printf, 3, 4))) int asz_decimal_snprintf(char *text, size_t bytes, const char *format,
                                                               ...);

#endif
