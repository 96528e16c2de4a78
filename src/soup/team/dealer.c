#include "soup/team/dealer.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/sizes.h"
#include "soup/team/hand.h"

/* Long enough to hide a CPU's last soups, and the time for which rank 0 may wait on its GPU. */
static const double range_seconds = 2;
enum { FIRST_RANGE = 16, GROWTH = 4, SMALLEST_PART = 16 };

typedef struct {
    int64_t usual_soups; /* of a range */
    bool has_begun;
} seat;

typedef struct {
    asz_life_driver driver;
    asz_ranks *ranks;
    asz_pool *pool;
    asz_life_order order;
    asz_life_range undealt;
    int64_t reached;
    asz_life_hand hand;
    asz_life_barn barn;
    asz_failure failure; /* that came while it searched */
    const asz_stopper *outer;
    seat seats[];
} dealer;

/* Toward the end a rank gets part of its share of what is left, so that all finish together. */
static int64_t soups_for(const dealer *self, const seat *player) {
    const int64_t left = self->undealt.end - self->undealt.first;
    double all = 0;
    for (int rank = 0; rank < asz_ranks_count(self->ranks); rank++)
        all += (double)self->seats[rank].usual_soups;
    const double share = (double)left / all * (double)player->usual_soups / (ASZ_RANGES_IN_HAND + 1);
    const int64_t least = asz_ceil_div(player->usual_soups, SMALLEST_PART);
    return asz_min(asz_clamp((int64_t)share, least, player->usual_soups), left);
}

static asz_status deal(dealer *self, int rank) {
    seat *player = &self->seats[rank];
    if (self->undealt.first == self->undealt.end)
        return ASZ_OK;
    asz_life_order order = self->order;
    order.soups = (asz_life_range){self->undealt.first, self->undealt.first + soups_for(self, player)};
    order.begins = !player->has_begun;
    self->undealt.first = order.soups.end;
    player->has_begun = true;
    return rank == 0 ? asz_life_hand_take(&self->hand, &order)
                     : asz_letter_post(self->ranks, rank, &order, sizeof order);
}

/* It takes over the census. */
static asz_status accept(dealer *self, int rank, asz_life_harvest *harvest, asz_status status) {
    if (status == ASZ_OK && harvest->soups.first < harvest->soups.end)
        status = asz_life_barn_put(&self->barn, harvest);
    asz_census_free(&harvest->census);
    if (status != ASZ_OK || harvest->rate == 0)
        return status;
    seat *player = &self->seats[rank];
    player->usual_soups =
        asz_clamp((int64_t)(harvest->rate * range_seconds), 1, GROWTH * player->usual_soups);
    return deal(self, rank);
}

static asz_status serve(dealer *self) {
    for (;;) {
        asz_letter letter;
        ASZ_TRY(asz_letter_take(self->ranks, &letter));
        if (letter.data == NULL)
            return ASZ_OK;
        asz_life_harvest harvest;
        const asz_status status = asz_life_harvest_read(&letter, &harvest);
        free(letter.data);
        ASZ_TRY(accept(self, letter.from, &harvest, status));
    }
}

static bool serve_meanwhile(void *user) {
    dealer *self = user;
    return asz_failure_keep(&self->failure, serve(self)) != ASZ_OK ||
           (self->outer != NULL && self->outer->wants_stop(self->outer->user));
}

static asz_status play(dealer *self) {
    const asz_stopper stopper = {serve_meanwhile, self};
    self->outer = asz_thread_set_stopper(&stopper);
    asz_life_harvest harvest;
    asz_failure_keep(&self->failure, asz_life_hand_play(&self->hand, &harvest));
    asz_thread_set_stopper(self->outer);
    return accept(self, 0, &harvest, asz_failure_raise(&self->failure));
}

static asz_status begin(asz_life_driver *driver, const asz_life_plan *plan, int64_t first, int64_t end) {
    dealer *self = (dealer *)driver;
    const int count = asz_ranks_count(self->ranks);
    self->order.plan = *plan;
    self->undealt = (asz_life_range){first, end};
    self->reached = first;
    for (int rank = 0; rank < count; rank++)
        self->seats[rank] = (seat){asz_max(self->seats[rank].usual_soups, FIRST_RANGE)};
    for (int i = 0; i < ASZ_RANGES_IN_HAND * count; i++)
        ASZ_TRY(deal(self, i % count));
    return ASZ_OK;
}

static asz_status next(asz_life_driver *driver, asz_census *census, int64_t *reached) {
    dealer *self = (dealer *)driver;
    const bool plays = self->hand.count > 0;
    if (plays)
        ASZ_TRY(play(self));
    for (const double start = asz_clock_seconds();; asz_ranks_pause(start)) {
        ASZ_TRY(serve(self));
        *reached = asz_life_barn_take(&self->barn, self->reached, census);
        if (plays || *reached > self->reached)
            break;
        ASZ_TRY(asz_pool_check(self->pool));
    }
    self->reached = *reached;
    return ASZ_OK;
}

static void close_dealer(asz_life_driver *driver) {
    asz_life_barn_free(&((dealer *)driver)->barn);
    free(driver);
}

asz_status asz_life_dealer_open(asz_life_rig *rig, asz_life_driver **driver) {
    asz_ranks *ranks = asz_context_ranks(rig->setup.context);
    dealer *self = calloc(1, sizeof *self + (size_t)asz_ranks_count(ranks) * sizeof(seat));
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a search");
    *self = (dealer){{begin, NULL, next, close_dealer},
                     ranks,
                     asz_context_pool(rig->setup.context),
                     {.on_gpu = rig->on_gpu, .batch = rig->setup.batch},
                     .hand = {rig->driver}};
    *driver = &self->driver;
    return ASZ_OK;
}

asz_status asz_life_dismiss(asz_ranks *ranks, asz_status status) {
    for (int rank = 1; rank < asz_ranks_count(ranks) && status == ASZ_OK; rank++)
        status = asz_letter_post(ranks, rank, &(asz_life_order){0}, sizeof(asz_life_order));
    return status;
}
