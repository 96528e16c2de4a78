#include "synthesis/mapper/traffic.h"

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "synthesis/pixels.h"

/* In pixels of a plane. */
static asz_index_range slab_of(const asz_setting *setting, int rank) {
    const int ranks = asz_ranks_count(setting->team);
    const int64_t width = setting->options.width, height = setting->options.height;
    return (asz_index_range){asz_image_first_row(height, ranks, rank) * width,
                             asz_image_first_row(height, ranks, rank + 1) * width};
}

static int64_t bytes_of(asz_index_range pixels) {
    return (pixels.end - pixels.first) * (int64_t)sizeof(float);
}

asz_status asz_hatch_open(const asz_optics *optics, asz_joint_array *hatch) {
    const asz_setting *setting = optics->setting;
    if (optics->commons.ranks == NULL || !asz_has_major_cycles(&setting->options))
        return ASZ_OK;
    const int64_t bytes = bytes_of(slab_of(setting, asz_ranks_own(setting->team)));
    ASZ_TRY(asz_joint_array_open(setting->team, asz_round_up(bytes, ASZ_JOINT_ALIGNMENT), 0, hatch));
    const int64_t plane_bytes = bytes_of((asz_index_range){0, asz_setting_pixels(setting)});
    bool is_partial = bytes > 0 && hatch->mapped_bytes < plane_bytes;
    ASZ_TRY(asz_ranks_any(setting->team, &is_partial));
    if (is_partial)
        asz_joint_array_close(hatch);
    return ASZ_OK;
}

static asz_status pass_through(const asz_setting *setting, char *hatch, float *plane) {
    const bool leads = asz_ranks_leads(setting->team);
    const asz_index_range own = slab_of(setting, asz_ranks_own(setting->team));
    asz_pool *pool = asz_context_pool(asz_image_context(setting));
    if (!leads && hatch != NULL)
        ASZ_TRY(asz_floats_copy(pool, plane + own.first, own.end - own.first, hatch));
    ASZ_TRY(asz_ranks_meet(setting->team));
    if (leads)
        ASZ_TRY(asz_floats_copy(pool, hatch + bytes_of(own), asz_setting_pixels(setting) - own.end,
                                plane + own.end));
    return asz_ranks_meet(setting->team);
}

static asz_status pass_slabs(const asz_setting *setting, int planes, float *images, bool from_leader) {
    const int ranks = asz_ranks_count(setting->team), own = asz_ranks_own(setting->team);
    asz_swap swap = {0};
    for (int rank = 1; rank < ranks; rank++) {
        const asz_index_range slab = slab_of(setting, rank);
        for (int plane = 0; plane < planes && (own == 0 || own == rank); plane++)
            asz_swap_add(&swap, rank - own, (own == 0) == from_leader,
                         images + plane * asz_setting_pixels(setting) + slab.first, bytes_of(slab));
    }
    return asz_swap_run(setting->team, &swap);
}

asz_status asz_spread_model(const asz_optics *optics, int planes, float *model) {
    const asz_setting *setting = optics->setting;
    return optics->commons.ranks != NULL
               ? pass_slabs(setting, planes, model, true)
               : asz_ranks_broadcast(setting->team, model,
                                     planes * asz_setting_pixels(setting) * (int64_t)sizeof *model, 0);
}

asz_status asz_collect_images(const asz_optics *optics, const asz_joint_array *hatch, int planes,
                              float *images) {
    const asz_setting *setting = optics->setting;
    bool has_hatch = hatch->own != NULL; /* a rank without rows never has */
    ASZ_TRY(asz_ranks_any(optics->commons.ranks, &has_hatch));
    for (int plane = 0; plane < planes && has_hatch; plane++)
        ASZ_TRY(pass_through(setting, hatch->own, images + plane * asz_setting_pixels(setting)));
    if (has_hatch)
        return ASZ_OK;
    return optics->commons.ranks != NULL ? pass_slabs(setting, planes, images, false)
                                         : asz_ranks_reduce(setting->team, ASZ_SUM_FLOATS, images,
                                                            planes * asz_setting_pixels(setting), 0);
}
