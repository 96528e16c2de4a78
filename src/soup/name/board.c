#include "soup/name/board.h"

#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "base/sizes.h"
#include "soup/math/step.h"

/* A step needs a word's other two bits for the cells on its left. */
enum { WORD_CELLS = 30, WORD_MASK = (1 << WORD_CELLS) - 1, CARRY_SHIFT = WORD_CELLS - 2 };

static int64_t row_of(asz_word word) {
    return word.place >> 32;
}

static int64_t column_of(asz_word word) {
    return (word.place & UINT32_MAX) * WORD_CELLS;
}

/* No word of the list lies beyond `place`, and there is room. */
static inline void put(asz_words *words, int64_t place, uint32_t bits) {
    if (bits == 0)
        return;
    if (words->count > 0 && words->items[words->count - 1].place == place)
        words->items[words->count - 1].bits |= bits;
    else
        words->items[words->count++] = (asz_word){place, bits};
}

static asz_status empty_with_room(asz_words *words, int64_t count) {
    words->count = 0;
    return ASZ_RESERVE(*words, count);
}

/* Counts the words from (x, y), in their own terms, which no cell lies above or to the left of. */
static asz_status recount_from(asz_board *board, int64_t x, int64_t y) {
    if (x == 0 && y == 0)
        return ASZ_OK;
    ASZ_TRY(empty_with_room(&board->spare, 2 * board->words.count));
    const int shift = (int)((x % WORD_CELLS + WORD_CELLS) % WORD_CELLS);
    const int64_t origin = y * ASZ_PLACE_ROW + (x - shift) / WORD_CELLS;
    asz_words moved = board->spare;
    for (int64_t i = 0; i < board->words.count; i++) {
        const asz_word word = board->words.items[i];
        put(&moved, word.place - origin - 1, word.bits << (WORD_CELLS - shift) & WORD_MASK);
        put(&moved, word.place - origin, word.bits >> shift);
    }
    board->spare = board->words;
    board->words = moved;
    return ASZ_OK;
}

/* Finds the box of words that are counted from (x, y) of the plane. */
static asz_status crop(asz_board *board, int64_t x, int64_t y) {
    const asz_words words = board->words;
    board->box = (asz_cell_box){0};
    if (words.count == 0)
        return ASZ_OK;
    const int64_t top = row_of(words.items[0]), bottom = row_of(words.items[words.count - 1]) + 1;
    int64_t left = INT64_MAX, right = 0;
    for (int64_t i = 0; i < words.count; i++) {
        left = asz_min(left, column_of(words.items[i]) + __builtin_ctz(words.items[i].bits));
        right = asz_max(right, column_of(words.items[i]) + 32 - __builtin_clz(words.items[i].bits));
    }
    board->box =
        (asz_cell_box){(int32_t)(x + left), (int32_t)(y + top), (int32_t)(x + right), (int32_t)(y + bottom)};
    return recount_from(board, left, top);
}

static int compare_words(const void *first, const void *second) {
    const asz_word *a = first, *b = second;
    return a->place != b->place ? (a->place > b->place) - (a->place < b->place)
                                : (a->bits > b->bits) - (a->bits < b->bits);
}

asz_status asz_board_load(asz_board *board, const asz_pattern *pattern) {
    ASZ_TRY(empty_with_room(&board->spare, pattern->count));
    ASZ_TRY(empty_with_room(&board->words, pattern->count));
    board->box = asz_pattern_box(pattern);
    asz_word *singles = board->spare.items;
    bool in_order = true;
    for (int64_t i = 0; i < pattern->count; i++) {
        const asz_cell cell = asz_cell_oriented(pattern->cells[i], board->box, 0);
        singles[i] = (asz_word){cell.y * ASZ_PLACE_ROW + cell.x / WORD_CELLS, 1U << cell.x % WORD_CELLS};
        in_order = in_order && (i == 0 || singles[i - 1].place <= singles[i].place);
    }
    if (!in_order)
        qsort(singles, (size_t)pattern->count, sizeof *singles, compare_words);
    for (int64_t i = 0; i < pattern->count; i++)
        put(&board->words, singles[i].place, singles[i].bits);
    return ASZ_OK;
}

void asz_board_free(asz_board *board) {
    free(board->words.items);
    free(board->spare.items);
    *board = (asz_board){0};
}

asz_status asz_board_cells(const asz_board *board, asz_pattern *pattern) {
    pattern->count = 0;
    for (int64_t i = 0; i < board->words.count; i++) {
        const asz_word word = board->words.items[i];
        for (uint32_t bits = word.bits; bits != 0; bits &= bits - 1)
            ASZ_TRY(asz_pattern_add(pattern, (int32_t)(board->box.x0 + column_of(word) + __builtin_ctz(bits)),
                                    (int32_t)(board->box.y0 + row_of(word))));
    }
    return ASZ_OK;
}

/* Gives each word the two cells on its left, and ends the list with a word beyond all places. */
static asz_status widen(const asz_words *words, asz_words *wide) {
    ASZ_TRY(empty_with_room(wide, 2 * words->count + 1));
    for (int64_t i = 0; i < words->count; i++) {
        put(wide, words->items[i].place, words->items[i].bits << 2);
        put(wide, words->items[i].place + 1, words->items[i].bits >> CARRY_SHIFT);
    }
    wide->items[wide->count] = (asz_word){ASZ_PLACE_END, 0};
    return ASZ_OK;
}

static inline uint32_t take(const asz_word **next, int64_t place) {
    return (*next)->place == place ? (*next)++->bits : 0;
}

asz_status asz_board_step(asz_board *board, asz_life_rule rule) {
    ASZ_TRY(widen(&board->words, &board->spare));
    ASZ_TRY(empty_with_room(&board->words, 3 * board->spare.count));
    const asz_word *above = board->spare.items, *own = above, *below = above;
    while (above->place != ASZ_PLACE_END) {
        const int64_t place =
            asz_min(asz_min(above->place + ASZ_PLACE_ROW, own->place), below->place - ASZ_PLACE_ROW);
        const uint32_t upper = take(&above, place - ASZ_PLACE_ROW), row = take(&own, place),
                       lower = take(&below, place + ASZ_PLACE_ROW);
        const uint32_t next = asz_life_next(rule, asz_life_sum_along(upper), asz_life_sum_along(row),
                                            asz_life_sum_along(lower), row);
        put(&board->words, place, next >> 2);
    }
    return crop(board, board->box.x0 - 1, board->box.y0);
}

asz_cell_box asz_cell_box_around(asz_cell_box first, asz_cell_box second) {
    return (asz_cell_box){(int32_t)asz_min(first.x0, second.x0), (int32_t)asz_min(first.y0, second.y0),
                          (int32_t)asz_max(first.x1, second.x1), (int32_t)asz_max(first.y1, second.y1)};
}

asz_status asz_board_unite(asz_board *board, asz_board *more) {
    if (more->words.count == 0)
        return ASZ_OK;
    if (board->words.count == 0)
        return asz_board_copy(board, more);
    const asz_cell_box box = asz_cell_box_around(board->box, more->box);
    ASZ_TRY(recount_from(board, box.x0 - board->box.x0, box.y0 - board->box.y0));
    ASZ_TRY(recount_from(more, box.x0 - more->box.x0, box.y0 - more->box.y0));
    const asz_words a = board->words, b = more->words;
    ASZ_TRY(empty_with_room(&board->spare, a.count + b.count));
    for (int64_t i = 0, j = 0; i < a.count || j < b.count;) {
        const bool from_a = j == b.count || (i < a.count && a.items[i].place < b.items[j].place);
        const asz_word word = from_a ? a.items[i++] : b.items[j++];
        put(&board->spare, word.place, word.bits);
    }
    board->words = board->spare;
    board->spare = a;
    board->box = box;
    return crop(more, box.x0, box.y0);
}

asz_status asz_board_copy(asz_board *board, const asz_board *original) {
    ASZ_TRY(ASZ_RESERVE(board->words, original->words.count));
    board->words.count = original->words.count;
    board->box = original->box;
    if (original->words.count > 0)
        memcpy(board->words.items, original->words.items, (size_t)original->words.count * sizeof(asz_word));
    return ASZ_OK;
}

int asz_board_compare(const asz_board *first, const asz_board *second) {
    int order = (first->words.count > second->words.count) - (first->words.count < second->words.count);
    for (int64_t i = 0; order == 0 && i < first->words.count; i++)
        order = compare_words(&first->words.items[i], &second->words.items[i]);
    return order;
}
