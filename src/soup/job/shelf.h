/* The files of a search: where they go, and that no other search's are harmed. No interrupt stops a write. */
#ifndef ASZ_SOUP_JOB_SHELF_H
#define ASZ_SOUP_JOB_SHELF_H

#include "anysize/soup.h"
#include "base/output.h"
#include "soup/format/state.h"

/* Zeroed at first. */
typedef struct {
    const char *file; /* of the one haul, or else null */
    char *folder;     /* of the hauls, as what goes before their names */
    char *state, *unfinished, *lock_name;
    asz_outputs *lock;
    asz_context *clerk; /* which nobody interrupts */
} asz_life_shelf;

asz_status asz_life_shelf_open(asz_life_shelf *shelf, const asz_soup_job *job);

/* Looks in a folder of hauls for the one saved search that fits. If there is none at all, or only other
 * ranges of this one, nothing is set. */
asz_status asz_life_shelf_find_state(asz_life_shelf *shelf, const asz_soup_search *search);

/* Names the state's file after the search, unless it has a name, and keeps other runs from it. */
asz_status asz_life_shelf_claim(asz_life_shelf *shelf, const asz_life_state *state);

/* Refuses to replace a haul that has a soup which the one in hand will not have. */
asz_status asz_life_shelf_check_file(const asz_life_shelf *shelf, const asz_life_state *state);

/* Reads a saved search, and refuses another than the one that is asked for. */
asz_status asz_life_shelf_read(const char *path, const asz_soup_search *search, asz_life_state *state);

asz_status asz_life_shelf_save_state(const asz_life_shelf *shelf, const asz_life_state *state);
asz_status asz_life_shelf_save_unfinished(const asz_life_shelf *shelf, const asz_haul *haul);

/* In a folder it replaces nothing, and does not write a haul that is there already. The caller frees `*path`,
 * even after a failure. */
asz_status asz_life_shelf_save_haul(const asz_life_shelf *shelf, const asz_haul *haul, char **path);

void asz_life_shelf_close(asz_life_shelf *shelf);

#endif
