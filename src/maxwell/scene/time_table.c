/* The file of a tdf_from_file: lines of a time, a value and perhaps an imaginary part. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/decimal.h"
#include "base/sizes.h"
#include "base/text.h"
#include "maxwell/scene/subjects.h"

enum { LINE_BYTES = 4096, MOST_MIB = 256 };
static const char blanks[] = " \t\r";

typedef struct {
    FILE *stream;
    asz_inp_place place;
    double *times, *values; /* null while the rows are counted */
    int64_t count, room;
} table_file;

/* A line ends with LF, CRLF or CR. Its comment is left out. */
static asz_status read_line(table_file *file, char line[LINE_BYTES], bool *last) {
    int length = 0, byte = 0;
    bool comment = false;
    file->place.line++;
    file->place.column = 1;
    while ((byte = getc(file->stream)) != EOF && byte != '\n' && byte != '\r') {
        comment |= byte == '#';
        if (byte == '\0' || length == LINE_BYTES - 1)
            return ASZ_INP_FAIL(file->place, "this is no line of a table in plain text");
        if (!comment)
            line[length++] = (char)byte;
    }
    line[length] = '\0';
    if (byte == '\r' && (byte = getc(file->stream)) != '\n' && byte != EOF)
        (void)ungetc(byte, file->stream);
    *last = byte == EOF;
    if (ferror(file->stream))
        return ASZ_FAIL(ASZ_IO_ERROR, "cannot read %s: %s", file->place.file, strerror(errno));
    return ASZ_OK;
}

static asz_status read_numbers(table_file *file, char *line, double numbers[3], int *count) {
    char *rest = NULL, *start = file->place.line == 1 ? asz_text_skip_mark(line) : line;
    for (char *word = strtok_r(start, blanks, &rest); word != NULL; word = strtok_r(NULL, blanks, &rest)) {
        file->place.column = (int)(word - start) + 1;
        char *end = NULL;
        const double number = asz_decimal_fortran_strtod(word, &end);
        if (*end != '\0' || !isfinite(number))
            return ASZ_INP_FAIL(file->place, "expected a finite number with a decimal point, between blanks");
        if (*count == 3)
            return ASZ_INP_FAIL(file->place, "a line has a time, a value and at most an imaginary part");
        numbers[(*count)++] = number;
    }
    return ASZ_OK;
}

static asz_status read_rows(table_file *file) {
    file->count = file->place.line = 0;
    double before = -INFINITY;
    for (bool last = false; !last;) {
        char line[LINE_BYTES];
        double numbers[3] = {0};
        int count = 0;
        ASZ_TRY(read_line(file, line, &last));
        ASZ_TRY(read_numbers(file, line, numbers, &count));
        if (count == 0)
            continue;
        if (count == 1)
            return ASZ_INP_FAIL(file->place, "a line needs a time and a value");
        if (numbers[2] != 0)
            return ASZ_INP_FAIL(file->place, "a function with an imaginary part is not supported");
        if (numbers[0] <= before)
            return ASZ_INP_FAIL(file->place, "the times must rise, but %g follows %g", numbers[0], before);
        before = numbers[0];
        if (file->count < file->room) {
            file->times[file->count] = numbers[0];
            file->values[file->count] = numbers[1];
        }
        file->count++;
    }
    return file->count < 2 ? ASZ_INP_FAIL(file->place, "a table needs at least two rows") : ASZ_OK;
}

static void read_file(const asz_mx_reader *reader, table_file *file, asz_mx_time_function *function) {
    asz_failure_keep(reader->failure, read_rows(file));
    function->times = file->times = asz_mx_reserve(reader, file->count, sizeof(double));
    function->values = file->values = asz_mx_reserve(reader, file->count, sizeof(double));
    if (asz_mx_failed(reader))
        return;
    file->room = file->count;
    if (fseek(file->stream, 0, SEEK_SET) != 0 ||
        (asz_failure_keep(reader->failure, read_rows(file)) == ASZ_OK && file->count != file->room))
        asz_mx_refuse(reader, file->place, "the file changed while it was read");
    function->count = file->room;
}

void asz_mx_read_time_table(asz_mx_item name, asz_mx_time_function *function) {
    table_file file = {.place.file = asz_mx_file(name)};
    struct stat about;
    if (asz_mx_failed(name.reader))
        return;
    if (stat(file.place.file, &about) != 0 || !S_ISREG(about.st_mode) || about.st_size > MOST_MIB * ASZ_MIB) {
        asz_mx_refuse_item(name, "must be a plain file of at most %d MiB", MOST_MIB);
        return;
    }
    file.stream = fopen(file.place.file, "rbe");
    if (file.stream == NULL)
        asz_mx_refuse_item(name, "cannot be read: %s", strerror(errno));
    else {
        read_file(name.reader, &file, function);
        (void)fclose(file.stream);
    }
}
