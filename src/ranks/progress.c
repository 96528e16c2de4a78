/* Summing the ranks' progress for rank 0's observer. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/observer.h"
#include "base/sizes.h"
#include "ranks/state.h"

static const double seconds_between_letters = 0.1;

static void tell(const asz_ranks *self) {
    asz_progress sum = {0};
    for (int rank = 0; rank < self->count; rank++)
        sum = (asz_progress){asz_size_add(sum.done, self->progress[rank].done),
                             asz_size_add(sum.total, self->progress[rank].total)};
    asz_report_progress(&self->observer, sum.done, sum.total);
}

void asz_progress_hear(asz_ranks *ranks) {
    if (ranks->own != 0 || ranks->observed_depth == 0)
        return;
    bool heard = false;
    for (asz_letter letter; asz_mail_take(ranks, ASZ_PROGRESS, &letter) == ASZ_OK && letter.data != NULL;
         heard = true) {
        ranks->progress[letter.from] = *(asz_progress *)letter.data;
        free(letter.data);
    }
    if (heard)
        tell(ranks);
}

static void pass_progress(void *user, int64_t done, int64_t total) {
    asz_ranks *self = user;
    const asz_progress own = self->progress[self->own] = (asz_progress){done, total};
    const double now = asz_clock_seconds();
    if (self->own == 0) {
        asz_progress_hear(self);
        tell(self);
    } else if (done == total || now - self->progress_posted_at >= seconds_between_letters) {
        self->progress_posted_at = now;
        (void)asz_mail_post(self, ASZ_PROGRESS, 0, &own, sizeof own);
    }
}

static void pass_warning(void *user, const char *message) {
    asz_warn(&((asz_ranks *)user)->observer, "%s", message);
}

asz_observer asz_ranks_sum_progress(asz_ranks *ranks, const asz_observer *observer) {
    const asz_observer given = observer != NULL ? *observer : (asz_observer){0};
    if (asz_ranks_count(ranks) == 1 || ranks->depth == 0)
        return given;
    ranks->observer = given;
    ranks->observed_depth = ranks->depth;
    memset(ranks->progress, 0, (size_t)ranks->count * sizeof *ranks->progress);
    return (asz_observer){pass_progress, pass_warning, ranks};
}

void asz_progress_end(asz_ranks *ranks) {
    if (ranks->depth == ranks->observed_depth)
        ranks->observed_depth = 0;
}
