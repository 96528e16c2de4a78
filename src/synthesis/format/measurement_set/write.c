#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "synthesis/format/measurement_set/draft.h"
#include "synthesis/format/measurement_set/set.h"

static const char MODEL[] = "MODEL_DATA";

typedef struct {
    asz_vis_writer writer;
    const asz_measurement_set *set;
    asz_set_draft draft;
    asz_table *table;
    bool added;
} set_writer;

static asz_status check(const set_writer *w, const char *message) {
    if (message != NULL) /* casacore explains a short write with a stale errno */
        ASZ_TRY(asz_set_draft_check_room(&w->draft));
    const asz_status status = asz_set_check(w->set, "write MODEL_DATA", message);
    return status == ASZ_BAD_INPUT ? ASZ_IO_ERROR : status;
}

static asz_status write_run(const set_writer *w, const asz_vis_rows *rows, int64_t first, int64_t count) {
    asz_row_list list = {0};
    asz_status status =
        asz_row_list_add_part(&list, &w->set->rows[rows->window], rows->first_row + first, count);
    if (status == ASZ_OK) {
        const asz_cells cells = asz_set_spectra(w->set, rows, &list, MODEL, ASZ_CELL_COMPLEX);
        status =
            check(w, w->set->shim->put(w->table, &cells, rows->values + first * cells.length * cells.width));
    }
    asz_row_list_free(&list);
    return status;
}

static asz_status write_rows(asz_vis_writer *writer, const asz_vis_rows *rows, const uint8_t *chosen) {
    for (int64_t first = 0, end = 0; first < rows->rows; first = ++end) {
        while (end < rows->rows && (chosen == NULL || chosen[end] != 0))
            end++;
        if (end > first)
            ASZ_TRY(write_run((set_writer *)writer, rows, first, end - first));
    }
    return ASZ_OK;
}

static asz_status flush(const set_writer *w) {
    ASZ_TRY(asz_set_draft_check_room(&w->draft));
    return check(w, w->set->shim->flush(w->table));
}

static asz_status commit(asz_vis_writer *writer) {
    const set_writer *w = (set_writer *)writer;
    ASZ_TRY(check(w, w->set->shim->flush_tiles(w->table, MODEL)));
    ASZ_TRY(flush(w));
    /* They would go on giving the old values. */
    asz_set_close_tables(w->set);
    return asz_set_draft_commit(&w->draft, w->added);
}

static void close_writer(asz_vis_writer *writer) {
    set_writer *w = (set_writer *)writer;
    asz_casacore_lock();
    w->set->shim->close(w->table);
    asz_casacore_unlock();
    asz_set_draft_close(&w->draft);
    free(w);
}

/* Gives the header of MODEL_DATA's manager if the draft needs a copy of its files, and otherwise null. */
static asz_status examine_model(const set_writer *w, asz_table *table, asz_column_facts *model,
                                const char **header) {
    *header = NULL;
    /* Once it may write, casacore fills a truncated file up with zeros. */
    ASZ_TRY(asz_set_check(w->set, "read its columns", w->set->shim->load_managers(table)));
    ASZ_TRY(check(w, w->set->shim->column(table, MODEL, model)));
    if (!model->exists)
        return ASZ_OK;
    if (!model->stored || strcmp(model->manager, "DyscoStMan") == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "%s: MODEL_DATA is kept by %s, which would not keep it exactly; remove the column",
                        w->set->file.path, model->manager);
    /* This manager, which other columns may share, overwrites cells safely, but does not fill empty ones so.
     */
    if (strcmp(model->manager, "StandardStMan") == 0) {
        bool empty;
        ASZ_TRY(check(w, w->set->shim->has_empty_cells(table, MODEL, &empty)));
        if (!empty)
            return ASZ_OK;
    }
    *header = model->file;
    return strstr(model->manager, "Tiled") != NULL ? ASZ_OK : asz_set_draft_check_alone(&w->draft);
}

/* From the set as it is now that it is locked. */
static asz_status fill_draft(set_writer *w) {
    asz_set_loan *loan;
    asz_column_facts model;
    const char *header;
    asz_set_close_tables(w->set);
    ASZ_TRY(asz_set_borrow(w->set, &loan));
    const asz_status status = examine_model(w, loan->table, &model, &header);
    asz_set_give_back(loan);
    ASZ_TRY(status);
    w->added = !model.exists;
    return asz_set_draft_fill(&w->draft, header);
}

static asz_status start(set_writer *w) {
    const asz_measurement_set *set = w->set;
    ASZ_TRY(asz_set_draft_open(set->file.path, set->folder, &w->draft));
    ASZ_TRY(fill_draft(w));
    asz_casacore_lock();
    const char *message = set->shim->open_scratch(w->draft.path, &w->table);
    asz_casacore_unlock();
    ASZ_TRY(check(w, message));
    if (!w->added)
        return ASZ_OK;
    ASZ_TRY(flush(w));
    ASZ_TRY(asz_set_draft_keep_description(&w->draft));
    return check(w, set->shim->add_column(w->table, MODEL, "FLAG"));
}

asz_status asz_set_open_writer(asz_vis_file *file, const char *out, const asz_pool *pool,
                               asz_vis_writer **writer) {
    (void)pool;
    *writer = NULL;
    const asz_measurement_set *set = (asz_measurement_set *)file;
    if (out != NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "%s is a Measurement Set, whose model goes into its own MODEL_DATA, not into %s",
                        file->path, out);
    if (!set->plain)
        return ASZ_FAIL(
            ASZ_BAD_INPUT,
            "cannot write MODEL_DATA in %s, which only refers to the rows of other sets; give those",
            file->path);
    set_writer *w = malloc(sizeof *w);
    if (w == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to write %s", file->path);
    *w = (set_writer){{write_rows, commit, close_writer}, set};
    const asz_status status = start(w);
    if (status == ASZ_OK)
        *writer = &w->writer;
    else
        close_writer(&w->writer);
    return status;
}
