/* The one place where an imager's sizes are worked out. Toward the image, a driver does this with it:
 *
 *  1. A sample at frequency f has offsets d = f per_hz - middle from its subgrid. It is mirrored if its run
 * is, and multiplied by exp(2 pi i f asz_shift_per_hz) and by asz_term_weight(term, d[W]).
 *  2. A parcel sums its samples times E[Y][j] E[X][i] in the directions (j, i) of the nodes, where
 *     E[axis][i] = exp(2 pi i (d[axis] node_turns[axis][i] + d[W] node_bend[axis][i])).
 *  3. That goes through the A-terms to Pauli factors, is multiplied by the screen of the slab and the term,
 *     and is added up over the subgrid's parcels and its layer's terms.
 *  4. cell(y, x) += sum over j and i of weight[Y][y][j] weight[X][x][i] node(j, i).
 *  5. A layer is transformed with the sign +, unscaled. A pixel is at its offset modulo the grid.
 *  6. pixel += correction[Y] correction[X] Re(that exp(2 pi i (w depth + rest_w (depth - bend[Y] -
 * bend[X])))), divided by n if that was asked for. Pixels beyond the horizon are zero, unless neither n nor w
 * is used.
 *
 * The other way is the adjoint. */
#ifndef ASZ_IMAGE_PLAN_H
#define ASZ_IMAGE_PLAN_H

#include "base/budget.h"
#include "base/pool.h"
#include "fft/fft.h"
#include "image/commons.h"
#include "image/math/placing.h"
#include "image/math/sky.h"
#include "image/problem.h"
#include "ranks/ranks.h"

/* The first two are single precision with step 2 on tensor cores, as that many half-precision products. */
typedef enum { ASZ_TWO_HALVES = 1, ASZ_THREE_HALVES, ASZ_SINGLES, ASZ_DOUBLES } asz_arithmetic;

/* What the planner needs to know of the device. The budget is not among it, and so changes only rounding. */
typedef struct {
    bool gpu, tensor_cores;
    int workers;       /* threads, or multiprocessors */
    int vector_bytes;  /* of a CPU; 0 counts as 32 */
    int most_nodes[2]; /* by asz_precision, for the problem's correlations and planes */
    asz_ranks *ranks;  /* as in the commons */
} asz_image_machine;

/* The choices. In a wish, which only tests and benchmarks make, zero leaves a field to the planner. */
typedef struct {
    asz_arithmetic arithmetic;
    int nodes;
    int64_t grid[2]; /* multiples of ASZ_TILE_SIDE */
    int step[2];     /* cells from one subgrid to the next */

    /* Slab k holds w from lowest_w + k slab_w, after mirroring has made it positive. Without w there is one
     * slab, and mirroring makes x positive. Layer k has the slabs from k slabs_per_layer, and is in their
     * middle. */
    double lowest_w, slab_w;
    int slabs_per_layer;
    int terms;
    bool
        stacked; /* each term has a layer of its own, which works up to the horizon; then a slab is a layer */

    int subgrid_samples; /* from which a subgrid takes no more parcels, so that work is shared evenly */

    /* In a wish: subgrids of this many cells a side in a single slab, as IDG makes them without w layers,
     * whatever error that gives. */
    int fixed_cells;
} asz_image_method;

enum { ASZ_ATERM_PROBES = 8 };

/* Their products with a line of an A-term tell the error that it would cause. */
typedef struct {
    asz_root weights[ASZ_ATERM_PROBES][ASZ_MOST_NODES];
} asz_aterm_probes;

/* What carries subgrids to pixels. Its complex numbers are in double precision whatever the arithmetic.
 * Node i lies opposite node `nodes - 1 - i`. If w is ignored, their weights are conjugate and the screens
 * are 1. */
typedef struct {
    double node_offset[2][ASZ_MOST_NODES]; /* in pixels */
    double node_turns[2][ASZ_MOST_NODES], node_bend[2][ASZ_MOST_NODES];
    asz_cell_map *maps; /* [slabs_per_layer][2]; no cells where no layer uses the slab */
    asz_root *weights;
    int64_t weight_count;
    asz_root *screens;               /* [slabs_per_layer][terms][nodes][nodes] */
    double *correction[2], *bend[2]; /* for each pixel along the axis */
    int most_cells[2];
    asz_aterm_probes probes[2];
    asz_memory memory[4];
} asz_image_tables;

typedef struct {
    double w, rest_w;
    int first_term, terms; /* a layer whose first term is not 0 shares the lists of the one before it */
    int64_t first_subgrid, subgrids;
    int64_t first_band, bands;
    int64_t first_tile, tiles; /* in the whole grid */
} asz_layer;

typedef struct {
    int64_t first_tile; /* within its layer */
    int32_t tiles;
    int32_t place; /* along x, in tiles */
} asz_band;

/* Each list is in the order of the next. A layer's subgrids go by their corner's x, then y. */
typedef struct {
    asz_channel_run *runs;
    asz_parcel *parcels;
    asz_subgrid *subgrids;
    asz_layer *layers;
    int64_t run_count, parcel_count, subgrid_count, layer_count;
    int64_t gridded, masked, non_finite, dropped_off_grid, aliased;
    asz_memory memory[4];
} asz_image_lists;

/* Only tiles that some subgrid touches exist. Bands go by their place, and a band's tiles by y. */
typedef struct {
    asz_band *bands;
    int32_t *tile_at; /* [band][grid[Y] / ASZ_TILE_SIDE]: within the band, or -1 */
    int64_t band_count, tile_count;
    asz_memory memory[2];
} asz_image_tiling;

typedef struct {
    asz_image_problem problem; /* without the caller's arrays */
    asz_image_method method;
    asz_sky sky;
    double to_run[3][3]; /* per_hz[i] = sum over j of to_run[i][j] uvw[j], before mirroring */
    asz_placing placing;
    double *frequencies;
    asz_image_tables tables;
    asz_image_lists lists;
    asz_image_tiling tiling;
    asz_budget host; /* what is free there: the plan, and a grid on the host, are not work that can be cut */
    asz_memory memory;
    asz_image_commons *commons; /* null unless its imager shares buffers */
    asz_ranks *ranks;
} asz_image_plan;

/* `wish` may be null. The plan must not move, and is closed whatever the status. */
asz_status asz_image_plan_open(asz_pool *pool, const asz_image_problem *problem,
                               const asz_image_machine *machine, const asz_image_method *wish,
                               asz_image_plan *plan);
void asz_image_plan_close(asz_image_plan *plan);

static inline asz_precision asz_image_precision(const asz_image_plan *plan) {
    return plan->method.arithmetic == ASZ_DOUBLES ? ASZ_DOUBLE_PRECISION : ASZ_SINGLE_PRECISION;
}

/* One for each station in each slot. */
static inline int64_t asz_aterms_of(const asz_image_plan *plan) {
    return (int64_t)plan->problem.station_count * plan->problem.slot_count;
}

/* How many tiles fit along an axis of the grid. */
static inline int64_t asz_tile_places(const asz_image_plan *plan, int axis) {
    return plan->method.grid[axis] / ASZ_TILE_SIDE;
}

static inline int64_t asz_image_tile_bytes(const asz_image_plan *plan) {
    return (int64_t)ASZ_TILE_CELLS * plan->problem.planes * asz_complex_bytes(asz_image_precision(plan));
}

#endif
