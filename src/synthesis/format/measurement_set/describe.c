/* A set's columns, windows and fields. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/error.h"
#include "base/sizes.h"
#include "synthesis/format/measurement_set/set.h"
#include "synthesis/format/reading.h"

enum { DESCRIPTIONS, WINDOWS, POLARISATIONS, FIELDS, STATIONS, OBSERVATIONS, SUBTABLES };
static const char *const NAMES[SUBTABLES] = {"DATA_DESCRIPTION", "SPECTRAL_WINDOW", "POLARIZATION", "FIELD",
                                             "ANTENNA",          "OBSERVATION"};
enum { ROWS_AT_ONCE = 4096, MOST_SUBTABLE_ROWS = 1 << 24 };

typedef struct {
    asz_measurement_set *set;
    const asz_casacore_shim *shim;
    asz_table *main, *tables[SUBTABLES];
    int64_t rows[SUBTABLES];
} survey;

static asz_status check(const survey *s, int table, const char *message) {
    char what[48];
    (void)snprintf(what, sizeof what, "read its table %s", NAMES[table]);
    return asz_set_check(s->set, what, message);
}

static asz_status no_memory(const survey *s) {
    return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to describe %s", s->set->file.path);
}

/* A width of 0 is a scalar's. */
static asz_status get_cell(const survey *s, int table, const char *column, int64_t row, asz_cell_type type,
                           int64_t width, void *data) {
    const asz_cells cell = {column, type, &(asz_row_run){row, 1, 1}, 1, .axes = width > 0, .width = width};
    return check(s, table, s->shim->get(s->tables[table], &cell, data));
}

static asz_status get_name(const survey *s, int table, const char *column, int64_t row, char name[72]) {
    asz_table_text text;
    ASZ_TRY(check(s, table, s->shim->text(s->tables[table], column, row, text)));
    (void)snprintf(name, 72, "%.71s", text);
    return ASZ_OK;
}

static asz_status find_column(const survey *s, const char *name, bool *exists) {
    asz_column_facts facts;
    ASZ_TRY(asz_set_check(s->set, "list its columns", s->shim->column(s->main, name, &facts)));
    *exists = facts.exists;
    s->set->stored &= facts.stored || !facts.exists;
    return ASZ_OK;
}

static asz_status choose_data(const survey *s, const char *column) {
    asz_measurement_set *set = s->set;
    bool exists = false;
    if (column == NULL) {
        ASZ_TRY(find_column(s, "CORRECTED_DATA", &exists));
        column = exists ? "CORRECTED_DATA" : "DATA";
    }
    set->column = strdup(column);
    if (set->column == NULL)
        return no_memory(s);
    ASZ_TRY(find_column(s, column, &exists));
    if (exists)
        return ASZ_OK;
    asz_table_text names;
    ASZ_TRY(asz_set_check(set, "list its columns", s->shim->complex_columns(s->main, names)));
    return ASZ_FAIL(ASZ_BAD_INPUT, "%s has no column %s; its columns of visibilities are: %s", set->file.path,
                    column, names[0] != '\0' ? names : "none");
}

static asz_status find_columns(const survey *s, const char *column) {
    static const char *const NEEDED[] = {"UVW",      "TIME",         "ANTENNA1", "ANTENNA2",
                                         "FIELD_ID", "DATA_DESC_ID", "FLAG",     "WEIGHT"};
    s->set->stored = s->set->plain;
    for (int i = 0; i < ASZ_COUNT_OF(NEEDED); i++) {
        bool exists;
        ASZ_TRY(find_column(s, NEEDED[i], &exists));
        if (!exists)
            return ASZ_FAIL(ASZ_BAD_INPUT, "%s is a table but not a Measurement Set: it has no column %s",
                            s->set->file.path, NEEDED[i]);
    }
    ASZ_TRY(find_column(s, "WEIGHT_SPECTRUM", &s->set->has_spectrum));
    ASZ_TRY(find_column(s, "FLAG_ROW", &s->set->has_row_flags));
    return choose_data(s, column);
}

/* Until they are described, there is a window for each data description. */
static asz_status list_rows(const survey *s) {
    asz_measurement_set *set = s->set;
    int64_t rows;
    ASZ_TRY(asz_set_check(set, "count its rows", s->shim->rows(s->main, &rows)));
    if (rows == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s has no rows", set->file.path);
    if (set->file.window_count == 1)
        return asz_row_list_add(set->rows, (asz_row_run){0, rows, 1});
    for (int64_t first = 0; first < rows; first += ROWS_AT_ONCE) {
        int32_t numbers[ROWS_AT_ONCE];
        const asz_row_run run = {first, asz_min(ROWS_AT_ONCE, rows - first), 1};
        const asz_cells cells = {"DATA_DESC_ID", ASZ_CELL_INT, &run, 1};
        ASZ_TRY(asz_set_check(set, "read DATA_DESC_ID", s->shim->get(s->main, &cells, numbers)));
        for (int64_t i = 0; i < run.count; i++) {
            if (numbers[i] < 0 || numbers[i] >= set->file.window_count)
                return ASZ_FAIL(ASZ_BAD_INPUT,
                                "%s: row %" PRId64 " has data description %d, but there are %d",
                                set->file.path, first + i, numbers[i], set->file.window_count);
            ASZ_TRY(asz_row_list_add(&set->rows[numbers[i]], (asz_row_run){first + i, 1, 1}));
        }
    }
    return ASZ_OK;
}

static asz_status describe_correlations(const survey *s, int32_t row, asz_vis_window *window) {
    static const asz_correlation CODES[] = {ASZ_PLAIN_I, ASZ_PLAIN_Q, ASZ_PLAIN_U, ASZ_PLAIN_V,
                                            ASZ_RR,      ASZ_RL,      ASZ_LR,      ASZ_LL,
                                            ASZ_XX,      ASZ_XY,      ASZ_YX,      ASZ_YY};
    int64_t shape[2];
    int32_t types[4];
    ASZ_TRY(check(s, POLARISATIONS, s->shim->shape(s->tables[POLARISATIONS], "CORR_TYPE", row, shape)));
    if (shape[0] < 1 || shape[0] > 4)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s has %" PRId64 " correlations, not 1 to 4", s->set->file.path,
                        shape[0]);
    window->correlations = (int)shape[0];
    ASZ_TRY(get_cell(s, POLARISATIONS, "CORR_TYPE", row, ASZ_CELL_INT, shape[0], types));
    for (int i = 0; i < window->correlations; i++) {
        if (types[i] < 1 || types[i] > ASZ_COUNT_OF(CODES))
            return ASZ_FAIL(ASZ_BAD_INPUT,
                            "%s has CORR_TYPE %d, which is not of two linear or two circular feeds, nor a "
                            "Stokes parameter",
                            s->set->file.path, types[i]);
        window->codes[i] = CODES[types[i] - 1];
    }
    return ASZ_OK;
}

static asz_status describe_channels(const survey *s, asz_vis_window *window) {
    int64_t shape[2];
    ASZ_TRY(check(s, WINDOWS, s->shim->shape(s->tables[WINDOWS], "CHAN_FREQ", window->number, shape)));
    if (shape[0] < 1)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s: spectral window %d has no channels", s->set->file.path,
                        window->number);
    ASZ_TRY(asz_vis_blame(&s->set->file, asz_vis_window_allocate(window, shape[0])));
    ASZ_TRY(
        get_cell(s, WINDOWS, "CHAN_FREQ", window->number, ASZ_CELL_DOUBLE, shape[0], window->frequencies));
    ASZ_TRY(get_cell(s, WINDOWS, "CHAN_WIDTH", window->number, ASZ_CELL_DOUBLE, shape[0], window->widths));
    for (int64_t i = 0; i < window->channels; i++) {
        window->widths[i] = fabs(window->widths[i]);
        if (!(window->frequencies[i] > 0 && isfinite(window->frequencies[i] + window->widths[i])))
            return ASZ_FAIL(ASZ_BAD_INPUT, "%s: spectral window %d has a channel at %g Hz, %g Hz wide",
                            s->set->file.path, window->number, window->frequencies[i], window->widths[i]);
    }
    return ASZ_OK;
}

static asz_status describe_window(const survey *s, int description, int index) {
    const asz_measurement_set *set = s->set;
    asz_vis_window *window = &set->file.windows[index];
    int32_t polarisation;
    window->rows = set->rows[index].rows;
    ASZ_TRY(get_cell(s, DESCRIPTIONS, "SPECTRAL_WINDOW_ID", description, ASZ_CELL_INT, 0, &window->number));
    ASZ_TRY(get_cell(s, DESCRIPTIONS, "POLARIZATION_ID", description, ASZ_CELL_INT, 0, &polarisation));
    ASZ_TRY(describe_correlations(s, polarisation, window));
    ASZ_TRY(describe_channels(s, window));
    int64_t shape[2];
    ASZ_TRY(asz_set_check(set, "read its data",
                          s->shim->shape(s->main, set->column, set->rows[index].runs->first, shape)));
    /* Empty cells matter only if their window is selected. */
    if (shape[0] != 0 && (shape[0] != window->correlations || shape[1] != window->channels))
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "%s: %s has %" PRId64 " channels of %" PRId64
                        " correlations, but spectral window %d has %" PRId64 " of %d",
                        set->file.path, set->column, shape[1], shape[0], window->number, window->channels,
                        window->correlations);
    return ASZ_OK;
}

static asz_status describe_windows(const survey *s) {
    asz_measurement_set *set = s->set;
    const int descriptions = (int)s->rows[DESCRIPTIONS];
    set->rows = calloc((size_t)descriptions + 1, sizeof *set->rows);
    set->file.windows = calloc((size_t)descriptions + 1, sizeof *set->file.windows);
    if (set->rows == NULL || set->file.windows == NULL)
        return no_memory(s);
    set->file.window_count = descriptions;
    ASZ_TRY(list_rows(s));
    int used = 0;
    for (int i = 0; i < descriptions; i++) {
        const asz_row_list list = set->rows[i];
        if (list.rows == 0)
            continue;
        set->rows[i] = (asz_row_list){0};
        set->rows[used] = list;
        ASZ_TRY(describe_window(s, i, used++));
    }
    set->file.window_count = used;
    return ASZ_OK;
}

/* Some go by their standard codes too. */
static void place_field(const char *frame, asz_vis_field *field) {
    static const struct {
        const char *names;
        double equinox;
        bool phased;
    } FRAMES[] = {
        {"  J2000 0 ", 2000, true},
        {" ICRS 21 ", 0, true},
        {" B1950 4 B1950_VLA 5 ", 1950, true},
        {" HADEC 9 AZEL 10 AZELSW 11 AZELGEO 12 AZELSWGEO 13 AZELNE AZELNEGEO ITRF 19 ", 2000, false}};
    char word[32];
    (void)snprintf(word, sizeof word, " %.24s ", frame);
    for (char *letter = word; *letter != '\0'; letter++)
        *letter = (char)toupper_l((unsigned char)*letter, asz_c_locale());
    for (int i = 0; i < ASZ_COUNT_OF(FRAMES); i++)
        if (strstr(FRAMES[i].names, word) != NULL) {
            field->equinox = FRAMES[i].equinox;
            field->phased = FRAMES[i].phased;
            return;
        }
    field->phased = true;
    (void)snprintf(field->other_frame, sizeof field->other_frame, "%.15s", frame);
}

static asz_status describe_field(const survey *s, int row, asz_vis_field *field) {
    asz_table *table = s->tables[FIELDS];
    int64_t shape[2];
    double direction[2];
    asz_table_text frame, unit;
    ASZ_TRY(get_name(s, FIELDS, "NAME", row, field->name));
    ASZ_TRY(check(s, FIELDS, s->shim->shape(table, "PHASE_DIR", row, shape)));
    /* The first term of a polynomial in time. */
    const asz_cells cell = {"PHASE_DIR", ASZ_CELL_DOUBLE, &(asz_row_run){row, 1, 1}, 1, 2, 2, 1, 0, shape[1]};
    ASZ_TRY(check(s, FIELDS, s->shim->get(table, &cell, direction)));
    ASZ_TRY(check(s, FIELDS, s->shim->frame(table, "PHASE_DIR", row, frame, unit)));
    const double scale = strcmp(unit, "deg") == 0 ? M_PI / 180 : 1;
    field->ra = direction[0] * scale + (direction[0] < 0 ? 2 * M_PI : 0);
    field->dec = direction[1] * scale;
    place_field(frame, field);
    return ASZ_OK;
}

static asz_status describe_the_rest(const survey *s) {
    asz_vis_file *file = &s->set->file;
    if (s->rows[FIELDS] == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s has no phase centre: its table FIELD is empty", file->path);
    file->fields = calloc((size_t)s->rows[FIELDS], sizeof *file->fields);
    if (file->fields == NULL)
        return no_memory(s);
    file->field_count = (int)s->rows[FIELDS];
    for (int i = 0; i < file->field_count; i++)
        ASZ_TRY(describe_field(s, i, &file->fields[i]));
    file->station_count = (int)s->rows[STATIONS];
    if (file->station_count > 0)
        ASZ_TRY(get_cell(s, STATIONS, "DISH_DIAMETER", 0, ASZ_CELL_DOUBLE, 0, &file->dish_metres));
    if (s->rows[OBSERVATIONS] == 0)
        return ASZ_OK;
    ASZ_TRY(get_name(s, OBSERVATIONS, "TELESCOPE_NAME", 0, file->telescope));
    return get_name(s, OBSERVATIONS, "OBSERVER", 0, file->observer);
}

static asz_status describe(survey *s, const char *column) {
    ASZ_TRY(find_columns(s, column));
    for (int i = 0; i < SUBTABLES; i++) {
        ASZ_TRY(check(s, i, s->shim->open_subtable(s->main, NAMES[i], &s->tables[i])));
        ASZ_TRY(check(s, i, s->shim->rows(s->tables[i], &s->rows[i])));
        if (s->rows[i] > MOST_SUBTABLE_ROWS)
            ASZ_TRY(check(s, i, "it has too many rows"));
    }
    ASZ_TRY(describe_windows(s));
    return describe_the_rest(s);
}

asz_status asz_set_describe(asz_measurement_set *set, asz_table *table, const char *column) {
    survey s = {.set = set, .shim = set->shim, .main = table};
    const asz_status status = describe(&s, column);
    for (int i = 0; i < SUBTABLES; i++)
        set->shim->close(s.tables[i]);
    return status;
}
