/* The ranges that one rank has been dealt: the one that it searches, and the next, so that it never waits. */
#ifndef ASZ_SOUP_TEAM_HAND_H
#define ASZ_SOUP_TEAM_HAND_H

#include "soup/team/harvest.h"

enum { ASZ_RANGES_IN_HAND = 2 };

/* What rank 0 sends. An empty range ends the search. */
typedef struct {
    asz_life_plan plan;
    asz_life_range soups;
    bool begins; /* a haul */
    bool on_gpu;
    int64_t batch;
} asz_life_order;

/* Zeroed at first, but for the driver. */
typedef struct {
    asz_life_driver *driver;
    asz_life_range ranges[ASZ_RANGES_IN_HAND];
    int count;
    int64_t reached;
    double began; /* the first range */
} asz_life_hand;

asz_status asz_life_hand_take(asz_life_hand *hand, const asz_life_order *order);

/* Searches for a moment, if it has a range. Free the census even after a failure. */
asz_status asz_life_hand_play(asz_life_hand *hand, asz_life_harvest *harvest);

/* The whole job of any rank but 0. */
asz_status asz_life_follow(asz_context *context);

#endif
