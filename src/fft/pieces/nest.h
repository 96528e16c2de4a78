/* How one side of a piece, which is packed in a buffer, lies behind a view. */
#ifndef ASZ_FFT_PIECES_NEST_H
#define ASZ_FFT_PIECES_NEST_H

#include "fft/pieces/view.h"

typedef struct {
    int64_t count;
    asz_place step;
} asz_nest_loop;

/* All pieces of a trip have one shape. The last along the dimension that is cut may be partly empty. */
typedef struct {
    int64_t elements;
    int cut;          /* that dimension's loop, or -1 */
    int64_t cut_unit; /* the loop's turns for each element of the dimension */
    int loop_count;
    asz_nest_loop loops[ASZ_MOST_DIMENSIONS]; /* the innermost first */
} asz_nest;

void asz_nest_begin(asz_nest *nest);

/* Adds a loop around the others. */
void asz_nest_add(asz_nest *nest, asz_nest_loop loop, bool cut);

/* One side of one piece. */
typedef struct {
    const asz_nest *nest;
    const asz_view *view;
    asz_way way;
    asz_place origin;
    int64_t filled; /* elements of the dimension that is cut */
} asz_piece;

static inline int64_t asz_piece_bytes(const asz_piece *piece) {
    return piece->nest->elements * asz_view_bytes(piece->view);
}

/* Moves `bytes` of the packed piece, from byte `first` on, which `buffer` holds. What is empty reads as 0. */
void asz_piece_move(const asz_piece *piece, int64_t first, int64_t bytes, char *buffer);

#endif
