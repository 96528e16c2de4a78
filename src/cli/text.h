/* A header's values as words for people. */
#ifndef ASZ_CLI_TEXT_H
#define ASZ_CLI_TEXT_H

#include <stddef.h>

#include "anysize/anysize.h"

/* Room for any path, even if each of its bytes has to be replaced. */
typedef struct {
    char text[3 * ASZ_PATH_BYTES];
} asz_cli_words;

/* Valid UTF-8, with U+FFFD for each byte that is not. The second also replaces what cannot be printed. */
const char *asz_cli_valid_text(const char *bytes, asz_cli_words *words);
const char *asz_cli_printable_text(const char *bytes, asz_cli_words *words);

/* As 2023-02-25T06:00:00.000 with the given separator, or null if `mjd` is no date of a four-digit year. */
const char *asz_cli_date(double mjd, char separator, asz_cli_words *words);

/* In a unit that suits them, as "2.794 Hz" or "349.5 us". */
const char *asz_cli_frequency(double megahertz, asz_cli_words *words);
const char *asz_cli_duration(double seconds, asz_cli_words *words);

/* The decimals that show a tenth of `step`. */
int asz_cli_decimals(double step);

#endif
