/* Messages for which nobody waits. They are counted, so that all can be taken out of MPI's hands. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "ranks/state.h"

typedef struct asz_sent_letter {
    struct asz_sent_letter *next;
    asz_mpi_handle request;
    char data[];
} sent_letter;

static asz_status free_delivered(asz_ranks *self) {
    for (sent_letter **link = &self->sent; *link != NULL;) {
        sent_letter *letter = *link;
        bool done = false;
        ASZ_TRY(asz_mpi_check(self, self->mpi->test(&letter->request, &done)));
        if (done) {
            *link = letter->next;
            free(letter);
        } else
            link = &letter->next;
    }
    return ASZ_OK;
}

asz_status asz_mail_post(asz_ranks *ranks, asz_tag tag, int to, const void *data, int64_t bytes) {
    ASZ_TRY(asz_failure_raise(&ranks->failure)); /* the letters have been counted */
    ASZ_TRY(free_delivered(ranks));
    sent_letter *letter = bytes <= ASZ_MOST_MESSAGE_BYTES ? malloc(sizeof *letter + (size_t)bytes) : NULL;
    if (letter == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a message to rank %d", to);
    memcpy(letter->data, data, (size_t)bytes);
    const int error = ranks->mpi->send(ranks->group, tag, to, letter->data, (int)bytes, &letter->request);
    if (error != 0) {
        free(letter);
        return asz_mpi_check(ranks, error);
    }
    letter->next = ranks->sent;
    ranks->sent = letter;
    ranks->posted[to]++;
    return ASZ_OK;
}

asz_status asz_mail_take(asz_ranks *ranks, asz_tag tag, asz_letter *letter) {
    const asz_mpi_shim *mpi = ranks->mpi;
    asz_mpi_notice notice = {0};
    *letter = (asz_letter){0};
    /* The first look may only be what makes MPI fetch it. */
    for (int looks = 0; looks < 2 && !notice.found; looks++)
        ASZ_TRY(asz_mpi_check(ranks, mpi->look(ranks->group, tag, &notice)));
    if (!notice.found)
        return ASZ_OK;
    void *data = malloc((size_t)notice.bytes + 1);
    if (data == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a message from rank %d", notice.from);
    asz_mpi_handle request = NULL;
    int error = mpi->receive(ranks->group, tag, notice.from, data, notice.bytes, &request);
    if (error == 0)
        error = mpi->wait(&request);
    ranks->taken++;
    if (error == 0)
        *letter = (asz_letter){notice.from, notice.bytes, data};
    else
        free(data);
    return asz_mpi_check(ranks, error);
}

asz_status asz_letter_post(asz_ranks *ranks, int to, const void *data, int64_t bytes) {
    return asz_mail_post(ranks, ASZ_LETTER, to, data, bytes);
}

asz_status asz_letter_take(asz_ranks *ranks, asz_letter *letter) {
    return asz_mail_take(ranks, ASZ_LETTER, letter);
}

bool asz_mail_was_posted(const asz_ranks *ranks) {
    for (int rank = 0; rank < ranks->count; rank++)
        if (ranks->posted[rank] != 0)
            return true;
    return false;
}

asz_status asz_mail_drop_all(asz_ranks *ranks) {
    const asz_mpi_shim *mpi = ranks->mpi;
    ASZ_TRY(asz_mpi_check(
        ranks, mpi->reduce(ranks->group, ASZ_SUM_INTEGERS, ranks->posted, ranks->count, ASZ_EVERY_RANK)));
    for (const double start = asz_clock_seconds();
         ranks->taken < ranks->posted[ranks->own] || ranks->sent != NULL; asz_ranks_pause(start)) {
        for (int tag = 0; tag < ASZ_LETTER_TAGS; tag++) {
            asz_letter letter;
            ASZ_TRY(asz_mail_take(ranks, (asz_tag)tag, &letter));
            free(letter.data);
        }
        ASZ_TRY(free_delivered(ranks));
    }
    memset(ranks->posted, 0, (size_t)ranks->count * sizeof *ranks->posted);
    ranks->taken = 0;
    ranks->has_mail = false;
    /* No new letter may set out while a rank still drops the old. */
    return asz_mpi_check(ranks,
                         mpi->reduce(ranks->group, ASZ_MOST_INTEGERS, &ranks->taken, 1, ASZ_EVERY_RANK));
}
