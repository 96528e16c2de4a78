/* A table of casacore's serves one thread, so each thread that reads has a set opened again for it. Idle
 * tables are kept in one list for all sets, since hundreds of those would use up the process's descriptors.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "synthesis/format/measurement_set/set.h"

enum { MOST_IDLE = 32 };

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static asz_set_loan *idle; /* the latest first */

void asz_casacore_lock(void) {
    pthread_mutex_lock(&lock);
}

void asz_casacore_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static void discard(asz_set_loan *loan) {
    loan->set->shim->close(loan->table);
    if (loan->folder >= 0)
        close(loan->folder);
    free(loan);
}

/* Under a descriptor's name, which casacore takes for another table's. That will not do for one that refers
 * to others by relative paths, but is the only way to a name with a $, which casacore would expand. */
static asz_status open_table(asz_set_loan *loan) {
    const asz_measurement_set *set = loan->set;
    char alias[40];
    const bool by_alias = set->stored || strchr(set->folder, '$') != NULL;
    if (by_alias) {
        loan->folder = open(set->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (loan->folder < 0)
            return ASZ_FAIL(ASZ_IO_ERROR, "cannot open %s: %s", set->file.path, strerror(errno));
        (void)snprintf(alias, sizeof alias, "/proc/self/fd/%d", loan->folder);
    }
    return asz_set_check(set, "open it, so it may be damaged",
                         set->shim->open(by_alias ? alias : set->folder, &loan->table));
}

static asz_status take(const asz_measurement_set *set, asz_set_loan **loan) {
    for (asz_set_loan **link = &idle; *link != NULL; link = &(*link)->next)
        if ((*link)->set == set) {
            *loan = *link;
            *link = (*link)->next;
            return ASZ_OK;
        }
    asz_set_loan *fresh = malloc(sizeof *fresh);
    if (fresh == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to open %s", set->file.path);
    *fresh = (asz_set_loan){.set = set, .folder = -1};
    const asz_status status = open_table(fresh);
    if (status == ASZ_OK)
        *loan = fresh;
    else
        discard(fresh);
    return status;
}

asz_status asz_set_borrow(const asz_measurement_set *set, asz_set_loan **loan) {
    asz_casacore_lock();
    const asz_status status = take(set, loan);
    if (status != ASZ_OK || (*loan)->folder >= 0)
        asz_casacore_unlock();
    return status;
}

void asz_set_give_back(asz_set_loan *loan) {
    if (loan->folder >= 0)
        asz_casacore_lock();
    loan->next = idle;
    idle = loan;
    asz_set_loan **link = &idle;
    for (int kept = 0; kept < MOST_IDLE && *link != NULL; kept++)
        link = &(*link)->next;
    if (*link != NULL)
        discard(*link);
    *link = NULL;
    asz_casacore_unlock();
}

void asz_set_close_tables(const asz_measurement_set *set) {
    asz_casacore_lock();
    for (asz_set_loan **link = &idle; *link != NULL;) {
        asz_set_loan *loan = *link;
        if (loan->set == set) {
            *link = loan->next;
            discard(loan);
        } else {
            link = &loan->next;
        }
    }
    asz_casacore_unlock();
}
