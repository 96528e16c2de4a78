/* casacore rewrites a storage manager's header where it lies, and the description and the lock file must
 * agree, so a run that is killed as it flushes would leave a set that cannot be opened. It therefore writes
 * to a draft: a folder in the set with copies of those small files and links to the others. What is new there
 * is then renamed into the set, in an order that leaves it whole at every step. */
#ifndef ASZ_SYNTHESIS_FORMAT_MEASUREMENT_SET_DRAFT_H
#define ASZ_SYNTHESIS_FORMAT_MEASUREMENT_SET_DRAFT_H

#include "anysize/anysize.h"

typedef struct {
    const char *name; /* of the set */
    int set, lock, folder;
    char path[64]; /* for casacore */
} asz_set_draft;

/* Takes casacore's lock for writing. The draft is closed whatever the status. */
asz_status asz_set_draft_open(const char *name, const char *folder, asz_set_draft *draft);
/* `header` is that of a manager whose files, but for tiles, are copied too; or null. */
asz_status asz_set_draft_fill(const asz_set_draft *draft, const char *header);
/* Fails if another program has the set open, and so would go on writing to files that were replaced. */
asz_status asz_set_draft_check_alone(const asz_set_draft *draft);
/* Before casacore flushes, since it ends the process if it cannot write the description. */
asz_status asz_set_draft_check_room(const asz_set_draft *draft);
/* Before a column is added. The set's own description may count too few rows and rely on the lock file's
 * summary, so this one, just written, stands in while that is away. */
asz_status asz_set_draft_keep_description(const asz_set_draft *draft);
asz_status asz_set_draft_commit(const asz_set_draft *draft, bool new_description);
void asz_set_draft_close(asz_set_draft *draft);

#endif
