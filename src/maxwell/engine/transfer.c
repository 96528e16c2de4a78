/* Reading and writing sheets between steps, wherever they lie. */
#include <string.h>

#include "maxwell/engine/state.h"

enum { POINTS_FOR_EACH_ITEM = 1 << 16 };

bool asz_mx_next_portion(asz_mx_box box, int64_t most_points, asz_mx_box *portion) {
    if (asz_mx_volume(box) == 0)
        return false;
    bool carries = asz_mx_volume(*portion) > 0;
    if (!carries)
        *portion = box;
    for (int axis = 0; axis < 3; axis++) {
        const int side = (int)asz_clamp(most_points, 1, asz_mx_side(box, axis));
        most_points /= asz_mx_side(box, axis);
        if (carries) {
            carries = portion->end[axis] == box.end[axis];
            portion->first[axis] = carries ? box.first[axis] : portion->end[axis];
        }
        portion->end[axis] = (int)asz_min(portion->first[axis] + side, box.end[axis]);
    }
    return !carries;
}

/* Of one component. */
static asz_mx_view dense_view(void *data, asz_mx_box box) {
    asz_mx_view view = {data, asz_mx_volume(box), .row = asz_mx_side(box, 0)};
    view.plane = view.row * asz_mx_side(box, 1);
    view.origin = -ASZ_MX_OFFSET(view, 0, box.first[0], box.first[1], box.first[2]);
    return view;
}

static void *address(asz_mx_view view, int64_t bytes, int x, int y, int z) {
    return (char *)view.data + ASZ_MX_OFFSET(view, 0, x, y, z) * bytes;
}

typedef struct {
    const asz_mx_transfer *transfer;
    asz_mx_view stored; /* on the host */
    asz_mx_box box;
    int64_t rows, rows_for_each_item;
} conversion;

static void convert_row(const asz_mx_transfer *transfer, void *stored, void *given, int64_t count) {
    if (!transfer->widens)
        memcpy(transfer->writes ? stored : given, transfer->writes ? given : stored,
               (size_t)(count * transfer->sheet->bytes));
    else if (transfer->writes)
        for (int64_t i = 0; i < count; i++)
            ((float *)stored)[i] = (float)((const double *)given)[i];
    else
        for (int64_t i = 0; i < count; i++)
            ((double *)given)[i] = ((const float *)stored)[i];
}

static asz_status convert_rows(void *shared, int64_t item, int worker) {
    (void)worker;
    const conversion *self = shared;
    const asz_mx_transfer *transfer = self->transfer;
    const asz_mx_view given = dense_view(transfer->values, transfer->box);
    const int bytes = transfer->sheet->bytes, x = self->box.first[0];
    const int64_t height = asz_max(asz_mx_side(self->box, 1), 1);
    const int64_t first = item * self->rows_for_each_item;
    for (int64_t row = first; row < asz_min(first + self->rows_for_each_item, self->rows); row++) {
        const int y = self->box.first[1] + (int)(row % height), z = self->box.first[2] + (int)(row / height);
        convert_row(transfer, address(self->stored, bytes, x, y, z),
                    address(given, transfer->widens ? (int)sizeof(double) : bytes, x, y, z),
                    asz_mx_side(self->box, 0));
    }
    return ASZ_OK;
}

static asz_status convert(const asz_mx_engine *engine, const asz_mx_transfer *transfer, asz_mx_view stored,
                          asz_mx_box box) {
    asz_pool *pool = asz_context_pool(engine->device->context);
    conversion work = {transfer, stored, box, (int64_t)asz_mx_side(box, 1) * asz_mx_side(box, 2),
                       asz_ceil_div(POINTS_FOR_EACH_ITEM, asz_max(asz_mx_side(box, 0), 1))};
    return asz_parallel_for_all(pool, asz_ceil_div(work.rows, work.rows_for_each_item),
                                asz_pool_threads(pool), convert_rows, &work);
}

/* Each copy takes the rows along the longer of y and z. */
static asz_status copy_box(asz_stream *stream, asz_copy_direction direction, asz_mx_view to, asz_mx_view from,
                           asz_mx_box box, int64_t bytes) {
    const int along = asz_mx_side(box, 1) >= asz_mx_side(box, 2) ? 1 : 2, across = 3 - along;
    int at[3] = {box.first[0], box.first[1], box.first[2]};
    for (; at[across] < box.end[across]; at[across]++) {
        const asz_copy copy = {address(to, bytes, at[0], at[1], at[2]),
                               address(from, bytes, at[0], at[1], at[2]),
                               asz_mx_side(box, 0) * bytes,
                               asz_mx_side(box, along),
                               (along == 1 ? to.row : to.plane) * bytes,
                               (along == 1 ? from.row : from.plane) * bytes};
        ASZ_TRY(asz_stream_copy(stream, direction, copy));
    }
    return asz_stream_wait(stream);
}

static asz_status move_through_staging(asz_mx_engine *engine, const asz_mx_transfer *transfer,
                                       asz_mx_view stored, asz_mx_box all) {
    const asz_mx_device *device = engine->device;
    const int bytes = transfer->sheet->bytes;
    if (engine->staging.data == NULL)
        ASZ_TRY(asz_pinned_alloc(device->gpu, engine->host->budget, ASZ_MX_PORTION_BYTES, &engine->staging));
    for (asz_mx_box box = {0}; asz_mx_next_portion(all, ASZ_MX_PORTION_BYTES / bytes, &box);) {
        const asz_mx_view staged = dense_view(engine->staging.data, box);
        if (!transfer->writes)
            ASZ_TRY(copy_box(device->stream, ASZ_DOWNLOAD, staged, stored, box, bytes));
        ASZ_TRY(convert(engine, transfer, staged, box));
        if (transfer->writes)
            ASZ_TRY(copy_box(device->stream, ASZ_UPLOAD, stored, staged, box, bytes));
    }
    return ASZ_OK;
}

static asz_status move_box(asz_mx_engine *engine, const asz_mx_transfer *transfer, asz_mx_box box) {
    const asz_mx_sheet *sheet = transfer->sheet;
    const bool at_home = sheet->home[0].memory.data != NULL;
    if (asz_mx_volume(box) == 0)
        return ASZ_OK;
    if (!at_home && !engine->started)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the sheet '%s' holds no values yet", sheet->name);
    asz_mx_view stored = at_home ? asz_mx_home_view(engine, sheet, transfer->copy, box.first[2])
                                 : asz_mx_window_view(sheet, (asz_mx_whereabouts){&engine->own, 0},
                                                      engine->step, transfer->copy);
    stored.origin += transfer->component * stored.component;
    return at_home || engine->device->gpu == NULL ? convert(engine, transfer, stored, box)
                                                  : move_through_staging(engine, transfer, stored, box);
}

asz_status asz_mx_move(asz_mx_engine *engine, asz_mx_transfer transfer) {
    const bool fills_home = transfer.writes && transfer.sheet->home[0].memory.data != NULL;
    for (int piece = 0; piece < ASZ_MX_PIECES; piece++)
        ASZ_TRY(move_box(engine, &transfer,
                         asz_mx_window_box(fills_home ? &engine->held : &engine->own, piece, transfer.box)));
    return ASZ_OK;
}

static asz_status move_components(asz_mx_engine *engine, asz_mx_transfer transfer) {
    const asz_mx_sheet *sheet = transfer.sheet;
    const int64_t points = asz_mx_volume(transfer.box);
    if (points == 0)
        return ASZ_OK;
    if (asz_mx_volume(asz_mx_overlap(transfer.box, sheet->spec.box)) != points || sheet->kept == 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the sheet '%s' holds no values in that box", sheet->name);
    transfer.widens = sheet->spec.element_bytes == 0 && sheet->bytes == sizeof(float);
    for (; transfer.component < sheet->spec.components; transfer.component++) {
        ASZ_TRY(asz_mx_move(engine, transfer));
        transfer.values = (char *)transfer.values + points * sheet->bytes * (transfer.widens ? 2 : 1);
    }
    return ASZ_OK;
}

asz_status asz_mx_sheet_read(asz_mx_engine *engine, const asz_mx_sheet *sheet, asz_mx_box box, void *values) {
    return move_components(engine, (asz_mx_transfer){sheet, .box = box, .values = values});
}

/* Leapfrog's earlier copy gets the same values, and once the whole field is new, leapfrog starts afresh. */
asz_status asz_mx_sheet_write(asz_mx_engine *engine, asz_mx_sheet *sheet, asz_mx_box box,
                              const void *values) {
    if (!engine->started)
        ASZ_TRY(asz_mx_sheet_make_home(engine, sheet));
    for (int copy = 0; copy < asz_max(sheet->kept, 1); copy++)
        ASZ_TRY(move_components(engine, (asz_mx_transfer){sheet, (asz_mx_copy)copy, .box = box,
                                                          .values = (void *)values, .writes = true}));
    if (sheet->is_field) {
        engine->points_written = asz_size_add(engine->points_written, asz_mx_volume(box));
        if (engine->points_written >= asz_mx_volume(sheet->spec.box))
            engine->history.first_leap = engine->step;
    }
    return ASZ_OK;
}
