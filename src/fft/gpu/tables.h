/* The constant tables of a pass, made on the host. */
#ifndef ASZ_FFT_GPU_TABLES_H
#define ASZ_FFT_GPU_TABLES_H

#include "fft/gpu/recipe.h"

/* Where each table starts among the roots, or among the orders. */
typedef struct {
    int twiddles_at[ASZ_MOST_STAGES], entries_at[ASZ_MOST_STAGES], orders_at[ASZ_MOST_STAGES];
    int twist_at, twist_fine;
    int64_t twist_order;
    int root_count, order_count;
} asz_tables;

asz_tables asz_tables_of(const asz_pass *pass);

/* `roots` is complex, of the given precision. */
void asz_tables_fill(const asz_pass *pass, asz_precision precision, void *roots, int *orders);

/* In points. Padding keeps a tile's runs within whole cache lines. */
int asz_scratch_row_pitch(const asz_recipe *recipe);

#endif
