/* The calls for soups that write no file. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/paths.h"
#include "soup/format/rle.h"
#include "soup/job/search.h"
#include "soup/team/dealer.h"
#include "soup/team/hand.h"

static asz_status fill(asz_life_search *self, asz_context *context, const asz_soup_search *search,
                       const asz_soup_observer *observer) {
    ASZ_TRY(asz_life_search_define(self, search));
    ASZ_TRY(asz_life_search_start(self, context, search->batch, observer));
    while (!asz_life_search_is_full(self))
        ASZ_TRY(asz_life_search_advance(self));
    return ASZ_OK;
}

static asz_status take_census(asz_context *context, const asz_soup_search *search,
                              const asz_soup_observer *observer, asz_haul **haul) {
    if (haul == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the place for the haul is null");
    *haul = NULL;
    ASZ_TRY(asz_life_check_request(context, search));
    if (!asz_ranks_leads(asz_context_ranks(context)))
        return asz_life_follow(context);
    asz_life_search self = {0};
    asz_failure failure = {0};
    asz_failure_keep(&failure, asz_life_net_haul(&self.net, fill(&self, context, search, observer), haul));
    asz_life_search_close(&self);
    return asz_life_dismiss(asz_context_ranks(context), asz_failure_raise(&failure));
}

asz_status asz_soup_census(asz_context *context, const asz_soup_search *search,
                           const asz_soup_observer *observer, asz_haul **haul) {
    return ASZ_TOGETHER(asz_context_ranks(context), take_census(context, search, observer, haul));
}

asz_status asz_soup_rle(const asz_soup_search *search, int64_t number, char **text) {
    if (text == NULL || search == NULL || search->seed == NULL || number < 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "a soup needs a seed, a number from 0 up, and a place for its text");
    *text = NULL;
    asz_life_search self = {0};
    ASZ_TRY(asz_life_search_define(&self, search));
    char *comment = NULL;
    ASZ_TRY(asz_path_format(&comment, "soup %" PRId64 " of the seed %s in %s", number, search->seed,
                            self.net.state.haul.symmetry));
    asz_pattern soup = {0};
    asz_status status = asz_life_soup(&self.plan, number, &soup);
    if (status == ASZ_OK)
        status = asz_rle_write(&soup, self.plan.rule, comment, text);
    asz_pattern_free(&soup);
    free(comment);
    return status;
}
