#include "synthesis/mapper/traffic.h"

static asz_status pass_slabs(const asz_setting *setting, int planes, float *images, bool from_leader) {
    const int ranks = asz_ranks_count(setting->team), own = asz_ranks_own(setting->team);
    const int64_t width = setting->options.width, height = setting->options.height;
    asz_swap swap = {0};
    for (int rank = 1; rank < ranks; rank++) {
        const int64_t first = asz_image_first_row(height, ranks, rank);
        const int64_t bytes =
            (asz_image_first_row(height, ranks, rank + 1) - first) * width * (int64_t)sizeof *images;
        for (int plane = 0; plane < planes && bytes > 0 && (own == 0 || own == rank); plane++) {
            float *rows = images + (plane * height + first) * width;
            asz_swap_add(&swap, rank - own, (own == 0) == from_leader, rows, bytes);
        }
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

asz_status asz_collect_images(const asz_optics *optics, int planes, float *images) {
    const asz_setting *setting = optics->setting;
    return optics->commons.ranks != NULL ? pass_slabs(setting, planes, images, false)
                                         : asz_ranks_reduce(setting->team, ASZ_SUM_FLOATS, images,
                                                            planes * asz_setting_pixels(setting), 0);
}
