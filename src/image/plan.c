#include "image/plan.h"

#include "base/error.h"
#include "base/machine.h"
#include "image/method/choose.h"
#include "image/method/tables.h"
#include "image/sort/sort.h"

enum { ATTEMPTS = 8 };

static const double radians_lost_in_a_turn = 4e-16;

static bool narrows(const asz_image_method *wish) {
    return wish->arithmetic != 0 || wish->nodes > 0 || wish->grid[0] + wish->grid[1] > 0 ||
           wish->step[0] + wish->step[1] > 0 || wish->slab_w > 0 || wish->slabs_per_layer > 0 ||
           wish->terms > 0 || wish->stacked;
}

static asz_status refuse(const asz_image_setting *setting, bool wished) {
    const asz_image_problem *problem = setting->problem;
    if (wished)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "no method like the one wished for meets an accuracy of %g",
                        problem->accuracy);
    const bool cramped = setting->machine->most_nodes[ASZ_DOUBLE_PRECISION] < ASZ_MOST_NODES;
    if (problem->station_count > 0 && setting->survey->highest_w < 1e12)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "an accuracy of %g cannot be met with aterm_cycles = %g: ask for less of either%s",
                        problem->accuracy, problem->aterm_cycles,
                        cramped ? ", or try the CPU, since this GPU's shared memory limits a subgrid" : "");
    return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                    "an accuracy of %g cannot be met in this field with w up to %g wavelengths",
                    problem->accuracy, setting->survey->highest_w);
}

/* The choice rests on a model, so a design is fitted and measured before any sample is sorted. */
static asz_status find_design(asz_pool *pool, const asz_image_setting *setting, const asz_image_method *wish,
                              asz_budget *budget, asz_fitted_design *fitted) {
    static const asz_image_method no_wish = {0};
    if (wish == NULL)
        wish = &no_wish;
    ASZ_TRY(asz_check_wish(setting, wish));
    const double accuracy = setting->problem->accuracy, phase = setting->survey->phase;
    if (phase * radians_lost_in_a_turn > accuracy)
        return ASZ_FAIL(
            ASZ_BAD_ARGUMENT,
            "an accuracy of %g cannot be met: phases of about %.1g turns hold only %.1g in double precision",
            accuracy, phase, phase * radians_lost_in_a_turn);
    asz_caution caution = {0};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        ASZ_TRY(asz_pool_check(pool));
        caution.stack = attempt >= ATTEMPTS / 2;
        if (!asz_choose_design(setting, wish, caution, &fitted->design) &&
            !asz_choose_design(setting, wish, (asz_caution){-1.5, caution.stack}, &fitted->design))
            break;
        double miss = 0;
        ASZ_TRY(asz_design_fit(budget, fitted, &miss));
        if (miss == 0)
            return ASZ_OK;
        asz_design_unfit(fitted);
        caution.digits += fmin(log(miss), 3) + 0.3 * (attempt + 1);
    }
    return refuse(setting, narrows(wish));
}

/* The ranks' grids are added up, so all take the design of the one that has drawn most samples. */
static asz_status find_joint_design(asz_pool *pool, asz_image_setting setting, const asz_image_method *wish,
                                    asz_budget *budget, asz_fitted_design *fitted) {
    asz_ranks *ranks = setting.machine->ranks;
    asz_image_machine whole = *setting.machine;
    whole.workers *= asz_ranks_count(ranks);
    setting.machine = &whole;
    int64_t bid = (int64_t)setting.survey->drawn << 32 | asz_ranks_own(ranks);
    ASZ_TRY(asz_ranks_vote(ranks, &bid, 1));
    ASZ_TRY(asz_survey_join(ranks, setting.survey));
    const int designer = (int)(bid & INT32_MAX);
    if (designer == asz_ranks_own(ranks))
        ASZ_TRY(find_design(pool, &setting, wish, budget, fitted));
    ASZ_TRY(asz_ranks_broadcast(ranks, &fitted->design, sizeof fitted->design, designer));
    return designer == asz_ranks_own(ranks) ? ASZ_OK : asz_design_fit(budget, fitted, &(double){0});
}

static asz_status make(asz_pool *pool, const asz_image_machine *machine, const asz_image_method *wish,
                       asz_survey *survey, asz_fitted_design *fitted, asz_image_plan *plan) {
    const asz_image_problem *problem = &plan->problem;
    ASZ_TRY(asz_surface_of(problem, &fitted->surface));
    ASZ_TRY(asz_host_alloc(&plan->host, (problem->channels + 1) * (int64_t)sizeof(double), &plan->memory));
    plan->frequencies = plan->memory.data;
    for (int64_t channel = 0; channel < problem->channels; channel++)
        plan->frequencies[channel] = problem->frequencies[channel];

    ASZ_TRY(asz_survey_open(pool, &plan->host, problem, &fitted->surface, survey));
    const asz_image_setting setting = {problem, machine, &fitted->surface, survey};
    ASZ_TRY(find_joint_design(pool, setting, wish, &plan->host, fitted));
    asz_design_place(fitted, plan);
    ASZ_TRY(asz_image_lists_make(pool, plan));
    ASZ_TRY(asz_image_tables_make(pool, fitted, plan));
    return asz_image_tiling_make(pool, plan);
}

asz_status asz_image_plan_open(asz_pool *pool, const asz_image_problem *problem,
                               const asz_image_machine *machine, const asz_image_method *wish,
                               asz_image_plan *plan) {
    *plan = (asz_image_plan){
        .problem = *problem, .host = {"host", asz_free_host_memory("")}, .ranks = machine->ranks};
    asz_survey survey = {0};
    asz_fitted_design fitted = {0};
    const asz_status status = make(pool, machine, wish, &survey, &fitted, plan);
    asz_design_unfit(&fitted);
    asz_survey_close(&survey);
    asz_image_problem *kept = &plan->problem;
    kept->uvw = kept->frequencies = NULL;
    kept->stations = kept->slots = NULL;
    kept->mask = NULL;
    return status;
}

void asz_image_plan_close(asz_image_plan *plan) {
    asz_image_tiling_free(&plan->tiling);
    asz_image_tables_free(&plan->tables);
    asz_image_lists_free(&plan->lists);
    asz_host_free(&plan->memory);
}
