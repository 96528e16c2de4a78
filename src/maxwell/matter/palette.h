/* The kind of each point near a medium, and the entry of each kind, on the host. */
#ifndef ASZ_MAXWELL_MATTER_PALETTE_H
#define ASZ_MAXWELL_MATTER_PALETTE_H

#include "maxwell/engine/window.h"
#include "maxwell/matter/substance.h"

typedef struct {
    asz_mx_box box;
    asz_mx_window window; /* of the planes that it has */
    asz_memory kinds;     /* of uint32_t, as [z][y][x] */
    asz_memory entries;   /* of doubles */
    asz_memory decays;    /* likewise, or empty if nothing conducts */
    int64_t count;
    bool conducts;
} asz_mx_palette;

/* `box`, `window` and `conducts` are set, and the rest is zero. It is to be freed even if this fails. */
asz_status asz_mx_palette_fill(const asz_mx_plan *plan, const asz_mx_bodies *bodies, asz_budget *host,
                               asz_mx_palette *self);
void asz_mx_palette_free(asz_mx_palette *self);

static inline uint32_t *asz_mx_kinds_of_row(const asz_mx_palette *self, int y, int z) {
    const int64_t row =
        (int64_t)asz_mx_window_place(&self->window, self->box, z) * asz_mx_side(self->box, 1) + y -
        self->box.first[1];
    return (uint32_t *)self->kinds.data + row * asz_mx_side(self->box, 0);
}

#endif
