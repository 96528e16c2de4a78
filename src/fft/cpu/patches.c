#include "fft/cpu/patches.h"

#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"

enum { STEP_RUN = 256, SHORTEST_RUN = 8 };

static inline void copy_each(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                             int64_t count, size_t bytes) {
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, bytes);
}

static void copy(char *to, int64_t to_stride, const char *from, int64_t from_stride, int64_t count,
                 int bytes) {
    if (to_stride == bytes && from_stride == bytes)
        memcpy(to, from, (size_t)(count * bytes));
    else if (bytes == 4)
        copy_each(to, to_stride, from, from_stride, count, 4);
    else if (bytes == 8)
        copy_each(to, to_stride, from, from_stride, count, 8);
    else
        copy_each(to, to_stride, from, from_stride, count, 16);
}

/* `values` are `spacing` bytes apart, and are pairs if there is a step. */
static void move_values(const asz_port *port, asz_spot first, asz_spot stride, int64_t count, char *values,
                        int spacing) {
    if (!port->writing && (port->data == NULL || spacing > port->element_bytes))
        memset(values, 0, (size_t)(count * spacing));
    if (!port->writing && port->data != NULL)
        copy(values, spacing, port->data + first.byte, stride.byte, count, port->element_bytes);
    if (port->step != NULL)
        port->step->function(&(asz_fft_points){values, count, first.index, stride.index, first.batch,
                                               stride.batch, port->args});
    if (port->writing && port->data != NULL)
        copy(port->data + first.byte, stride.byte, values, spacing, count, port->element_bytes);
}

/* A step sees real numbers as pairs too. */
static void move_stepped_reals(const asz_port *port, asz_spot first, asz_spot stride, int64_t count,
                               char *packed) {
    _Alignas(ASZ_CACHE_LINE_BYTES) char pairs[STEP_RUN * sizeof(asz_complex128)];
    const int bytes = port->element_bytes, pair_bytes = 2 * bytes;
    if (port->writing) {
        memset(pairs, 0, (size_t)(count * pair_bytes));
        copy(pairs, pair_bytes, packed, bytes, count, bytes);
    }
    move_values(port, first, stride, count, pairs, pair_bytes);
    if (!port->writing)
        copy(packed, bytes, pairs, pair_bytes, count, bytes);
}

void asz_move_run(const asz_port *port, asz_spot first, asz_spot stride, int64_t count, char *packed) {
    for (; count > 0; count -= STEP_RUN, packed += (int64_t)STEP_RUN * port->element_bytes) {
        if (port->real && port->step != NULL)
            move_stepped_reals(port, first, stride, asz_min(count, STEP_RUN), packed);
        else
            move_values(port, first, stride, asz_min(count, STEP_RUN), packed, port->element_bytes);
        if (count > STEP_RUN)
            first = asz_spot_on(first, stride, STEP_RUN);
    }
}

/* Runs follow the array where it has an order, unless that would make them very short. */
static bool runs_along(const asz_patch *patch) {
    if (asz_min(patch->rows, patch->lanes) < SHORTEST_RUN)
        return patch->rows > patch->lanes;
    if (patch->row.byte != patch->lane.byte)
        return llabs(patch->row.byte) < llabs(patch->lane.byte);
    return patch->lane.index == 0 || patch->row.index < patch->lane.index;
}

static void move_stage(const asz_port *port, const asz_patch *patch, const asz_block *stage) {
    const asz_spot within = stage->along ? patch->row : patch->lane;
    const asz_spot between = stage->along ? patch->lane : patch->row;
    const int64_t count = stage->along ? patch->rows : patch->lanes;
    const int64_t runs = stage->along ? patch->lanes : patch->rows;
    for (int64_t run = 0; run < runs; run++)
        asz_move_run(port, asz_spot_on(patch->corner, between, run), within, count,
                     stage->data + run * count * port->element_bytes);
}

void asz_move_patch(const asz_port *port, const asz_patch *patch, const asz_tiles *tiles, char *stage) {
    const int64_t bytes = port->element_bytes;
    const bool paired = port->format == ASZ_PAIRED_LANES;
    const bool across = patch->lane.byte == bytes, along = patch->row.byte == bytes && !paired;
    asz_block block = {.rows = patch->rows,
                       .lanes = paired ? patch->lanes / 2 : patch->lanes,
                       .format = paired ? ASZ_COMPLEX_ELEMENTS : port->format};
    if (asz_port_is_plain(port) && (across || along)) {
        block.data = port->data + patch->corner.byte;
        block.along = !across;
        block.row_bytes = patch->row.byte;
        block.lane_bytes = patch->lane.byte;
        block.ahead = patch->ahead;
        asz_move_block(port, &block, tiles);
        return;
    }
    block.data = stage;
    block.along = !paired && runs_along(patch);
    block.row_bytes = patch->lanes * bytes;
    block.lane_bytes = patch->rows * bytes;
    if (!port->writing)
        move_stage(port, patch, &block);
    asz_move_block(port, &block, tiles);
    if (port->writing)
        move_stage(port, patch, &block);
}
