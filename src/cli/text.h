/* A header's values as words for people. */
#ifndef ASZ_CLI_TEXT_H
#define ASZ_CLI_TEXT_H

#include <inttypes.h>
#include <math.h>
#include <stddef.h>

#include "anysize/synthesis.h"

#define ASZ_CLI_DEGREE (M_PI / 180)
#define ASZ_CLI_ARCSECOND (ASZ_CLI_DEGREE / 3600)

/* The arguments for COUNTED. */
#define COUNTED "%" PRId64 " %s%s"
#define COUNT(count, noun) (int64_t)(count), noun, (count) == 1 ? "" : "s"

/* Room for any path, even if each of its bytes has to be replaced. */
typedef struct {
    char text[3 * ASZ_PATH_BYTES];
} asz_cli_words;

/* Valid UTF-8, with U+FFFD for each byte that is not. The second also replaces what cannot be printed. */
const char *asz_cli_valid_text(const char *bytes, asz_cli_words *words);
const char *asz_cli_printable_text(const char *bytes, asz_cli_words *words);

/* As 2023-02-25T06:00:00.000 with the given separator, or null if `mjd` is no date of a four-digit year. */
const char *asz_cli_date(double mjd, char separator, asz_cli_words *words);

/* In a unit that suits them, as "2.794 Hz", "349.5 us" or "1.5 GiB". */
const char *asz_cli_frequency(double megahertz, asz_cli_words *words);
const char *asz_cli_size(int64_t bytes, asz_cli_words *words);
const char *asz_cli_duration(double seconds, asz_cli_words *words);

typedef struct {
    double size;
    const char *name;
} asz_cli_unit;

/* The largest that does not exceed the value, or else the smallest. Its name is one that options take. */
asz_cli_unit asz_cli_angle_unit(double radians);
asz_cli_unit asz_cli_flux_unit(double janskys);

/* As "0.4 arcsec", "1.53 mJy" and "2.59 x 2.06 arcsec at 18.3 deg". */
const char *asz_cli_angle(double radians, asz_cli_words *words);
const char *asz_cli_flux(double janskys, asz_cli_words *words);
const char *asz_cli_beam(asz_beam beam, asz_cli_words *words);

/* The decimals that show a tenth of `step`. */
int asz_cli_decimals(double step);

#endif
