/* Lines that each have a lane to themselves. */
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "fft/cpu/lines.h"

enum { ROWS_AHEAD = 12, FAR_ROW_BYTES = 1024 };

typedef struct {
    const asz_lines_run *run;
    int64_t first, count;
    asz_spot starts[2];
    asz_tiles tiles;
    char *stage;
} group;

/* Line by line, since no one stride leads through them all. */
static void move_flattened(const group *lines, int which) {
    const asz_line_side *side = &lines->run->lines->sides[which];
    const asz_port *port = &lines->run->ports[which];
    const asz_block block = {.data = lines->stage,
                             .rows = side->count,
                             .lanes = lines->count,
                             .lane_bytes = side->count * port->element_bytes,
                             .format = port->format,
                             .along = true};
    if (port->writing)
        asz_move_block(port, &block, &lines->tiles);
    for (int64_t line = 0; line < lines->count;) {
        asz_spot starts[2];
        const int64_t left = asz_lines_locate(lines->run->lines, lines->first + line, starts);
        for (int64_t i = 0; i < left && line < lines->count; i++, line++)
            asz_move_run(port, asz_spot_on(starts[which], side->lane, i), side->axis, side->count,
                         block.data + line * block.lane_bytes);
    }
    if (!port->writing)
        asz_move_block(port, &block, &lines->tiles);
}

static void move_group(const group *lines, int which) {
    const asz_line_side *side = &lines->run->lines->sides[which];
    if (lines->run->lines->flattened) {
        move_flattened(lines, which);
        return;
    }
    const bool far = side->count > 2 * (int64_t)ROWS_AHEAD && llabs(side->axis.byte) >= FAR_ROW_BYTES;
    const asz_patch patch = {
        lines->starts[which], side->axis,
        side->lane,           side->count,
        lines->count,         far ? ROWS_AHEAD * side->axis.byte : lines->count * side->lane.byte};
    asz_move_patch(&lines->run->ports[which], &patch, &lines->tiles, lines->stage);
}

/* The real part of the transform of half the spectrum is half the line, if bin 0 is halved too. */
static void complete_half_spectra(const asz_lines *lines, char *points, int64_t tiles) {
    const asz_cpu_kernels *kernels = lines->fft->kernels;
    const int64_t point_bytes = asz_point_bytes(kernels), bins = lines->sides[ASZ_READING].count;
    for (; tiles > 0; tiles--, points += lines->pitch * point_bytes) {
        kernels->halve_reals(points, kernels->lanes);
        memset(points + bins * point_bytes, 0, (size_t)((lines->fft->transform.length - bins) * point_bytes));
    }
}

static void transform_group(const asz_lines *lines, char *points, int64_t tiles) {
    const asz_cpu_fft *fft = lines->fft;
    const asz_cpu_kernels *kernels = fft->kernels;
    const asz_mirror *mirror = &lines->mirror;
    const int64_t tile_bytes = lines->pitch * asz_point_bytes(kernels);
    char *work = points + tiles * tile_bytes;
    if (mirror->to_real && mirror->half > 0)
        kernels->mirror_tiles(mirror, &(asz_tiles){points, lines->pitch, lines->in_order}, tiles);
    else if (mirror->to_real)
        complete_half_spectra(lines, points, tiles);
    if (lines->pitch == fft->transform.length)
        kernels->transform(fft->down, points, tiles, work);
    else
        for (int64_t tile = 0; tile < tiles; tile++)
            kernels->transform(fft->down, points + tile * tile_bytes, 1, work);
    if (!mirror->to_real && mirror->half > 0)
        kernels->mirror_tiles(mirror, &(asz_tiles){points, lines->pitch, lines->place}, tiles);
}

void asz_run_short_lines(const asz_lines_run *run, int64_t first, int64_t end, char *scratch) {
    const asz_lines *lines = run->lines;
    group next = {.run = run,
                  .first = first,
                  .tiles = {scratch, lines->pitch, lines->place, lines->scale},
                  .stage = scratch + lines->tile_bytes};
    for (; next.first < end; next.first += next.count) {
        next.count = asz_min(lines->group, end - next.first);
        if (!lines->flattened)
            next.count = asz_min(next.count, asz_lines_locate(lines, next.first, next.starts));
        move_group(&next, ASZ_READING);
        transform_group(lines, scratch, asz_ceil_div(next.count, lines->fft->shape.lanes));
        move_group(&next, ASZ_WRITING);
    }
}
