/* All the rows of a band that have the same frequencies, in memory or in the spill file. */
#ifndef ASZ_SYNTHESIS_DATA_PILE_H
#define ASZ_SYNTHESIS_DATA_PILE_H

#include "synthesis/data/store.h"

typedef struct {
    asz_sample_block whole; /* its arrays are there only if it stays */
    int band;
    bool for_aterms;
    int64_t block_rows;
    int64_t offset; /* in the file */
} asz_pile;

/* A file without a name, which goes when it is closed. */
typedef struct {
    int descriptor; /* negative if there is none */
    char *folder;
    asz_pool *pool;
} asz_spill;

/* Takes its room on the disk at once, so that a full one is found before any work is done. */
asz_status asz_spill_open(const asz_setting *setting, int64_t bytes, asz_spill *spill);
void asz_spill_close(asz_spill *spill);

int64_t asz_pile_bytes(const asz_pile *pile, int64_t rows);

/* The most rows that take no more than `bytes`, but at least one. */
int64_t asz_pile_rows_within(const asz_pile *pile, int64_t bytes);

/* Makes it stay in `memory`. */
void asz_pile_settle(asz_pile *pile, char *memory);

/* Some rows where they lie, or if the pile is spilled, room for them in `buffer`. */
asz_sample_block asz_pile_view(const asz_pile *pile, int64_t first, int64_t rows, char *buffer);

/* For some rows of a pile that stays. */
void asz_pile_add_messages(const asz_pile *pile, int64_t first, int64_t rows, int peer, bool sends,
                           asz_swap *swap);

enum { ASZ_PILE_UVW = 1, ASZ_PILE_WEIGHTS = 2, ASZ_PILE_REST = 4, ASZ_PILE_ALL = 7 }; /* for `parts` */

/* Between a view and the file. They do nothing to a pile that stays. */
asz_status asz_pile_load(const asz_pile *pile, const asz_spill *spill, int64_t first,
                         const asz_sample_block *view, unsigned parts);
asz_status asz_pile_save(const asz_pile *pile, const asz_spill *spill, int64_t first,
                         const asz_sample_block *view, unsigned parts);

#endif
