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

typedef struct asz_coming_letter {
    struct asz_coming_letter *next;
    asz_mpi_handle request;
    asz_letter letter;
} coming_letter;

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

/* Starts to receive the next that has set out, at the end of the list. */
static asz_status fetch(asz_ranks *self, asz_tag tag, bool *found) {
    asz_mpi_notice notice = {0};
    /* The first look may only be what makes MPI notice it. */
    for (int looks = 0; looks < 2 && !notice.found; looks++)
        ASZ_TRY(asz_mpi_check(self, self->mpi->look(self->group, tag, &notice)));
    *found = notice.found;
    if (!notice.found)
        return ASZ_OK;
    coming_letter *next = calloc(1, sizeof *next), **end = &self->coming[tag];
    void *data = malloc((size_t)notice.bytes + 1);
    const asz_status status =
        next == NULL || data == NULL
            ? ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a message from rank %d", notice.from)
            : asz_mpi_check(self, self->mpi->receive(self->group, tag, notice.from, data, notice.bytes,
                                                     &next->request));
    if (status != ASZ_OK) {
        free(next);
        free(data);
        return status;
    }
    next->letter = (asz_letter){notice.from, notice.bytes, data};
    while (*end != NULL)
        end = &(*end)->next;
    *end = next;
    return ASZ_OK;
}

static bool is_senders_first(const coming_letter *list, const coming_letter *one) {
    while (list->letter.from != one->letter.from)
        list = list->next;
    return list == one;
}

/* A long letter moves only while its sender calls MPI too, so it is never waited for. */
asz_status asz_mail_take(asz_ranks *ranks, asz_tag tag, asz_letter *letter) {
    *letter = (asz_letter){0};
    for (bool found = true; found;)
        ASZ_TRY(fetch(ranks, tag, &found));
    for (coming_letter **link = &ranks->coming[tag]; *link != NULL; link = &(*link)->next) {
        coming_letter *each = *link;
        bool done = false;
        if (is_senders_first(ranks->coming[tag], each))
            ASZ_TRY(asz_mpi_check(ranks, ranks->mpi->test(&each->request, &done)));
        if (done) {
            *letter = each->letter;
            *link = each->next;
            free(each);
            ranks->taken++;
            break;
        }
    }
    return ASZ_OK;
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
