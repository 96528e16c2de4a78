/* Messages between pairs of ranks. Past the gate every rank sends and receives all of its own, so none is
 * ever left in flight. */
#include <stdlib.h>

#include "base/list.h"
#include "base/sizes.h"
#include "ranks/state.h"

void asz_swap_add(asz_swap *swap, int peer, bool sends, void *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes && !swap->lacks_memory; done += ASZ_MOST_MESSAGE_BYTES) {
        swap->lacks_memory = ASZ_RESERVE_ARRAY(swap->messages, swap->capacity, swap->count + 1) != ASZ_OK;
        if (swap->lacks_memory)
            return;
        swap->messages[swap->count++] = (asz_message){
            peer, (int)asz_min(bytes - done, ASZ_MOST_MESSAGE_BYTES), sends, (char *)data + done};
    }
}

void asz_swap_send(asz_swap *swap, int to, const void *data, int64_t bytes) {
    asz_swap_add(swap, to, true, (void *)data, bytes);
}

void asz_swap_receive(asz_swap *swap, int from, void *data, int64_t bytes) {
    asz_swap_add(swap, from, false, data, bytes);
}

asz_status asz_swap_start(asz_ranks *ranks, asz_swap *swap) {
    enum { SWAPPING = -3 };
    if (swap->lacks_memory)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of messages");
    if (ranks == NULL)
        return ASZ_OK;
    ASZ_TRY(asz_gate_pass(ranks, SWAPPING, NULL, 0));
    const asz_mpi_shim *mpi = ranks->mpi;
    for (; swap->started < swap->count; swap->started++) {
        asz_message *next = &swap->messages[swap->started];
        ASZ_TRY(asz_mpi_check(ranks, next->sends ? mpi->send(ranks->group, ASZ_SWAPPED, next->peer,
                                                             next->data, next->bytes, &next->request)
                                                 : mpi->receive(ranks->group, ASZ_SWAPPED, next->peer,
                                                                next->data, next->bytes, &next->request)));
    }
    return ASZ_OK;
}

asz_status asz_swap_end(asz_ranks *ranks, asz_swap *swap, asz_status status) {
    for (int64_t i = 0; i < swap->started; i++) {
        const int error = ranks->mpi->wait(&swap->messages[i].request);
        status = status != ASZ_OK ? status : asz_mpi_check(ranks, error);
    }
    free(swap->messages);
    *swap = (asz_swap){0};
    return status;
}

asz_status asz_swap_run(asz_ranks *ranks, asz_swap *swap) {
    return asz_swap_end(ranks, swap, asz_swap_start(ranks, swap));
}
