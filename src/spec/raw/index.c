#include "spec/raw/index.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/observer.h"
#include "base/sizes.h"

/* Lost blocks may not last longer than this in all, nor outweigh both of the other two limits. */
#define MOST_LOST_SECONDS 3600.0
#define MOST_LOST_BYTES ASZ_GIB
#define MOST_LOST_FOR_EACH_BLOCK 100

/* Repeats and skips are accidents while they stay within these. */
#define FEW_REPEATS 2
#define BLOCKS_FOR_EACH_REPEAT 10
#define SKIPS_FOR_EACH_STEP 3

/* One kind of irregularity, and the file where it first occurs. */
typedef struct {
    int64_t blocks;
    const char *path;
} tally;

static int64_t last_packet(const asz_raw_run *run) {
    return run->first_packet + (run->count - 1) * run->packet_stride;
}

static bool continues(const asz_raw_run *run, const asz_raw_run *block) {
    return run->file == block->file && run->header_bytes == block->header_bytes &&
           run->data_start == block->data_start && run->stride == block->stride &&
           (run->count == 1 || block->first_packet - last_packet(run) == run->packet_stride);
}

static asz_status append(asz_raw_index *index, const asz_raw_run *run) {
    if (index->run_count == index->capacity) {
        const int64_t capacity = 2 * index->capacity + 8;
        asz_raw_run *grown = reallocarray(index->runs, (size_t)capacity, sizeof *grown);
        if (grown == NULL)
            return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the index of blocks");
        index->runs = grown;
        index->capacity = capacity;
    }
    index->runs[index->run_count++] = *run;
    return ASZ_OK;
}

asz_status asz_raw_index_add(asz_raw_index *index, const asz_raw_file *file, int64_t offset,
                             const asz_raw_header *header) {
    const asz_raw_run block = {.file = file,
                               .offset = offset,
                               .count = 1,
                               .header_bytes = header->header_bytes,
                               .data_start = header->data_start,
                               .stride = header->stride,
                               .first_packet = header->packet};
    if (index->whole_blocks++ == 0)
        return append(index, &block);
    asz_raw_run *last = &index->runs[index->run_count - 1];
    if (header->packet < last_packet(last))
        return ASZ_FAIL(ASZ_BAD_INPUT, "PKTIDX goes backward, from %" PRId64 " to %" PRId64,
                        last_packet(last), header->packet);
    if (!continues(last, &block))
        return append(index, &block);
    last->packet_stride = header->packet - last_packet(last);
    last->count++;
    return ASZ_OK;
}

/* Of PKTIDX; 0 if it never changes. */
static int64_t smallest_increase(const asz_raw_index *index) {
    int64_t smallest = INT64_MAX;
    for (const asz_raw_run *run = index->runs; run < index->runs + index->run_count; run++) {
        if (run->packet_stride > 0)
            smallest = asz_min(smallest, run->packet_stride);
        if (run > index->runs && run->first_packet > last_packet(run - 1))
            smallest = asz_min(smallest, run->first_packet - last_packet(run - 1));
    }
    return smallest == INT64_MAX ? 0 : smallest;
}

/* Some recorders never advance PKTIDX, and their blocks follow on from each other. */
static void number_in_order(asz_raw_index *index) {
    int64_t block = 0;
    for (asz_raw_run *run = index->runs; run < index->runs + index->run_count; run++) {
        run->first_packet = block;
        run->packet_stride = 1;
        block += run->count;
    }
    index->step = 1;
}

static void count_in(tally *kind, int64_t blocks, const char *path) {
    if (kind->blocks == 0)
        kind->path = path;
    kind->blocks += blocks;
}

static asz_status check_losses(const asz_raw_index *index, const asz_raw_header *first, int64_t lost) {
    const double seconds =
        (double)lost * (double)(first->input.block_samples - first->input.overlap) * first->sample_time;
    if (seconds > MOST_LOST_SECONDS)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%.4g hours of zeros, and the limit is 1", seconds / 3600);
    if (asz_size_mul(lost, first->data_bytes) > MOST_LOST_BYTES &&
        lost > MOST_LOST_FOR_EACH_BLOCK * index->whole_blocks)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%" PRId64 " blocks of zeros, over %d times the %" PRId64 " recorded",
                        lost, MOST_LOST_FOR_EACH_BLOCK, index->whole_blocks);
    return ASZ_OK;
}

/* `times` jumps of one size, of which the first is from PKTIDX `from`. */
typedef struct {
    const char *path;
    int64_t from, size, times;
} jumps;

typedef struct {
    tally lost, repeated;
    int64_t steps, skips; /* increases of one block, and of more */
    int64_t repeats_in_row;
} history;

static asz_status count_jumps(const asz_raw_index *index, const asz_raw_header *first, jumps jump,
                              history *seen) {
    if (jump.times == 0)
        return ASZ_OK;
    if (jump.size % index->step != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "%s: PKTIDX goes from %" PRId64 " to %" PRId64 ", but a block is %" PRId64 " packets",
                        jump.path, jump.from, jump.from + jump.size, index->step);
    if (jump.size == 0)
        count_in(&seen->repeated, jump.times, jump.path);
    else
        count_in(&seen->lost, (jump.size / index->step - 1) * jump.times, jump.path);
    seen->steps += jump.size == index->step ? jump.times : 0;
    seen->skips += jump.size > index->step ? jump.times : 0;
    seen->repeats_in_row = jump.size == 0 ? seen->repeats_in_row + jump.times : 0;
    if (seen->repeats_in_row > 1)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s: PKTIDX sticks at %" PRId64 " for three blocks or more", jump.path,
                        jump.from);
    if (check_losses(index, first, seen->lost.blocks) != ASZ_OK)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s: the jump in PKTIDX from %" PRId64 " to %" PRId64 " would make %s",
                        jump.path, jump.from, jump.from + jump.size, asz_error_message());
    return ASZ_OK;
}

/* Blocks are lost or repeated now and then. If that is the rule, PKTIDX does not mean what we take it to, and
 * following it would drop good data or stretch time. */
static asz_status check_plausible(const asz_raw_index *index, bool step_is_stated, const history *seen) {
    const int64_t repeats = seen->repeated.blocks;
    if (repeats > FEW_REPEATS && BLOCKS_FOR_EACH_REPEAT * repeats > index->whole_blocks)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "%s: PKTIDX repeats in %" PRId64 " of %" PRId64 " blocks, too many to leave out",
                        seen->repeated.path, repeats, index->whole_blocks);
    if (!step_is_stated && seen->skips > SKIPS_FOR_EACH_STEP * seen->steps)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "%s: a block seems to be %" PRId64
                        " packets, but PKTIDX goes further than that in %" PRId64 " of %" PRId64 " steps",
                        seen->lost.path, index->step, seen->skips, seen->skips + seen->steps);
    return ASZ_OK;
}

asz_status asz_raw_index_finish(asz_raw_index *index, const asz_raw_header *first,
                                const asz_observer *observer) {
    const int64_t smallest = smallest_increase(index);
    index->step = first->packets_in_block > 0 ? first->packets_in_block : smallest;
    index->advances = smallest > 0;
    if (smallest == 0)
        number_in_order(index);
    history seen = {0};
    for (const asz_raw_run *run = index->runs; run < index->runs + index->run_count; run++) {
        const int64_t before = last_packet(run > index->runs ? run - 1 : run);
        const jumps into = {run->file->path, before, run->first_packet - before, run > index->runs};
        const jumps within = {run->file->path, run->first_packet, run->packet_stride, run->count - 1};
        ASZ_TRY(count_jumps(index, first, into, &seen));
        ASZ_TRY(count_jumps(index, first, within, &seen));
    }
    ASZ_TRY(check_plausible(index, first->packets_in_block > 0, &seen));
    const tally lost = seen.lost, repeated = seen.repeated;
    index->lost_blocks = lost.blocks;
    index->blocks = index->whole_blocks - repeated.blocks + lost.blocks;
    if (lost.blocks > 0)
        asz_warn(observer,
                 "%s: PKTIDX skips; missing blocks are filled with zeros (%" PRId64 " of %" PRId64 ")",
                 lost.path, lost.blocks, index->blocks);
    if (repeated.blocks > 0)
        asz_warn(observer, "%s: PKTIDX repeats; the repeated blocks are left out (%" PRId64 ")",
                 repeated.path, repeated.blocks);
    return ASZ_OK;
}

const asz_raw_file *asz_raw_index_find(const asz_raw_index *index, int64_t block, int64_t *offset) {
    const int64_t packet = index->runs[0].first_packet + block * index->step;
    int64_t low = 0, high = index->run_count - 1;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (last_packet(&index->runs[middle]) < packet)
            low = middle + 1;
        else
            high = middle;
    }
    const asz_raw_run *run = &index->runs[low];
    const int64_t distance = packet - run->first_packet, spacing = asz_max(run->packet_stride, 1);
    if (distance < 0 || distance % spacing != 0)
        return NULL;
    *offset = run->offset + distance / spacing * run->stride + run->data_start;
    return run->file;
}

void asz_raw_index_free(asz_raw_index *index) {
    free(index->runs);
    *index = (asz_raw_index){0};
}
