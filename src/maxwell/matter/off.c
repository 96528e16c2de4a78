/* Reading the OFF format: a keyword, the counts, a line for each vertex, and a line for each face. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/decimal.h"
#include "base/text.h"
#include "maxwell/matter/mesh.h"

enum { WORD_BYTES = 128 };

/* Products of three coordinates must stay finite. */
static const double largest_coordinate = 1e30;

typedef struct {
    const char *path;
    FILE *file;
    int next; /* the character after the word; every kind of line end is '\n' */
    int64_t line;
    char word[WORD_BYTES]; /* empty at the end of a line */
} reader;

#define FAIL(self, format, ...)                                                                              \
    ASZ_FAIL(ASZ_BAD_INPUT, "%s:%" PRId64 ": " format, (self)->path, (self)->line, __VA_ARGS__)

static void advance(reader *self) {
    self->next = getc_unlocked(self->file);
    if (self->next != '\r')
        return;
    self->next = '\n';
    const int after = getc_unlocked(self->file);
    if (after != '\n')
        (void)ungetc(after, self->file);
}

static bool is_blank(int character) {
    return character == ' ' || character == '\t' || character == '\f' || character == '\v' ||
           character == '\x1a';
}

static bool ends_line(int character) {
    return character == '\n' || character == EOF;
}

static asz_status read_word(reader *self) {
    while (is_blank(self->next))
        advance(self);
    if (self->next == '#')
        while (!ends_line(self->next) && self->next != '\0')
            advance(self);
    int length = 0;
    for (; !ends_line(self->next) && !is_blank(self->next) && self->next != '#'; advance(self)) {
        if (self->next == '\0')
            return FAIL(self, "%s",
                        "this is binary or UTF-16; save the mesh as OFF in plain ASCII or UTF-8 text");
        if (length == WORD_BYTES - 1)
            return FAIL(self, "a word is longer than %d characters", length);
        self->word[length++] = (char)(self->next < ' ' ? '?' : self->next);
        if (length == ASZ_TEXT_MARK_BYTES && asz_text_skip_mark(self->word) != self->word)
            length = 0;
    }
    self->word[length] = '\0';
    return ferror(self->file) ? ASZ_FAIL(ASZ_IO_ERROR, "cannot read %s: %s", self->path, strerror(errno))
                              : ASZ_OK;
}

/* If the line has no word left, goes on to the next that has one. The word stays empty at the file's end. */
static asz_status skip_empty_lines(reader *self) {
    while (self->word[0] == '\0' && self->next != EOF) {
        if (self->next == '\n') {
            advance(self);
            self->line += self->next != EOF;
        }
        ASZ_TRY(read_word(self));
    }
    return ASZ_OK;
}

static asz_status take_number(reader *self, const char *what, double *number) {
    if (self->word[0] == '\0')
        return FAIL(self, "the line ends where %s should be", what);
    char *end;
    *number = asz_decimal_strtod(self->word, &end);
    if (*end == ',')
        return FAIL(self, "'%s' has a comma; numbers have a decimal point, and spaces between them",
                    self->word);
    if (*end != '\0' || !(fabs(*number) <= largest_coordinate))
        return FAIL(self, "expected %s, but found '%s'", what, self->word);
    return read_word(self);
}

static asz_status take_whole(reader *self, const char *what, int least, int most, int *whole) {
    double number;
    ASZ_TRY(take_number(self, what, &number));
    if (number != floor(number) || number < least || number > most)
        return FAIL(self, "%s must be a whole number from %d to %d, not %.15g", what, least, most, number);
    *whole = (int)number;
    return ASZ_OK;
}

/* Colours, normals and the count of edges mean nothing here. */
static asz_status finish_line(reader *self) {
    double ignored;
    while (self->word[0] != '\0')
        ASZ_TRY(take_number(self, "a number or the end of the line", &ignored));
    return skip_empty_lines(self);
}

/* The keyword is optional, its prefixes announce more columns, and the counts may follow with no space. */
static asz_status take_keyword(reader *self) {
    if (self->word[0] == '\0')
        return FAIL(self, "%s", "the file is empty, and should be a mesh in the OFF format");
    const char *keyword = self->word + strspn(self->word, "STCN");
    if (strncasecmp_l(keyword, "OFF", 3, asz_c_locale()) != 0)
        return self->word[strspn(self->word, "0123456789")] == '\0'
                   ? ASZ_OK
                   : FAIL(self,
                          "a mesh must be in the three-dimensional OFF format, which starts with 'OFF', not "
                          "'%s'",
                          self->word);
    memmove(self->word, keyword + 3, strlen(keyword + 3) + 1);
    ASZ_TRY(skip_empty_lines(self));
    if (strcmp(self->word, "BINARY") == 0)
        return FAIL(self, "%s", "binary OFF is not read; save the mesh as text");
    return ASZ_OK;
}

static asz_status need_line(const reader *self, const char *things, int found, int announced) {
    return self->word[0] != '\0'
               ? ASZ_OK
               : FAIL(self, "the file ends after %d of its %d %s", found, announced, things);
}

static asz_status take_vertex(reader *self, asz_mx_mesh *mesh) {
    asz_mx_vertex vertex;
    for (int axis = 0; axis < 3; axis++)
        ASZ_TRY(take_number(self, "a coordinate of a vertex", &vertex.at[axis]));
    ASZ_APPEND(mesh->vertices, vertex);
    return finish_line(self);
}

static asz_status take_face(reader *self, asz_mx_mesh *mesh) {
    asz_mx_face face = {.first = (int)mesh->corners.count, .line = self->line};
    ASZ_TRY(
        take_whole(self, "the number of a face's corners", 3, ASZ_MX_MOST_CORNERS - face.first, &face.count));
    for (int i = 0; i < face.count; i++) {
        int vertex;
        ASZ_TRY(take_whole(self, "the index of a vertex", 0, (int)mesh->vertices.count - 1, &vertex));
        ASZ_APPEND(mesh->corners, vertex);
    }
    ASZ_APPEND(mesh->faces, face);
    return finish_line(self);
}

static asz_status take_mesh(reader *self, asz_mx_mesh *mesh) {
    advance(self);
    ASZ_TRY(read_word(self));
    ASZ_TRY(skip_empty_lines(self));
    ASZ_TRY(take_keyword(self));
    int vertices, faces;
    ASZ_TRY(take_whole(self, "the number of vertices", 4, ASZ_MX_MOST_CORNERS, &vertices));
    ASZ_TRY(take_whole(self, "the number of faces", 4, ASZ_MX_MOST_CORNERS / 3, &faces));
    ASZ_TRY(finish_line(self));
    for (int i = 0; i < vertices; i++) {
        ASZ_TRY(need_line(self, "vertices", i, vertices));
        ASZ_TRY(take_vertex(self, mesh));
    }
    for (int i = 0; i < faces; i++) {
        ASZ_TRY(need_line(self, "faces", i, faces));
        ASZ_TRY(take_face(self, mesh));
    }
    if (self->word[0] != '\0')
        return FAIL(self, "there is more than the %d vertices and %d faces that the header counts", vertices,
                    faces);
    return asz_mx_mesh_check(self->path, mesh);
}

asz_status asz_mx_mesh_read(const char *path, asz_mx_mesh *mesh) {
    *mesh = (asz_mx_mesh){0};
    reader self = {.path = path, .file = fopen(path, "rbe"), .line = 1};
    if (self.file == NULL)
        return ASZ_FAIL(ASZ_IO_ERROR, "cannot open %s: %s", path, strerror(errno));
    const asz_status status = take_mesh(&self, mesh);
    (void)fclose(self.file);
    return status;
}

void asz_mx_mesh_free(asz_mx_mesh *mesh) {
    free(mesh->vertices.items);
    free(mesh->faces.items);
    free(mesh->corners.items);
    *mesh = (asz_mx_mesh){0};
}
