/* Lines that each have a lane to themselves. */
#include <stdlib.h>

#include "base/sizes.h"
#include "fft/cpu/lines.h"

enum { ROWS_AHEAD = 12, FAR_ROW_BYTES = 1024 };

typedef struct {
    const asz_lines_run *run;
    int64_t first, count;
    asz_spot starts[2];
    asz_spot (*each_start)[ASZ_MOST_FLATTENED]; /* instead, if the group is flattened */
    asz_tiles tiles;
    char *stage;
} group;

/* Counts through the two inner loops, and divides only to get past them. */
static void locate_each(const asz_lines *lines, int64_t first, int64_t count,
                        asz_spot starts[2][ASZ_MOST_FLATTENED]) {
    const int64_t inner = lines->sweep.loops[0].count, outer = lines->sweep.loops[1].count;
    for (int64_t done = 0; done < count;) {
        asz_spot corners[2];
        const int64_t from = inner - asz_lines_locate(lines, first + done, corners);
        const int64_t end = asz_min(count, done + inner * outer - (first + done) % (inner * outer));
        for (int side = 0; side < 2; side++) {
            const asz_spot lane = lines->sides[side].lane;
            const asz_spot back = asz_spot_on(lines->sides[side].turn, lane, -inner);
            asz_spot at = corners[side];
            for (int64_t line = done, place = from; line < end; line++) {
                starts[side][line] = at;
                at = asz_spot_on(at, lane, 1);
                if (++place == inner) {
                    place = 0;
                    at = asz_spot_on(at, back, 1);
                }
            }
        }
        done = end;
    }
}

static void move_group(const group *lines, int which) {
    const asz_line_side *side = &lines->run->lines->sides[which];
    if (lines->run->lines->flattened) {
        asz_move_lines(&lines->run->ports[which],
                       &(asz_patch){.row = side->axis, .rows = side->count, .lanes = lines->count},
                       lines->each_start[which], &lines->tiles, lines->stage);
        return;
    }
    const bool far = side->count > 2 * (int64_t)ROWS_AHEAD && llabs(side->axis.byte) >= FAR_ROW_BYTES;
    const asz_patch patch = {
        lines->starts[which], side->axis,
        side->lane,           side->count,
        lines->count,         far ? ROWS_AHEAD * side->axis.byte : lines->count * side->lane.byte};
    asz_move_patch(&lines->run->ports[which], &patch, &lines->tiles, lines->stage);
}

static void transform_tile(const asz_lines *lines, char *points, char *work) {
    const asz_cpu_fft *fft = lines->fft;
    if (fft->real && lines->mirror.to_real)
        fft->kernels->spread_bins(points, fft->transform.length);
    if (fft->real)
        fft->kernels->transform_reals(fft->down, points, lines->mirror.to_real, work);
    else
        fft->kernels->transform(fft->down, points, 1, work);
}

static void transform_group(const asz_lines *lines, char *points, int64_t tiles) {
    const asz_cpu_fft *fft = lines->fft;
    const asz_cpu_kernels *kernels = fft->kernels;
    const asz_mirror *mirror = &lines->mirror;
    const int64_t tile_bytes = lines->pitch * asz_point_bytes(kernels);
    char *work = points + tiles * tile_bytes;
    if (mirror->to_real && mirror->half > 0)
        kernels->mirror_tiles(mirror, &(asz_tiles){points, lines->pitch, lines->in_order}, tiles);
    if (lines->pitch == fft->transform.length && !fft->real)
        kernels->transform(fft->down, points, tiles, work);
    else
        for (int64_t tile = 0; tile < tiles; tile++)
            transform_tile(lines, points + tile * tile_bytes, work);
    if (!mirror->to_real && mirror->half > 0)
        kernels->mirror_tiles(mirror, &(asz_tiles){points, lines->pitch, lines->place}, tiles);
}

void asz_run_short_lines(const asz_lines_run *run, int64_t first, int64_t end, char *scratch) {
    const asz_lines *lines = run->lines;
    asz_spot each_start[2][ASZ_MOST_FLATTENED];
    group next = {.run = run,
                  .each_start = each_start,
                  .first = first,
                  .tiles = {scratch, lines->pitch, lines->place, lines->scale},
                  .stage = scratch + lines->tile_bytes};
    for (; next.first < end; next.first += next.count) {
        next.count = asz_min(lines->group, end - next.first);
        if (lines->flattened)
            locate_each(lines, next.first, next.count, each_start);
        else
            next.count = asz_min(next.count, asz_lines_locate(lines, next.first, next.starts));
        move_group(&next, ASZ_READING);
        transform_group(lines, scratch, asz_ceil_div(next.count, lines->fft->shape.lanes));
        move_group(&next, ASZ_WRITING);
    }
}
