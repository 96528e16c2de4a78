/* Saving and loading the state. A sheet is [copy][component][z][y][x], in the run's precision. */
#include "maxwell/engine/state.h"

static asz_status skip(const asz_mx_archive *archive, int64_t bytes) {
    return bytes > 0 ? archive->skip(archive->user, bytes) : ASZ_OK;
}

static asz_status pass_component(asz_mx_engine *engine, const asz_mx_archive *archive,
                                 asz_mx_transfer transfer) {
    const asz_mx_sheet *sheet = transfer.sheet;
    const asz_mx_box all = sheet->spec.box, own = asz_mx_own_part(engine, all);
    const int64_t plane_bytes = (int64_t)asz_mx_side(all, 0) * asz_mx_side(all, 1) * sheet->bytes;
    ASZ_TRY(skip(archive, (own.first[2] - all.first[2]) * plane_bytes));
    while (asz_mx_next_portion(own, ASZ_MX_PORTION_BYTES / sheet->bytes, &transfer.box)) {
        if (!transfer.writes)
            ASZ_TRY(asz_mx_move(engine, transfer));
        ASZ_TRY(archive->pass(archive->user, transfer.values, asz_mx_volume(transfer.box) * sheet->bytes));
        if (transfer.writes)
            ASZ_TRY(asz_mx_move(engine, transfer));
    }
    return skip(archive, (all.end[2] - own.end[2]) * plane_bytes);
}

static asz_status pass_sheets(asz_mx_engine *engine, const asz_mx_archive *archive, void *buffer,
                              bool loads) {
    for (const asz_mx_sheet *sheet = engine->field; sheet != NULL; sheet = sheet->next) {
        if (sheet->spec.kind != ASZ_MX_STATE && sheet->spec.kind != ASZ_MX_EVOLVING)
            continue;
        const int components = sheet->spec.components;
        ASZ_TRY(archive->begin(archive->user, sheet->name,
                               asz_mx_volume(sheet->spec.box) * sheet->kept * components * sheet->bytes));
        for (int i = 0; i < sheet->kept * components; i++)
            ASZ_TRY(pass_component(engine, archive,
                                   (asz_mx_transfer){sheet, (asz_mx_copy)(i / components), i % components,
                                                     .values = buffer, .writes = loads}));
    }
    return ASZ_OK;
}

static asz_status pass_all(asz_mx_engine *engine, const asz_mx_archive *archive, bool loads) {
    ASZ_TRY(archive->begin(archive->user, "history", sizeof engine->history));
    ASZ_TRY(loads || asz_ranks_leads(engine->ranks)
                ? archive->pass(archive->user, &engine->history, sizeof engine->history)
                : skip(archive, sizeof engine->history));
    engine->history.measured = engine->history.measured != 0;
    asz_memory buffer;
    ASZ_TRY(asz_host_alloc(engine->host->budget, ASZ_MX_PORTION_BYTES, &buffer));
    const asz_status status = pass_sheets(engine, archive, buffer.data, loads);
    asz_host_free(&buffer);
    return status;
}

asz_status asz_mx_engine_save(asz_mx_engine *engine, const asz_mx_archive *archive) {
    return pass_all(engine, archive, false);
}

asz_status asz_mx_engine_load(asz_mx_engine *engine, int64_t step, const asz_mx_archive *archive) {
    if (step < 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "a saved state has the step %lld", (long long)step);
    engine->step = step;
    engine->points_written = 0;
    return pass_all(engine, archive, true);
}
