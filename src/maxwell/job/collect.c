/* Giving every rank what each finds in its own planes. */
#include <string.h>

#include "base/sizes.h"
#include "maxwell/job/solver.h"

asz_mx_box asz_mx_solver_own_part(const asz_mx_solver *solver, asz_mx_box box) {
    const asz_mx_swap swap = solver->stored.swap;
    return asz_mx_swapped_box(swap, asz_mx_own_part(solver->engine, asz_mx_swapped_box(swap, box)));
}

static void spread(const double *part, asz_mx_box own, int components, asz_mx_box box, double *values) {
    const size_t row_bytes = sizeof(double) * (size_t)asz_mx_side(own, 0);
    for (int c = 0; c < components; c++)
        for (int z = own.first[2]; z < own.end[2]; z++)
            for (int y = own.first[1]; y < own.end[1]; y++, part += asz_mx_side(own, 0))
                memcpy(values + c * asz_mx_volume(box) + asz_mx_dense_place(box, own.first[0], y, z), part,
                       row_bytes);
}

asz_status asz_mx_collect(const asz_mx_solver *solver, asz_mx_box box, int components, asz_mx_reader *read,
                          void *user, double *values) {
    asz_ranks *ranks = asz_mx_engine_ranks(solver->engine);
    const asz_mx_box own = asz_mx_solver_own_part(solver, box);
    const int64_t each = components * (int64_t)sizeof(double);
    if (asz_mx_volume(own) < asz_mx_volume(box))
        memset(values, 0, (size_t)(asz_mx_volume(box) * each));
    if (asz_mx_volume(own) > 0 && asz_mx_volume(own) == asz_mx_volume(box))
        ASZ_TRY(read(user, box, values));
    else if (asz_mx_volume(own) > 0) {
        asz_memory part;
        ASZ_TRY(asz_host_alloc(asz_mx_engine_host(solver->engine), asz_mx_volume(own) * each, &part));
        const asz_status status = read(user, own, part.data);
        if (status == ASZ_OK)
            spread(part.data, own, components, box, values);
        asz_host_free(&part);
        ASZ_TRY(status);
    }
    return asz_ranks_reduce(ranks, ASZ_ANY_BITS, values, asz_mx_volume(box) * each, ASZ_EVERY_RANK);
}
