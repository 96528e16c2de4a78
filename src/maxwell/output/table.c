#include "maxwell/output/table.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/observer.h"
#include "maxwell/output/files.h"
#include "maxwell/output/numbers.h"

static asz_status fail_to_write(const asz_mx_table *table) {
    return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot write: %m", table->path);
}

static asz_status fail_to_read(const asz_mx_table *table) {
    return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot read: %m", table->path);
}

/* How many of its characters the file starts with. */
static size_t read_header(FILE *stream, const char *header) {
    size_t matched = 0;
    while (header[matched] != '\0' && getc_unlocked(stream) == (unsigned char)header[matched])
        matched++;
    return matched;
}

/* Adds the bytes of the whole rows that stay, and gives the step after the last of them. */
static asz_status read_rows(const asz_mx_table *table, off_t *bytes, int64_t *next_step) {
    char *line = NULL;
    size_t room = 0;
    ssize_t length = 0;
    while ((length = getline(&line, &room, table->stream)) > 0 && line[length - 1] == '\n') {
        char *end = NULL;
        const int64_t step = strtoll(line, &end, 10);
        const bool is_row = end != line; /* and not a user's remark */
        if (is_row && step >= table->next_step)
            break;
        *next_step = is_row ? step + 1 : *next_step;
        *bytes += length;
    }
    /* A lack of memory marks neither an error nor the end. */
    const asz_status status = length < 0 && !feof(table->stream) ? fail_to_read(table) : ASZ_OK;
    free(line);
    return status;
}

static asz_status find_kept_bytes(const asz_mx_table *table, const char *header, const asz_observer *observer,
                                  off_t *bytes) {
    int64_t next_step = 0;
    if (read_header(table->stream, header) == strlen(header)) {
        *bytes = (off_t)strlen(header);
        ASZ_TRY(read_rows(table, bytes, &next_step));
    } else if (!feof(table->stream) && !ferror(table->stream)) {
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "%s: cannot add to this series, whose header is not this input's; move the file "
                        "away, or set FromScratch = yes",
                        table->path);
    }
    if (ferror(table->stream))
        return fail_to_read(table);
    if (next_step < table->next_step)
        asz_warn(observer,
                 "%s will lack the steps from %" PRId64 " to %" PRId64 ", which came before the restart",
                 table->path, next_step, table->next_step - 1);
    return ASZ_OK;
}

asz_status asz_mx_table_open(asz_mx_table *table, const char *header, int64_t next_step,
                             const asz_observer *observer) {
    ASZ_TRY(asz_mx_make_folders_for(table->path));
    table->next_step = next_step;
    table->stream = fopen(table->path, "a+e");
    if (table->stream == NULL)
        return fail_to_write(table);
    rewind(table->stream);
    off_t kept = 0;
    if (next_step > 0)
        ASZ_TRY(find_kept_bytes(table, header, observer, &kept));
    if (ftruncate(fileno(table->stream), kept) != 0)
        return fail_to_write(table);
    asz_text_add(&table->rows, "%s", kept == 0 ? header : "");
    return asz_mx_table_flush(table, false);
}

/* A row that is cut would read as another number, so a failure takes back what was added. */
static asz_status write_rows(asz_mx_table *table) {
    if (table->rows.failed)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory for its rows", table->path);
    const int file = fileno(table->stream);
    const size_t bytes = table->rows.size;
    table->rows.size = 0;
    for (size_t done = 0; done < bytes;) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(file, table->rows.written + done, bytes - done));
        if (written <= 0) {
            const asz_status status = fail_to_write(table);
            if (done > 0 && ftruncate(file, lseek(file, 0, SEEK_END) - (off_t)done) != 0)
                asz_set_message("%s, and its last row is cut", asz_error_message());
            return status;
        }
        done += (size_t)written;
    }
    return ASZ_OK;
}

void asz_mx_table_close(asz_mx_table *table) {
    if (table->stream != NULL) {
        asz_failure earlier = {0};
        asz_failure_keep(&earlier, ASZ_IO_ERROR); /* for its message, which a failure here must not replace */
        (void)write_rows(table);
        (void)asz_failure_raise(&earlier);
        (void)fclose(table->stream);
    }
    free(table->rows.written);
    free(table->path);
    *table = (asz_mx_table){0};
}

static void add_number(asz_text *rows, double value) {
    char text[ASZ_MX_SERIES_WIDTH + 1];
    asz_text_add_bytes(rows, text, (size_t)(asz_mx_put_series_number(text, value) - text));
}

asz_status asz_mx_table_add(asz_mx_table *table, int64_t step, double time, const double *values,
                            int64_t count, int64_t stride) {
    if (step < table->next_step)
        return ASZ_OK;
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(values[i * stride]))
            return ASZ_FAIL(ASZ_BAD_INPUT,
                            "the fields are not finite at step %" PRId64 " (column %" PRId64
                            " of %s): a source or an initial field is undefined or too large there, or the "
                            "fields grew without bound",
                            step, i + 3, table->path);
    asz_text_add(&table->rows, "%8" PRId64, step);
    add_number(&table->rows, time);
    for (int64_t i = 0; i < count; i++)
        add_number(&table->rows, values[i * stride]);
    asz_text_add_bytes(&table->rows, "\n", 1);
    table->next_step = step + 1;
    return table->rows.size < BUFSIZ && !table->rows.failed ? ASZ_OK : write_rows(table);
}

asz_status asz_mx_table_flush(asz_mx_table *table, bool durable) {
    if (table->stream == NULL)
        return ASZ_OK;
    ASZ_TRY(write_rows(table));
    return durable && fdatasync(fileno(table->stream)) != 0 && errno != EINVAL ? fail_to_write(table)
                                                                               : ASZ_OK;
}
