#include "synthesis/data/dealing.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"

/* At most, whatever the selection leaves out. */
static double bytes_of(const asz_setting *setting, const asz_stretch *stretch) {
    const bool for_aterms = setting->options.aterm_config != NULL;
    const asz_pile like = {.whole = {.channels = stretch->channels,
                                     .sets = for_aterms ? 1 : setting->planes,
                                     .correlations = for_aterms ? 4 : 1},
                           .for_aterms = for_aterms};
    return (double)asz_pile_bytes(&like, stretch->file->windows[stretch->window].rows);
}

asz_status asz_dealing_pays(const asz_setting *setting, const asz_observation *observation, int64_t bytes,
                            bool *pays) {
    const double room = 0.75 * (double)bytes; /* ranks read whole tasks, and so not quite evenly */
    const asz_stretch *all = observation->stretches;
    double needed = 0;
    bool shares_a_file = false;
    for (int i = 0; i < observation->stretch_count; i++) {
        const bool own = asz_team_has_band(setting, all[i].band);
        needed += bytes_of(setting, &all[i]) *
                  (1.0 / asz_ranks_count(setting->ranks) + (double)own / asz_ranks_count(setting->team));
        shares_a_file |=
            i > 0 && all[i - 1].file == all[i].file && asz_team_has_band(setting, all[i - 1].band) != own;
    }
    int64_t votes[] = {shares_a_file, needed > room};
    ASZ_TRY(asz_ranks_vote(setting->ranks, votes, ASZ_COUNT_OF(votes)));
    *pays = votes[0] != 0 && votes[1] == 0;
    return ASZ_OK;
}

/* A rank's rows of a pile, counted over all ranks. */
typedef struct {
    asz_index_range read, dealt;
} holding;

typedef struct {
    asz_ranks *ranks;
    const asz_sample_layout *layout;
    holding *holdings; /* [rank][pile], and then this rank's again */
    asz_pile *before;
    asz_memory after;
} dealing;

static holding *holdings_of(const dealing *self, int rank) {
    return self->holdings + (int64_t)rank * self->layout->pile_count;
}

static asz_status share_holdings(const dealing *self) {
    return asz_ranks_gather(self->ranks, holdings_of(self, asz_ranks_count(self->ranks)),
                            self->layout->pile_count * (int)sizeof(holding), self->holdings);
}

/* First the ranks tell how much they have read, and then what they take. */
static asz_status find_holdings(const asz_setting *setting, const dealing *self) {
    const int ranks = asz_ranks_count(self->ranks), members = asz_ranks_count(setting->team);
    const int member = asz_ranks_own(setting->team);
    holding *own = holdings_of(self, ranks);
    for (int i = 0; i < self->layout->pile_count; i++)
        own[i].read.end = self->layout->piles[i].whole.rows;
    ASZ_TRY(share_holdings(self));
    for (int i = 0; i < self->layout->pile_count; i++) {
        int64_t rows = 0;
        for (int rank = 0; rank < ranks; rank++) {
            if (rank == asz_ranks_own(self->ranks))
                own[i].read = (asz_index_range){rows, rows + own[i].read.end};
            rows += holdings_of(self, rank)[i].read.end;
        }
        if (asz_team_has_band(setting, self->layout->piles[i].band))
            own[i].dealt = (asz_index_range){asz_part_start(rows, members, member),
                                             asz_part_start(rows, members, member + 1)};
    }
    return share_holdings(self);
}

static asz_status move_piles(dealing *self, asz_budget *budget) {
    const holding *own = holdings_of(self, asz_ranks_own(self->ranks));
    asz_pile *piles = self->layout->piles;
    int64_t bytes = 0;
    for (int i = 0; i < self->layout->pile_count; i++) {
        self->before[i] = piles[i];
        piles[i].whole.rows = own[i].dealt.end - own[i].dealt.first;
        piles[i].offset = bytes;
        bytes += asz_pile_bytes(&piles[i], piles[i].whole.rows);
    }
    ASZ_TRY(asz_host_alloc(budget, bytes, &self->after));
    for (int i = 0; i < self->layout->pile_count; i++)
        asz_pile_settle(&piles[i], (char *)self->after.data + piles[i].offset);
    return ASZ_OK;
}

/* The pile has the rows `own`, and the peer `other`. */
static void add_common_rows(asz_swap *swap, int peer, bool sends, const asz_pile *pile, asz_index_range own,
                            asz_index_range other) {
    const int64_t first = asz_max(own.first, other.first), end = asz_min(own.end, other.end);
    if (first < end)
        asz_pile_add_messages(pile, first - own.first, end - first, peer, sends, swap);
}

static asz_status deal(const asz_setting *setting, dealing *self, asz_budget *budget) {
    if (self->holdings == NULL || self->before == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to deal the samples");
    ASZ_TRY(find_holdings(setting, self));
    ASZ_TRY(move_piles(self, budget));
    const holding *own = holdings_of(self, asz_ranks_own(self->ranks));
    asz_swap swap = {0};
    for (int rank = 0; rank < asz_ranks_count(self->ranks); rank++)
        for (int i = 0; i < self->layout->pile_count; i++) {
            const holding other = holdings_of(self, rank)[i];
            add_common_rows(&swap, rank, true, &self->before[i], own[i].read, other.dealt);
            add_common_rows(&swap, rank, false, &self->layout->piles[i], own[i].dealt, other.read);
        }
    return asz_swap_run(self->ranks, &swap);
}

asz_status asz_deal_piles(const asz_setting *setting, const asz_sample_layout *layout, asz_memory *resident) {
    const size_t piles = (size_t)layout->pile_count, ranks = (size_t)asz_ranks_count(setting->ranks);
    dealing self = {setting->ranks, layout, calloc((ranks + 1) * piles, sizeof(holding)),
                    calloc(piles, sizeof(asz_pile))};
    const asz_status status = deal(setting, &self, resident->budget);
    asz_host_free(resident);
    *resident = self.after;
    free(self.before);
    free(self.holdings);
    return status;
}
