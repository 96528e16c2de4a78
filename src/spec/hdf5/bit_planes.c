/* Each lane takes 32 neighbouring words, a square of bits, and transposes it by shifts and masks. */
#include "spec/hdf5/bit_planes.h"

#include "dialect/isa.h"
#include "dialect/shuffle.h"

enum { BITS = 32, WORD_BYTES = 4, TILE_WORDS = BITS * ASZ_LANES, TILE_BYTES = TILE_WORDS * WORD_BYTES };

/* For the bits of a row's number from `lowest` up, which `count` rows span, trades each for the same bit of
 * the column's. */
ASZ_INLINE void trade_bits(asz_bits *rows, int count, int lowest) {
    ASZ_UNROLL
    for (int bit = 0; bit < 3; bit++) {
        const int apart = 1 << bit, shift = lowest << bit;
        ASZ_UNROLL
        for (int row = 0; row < count; row++) {
            if (apart >= count || (row & apart) != 0)
                continue;
            const uint32_t low_columns = UINT32_MAX / ((UINT32_C(1) << shift) + 1);
            const asz_bits change = ((rows[row] >> shift) ^ rows[row + apart]) & low_columns;
            rows[row + apart] ^= change;
            rows[row] ^= change << shift;
        }
    }
}

/* Takes `count` rows at a time, `apart` rows apart, so that they stay in registers. */
ASZ_INLINE void sweep(asz_bits square[BITS], int count, int apart) {
    ASZ_UNROLL
    for (int group = 0; group < BITS / count; group++) {
        const int first = group / apart * apart * count + group % apart;
        asz_bits rows[8];
        ASZ_UNROLL
        for (int i = 0; i < count; i++)
            rows[i] = square[first + i * apart];
        trade_bits(rows, count, apart);
        ASZ_UNROLL
        for (int i = 0; i < count; i++)
            square[first + i * apart] = rows[i];
    }
}

ASZ_INLINE void transpose_bits(asz_bits square[BITS]) {
    sweep(square, 8, 1);
    sweep(square, 4, 8);
}

ASZ_INLINE int64_t offset_of_word(int lane, int row) {
    return ((int64_t)lane * BITS + row) * WORD_BYTES;
}

static void split_tile(const char *words, uint8_t *planes, int64_t pitch) {
    asz_bits square[BITS];
    ASZ_UNROLL
    for (int first = 0; first < BITS; first += ASZ_LANES) {
        asz_real rows[ASZ_LANES];
        ASZ_UNROLL
        for (int lane = 0; lane < ASZ_LANES; lane++)
            rows[lane] = asz_load(words + offset_of_word(lane, first));
        asz_transpose(rows);
        ASZ_UNROLL
        for (int row = 0; row < ASZ_LANES; row++)
            square[first + row] = (asz_bits)rows[row];
    }
    transpose_bits(square);
    ASZ_UNROLL
    for (int plane = 0; plane < BITS; plane++)
        asz_store(planes + plane * pitch, (asz_real)square[plane]);
}

static void join_tile(const uint8_t *planes, int plane_count, int64_t pitch, char *words) {
    asz_bits square[BITS];
    ASZ_UNROLL
    for (int plane = 0; plane < BITS; plane++)
        square[plane] = plane < plane_count ? (asz_bits)asz_load(planes + plane * pitch) : (asz_bits){0};
    transpose_bits(square);
    ASZ_UNROLL
    for (int first = 0; first < BITS; first += ASZ_LANES) {
        asz_real rows[ASZ_LANES];
        ASZ_UNROLL
        for (int row = 0; row < ASZ_LANES; row++)
            rows[row] = (asz_real)square[first + row];
        asz_transpose(rows);
        ASZ_UNROLL
        for (int lane = 0; lane < ASZ_LANES; lane++)
            asz_store(words + offset_of_word(lane, first), rows[lane]);
    }
}

static void split(const void *words, int64_t count, uint8_t *planes) {
    const int64_t pitch = count / 8, whole = count - count % TILE_WORDS;
    for (int64_t word = 0; word < whole; word += TILE_WORDS)
        split_tile((const char *)words + word * WORD_BYTES, planes + word / 8, pitch);
    if (whole == count)
        return;
    char padded[TILE_BYTES] = {0};
    uint8_t rest[TILE_BYTES];
    memcpy(padded, (const char *)words + whole * WORD_BYTES, (size_t)(count - whole) * WORD_BYTES);
    split_tile(padded, rest, ASZ_VECTOR_BYTES);
    for (int64_t plane = 0; plane < BITS; plane++)
        memcpy(planes + plane * pitch + whole / 8, rest + plane * ASZ_VECTOR_BYTES,
               (size_t)(count - whole) / 8);
}

static void join(const uint8_t *planes, int plane_count, int64_t count, void *words) {
    const int64_t pitch = count / 8, whole = count - count % TILE_WORDS;
    for (int64_t word = 0; word < whole; word += TILE_WORDS)
        join_tile(planes + word / 8, plane_count, pitch, (char *)words + word * WORD_BYTES);
    if (whole == count)
        return;
    uint8_t padded[TILE_BYTES] = {0};
    char rest[TILE_BYTES];
    for (int64_t plane = 0; plane < plane_count; plane++)
        memcpy(padded + plane * ASZ_VECTOR_BYTES, planes + plane * pitch + whole / 8,
               (size_t)(count - whole) / 8);
    join_tile(padded, plane_count, ASZ_VECTOR_BYTES, rest);
    memcpy((char *)words + whole * WORD_BYTES, rest, (size_t)(count - whole) * WORD_BYTES);
}

const asz_bit_planes ASZ_VARIANT_NAME(asz_bit_planes) = {split, join};
