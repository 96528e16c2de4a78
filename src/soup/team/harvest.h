/* The census of a range of soups, on its way from the rank that searched them into the haul. */
#ifndef ASZ_SOUP_TEAM_HARVEST_H
#define ASZ_SOUP_TEAM_HARVEST_H

#include "soup/job/driver.h"

typedef struct {
    asz_life_range soups;
    double rate; /* of its rank, in soups a second, if this ends a range that was dealt; otherwise 0 */
    asz_census census;
} asz_life_harvest;

asz_status asz_life_harvest_post(asz_ranks *ranks, const asz_life_harvest *harvest);

/* Free its census even after a failure. */
asz_status asz_life_harvest_read(const asz_letter *letter, asz_life_harvest *harvest);

/* Harvests that wait for earlier soups. Neighbours are merged, so a slow rank costs no memory. Zeroed at
 * first.
 */
typedef struct asz_life_stack *asz_life_barn;

/* It takes over the census, and leaves it empty. */
asz_status asz_life_barn_put(asz_life_barn *barn, asz_life_harvest *harvest);

/* Fills an empty census with the soups from `first` on that are there, and returns their end. */
int64_t asz_life_barn_take(asz_life_barn *barn, int64_t first, asz_census *census);

void asz_life_barn_free(asz_life_barn *barn);

#endif
