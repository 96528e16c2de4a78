#include "text.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

enum { LAST_CHARACTER = 0x10FFFF, MJD_OF_1970 = 40587, MJD_OF_10000 = 2973484, MOST_DECIMALS = 15 };

static const char *clean(const char *bytes, bool only_printable, asz_cli_words *words) {
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    char *to = words->text;
    for (size_t left = strnlen(bytes, ASZ_PATH_BYTES - 1); left > 0;) {
        wchar_t letter = 0;
        const size_t length = mbrtowc(&letter, bytes, left, &(mbstate_t){0});
        const bool valid = length <= left && letter <= LAST_CHARACTER;
        to = valid && (!only_printable || iswprint((wint_t)letter)) ? mempcpy(to, bytes, length)
                                                                    : stpcpy(to, "\uFFFD");
        bytes += valid ? length : 1;
        left -= valid ? length : 1;
    }
    *to = '\0';
    uselocale(before);
    if (utf8 != (locale_t)0)
        freelocale(utf8);
    return words->text;
}

const char *asz_cli_valid_text(const char *bytes, asz_cli_words *words) {
    return clean(bytes, false, words);
}

const char *asz_cli_printable_text(const char *bytes, asz_cli_words *words) {
    return clean(bytes, true, words);
}

const char *asz_cli_date(double mjd, char separator, asz_cli_words *words) {
    if (!(mjd >= 0 && mjd < MJD_OF_10000 - 1))
        return NULL;
    const long long milliseconds = llround(mjd * 86400e3);
    const time_t seconds = (time_t)(milliseconds / 1000 - MJD_OF_1970 * 86400LL);
    struct tm date;
    if (gmtime_r(&seconds, &date) == NULL)
        return NULL;
    (void)snprintf(words->text, sizeof words->text, "%d-%02d-%02d%c%02d:%02d:%02d.%03lld",
                   date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, separator, date.tm_hour, date.tm_min,
                   date.tm_sec, milliseconds % 1000);
    return words->text;
}

/* `value` is in the first of four units, each a thousandth of the one before. */
static const char *in_units(double value, const char *const units[4], asz_cli_words *words) {
    int unit = 0;
    for (; unit < 3 && value != 0 && fabs(value) < 1; unit++)
        value *= 1000;
    (void)snprintf(words->text, sizeof words->text, "%.6g %s", value, units[unit]);
    return words->text;
}

const char *asz_cli_frequency(double megahertz, asz_cli_words *words) {
    return in_units(megahertz, (const char *const[]){"MHz", "kHz", "Hz", "mHz"}, words);
}

const char *asz_cli_size(int64_t bytes, asz_cli_words *words) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    const int unit = bytes > 0 ? ilogb((double)bytes) / 10 : 0;
    (void)snprintf(words->text, sizeof words->text, "%.4g %s", ldexp((double)bytes, -10 * unit), units[unit]);
    return words->text;
}

const char *asz_cli_duration(double seconds, asz_cli_words *words) {
    return in_units(seconds, (const char *const[]){"s", "ms", "us", "ns"}, words);
}

static asz_cli_unit unit_for(double value, const asz_cli_unit *units, int count) {
    for (; count > 1 && value != 0 && fabs(value) < units->size * (1 - 1e-6); count--)
        units++;
    return *units;
}

asz_cli_unit asz_cli_angle_unit(double radians) {
    static const asz_cli_unit units[] = {{ASZ_CLI_DEGREE, "deg"},
                                         {ASZ_CLI_DEGREE / 60, "arcmin"},
                                         {ASZ_CLI_ARCSECOND, "arcsec"},
                                         {ASZ_CLI_ARCSECOND / 1e3, "mas"},
                                         {ASZ_CLI_ARCSECOND / 1e6, "uas"}};
    return unit_for(radians, units, sizeof units / sizeof units[0]);
}

asz_cli_unit asz_cli_flux_unit(double janskys) {
    static const asz_cli_unit units[] = {{1, "Jy"}, {1e-3, "mJy"}, {1e-6, "uJy"}};
    return unit_for(janskys, units, sizeof units / sizeof units[0]);
}

static const char *in_unit(double value, asz_cli_unit unit, asz_cli_words *words) {
    (void)snprintf(words->text, sizeof words->text, "%.4g %s", value / unit.size, unit.name);
    return words->text;
}

/* People say 0.4 arcsec rather than 400 mas. */
const char *asz_cli_angle(double radians, asz_cli_words *words) {
    const asz_cli_unit unit = asz_cli_angle_unit(radians);
    return in_unit(radians, unit.size < ASZ_CLI_ARCSECOND ? asz_cli_angle_unit(10 * radians) : unit, words);
}

const char *asz_cli_flux(double janskys, asz_cli_words *words) {
    return in_unit(janskys, asz_cli_flux_unit(janskys), words);
}

const char *asz_cli_beam(asz_beam beam, asz_cli_words *words) {
    const asz_cli_unit unit = asz_cli_angle_unit(beam.major);
    (void)snprintf(words->text, sizeof words->text, "%.3g x %.3g %s at %.1f deg", beam.major / unit.size,
                   beam.minor / unit.size, unit.name, beam.angle / ASZ_CLI_DEGREE);
    return words->text;
}

int asz_cli_decimals(double step) {
    return (int)fmin(fmax(1 - floor(log10(fabs(step))), 0), MOST_DECIMALS);
}
