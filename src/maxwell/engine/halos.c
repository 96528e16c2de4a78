/* Before each stage, ranks that keep their planes on the device fill the field's margins from their
 * neighbours.
 */
#include "maxwell/engine/state.h"

/* Or -1, if there is none or its planes are read in place. */
static int neighbour(const asz_mx_engine *engine, int side) {
    const int own = asz_ranks_own(engine->ranks), other = own + (side == 0 ? -1 : 1);
    if (own >= engine->holders || engine->joint_field.adjoins[side])
        return -1;
    if (engine->own.wraps)
        return (other + engine->holders) % engine->holders;
    return other < engine->holders ? other : -1;
}

/* Within a host the copying is the cores' own work, and a stage in parts would read more. */
asz_mx_planes asz_mx_interior(const asz_mx_engine *engine) {
    const asz_mx_planes own = engine->own.core;
    const int width = engine->plan->scene->half_width;
    const asz_mx_planes inner = {own.first + (neighbour(engine, 0) >= 0 ? width : 0),
                                 own.end - (neighbour(engine, 1) >= 0 ? width : 0)};
    const bool overlaps = engine->device->gpu != NULL ||
                          asz_ranks_host_share(engine->ranks).count < asz_ranks_count(engine->ranks);
    return overlaps && inner.first < inner.end ? inner : (asz_mx_planes){own.end, own.end};
}

/* Only the x and y components are differentiated along z. */
static void add_planes(const asz_mx_engine *engine, asz_mx_view field, int peer, int first, bool sends,
                       asz_swap *swap) {
    const int64_t component_bytes = field.component * engine->field->bytes;
    for (int i = 0; i < 2 * engine->plan->scene->half_width && peer >= 0; i++) {
        char *pair = asz_mx_plane_address(engine->field, field, first + i / 2) +
                     (int64_t)(i % 2) * ASZ_MX_MAGNETIC * component_bytes;
        asz_swap_add(swap, peer, sends, pair, 2 * component_bytes);
    }
}

/* The order tells the two sides apart where both have the same neighbour. */
asz_status asz_mx_halos_start(asz_mx_engine *engine, int64_t step, asz_mx_copy copy, asz_swap *swap) {
    const asz_mx_view field =
        asz_mx_window_view(engine->field, (asz_mx_whereabouts){&engine->own, 0}, step, copy);
    const asz_mx_planes own = engine->own.core;
    const int width = engine->plan->scene->half_width, below = neighbour(engine, 0),
              above = neighbour(engine, 1);
    add_planes(engine, field, above, own.end, false, swap);
    add_planes(engine, field, below, own.first - width, false, swap);
    add_planes(engine, field, below, own.first, true, swap);
    add_planes(engine, field, above, own.end - width, true, swap);
    return engine->device->gpu != NULL ? asz_ferry_load(&engine->ferry, engine->device->stream)
                                       : asz_swap_start(engine->ranks, swap);
}

asz_status asz_mx_halos_end(asz_mx_engine *engine, asz_swap *swap, asz_status status) {
    return engine->device->gpu != NULL ? asz_ferry_cross(&engine->ferry, swap, engine->device->stream, status)
                                       : asz_swap_end(engine->ranks, swap, status);
}
