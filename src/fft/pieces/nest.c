#include "fft/pieces/nest.h"

#include <string.h>

#include "base/sizes.h"

void asz_nest_begin(asz_nest *nest) {
    *nest = (asz_nest){.elements = 1, .cut = -1, .loop_count = 1, .loops = {{.count = 1}}};
}

void asz_nest_add(asz_nest *nest, asz_nest_loop loop, bool cut) {
    if (loop.count == 1)
        return;
    asz_nest_loop *last = &nest->loops[nest->loop_count - 1];
    const asz_place beyond = asz_place_after((asz_place){0}, last->step, last->count);
    if (last->count == 1)
        last->step = loop.step;
    else if (nest->cut == nest->loop_count - 1 || memcmp(&beyond, &loop.step, sizeof beyond) != 0)
        last = &nest->loops[nest->loop_count++], *last = (asz_nest_loop){1, loop.step};
    if (cut)
        nest->cut = nest->loop_count - 1, nest->cut_unit = last->count;
    last->count *= loop.count;
    nest->elements *= loop.count;
}

static void advance(const asz_nest *nest, int64_t *at, int64_t count) {
    at[0] += count;
    for (int i = 0; i + 1 < nest->loop_count && at[i] == nest->loops[i].count; i++)
        at[i] = 0, at[i + 1]++;
}

void asz_piece_move(const asz_piece *piece, int64_t first, int64_t bytes, char *buffer) {
    const asz_nest *nest = piece->nest;
    const int64_t size = asz_view_bytes(piece->view), limit = piece->filled * nest->cut_unit;
    int64_t at[ASZ_MOST_DIMENSIONS] = {0};
    int64_t rest = first / size;
    for (int i = 0; i < nest->loop_count; rest /= nest->loops[i++].count)
        at[i] = rest % nest->loops[i].count;
    for (int64_t left = bytes / size; left > 0;) {
        const bool empty = nest->cut >= 0 && at[nest->cut] >= limit;
        const int64_t end = nest->cut == 0 && !empty ? limit : nest->loops[0].count;
        asz_strip strip = {piece->origin, nest->loops[0].step,
                           asz_min(asz_min(left, end - at[0]), ASZ_LONGEST_STRIP)};
        for (int i = 0; i < nest->loop_count; i++)
            strip.first = asz_place_after(strip.first, nest->loops[i].step, at[i]);
        if (!empty)
            asz_move(piece->view, piece->way, strip, buffer);
        else if (piece->way == ASZ_READ)
            memset(buffer, 0, (size_t)(strip.count * size));
        buffer += strip.count * size;
        left -= strip.count;
        advance(nest, at, strip.count);
    }
}
