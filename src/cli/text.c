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

const char *asz_cli_duration(double seconds, asz_cli_words *words) {
    return in_units(seconds, (const char *const[]){"s", "ms", "us", "ns"}, words);
}

int asz_cli_decimals(double step) {
    return (int)fmin(fmax(1 - floor(log10(fabs(step))), 0), MOST_DECIMALS);
}
