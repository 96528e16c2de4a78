/* A rank's samples reach few of the cells, so only those travel. */
#include "synthesis/data/shared_cells.h"

#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

typedef struct {
    int64_t place;
    double value;
} cell;

/* In rows, or in a list of cells: a stripe, and around it what its rank filter reads. */
typedef struct {
    int64_t first_read, first, end, end_read;
} span;

typedef struct {
    asz_setting *setting;
    asz_ranks *ranks;
    const asz_uv_cells *cells;
    asz_uv_cells stripe;
    int64_t *row_starts; /* among this rank's cells */
    span *sent, *received;
    asz_memory tables, own, guests;
} sharing;

static span rows_of(const sharing *self, int rank) {
    const int64_t height = self->cells->height, ranks = asz_ranks_count(self->ranks);
    const int64_t reach = asz_rank_filter_reach(&self->setting->options.weighting);
    const int64_t first = asz_part_start(height, ranks, rank), end = asz_part_start(height, ranks, rank + 1);
    return (span){asz_max(first - reach, 0), first, end, asz_min(end + reach, height)};
}

static bool is_used(const double *value) {
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    return bits != 0;
}

static asz_status list_own(sharing *self) {
    const int64_t width = self->cells->width, height = self->cells->height;
    const double *values = self->cells->values;
    int64_t count = self->row_starts[0] = 0;
    for (int64_t y = 0; y < height; y++) {
        for (int64_t place = y * width; place < (y + 1) * width; place++)
            count += is_used(values + place);
        self->row_starts[y + 1] = count;
    }
    ASZ_TRY(asz_host_alloc(&self->setting->images, count * (int64_t)sizeof(cell), &self->own));
    cell *own = self->own.data;
    for (int64_t place = 0, i = 0; i < count; place++) {
        own[i] = (cell){place, values[place]};
        i += is_used(values + place);
    }
    return ASZ_OK;
}

/* Leaves `received` counting among the guests, which go by rank. */
static asz_status announce(sharing *self) {
    const int64_t *starts = self->row_starts;
    asz_swap swap = {0};
    for (int rank = 0; rank < asz_ranks_count(self->ranks); rank++) {
        const span rows = rows_of(self, rank);
        self->sent[rank] =
            (span){starts[rows.first_read], starts[rows.first], starts[rows.end], starts[rows.end_read]};
        asz_swap_send(&swap, rank, &self->sent[rank], sizeof(span));
        asz_swap_receive(&swap, rank, &self->received[rank], sizeof(span));
    }
    ASZ_TRY(asz_swap_run(self->ranks, &swap));
    int64_t count = 0;
    for (span *each = self->received; each < self->received + asz_ranks_count(self->ranks); each++) {
        const int64_t shift = count - each->first_read;
        *each = (span){count, each->first + shift, each->end + shift, each->end_read + shift};
        count = each->end_read;
    }
    return asz_host_alloc(&self->setting->images, count * (int64_t)sizeof(cell), &self->guests);
}

static void add_message(asz_swap *swap, int rank, bool sends, cell *list, span part, bool with_margins) {
    const int64_t first = with_margins ? part.first_read : part.first;
    const int64_t end = with_margins ? part.end_read : part.end;
    asz_swap_add(swap, rank, sends, list + first, (end - first) * (int64_t)sizeof *list);
}

static asz_status pass_cells(const sharing *self, bool to_stripes) {
    asz_swap swap = {0};
    for (int rank = 0; rank < asz_ranks_count(self->ranks); rank++) {
        add_message(&swap, rank, to_stripes, self->own.data, self->sent[rank], to_stripes);
        add_message(&swap, rank, !to_stripes, self->guests.data, self->received[rank], to_stripes);
    }
    return asz_swap_run(self->ranks, &swap);
}

static asz_status convert_guests(sharing *self) {
    const span rows = rows_of(self, asz_ranks_own(self->ranks));
    asz_uv_cells *stripe = &self->stripe;
    ASZ_TRY(asz_uv_cells_open_rows(self->setting, self->cells, rows.first_read, rows.end_read, stripe));
    cell *const guests = self->guests.data, *const end = guests + self->guests.bytes / (int64_t)sizeof(cell);
    const int64_t offset = rows.first_read * stripe->width;
    for (const cell *guest = guests; guest < end; guest++)
        stripe->values[guest->place - offset] += guest->value;
    const asz_index_range counted = {rows.first - rows.first_read, rows.end - rows.first_read};
    ASZ_TRY(asz_uv_cells_to_factors(self->setting, stripe, self->ranks, counted));
    for (cell *guest = guests; guest < end; guest++)
        guest->value = stripe->values[guest->place - offset];
    return ASZ_OK;
}

static asz_status share(sharing *self) {
    const int64_t ranks = asz_ranks_count(self->ranks), height = self->cells->height;
    ASZ_TRY(asz_host_alloc(&self->setting->images,
                           2 * ranks * (int64_t)sizeof(span) + (height + 1) * (int64_t)sizeof(int64_t),
                           &self->tables));
    self->sent = self->tables.data;
    self->received = self->sent + ranks;
    self->row_starts = (int64_t *)(self->received + ranks);
    ASZ_TRY(list_own(self));
    ASZ_TRY(announce(self));
    ASZ_TRY(pass_cells(self, true));
    ASZ_TRY(convert_guests(self));
    ASZ_TRY(pass_cells(self, false));
    const cell *own = self->own.data;
    for (int64_t i = 0; i < self->row_starts[height]; i++)
        self->cells->values[own[i].place] = own[i].value;
    return ASZ_OK;
}

asz_status asz_shared_cells_to_factors(asz_setting *setting, asz_ranks *ranks, const asz_uv_cells *cells) {
    sharing self = {setting, ranks, cells};
    const asz_status status = share(&self);
    asz_uv_cells_close(&self.stripe);
    asz_host_free(&self.guests);
    asz_host_free(&self.own);
    asz_host_free(&self.tables);
    return status;
}
