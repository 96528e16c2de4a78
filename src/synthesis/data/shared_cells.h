/* Cells to which several ranks' samples add. Each rank turns one stripe of them into factors. */
#ifndef ASZ_SYNTHESIS_DATA_SHARED_CELLS_H
#define ASZ_SYNTHESIS_DATA_SHARED_CELLS_H

#include "synthesis/data/cells.h"

/* For a cell whose factor is needed although the rank has added no weight to it. */
static inline void asz_uv_cell_claim(double *cell) {
    *cell = *cell > 0 ? *cell : -0.0;
}

/* All of `ranks` call it. Each gets the factors only of the cells that it has added to or claimed. */
asz_status asz_shared_cells_to_factors(asz_setting *setting, asz_ranks *ranks, const asz_uv_cells *cells);

#endif
