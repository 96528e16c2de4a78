/* Element (i, j) must go to place i + j `rows`. It moves within its column, then within its row to its last
 * column, and then within that to its last row. The first move turns column j up by j / `period`, so that no
 * two elements of a row are bound for one column. */
#include "fft/pieces/transpose.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

enum { WIDEST_BAND = 32, WIDEST_TILE = 72 /* a power of two would crowd the cache's sets */ };

typedef struct {
    const asz_view *line;
    int64_t rows, columns;
    int64_t period;
    int64_t width; /* of the bands or tiles that move together */
    int64_t size;  /* of an element */
    char *scratch;
    int64_t worker_bytes;
    bool last; /* of the two moves within columns */
} matrix;

int64_t asz_transpose_bytes(int64_t rows, int64_t columns, int64_t element_bytes, int threads,
                            int64_t spare) {
    const int64_t held = columns % rows == 0 ? 2 * (int64_t)WIDEST_TILE * WIDEST_TILE : rows * WIDEST_BAND;
    return asz_max(asz_min(spare, threads * asz_max(held, columns) * element_bytes),
                   asz_max(rows, columns) * element_bytes);
}

static inline void copy_element(const matrix *self, void *to, int64_t i, const void *from, int64_t j) {
    if (self->size == 8)
        memcpy((char *)to + 8 * i, (const char *)from + 8 * j, 8);
    else
        memcpy((char *)to + 16 * i, (const char *)from + 16 * j, 16);
}

/* `row` is less than one turn out of range. */
static inline int64_t wrap(const matrix *self, int64_t row) {
    return row < 0 ? row + self->rows : row >= self->rows ? row - self->rows : row;
}

/* The rows from which the last move fills a band's part of a row. */
static void find_last_sources(const matrix *self, int64_t first_place, int64_t count, int64_t *sources) {
    int64_t i = first_place % self->rows, j = first_place / self->rows, turn = j / self->period;
    for (int64_t k = 0; k < count; k++) {
        sources[k] = wrap(self, i - turn);
        if (++i == self->rows)
            i = 0, turn = ++j / self->period;
    }
}

static asz_status move_within_columns(void *shared, int64_t band, int worker) {
    const matrix *self = shared;
    char *held = self->scratch + worker * self->worker_bytes;
    const int64_t first = band * self->width, count = asz_min(self->width, self->columns - first);
    for (int64_t row = 0; row < self->rows; row++)
        asz_move(self->line, ASZ_READ, asz_strip_along(row * self->columns + first, 1, count),
                 held + row * count * self->size);
    int64_t sources[WIDEST_BAND];
    for (int64_t k = 0; k < count; k++)
        sources[k] = (first + k) / self->period;
    for (int64_t row = 0; row < self->rows; row++) {
        asz_strip_buffer values;
        if (self->last)
            find_last_sources(self, row * self->columns + first, count, sources);
        for (int64_t k = 0; k < count; k++) {
            copy_element(self, &values, k, held, sources[k] * count + k);
            sources[k] = wrap(self, sources[k] + 1);
        }
        asz_move(self->line, ASZ_WRITE, asz_strip_along(row * self->columns + first, 1, count), &values);
    }
    return ASZ_OK;
}

static asz_strip part_of_row(const matrix *self, int64_t row, int64_t first) {
    return asz_strip_along(row * self->columns + first, 1, asz_min(ASZ_LONGEST_STRIP, self->columns - first));
}

static asz_status move_within_row(void *shared, int64_t row, int worker) {
    const matrix *self = shared;
    char *held = self->scratch + worker * self->worker_bytes;
    const int64_t step = self->rows % self->columns;
    int64_t origin = row, column = row % self->columns, left = self->period;
    for (int64_t first = 0; first < self->columns; first += ASZ_LONGEST_STRIP) {
        const asz_strip strip = part_of_row(self, row, first);
        asz_strip_buffer values;
        asz_move(self->line, ASZ_READ, strip, &values);
        for (int64_t k = 0; k < strip.count; k++) {
            copy_element(self, held, column, &values, k);
            column += column + step < self->columns ? step : step - self->columns;
            if (--left == 0) {
                origin = wrap(self, origin + 1), left = self->period;
                column = origin < self->columns ? origin : origin % self->columns;
            }
        }
    }
    for (int64_t first = 0; first < self->columns; first += ASZ_LONGEST_STRIP)
        asz_move(self->line, ASZ_WRITE, part_of_row(self, row, first), held + first * self->size);
    return ASZ_OK;
}

/* Returns how many workers the scratch memory serves. */
static int share_scratch(matrix *self, const asz_pool *pool, char *scratch, int64_t scratch_bytes) {
    self->size = asz_view_bytes(self->line);
    const int64_t room = scratch_bytes / self->size, least = asz_max(asz_max(self->rows, self->columns), 2);
    const int workers = (int)asz_clamp(room / least, 1, asz_pool_threads(pool));
    self->scratch = scratch;
    self->worker_bytes = room / workers * self->size;
    return workers;
}

asz_status asz_transpose_line(asz_pool *pool, const asz_view *line, int64_t rows, int64_t columns,
                              char *scratch, int64_t scratch_bytes) {
    matrix self = {line, rows, columns, columns / asz_gcd(rows, columns)};
    const int workers = share_scratch(&self, pool, scratch, scratch_bytes);
    self.width = asz_min(WIDEST_BAND, self.worker_bytes / self.size / rows);
    const int64_t bands = asz_ceil_div(columns, self.width);
    if (self.period < columns)
        ASZ_TRY(asz_parallel_for(pool, bands, workers, move_within_columns, &self));
    ASZ_TRY(asz_parallel_for(pool, rows, workers, move_within_row, &self));
    self.last = true;
    return asz_parallel_for(pool, bands, workers, move_within_columns, &self);
}

typedef struct {
    int64_t corner, height, width;
    char *held;
} tile;

static void read_tile(const matrix *self, const tile *part) {
    for (int64_t i = 0; i < part->height; i++)
        asz_move(self->line, ASZ_READ, asz_strip_along(part->corner + i * self->columns, 1, part->width),
                 part->held + i * part->width * self->size);
}

static void write_transposed(const matrix *self, const tile *from, const tile *to) {
    for (int64_t i = 0; i < to->height; i++) {
        asz_strip_buffer values;
        for (int64_t j = 0; j < to->width; j++)
            copy_element(self, &values, j, from->held, j * from->width + i);
        asz_move(self->line, ASZ_WRITE, asz_strip_along(to->corner + i * self->columns, 1, to->width),
                 &values);
    }
}

/* A band of one square's rows, from the diagonal on, changes places with its mirror image. */
static asz_status swap_band(void *shared, int64_t item, int worker) {
    const matrix *self = shared;
    const int64_t squares = self->columns / self->rows, side = self->width;
    const int64_t square = item % squares * self->rows, top = item / squares * side;
    char *held = self->scratch + worker * self->worker_bytes;
    for (int64_t left = top; left < self->rows; left += side) {
        const int64_t height = asz_min(side, self->rows - top), width = asz_min(side, self->rows - left);
        const tile above = {square + top * self->columns + left, height, width, held};
        const tile below = {square + left * self->columns + top, width, height,
                            held + side * side * self->size};
        read_tile(self, &above);
        read_tile(self, &below);
        write_transposed(self, &above, &below);
        write_transposed(self, &below, &above);
    }
    return ASZ_OK;
}

asz_status asz_transpose_squares(asz_pool *pool, const asz_view *line, int64_t rows, int64_t columns,
                                 char *scratch, int64_t scratch_bytes) {
    matrix self = {line, rows, columns};
    const int workers = share_scratch(&self, pool, scratch, scratch_bytes);
    self.width = asz_min(WIDEST_TILE, (int64_t)sqrt((double)self.worker_bytes / (double)(2 * self.size)));
    return asz_parallel_for(pool, asz_ceil_div(rows, self.width) * (columns / rows), workers, swap_band,
                            &self);
}
