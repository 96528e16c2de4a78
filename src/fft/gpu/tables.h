/* The constant tables of a pass, made on the host. */
#ifndef ASZ_FFT_GPU_TABLES_H
#define ASZ_FFT_GPU_TABLES_H

#include "fft/gpu/recipe.h"

/* The first `fine` powers of a root of this order, then `coarse` powers that are `fine` apart. */
typedef struct {
    int at, fine, coarse;
    int64_t order;
} asz_powers;

/* Where each table starts among the roots, or among the orders. */
typedef struct {
    int twiddles_at[ASZ_MOST_STAGES], entries_at[ASZ_MOST_STAGES];
    int chirp_at, filter_at; /* of a convolution within the tile */
    asz_powers twists, turns;
    int root_count;

    int orders_at[ASZ_MOST_STAGES]; /* for a wide stage, the powers of a primitive root */
    int places_at;                  /* of each point and bin in a row of Rader's */
    int order_count;
} asz_tables;

asz_tables asz_tables_of(const asz_recipe *recipe, const asz_pass *pass);

/* The context's CPU engine transforms the filter. */
asz_status asz_tables_fill(asz_context *context, const asz_recipe *recipe, const asz_pass *pass,
                           asz_root *roots, int *orders);

/* In points. Padding keeps a tile's runs within whole cache lines. */
int asz_scratch_row_pitch(const asz_recipe *recipe);

#endif
