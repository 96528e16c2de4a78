#include "synthesis/data/store.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "synthesis/data/dealing.h"
#include "synthesis/data/reading.h"
#include "synthesis/data/weighting.h"

/* A sample takes no more than this while a task reads and forms it. */
enum { TASK_BYTES_PER_SAMPLE = 192, MOST_TASK_SAMPLES = 1 << 19 };

struct asz_sample_store {
    asz_budget budget;
    asz_observation observation; /* with only the stretches that this rank reads */
    asz_sample_layout layout;
    asz_spill spill;
    asz_memory resident, buffer;
    int64_t buffer_bytes;
    asz_sample_tally total, bands[];
};

static asz_task_size choose_task_size(const asz_observation *observation, int threads, int64_t bytes) {
    int64_t samples = 0;
    for (int i = 0; i < observation->stretch_count; i++) {
        const asz_stretch *at = &observation->stretches[i];
        samples = asz_size_add(samples, asz_size_mul(at->channels, at->file->windows[at->window].rows));
    }
    const int64_t affordable = bytes / 4 / TASK_BYTES_PER_SAMPLE;
    return (asz_task_size){asz_min(samples / 16 / threads, MOST_TASK_SAMPLES),
                           asz_min(affordable, asz_max(affordable / threads, ASZ_LEAST_TASK_SAMPLES))};
}

static asz_status take_stretches(const asz_setting *setting, const asz_observation *all, bool deals,
                                 asz_observation *own) {
    *own = *all;
    own->stretch_count = 0;
    own->stretches = calloc((size_t)all->stretch_count, sizeof *own->stretches);
    if (own->stretches == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to lay out the samples");
    for (const asz_stretch *each = all->stretches; each < all->stretches + all->stretch_count; each++)
        if (deals || asz_team_has_band(setting, each->band))
            own->stretches[own->stretch_count++] = *each;
    return ASZ_OK;
}

/* Ranks take whole tasks, so all must cut them alike. */
static asz_status lay_out(const asz_setting *setting, const asz_ranks *readers, asz_sample_store *self,
                          int threads) {
    const asz_task_size own = choose_task_size(&self->observation, threads, self->budget.limit);
    int64_t sizes[] = {-own.even / asz_ranks_count(readers), -own.most};
    ASZ_TRY(asz_ranks_vote(setting->ranks, sizes, ASZ_COUNT_OF(sizes)));
    return asz_sample_layout_open(setting, &self->observation, readers, (asz_task_size){-sizes[0], -sizes[1]},
                                  &self->layout);
}

static asz_status share_tallies(asz_ranks *ranks, asz_sample_store *self) {
    const int count = asz_ranks_count(ranks);
    asz_sample_tally *all = malloc((size_t)count * sizeof *all);
    asz_status status = all != NULL ? ASZ_OK : ASZ_FAIL(ASZ_NO_MEMORY, "no memory to count the samples");
    for (int band = 0; band < self->observation.band_count && status == ASZ_OK; band++) {
        status = asz_ranks_gather(ranks, &self->bands[band], sizeof *all, all);
        self->bands[band] = (asz_sample_tally){0};
        for (int rank = 0; rank < count && status == ASZ_OK; rank++)
            asz_sample_tally_add(&self->bands[band], &all[rank]);
        asz_sample_tally_add(&self->total, &self->bands[band]);
    }
    free(all);
    return status;
}

static int64_t whole_bytes(const asz_pile *pile) {
    return asz_pile_bytes(pile, pile->whole.rows);
}

/* What the piles that stay may take. If not all can, large blocks matter more than keeping some. */
static int64_t resident_share(const asz_sample_store *self, int threads) {
    const int64_t bytes = self->budget.limit;
    int64_t total = 0, largest = 0;
    for (int i = 0; i < self->layout.pile_count; i++) {
        total = asz_size_add(total, whole_bytes(&self->layout.piles[i]));
        largest = asz_max(largest, whole_bytes(&self->layout.piles[i]));
    }
    const int64_t reader = asz_reading_bytes(&self->layout, false);
    if (total <= bytes - asz_max(reader, asz_min(threads * reader, bytes / 4)))
        return total;
    return bytes - asz_max(asz_max(largest, bytes / 4), asz_reading_bytes(&self->layout, true));
}

static asz_status place_piles(const asz_setting *setting, asz_sample_store *self, int threads) {
    asz_pile *const piles = self->layout.piles, *const end = piles + self->layout.pile_count;
    const int64_t share = resident_share(self, threads);
    int64_t resident = 0, spilled = 0;
    for (asz_pile *pile = piles; pile < end; pile++) {
        pile->whole.stays = whole_bytes(pile) <= share - resident;
        int64_t *filled = pile->whole.stays ? &resident : &spilled;
        pile->offset = *filled;
        *filled = asz_size_add(*filled, whole_bytes(pile));
    }
    ASZ_TRY(asz_host_alloc(&self->budget, asz_max(resident, 1), &self->resident));
    for (asz_pile *pile = piles; pile < end; pile++)
        if (pile->whole.stays)
            asz_pile_settle(pile, (char *)self->resident.data + pile->offset);
        else {
            pile->block_rows = asz_pile_rows_within(pile, asz_budget_left(&self->budget));
            self->buffer_bytes = asz_max(self->buffer_bytes, asz_pile_bytes(pile, pile->block_rows));
        }
    return spilled > 0 ? asz_spill_open(setting, spilled, &self->spill) : ASZ_OK;
}

static asz_status refuse_for_want_of_samples(const asz_sample_tally *total) {
    const asz_sample_counts *counts = &total->counts;
    if (counts->selected == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "nothing is left to image: %s",
                        total->out_of_range > 0       ? "no baseline lies within the selected uv range"
                        : total->autocorrelations > 0 ? "the selected rows are all autocorrelations"
                                                      : "no row has the selected field, window and time");
    if (counts->flagged == counts->selected)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "all %" PRId64
                        " selected samples are flagged, or have a weight of zero or less, in a correlation "
                        "that is needed",
                        counts->selected);
    asz_word_list causes = {0};
    if (counts->flagged > 0)
        asz_word_list_add(&causes, "%" PRId64 " are flagged", counts->flagged);
    if (counts->non_finite > 0)
        asz_word_list_add(&causes, "%" PRId64 " are not finite", counts->non_finite);
    if (counts->off_grid > 0)
        asz_word_list_add(&causes, "%" PRId64 " lie off the uv grid and need smaller pixels",
                          counts->off_grid);
    return ASZ_FAIL(ASZ_BAD_INPUT, "none of the %" PRId64 " selected samples can be used: %s",
                    counts->selected, causes.text);
}

/* A plane without any weight would be a blank image that looks like an empty sky. */
static asz_status check_planes(const asz_setting *setting, const asz_sample_store *self, const char *cause) {
    for (int parameter = 0, plane = 0; parameter < 4; parameter++) {
        if ((setting->options.stokes >> parameter & 1) == 0)
            continue;
        double weight = 0;
        for (int band = 0; band < self->layout.observation->band_count; band++)
            weight += asz_store_weight(self, band, plane);
        if (!(weight > 0))
            return ASZ_FAIL(ASZ_BAD_INPUT, "Stokes %c has no samples: %s", "IQUV"[parameter], cause);
        plane++;
    }
    return ASZ_OK;
}

static asz_status read_all(asz_setting *setting, const asz_observation *observation, asz_sample_store *self) {
    const int threads = asz_pool_threads(asz_context_pool(setting->context));
    bool deals = false;
    ASZ_TRY(asz_dealing_pays(setting, observation, self->budget.limit, &deals));
    ASZ_TRY(take_stretches(setting, observation, deals, &self->observation));
    ASZ_TRY(lay_out(setting, deals ? setting->ranks : setting->team, self, threads));
    const int64_t limit = self->budget.limit;
    if (deals) /* they were found to fit, and none may be spilled */
        self->budget.limit = ASZ_TOO_LARGE;
    ASZ_TRY(place_piles(setting, self, threads));
    asz_budget scratch = {"host",
                          asz_max(limit - self->resident.bytes, asz_reading_bytes(&self->layout, true))};
    ASZ_TRY(asz_read_samples(setting, &self->layout, &self->spill, deals ? &scratch : &self->budget,
                             self->bands));
    return deals ? asz_deal_piles(setting, &self->layout, &self->resident) : ASZ_OK;
}

static asz_status fill(asz_setting *setting, const asz_observation *observation, asz_sample_store *self) {
    asz_setting_report(setting, ASZ_READING, 0);
    ASZ_TRY(read_all(setting, observation, self));
    ASZ_TRY(share_tallies(setting->ranks, self));
    if (self->total.counts.used == 0)
        return refuse_for_want_of_samples(&self->total);
    ASZ_TRY(check_planes(setting, self, "the correlations that form it are all flagged or not finite"));
    if (self->buffer_bytes > 0)
        ASZ_TRY(asz_host_alloc(&self->budget, self->buffer_bytes, &self->buffer));
    ASZ_TRY(asz_weigh_samples(setting, &self->layout, &self->spill, self->buffer.data, self->bands));
    return check_planes(setting, self, "the taper or the weighting leaves them no weight");
}

asz_status asz_store_open(asz_setting *setting, const asz_observation *observation, int64_t bytes,
                          asz_sample_store **store) {
    *store = NULL;
    asz_sample_store *self = calloc(1, sizeof *self + (size_t)observation->band_count * sizeof *self->bands);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the store of samples");
    self->budget.place = "host";
    self->budget.limit = bytes;
    self->spill.descriptor = -1;
    const asz_status status = fill(setting, observation, self);
    if (status == ASZ_OK)
        *store = self;
    else
        asz_store_close(self);
    return status;
}

void asz_store_close(asz_sample_store *store) {
    if (store == NULL)
        return;
    asz_host_free(&store->resident);
    asz_host_free(&store->buffer);
    asz_spill_close(&store->spill);
    asz_sample_layout_close(&store->layout);
    free(store->observation.stretches);
    free(store);
}

asz_sample_counts asz_store_counts(const asz_sample_store *store) {
    return store->total.counts;
}

double asz_store_weight(const asz_sample_store *store, int band, int plane) {
    return store->bands[band].weights[store->layout.piles->for_aterms ? 0 : plane];
}

double asz_store_longest_uv(const asz_sample_store *store, int band) {
    return store->bands[band].longest_uv;
}

static int64_t blocks_of(const asz_sample_store *store, const asz_pile *pile, int band) {
    const bool wanted = pile->band == band && store->bands[band].counts.used > 0;
    return wanted ? asz_ceil_div(pile->whole.rows, pile->block_rows) : 0;
}

int64_t asz_store_blocks(const asz_sample_store *store, int band) {
    int64_t blocks = 0;
    for (int i = 0; i < store->layout.pile_count; i++)
        blocks += blocks_of(store, &store->layout.piles[i], band);
    return blocks;
}

asz_status asz_store_fetch(asz_sample_store *store, int band, int64_t number, asz_sample_block *block) {
    const asz_pile *pile = store->layout.piles;
    for (; number >= blocks_of(store, pile, band); pile++)
        number -= blocks_of(store, pile, band);
    const int64_t first = number * pile->block_rows;
    *block =
        asz_pile_view(pile, first, asz_min(pile->block_rows, pile->whole.rows - first), store->buffer.data);
    return asz_pile_load(pile, &store->spill, first, block, ASZ_PILE_ALL);
}
