/* Compiled once for each instruction set and precision. */
#include "image/cpu/planes_kernels.h"

#include "image/cpu/planes_pixels.h"

enum { STRIPS_AHEAD = 4, TILE_VECTORS = ASZ_TILE_SIDE / ASZ_LANES };

static void transform(const asz_plane_job *job, int axis, asz_complex *line) {
    const asz_lane_plan *fft = job->axes[axis].fft;
    job->engine->transform(fft, line, 1, line + fft->length);
}

static void clear(asz_complex *points, int64_t count) {
    memset(points, 0, (size_t)count * sizeof *points);
}

/* Between the band's tiles and the line. */
static void move_tiles(const asz_plane_job *job, int64_t item, asz_complex *line) {
    const asz_image_plan *plan = job->plan;
    const int64_t band = job->layer->first_band + item / TILE_VECTORS;
    const int64_t places = plan->method.grid[ASZ_Y] / ASZ_TILE_SIDE, tile_bytes = asz_image_tile_bytes(plan);
    const int64_t column_bytes = 2 * sizeof(asz_scalar) * ASZ_TILE_SIDE;
    const int32_t *tile_at = job->tiling->tile_at + band * places;
    char *first = job->tiles + job->tiling->bands[band].first_tile * tile_bytes +
                  item % TILE_VECTORS * ASZ_LANES * column_bytes;
    asz_block block = {.rows = ASZ_TILE_SIDE,
                       .lanes = ASZ_LANES,
                       .lane_bytes = column_bytes,
                       .ahead = tile_bytes,
                       .along = true};
    for (int64_t place = 0; place < places; place++) {
        const int64_t y = place * ASZ_TILE_SIDE;
        if (tile_at[place] < 0) {
            clear(line + y, job->toward_sky ? ASZ_TILE_SIDE : 0);
            continue;
        }
        block.data = first + tile_at[place] * tile_bytes;
        if (job->toward_sky)
            job->engine->read(&block, &(asz_tiles){.points = line + y});
        else
            job->engine->write(
                &block, &(asz_tiles){.points = line, .place = job->axes[ASZ_Y].fft->place + y, .scale = 1});
    }
}

/* Into the half-transformed plane. */
ASZ_INLINE void keep(bool streams, asz_complex *to, asz_complex z) {
    if (streams) {
        asz_stream(&to->re, z.re);
        asz_stream(&to->im, z.im);
    } else {
        set(to, z);
    }
}

/* Transposes a square of points. Null places are in order. */
ASZ_INLINE void turn_square(const asz_complex *from, const int32_t *from_places, asz_complex *to,
                            const int32_t *to_places) {
    asz_real parts[ASZ_LANES];
    ASZ_UNROLL
    for (int part = 0; part < 2; part++) {
        ASZ_UNROLL
        for (int i = 0; i < ASZ_LANES; i++) {
            const asz_complex *point = &from[from_places != NULL ? from_places[i] : i];
            parts[i] = part == 0 ? point->re : point->im;
        }
        asz_transpose(parts);
        ASZ_UNROLL
        for (int i = 0; i < ASZ_LANES; i++) {
            asz_complex *point = &to[to_places != NULL ? to_places[i] : i];
            *(part == 0 ? &point->re : &point->im) = parts[i];
        }
    }
}

ASZ_INLINE void prefetch_square(const asz_complex *near, int64_t points_on) {
    ASZ_UNROLL
    for (int offset = 0; offset < ASZ_LANES * (int)sizeof *near; offset += ASZ_CACHE_LINE_BYTES)
        asz_prefetch(near, points_on * (int64_t)sizeof *near + offset);
}

/* Of a line toward the grid, what lies between the image's two halves. */
static void clear_padding(const asz_plane_job *job, int axis, asz_complex *line) {
    const int64_t size = job->plan->problem.size[axis];
    clear(line + (size - size / 2), job->plan->method.grid[axis] - size);
}

static void along_y(const asz_plane_job *job, int64_t item, void *scratch) {
    asz_complex *line = scratch, *square = (asz_complex *)job->half + (item - job->first_item) * ASZ_LANES;
    const asz_plane_axis axis = job->axes[ASZ_Y];
    const int64_t pitch = job->half_pitch;
    const bool streams = job->streams;
    if (job->toward_sky) {
        move_tiles(job, item, line);
        transform(job, ASZ_Y, line);
        for (int64_t strip = 0; strip < job->strips; strip++, square += pitch) {
            asz_complex turned[ASZ_LANES];
            turn_square(line, axis.after + strip * ASZ_LANES, turned, NULL);
            ASZ_UNROLL
            for (int i = 0; i < ASZ_LANES; i++)
                keep(streams, &square[i], turned[i]);
        }
    } else {
        for (int64_t strip = 0; strip < job->strips; strip++, square += pitch) {
            prefetch_square(square, STRIPS_AHEAD * pitch);
            turn_square(square, NULL, line, axis.before + strip * ASZ_LANES);
        }
        clear_padding(job, ASZ_Y, line);
        transform(job, ASZ_Y, line);
        move_tiles(job, item, line);
    }
    asz_finish_streaming();
}

static const asz_band *bands_of(const asz_plane_job *job) {
    return job->tiling->bands + job->layer->first_band;
}

static void spread_strip(const asz_plane_job *job, const asz_complex *strip, asz_complex *line) {
    int64_t done = 0;
    for (int64_t band = 0; band < job->layer->bands; band++, strip += ASZ_TILE_SIDE) {
        const int64_t x = (int64_t)bands_of(job)[band].place * ASZ_TILE_SIDE;
        clear(line + done, x - done);
        for (int i = 0; i < ASZ_TILE_SIDE; i++)
            set(&line[x + i], strip[i]);
        done = x + ASZ_TILE_SIDE;
    }
    clear(line + done, job->plan->method.grid[ASZ_X] - done);
}

static void collect_strip(const asz_plane_job *job, const asz_complex *line, asz_complex *strip) {
    for (int64_t band = 0; band < job->layer->bands; band++, strip += ASZ_TILE_SIDE) {
        const int32_t *place =
            job->axes[ASZ_X].fft->place + (int64_t)bands_of(job)[band].place * ASZ_TILE_SIDE;
        for (int i = 0; i < ASZ_TILE_SIDE; i++)
            keep(job->streams, &strip[i], line[place[i]]);
    }
}

/* The transform of this line has twice the real part of each strip's, as its real and imaginary part. A last
 * strip that is alone is its own partner. */
static void spread_pair(const asz_plane_job *job, const asz_complex *first, const asz_complex *second,
                        asz_complex *line) {
    const int64_t length = job->plan->method.grid[ASZ_X];
    clear(line, length);
    for (int64_t band = 0; band < job->layer->bands; band++) {
        int64_t x = (int64_t)bands_of(job)[band].place * ASZ_TILE_SIDE;
        for (int i = 0; i < ASZ_TILE_SIDE; i++, x++, first++, second++) {
            const asz_complex a = *first, b = asz_times_minus_i(*second);
            asz_complex *opposite = &line[x == 0 ? 0 : length - x];
            set(&line[x], asz_add(line[x], asz_sub(a, b)));
            set(opposite, asz_add(*opposite, asz_conj(asz_add(a, b))));
        }
    }
}

static void collect_pair(const asz_plane_job *job, const asz_complex *line, asz_complex *first,
                         asz_complex *second) {
    const asz_lane_plan *fft = job->axes[ASZ_X].fft;
    for (int64_t band = 0; band < job->layer->bands; band++) {
        int64_t x = (int64_t)bands_of(job)[band].place * ASZ_TILE_SIDE;
        for (int i = 0; i < ASZ_TILE_SIDE; i++, x++, first++, second++) {
            const asz_complex a = line[fft->place[x]];
            const asz_complex b = asz_conj(line[fft->place[x == 0 ? 0 : fft->length - x]]);
            if (second != first)
                keep(job->streams, second, asz_times_minus_i(asz_sub(a, b)));
            keep(job->streams, first, asz_add(a, b));
        }
    }
}

static void along_x(const asz_plane_job *job, int64_t item, void *scratch) {
    const int64_t strip = job->paired ? 2 * item : item;
    const int strips = job->paired && strip + 1 < job->strips ? 2 : 1;
    const int64_t held = strip - (job->paired ? 2 : 1) * job->first_item;
    asz_complex *line = scratch, *first = (asz_complex *)job->half + held * job->half_pitch;
    asz_complex *last = first + (strips - 1) * job->half_pitch;
    if (job->toward_sky) {
        if (job->paired)
            spread_pair(job, first, last, line);
        else
            spread_strip(job, first, line);
        transform(job, ASZ_X, line);
    }
    for (int i = 0; i < strips; i++)
        move_strip(job, strip + i, i == 1, line);
    if (!job->toward_sky) {
        clear_padding(job, ASZ_X, line);
        transform(job, ASZ_X, line);
        if (job->paired)
            collect_pair(job, line, first, last);
        else
            collect_strip(job, line, first);
        asz_finish_streaming();
    }
}

const asz_plane_kernels ASZ_VARIANT_NAME(asz_plane_kernels) = {along_y, along_x};
