/* The fused FFT on the CPU.
 *
 * All arithmetic is on points: an asz_complex of vectors, whose lanes belong to separate transforms. A tile
 * is an array of points that fits a cache. The caller's load step fills each first tile and its store step
 * takes each last one, so the engine never sees how the data is kept. There are four methods:
 *
 * - Batched: each lane is one of the caller's transforms, and a run is one tile.
 * - Split: one transform is laid out as a matrix. A tile is neighbouring columns, one in each lane. A first
 *   sweep transforms the columns and a second the rows.
 * - Bluestein: as split, with a convolution of three sweeps, for lengths that have a large prime factor.
 * - Packed: as split, for a packed array that stays in a cache, and without steps. The columns are one
 *   butterfly, which reads the array, and the last pass along the rows writes it. */
#ifndef ASZ_FFT_CPU_ENGINE_H
#define ASZ_FFT_CPU_ENGINE_H

#include "base/budget.h"
#include "base/isa.h"
#include "base/pool.h"
#include "fft/fft.h"

#define ASZ_CPU_LONGEST (INT64_C(1) << 32)

typedef struct asz_cpu_fft asz_cpu_fft;
typedef struct asz_cpu_kernels asz_cpu_kernels;

const asz_cpu_kernels *asz_cpu_kernels_of(asz_isa isa, asz_precision precision);

typedef enum {
    ASZ_CPU_FASTEST,
    ASZ_CPU_BATCHED,
    ASZ_CPU_SPLIT,
    ASZ_CPU_BLUESTEIN,
    ASZ_CPU_PACKED
} asz_cpu_method;

typedef struct {
    asz_transform transform;
    const asz_cpu_kernels *kernels; /* of the transform's precision */
    int streams;                    /* transforms that the steps load and store together */
    int64_t batch;                  /* about how many the caller has at a time; it guides the choice */
    asz_cpu_method method;          /* ASZ_BAD_ARGUMENT if it cannot do the length */

    /* The rest is for the caller's own arrays, in one stream. */
    bool plain;          /* the packed method may serve, and the rounding error is held to a bound */
    bool shared;         /* there are workers to spare for each transform, which rules that method out */
    int width;           /* the most neighbouring tiles that the steps take together; 0 means 1 */
    int scattered_sides; /* how many of the two would move a cache line for each element of a matrix */

    /* The points are real and the length is odd. Except by Bluestein's method only half of the bins come out:
     * a lane's lower half, or the first half of each row, which is then all that the shape counts. */
    bool real;
} asz_cpu_fft_request;

/* What steps and their callers need to know of a plan. Bin `column + row * columns` comes out in point
 * place[row] of its column's tile, and row_at is the inverse of place. A batched plan has one column. After
 * Bluestein's method the last row may run past the length. */
typedef struct {
    asz_cpu_method method;
    int lanes;
    int64_t depth; /* batched: the most transforms that a lane holds, one after another */
    int64_t rows, columns;
    const int32_t *place, *row_at;
    int64_t last_radix;                 /* of the pass that a store step may take over, or 0 */
    int64_t shared_bytes, worker_bytes; /* a run's scratch is the first, then the second for each worker */
    double seconds;                     /* roughly, of one transform on one core */
} asz_cpu_fft_shape;

/* Batched: `count` points of each stream are the lanes' transforms, end to end.
 * Otherwise: point j is elements `first + j * step + lane`. Those past the row or the length mean nothing; a
 * load step makes them finite. A step may touch points up to the next multiple of the lanes. */
typedef struct {
    void *points;
    int64_t pitch; /* points from one stream to the next */
    int64_t count, first, step;
    int64_t spacing; /* only with `loads_rows`: point j lies at j x spacing */

    /* Unless batched: how many neighbouring tiles there are, the points from one to the next, and whose. */
    int64_t width, width_pitch;
    int worker;
} asz_cpu_tile;

/* With several workers, a step is called for different tiles at once. */
typedef void (*asz_cpu_step)(const void *self, const asz_cpu_tile *tile);

typedef struct {
    asz_cpu_step load, store;
    const void *self;
    /* For a load step that reads much for each element: its tiles are then the matrix's rows, which lie in
     * memory's order, at the cost of one more sweep. */
    bool loads_rows;
    /* The store step itself transforms each run of `last_radix` points, forward and in natural order, which
     * spares them a trip through memory. */
    bool does_last_pass;
} asz_cpu_steps;

/* Who works on one run. Without a pool it is the caller alone, and cannot be interrupted. */
typedef struct {
    asz_pool *pool;
    int workers;
    void *scratch; /* aligned to 64 bytes */
} asz_cpu_crew;

/* The parallel loop, for a crew. */
asz_status asz_cpu_crew_for(const asz_cpu_crew *crew, int64_t items, asz_loop_body body, void *shared);

/* Takes all of the plan's memory, which is quick at any length. `budget` outlives the plan. */
asz_status asz_cpu_fft_open(const asz_cpu_fft_request *request, asz_budget *budget, asz_cpu_fft **fft);
void asz_cpu_fft_close(asz_cpu_fft *fft);
const asz_cpu_fft_shape *asz_cpu_fft_shape_of(const asz_cpu_fft *fft);
int64_t asz_cpu_fft_scratch_bytes(const asz_cpu_fft *fft, int workers);

/* Whether `transforms` are done sooner by `sharers` workers on one at a time than by `loners` on one each. */
bool asz_cpu_fft_is_better_shared(const asz_cpu_fft *fft, int64_t transforms, int sharers, int loners);

/* The same at any length, for a caller who counts only the sharers that are worth waking. */
bool asz_cpu_fft_gains_from_sharers(const asz_cpu_fft *fft, int64_t transforms, int sharers, int loners);

/* Fills the long tables, which takes about as long as a few runs. It comes once, before any run; after it the
 * plan never changes, and any number of threads may run it. */
asz_status asz_cpu_fft_prepare(asz_cpu_fft *fft, const asz_cpu_crew *crew);

/* A batched plan: `depth` transforms in each lane of each stream. */
void asz_cpu_fft_run_batch(const asz_cpu_fft *fft, const asz_cpu_steps *steps, int64_t depth, void *scratch);

/* The two sides are the same or apart. */
typedef struct {
    const char *from;
    char *to;
    double scale;
    const char *wanted[2]; /* a line's worth is prefetched from each in turn; they need not be valid */
} asz_packed_line;

void asz_cpu_fft_run_packed(const asz_cpu_fft *fft, const asz_packed_line *line, void *scratch);

/* Any other plan: one transform in each stream. Every load comes before any store. */
asz_status asz_cpu_fft_run_one(const asz_cpu_fft *fft, const asz_cpu_steps *steps, const asz_cpu_crew *crew);

#endif
