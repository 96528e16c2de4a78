/* Moving blocks of arrays into tiles and out of them. Part of kernels.c. */
#ifndef ASZ_FFT_CPU_MOVES_H
#define ASZ_FFT_CPU_MOVES_H

#include "dialect/partial.h"
#include "fft/cpu/passes.h"

ASZ_INLINE int64_t element_bytes(asz_format format) {
    return (format == ASZ_COMPLEX_ELEMENTS ? 2 : 1) * (int64_t)sizeof(asz_scalar);
}

/* A line is a run of scalars, each of which has a vector in the tile. */
ASZ_INLINE void keep_scalar(asz_real *tile, int64_t scalar, asz_real value, asz_format format) {
    if (format == ASZ_REAL_ELEMENTS)
        put((asz_complex *)tile + scalar, asz_make(value, asz_splat(0)));
    else
        tile[scalar] = value;
}

/* Scalar `first + i`, where `first` is even unless each point has only one. */
ASZ_INLINE asz_real scalar_of(const asz_complex *tile, const int32_t *place, int64_t first, int i,
                              asz_format format) {
    if (format == ASZ_REAL_ELEMENTS)
        return tile[place[first + i]].re;
    const asz_complex *point = &tile[place[(first >> 1) + i / 2]];
    return i % 2 == 0 ? point->re : point->im;
}

ASZ_INLINE void prefetch_run(const char *near, int64_t ahead, int64_t bytes) {
    ASZ_UNROLL
    for (int64_t offset = 0; offset < bytes; offset += ASZ_CACHE_LINE_BYTES)
        asz_prefetch_for_later(near, ahead + offset);
}

/* `count` neighbouring elements of a row, or a vector's worth if there are more. */
ASZ_INLINE void read_row(const char *from, int64_t count, asz_complex *tile, int64_t row, asz_format format) {
    if (format == ASZ_COMPLEX_ELEMENTS)
        put(&tile[row], count >= ASZ_LANES ? asz_load_pairs(from) : asz_load_first_pairs(from, (int)count));
    else
        keep_scalar(&tile->re, row, count >= ASZ_LANES ? asz_load(from) : asz_load_first(from, (int)count),
                    format);
}

ASZ_INLINE void write_row(char *to, int64_t count, const asz_complex *point, int64_t row, asz_real scale,
                          asz_format format) {
    const asz_complex z = asz_scale(scale, asz_make(point->re, point->im));
    const asz_real part = format == ASZ_PAIRED_ROWS && row % 2 == 1 ? z.im : z.re;
    if (format == ASZ_COMPLEX_ELEMENTS && count >= ASZ_LANES)
        asz_store_pairs(to, z);
    else if (format == ASZ_COMPLEX_ELEMENTS)
        asz_store_first_pairs(to, z, (int)count);
    else
        asz_store_first((asz_scalar *)to, part, count);
}

/* Lanes are neighbours in memory. Each row goes to all tiles at once, which uses its cache lines whole. */
ASZ_INLINE void move_across(asz_block block, asz_tiles tiles, asz_format format, bool writing) {
    const asz_real scale = asz_constant(tiles.scale);
    const int64_t bytes = ASZ_LANES * element_bytes(format);
    for (int64_t row = 0; row < block.rows; row++) {
        char *at = block.data + row * block.row_bytes;
        asz_complex *tile = tiles.points;
        if (writing)
            tile += tiles.place[format == ASZ_PAIRED_ROWS ? row >> 1 : row];
        int64_t left = block.lanes;
        for (; left >= ASZ_LANES; left -= ASZ_LANES, at += bytes, tile += tiles.pitch) {
            prefetch_run(at, block.ahead, bytes);
            if (writing)
                write_row(at, ASZ_LANES, tile, row, scale, format);
            else
                read_row(at, ASZ_LANES, tile, row, format);
        }
        asz_prefetch_for_later(at, block.ahead);
        if (left > 0 && writing)
            write_row(at, left, tile, row, scale, format);
        else if (left > 0)
            read_row(at, left, tile, row, format);
    }
}

/* ASZ_GROUP scalars of every lane's line, from scalar `first` on. */
ASZ_INLINE void read_square(const char *lines, const int64_t *offsets, int64_t first, asz_complex *tile,
                            asz_format format) {
    asz_real values[ASZ_GROUP];
    ASZ_UNROLL
    for (int i = 0; i < ASZ_GROUP; i++)
        values[i] = asz_load_groups(lines + first * (int64_t)sizeof(asz_scalar), offsets + i, ASZ_GROUP);
    asz_transpose_groups(values, ASZ_GROUP);
    ASZ_UNROLL
    for (int i = 0; i < ASZ_GROUP; i++)
        keep_scalar(&tile->re, first + i, values[i], format);
}

/* Spare lanes have the offset of the last line, whose own lane is stored after them. */
ASZ_INLINE void write_square(char *lines, const int64_t *offsets, int64_t first, const asz_complex *tile,
                             const int32_t *place, asz_real scale, asz_format format) {
    asz_real values[ASZ_GROUP];
    ASZ_UNROLL
    for (int i = 0; i < ASZ_GROUP; i++)
        values[i] = scale * scalar_of(tile, place, first, i, format);
    asz_transpose_groups(values, ASZ_GROUP);
    ASZ_UNROLL
    for (int lane = ASZ_LANES - 1; lane >= 0; lane--)
        asz_store_group(lines + first * (int64_t)sizeof(asz_scalar) + offsets[lane], values[lane % ASZ_GROUP],
                        lane / ASZ_GROUP);
}

/* Stores cost more than shuffles, so a line that is long enough gets whole vectors. */
ASZ_INLINE void write_vectors(char *lines, const int64_t *offsets, int64_t first, const asz_complex *tile,
                              const int32_t *place, asz_real scale, asz_format format) {
    asz_real values[ASZ_LANES];
    ASZ_UNROLL
    for (int i = 0; i < ASZ_LANES; i++)
        values[i] = scale * scalar_of(tile, place, first, i, format);
    asz_transpose(values);
    ASZ_UNROLL
    for (int lane = ASZ_LANES - 1; lane >= 0; lane--)
        asz_store(lines + first * (int64_t)sizeof(asz_scalar) + offsets[lane], values[lane]);
}

/* For lines shorter than a group. */
ASZ_INLINE void move_scalars(char *lines, const int64_t *offsets, int count, asz_complex *tile,
                             const asz_tiles *tiles, asz_format format, bool writing) {
    for (int i = 0; i < count; i++) {
        asz_real value =
            writing ? asz_constant(tiles->scale) * scalar_of(tile, tiles->place, 0, i, format) : asz_splat(0);
        ASZ_UNROLL
        for (int lane = ASZ_LANES - 1; lane >= 0; lane--) {
            asz_scalar *scalar = (asz_scalar *)(lines + offsets[lane]) + i;
            if (writing)
                *scalar = value[lane];
            else
                value[lane] = *scalar;
        }
        if (!writing)
            keep_scalar(&tile->re, i, value, format);
    }
}

/* Each lane's line is contiguous. Its last square overlaps the one before. */
ASZ_INLINE void move_along(asz_block block, int64_t scalars, asz_tiles tiles, asz_format format,
                           bool writing) {
    const asz_real scale = asz_constant(tiles.scale);
    asz_complex *tile = tiles.points;
    int64_t offsets[ASZ_LANES];
    ASZ_UNROLL
    for (int lane = 0; lane < ASZ_LANES; lane++)
        offsets[lane] = lane * block.lane_bytes;
    for (int64_t done = 0; done < block.lanes; done += ASZ_LANES, tile += tiles.pitch) {
        char *lines = block.data + done * block.lane_bytes;
        if (block.lanes - done < ASZ_LANES) {
            ASZ_UNROLL
            for (int lane = 0; lane < ASZ_LANES; lane++)
                offsets[lane] = asz_min(lane, block.lanes - done - 1) * block.lane_bytes;
        }
        if (scalars < ASZ_GROUP) {
            move_scalars(lines, offsets, (int)scalars, tile, &tiles, format, writing);
            continue;
        }
        int64_t next = 0;
        for (; writing && ASZ_GROUPS > 1 && next + ASZ_LANES <= scalars; next += ASZ_LANES) {
            prefetch_run(lines, block.ahead + next * ASZ_VECTOR_BYTES, (int64_t)ASZ_LANES * ASZ_VECTOR_BYTES);
            write_vectors(lines, offsets, next, tile, tiles.place, scale, format);
        }
        for (; next < scalars; next += ASZ_GROUP) {
            const int64_t first = asz_min(next, scalars - ASZ_GROUP);
            prefetch_run(lines, block.ahead + next * ASZ_VECTOR_BYTES, (int64_t)ASZ_GROUP * ASZ_VECTOR_BYTES);
            if (writing)
                write_square(lines, offsets, first, tile, tiles.place, scale, format);
            else
                read_square(lines, offsets, first, tile, format);
        }
    }
}

ASZ_INLINE void move_block(const asz_block *block, const asz_tiles *tiles, bool writing) {
    const asz_format format = block->format;
    if (block->along && format == ASZ_REAL_ELEMENTS)
        move_along(*block, block->rows, *tiles, ASZ_REAL_ELEMENTS, writing);
    else if (block->along)
        move_along(*block, block->rows * (format == ASZ_COMPLEX_ELEMENTS ? 2 : 1), *tiles, ASZ_PAIRED_ROWS,
                   writing);
    else if (format == ASZ_COMPLEX_ELEMENTS)
        move_across(*block, *tiles, ASZ_COMPLEX_ELEMENTS, writing);
    else if (format == ASZ_REAL_ELEMENTS)
        move_across(*block, *tiles, ASZ_REAL_ELEMENTS, writing);
    else
        move_across(*block, *tiles, ASZ_PAIRED_ROWS, writing);
}

static void read_block(const asz_block *block, const asz_tiles *tiles) {
    move_block(block, tiles, false);
}

static void write_block(const asz_block *block, const asz_tiles *tiles) {
    move_block(block, tiles, true);
}

#endif
