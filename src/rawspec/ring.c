#include "rawspec/ring.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

#include "base/error.h"
#include "base/sizes.h"

/* hashpipe detaches its System V ring after a recorder's set-up, and attaches it again at any address. The
 * recorders still use the first addresses, which rawspec's pinning keeps good. Here an attachment of our own
 * does that. */
typedef struct {
    const char *given, *held;
    void *attachment; /* in the first hold that uses it */
    bool pinned;
} hold;

/* Each block starts on a page, so that a caller can read into it past the page cache. */
static asz_status make_blocks(asz_rawspec_ring *self, int64_t block_bytes, asz_budget *budget) {
    const int64_t count = self->ctx->Nb_host, page = getpagesize(), pitch = asz_round_up(block_bytes, page);
    ASZ_TRY(asz_host_alloc(budget, asz_size_add(asz_size_mul(count, pitch), page), &self->blocks));
    ASZ_TRY(asz_host_alloc(budget, count * (int64_t)sizeof(char *), &self->pointers));
    char *first = (char *)self->blocks.data + -(uintptr_t)self->blocks.data % (uintptr_t)page;
    self->ctx->h_blkbufs = self->pointers.data;
    for (int64_t i = 0; i < count; i++)
        self->ctx->h_blkbufs[i] = first + i * pitch;
    return ASZ_OK;
}

/* `mapping` is a line of /proc/self/maps, where a segment's inode is its identifier. */
static asz_status hold_mapping(asz_rawspec_ring *self, const char *mapping) {
    uintptr_t start = 0, end = 0, offset = 0;
    int segment = 0, name = 0;
    char rights[5] = "";
    /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote the numbers */
    if (sscanf(mapping, "%" SCNxPTR "-%" SCNxPTR " %4s %" SCNxPTR " %*s %d /SYSV%n", &start, &end, rights,
               &offset, &segment, &name) != 5 ||
        name == 0)
        return ASZ_OK;
    char *attached = NULL;
    for (hold *own = self->holds.data, *last = own + self->ctx->Nb_host; own < last; own++) {
        const uintptr_t address = (uintptr_t)own->given;
        if (address < start || address >= end)
            continue;
        if (attached == NULL) {
            attached = shmat(segment, NULL,
                             rights[1] == 'w' ? 0 : SHM_RDONLY); /* pinning needs the right to write */
            if ((intptr_t)attached == -1)
                return ASZ_FAIL(ASZ_IO_ERROR, "cannot attach the shared memory of h_blkbufs: %m");
            own->attachment = attached;
        }
        own->held = attached + offset + (address - start);
    }
    return ASZ_OK;
}

static asz_status hold_blocks(asz_rawspec_ring *self, asz_budget *budget) {
    const rawspec_context *ctx = self->ctx;
    ASZ_TRY(asz_host_alloc(budget, ctx->Nb_host * (int64_t)sizeof(hold), &self->holds));
    for (unsigned i = 0; i < ctx->Nb_host; i++)
        ((hold *)self->holds.data)[i] = (hold){ctx->h_blkbufs[i], ctx->h_blkbufs[i]};
    FILE *mappings = fopen("/proc/self/maps", "re");
    if (mappings == NULL)
        return ASZ_FAIL(ASZ_IO_ERROR, "cannot read /proc/self/maps: %m");
    asz_status status = ASZ_OK;
    char *line = NULL;
    for (size_t room = 0; status == ASZ_OK && getline(&line, &room, mappings) > 0;)
        status = hold_mapping(self, line);
    free(line);
    (void)fclose(mappings);
    return status;
}

asz_status asz_rawspec_ring_open(asz_rawspec_ring *ring, rawspec_context *ctx, asz_gpu *gpu,
                                 int64_t block_bytes, asz_budget *budget) {
    *ring = (asz_rawspec_ring){ctx, gpu};
    if (ctx->h_blkbufs == NULL)
        ASZ_TRY(make_blocks(ring, block_bytes, budget));
    ASZ_TRY(hold_blocks(ring, budget));
    for (hold *own = ring->holds.data, *last = own + ctx->Nb_host; own < last && gpu != NULL; own++)
        own->pinned = own->held != NULL && asz_pin(gpu, own->held, block_bytes);
    return ASZ_OK;
}

void asz_rawspec_ring_close(asz_rawspec_ring *ring) {
    const hold *holds = ring->holds.data;
    const int64_t count = ring->holds.bytes / (int64_t)sizeof *holds;
    for (int64_t i = 0; i < count; i++)
        if (holds[i].pinned)
            asz_unpin(ring->gpu, holds[i].held);
    for (int64_t i = 0; i < count; i++)
        if (holds[i].attachment != NULL)
            (void)shmdt(holds[i].attachment);
    if (ring->pointers.data != NULL && ring->ctx->h_blkbufs == ring->pointers.data)
        ring->ctx->h_blkbufs = NULL;
    asz_host_free(&ring->holds);
    asz_host_free(&ring->pointers);
    asz_host_free(&ring->blocks);
}

const char *asz_rawspec_ring_block(const asz_rawspec_ring *ring, int64_t index, bool *pinned) {
    const hold *own = (const hold *)ring->holds.data + index;
    const char *block = ring->ctx->h_blkbufs[index];
    *pinned = own->given == block && own->pinned;
    return own->given == block ? own->held : block;
}
