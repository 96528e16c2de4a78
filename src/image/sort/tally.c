#include "image/sort/tally.h"

#include "base/error.h"

enum { LEAST_TABLE_SLOTS = 256, MOST_TABLE_SLOTS = 1 << 16, SLOTS_PER_ROW = 8 };

asz_status asz_tally_begin(const asz_sorter *sorter, int worker, asz_tally *tally) {
    const int64_t slots = asz_clamp(SLOTS_PER_ROW * sorter->chunk_rows, LEAST_TABLE_SLOTS, MOST_TABLE_SLOTS);
    *tally = (asz_tally){.worker = &sorter->workers[worker], .table_slots = asz_power_of_two_within(slots)};
    asz_memory *table = &tally->worker->table;
    if (table->data == NULL)
        ASZ_TRY(
            asz_host_alloc(&sorter->plan->host, tally->table_slots * (int64_t)sizeof *tally->table, table));
    tally->table = table->data;
    asz_tally_empty_table(tally);
    return ASZ_OK;
}

static asz_status reserve(const asz_sorter *sorter, asz_arena *arena, int64_t item_bytes, int64_t used,
                          int64_t more) {
    if (asz_arena_room(arena) >= (used + more) * item_bytes)
        return ASZ_OK;
    return asz_arena_grow(arena, &sorter->plan->host, used * item_bytes,
                          (more + sorter->chunk_rows) * item_bytes);
}

asz_status asz_tally_reserve(const asz_sorter *sorter, asz_tally *tally, int64_t runs) {
    asz_sort_chunk *chunk = &tally->chunk;
    ASZ_TRY(reserve(sorter, &tally->worker->cuts, sizeof *chunk->cuts, chunk->cut_count, runs));
    ASZ_TRY(reserve(sorter, &tally->worker->bins, sizeof *chunk->bins, chunk->bin_count, runs));
    chunk->cuts = (asz_sort_cut *)tally->worker->cuts.array;
    chunk->bins = (asz_sort_bin *)tally->worker->bins.array;
    return ASZ_OK;
}

void asz_tally_finish(const asz_sorter *sorter, asz_tally *tally) {
    const asz_sort_chunk *chunk = &tally->chunk;
    asz_arena_finish(&tally->worker->cuts, chunk->cut_count * (int64_t)sizeof *chunk->cuts);
    asz_arena_finish(&tally->worker->bins, chunk->bin_count * (int64_t)sizeof *chunk->bins);
    const uint64_t slabs = (uint64_t)sorter->plan->method.slabs_per_layer,
                   tall = (uint64_t)sorter->steps[ASZ_Y];
    for (int64_t bin = 0; bin < chunk->bin_count; bin++) {
        uint64_t *word = chunk->bins[bin].key.word;
        const uint64_t x = word[ASZ_KEY_PLACE] >> 32, y = word[ASZ_KEY_PLACE] & UINT32_MAX,
                       slab = word[ASZ_KEY_LAYER];
        word[ASZ_KEY_PLACE] = (x * tall + y) * slabs + slab % slabs;
        word[ASZ_KEY_LAYER] = slab / slabs;
    }
}
