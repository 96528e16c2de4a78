/* The linear media in the engine. Their loss is split from the curls and is exact, so no conductivity limits
 * the step. */
#include <stdlib.h>

#include "maxwell/matter/palette.h"

struct asz_mx_media {
    asz_mx_part part;
    asz_mx_palette palette;
    asz_mx_list decays;
    asz_mx_box lossy[2]; /* for each half of the field */
};

static asz_status decay(asz_mx_part *part, const asz_mx_turn *turn) {
    const asz_mx_media *self = (const asz_mx_media *)part;
    for (int half = 0; half < 2; half++) {
        const asz_mx_box box = asz_mx_overlap(self->lossy[half], turn->region);
        if (asz_mx_volume(box) == 0)
            continue;
        const asz_mx_decay_work work = {asz_mx_field_view(turn, turn->moving), turn->matter.kinds,
                                        self->decays, half, turn->span};
        ASZ_TRY(ASZ_MX_APPLY(turn->device, decay, box, &work));
    }
    return ASZ_OK;
}

static void close_media(asz_mx_part *part) {
    asz_mx_media *self = (asz_mx_media *)part;
    asz_mx_palette_free(&self->palette);
    free(self);
}

static asz_mx_matter survey(asz_mx_media *self, const asz_mx_bodies *bodies) {
    const asz_mx_scene *scene = bodies->scene;
    asz_mx_matter matter = {0};
    for (int m = 0; m < scene->medium_count; m++)
        for (int half = 0; half < 2; half++) {
            const bool conducts = asz_mx_conductivity_of(&scene->media[m], half) != 0;
            if (conducts)
                self->lossy[half] = asz_mx_join(self->lossy[half], asz_mx_body_box(bodies, m));
            if (conducts || asz_mx_constant_of(&scene->media[m], half) != 1) {
                matter.box =
                    asz_mx_join(matter.box, asz_mx_around(scene, bodies->each[m].cells, ASZ_MX_REACH));
                matter.matters[half] = true;
            }
        }
    return matter;
}

static asz_status set_matter(asz_mx_media *self, asz_mx_engine *engine, const asz_mx_bodies *bodies,
                             asz_mx_matter matter) {
    asz_mx_palette *palette = &self->palette;
    palette->box = matter.box;
    palette->window = *asz_mx_held_planes(engine);
    ASZ_TRY(asz_mx_palette_fill(asz_mx_engine_plan(engine), bodies, asz_mx_engine_host(engine), palette));
    ASZ_TRY(asz_mx_engine_keep_numbers(engine, palette->entries.data, palette->count * ASZ_MX_ENTRY,
                                       &matter.palette));
    if (palette->conducts)
        ASZ_TRY(asz_mx_engine_keep_numbers(engine, palette->decays.data, palette->count * ASZ_MX_DECAYS,
                                           &self->decays));
    asz_host_free(&palette->decays);
    const asz_mx_sheet_spec spec = {
        .kind = ASZ_MX_FIXED, .box = matter.box, .components = 1, .element_bytes = sizeof(uint32_t)};
    asz_mx_sheet *kinds;
    ASZ_TRY(asz_mx_sheet_open(engine, spec, &kinds));
    for (int piece = 0; piece < ASZ_MX_PIECES; piece++) {
        const asz_mx_box held = asz_mx_window_box(&palette->window, piece, matter.box);
        if (asz_mx_volume(held) > 0)
            ASZ_TRY(asz_mx_sheet_write(engine, kinds, held,
                                       asz_mx_kinds_of_row(palette, held.first[1], held.first[2])));
    }
    asz_mx_engine_set_matter(engine, matter, kinds);
    return ASZ_OK;
}

asz_status asz_mx_media_open(asz_mx_engine *engine, const asz_mx_bodies *bodies, asz_mx_media **media) {
    *media = NULL;
    asz_mx_media found = {.part.close = close_media};
    const asz_mx_matter matter = survey(&found, bodies);
    if (asz_mx_volume(matter.box) == 0)
        return ASZ_OK;
    found.palette.conducts = asz_mx_volume(asz_mx_join(found.lossy[0], found.lossy[1])) > 0;
    if (found.palette.conducts) {
        found.part.before_step = decay;
        found.part.after_step = bodies->scene->leapfrog ? NULL : decay;
    }
    asz_mx_media *self = malloc(sizeof *self);
    if (self == NULL)
        return ASZ_MX_OUT_OF_MEMORY();
    *self = found;
    ASZ_TRY(asz_mx_engine_add(engine, &self->part));
    ASZ_TRY(set_matter(self, engine, bodies, matter));
    *media = self;
    return ASZ_OK;
}

const double *asz_mx_media_tensor(const asz_mx_media *media, int half, int x, int y, int z) {
    if (media == NULL || !asz_mx_holds(&media->palette.box, x, y, z) ||
        asz_mx_window_place(&media->palette.window, media->palette.box, z) < 0)
        return NULL;
    const uint32_t kind = asz_mx_kinds_of_row(&media->palette, y, z)[x - media->palette.box.first[0]];
    const double *entries = media->palette.entries.data;
    return kind == 0 ? NULL : entries + asz_mx_tensor_place(kind, ASZ_MX_CONSTANTS, half);
}
