/* Series, dumps and monitors. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/c_locale.h"
#include "maxwell/scene/subjects.h"

enum { MOST_MONITORS = 256, MOST_FREQUENCIES = 100000 };

static asz_mx_dump read_dump(asz_mx_table row, asz_mx_family family, asz_mx_item format, int64_t interval) {
    asz_mx_dump dump = {.interval = interval};
    dump.quantity = (asz_mx_quantity)asz_mx_choice(asz_mx_next(&row, "the quantity"), family, 0);
    while (asz_mx_has_more(&row)) {
        const asz_mx_item cell = asz_mx_next(&row, "the format");
        const char *label = cell.value->text;
        if (label == NULL && row.cell == 2)
            format = cell;
        else if (label != NULL && strcasecmp_l(label, "output_format", asz_c_locale()) == 0)
            format = asz_mx_next(&row, "the format");
        else if (label != NULL && strcasecmp_l(label, "output_interval", asz_c_locale()) == 0)
            dump.interval = asz_mx_integer(asz_mx_next(&row, "the interval"), 0, ASZ_MX_MOST_STEPS, 0);
        else
            asz_mx_refuse(row.reader, cell.place, "expected \"output_format\" or \"output_interval\"");
    }
    dump.formats = asz_mx_flags(format, ASZ_MX_FORMATS, 0);
    if (dump.formats == 0)
        asz_mx_refuse(row.reader, row.place,
                      "this output has no format: set OutputFormat, or add one to the row");
    return dump;
}

const asz_mx_dump *asz_mx_read_dumps(asz_mx_table block, asz_mx_family family, int64_t interval, int *count) {
    const asz_mx_item format = asz_mx_variable(block.reader, "OutputFormat");
    asz_mx_dump *dumps = asz_mx_reserve(block.reader, block.count, sizeof *dumps);
    for (int i = 0; dumps != NULL && i < block.count; i++) {
        dumps[*count] = read_dump(asz_mx_row(block, i), family, format, interval);
        *count += dumps[*count].interval > 0;
    }
    return dumps;
}

void asz_mx_read_outputs(asz_mx_reading *reading) {
    const asz_mx_reader *reader = reading->field;
    asz_mx_scene *scene = reading->scene;
    const unsigned series =
        asz_mx_flags(asz_mx_variable(reader, "MaxwellTDOutput"), ASZ_MX_SERIES, ASZ_MX_ENERGY_SERIES);
    scene->energy_series = (series & ASZ_MX_ENERGY_SERIES) != 0;
    scene->series = series & ~(unsigned)ASZ_MX_ENERGY_SERIES;
    scene->probes = asz_mx_read_points(reading, reader, "MaxwellFieldsCoordinate");
    scene->probes_given = asz_mx_presence_of(reader, "MaxwellFieldsCoordinate") != ASZ_MX_ABSENT;
    const int64_t interval =
        asz_mx_integer(asz_mx_variable(reader, "MaxwellOutputInterval"), 0, ASZ_MX_MOST_STEPS, 50);
    scene->dumps = asz_mx_read_dumps(asz_mx_block(reader, "MaxwellOutput", ASZ_MX_MOST_ROWS),
                                     ASZ_MX_FIELD_OUTPUTS, interval, &scene->dump_count);
}

/* A length of zero across an axis of one cell makes it the normal only if no other axis has one. */
static int normal_of(const asz_mx_scene *scene, const double lengths[3], int *thin_axes) {
    int normal = -1;
    for (int axis = 0; axis < 3; axis++) {
        const bool flat = scene->axes[axis].points == 1;
        if (lengths[axis] == 0 && (!flat || normal < 0))
            normal = axis;
        *thin_axes += lengths[axis] == 0 && !flat;
    }
    return normal;
}

static void place_monitor(const asz_mx_reading *reading, asz_mx_table *row, asz_mx_monitor *monitor) {
    asz_mx_item centre[3];
    double lengths[3];
    for (int i = 0; i < 3; i++)
        centre[i] = asz_mx_next(row, "the centre");
    asz_mx_next_vector(row, "a length", ASZ_MX_NOT_NEGATIVE, lengths);
    const bool closed = monitor->kind == ASZ_MX_FLUX_OUT_OF_BOX;
    int thin_axes = 0;
    const int normal = normal_of(reading->scene, lengths, &thin_axes);
    if (!closed && (normal < 0 || thin_axes > 1))
        asz_mx_refuse(row->reader, row->place, "a plane has exactly one length of 0, that along its normal");
    monitor->normal = closed ? 0 : normal;
    for (int i = 0; i < 3; i++) {
        const asz_mx_axis *axis = &reading->scene->axes[i];
        const double middle = asz_mx_real(centre[i], ASZ_MX_ANY, 0);
        double first = fmax(round((middle - lengths[i] / 2) / axis->spacing) - axis->first, 0);
        double last = fmin(round((middle + lengths[i] / 2) / axis->spacing) - axis->first, axis->points - 1);
        if (lengths[i] == 0)
            first = last = asz_mx_index_at(reading, centre[i], i);
        if (first > last) {
            asz_mx_refuse(row->reader, row->place, "this monitor is outside the box along %c", "xyz"[i]);
            return;
        }
        if (first == last && axis->points > 1 && monitor->kind != ASZ_MX_FIELDS_ON_PLANE &&
            (closed || i != normal))
            asz_mx_refuse(row->reader, row->place, "this monitor needs at least one cell along %c", "xyz"[i]);
        monitor->box.first[i] = (int)first;
        monitor->box.end[i] = (int)last + 1;
    }
}

static asz_mx_monitor read_monitor(const asz_mx_reading *reading, asz_mx_table row) {
    asz_mx_monitor monitor = {.name = asz_mx_safe_name(asz_mx_next(&row, "the name"))};
    monitor.kind = asz_mx_choice(asz_mx_next(&row, "the type"), ASZ_MX_MONITOR_KINDS, 0);
    monitor.scattered = asz_mx_choice(asz_mx_next(&row, "the field"), ASZ_MX_MONITORED_FIELDS, 0);
    place_monitor(reading, &row, &monitor);
    monitor.first_frequency = asz_mx_real(asz_mx_next(&row, "the first frequency"), ASZ_MX_NOT_NEGATIVE, 0);
    const asz_mx_item last = asz_mx_next(&row, "the last frequency");
    monitor.last_frequency = asz_mx_real(last, ASZ_MX_NOT_NEGATIVE, 0);
    if (monitor.last_frequency < monitor.first_frequency)
        asz_mx_refuse_item(last, "is below the first");
    monitor.frequencies = (int)asz_mx_integer(asz_mx_next(&row, "the count"), 1, MOST_FREQUENCIES, 1);
    asz_mx_end_row(&row);
    return monitor;
}

void asz_mx_read_monitors(asz_mx_reading *reading) {
    const asz_mx_table block = asz_mx_block(reading->field, "MaxwellMonitors", MOST_MONITORS);
    asz_mx_monitor *monitors = asz_mx_reserve(reading->field, block.count, sizeof *monitors);
    for (int i = 0; monitors != NULL && i < block.count; i++) {
        const asz_mx_table row = asz_mx_row(block, i);
        monitors[i] = read_monitor(reading, row);
        for (int other = 0; other < i; other++)
            if (strcasecmp_l(monitors[other].name, monitors[i].name, asz_c_locale()) == 0)
                asz_mx_refuse(row.reader, row.place, "two monitors are named \"%s\"", monitors[i].name);
    }
    reading->scene->monitors = monitors;
    reading->scene->monitor_count = block.count;
}
