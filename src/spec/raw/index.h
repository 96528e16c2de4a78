/* Where each block of a recording lies. A regular recording takes one entry for each file. */
#ifndef ASZ_SPEC_RAW_INDEX_H
#define ASZ_SPEC_RAW_INDEX_H

#include "spec/raw/file.h"
#include "spec/raw/header.h"

/* Blocks that follow each other in a file, with headers of one length and evenly spaced PKTIDX. */
typedef struct {
    const asz_raw_file *file;
    int64_t offset, count;
    int64_t header_bytes, data_start, stride; /* as in asz_raw_header */
    int64_t first_packet, packet_stride;      /* a stride of 0 means repeats, or a single block */
    int64_t placed;                           /* of the blocks, in time */
    int64_t first_block, block_stride;        /* the numbers of those */
} asz_raw_run;

/* One kind of irregularity, and the file where it first occurs. */
typedef struct {
    int64_t blocks;
    const char *path;
} asz_raw_tally;

typedef struct {
    asz_raw_tally lost, repeated;
    int64_t steps, skips; /* increases of one block, and of more */
    int64_t repeats_in_row;
} asz_raw_history;

/* Zeroed at first. */
typedef struct {
    asz_raw_run *runs;
    int64_t run_count, capacity;
    int64_t whole_blocks;      /* with the repeats */
    int64_t smallest_increase; /* of PKTIDX; 0 while it has not changed */
    /* The rest is of the blocks that have been placed in time. */
    int64_t placed_runs;
    int64_t step;   /* of PKTIDX from one block to the next, or 0 */
    bool in_order;  /* PKTIDX was taken never to advance */
    int64_t blocks; /* with the lost ones and without repeats */
    asz_raw_history seen;
} asz_raw_index;

/* Adds the whole block whose header is at `offset`. Fails, as in cards.h, if PKTIDX goes backward. */
asz_status asz_raw_index_add(asz_raw_index *index, const asz_raw_file *file, int64_t offset,
                             const asz_raw_header *header);

/* Whether a stream, whose later blocks are not known, has shown enough for its blocks to be placed. */
bool asz_raw_index_can_place(const asz_raw_index *index, const asz_raw_header *first);

/* What `blocks` would be if all were placed now. */
int64_t asz_raw_index_length(const asz_raw_index *index, const asz_raw_header *first);

/* Places the new blocks in time. Refuses gaps that are uneven or past the limits. */
asz_status asz_raw_index_place(asz_raw_index *index, const asz_raw_header *first);

/* Places the last ones, judges the irregularities as a whole, and warns of them. */
asz_status asz_raw_index_finish(asz_raw_index *index, const asz_raw_header *first,
                                const asz_observer *observer);

typedef struct {
    int64_t number; /* in time */
    const asz_raw_file *file;
    int64_t offset; /* of its data */
} asz_raw_block;

/* The first block from `number` on that is placed and not lost. Without one, its number is INT64_MAX. */
asz_raw_block asz_raw_index_from(const asz_raw_index *index, int64_t number);

void asz_raw_index_free(asz_raw_index *index);

#endif
