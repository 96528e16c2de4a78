#include "soup/team/hand.h"

#include <stdlib.h>

#include "base/clock.h"

asz_status asz_life_hand_take(asz_life_hand *hand, const asz_life_order *order) {
    asz_life_driver *driver = hand->driver;
    if (hand->count == 0) {
        hand->reached = order->soups.first;
        hand->began = asz_clock_seconds();
    }
    hand->ranges[hand->count++] = order->soups;
    return order->begins ? driver->begin(driver, &order->plan, order->soups.first, order->soups.end)
                         : driver->extend(driver, order->soups);
}

asz_status asz_life_hand_play(asz_life_hand *hand, asz_life_harvest *harvest) {
    *harvest = (asz_life_harvest){.soups.first = hand->reached};
    ASZ_TRY(hand->driver->next(hand->driver, &harvest->census, &harvest->soups.end));
    hand->reached = harvest->soups.end;
    if (hand->reached < hand->ranges[0].end)
        return ASZ_OK;
    const double now = asz_clock_seconds();
    harvest->rate = (double)(hand->ranges[0].end - hand->ranges[0].first) / (now - hand->began + 1e-6);
    hand->ranges[0] = hand->ranges[1];
    hand->count--;
    hand->reached = hand->ranges[0].first;
    hand->began = now;
    return ASZ_OK;
}

typedef struct {
    asz_context *context;
    asz_life_rig rig;
    asz_life_hand hand;
    bool dismissed;
} follower;

static asz_status obey(follower *self, const asz_life_order *order) {
    self->dismissed = order->soups.first == order->soups.end;
    if (self->dismissed)
        return ASZ_OK;
    if (self->rig.driver == NULL) {
        const bool on_gpu = asz_context_insists_on_gpu(self->context) ||
                            (order->on_gpu && asz_context_gpu(self->context) != NULL);
        ASZ_TRY(asz_life_rig_open(&self->rig, self->context, order->plan.rule, order->batch, on_gpu));
        self->hand.driver = self->rig.driver;
    }
    return asz_life_hand_take(&self->hand, order);
}

static asz_status report(follower *self) {
    asz_life_harvest harvest;
    asz_status status = asz_life_hand_play(&self->hand, &harvest);
    if (status == ASZ_OK)
        status = asz_life_harvest_post(asz_context_ranks(self->context), &harvest);
    asz_census_free(&harvest.census);
    return status;
}

static asz_status follow(follower *self) {
    for (double busy_at = asz_clock_seconds(); !self->dismissed;) {
        asz_letter letter;
        ASZ_TRY(asz_pool_check(asz_context_pool(self->context)));
        ASZ_TRY(asz_letter_take(asz_context_ranks(self->context), &letter));
        if (letter.data == NULL && self->hand.count == 0) {
            asz_ranks_pause(busy_at);
            continue;
        }
        const asz_status status = letter.data != NULL ? obey(self, letter.data) : report(self);
        free(letter.data);
        ASZ_TRY(status);
        busy_at = asz_clock_seconds();
    }
    return ASZ_OK;
}

asz_status asz_life_follow(asz_context *context) {
    follower self = {context};
    const asz_status status = follow(&self);
    asz_life_rig_close(&self.rig);
    return status;
}
