#include "fft/cpu/patches.h"

#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"

enum { STEP_RUN = 256, SHORTEST_RUN = 8, WORTH_A_CALL = 32 };

static inline void copy_each(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                             int64_t count, size_t bytes) {
#pragma GCC unroll 4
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
    if (patch->rows < WORTH_A_CALL || patch->lanes < SHORTEST_RUN)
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
    const int bytes = port->element_bytes;
    const int64_t span = count * within.byte;
    const bool dense = port->data != NULL && !stage->along && span > 0 && within.byte < ASZ_CACHE_LINE_BYTES;
    for (int64_t run = 0; run < runs; run++) {
        const asz_spot first = asz_spot_on(patch->corner, between, run);
        for (int64_t offset = 0; dense && offset < span; offset += ASZ_CACHE_LINE_BYTES)
            __builtin_prefetch((char *)((intptr_t)port->data + first.byte + patch->ahead + offset), 0, 2);
        char *packed = stage->data + run * count * bytes;
        if (!asz_port_is_plain(port))
            asz_move_run(port, first, within, count, packed);
        else if (port->writing)
            copy(port->data + first.byte, within.byte, packed, bytes, count, bytes);
        else
            copy(packed, bytes, port->data + first.byte, within.byte, count, bytes);
    }
}

static inline void copy_rows(const asz_port *port, const asz_patch *patch, const asz_spot *starts,
                             char *stage, size_t bytes) {
    const int64_t rows = patch->rows, lanes = patch->lanes;
    const bool writing = port->writing;
    for (int64_t row = 0; row < rows; row++, stage += lanes * (int64_t)bytes) {
        char *data = port->data + row * patch->row.byte;
        if (writing)
#pragma GCC unroll 4
            for (int64_t lane = 0; lane < lanes; lane++)
                memcpy(data + starts[lane].byte, stage + lane * (int64_t)bytes, bytes);
        else
#pragma GCC unroll 4
            for (int64_t lane = 0; lane < lanes; lane++)
                memcpy(stage + lane * (int64_t)bytes, data + starts[lane].byte, bytes);
    }
}

static void move_staged_lines(const asz_port *port, const asz_patch *patch, const asz_spot *starts,
                              const asz_block *stage) {
    if (stage->along)
        for (int64_t lane = 0; lane < patch->lanes; lane++)
            asz_move_run(port, starts[lane], patch->row, patch->rows, stage->data + lane * stage->lane_bytes);
    else if (port->element_bytes == 4)
        copy_rows(port, patch, starts, stage->data, 4);
    else if (port->element_bytes == 8)
        copy_rows(port, patch, starts, stage->data, 8);
    else
        copy_rows(port, patch, starts, stage->data, 16);
}

void asz_move_lines(const asz_port *port, const asz_patch *patch, const asz_spot *starts,
                    const asz_tiles *tiles, char *stage) {
    const int64_t bytes = port->element_bytes;
    const bool long_runs = patch->row.byte == bytes && patch->rows >= WORTH_A_CALL;
    asz_block block = {.rows = patch->rows,
                       .lanes = patch->lanes,
                       .row_bytes = patch->lanes * bytes,
                       .lane_bytes = patch->rows * bytes,
                       .format = port->format,
                       .along = long_runs || !asz_port_is_plain(port)};
    block.data = stage;
    if (!port->writing)
        move_staged_lines(port, patch, starts, &block);
    asz_move_block(port, &block, tiles);
    if (port->writing)
        move_staged_lines(port, patch, starts, &block);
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
