/* How the GPU does a transform: its levels, a pass for each, and the shape of each pass's blocks.
 * A recipe is plain data, worked out without a device. The kernel headers explain the terms. */
#ifndef ASZ_FFT_GPU_RECIPE_H
#define ASZ_FFT_GPU_RECIPE_H

#include "fft/fft.h"
#include "gpu/device.h"

#define ASZ_GPU_LONGEST (INT64_C(1) << 28)

enum { ASZ_MOST_STAGES = 6, ASZ_MOST_LEVELS = 3, ASZ_MOST_PASSES = 2 * ASZ_MOST_LEVELS - 1 };

/* What the planner needs to know of the steps. Only `streams` and `ignores_phase` bear on the result. */
typedef struct {
    int streams;        /* transforms in a frame, such as polarisations */
    bool ignores_phase; /* the store step is blind to a phase that all streams share at a bin */
    bool interleaved;   /* neighbouring sequences, rather than points, are neighbours in memory */
    int frames;         /* that a sequence usually has */
    int load_bytes;     /* of one point of all streams */
    int store_bytes;    /* that a sequence writes for one bin */
    int state_words;    /* registers in a bin's state */
    int taps;           /* frames that one load reads, if it is a filter over time; otherwise 0 */
    int most_together;  /* neighbouring sequences that may share those reads, or 0 */
} asz_step_traits;

/* Zero leaves the planner free. Tests use the rest to reach every kind of pass at short lengths. */
typedef struct {
    int levels;
    bool whole_chirp; /* Bluestein's algorithm over several levels */
    uint64_t seed;    /* scrambles the costs, so that any workable tile may win */
} asz_recipe_bias;

typedef struct {
    int radix;
    int pairs; /* of bins for a thread, in a wide stage; otherwise 0 */
    int split; /* rows of fine twiddles; the radix if the table is whole */
} asz_stage;

typedef struct {
    int length; /* the product of the radices; longer than the pass's size if the tile chirps */
    int stage_count;
    asz_stage stages[ASZ_MOST_STAGES];
    int width, threads, resident_blocks;
    int together; /* slots whose first stage one thread does, from shared loads */
    int row_pitch, slot_pitch;
    double cost; /* of one transform, in a thread's instructions; infinite if the tile cannot run */
} asz_tile;

typedef struct {
    int size;
    int64_t inner;      /* between a transform's points */
    int64_t transforms; /* in a frame */
    int size_before;    /* of the level before, for a pass that returns */
    bool loads, stores; /* through the steps, rather than scratch memory */
    bool convolves;
    bool returns; /* it ends on a whole chirp's way back */
    bool loads_across, stores_across;
    asz_tile tile;
} asz_pass;

typedef struct {
    asz_transform transform;
    asz_step_traits steps;
    int64_t total; /* the product of the levels; longer than the transform if the whole of it chirps */
    int level_count, pass_count;
    int level_sizes[ASZ_MOST_LEVELS];
    asz_pass passes[ASZ_MOST_PASSES];
} asz_recipe;

/* Takes the recipe that a model of the device finds fastest. */
asz_status asz_recipe_choose(const asz_gpu_limits *limits, asz_transform transform,
                             const asz_step_traits *steps, asz_recipe_bias bias, asz_recipe *recipe);

#endif
