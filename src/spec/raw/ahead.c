#include "spec/raw/ahead.h"

#include <string.h>

#include "base/sizes.h"
#include "spec/raw/disk.h"

#define LONGEST_LEAD ASZ_GIB
#define WORTH_A_TRIAL (256 * ASZ_MIB)

static int64_t page_start(int64_t position) {
    return position - position % ASZ_RAW_PAGE_BYTES;
}

/* A fast disk is slowed by the page cache, and would gain little from it on another run. */
static bool reads_directly(const asz_spec_recording *recording, const asz_spec_plan *plan,
                           asz_budget *budget) {
    if (asz_raw_supply_is_stream(&recording->supply))
        return false; /* the last page of a file that grows would have to be read twice */
    const int64_t bytes =
        asz_size_mul(asz_spec_bytes(&plan->input, plan->samples), asz_spec_lines(plan->selected));
    if (recording->direct || recording->options.reading != ASZ_SPEC_READ_AUTO || bytes < WORTH_A_TRIAL)
        return recording->direct;
    const asz_raw_block block =
        asz_raw_index_from(&recording->index, recording->range.first / asz_raw_new_samples(recording));
    asz_memory buffer = {0};
    const bool direct =
        block.file != NULL && asz_host_alloc(budget, ASZ_RAW_TRIAL_BYTES, &buffer) == ASZ_OK &&
        asz_raw_outruns_cache(block.file, block.offset + recording->first.data_bytes / 2, buffer.data);
    asz_host_free(&buffer);
    return direct;
}

/* A chunk and two blocks let the disk work all through a chunk's reduction. */
asz_status asz_raw_ahead_start(asz_raw_ahead *self, const asz_spec_recording *recording,
                               const asz_spec_plan *plan, asz_budget *budget) {
    const int64_t stride = recording->first.stride;
    const asz_range blocks =
        asz_raw_blocks_of(recording, (asz_range){0, asz_min(plan->samples, recording->range.count)});
    *self = (asz_raw_ahead){
        .recording = recording, .fetcher = {ASZ_RAW_NEW_RING}, .end_block = blocks.first + blocks.count};
    const int64_t chunk = asz_size_mul(plan->cut.chunk_samples / asz_raw_new_samples(recording), stride);
    const int64_t least = asz_round_up(2 * (stride + ASZ_RAW_PAGE_BYTES), ASZ_RAW_PAGE_BYTES);
    int64_t capacity = least + page_start(asz_min(chunk, LONGEST_LEAD)) + INT64_C(2) * ASZ_RAW_READ_BYTES;
    const int64_t allowed = page_start(asz_budget_left(budget) / 2);
    if (allowed >= asz_max(least, ASZ_HUGE_PAGE_BYTES) && reads_directly(recording, plan, budget) &&
        asz_host_alloc(budget, asz_min(capacity, allowed), &self->memory) == ASZ_OK)
        capacity = self->memory.bytes;
    self->fetcher.ring.data = self->memory.data;
    self->fetcher.ring.capacity = capacity;
    return asz_raw_fetcher_start(&self->fetcher);
}

/* Up to `offset` in `file`, and all of the files before. */
static void drop_behind(asz_raw_ahead *self, const asz_raw_file *file, int64_t offset) {
    if (!self->recording->direct || self->memory.data != NULL ||
        (file == self->dropped_file && offset - self->dropped_offset < ASZ_RAW_READ_BYTES &&
         offset < file->bytes))
        return;
    for (const asz_raw_file *each = self->dropped_file != NULL ? self->dropped_file : file;
         each != NULL && each->number <= file->number; each = each->next) {
        int descriptor = -1;
        if (asz_raw_file_open(each, &descriptor) == ASZ_OK)
            asz_raw_file_drop(descriptor, each == file ? offset : each->bytes);
        asz_raw_file_close(descriptor);
    }
    self->dropped_file = file;
    self->dropped_offset = offset;
}

static void end_pass(asz_raw_ahead *self) {
    const asz_raw_file *last =
        self->fetcher.asked > 0
            ? self->fetcher.requests[(self->fetcher.asked - 1) % ASZ_RAW_REQUESTS].lines.file
            : NULL;
    if (last != NULL)
        drop_behind(self, last, last->bytes);
    self->dropped_file = NULL;
}

void asz_raw_ahead_stop(asz_raw_ahead *self) {
    asz_raw_ring_stop(&self->fetcher.ring);
    end_pass(self);
    asz_host_free(&self->memory);
}

/* What the group needs of a block: a line for each antenna, or one for all if the gaps are small. */
static asz_raw_lines lines_of(const asz_raw_ahead *self, asz_raw_block block) {
    const asz_raw_header *first = &self->recording->first;
    if (first->input.time_major)
        return (asz_raw_lines){block.file, block.offset, 1, first->data_bytes, 0};
    const asz_spec_group group = self->group;
    const int64_t channel = asz_spec_bytes(&first->input, first->input.block_samples),
                  antenna = first->input.channels * channel;
    const asz_raw_lines lines = {
        block.file, block.offset + group.antennas.first * antenna + group.channels.first * channel,
        group.antennas.count, group.channels.count * channel, antenna};
    if (lines.pitch - lines.bytes >= ASZ_RAW_SHORTEST_LEAP)
        return lines;
    return (asz_raw_lines){block.file, lines.offset, 1, asz_raw_lines_end(&lines) - lines.offset, 0};
}

static int64_t end_position(const asz_raw_ahead *self, const asz_raw_lines *lines) {
    return self->origin + lines->file->position + asz_raw_lines_end(lines);
}

static bool join(asz_raw_lines *lines, const asz_raw_lines *next) {
    if (lines->file != next->file || lines->count != 1 ||
        next->offset - asz_raw_lines_end(lines) >= ASZ_RAW_SHORTEST_LEAP)
        return false;
    lines->bytes = asz_raw_lines_end(next) - lines->offset;
    return true;
}

static void ask(asz_raw_ahead *self, const asz_raw_lines *lines) {
    if (lines->file != NULL)
        asz_raw_fetcher_ask(&self->fetcher, (asz_raw_request){*lines, self->origin + lines->file->position});
}

/* Asks for the blocks that end by position `limit`. */
static void ask_up_to(asz_raw_ahead *self, int64_t limit) {
    asz_raw_lines pending = {0};
    for (int64_t room = asz_raw_fetcher_room(&self->fetcher);;) {
        const asz_raw_block block = asz_raw_index_from(&self->recording->index, self->next_block);
        if (block.number >= self->end_block)
            break;
        const asz_raw_lines lines = lines_of(self, block);
        if (end_position(self, &lines) > limit)
            break;
        if (!join(&pending, &lines)) {
            if (room-- == 0)
                break;
            ask(self, &pending);
            pending = lines;
        }
        self->next_block = block.number + 1;
        self->asked_end = end_position(self, &lines);
    }
    ask(self, &pending);
}

static void begin_pass(asz_raw_ahead *self, asz_spec_group group, int64_t block) {
    end_pass(self);
    self->group = group;
    self->origin = asz_round_up(self->asked_end, ASZ_RAW_PAGE_BYTES);
    self->next_block = block;
}

/* Waits for the block, and gives the position up to which the ring is filled. */
static asz_status await_block(asz_raw_ahead *self, asz_raw_block block, asz_raw_wait *wait, int64_t *filled) {
    const asz_raw_lines lines = lines_of(self, block);
    const int64_t capacity = self->fetcher.ring.capacity;
    const int64_t limit = page_start(self->origin + block.file->position + lines.offset) + capacity;
    drop_behind(self, block.file, block.offset);
    /* Room is left to gather, so that small blocks make long reads. */
    if (self->next_block <= block.number ||
        limit - self->asked_end >= asz_min(capacity / 4, ASZ_RAW_READ_BYTES))
        ask_up_to(self, limit);
    return asz_raw_ring_await(&self->fetcher.ring, end_position(self, &lines), wait, filled);
}

asz_status asz_raw_ahead_await(asz_raw_ahead *self, asz_spec_demand *demand, asz_raw_wait *wait) {
    const asz_raw_index *index = &self->recording->index;
    const asz_range wanted = asz_raw_blocks_of(self->recording, demand->samples);
    const int64_t end = wanted.first + wanted.count;
    if (memcmp(&demand->group, &self->group, sizeof self->group) != 0)
        begin_pass(self, demand->group, wanted.first);
    asz_raw_block block = asz_raw_index_from(index, wanted.first);
    int64_t filled = 0;
    if (block.number < end)
        ASZ_TRY(await_block(self, block, wait, &filled));
    for (; block.number < asz_min(end, self->next_block);
         block = asz_raw_index_from(index, block.number + 1)) {
        const asz_raw_lines lines = lines_of(self, block);
        if (end_position(self, &lines) > filled)
            break;
    }
    demand->samples.count = asz_min(
        demand->samples.count, asz_raw_samples_before(self->recording, block.number) - demand->samples.first);
    return ASZ_OK;
}
