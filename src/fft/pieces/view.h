/* Views move strips of numbers between a buffer and wherever they are kept. One view is an array; the others
 * stand in front of a view, and show its numbers in another order or with factors. They live on the stack of
 * a run, and several threads use them at once. */
#ifndef ASZ_FFT_PIECES_VIEW_H
#define ASZ_FFT_PIECES_VIEW_H

#include "fft/problem.h"

enum { ASZ_LONGEST_STRIP = 512 };

/* All that a view may ask about an element. Each member is linear in the element's coordinates. */
typedef struct {
    int64_t offset;       /* in elements */
    int64_t index, batch; /* for the caller's steps */
    int64_t row, column;
} asz_place;

static inline asz_place asz_place_after(asz_place place, asz_place step, int64_t steps) {
    return (asz_place){place.offset + steps * step.offset, place.index + steps * step.index,
                       place.batch + steps * step.batch, place.row + steps * step.row,
                       place.column + steps * step.column};
}

typedef struct {
    asz_place first, step;
    int64_t count; /* of ASZ_LONGEST_STRIP complex numbers at most, or twice as many real ones */
} asz_strip;

static inline asz_strip asz_strip_along(int64_t first, int64_t step, int64_t count) {
    return (asz_strip){{.offset = first}, {.offset = step}, count};
}

/* Room for any strip. */
typedef union {
    float narrow[2 * ASZ_LONGEST_STRIP];
    double wide[2 * ASZ_LONGEST_STRIP];
} asz_strip_buffer;

/* Writing may spoil the buffer. */
typedef enum { ASZ_READ, ASZ_WRITE } asz_way;

typedef struct asz_view asz_view;
typedef void asz_mover(const asz_view *self, asz_way way, const asz_strip *strip, void *values);

struct asz_view {
    asz_mover *move;
    bool wide, real; /* the values' kind */
    const asz_view *inner;
    union {
        struct {
            char *data;
            const asz_fft_step *step;
            const void *args;
        } array;
        struct {
            asz_place first, step;
        } line;
        struct {
            int64_t spread, imaginary;
        } pairs;
        struct {
            const asz_view *view;
            int64_t row;
        } edge;
        struct {
            int64_t first, count, inner_first;
        } part;
        int64_t length;
        const void *details; /* of a view that is defined elsewhere */
    };
};

static inline void asz_move(const asz_view *view, asz_way way, asz_strip strip, void *values) {
    if (strip.count > 0)
        view->move(view, way, &strip, values);
}

static inline int64_t asz_view_bytes(const asz_view *view) {
    return (int64_t)(view->wide ? sizeof(double) : sizeof(float)) * (view->real ? 1 : 2);
}

static inline asz_view asz_view_over(const asz_view *inner, asz_mover *move, const void *details) {
    return (asz_view){move, inner->wide, inner->real, inner, .details = details};
}

static inline double asz_number_at(const void *values, bool wide, int64_t i) {
    return wide ? ((const double *)values)[i] : ((const float *)values)[i];
}

static inline void asz_set_number(void *values, bool wide, int64_t i, double number) {
    if (wide)
        ((double *)values)[i] = number;
    else
        ((float *)values)[i] = (float)number;
}

static inline asz_root asz_value_at(const void *values, bool wide, int64_t i) {
    return (asz_root){asz_number_at(values, wide, 2 * i), asz_number_at(values, wide, 2 * i + 1)};
}

static inline void asz_set_value(void *values, bool wide, int64_t i, asz_root value) {
    asz_set_number(values, wide, 2 * i, value.re);
    asz_set_number(values, wide, 2 * i + 1, value.im);
}

/* A null array reads as zeros, and takes anything. */
asz_view asz_array_view(const void *data, asz_precision precision, bool real);

/* The same array behind a caller's step, which may be null. */
asz_view asz_stepped_view(asz_view array, const asz_fft_step *step, const void *args);

/* Offset i is the place `first` + i `step`. */
asz_view asz_line_view(const asz_view *inner, asz_place first, asz_place step);

/* Complex numbers kept as real ones: offset i has its parts at i `spread`, and `imaginary` further. */
asz_view asz_pairs_view(const asz_view *reals, int64_t spread, int64_t imaginary);

/* One row is kept in `edge`, with its columns for offsets. */
asz_view asz_edged_view(const asz_view *inner, int64_t row, const asz_view *edge);

/* The last three stand in front of lines, and take strips that go forwards. */

/* `count` offsets from `first` are the line's from `inner_first`. Others read as zeros, and take anything. */
asz_view asz_part_view(const asz_view *line, int64_t first, int64_t count, int64_t inner_first);

/* Real numbers as complex ones. Imaginary parts are dropped. */
asz_view asz_widened_view(const asz_view *reals);

/* The whole spectrum of `length` real numbers, of which the line holds the first half. */
asz_view asz_mirrored_view(const asz_view *half, int64_t length);

#endif
