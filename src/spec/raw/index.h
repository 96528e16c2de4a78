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
} asz_raw_run;

/* Zeroed at first. */
typedef struct {
    asz_raw_run *runs;
    int64_t run_count, capacity;
    int64_t whole_blocks; /* with the repeats */
    /* Known once the index is finished. */
    int64_t step;  /* of PKTIDX from one block to the next */
    bool advances; /* if PKTIDX never does, the runs count blocks instead */
    int64_t blocks, lost_blocks;
} asz_raw_index;

/* Adds the whole block whose header is at `offset`. Fails, as in cards.h, if PKTIDX goes backward. */
asz_status asz_raw_index_add(asz_raw_index *index, const asz_raw_file *file, int64_t offset,
                             const asz_raw_header *header);

/* Places the blocks in time. Refuses gaps that are uneven or past the limits, and warns of the others. */
asz_status asz_raw_index_finish(asz_raw_index *index, const asz_raw_header *first,
                                const asz_observer *observer);

/* The file and the offset of a block's data. Null if the block is lost. */
const asz_raw_file *asz_raw_index_find(const asz_raw_index *index, int64_t block, int64_t *offset);

void asz_raw_index_free(asz_raw_index *index);

#endif
