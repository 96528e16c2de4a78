#include "base/sizes.h"
#include "maxwell/sources/density.h"

enum { POINTS_FOR_EACH_WRITE = 1 << 21 };

typedef struct {
    const asz_mx_density *density;
    double *values;
} filling;

static asz_status fill_tile(void *user, const asz_mx_tile *tile) {
    const filling *self = user;
    return asz_mx_tile_values(tile, self->density->formula, self->density->label, 0,
                              self->values + tile->offset);
}

static asz_status fill(asz_mx_engine *engine, const asz_mx_density *density, asz_mx_box box, int planes,
                       double *values) {
    filling work = {density, values};
    for (asz_mx_box part = box; part.first[2] < box.end[2]; part.first[2] += planes) {
        part.end[2] = (int)asz_min(part.first[2] + planes, box.end[2]);
        ASZ_TRY(asz_mx_each_tile(asz_mx_engine_device(engine)->context, asz_mx_engine_plan(engine)->scene,
                                 part, (asz_mx_visitor){fill_tile, &work}));
        ASZ_TRY(asz_mx_sheet_write(engine, density->sheet, part, values));
    }
    return ASZ_OK;
}

asz_status asz_mx_density_fix(asz_mx_engine *engine, asz_mx_density *density) {
    ASZ_TRY(asz_mx_density_find_box(engine, density));
    const asz_mx_box box = density->box;
    const int64_t area = (int64_t)asz_mx_side(box, 0) * asz_mx_side(box, 1);
    if (area == 0)
        return ASZ_OK;
    ASZ_TRY(asz_mx_sheet_open(engine, (asz_mx_sheet_spec){"current", ASZ_MX_FIXED, box, 1}, &density->sheet));
    const int planes = (int)asz_clamp(POINTS_FOR_EACH_WRITE / area, 1, asz_mx_side(box, 2));
    asz_memory values;
    ASZ_TRY(asz_host_alloc(asz_mx_engine_host(engine), planes * area * (int64_t)sizeof(double), &values));
    asz_status status = ASZ_OK;
    for (int piece = 0; piece < ASZ_MX_PIECES && status == ASZ_OK; piece++)
        status = fill(engine, density, asz_mx_window_box(asz_mx_held_planes(engine), piece, box), planes,
                      values.data);
    asz_host_free(&values);
    return status;
}
