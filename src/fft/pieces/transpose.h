/* Transposing a row-major matrix of any shape in place, a few of its rows or columns at a time. */
#ifndef ASZ_FFT_PIECES_TRANSPOSE_H
#define ASZ_FFT_PIECES_TRANSPOSE_H

#include "base/pool.h"
#include "fft/pieces/view.h"

/* The scratch memory to give it, which is more than `spare` only if it cannot do with less. */
int64_t asz_transpose_bytes(int64_t rows, int64_t columns, int64_t element_bytes, int threads, int64_t spare);

asz_status asz_transpose_line(asz_pool *pool, const asz_view *line, int64_t rows, int64_t columns,
                              char *scratch, int64_t scratch_bytes);

/* One pass and not three, where `columns` is a multiple of `rows`: it transposes each square by itself.
 * Column j then becomes row `asz_row_after_squares` of the transposed matrix. */
asz_status asz_transpose_squares(asz_pool *pool, const asz_view *line, int64_t rows, int64_t columns,
                                 char *scratch, int64_t scratch_bytes);

static inline int64_t asz_row_after_squares(int64_t rows, int64_t columns, int64_t column) {
    return column % rows * (columns / rows) + column / rows;
}

#endif
