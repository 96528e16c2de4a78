/* The size and the layout of a trip's pieces. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/cpu/engine.h"
#include "fft/gpu/recipe.h"
#include "fft/pieces/trip.h"
#include "fft/sweeps.h"

enum {
    GPU_PIECE_BYTES = 64 << 20,         /* enough to hide the starting and stopping of threads */
    CPU_PIECE_BYTES_A_THREAD = 1 << 20, /* to stay in the caches */
    GOOD_STRIP_BYTES = 2048,            /* read at nearly the memory's speed */
    LEAST_LINES_TO_HALVE = 32,
};

int64_t asz_points_that_fit(const asz_means *means) {
    return asz_min(means->room / asz_complex_bytes(means->precision),
                   means->on_gpu ? ASZ_GPU_LONGEST : ASZ_CPU_LONGEST);
}

int64_t asz_reach_of(asz_place step) {
    return step.offset != 0 ? llabs(step.offset) : step.index + step.batch;
}

typedef enum { BY_INPUT, BY_OUTPUT, BY_EITHER } ordering;

/* A side that has no stride at all follows the other. */
static int64_t reach_by(ordering by, const asz_box_extent *extent) {
    const int64_t from = asz_reach_of(extent->from), to = asz_reach_of(extent->to);
    if (from == 0 || to == 0)
        return from + to;
    return by == BY_INPUT ? from : by == BY_OUTPUT ? to : asz_min(from, to);
}

typedef struct {
    int extents[ASZ_MOST_DIMENSIONS];
} order;

static order order_of(const asz_box *box, ordering by) {
    order sorted = {{0}};
    for (int i = 0; i < box->extent_count; i++) {
        int place = i;
        for (; place > 0 &&
               reach_by(by, &box->extents[sorted.extents[place - 1]]) > reach_by(by, &box->extents[i]);
             place--)
            sorted.extents[place] = sorted.extents[place - 1];
        sorted.extents[place] = i;
    }
    return sorted;
}

/* Of one transform. */
static int64_t side_bytes(const asz_box *box, asz_precision precision, asz_way way) {
    const int64_t length = box->extents[0].count;
    int64_t bytes = way == ASZ_READ
                        ? asz_input_count(box->sides, length) * asz_input_bytes(box->sides, precision)
                        : asz_output_count(box->sides, length) * asz_output_bytes(box->sides, precision);
    for (int i = 1; i < box->axis_count; i++)
        bytes *= box->extents[i].count;
    return bytes;
}

/* How many transforms a piece should hold. Where they lie side by side, it must be wide to read quickly. */
static int64_t wanted_lines(const asz_means *means, const asz_box *box, int64_t line_bytes) {
    const int64_t bytes =
        means->on_gpu ? GPU_PIECE_BYTES : (int64_t)means->threads * CPU_PIECE_BYTES_A_THREAD;
    const bool abreast = order_of(box, BY_INPUT).extents[0] >= box->axis_count ||
                         order_of(box, BY_OUTPUT).extents[0] >= box->axis_count;
    return asz_max(bytes / line_bytes, abreast ? GOOD_STRIP_BYTES / asz_complex_bytes(means->precision) : 1);
}

typedef struct {
    int64_t counts[ASZ_MOST_DIMENSIONS];
    int cut; /* -1 if the piece is the whole box */
    int64_t lines;
} shape;

/* A piece holds the dimensions with the shortest strides whole, part of the next, and one element of others.
 */
static shape cut_box(const asz_box *box, int64_t most_lines, asz_trip *trip) {
    const order sorted = order_of(box, BY_EITHER);
    shape piece = {.cut = -1, .lines = 1};
    trip->pieces = 1;
    for (int i = 0; i < box->extent_count; i++) {
        const int number = sorted.extents[i];
        const asz_box_extent *extent = &box->extents[number];
        piece.counts[number] = extent->count;
        if (number < box->axis_count)
            continue;
        const int64_t parts = asz_ceil_div(extent->count, piece.cut < 0 ? most_lines / piece.lines : 1);
        piece.counts[number] = asz_ceil_div(extent->count, parts);
        piece.lines *= piece.counts[number];
        if (parts == 1)
            continue;
        if (piece.cut < 0)
            piece.cut = number, trip->taken = piece.counts[number];
        trip->loops[trip->loop_count++] = *extent;
        trip->pieces *= asz_ceil_div(extent->count, piece.counts[number]);
    }
    return piece;
}

/* Packs one side in the given order. */
static void lay_out(const asz_box *box, const shape *piece, const order *sorted, asz_way way,
                    asz_trip *trip) {
    asz_nest *nest = way == ASZ_READ ? &trip->gather : &trip->scatter;
    asz_nest_begin(nest);
    for (int i = 0; i < box->extent_count; i++) {
        const int number = sorted->extents[i];
        const asz_sides sides = number == 0 ? box->sides : ASZ_COMPLEX_TO_COMPLEX;
        const asz_box_extent *extent = &box->extents[number];
        asz_dimension *dimension = &trip->piece.dimensions[number];
        asz_nest_loop loop;
        dimension->count = piece->counts[number];
        if (way == ASZ_READ) {
            dimension->from = nest->elements;
            loop = (asz_nest_loop){asz_input_count(sides, dimension->count), extent->from};
        } else {
            dimension->to = nest->elements;
            loop = (asz_nest_loop){asz_output_count(sides, dimension->count), extent->to};
        }
        asz_nest_add(nest, loop, number == piece->cut);
    }
}

void asz_join_batches(asz_problem *problem) {
    asz_dimension *batches = &problem->dimensions[problem->axis_count];
    const int count = problem->dimension_count - problem->axis_count;
    const int left = count > 0 ? asz_join_loops(batches, count) : 0;
    problem->dimension_count = problem->axis_count + (left > 0 && batches[0].count > 1 ? left : 0);
}

asz_status asz_trip_plan(const asz_means *means, const asz_box *box, asz_trip **trip) {
    asz_trip *self = *trip = calloc(1, sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a plan");
    const int64_t input = side_bytes(box, means->precision, ASZ_READ);
    const int64_t output = side_bytes(box, means->precision, ASZ_WRITE);
    /* Each side is packed in its array's order, if there is room, which leaves any transposing to the
     * executor. */
    const order from = order_of(box, BY_INPUT), to = order_of(box, BY_OUTPUT);
    const bool in_place = box->sides == ASZ_COMPLEX_TO_COMPLEX &&
                          (memcmp(&from, &to, sizeof to) == 0 || input + output > means->room);
    const int64_t fitting = asz_max(means->room / (in_place ? input : input + output), 1);
    const int64_t wanted = wanted_lines(means, box, input);
    int64_t lines = 1;
    for (int i = box->axis_count; i < box->extent_count; i++)
        lines *= box->extents[i].count;
    const bool overlapped = means->on_gpu && lines > asz_min(wanted, fitting) &&
                            fitting >= asz_min(2 * wanted, LEAST_LINES_TO_HALVE);
    self->slots = overlapped ? 2 : 1;

    const shape piece = cut_box(box, asz_min(wanted, fitting / self->slots), self);
    self->piece = (asz_problem){.sides = box->sides,
                                .precision = means->precision,
                                .inverse = box->inverse,
                                .in_place = in_place,
                                .scale = box->scale,
                                .axis_count = box->axis_count,
                                .dimension_count = box->extent_count};
    lay_out(box, &piece, in_place ? &to : &from, ASZ_READ, self);
    lay_out(box, &piece, &to, ASZ_WRITE, self);
    asz_join_batches(&self->piece);
    self->input_bytes = asz_round_up(piece.lines * input, ASZ_SCRATCH_ALIGNMENT);
    self->output_bytes = in_place ? 0 : asz_round_up(piece.lines * output, ASZ_SCRATCH_ALIGNMENT);
    return ASZ_OK;
}

void asz_trip_close(asz_trip *trip) {
    if (trip != NULL)
        asz_executor_close(trip->executor);
    free(trip);
}
