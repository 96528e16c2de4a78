/* Rank 0's driver. It deals ranges of soups to each rank as that finishes one, searches its own, and gives
 * what all have found in the order of the soups. */
#ifndef ASZ_SOUP_TEAM_DEALER_H
#define ASZ_SOUP_TEAM_DEALER_H

#include "soup/job/driver.h"

/* The rig must outlive it. */
asz_status asz_life_dealer_open(asz_life_rig *rig, asz_life_driver **driver);

/* After a search that went well, and passes on `status`. A failure stops the others by itself. */
asz_status asz_life_dismiss(asz_ranks *ranks, asz_status status);

#endif
