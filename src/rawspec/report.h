/* librawspec's callers expect messages on stderr, and seldom look at a result. */
#ifndef ASZ_RAWSPEC_REPORT_H
#define ASZ_RAWSPEC_REPORT_H

#include "anysize/anysize.h"

/* Has the form of an observer's warning. */
void asz_rawspec_say(void *unused, const char *message);

/* Prints a failure's message, and returns 1 for it. */
int asz_rawspec_report(asz_status status);

#endif
