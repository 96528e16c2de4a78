/* The constants of the model in tile_cost.c. */
#ifndef ASZ_FFT_GPU_TILE_WEIGHTS_H
#define ASZ_FFT_GPU_TILE_WEIGHTS_H

#include "fft/gpu/tile.h"

typedef struct {
    double per_operation;
    double per_shared_access;
    double per_cached_access;
    double per_task;
    double per_flat_point;
    double per_exit_bin;
    double per_uneven_bin;
    double per_start;            /* of a thread, finding its sequence */
    double per_twisting_start;   /* and its twists too */
    double turns_when_scattered; /* beyond the first */
    double accesses_per_miss;    /* of the L1 cache */
    double warps_to_hide_stalls;
    double load_latency; /* of each batch of loads, shared among the busy warps */
    double wide_stage_stall;
    double per_code_octave; /* once the code outgrows the instruction cache */
    double barrier_stall;   /* with one resident block */
    double cache_per_turn;
    double cache_per_access;
    double cache_per_read_line;
    double cache_per_written_line;
    double bytes_lost_to_read_run;
    double bytes_lost_to_write_run;
    double bytes_lost_to_misaligned_read;
    double bytes_lost_to_misaligned_write;
    double share_under_chirp; /* of its points that a whole chirp's end seems to move */
    double per_written_line;
    double bytes_per_read_line;
    double line_latency;
    double round_latency;
    double batch_latency;
    double instruction_latency;
    double lone_block_overlap; /* order of the norm */
    double many_blocks_overlap;
} asz_weights;

const asz_weights *asz_weights_for(const asz_planner *planner);

#endif
