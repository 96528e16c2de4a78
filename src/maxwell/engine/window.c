#include "maxwell/engine/window.h"

#include "base/sizes.h"

asz_mx_window asz_mx_window_around(const asz_mx_axis *axis, asz_mx_planes core, int margin) {
    const bool is_whole = core.end - core.first == axis->points;
    return (asz_mx_window){core, is_whole ? 0 : margin, axis->points,
                           !is_whole && axis->boundary == ASZ_MX_PERIODIC};
}

static asz_mx_planes clip(int first, int end, int low, int high) {
    const int start = (int)asz_clamp(first, low, high);
    return (asz_mx_planes){start, (int)asz_clamp(end, start, high)};
}

asz_mx_planes asz_mx_window_piece(const asz_mx_window *window, int piece, int reach) {
    if (piece > 0 && !window->wraps)
        return (asz_mx_planes){0, 0};
    const int periods = (window->wraps && window->core.first < window->margin) - piece;
    const int moved = periods * window->points, width = (int)asz_min(reach, window->margin);
    return clip(window->core.first - width + moved, window->core.end + width + moved, 0, window->points);
}

asz_mx_planes asz_mx_window_share(const asz_mx_window *window, int piece, asz_mx_box box) {
    const asz_mx_planes held = asz_mx_window_piece(window, piece, window->margin);
    return clip(held.first, held.end, box.first[2], box.first[2] + asz_mx_side(box, 2));
}

int asz_mx_window_shift(const asz_mx_window *window, int piece, asz_mx_box box) {
    const asz_mx_planes earlier = asz_mx_window_share(window, 0, box);
    return piece == 0 ? -earlier.first
                      : earlier.end - earlier.first - asz_mx_window_share(window, piece, box).first;
}

asz_mx_box asz_mx_window_box(const asz_mx_window *window, int piece, asz_mx_box box) {
    const asz_mx_planes planes = asz_mx_window_share(window, piece, box);
    box.first[2] = planes.first;
    box.end[2] = planes.end;
    return box;
}

int asz_mx_window_count(const asz_mx_window *window, asz_mx_box box) {
    return asz_mx_side(asz_mx_window_box(window, 0, box), 2) +
           asz_mx_side(asz_mx_window_box(window, 1, box), 2);
}

int asz_mx_window_plane(const asz_mx_window *window, asz_mx_box box, int place) {
    return place -
           asz_mx_window_shift(window, place >= asz_mx_side(asz_mx_window_box(window, 0, box), 2), box);
}

int asz_mx_window_place(const asz_mx_window *window, asz_mx_box box, int z) {
    for (int piece = 0; piece < ASZ_MX_PIECES; piece++) {
        const asz_mx_planes held = asz_mx_window_share(window, piece, box);
        if (z >= held.first && z < held.end)
            return z + asz_mx_window_shift(window, piece, box);
    }
    return -1;
}
