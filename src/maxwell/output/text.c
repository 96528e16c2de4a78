/* Lines and planes as text. Rows have one width, so each thread knows where its own belong. */
#include <string.h>

#include "base/error.h"
#include "maxwell/output/dump.h"
#include "maxwell/output/numbers.h"
#include "maxwell/output/pieces.h"

enum { ROWS_IN_ITEM = 1024 };

/* A block is the rows that share their first coordinate. On a line it is one row. */
typedef struct {
    const asz_mx_source *source;
    bool is_plane;
    int outer, inner; /* the axes of the first and the second coordinate */
    int numbers;      /* in a value */
    int64_t rows_in_block, row_bytes, block_bytes;
    asz_mx_box piece; /* of whole blocks */
    int component;
    asz_memory values, text;
} sheet;

static asz_status format_rows(void *shared, int64_t item, int worker) {
    (void)worker;
    const sheet *self = shared;
    const asz_mx_axis *axes = self->source->solver->scene->axes;
    const int64_t rows = asz_mx_volume(self->piece), blocks = asz_mx_side(self->piece, self->outer);
    const double *values = (double *)self->values.data + self->component * rows * self->numbers;
    for (int64_t row = item * ROWS_IN_ITEM; row < asz_min(rows, (item + 1) * ROWS_IN_ITEM); row++) {
        const int block = (int)(row / self->rows_in_block), within = (int)(row % self->rows_in_block);
        char *at =
            (char *)self->text.data + block * self->block_bytes + within * self->row_bytes + self->is_plane;
        if (self->is_plane && within == 0)
            at[-1] = '\n';
        at = asz_mx_put_dump_number(
            at, asz_mx_position(&axes[self->outer], self->piece.first[self->outer] + block));
        if (self->is_plane)
            at = asz_mx_put_dump_number(
                at, asz_mx_position(&axes[self->inner], self->piece.first[self->inner] + within));
        for (int i = 0; i < self->numbers; i++)
            at = asz_mx_put_dump_number(at, values[(within * blocks + block) * self->numbers + i]);
        *at = '\n';
    }
    return ASZ_OK;
}

static asz_status add_piece(sheet *self, asz_mx_files *files) {
    const asz_mx_source *source = self->source;
    asz_pool *pool = asz_context_pool(source->solver->context);
    ASZ_TRY(asz_mx_make_room(source->solver, self->piece, (int64_t)source->components * self->numbers,
                             &self->values));
    ASZ_TRY(asz_mx_make_room(source->solver, self->piece, asz_ceil_div(self->row_bytes + 1, sizeof(double)),
                             &self->text));
    ASZ_TRY(source->read(source->user, self->piece, self->values.data));
    for (self->component = 0; self->component < source->components && !files->absent; self->component++) {
        ASZ_TRY(asz_parallel_for_all(pool, asz_ceil_div(asz_mx_volume(self->piece), ROWS_IN_ITEM),
                                     asz_pool_threads(pool), format_rows, self));
        ASZ_TRY(asz_mx_files_add(files, self->component, self->text.data,
                                 asz_mx_side(self->piece, self->outer) * self->block_bytes));
    }
    return ASZ_OK;
}

/* Octopus has an empty line for each point by which its grid reaches past the box. */
static asz_status add_margins(const sheet *self, bool with_header, asz_mx_files *files) {
    const int64_t empty_lines = self->is_plane ? asz_max(self->source->solver->scene->half_width, 2) : 0;
    for (int c = 0; c < self->source->components; c++) {
        asz_text text;
        asz_text_open(&text);
        if (with_header) {
            asz_text_add(&text, "#%*c", ASZ_MX_DUMP_WIDTH - 1, 'x' + self->outer);
            if (self->is_plane)
                asz_text_add(&text, "%*c", ASZ_MX_DUMP_WIDTH, 'x' + self->inner);
            asz_text_add(&text, "%*s%*s\n", ASZ_MX_DUMP_WIDTH, "Re", ASZ_MX_DUMP_WIDTH, "Im");
        }
        for (int i = 0; i < empty_lines; i++)
            asz_text_add(&text, "\n");
        ASZ_TRY(asz_mx_files_add_text(files, c, &text));
    }
    return ASZ_OK;
}

static asz_status add_all(sheet *self, asz_mx_box box, asz_mx_files *files) {
    const int blocks = (int)asz_ceil_div(ASZ_MX_PIECE_POINTS, self->rows_in_block);
    ASZ_TRY(add_margins(self, true, files));
    self->piece = box;
    for (int first = box.first[self->outer]; first < box.end[self->outer]; first += blocks) {
        self->piece.first[self->outer] = first;
        self->piece.end[self->outer] = (int)asz_min(first + blocks, box.end[self->outer]);
        ASZ_TRY(add_piece(self, files));
    }
    return add_margins(self, false, files);
}

asz_status asz_mx_add_text(const asz_mx_source *source, asz_mx_box box, bool is_plane, int axis,
                           asz_mx_files *files) {
    sheet self = {.source = source,
                  .is_plane = is_plane,
                  .outer = is_plane ? axis == 0 : axis,
                  .inner = axis == 2 ? 1 : 2,
                  .numbers = source->is_complex ? 2 : 1};
    self.rows_in_block = is_plane ? box.end[self.inner] - box.first[self.inner] : 1;
    self.row_bytes = (1 + is_plane + self.numbers) * ASZ_MX_DUMP_WIDTH + 1;
    self.block_bytes = self.rows_in_block * self.row_bytes + is_plane;
    const asz_status status = add_all(&self, box, files);
    asz_host_free(&self.values);
    asz_host_free(&self.text);
    return status;
}
