/* The memory is System V's, since Open MPI hangs when one of its windows cannot be made. It has no file, so
 * it is not bound by /dev/shm, and it goes with the last process that has it. */
#include "ranks/joint.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/sizes.h"
#include "ranks/state.h"

typedef struct {
    int64_t host, bytes;
} wish;

/* Ranks that follow each other. */
typedef struct {
    int first, end;
    int64_t before_own, bytes;
    bool any_are_linked; /* in this chain or another */
} chain;

static bool are_linked(const wish *first) {
    return first[0].bytes > 0 && first[1].bytes > 0 && first[0].host == first[1].host;
}

static asz_status find_chain(asz_ranks *self, int64_t bytes, chain *found) {
    wish *all = calloc((size_t)self->count, sizeof *all);
    if (all == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of ranks");
    const asz_status status = asz_ranks_gather(self, &(wish){self->host.name, bytes}, sizeof *all, all);
    *found = (chain){self->own, self->own + 1};
    while (found->first > 0 && are_linked(&all[found->first - 1]))
        found->before_own += all[--found->first].bytes;
    while (found->end < self->count && are_linked(&all[found->end - 1]))
        found->end++;
    for (int rank = found->first; rank < found->end; rank++)
        found->bytes += all[rank].bytes;
    for (int rank = 0; rank + 1 < self->count; rank++)
        found->any_are_linked |= are_linked(&all[rank]);
    free(all);
    return status;
}

/* In another namespace the same number is another segment. */
typedef struct {
    int64_t number, maker, made_at, bytes;
} segment;

static segment describe(int number) {
    struct shmid_ds facts;
    if (number < 0 || shmctl(number, IPC_STAT, &facts) != 0)
        return (segment){-1};
    return (segment){number, facts.shm_cpid, facts.shm_ctime, (int64_t)facts.shm_segsz};
}

static void attach(segment wanted, asz_joint_array *array) {
    const segment found = describe((int)wanted.number);
    if (wanted.number < 0 || memcmp(&found, &wanted, sizeof found) != 0)
        return;
    void *mapping = shmat((int)wanted.number, NULL, 0);
    if ((intptr_t)mapping != -1)
        *array = (asz_joint_array){.mapping = mapping};
}

/* Linux lets others attach a segment that is already marked to go. */
static segment make_segment(int64_t bytes, asz_joint_array *array) {
    const int number = shmget(IPC_PRIVATE, (size_t)bytes, 0600);
    attach(describe(number), array);
    if (number >= 0)
        (void)shmctl(number, IPC_RMID, NULL);
    return describe(array->mapping != NULL ? number : -1);
}

/* Any rank that cannot leaves all to their messages. */
static asz_status map_chain(asz_ranks *self, const chain *own, int64_t bytes, asz_joint_array *array) {
    segment *all = calloc((size_t)self->count, sizeof *all), made = {-1};
    if (all == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of ranks");
    const bool is_alone = own->end - own->first == 1, is_first = self->own == own->first;
    if (is_first && !is_alone)
        made = make_segment(bytes, array);
    asz_status status = asz_ranks_gather(self, &made, sizeof made, all);
    if (status == ASZ_OK && !is_first)
        attach(all[own->first], array);
    free(all);
    bool fails = !is_alone && array->mapping == NULL;
    if (status == ASZ_OK)
        status = asz_ranks_any(self, &fails);
    if (fails || status != ASZ_OK)
        asz_joint_array_close(array);
    else
        array->on_any_rank = true;
    return status;
}

/* Each rank maps the whole array, which could leave no addresses for the rest of its job. */
static bool has_few_addresses(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

asz_status asz_joint_array_open(asz_ranks *ranks, int64_t bytes, int64_t spare_bytes, int copies,
                                asz_joint_array *array) {
    *array = (asz_joint_array){0};
    chain own;
    ASZ_TRY(find_chain(ranks, has_few_addresses() ? 0 : bytes, &own));
    if (!own.any_are_linked)
        return ASZ_OK;
    const int64_t copy_bytes = asz_round_up(own.bytes + 2 * spare_bytes, sysconf(_SC_PAGESIZE));
    ASZ_TRY(map_chain(ranks, &own, copies * copy_bytes, array));
    if (array->mapping == NULL)
        return ASZ_OK;
    array->own = (char *)array->mapping + spare_bytes + own.before_own;
    array->copy_bytes = copy_bytes;
    array->adjoins[0] = ranks->own > own.first;
    array->adjoins[1] = ranks->own < own.end - 1;
    /* A page lies near the core that first writes it. */
    for (int copy = 0; copy < copies; copy++)
        memset(array->own + copy * copy_bytes, 0, (size_t)bytes);
    return ASZ_OK;
}

void asz_joint_array_close(asz_joint_array *array) {
    if (array->mapping != NULL)
        (void)shmdt(array->mapping);
    *array = (asz_joint_array){0};
}
