/* Which planes each rank has. */
#include "maxwell/engine/state.h"

asz_ranks *asz_mx_engine_ranks(const asz_mx_engine *engine) {
    return engine->ranks;
}

/* Ranks get equal work, unless that could leave one thinner than asz_mx_share_planes allows. */
static int first_plane(const asz_mx_engine *engine, int rank) {
    const double layer_cost = 1.3; /* of a plane in the CPML, against one outside it */
    const asz_mx_scene *scene = engine->plan->scene;
    const int points = scene->whole.end[2], low = scene->inner.first[2], high = scene->inner.end[2];
    const double below = layer_cost * low, between = high - low,
                 all = below + between + layer_cost * (points - high);
    const double work = all * rank / engine->holders;
    if (scene->axes[2].absorber != ASZ_MX_CPML ||
        all / engine->holders < layer_cost * (scene->half_width + 2))
        return (int)asz_part_start(points, engine->holders, rank);
    const double within = fmin(fmax(work - below, 0), between);
    return (int)lround(within + (work - within) / layer_cost);
}

asz_mx_planes asz_mx_planes_of_rank(const asz_mx_engine *engine, int rank) {
    return rank < engine->holders ? (asz_mx_planes){first_plane(engine, rank), first_plane(engine, rank + 1)}
                                  : (asz_mx_planes){0, 0};
}

asz_mx_window asz_mx_window_of_rank(const asz_mx_engine *engine, int rank, int margin) {
    const asz_mx_axis *axis = &engine->plan->scene->axes[2];
    const asz_mx_planes core = asz_mx_planes_of_rank(engine, rank);
    const bool meets_itself =
        axis->boundary == ASZ_MX_PERIODIC && core.end - core.first + 2 * margin > axis->points;
    if (core.first == core.end)
        return asz_mx_window_around(axis, core, 0);
    return asz_mx_window_around(axis, meets_itself ? (asz_mx_planes){0, axis->points} : core, margin);
}

/* A halo, and the planes that a mirror shows, then come from one rank. */
void asz_mx_share_planes(asz_mx_engine *engine, asz_ranks *ranks) {
    const asz_mx_scene *scene = engine->plan->scene;
    engine->ranks = ranks;
    engine->holders =
        (int)asz_clamp(scene->whole.end[2] / (scene->half_width + 1), 1, asz_ranks_count(ranks));
    engine->own = asz_mx_window_of_rank(engine, asz_ranks_own(ranks), 0);
    engine->held = asz_mx_window_of_rank(engine, asz_ranks_own(ranks), asz_mx_step_reach(engine->plan));
}

asz_mx_box asz_mx_own_part(const asz_mx_engine *engine, asz_mx_box box) {
    return asz_mx_window_box(&engine->own, 0, box);
}

const asz_mx_window *asz_mx_held_planes(const asz_mx_engine *engine) {
    return &engine->held;
}

void asz_mx_swap_borders(const asz_mx_engine *engine, const asz_mx_stack *stack, asz_swap *swap) {
    const int own = asz_ranks_own(engine->ranks);
    for (int turn = 0; turn < 2 * engine->holders; turn++) {
        const int peer = turn / 2, sends = turn % 2;
        const asz_mx_window wanted = asz_mx_window_of_rank(engine, sends ? peer : own, stack->margin),
                            owned = asz_mx_window_of_rank(engine, sends ? own : peer, 0),
                            held = asz_mx_window_of_rank(engine, own, stack->margin);
        for (int piece = 0; piece < ASZ_MX_PIECES && peer != own; piece++) {
            const asz_mx_box box =
                asz_mx_window_box(&owned, 0, asz_mx_window_box(&wanted, piece, stack->box));
            const int64_t bytes = asz_mx_side(box, 2) * stack->plane_bytes;
            if (bytes == 0)
                continue;
            char *planes =
                stack->data + asz_mx_window_place(&held, stack->box, box.first[2]) * stack->plane_bytes;
            asz_swap_add(swap, peer, sends, planes, bytes);
        }
    }
}
