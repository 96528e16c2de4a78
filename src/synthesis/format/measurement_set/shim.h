/* casacore's tables for C. The shim is a plug-in, so that only a job with a Measurement Set loads casacore.
 */
#ifndef ASZ_SYNTHESIS_FORMAT_MEASUREMENT_SET_SHIM_H
#define ASZ_SYNTHESIS_FORMAT_MEASUREMENT_SET_SHIM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct asz_table asz_table;

typedef enum { ASZ_CELL_BOOL, ASZ_CELL_INT, ASZ_CELL_FLOAT, ASZ_CELL_DOUBLE, ASZ_CELL_COMPLEX } asz_cell_type;

typedef struct {
    int64_t first, count, stride;
} asz_row_run;

/* Cells of one shape, which are [rows][length][width] in memory. */
typedef struct {
    const char *column;
    asz_cell_type type;
    const asz_row_run *runs;
    int64_t run_count;
    int axes; /* of a cell: 0, 1 (the width) or 2 */
    int64_t width, length;
    int64_t first, whole_length; /* along the second axis */
} asz_cells;

typedef struct {
    bool exists, stored; /* the cells of a virtual column are worked out, perhaps from other tables */
    char manager[64], file[64];
} asz_column_facts;

enum { ASZ_TABLE_TEXT_BYTES = 1024 };
typedef char asz_table_text[ASZ_TABLE_TEXT_BYTES];

/* A call returns null, or a message that lasts until the thread's next call. A table serves one thread at a
 * time, and casacore makes all that are open under one path the same. */
typedef struct {
    /* It takes no lock, and changes no file. */
    const char *(*open)(const char *path, asz_table **table);
    const char *(*open_subtable)(asz_table *parent, const char *name, asz_table **table);
    /* For writing. Closing it removes its folder, and writes nothing more. */
    const char *(*open_scratch)(const char *path, asz_table **table);
    void (*close)(asz_table *table);

    /* Loads the index of every storage manager, which fails if a file has lost its end. */
    const char *(*load_managers)(asz_table *table);
    const char *(*rows)(asz_table *table, int64_t *rows);
    const char *(*column)(asz_table *table, const char *column, asz_column_facts *facts);
    /* Those of complex cells, with commas between. */
    const char *(*complex_columns)(asz_table *table, asz_table_text names);
    const char *(*has_empty_cells)(asz_table *table, const char *column, bool *has);
    /* The width and the length, which are 0 if the cell is empty. */
    const char *(*shape)(asz_table *table, const char *column, int64_t row, int64_t shape[2]);
    const char *(*text)(asz_table *table, const char *column, int64_t row, asz_table_text text);
    /* The name of a direction's frame, or its standard code if the table has no names, and its unit. */
    const char *(*frame)(asz_table *table, const char *column, int64_t row, asz_table_text frame,
                         asz_table_text unit);
    const char *(*get)(asz_table *table, const asz_cells *cells, void *data);

    /* Tiled, complex and zero, with the shapes of `like`. */
    const char *(*add_column)(asz_table *table, const char *column, const char *like);
    /* Complex cells. Any that was empty is zero in its other channels. */
    const char *(*put)(asz_table *table, const asz_cells *cells, const void *data);
    /* It writes the description too. */
    const char *(*flush)(asz_table *table);
    const char *(*flush_tiles)(asz_table *table, const char *column); /* if it has any */
} asz_casacore_shim;

/* The plug-in's one symbol. Its number changes with anything above. */
#define ASZ_CASACORE_SHIM asz_casacore_shim_3

#endif
