#include "spec/raw/index.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/list.h"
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

/* Without PIPERBLK, a stream's step is the smallest increase among so many blocks. */
#define BLOCKS_FOR_STEP 4

#define STICKS "%s: PKTIDX sticks at %" PRId64 " for three blocks or more"

static int64_t last_packet(const asz_raw_run *run) {
    return run->first_packet + (run->count - 1) * run->packet_stride;
}

static bool continues(const asz_raw_run *run, const asz_raw_run *block) {
    return run->file == block->file && run->header_bytes == block->header_bytes &&
           run->data_start == block->data_start && run->stride == block->stride &&
           (run->count == 1 || block->first_packet - last_packet(run) == run->packet_stride);
}

static asz_status append(asz_raw_index *index, const asz_raw_run *run) {
    ASZ_TRY(ASZ_RESERVE_ARRAY(index->runs, index->capacity, index->run_count + 1));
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
    const int64_t increase = header->packet - last_packet(last);
    if (increase > 0 && (index->smallest_increase == 0 || increase < index->smallest_increase))
        index->smallest_increase = increase;
    if (!continues(last, &block))
        return append(index, &block);
    last->packet_stride = increase;
    last->count++;
    return ASZ_OK;
}

static void count_in(asz_raw_tally *kind, int64_t blocks, const char *path) {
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

static asz_status count_jumps(asz_raw_index *index, const asz_raw_header *first, jumps jump) {
    asz_raw_history *seen = &index->seen;
    if (jump.times == 0)
        return ASZ_OK;
    if (jump.size % index->step != 0)
        return ASZ_FAIL(
            ASZ_BAD_INPUT,
            "%s: PKTIDX goes from %" PRId64 " to %" PRId64 ", but a block is %" PRId64 " packets%s",
            jump.path, jump.from, jump.from + jump.size, index->step,
            first->packets_in_block == 0 && index->blocks > 0 ? ", going by the stream's first blocks" : "");
    if (jump.size == 0)
        count_in(&seen->repeated, jump.times, jump.path);
    else
        count_in(&seen->lost, (jump.size / index->step - 1) * jump.times, jump.path);
    seen->steps += jump.size == index->step ? jump.times : 0;
    seen->skips += jump.size > index->step ? jump.times : 0;
    seen->repeats_in_row = jump.size == 0 ? seen->repeats_in_row + jump.times : 0;
    if (seen->repeats_in_row > 1)
        return ASZ_FAIL(ASZ_BAD_INPUT, STICKS, jump.path, jump.from);
    if (check_losses(index, first, seen->lost.blocks) != ASZ_OK)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s: the jump in PKTIDX from %" PRId64 " to %" PRId64 " would make %s",
                        jump.path, jump.from, jump.from + jump.size, asz_error_message());
    return ASZ_OK;
}

/* Blocks are lost or repeated now and then. If that is the rule, PKTIDX does not mean what we take it to, and
 * following it would drop good data or stretch time. */
static asz_status check_plausible(const asz_raw_index *index, bool step_is_stated) {
    const asz_raw_history *seen = &index->seen;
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

static int64_t likely_step(const asz_raw_index *index, const asz_raw_header *first) {
    return first->packets_in_block > 0 ? first->packets_in_block : index->smallest_increase;
}

/* Two blocks with one PKTIDX may be a repeat, or come from a recorder that never advances it. */
bool asz_raw_index_can_place(const asz_raw_index *index, const asz_raw_header *first) {
    return index->whole_blocks >= (first->packets_in_block > 0 ? 1 : BLOCKS_FOR_STEP) &&
           (index->whole_blocks != 2 || index->smallest_increase > 0);
}

int64_t asz_raw_index_length(const asz_raw_index *index, const asz_raw_header *first) {
    if (index->smallest_increase == 0)
        return index->whole_blocks;
    const int64_t packets = last_packet(&index->runs[index->run_count - 1]) - index->runs[0].first_packet;
    return packets / (index->step > 0 ? index->step : likely_step(index, first)) + 1;
}

/* Some recorders never advance PKTIDX, and their blocks follow on from each other. */
static void place_in_order(const asz_raw_index *index, asz_raw_run *run) {
    run->first_block = run == index->runs ? 0 : run[-1].first_block + run[-1].count;
    run->block_stride = 1;
}

static asz_status place_by_packets(asz_raw_index *index, const asz_raw_header *first, asz_raw_run *run) {
    const char *path = run->file->path;
    if (index->in_order)
        return ASZ_FAIL(ASZ_BAD_INPUT, STICKS, path, first->packet);
    const int64_t before = last_packet(run > index->runs ? run - 1 : run), done = asz_max(run->placed, 1);
    const jumps into = {path, before, run->first_packet - before, run > index->runs && run->placed == 0};
    const jumps within = {path, run->first_packet + (done - 1) * run->packet_stride, run->packet_stride,
                          run->count - done};
    ASZ_TRY(count_jumps(index, first, into));
    ASZ_TRY(count_jumps(index, first, within));
    run->first_block = (run->first_packet - first->packet) / index->step;
    run->block_stride = run->packet_stride / index->step;
    return ASZ_OK;
}

asz_status asz_raw_index_place(asz_raw_index *index, const asz_raw_header *first) {
    if (index->step == 0)
        index->step = likely_step(index, first);
    index->in_order |= index->smallest_increase == 0 && index->whole_blocks > 1;
    for (int64_t i = asz_max(index->placed_runs - 1, 0); i < index->run_count; i++) {
        asz_raw_run *run = &index->runs[i];
        if (index->smallest_increase == 0)
            place_in_order(index, run);
        else
            ASZ_TRY(place_by_packets(index, first, run));
        run->placed = run->count;
    }
    index->placed_runs = index->run_count;
    index->blocks = asz_raw_index_length(index, first);
    return ASZ_OK;
}

asz_status asz_raw_index_finish(asz_raw_index *index, const asz_raw_header *first,
                                const asz_observer *observer) {
    ASZ_TRY(asz_raw_index_place(index, first));
    ASZ_TRY(check_plausible(index, first->packets_in_block > 0));
    const asz_raw_tally lost = index->seen.lost, repeated = index->seen.repeated;
    if (lost.blocks > 0)
        asz_warn(observer,
                 "%s: PKTIDX skips; missing blocks are filled with zeros (%" PRId64 " of %" PRId64 ")",
                 lost.path, lost.blocks, index->blocks);
    if (repeated.blocks > 0)
        asz_warn(observer, "%s: PKTIDX repeats; the repeated blocks are left out (%" PRId64 ")",
                 repeated.path, repeated.blocks);
    return ASZ_OK;
}

static int64_t last_block(const asz_raw_run *run) {
    return run->first_block + (run->placed - 1) * run->block_stride;
}

asz_raw_block asz_raw_index_from(const asz_raw_index *index, int64_t number) {
    int64_t low = 0, high = index->placed_runs;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (last_block(&index->runs[middle]) < number)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == index->placed_runs)
        return (asz_raw_block){.number = INT64_MAX};
    const asz_raw_run *run = &index->runs[low];
    const int64_t i = asz_ceil_div(asz_max(number - run->first_block, 0), asz_max(run->block_stride, 1));
    return (asz_raw_block){run->first_block + i * run->block_stride, run->file,
                           run->offset + i * run->stride + run->data_start};
}

void asz_raw_index_free(asz_raw_index *index) {
    free(index->runs);
    *index = (asz_raw_index){0};
}
