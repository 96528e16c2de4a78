/* The half of the uv plane with v >= 0, in WSClean's cells. They hold first the samples' summed weights, and
 * then the factors on those weights. */
#ifndef ASZ_SYNTHESIS_DATA_CELLS_H
#define ASZ_SYNTHESIS_DATA_CELLS_H

#include "synthesis/setting.h"

/* Cell (x, y) starts at u = (x - width / 2) / per_u and v = (first_row + y) / per_v, in wavelengths. */
typedef struct {
    int64_t width, height, first_row;
    double per_u, per_v;
    double *values; /* [height][width] */
    asz_memory memory;
} asz_uv_cells;

/* Zeroed, and only as many as samples up to `longest_uv` need. */
asz_status asz_uv_cells_open(asz_setting *setting, double longest_uv, asz_uv_cells *cells);

/* Zeroed, and like some rows of `all`. */
asz_status asz_uv_cells_open_rows(asz_setting *setting, const asz_uv_cells *all, int64_t first, int64_t end,
                                  asz_uv_cells *cells);
void asz_uv_cells_close(asz_uv_cells *cells);

/* How many cells the rank filter reads to either side. */
int64_t asz_rank_filter_reach(const asz_weighting *weighting);

/* Applies the scheme, the rank filter and the taper. The `counted` rows of all `ranks` make up the plane. */
asz_status asz_uv_cells_to_factors(asz_setting *setting, const asz_uv_cells *cells, asz_ranks *ranks,
                                   asz_index_range counted);

#endif
