#include "fft/pieces/view.h"

#include <string.h>

#include "base/sizes.h"
#include "fft/cpu/patches.h"

static asz_spot spot_of(asz_place place, int bytes) {
    return (asz_spot){place.offset * bytes, place.index, place.batch};
}

static void move_array(const asz_view *self, asz_way way, const asz_strip *strip, void *values) {
    const int bytes = (int)asz_view_bytes(self);
    const asz_port port = {.data = self->array.data,
                           .step = self->array.step,
                           .args = self->array.args,
                           .element_bytes = bytes,
                           .real = self->real,
                           .writing = way == ASZ_WRITE};
    asz_move_run(&port, spot_of(strip->first, bytes), spot_of(strip->step, bytes), strip->count, values);
}

asz_view asz_array_view(const void *data, asz_precision precision, bool real) {
    return (asz_view){move_array, precision == ASZ_DOUBLE_PRECISION, real, .array = {(char *)data}};
}

asz_view asz_stepped_view(asz_view array, const asz_fft_step *step, const void *args) {
    array.array.step = step;
    array.array.args = args;
    return array;
}

static void move_line(const asz_view *self, asz_way way, const asz_strip *strip, void *values) {
    const asz_strip mapped = {asz_place_after(self->line.first, self->line.step, strip->first.offset),
                              asz_place_after((asz_place){0}, self->line.step, strip->step.offset),
                              strip->count};
    asz_move(self->inner, way, mapped, values);
}

asz_view asz_line_view(const asz_view *inner, asz_place first, asz_place step) {
    return (asz_view){move_line, inner->wide, inner->real, inner, .line = {first, step}};
}

static void move_pairs(const asz_view *self, asz_way way, const asz_strip *strip, void *values) {
    const int64_t first = strip->first.offset * self->pairs.spread, imaginary = self->pairs.imaginary;
    const int64_t step = strip->step.offset * self->pairs.spread;
    if (step == 2 * imaginary) {
        asz_move(self->inner, way, asz_strip_along(first, imaginary, 2 * strip->count), values);
        return;
    }
    for (int part = 0; part < 2; part++) {
        asz_strip_buffer reals;
        for (int64_t i = 0; way == ASZ_WRITE && i < strip->count; i++)
            asz_set_number(&reals, self->wide, i, asz_number_at(values, self->wide, 2 * i + part));
        asz_move(self->inner, way, asz_strip_along(first + part * imaginary, step, strip->count), &reals);
        for (int64_t i = 0; way == ASZ_READ && i < strip->count; i++)
            asz_set_number(values, self->wide, 2 * i + part, asz_number_at(&reals, self->wide, i));
    }
}

asz_view asz_pairs_view(const asz_view *reals, int64_t spread, int64_t imaginary) {
    return (asz_view){move_pairs, reals->wide, false, reals, .pairs = {spread, imaginary}};
}

static asz_strip part_of(const asz_strip *strip, int64_t from, int64_t to) {
    return (asz_strip){asz_place_after(strip->first, strip->step, from), strip->step, to - from};
}

static void move_edged(const asz_view *self, asz_way way, const asz_strip *strip, void *values) {
    const int64_t bytes = asz_view_bytes(self);
    const int64_t ahead = self->edge.row - strip->first.row, step = strip->step.row;
    const int64_t begin = step != 0 ? ahead / step : 0;
    if (begin * step != ahead || begin < 0 || begin >= strip->count) {
        asz_move(self->inner, way, *strip, values);
        return;
    }
    const int64_t end = step != 0 ? begin + 1 : strip->count;
    const asz_strip edge = part_of(strip, begin, end);
    asz_move(self->inner, way, part_of(strip, 0, begin), values);
    asz_move(self->edge.view, way, asz_strip_along(edge.first.column, edge.step.column, edge.count),
             (char *)values + begin * bytes);
    asz_move(self->inner, way, part_of(strip, end, strip->count), (char *)values + end * bytes);
}

asz_view asz_edged_view(const asz_view *inner, int64_t row, const asz_view *edge) {
    return (asz_view){move_edged, inner->wide, false, inner, .edge = {edge, row}};
}

/* How many of the numbers `first` + i `step` in a strip are below `limit`. A strip of one may have no step.
 */
static int64_t count_below(int64_t limit, int64_t first, int64_t step, int64_t count) {
    return first < limit ? asz_min(count, asz_ceil_div(limit - first, asz_max(step, 1))) : 0;
}

static void move_part(const asz_view *self, asz_way way, const asz_strip *strip, void *values) {
    const int64_t bytes = asz_view_bytes(self), first = strip->first.offset - self->part.first;
    const int64_t step = strip->step.offset;
    const int64_t begin = count_below(0, first, step, strip->count);
    const int64_t end = count_below(self->part.count, first, step, strip->count);
    if (way == ASZ_READ && end - begin < strip->count)
        memset(values, 0, (size_t)(strip->count * bytes));
    asz_move(self->inner, way,
             asz_strip_along(self->part.inner_first + first + begin * step, step, end - begin),
             (char *)values + begin * bytes);
}

asz_view asz_part_view(const asz_view *line, int64_t first, int64_t count, int64_t inner_first) {
    return (asz_view){move_part, line->wide, line->real, line, .part = {first, count, inner_first}};
}

static void widen(void *pairs, const void *reals, bool wide, int64_t count) {
    for (int64_t i = count - 1; i >= 0; i--)
        asz_set_value(pairs, wide, i, (asz_root){asz_number_at(reals, wide, i), 0});
}

static void narrow(void *reals, const void *pairs, bool wide, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        asz_set_number(reals, wide, i, asz_number_at(pairs, wide, 2 * i));
}

static void move_widened(const asz_view *self, asz_way way, const asz_strip *strip, void *values) {
    if (way == ASZ_WRITE)
        narrow(values, values, self->wide, strip->count);
    asz_move(self->inner, way, *strip, values);
    if (way == ASZ_READ)
        widen(values, values, self->wide, strip->count);
}

asz_view asz_widened_view(const asz_view *reals) {
    return (asz_view){move_widened, reals->wide, false, reals};
}

/* A bin that is its own mirror image is real, whatever the line holds. */
static void mirror(const asz_view *self, const asz_strip *strip, void *values) {
    for (int64_t i = 0; i < strip->count; i++) {
        const int64_t twice = 2 * (strip->first.offset + i * strip->step.offset);
        if (twice > self->length)
            asz_set_number(values, self->wide, 2 * i + 1, -asz_number_at(values, self->wide, 2 * i + 1));
        else if (twice == 0 || twice == self->length)
            asz_set_number(values, self->wide, 2 * i + 1, 0);
    }
}

static void move_mirrored(const asz_view *self, asz_way way, const asz_strip *strip, void *values) {
    const int64_t first = strip->first.offset, step = strip->step.offset;
    const int64_t plain = count_below(self->length / 2 + 1, first, step, strip->count);
    if (way == ASZ_WRITE)
        mirror(self, strip, values);
    asz_move(self->inner, way, asz_strip_along(first, step, plain), values);
    asz_move(self->inner, way,
             asz_strip_along(self->length - first - plain * step, -step, strip->count - plain),
             (char *)values + plain * asz_view_bytes(self));
    if (way == ASZ_READ)
        mirror(self, strip, values);
}

asz_view asz_mirrored_view(const asz_view *half, int64_t length) {
    return (asz_view){move_mirrored, half->wide, false, half, .length = length};
}
