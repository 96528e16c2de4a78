/* The first kinds are the vacuum and the media themselves. The mixtures of each plane follow, so that their
 * numbers do not depend on the threads. */
#include "maxwell/matter/palette.h"

#include <stdlib.h>

#include "base/hash.h"

enum { RECENT = 1024 };

typedef struct {
    ASZ_LIST(asz_mx_substance) mixtures;
    int64_t first_kind;
} plane;

typedef struct {
    const asz_mx_plan *plan;
    const asz_mx_bodies *bodies;
    asz_mx_palette *palette;
    plane *planes;
    uint32_t pure_kinds;
    double overshoot;
} filling;

typedef struct {
    uint32_t hash, number;
} mark;

static const asz_mx_substance vacuum = {{{.along = 1, .across = 1}, {.along = 1, .across = 1}}};

static bool is_same(const asz_mx_substance *first, const asz_mx_substance *second) {
    bool same = true;
    for (int half = 0; half < 2; half++) {
        const asz_mx_constants *a = &first->halves[half], *b = &second->halves[half];
        same &= a->along == b->along && a->across == b->across &&
                a->conductivity_along == b->conductivity_along &&
                a->conductivity_across == b->conductivity_across && a->normal[0] == b->normal[0] &&
                a->normal[1] == b->normal[1] && a->normal[2] == b->normal[2];
    }
    return same;
}

static uint32_t hash_of(const asz_mx_substance *substance) {
    return (uint32_t)asz_hash_bytes(substance, sizeof *substance);
}

/* Flat faces repeat a few mixtures, which `recent` finds again. */
static asz_status find_kind(const filling *self, const asz_mx_nearby *nearby, plane *own, mark recent[RECENT],
                            uint32_t *kind) {
    if (nearby->count == 0 || asz_mx_is_alone(nearby)) {
        *kind = nearby->count == 0 ? 0 : 1 + (uint32_t)nearby->media[0].medium;
        return ASZ_OK;
    }
    const asz_mx_substance substance = asz_mx_substance_of(self->plan->scene, nearby, self->overshoot);
    *kind = 0;
    if (is_same(&substance, &vacuum))
        return ASZ_OK;
    const uint32_t hash = hash_of(&substance);
    mark *found = &recent[hash % RECENT];
    if (found->hash != hash || found->number >= own->mixtures.count ||
        !is_same(&substance, &own->mixtures.items[found->number])) {
        *found = (mark){hash, (uint32_t)own->mixtures.count};
        ASZ_APPEND(own->mixtures, substance);
    }
    *kind = self->pure_kinds + found->number;
    return ASZ_OK;
}

static asz_status sort_plane(void *shared, int64_t item, int worker) {
    (void)worker;
    const filling *self = shared;
    const asz_mx_box box = self->palette->box;
    const int z = asz_mx_window_plane(&self->palette->window, box, (int)item);
    mark recent[RECENT] = {{0}};
    for (int y = box.first[1]; y < box.end[1]; y++) {
        uint32_t *kinds = asz_mx_kinds_of_row(self->palette, y, z), kind;
        asz_mx_vicinity vicinity;
        asz_mx_vicinity_of(self->bodies, y, z, &vicinity);
        for (int x = box.first[0]; x < box.end[0];) {
            asz_mx_nearby nearby;
            const int64_t end = asz_min(asz_mx_look(&vicinity, x, &nearby), box.end[0]);
            ASZ_TRY(find_kind(self, &nearby, &self->planes[item], recent, &kind));
            for (; x < end; x++)
                *kinds++ = kind;
        }
    }
    return ASZ_OK;
}

static void set_kind(const filling *self, int64_t kind, const asz_mx_substance *substance) {
    double *entries = self->palette->entries.data, *decays = self->palette->decays.data;
    asz_mx_make_entry(self->plan, substance, entries + kind * ASZ_MX_ENTRY,
                      decays == NULL ? NULL : decays + kind * ASZ_MX_DECAYS);
}

static asz_status number_plane(void *shared, int64_t item, int worker) {
    (void)worker;
    const filling *self = shared;
    const plane *own = &self->planes[item];
    const asz_mx_box box = self->palette->box;
    for (int64_t i = 0; i < own->mixtures.count; i++)
        set_kind(self, own->first_kind + i, &own->mixtures.items[i]);
    uint32_t *kinds = asz_mx_kinds_of_row(self->palette, box.first[1],
                                          asz_mx_window_plane(&self->palette->window, box, (int)item));
    const uint32_t pure = self->pure_kinds, shift = (uint32_t)own->first_kind - pure;
    const int64_t points = (int64_t)asz_mx_side(box, 0) * asz_mx_side(box, 1);
    for (int64_t i = 0; i < points; i++)
        kinds[i] += kinds[i] >= pure ? shift : 0;
    return ASZ_OK;
}

static asz_status fill(filling *self, asz_budget *host) {
    asz_mx_palette *palette = self->palette;
    asz_pool *pool = self->bodies->pool;
    const int planes = asz_mx_window_count(&palette->window, palette->box);
    const int64_t area = (int64_t)asz_mx_side(palette->box, 0) * asz_mx_side(palette->box, 1);
    ASZ_TRY(asz_host_alloc(host, asz_size_mul(area, planes * (int64_t)sizeof(uint32_t)), &palette->kinds));
    ASZ_TRY(asz_parallel_for(pool, planes, asz_pool_threads(pool), sort_plane, self));
    palette->count = self->pure_kinds;
    for (int z = 0; z < planes; z++) {
        self->planes[z].first_kind = palette->count;
        palette->count += self->planes[z].mixtures.count;
    }
    if (palette->count > UINT32_MAX)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "more than 2^32 grid points lie at curved surfaces of media");
    ASZ_TRY(asz_host_alloc(host, palette->count * ASZ_MX_ENTRY * (int64_t)sizeof(double), &palette->entries));
    if (palette->conducts)
        ASZ_TRY(
            asz_host_alloc(host, palette->count * ASZ_MX_DECAYS * (int64_t)sizeof(double), &palette->decays));
    for (int kind = 0; kind < (int)self->pure_kinds; kind++) {
        const asz_mx_nearby alone = {.count = kind > 0, .media = {asz_mx_alone(kind - 1)}};
        const asz_mx_substance substance = asz_mx_substance_of(self->plan->scene, &alone, 0);
        set_kind(self, kind, &substance);
    }
    return asz_parallel_for(pool, planes, asz_pool_threads(pool), number_plane, self);
}

asz_status asz_mx_palette_fill(const asz_mx_plan *plan, const asz_mx_bodies *bodies, asz_budget *host,
                               asz_mx_palette *self) {
    const int planes = asz_mx_window_count(&self->window, self->box);
    filling work = {plan,
                    bodies,
                    self,
                    calloc((size_t)planes + 1, sizeof(plane)),
                    1 + (uint32_t)plan->scene->medium_count,
                    asz_mx_overshoot_of(plan)};
    if (work.planes == NULL)
        return ASZ_MX_OUT_OF_MEMORY();
    const asz_status status = fill(&work, host);
    for (int z = 0; z < planes; z++)
        free(work.planes[z].mixtures.items);
    free(work.planes);
    return status;
}

void asz_mx_palette_free(asz_mx_palette *self) {
    asz_host_free(&self->kinds);
    asz_host_free(&self->entries);
    asz_host_free(&self->decays);
}
