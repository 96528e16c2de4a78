#include "image/cpu/joint.h"

#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

enum { WORD_BITS = 64 };

asz_status asz_joint_layer_start(asz_pool *pool, asz_image_plan *plan, asz_joint_layer *joint) {
    joint->next = 0;
    if (joint->memory.data != NULL)
        return ASZ_OK;
    const int64_t ranks = asz_ranks_count(plan->ranks);
    const int64_t wide = asz_tile_places(plan, ASZ_X), tall = asz_tile_places(plan, ASZ_Y);
    *joint = (asz_joint_layer){.pool = pool, .plan = plan, .words = asz_ceil_div(tall, WORD_BITS)};
    const int64_t marks = (ranks + 1) * wide * joint->words, starts = wide + ranks + 1;
    ASZ_TRY(asz_host_alloc(&plan->host,
                           (marks + starts) * (int64_t)sizeof(int64_t) + ranks * (int64_t)sizeof(asz_layer) +
                               wide * ((int64_t)sizeof(asz_band) + tall * (int64_t)sizeof(int32_t)),
                           &joint->memory));
    joint->marks = joint->memory.data;
    joint->guest_starts = (int64_t *)joint->marks + marks;
    joint->bids = (asz_layer *)(joint->guest_starts + starts);
    joint->tiling.bands = (asz_band *)(joint->bids + ranks);
    joint->tiling.tile_at = (int32_t *)(joint->tiling.bands + wide);
    return ASZ_OK;
}

void asz_joint_layer_close(asz_joint_layer *joint) {
    asz_host_free(&joint->memory);
}

/* A layer without bands stands for none. */
static bool comes_before(const asz_layer *a, const asz_layer *b) {
    return a->bands > 0 && (b->bands == 0 || a->w < b->w || (a->w == b->w && a->first_term < b->first_term));
}

static asz_status choose_layer(asz_joint_layer *self) {
    const asz_image_lists *lists = &self->plan->lists;
    const asz_layer none = {0}, *own = self->next < lists->layer_count ? &lists->layers[self->next] : &none;
    ASZ_TRY(asz_ranks_gather(self->plan->ranks, own, sizeof *own, self->bids));
    self->layer = none;
    for (int rank = 0; rank < asz_ranks_count(self->plan->ranks); rank++)
        if (comes_before(&self->bids[rank], &self->layer))
            self->layer = self->bids[rank];
    self->own = own->bands > 0 && !comes_before(&self->layer, own) ? &lists->layers[self->next++] : NULL;
    return ASZ_OK;
}

static uint64_t *marks_of(const asz_joint_layer *self, int rank, int64_t place) {
    return self->marks + (rank * asz_tile_places(self->plan, ASZ_X) + place) * self->words;
}

static int64_t count_tiles(const asz_joint_layer *self, int rank, int64_t place) {
    int64_t tiles = 0;
    for (int64_t word = 0; word < self->words; word++)
        tiles += __builtin_popcountll(marks_of(self, rank, place)[word]);
    return tiles;
}

static bool has_tile(const uint64_t *marks, int64_t y) {
    return (marks[y / WORD_BITS] >> y % WORD_BITS & 1) != 0;
}

/* The marks after the last rank's are first this one's, and then the union of all. */
static asz_status share_marks(asz_joint_layer *self) {
    const asz_image_plan *plan = self->plan;
    const int ranks = asz_ranks_count(plan->ranks);
    const int64_t tall = asz_tile_places(plan, ASZ_Y), words = asz_tile_places(plan, ASZ_X) * self->words;
    uint64_t *last = memset(marks_of(self, ranks, 0), 0, (size_t)words * sizeof *last);
    for (int64_t i = 0; self->own != NULL && i < self->own->bands; i++) {
        const int64_t band = self->own->first_band + i;
        uint64_t *marks = marks_of(self, ranks, plan->tiling.bands[band].place);
        for (int64_t y = 0; y < tall; y++)
            marks[y / WORD_BITS] |= (uint64_t)(plan->tiling.tile_at[band * tall + y] >= 0) << y % WORD_BITS;
    }
    ASZ_TRY(asz_ranks_gather(plan->ranks, last, (int)(words * (int64_t)sizeof *last), self->marks));
    for (int rank = 0; rank < ranks; rank++)
        for (int64_t word = 0; word < words; word++)
            last[word] |= self->marks[rank * words + word];
    return ASZ_OK;
}

static void find_bands(asz_joint_layer *self) {
    const int ranks = asz_ranks_count(self->plan->ranks), own = asz_ranks_own(self->plan->ranks);
    asz_layer *layer = &self->layer;
    layer->first_band = layer->bands = layer->first_tile = layer->tiles = 0;
    for (int32_t place = 0; place < asz_tile_places(self->plan, ASZ_X); place++)
        if (count_tiles(self, ranks, place) > 0)
            self->tiling.bands[layer->bands++] = (asz_band){.place = place};
    self->first_kept = asz_part_start(layer->bands, ranks, own);
    self->kept = asz_part_start(layer->bands, ranks, own + 1) - self->first_kept;
}

static void number_tiles(asz_joint_layer *self) {
    const int ranks = asz_ranks_count(self->plan->ranks);
    const int64_t tall = asz_tile_places(self->plan, ASZ_Y);
    for (int64_t i = self->first_kept; i < self->first_kept + self->kept; i++) {
        asz_band *band = &self->tiling.bands[i];
        band->first_tile = self->layer.tiles;
        for (int64_t y = 0; y < tall; y++)
            self->tiling.tile_at[i * tall + y] =
                has_tile(marks_of(self, ranks, band->place), y) ? band->tiles++ : -1;
        self->layer.tiles += band->tiles;
    }
    int64_t *start = self->guest_starts;
    *start = 0;
    for (int rank = 0; rank < ranks; rank++)
        for (int64_t i = self->first_kept; i < self->first_kept + self->kept; i++, start++)
            start[1] = start[0] + count_tiles(self, rank, self->tiling.bands[i].place);
}

static asz_status take_tiles(const asz_joint_layer *self, asz_host_buffer which, int64_t count,
                             char **tiles) {
    return asz_image_commons_buffer(self->plan->commons, which, NULL,
                                    asz_max(count, 1) * asz_image_tile_bytes(self->plan), NULL,
                                    (void **)tiles);
}

asz_status asz_joint_layer_next(asz_joint_layer *joint, bool *found) {
    ASZ_TRY(choose_layer(joint));
    *found = joint->layer.bands > 0;
    if (!*found)
        return ASZ_OK;
    ASZ_TRY(share_marks(joint));
    find_bands(joint);
    number_tiles(joint);
    ASZ_TRY(take_tiles(joint, ASZ_JOINT_BUFFER, joint->layer.tiles, &joint->tiles));
    return take_tiles(joint, ASZ_GUEST_BUFFER,
                      joint->guest_starts[asz_ranks_count(joint->plan->ranks) * joint->kept], &joint->guests);
}

/* A plan's tiles go by their bands, so those for one keeper lie together. */
static asz_status pass_tiles(const asz_joint_layer *self, char *own_tiles, bool to_keepers) {
    const int ranks = asz_ranks_count(self->plan->ranks), own = asz_ranks_own(self->plan->ranks);
    const int64_t bytes = asz_image_tile_bytes(self->plan);
    asz_swap swap = {0};
    for (int64_t peer = 0, band = 0, first = 0; peer < ranks; peer++) {
        const int64_t *starts = self->guest_starts + peer * self->kept;
        asz_swap_add(&swap, (int)peer, !to_keepers, self->guests + starts[0] * bytes,
                     (starts[self->kept] - starts[0]) * bytes);
        int64_t count = 0;
        for (; band < asz_part_start(self->layer.bands, ranks, peer + 1); band++)
            count += count_tiles(self, own, self->tiling.bands[band].place);
        if (count > 0)
            asz_swap_add(&swap, (int)peer, to_keepers, own_tiles + first * bytes, count * bytes);
        first += count;
    }
    return asz_swap_run(self->plan->ranks, &swap);
}

static void add_tile(const asz_image_plan *plan, char *restrict sum, const char *restrict tile) {
    const int64_t reals = 2 * (int64_t)ASZ_TILE_CELLS * plan->problem.planes;
    if (asz_image_precision(plan) == ASZ_DOUBLE_PRECISION)
        for (int64_t i = 0; i < reals; i++)
            ((double *)sum)[i] += ((const double *)tile)[i];
    else
        for (int64_t i = 0; i < reals; i++)
            ((float *)sum)[i] += ((const float *)tile)[i];
}

static void visit_guests(const asz_joint_layer *self, int64_t kept_band, bool adding) {
    const int64_t number = self->first_kept + kept_band, tall = asz_tile_places(self->plan, ASZ_Y);
    const int64_t bytes = asz_image_tile_bytes(self->plan);
    const asz_band *band = &self->tiling.bands[number];
    char *tiles = self->tiles + band->first_tile * bytes;
    if (adding)
        memset(tiles, 0, (size_t)(band->tiles * bytes));
    for (int rank = 0; rank < asz_ranks_count(self->plan->ranks); rank++) {
        char *guest = self->guests + self->guest_starts[rank * self->kept + kept_band] * bytes;
        for (int64_t y = 0; y < tall; y++) {
            if (!has_tile(marks_of(self, rank, band->place), y))
                continue;
            char *tile = tiles + self->tiling.tile_at[number * tall + y] * bytes;
            if (adding)
                add_tile(self->plan, tile, guest);
            else
                memcpy(guest, tile, (size_t)bytes);
            guest += bytes;
        }
    }
}

static asz_status add_guests(void *shared, int64_t item, int worker) {
    (void)worker;
    visit_guests(shared, item, true);
    return ASZ_OK;
}

static asz_status fill_guests(void *shared, int64_t item, int worker) {
    (void)worker;
    visit_guests(shared, item, false);
    return ASZ_OK;
}

asz_status asz_joint_layer_add_up(asz_joint_layer *joint, char *own_tiles) {
    ASZ_TRY(pass_tiles(joint, own_tiles, true));
    return asz_parallel_for(joint->pool, joint->kept, asz_pool_threads(joint->pool), add_guests, joint);
}

asz_status asz_joint_layer_hand_out(asz_joint_layer *joint, char *own_tiles) {
    ASZ_TRY(asz_parallel_for(joint->pool, joint->kept, asz_pool_threads(joint->pool), fill_guests, joint));
    return pass_tiles(joint, own_tiles, false);
}
