#include "maxwell/sources/field_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/c_locale.h"
#include "base/decimal.h"
#include "base/error.h"
#include "base/pool.h"
#include "base/text.h"

enum { WORD_BYTES = 80, VALUES_BETWEEN_CHECKS = 1 << 16 };

typedef struct {
    const char *path;
    const asz_mx_scene *scene;
    FILE *stream;
    int components, number_bytes; /* which are 0 for text */
    char word[WORD_BYTES];        /* the latest; empty at the end of the file */
    asz_mx_box kept;
} field_file;

#define REFUSE(self, format, ...) ASZ_FAIL(ASZ_BAD_INPUT, "%s: " format, (self)->path, __VA_ARGS__)

static void skip_line(field_file *self) {
    for (int next = 0; next != '\n' && next != EOF;)
        next = getc_unlocked(self->stream);
}

static bool separates(int next) {
    return next == ',' || next == ' ' || (next >= '\t' && next <= '\r');
}

static const char *next_word(field_file *self) {
    int next = getc_unlocked(self->stream), length = 0;
    while (separates(next))
        next = getc_unlocked(self->stream);
    for (; next != EOF && !separates(next) && length < WORD_BYTES - 1; next = getc_unlocked(self->stream))
        self->word[length++] = (char)(next > ' ' && next <= '~' ? next : '?');
    if (length == WORD_BYTES - 1)
        self->word[length - 1] = '?';
    (void)ungetc(next, self->stream);
    self->word[length] = '\0';
    return self->word;
}

static bool word_is(const field_file *self, const char *word) {
    return strcasecmp_l(self->word, word, asz_c_locale()) == 0;
}

static asz_status ends_early(const field_file *self) {
    return REFUSE(self, "it ends before the grid's %" PRId64 " points have their values",
                  asz_mx_volume(self->scene->whole));
}

static asz_status next_number(field_file *self, double *number) {
    char *end = NULL;
    *number = asz_decimal_strtod(next_word(self), &end);
    if (self->word[0] == '\0')
        return ends_early(self);
    return *end == '\0' ? ASZ_OK : REFUSE(self, "'%s' is not a number", self->word);
}

static asz_status next_big_endian(field_file *self, double *number) {
    uint64_t bits = 0;
    for (int i = 0; i < self->number_bytes; i++) {
        const int byte = getc_unlocked(self->stream);
        if (byte == EOF)
            return ends_early(self);
        bits = bits << 8 | (unsigned)byte;
    }
    float single;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    memcpy(number, &bits, sizeof bits);
    if (self->number_bytes == sizeof single)
        *number = single;
    return ASZ_OK;
}

/* The three numbers after a keyword must be the grid's, but for a spacing that no two points have. */
static asz_status check_geometry(field_file *self) {
    const bool counts = word_is(self, "DIMENSIONS"), origin = word_is(self, "ORIGIN");
    for (int axis = 0; axis < 3; axis++) {
        const asz_mx_axis *along = &self->scene->axes[axis];
        const double wanted = counts ? along->points : (origin ? asz_mx_position(along, 0) : along->spacing);
        const double slack = counts ? 0 : 1e-5 * fmax(fabs(wanted), along->spacing);
        double found;
        ASZ_TRY(next_number(self, &found));
        if (!(fabs(found - wanted) <= slack) && (counts || along->points > 1))
            return REFUSE(self, "its %s along %c is %g, but the grid's is %g",
                          counts ? "number of points" : (origin ? "origin" : "spacing"), "xyz"[axis], found,
                          wanted);
    }
    return ASZ_OK;
}

/* From the word SCALARS or VECTORS up to the values. */
static asz_status read_array_header(field_file *self, bool binary) {
    const bool scalars = word_is(self, "SCALARS");
    next_word(self);
    next_word(self);
    if (!word_is(self, "double") && !word_is(self, "float"))
        return REFUSE(self, "its values are of the type '%s', and not double or float", self->word);
    self->number_bytes = binary ? (int)(word_is(self, "double") ? sizeof(double) : sizeof(float)) : 0;
    self->components = scalars ? 1 : 3;
    if (scalars) {
        next_word(self);
        self->components = word_is(self, "3") ? 3 : 1;
        if (word_is(self, "1") || word_is(self, "3"))
            next_word(self);
        if (!word_is(self, "LOOKUP_TABLE"))
            return REFUSE(self, "its SCALARS need 1 or 3 components and a LOOKUP_TABLE, not '%s'",
                          self->word);
    }
    skip_line(self);
    return ASZ_OK;
}

static asz_status read_vtk_header(field_file *self) {
    skip_line(self);
    skip_line(self);
    const bool binary = strcasecmp_l(next_word(self), "BINARY", asz_c_locale()) == 0;
    next_word(self);
    if (strcasecmp_l(next_word(self), "STRUCTURED_POINTS", asz_c_locale()) != 0)
        return REFUSE(self, "its DATASET is '%s', and not STRUCTURED_POINTS", self->word);
    bool counted = false;
    for (next_word(self); !word_is(self, "POINT_DATA") || !counted; next_word(self)) {
        counted |= word_is(self, "DIMENSIONS");
        if (!word_is(self, "DIMENSIONS") && !word_is(self, "ORIGIN") && !word_is(self, "SPACING"))
            return REFUSE(self, "it has '%s' where DIMENSIONS, ORIGIN, SPACING and then POINT_DATA belong",
                          self->word);
        ASZ_TRY(check_geometry(self));
    }
    skip_line(self);
    next_word(self);
    if (!word_is(self, "SCALARS") && !word_is(self, "VECTORS"))
        return REFUSE(self, "it has '%s' where SCALARS or VECTORS belongs", self->word);
    return read_array_header(self, binary);
}

static asz_status read_values(field_file *self, int axis, double *values) {
    const int *sides = self->scene->whole.end;
    int at[3] = {0};
    for (int64_t point = 0; point < asz_mx_volume(self->scene->whole); point++) {
        double numbers[3] = {0};
        for (int c = 0; c < self->components; c++)
            ASZ_TRY((self->number_bytes > 0 ? next_big_endian : next_number)(self, &numbers[c]));
        const double value = numbers[self->components > 1 ? axis : 0];
        if (!isfinite(value))
            return REFUSE(self, "the value of point %" PRId64 " is not finite", point + 1);
        if (asz_mx_holds(&self->kept, at[0], at[1], at[2]))
            *values++ = value;
        for (int d = 0; d < 3 && ++at[d] == sides[d]; d++)
            at[d] = 0;
        if (point % VALUES_BETWEEN_CHECKS == 0)
            ASZ_TRY(asz_pool_check(NULL));
    }
    return ASZ_OK;
}

static asz_status read_file(field_file *self, int axis, double *values) {
    static const char vtk[] = "# vtk";
    char start[ASZ_TEXT_MARK_BYTES + sizeof vtk] = "";
    (void)!fread(start, 1, sizeof start - 1, self->stream);
    const char *content = asz_text_skip_mark(start);
    if (ferror(self->stream) || fseek(self->stream, content - start, SEEK_SET) != 0)
        return REFUSE(self, "%s", strerror(errno));
    if (strncmp(content, vtk, strlen(vtk)) == 0) {
        ASZ_TRY(read_vtk_header(self));
        return read_values(self, axis, values);
    }
    const char *suffix = strrchr(self->path, '.');
    if (suffix == NULL || strcasecmp_l(suffix, ".csv", asz_c_locale()) != 0)
        return REFUSE(self, "%s",
                      "an initial field must be in a legacy VTK file or a .csv file; obf, NetCDF and other "
                      "formats are not supported");
    ASZ_TRY(read_values(self, axis, values));
    if (next_word(self)[0] != '\0')
        return REFUSE(self, "it has more values than the grid's %" PRId64 " points",
                      asz_mx_volume(self->scene->whole));
    return ASZ_OK;
}

asz_status asz_mx_field_file_read(const char *path, const asz_mx_scene *scene, int axis, asz_mx_box box,
                                  double *values) {
    field_file self = {path, scene, fopen(path, "rbe"), .components = 1, .kept = box};
    if (self.stream == NULL)
        return REFUSE(&self, "%s", strerror(errno));
    const asz_status status = read_file(&self, axis, values);
    (void)fclose(self.stream);
    return status;
}
