/* From the pool into a product's files, in rounds in which each rank takes a few tiles. */
#include <string.h>

#include "base/sizes.h"
#include "spec/job.h"
#include "spec/team/team.h"

enum { TILES_FOR_EACH_THREAD = 4, MOST_TILES = 64 };

typedef struct {
    const asz_spec_pooled *pooled;
    asz_spec_writer *writer;
    asz_ranks *ranks;
    asz_pool *threads;
    asz_spec_grid grid;
    int64_t seats; /* the tiles that a rank takes in a round */
    int64_t values_bytes, seat_bytes;
    char *memory;
    int64_t *bytes, *offsets; /* of each packed tile of the round */
    int64_t round_start;
} retiling;

static int64_t own_slot(const retiling *self, int64_t seat) {
    return asz_ranks_own(self->ranks) * self->seats + seat;
}

/* A seat has room for the tile's values, as much again to read into, and the format's scratch. */
static asz_spec_tile tile_in(const retiling *self, int64_t slot) {
    char *seat = self->memory + slot % self->seats * self->seat_bytes;
    asz_spec_tile tile = asz_spec_part_at(&self->grid, self->round_start + slot).tile;
    tile.view = (asz_spec_view){(float *)seat, tile.channels.count};
    tile.scratch = seat + 2 * self->values_bytes;
    return tile;
}

/* Fills the tile's channels from `first` up to `end`, which lie in one part. */
static asz_status read_part(const retiling *self, const asz_spec_tile *tile, asz_range coarse, int64_t first,
                            int64_t end) {
    const asz_spec_pooled *pooled = self->pooled;
    const int64_t place = asz_spec_place_of(self->grid.plan, tile), count = end - first;
    const int64_t lines = tile->rows.count * tile->planes.count,
                  skipped = first - coarse.first * pooled->length;
    const bool adjoin = tile->planes.count == pooled->planes && count == coarse.count * pooled->length;
    float *to = (float *)tile->view.values + first - tile->channels.first;
    float *spare = (float *)((char *)tile->view.values + self->values_bytes);
    const size_t line_bytes = (size_t)count * sizeof(float);
    for (int64_t i = 0; i < lines; i++) {
        const int64_t line = (tile->rows.first + i / tile->planes.count) * pooled->planes +
                             tile->planes.first + i % tile->planes.count;
        const int64_t offset =
            asz_spec_pooled_line(pooled, place, coarse, line) + skipped * (int64_t)sizeof(float);
        if (!adjoin)
            ASZ_TRY(
                asz_outputs_read(pooled->file, 0, offset, to + i * tile->view.pitch, (int64_t)line_bytes));
        if (adjoin && i == 0)
            ASZ_TRY(asz_outputs_read(pooled->file, 0, offset, spare, lines * (int64_t)line_bytes));
        if (adjoin)
            memcpy(to + i * tile->view.pitch, spare + i * count, line_bytes);
    }
    return ASZ_OK;
}

static asz_status fill_seat(void *shared, int64_t seat, int worker) {
    (void)worker;
    const retiling *self = shared;
    const asz_spec_tile tile = tile_in(self, own_slot(self, seat));
    const int64_t length = self->pooled->length, end = tile.channels.first + tile.channels.count;
    for (int64_t first = tile.channels.first, next; first < end; first = next) {
        const asz_range coarse = asz_spec_channels_with(self->pooled->split, first / length);
        next = asz_min((coarse.first + coarse.count) * length, end);
        ASZ_TRY(read_part(self, &tile, coarse, first, next));
    }
    const asz_spec_writer *writer = self->writer;
    return writer->format->pack != NULL
               ? writer->format->pack(writer, &tile, &self->bytes[own_slot(self, seat)])
               : writer->format->take(writer, asz_spec_place_of(self->grid.plan, &tile), &tile);
}

static asz_status write_seat(void *shared, int64_t seat, int worker) {
    (void)worker;
    const retiling *self = shared;
    const int64_t slot = own_slot(self, seat);
    const asz_spec_tile tile = tile_in(self, slot);
    return asz_outputs_write(self->writer->outputs,
                             self->writer->files.first + asz_spec_place_of(self->grid.plan, &tile),
                             self->offsets[slot], tile.scratch, self->bytes[slot]);
}

static asz_status run_round(retiling *self) {
    const asz_spec_writer *writer = self->writer;
    const int64_t slots =
        asz_min(self->seats * asz_ranks_count(self->ranks), self->grid.count - self->round_start);
    const int64_t own = asz_clamp(slots - own_slot(self, 0), 0, self->seats);
    const int threads = asz_pool_threads(self->threads);
    memset(self->bytes, 0, (size_t)slots * sizeof *self->bytes);
    ASZ_TRY(asz_parallel_for(self->threads, own, threads, fill_seat, self));
    if (writer->format->pack == NULL)
        return ASZ_OK;
    ASZ_TRY(asz_ranks_reduce(self->ranks, ASZ_SUM_INTEGERS, self->bytes, slots, ASZ_EVERY_RANK));
    for (int64_t slot = 0; slot < slots && asz_ranks_leads(self->ranks); slot++) {
        const asz_spec_tile tile = tile_in(self, slot);
        ASZ_TRY(writer->format->allot(writer, asz_spec_place_of(self->grid.plan, &tile), &tile,
                                      self->bytes[slot], &self->offsets[slot]));
    }
    ASZ_TRY(asz_ranks_broadcast(self->ranks, self->offsets, slots * (int64_t)sizeof *self->offsets, 0));
    return asz_parallel_for(self->threads, own, threads, write_seat, self);
}

/* As one rank with the least of their budgets would. */
static asz_status choose_tiles(const asz_spec_team *team, retiling *self, const asz_budget *budget) {
    asz_spec_plan *plan = team->plan;
    const int product = self->pooled->product;
    int64_t votes[] = {-budget->limit, asz_pool_threads(self->threads)};
    ASZ_TRY(asz_ranks_vote(self->ranks, votes, ASZ_COUNT_OF(votes)));
    const int64_t limit = -votes[0];
    asz_spec_plan_cut(plan, asz_spec_cpu_driver.chunk_bytes, limit / 4);
    const asz_spec_tiling tiling =
        self->writer->format->choose(self->writer, plan, product, asz_spec_room_of(plan, limit));
    plan->tilings[product] = self->writer->tiling = tiling;
    self->grid = asz_spec_grid_of(plan, product,
                                  (asz_spec_parcel){plan->selected, {0, self->pooled->rows}, true}, true);
    self->values_bytes = asz_round_up(asz_spec_tile_values(&tiling) * (int64_t)sizeof(float), 64);
    self->seat_bytes = 2 * self->values_bytes + asz_round_up(tiling.scratch_bytes, 64);
    const int64_t wanted = asz_min(TILES_FOR_EACH_THREAD * votes[1],
                                   asz_ceil_div(self->grid.count, asz_ranks_count(self->ranks)));
    self->seats = asz_clamp(asz_min(wanted, limit / 2 / self->seat_bytes), 1, MOST_TILES);
    return ASZ_OK;
}

asz_status asz_spec_retile(const asz_spec_team *team, const asz_spec_pooled *pooled) {
    retiling self = {pooled, &team->writers[team->plan->numbers[pooled->product]],
                     asz_context_ranks(team->context), asz_context_pool(team->context)};
    asz_budgets budgets;
    asz_context_host_budgets(team->context, &budgets);
    ASZ_TRY(choose_tiles(team, &self, &budgets.host));
    if (self.writer->format->begin != NULL)
        ASZ_TRY(self.writer->format->begin(self.writer));
    const int64_t slots = self.seats * asz_ranks_count(self.ranks),
                  seats_bytes = self.seats * self.seat_bytes;
    asz_memory memory;
    ASZ_TRY(asz_host_alloc(&budgets.host, seats_bytes + 2 * slots * (int64_t)sizeof(int64_t), &memory));
    self.memory = memory.data;
    self.bytes = (int64_t *)(self.memory + seats_bytes);
    self.offsets = self.bytes + slots;
    asz_status status = ASZ_OK;
    for (; self.round_start < self.grid.count && status == ASZ_OK; self.round_start += slots)
        status = run_round(&self);
    asz_host_free(&memory);
    return status;
}
