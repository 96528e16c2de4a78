/* What the tools do across ranks. Null ranks are one process, for which all of it is local.
 *
 * Each collective call first passes a gate, where the ranks meet. One that has failed meets the others there
 * from its asz_ranks_end, whatever they came for, and then none goes on. So a rank may return a failure from
 * anywhere, but it may not pass over a collective call and carry on. */
#ifndef ASZ_RANKS_RANKS_H
#define ASZ_RANKS_RANKS_H

#include "anysize/ranks.h"

#define ASZ_TOGETHER(ranks, call) (asz_ranks_begin(ranks), asz_ranks_end(ranks, call, asz_error_message()))

static inline bool asz_ranks_leads(const asz_ranks *ranks) {
    return asz_ranks_own(ranks) == 0;
}

/* Where the part of that number starts, if so many items are shared in order, and as evenly as can be. */
static inline int64_t asz_part_start(int64_t items, int64_t parts, int64_t part) {
    return part * (items / parts) + (part < items % parts ? part : items % parts);
}

/* This process among those on its host, as they were when the first ranks were opened. */
typedef struct {
    int place, count;
    int cores;    /* its share of those that it may use */
    int64_t name; /* the same on all of them, and on no others */
} asz_host_share;

asz_host_share asz_ranks_host_share(const asz_ranks *ranks);

/* Whether messages may lie in device memory, if its context is current. */
bool asz_ranks_reach_devices(const asz_ranks *ranks);

/* Collective calls */

/* Replaces a few values by the greatest that any rank has. It costs no more than the gate. */
enum { ASZ_MOST_VOTES = 8 };
asz_status asz_ranks_vote(asz_ranks *ranks, int64_t *values, int count);
asz_status asz_ranks_any(asz_ranks *ranks, bool *yes);
asz_status asz_ranks_meet(asz_ranks *ranks);

/* Integers have 64 bits, and their sums wrap. The last is of bytes. */
typedef enum {
    ASZ_SUM_FLOATS,
    ASZ_SUM_DOUBLES,
    ASZ_SUM_INTEGERS,
    ASZ_MOST_DOUBLES,
    ASZ_MOST_INTEGERS,
    ASZ_ANY_BITS,
} asz_reduction;

enum { ASZ_EVERY_RANK = -1 };

asz_status asz_ranks_reduce(asz_ranks *ranks, asz_reduction how, void *values, int64_t count, int to);
asz_status asz_ranks_broadcast(asz_ranks *ranks, void *data, int64_t bytes, int from);

/* Fails on a rank whose numbers about the file are not rank 0's, as on a host's own disk they may not be. */
asz_status asz_ranks_check_input(asz_ranks *ranks, const char *path, const double *facts, int count);

/* So many bytes of each rank, in their order. */
asz_status asz_ranks_gather(asz_ranks *ranks, const void *own, int bytes, void *all);

typedef struct {
    int peer, bytes;
    bool sends;
    void *data, *request;
} asz_message;

/* Messages that all ranks pass at once. Between two ranks they meet in the order in which they were added,
 * and each has the same size at both ends. Zeroed at first, and again by the end of a swap. */
typedef struct {
    asz_message *messages;
    int64_t count, capacity, started;
    bool lacks_memory;
} asz_swap;

/* No bytes make no message. */
void asz_swap_add(asz_swap *swap, int peer, bool sends, void *data, int64_t bytes);
void asz_swap_send(asz_swap *swap, int to, const void *data, int64_t bytes);
void asz_swap_receive(asz_swap *swap, int from, void *data, int64_t bytes);

/* The end follows whatever happens after the start, and passes on an earlier failure. */
asz_status asz_swap_start(asz_ranks *ranks, asz_swap *swap);
asz_status asz_swap_end(asz_ranks *ranks, asz_swap *swap, asz_status status);
asz_status asz_swap_run(asz_ranks *ranks, asz_swap *swap);

/* Letters, for which nobody waits. Those that are unread at the next asz_ranks_end are dropped. */

typedef struct {
    int from;
    int64_t bytes;
    void *data; /* null if none has come; the reader frees it */
} asz_letter;

/* The data are copied. */
asz_status asz_letter_post(asz_ranks *ranks, int to, const void *data, int64_t bytes);
asz_status asz_letter_take(asz_ranks *ranks, asz_letter *letter);

/* For a loop that has polled since then: at first it only yields the core, and later it sleeps. */
void asz_ranks_pause(double since);

#endif
