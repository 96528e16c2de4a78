#include "fft/cpu/lines.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"

enum {
    GROUP_BYTES = 4 << 10,         /* of tiles; enough to make a group's calls cheap */
    WIDE_GROUP_BYTES = 1024 << 10, /* the most that tiles may take in order to read rows in long runs */
    RUN_BYTES = 256,               /* of a row, at which memory comes near its full speed */
    SHARED_LINE_BYTES = 512 << 10, /* from here on, idle threads gain more than the packed method does */
    CACHED_LINE_BYTES = 64 << 10,  /* a shorter line stays near while it is read one tile at a time */
};

static asz_spot stride_of(const asz_dimension *dimension, const asz_port *port) {
    return port->writing
               ? (asz_spot){dimension->to * port->element_bytes, dimension->store_index, dimension->batch}
               : (asz_spot){dimension->from * port->element_bytes, dimension->load_index, dimension->batch};
}

int64_t asz_lines_locate(const asz_lines *lines, int64_t line, asz_spot starts[2]) {
    const asz_sweep *sweep = &lines->sweep;
    starts[ASZ_READING] = starts[ASZ_WRITING] = (asz_spot){0};
    int64_t left = sweep->loops[0].count;
    for (int i = 0; line > 0; i++) {
        const asz_dimension *loop = &sweep->loops[i];
        const int64_t outer = line < loop->count ? 0 : line / loop->count, place = line - outer * loop->count;
        for (int side = 0; side < 2; side++)
            starts[side] = asz_spot_on(starts[side], stride_of(loop, &lines->sides[side].port), place);
        left -= i == 0 ? place : 0;
        line = outer;
    }
    return left;
}

static asz_line_side side_of(const asz_sweep *sweep, const asz_cpu_kernels *kernels, bool writing) {
    const int64_t length = sweep->transform.length;
    const bool real = sweep->sides == (writing ? ASZ_COMPLEX_TO_REAL : ASZ_REAL_TO_COMPLEX);
    asz_line_side side = {.port = {.step = writing ? sweep->store : sweep->load,
                                   .element_bytes = asz_complex_bytes(kernels->precision) / (real ? 2 : 1),
                                   .real = real,
                                   .writing = writing,
                                   .format = real ? ASZ_REAL_ELEMENTS : ASZ_COMPLEX_ELEMENTS,
                                   .kernels = kernels},
                          .count = (writing ? asz_output_count : asz_input_count)(sweep->sides, length)};
    side.axis = stride_of(&sweep->axis, &side.port);
    side.lane = stride_of(&sweep->loops[0], &side.port);
    if (sweep->loop_count > 1)
        side.turn = stride_of(&sweep->loops[1], &side.port);
    if (side.count == 1 && (writing ? sweep->to : sweep->from) != ASZ_NO_ARRAY)
        side.axis.byte = side.port.element_bytes;
    side.contiguous = side.axis.byte == side.port.element_bytes;
    side.direct = side.contiguous && side.port.step == NULL;
    return side;
}

/* Lines are nearer to each other than their own elements are. */
static bool is_columns(const asz_line_side *side) {
    return side->lane.byte != 0 && llabs(side->lane.byte) < llabs(side->axis.byte);
}

static bool has_columns(const asz_lines *lines) {
    return is_columns(&lines->sides[ASZ_READING]) || is_columns(&lines->sides[ASZ_WRITING]);
}

/* -i w^k from real, and i w^k to it. */
static asz_root mirror_twiddle(const asz_lines *lines, const asz_root_table *roots, int64_t k) {
    const asz_root root = asz_root_from(roots, (uint64_t)k);
    return lines->mirror.to_real ? (asz_root){-root.im, root.re} : (asz_root){root.im, -root.re};
}

static asz_status make_mirror(asz_lines *lines) {
    const asz_cpu_kernels *kernels = lines->tables.kernels;
    const asz_transform *transform = &lines->sweep.transform;
    const int lanes = asz_lines_are_short(lines) ? 1 : kernels->lanes;
    const int64_t pairs = lines->mirror.half / 2, runs = asz_mirror_runs(&lines->mirror);
    const int64_t fine = asz_round_up(lanes == 1 ? pairs : asz_min(pairs, ASZ_MIRROR_RUN), lanes);
    asz_root_table roots;
    ASZ_TRY(
        asz_tables_take_roots(&lines->tables, fine + 1, 1, transform->length, transform->inverse, &roots));
    void *data = asz_tables_take(&lines->tables, (fine + runs) * asz_complex_bytes(kernels->precision));
    if (data == NULL)
        return ASZ_NO_MEMORY;
    const asz_points points = {data, lanes, kernels->precision};
    for (int lane = 0; lane < lanes; lane++)
        for (int64_t point = 0, k = 1 + asz_mixed_lane_of(points, lane); k <= fine; point++, k += lanes)
            asz_points_set(points, point, lane, mirror_twiddle(lines, &roots, k));
    for (int64_t run = 0; run < runs; run++)
        asz_points_set((asz_points){data, 1, kernels->precision}, fine + run, 0,
                       asz_directed_root(run * ASZ_MIRROR_RUN, transform->length, transform->inverse));
    lines->mirror.fine = data;
    lines->mirror.coarse = (char *)data + fine * asz_complex_bytes(kernels->precision);
    return ASZ_OK;
}

/* The mirror's last bin lies just after the transform's. */
static asz_status make_mirror_places(asz_lines *lines) {
    const int64_t half = lines->mirror.half;
    int32_t *place = asz_tables_take(&lines->tables, 2 * (half + 1) * (int64_t)sizeof *place);
    if (place == NULL)
        return ASZ_NO_MEMORY;
    int32_t *in_order = place + half + 1;
    for (int32_t k = 0; k <= half; k++) {
        place[k] = k < half ? lines->place[k] : k;
        in_order[k] = k;
    }
    lines->place = place;
    lines->in_order = in_order;
    return ASZ_OK;
}

static int64_t stage_bytes_for(const asz_lines *lines, int64_t points) {
    return points * asz_point_bytes(lines->tables.kernels);
}

static void lay_out_short_lines(asz_lines *lines, int threads) {
    const asz_cpu_fft *fft = lines->fft;
    const int64_t lanes = fft->shape.lanes, point_bytes = asz_point_bytes(fft->kernels);
    const int64_t length = fft->transform.length, run = lines->sweep.loops[0].count;
    /* An odd pitch keeps the points of one row in different cache sets. */
    lines->pitch = lines->mirror.half > 0 ? length + 1 : length > ASZ_LARGEST_BUTTERFLY ? length | 1 : length;
    const int64_t tile_bytes = lines->pitch * point_bytes;
    const int64_t room = lines->tables.budget->limit / 8 / threads;
    int64_t tiles = GROUP_BYTES / tile_bytes;
    if (has_columns(lines))
        tiles =
            asz_max(tiles, asz_min(RUN_BYTES / point_bytes, asz_min(room, WIDE_GROUP_BYTES) / tile_bytes));
    /* Short lines are gathered only where they would never fill a tile, since that is most of their cost. */
    const double filled = (double)run / (double)asz_round_up(run, lanes);
    const bool idle = length > ASZ_LARGEST_BUTTERFLY ? filled < 0.7 : run < lanes;
    lines->flattened = lines->sweep.loop_count > 1 && idle;
    if (lines->flattened)
        tiles = asz_min(tiles, ASZ_MOST_FLATTENED / lanes);
    if (threads > 1)
        tiles = asz_min(tiles, lines->sweep.lines / lanes / threads / 2);
    tiles = asz_clamp(tiles, 1, asz_ceil_div(lines->flattened ? lines->sweep.lines : run, lanes));
    lines->group = tiles * lanes;
    lines->tile_bytes = tiles * tile_bytes + fft->down->work_points * point_bytes;
    for (int i = 0; i < 2; i++) {
        const asz_line_side *side = &lines->sides[i];
        const bool packed = side->contiguous || side->lane.byte == side->port.element_bytes;
        if (lines->flattened || !packed || side->port.step != NULL)
            lines->stage_bytes = stage_bytes_for(lines, tiles * lines->pitch);
    }
}

static void lay_out_packed_lines(asz_lines *lines) {
    const asz_cpu_fft *fft = lines->fft;
    lines->group = 1;
    lines->tile_bytes = asz_cpu_fft_scratch_bytes(fft, 1);
    if (!lines->sides[ASZ_READING].direct || !lines->sides[ASZ_WRITING].direct)
        lines->stage_bytes = stage_bytes_for(lines, fft->strips * fft->strip_pitch);
}

static void lay_out_long_lines(asz_lines *lines) {
    const asz_cpu_fft *fft = lines->fft;
    const asz_line_side *input = &lines->sides[ASZ_READING], *output = &lines->sides[ASZ_WRITING];
    lines->group = 1;
    if (!input->direct || !output->direct)
        lines->stage_bytes = stage_bytes_for(lines, fft->width * asz_max(fft->down->length, fft->shape.rows));
    const bool room = lines->mirror.to_real ? input->direct && output->contiguous : output->direct;
    const int64_t mirrored = lines->mirror.half > 0 && !room ? lines->mirror.half + 1 : 0;
    const int64_t bins = fft->real ? fft->shape.rows * fft->shape.columns : mirrored;
    lines->buffer_bytes =
        asz_round_up(bins * asz_complex_bytes(fft->transform.precision), ASZ_CACHE_LINE_BYTES);
}

static asz_cpu_fft_request request_for(const asz_lines *lines, int threads) {
    const asz_sweep *sweep = &lines->sweep;
    const asz_cpu_kernels *kernels = lines->tables.kernels;
    asz_cpu_fft_request request = {.transform = sweep->transform,
                                   .kernels = kernels,
                                   .streams = 1,
                                   .batch = asz_ceil_div(sweep->lines, threads),
                                   .plain = true,
                                   .real = sweep->sides != ASZ_COMPLEX_TO_COMPLEX && lines->mirror.half == 0};
    if (lines->mirror.half > 0)
        request.transform.length = lines->mirror.half;
    const int64_t bytes = request.transform.length * asz_complex_bytes(kernels->precision);
    request.shared = 2 * sweep->lines <= threads && bytes >= SHARED_LINE_BYTES;
    for (int i = 0; i < 2; i++)
        request.scattered_sides += is_columns(&lines->sides[i]);
    const bool direct = lines->sides[ASZ_READING].direct && lines->sides[ASZ_WRITING].direct;
    if (!direct || bytes > CACHED_LINE_BYTES)
        request.width = (int)(RUN_BYTES / asz_point_bytes(kernels));
    return request;
}

asz_status asz_lines_open(asz_lines *lines, const asz_cpu_kernels *kernels, int threads, asz_budget *budget) {
    const asz_sweep *sweep = &lines->sweep;
    const bool real = sweep->sides != ASZ_COMPLEX_TO_COMPLEX, to_real = sweep->sides == ASZ_COMPLEX_TO_REAL;
    const bool mirrored = real && sweep->transform.length % 2 == 0;
    lines->tables = (asz_tables){.kernels = kernels, .budget = budget};
    lines->mirror = (asz_mirror){.half = mirrored ? sweep->transform.length / 2 : 0, .to_real = to_real};
    for (int side = 0; side < 2; side++)
        lines->sides[side] = side_of(sweep, kernels, side == ASZ_WRITING);

    const asz_cpu_fft_request request = request_for(lines, threads);
    ASZ_TRY(asz_cpu_fft_open(&request, budget, &lines->fft));
    /* The mirror doubles what it makes from real. */
    lines->scale = sweep->scale * (mirrored && !to_real ? 0.5 : asz_lines_omit_conjugates(lines) ? 2 : 1);
    lines->place = lines->fft->shape.place;
    const bool is_short = asz_lines_are_short(lines);
    if (is_short)
        lay_out_short_lines(lines, threads);
    else if (!asz_lines_are_long(lines))
        lay_out_packed_lines(lines);
    else
        lay_out_long_lines(lines);
    if (!mirrored)
        return ASZ_OK;
    lines->sides[to_real].port.format = is_short ? ASZ_PAIRED_ROWS : ASZ_PAIRED_LANES;
    ASZ_TRY(make_mirror(lines));
    return is_short ? make_mirror_places(lines) : ASZ_OK;
}

void asz_lines_close(asz_lines *lines) {
    asz_cpu_fft_close(lines->fft);
    asz_tables_free(&lines->tables);
}

int64_t asz_lines_scratch_bytes(const asz_lines *lines, int workers) {
    if (!asz_lines_are_long(lines))
        return lines->tile_bytes + lines->stage_bytes;
    return asz_cpu_fft_scratch_bytes(lines->fft, workers) + workers * lines->stage_bytes +
           lines->buffer_bytes;
}
