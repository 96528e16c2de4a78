/* A file with a row for each step, which grows as the run goes on, and only by whole rows. */
#ifndef ASZ_MAXWELL_OUTPUT_TABLE_H
#define ASZ_MAXWELL_OUTPUT_TABLE_H

#include "base/text.h"

/* Zeroed but for the path, which it frees. One that did not open may be closed. */
typedef struct {
    char *path;
    FILE *stream;  /* is only read; its descriptor takes the rows */
    asz_text rows; /* that are yet to be written */
    int64_t next_step;
} asz_mx_table;

/* Keeps the file's rows before `next_step`, and ignores those steps if they come again. */
asz_status asz_mx_table_open(asz_mx_table *table, const char *header, int64_t next_step,
                             const asz_observer *observer);
void asz_mx_table_close(asz_mx_table *table);

/* Refuses values that are not finite. */
asz_status asz_mx_table_add(asz_mx_table *table, int64_t step, double time, const double *values,
                            int64_t count, int64_t stride);

/* Shows the rows to other programs, and if `durable` waits for the disk. */
asz_status asz_mx_table_flush(asz_mx_table *table, bool durable);

#endif
