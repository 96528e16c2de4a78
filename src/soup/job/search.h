/* A search of soups on a device, haul after haul. It knows no files. */
#ifndef ASZ_SOUP_JOB_SEARCH_H
#define ASZ_SOUP_JOB_SEARCH_H

#include "soup/job/driver.h"
#include "soup/job/net.h"

enum { ASZ_AUTOMATIC_SEED_BYTES = sizeof "k_123456789012" };

/* Zeroed at first. It points into itself. */
typedef struct {
    asz_life_net net;
    asz_life_plan plan;
    char first_seed[ASZ_AUTOMATIC_SEED_BYTES], later_seed[ASZ_AUTOMATIC_SEED_BYTES];
    asz_life_rig rig;
    asz_life_driver *dealer; /* with several ranks */
    bool begun;
} asz_life_search;

/* Refuses null and negative numbers, which no call takes. */
asz_status asz_life_check_request(const asz_context *context, const asz_soup_search *request);

/* Fills in the state of a new search of one haul. */
asz_status asz_life_search_define(asz_life_search *search, const asz_soup_search *request);

/* Takes a device for what the state has left to do. */
asz_status asz_life_search_start(asz_life_search *search, asz_context *context, int64_t batch,
                                 const asz_soup_observer *observer);

static inline bool asz_life_search_is_full(const asz_life_search *search) {
    return asz_life_net_done(&search->net) == search->net.state.soups_per_haul;
}

/* Adds the next soups to a haul that is not full. */
asz_status asz_life_search_advance(asz_life_search *search);

/* Empties the haul, and gives it the next seed. */
void asz_life_search_next_haul(asz_life_search *search);

void asz_life_search_close(asz_life_search *search);

#endif
