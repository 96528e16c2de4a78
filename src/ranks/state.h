/* The inside of ranks, for their own files. */
#ifndef ASZ_RANKS_STATE_H
#define ASZ_RANKS_STATE_H

#include "base/error.h"
#include "ranks/shim.h"

typedef enum { ASZ_ALARM, ASZ_PROGRESS, ASZ_LETTER, ASZ_LETTER_TAGS, ASZ_SWAPPED = ASZ_LETTER_TAGS } asz_tag;

/* MPI counts in int, so more goes in several calls. */
enum { ASZ_MOST_MESSAGE_BYTES = 1 << 30, ASZ_DEEPEST_WORK = 16 };

typedef struct {
    asz_ranks *ranks;
    asz_stopper stopper;
    const asz_stopper *outer;
} asz_work_level;

typedef struct {
    int64_t done, total;
} asz_progress;

struct asz_ranks {
    const asz_mpi_shim *mpi;
    asz_mpi_handle group;
    int own, count;
    int first_number; /* its own among the ranks that it was split from */
    asz_host_share host;
    bool ends_mpi;

    int depth; /* of asz_ranks_begin */
    asz_work_level levels[ASZ_DEEPEST_WORK];
    bool alarmed;
    asz_failure failure; /* that all know of, until they have ended its level */
    int failed_depth;
    bool has_mail;

    struct asz_sent_letter *sent;
    struct asz_coming_letter *coming[ASZ_LETTER_TAGS];
    int64_t *posted, taken; /* letters to each rank, and from all, since the last were dropped */

    asz_observer observer;
    int observed_depth;     /* of the work that it is for, or 0 */
    asz_progress *progress; /* of each rank */
    double progress_posted_at;
};

asz_status asz_mpi_check(const asz_ranks *ranks, int error);

/* gate.c: `purpose` tells calls apart, and `values` may be null. */
asz_status asz_gate_pass(asz_ranks *ranks, int64_t purpose, int64_t *values, int count);

/* letters.c */
asz_status asz_mail_post(asz_ranks *ranks, asz_tag tag, int to, const void *data, int64_t bytes);
asz_status asz_mail_take(asz_ranks *ranks, asz_tag tag, asz_letter *letter);
bool asz_mail_was_posted(const asz_ranks *ranks);
asz_status asz_mail_drop_all(asz_ranks *ranks);

/* progress.c: tells rank 0's observer of what has come. */
void asz_progress_hear(asz_ranks *ranks);
void asz_progress_end(asz_ranks *ranks);

#endif
