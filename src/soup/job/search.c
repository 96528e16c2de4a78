#include "soup/job/search.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/random.h>

#include "base/sizes.h"
#include "soup/team/dealer.h"

enum { DEFAULT_SOUPS = 10000000, DEFAULT_FILTERED_SOUPS = 200000000 };

asz_status asz_life_check_request(const asz_context *context, const asz_soup_search *request) {
    if (context == NULL || request == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the context or the search is null");
    if (request->soups < 0 || request->first < 0 || request->batch < 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the soups, the first soup and the batch cannot be negative");
    return ASZ_OK;
}

static void spell_seed(const uint32_t words[ASZ_SOUP_WORDS], char seed[ASZ_AUTOMATIC_SEED_BYTES]) {
    static const char letters[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const uint32_t base = sizeof letters - 1;
    memcpy(seed, "k_", sizeof "k_");
    for (int i = 2; i < ASZ_AUTOMATIC_SEED_BYTES - 1; i++)
        seed[i] = letters[words[i / 2 - 1] / (i % 2 == 0 ? 1 : base) % base];
    seed[ASZ_AUTOMATIC_SEED_BYTES - 1] = '\0';
}

static asz_status make_plan(const asz_haul_origin *haul, const char *seed, asz_life_plan *plan) {
    char rule[ASZ_RULE_NAME_BYTES];
    return asz_life_plan_make(asz_life_rule_name(haul->rule, rule), haul->symmetry, seed, plan);
}

asz_status asz_life_search_define(asz_life_search *search, const asz_soup_search *request) {
    if (request->seed == NULL) {
        uint32_t words[ASZ_SOUP_WORDS];
        if (getentropy(words, sizeof words) != 0)
            return ASZ_FAIL(ASZ_IO_ERROR, "cannot draw a random seed: %m");
        spell_seed(words, search->first_seed);
    }
    const char *seed = request->seed != NULL ? request->seed : search->first_seed,
               *symmetry = request->symmetry != NULL ? request->symmetry : "C1";
    ASZ_TRY(
        asz_life_plan_make(request->rule != NULL ? request->rule : "b3s23", symmetry, seed, &search->plan));
    const int64_t usual = search->plan.filters ? DEFAULT_FILTERED_SOUPS : DEFAULT_SOUPS;
    search->net.state = (asz_life_state){{search->plan.rule, symmetry, seed, request->first, request->first},
                                         seed,
                                         .soups_per_haul = request->soups > 0 ? request->soups : usual,
                                         .hauls_wanted = 1};
    return ASZ_OK;
}

/* A rough model, from b3s23/C1 on an H100 and its host. */
static double seconds_saved(const asz_life_state *state, int threads, int ranks) {
    const double core_rate = 1.5e4, gpu_rate = 6e6, seconds_to_warm_up = 0.05;
    const double hauls =
        state->hauls_wanted > 0 ? (double)(state->hauls_wanted - state->hauls_done) : INFINITY;
    const double soups =
        hauls * (double)state->soups_per_haul - (double)(state->haul.end - state->haul.first);
    return soups / ranks * (1 / (core_rate * threads) - 1 / gpu_rate) - seconds_to_warm_up;
}

static void choose_device(asz_life_net *net, asz_context *context) {
    context =
        asz_context_for_job(context, seconds_saved(&net->state, asz_pool_threads(asz_context_pool(context)),
                                                   asz_ranks_count(asz_context_ranks(context))));
    net->device = asz_context_gpu(context) != NULL ? ASZ_DEVICE_GPU : ASZ_DEVICE_CPU;
    net->device_reason = asz_context_describe(context);
}

asz_status asz_life_search_start(asz_life_search *search, asz_context *context, int64_t batch,
                                 const asz_soup_observer *observer) {
    const asz_life_state *state = &search->net.state;
    if (asz_size_add(state->haul.first, state->soups_per_haul) == ASZ_TOO_LARGE)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the numbers of soups must stay below %" PRId64, INT64_MAX - 1);
    ASZ_TRY(make_plan(&state->haul, state->haul.seed, &search->plan));
    choose_device(&search->net, context);
    const bool on_gpu = search->net.device == ASZ_DEVICE_GPU || asz_context_insists_on_gpu(context);
    ASZ_TRY(asz_life_rig_open(&search->rig, context, state->haul.rule, batch, on_gpu));
    if (asz_context_ranks(context) != NULL)
        ASZ_TRY(asz_life_dealer_open(&search->rig, &search->dealer));
    return asz_life_net_cast(&search->net, observer);
}

asz_status asz_life_search_advance(asz_life_search *search) {
    const asz_life_state *state = &search->net.state;
    asz_life_driver *driver = search->dealer != NULL ? search->dealer : search->rig.driver;
    ASZ_TRY(asz_pool_check(asz_context_pool(search->rig.setup.context)));
    if (!search->begun) {
        asz_life_net_announce(&search->net);
        ASZ_TRY(make_plan(&state->haul, state->haul.seed, &search->plan));
        ASZ_TRY(
            driver->begin(driver, &search->plan, state->haul.end, state->haul.first + state->soups_per_haul));
        search->begun = true;
    }
    asz_census census = {0};
    int64_t reached = 0;
    asz_status status = driver->next(driver, &census, &reached);
    if (status == ASZ_OK)
        status = asz_life_net_add(&search->net, &census, reached);
    asz_census_free(&census);
    return status;
}

/* Each seed is spelt from the hash of the last one's soup 2^63 - 1, which no search has. */
void asz_life_search_next_haul(asz_life_search *search) {
    asz_life_state *state = &search->net.state;
    uint32_t words[ASZ_SOUP_WORDS];
    asz_life_digest(&search->plan.seed, INT64_MAX, words);
    spell_seed(words, search->later_seed);
    state->haul.seed = search->later_seed;
    state->haul.end = state->haul.first;
    state->hauls_done++;
    asz_census_free(&state->census);
    search->begun = false;
}

void asz_life_search_close(asz_life_search *search) {
    if (search->dealer != NULL)
        search->dealer->close(search->dealer);
    asz_life_rig_close(&search->rig);
    asz_life_net_free(&search->net);
}
