#include "ranks/joint.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/sizes.h"
#include "ranks/state.h"

typedef struct {
    int64_t host, bytes;
} wish;

/* Ranks that follow each other. */
typedef struct {
    int first, end;
    int64_t before_own, bytes, on_host;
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
    for (int rank = 0; rank < self->count; rank++) {
        found->bytes += rank >= found->first && rank < found->end ? all[rank].bytes : 0;
        found->on_host += all[rank].host == self->host.name ? all[rank].bytes : 0;
    }
    free(all);
    return status;
}

/* Open MPI keeps windows there, and hangs if one does not fit. Containers often have only 64 MiB. */
static bool has_room(int64_t bytes) {
    struct statvfs disk;
    return statvfs("/dev/shm", &disk) == 0 &&
           (double)disk.f_bavail * (double)disk.f_frsize > 2 * (double)bytes;
}

/* Ranks free a window together, so a second mapping is kept, which each can drop alone. */
static void map_window(const asz_ranks *self, asz_mpi_handle group, int64_t bytes, asz_joint_array *array) {
    asz_mpi_handle window = NULL;
    char *start = NULL;
    const int64_t page = getpagesize();
    if (self->mpi->open_window(group, bytes + page, (void **)&start, &window) != 0)
        return;
    start += -(uintptr_t)start % (uintptr_t)page;
    void *second = mremap(start, 0, (size_t)bytes, MREMAP_MAYMOVE);
    if (second != MAP_FAILED)
        *array = (asz_joint_array){.mapping = second, .mapped_bytes = bytes};
    self->mpi->close_window(window);
}

/* Any rank that cannot leaves all to their messages. */
static asz_status map_chain(asz_ranks *self, const chain *own, int64_t spare_bytes, asz_joint_array *array) {
    const bool is_alone = own->end - own->first == 1;
    bool fails = !is_alone && !has_room(own->on_host + 2 * spare_bytes * self->host.count);
    ASZ_TRY(asz_ranks_any(self, &fails));
    if (fails)
        return ASZ_OK;
    asz_mpi_handle group = NULL;
    ASZ_TRY(asz_mpi_check(self, self->mpi->split(self->group, own->first, &group)));
    if (!is_alone)
        map_window(self, group, own->bytes + 2 * spare_bytes, array);
    self->mpi->release(group);
    fails = !is_alone && array->mapping == NULL;
    const asz_status status = asz_ranks_any(self, &fails);
    if (fails || status != ASZ_OK)
        asz_joint_array_close(array);
    return status;
}

asz_status asz_joint_array_open(asz_ranks *ranks, int64_t bytes, int64_t spare_bytes,
                                asz_joint_array *array) {
    *array = (asz_joint_array){0};
    chain own;
    ASZ_TRY(find_chain(ranks, bytes, &own));
    ASZ_TRY(map_chain(ranks, &own, spare_bytes, array));
    if (array->mapping == NULL)
        return ASZ_OK;
    array->own = (char *)array->mapping + spare_bytes + own.before_own;
    array->adjoins[0] = ranks->own > own.first;
    array->adjoins[1] = ranks->own < own.end - 1;
    /* A page lies near the core that first writes it. */
    memset(array->own, 0, (size_t)bytes);
    return ASZ_OK;
}

void asz_joint_array_close(asz_joint_array *array) {
    if (array->mapping != NULL)
        (void)munmap(array->mapping, (size_t)array->mapped_bytes);
    *array = (asz_joint_array){0};
}
