#include "synthesis/job/source_list.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"

enum { MOST_WIDTHS = 256 };
static const double arcseconds = 180 / M_PI * 3600;

/* Rounded as a whole, so that it never shows 60 seconds. `turn` is where the first field wraps. */
static void put_sexagesimal(asz_text *lines, double seconds, int decimals, char separator, int64_t turn) {
    const int64_t unit = llround(pow(10, decimals)), ticks = llround(fabs(seconds) * (double)unit);
    const int64_t whole = ticks / unit;
    asz_text_add(lines, "%s%02d%c%02d%c%02d.%0*" PRId64 ",", seconds < 0 ? "-" : "",
                 (int)(whole / 3600 % turn), separator, (int)(whole / 60 % 60), separator, (int)(whole % 60),
                 decimals, ticks % unit);
}

static void put_position(asz_text *lines, const asz_sky_image *image, const asz_component *component) {
    const int64_t x = component->x - image->width / 2, y = component->y - image->height / 2;
    const double l = -(double)x * image->cell_x, m = (double)y * image->cell_y;
    const double n = sqrt(fmax(0, 1 - l * l - m * m));
    const double outward = n * cos(image->dec) - m * sin(image->dec);
    const double ra = fmod(fmod(image->ra + atan2(l, outward), 2 * M_PI) + 2 * M_PI, 2 * M_PI);
    const double dec = atan2(m * cos(image->dec) + n * sin(image->dec), hypot(l, outward));
    /* Enough for a thousandth of a pixel, which in VLBI is far below a millisecond. */
    const int decimals = (int)fmin(fmax(3, ceil(3 - log10(image->cell_x * arcseconds / 15))), 12);
    put_sexagesimal(lines, ra * arcseconds / 15, decimals, ':', 24);
    put_sexagesimal(lines, dec * arcseconds, decimals, '.', 360);
}

/* A name is s, the number of its scale, c, and its number within that. */
typedef struct {
    double widths[MOST_WIDTHS];
    int64_t counts[MOST_WIDTHS];
    int known;
} namer;

static void put_name(asz_text *lines, namer *names, double width) {
    int scale = 0;
    while (scale < names->known && names->widths[scale] != width)
        scale++;
    if (scale == names->known && scale < MOST_WIDTHS - 1)
        names->widths[names->known++] = width;
    asz_text_add(lines, "s%dc%" PRId64 ",%s,", scale, names->counts[scale]++,
                 width > 0 ? "GAUSSIAN" : "POINT");
}

static void put_list(asz_text *lines, const asz_sky_image *image, const asz_component_list *list) {
    asz_text_add(lines,
                 "Format = Name, Type, Ra, Dec, I, SpectralIndex, LogarithmicSI, ReferenceFrequency='%.15g', "
                 "MajorAxis, MinorAxis, Orientation\n",
                 list->reference_frequency);
    namer names = {.known = 1};
    for (int64_t i = 0; i < list->count; i++) {
        const asz_component *component = &list->items[i];
        put_name(lines, &names, component->width);
        put_position(lines, image, component);
        asz_text_add(lines, "%.15g,[", component->terms[0]);
        for (int term = 1; term < list->terms; term++)
            asz_text_add(lines, "%s%.15g", term > 1 ? "," : "", component->terms[term]);
        asz_text_add(lines, "],false,%.15g,", list->reference_frequency);
        const double width = component->width * image->cell_x * arcseconds;
        if (width > 0)
            asz_text_add(lines, "%.15g,%.15g,0\n", width, width);
        else
            asz_text_add(lines, ",,\n");
    }
}

asz_status asz_source_list_format(const asz_sky_image *heading, const asz_component_list *list, char **text,
                                  size_t *bytes) {
    asz_text lines;
    asz_text_open(&lines);
    put_list(&lines, heading, list);
    *bytes = lines.size;
    return asz_text_take(&lines, text);
}
