/* Moving numbers between the lanes of CPU vectors. Each pattern is one instruction, or two. */
#ifndef ASZ_DIALECT_SHUFFLE_H
#define ASZ_DIALECT_SHUFFLE_H

#include "dialect/real.h"

#define ASZ_LANES_2(pick, lane, half) pick(lane, half), pick((lane) + 1, half)
#define ASZ_LANES_4(pick, lane, half) ASZ_LANES_2(pick, lane, half), ASZ_LANES_2(pick, (lane) + 2, half)
#define ASZ_LANES_8(pick, lane, half) ASZ_LANES_4(pick, lane, half), ASZ_LANES_4(pick, (lane) + 4, half)
#define ASZ_LANES_16(pick, lane, half) ASZ_LANES_8(pick, lane, half), ASZ_LANES_8(pick, (lane) + 8, half)
#if ASZ_LANES == 2
#define ASZ_EACH_LANE ASZ_LANES_2
#elif ASZ_LANES == 4
#define ASZ_EACH_LANE ASZ_LANES_4
#elif ASZ_LANES == 8
#define ASZ_EACH_LANE ASZ_LANES_8
#else
#define ASZ_EACH_LANE ASZ_LANES_16
#endif

/* `pick(lane, half)` says which lane of a followed by b goes to `lane` of result `half`, which is 0 or 1. */
#ifdef __clang__
#define ASZ_SHUFFLE(a, b, pick, half) __builtin_shufflevector(a, b, ASZ_EACH_LANE(pick, 0, half))
#else
#ifdef ASZ_DOUBLE
typedef int64_t asz_picks __attribute__((vector_size(ASZ_VECTOR_BYTES)));
#else
typedef asz_ints asz_picks;
#endif
#define ASZ_SHUFFLE(a, b, pick, half) __builtin_shuffle(a, b, (asz_picks){ASZ_EACH_LANE(pick, 0, half)})
#endif

#define ASZ_DEFINE_SHUFFLE(name, pick)                                                                       \
    ASZ_INLINE void name(asz_real *a, asz_real *b) {                                                         \
        const asz_real first = ASZ_SHUFFLE(*a, *b, pick, 0);                                                 \
        *b = ASZ_SHUFFLE(*a, *b, pick, 1);                                                                   \
        *a = first;                                                                                          \
    }

/* A group is the lanes of 16 bytes, within which shuffles are cheapest. */
enum { ASZ_GROUP = 16 / sizeof(asz_scalar) };

#define ASZ_PICK_ZIP(lane, half) ((lane) % 2 * ASZ_LANES + (half)*ASZ_LANES / 2 + (lane) / 2)
#define ASZ_PICK_UNZIP(lane, half) (2 * (lane) + (half))
#define ASZ_PICK_ZIP_IN_GROUPS(lane, half)                                                                   \
    ((lane) % 2 * ASZ_LANES + (lane) / ASZ_GROUP * ASZ_GROUP + (half)*ASZ_GROUP / 2 + (lane) % ASZ_GROUP / 2)
#define ASZ_PICK_UNZIP_IN_GROUPS(lane, half)                                                                 \
    ((lane) % ASZ_GROUP / (ASZ_GROUP / 2) * ASZ_LANES + (lane) / ASZ_GROUP * ASZ_GROUP +                     \
     (lane) % (ASZ_GROUP / 2) * 2 + (half))
#define ASZ_PICK_UNMIX(lane, half)                                                                           \
    ((lane) % (ASZ_LANES / 2) / (ASZ_GROUP / 2) * ASZ_GROUP + (lane) / (ASZ_LANES / 2) * (ASZ_GROUP / 2) +   \
     (lane) % (ASZ_GROUP / 2))
#define ASZ_PICK_REVERSE(lane, half) ((2 - (half)) * ASZ_LANES - 2 - (lane) + (lane) % 2 * 2)
#define ASZ_PICK_UNZIP_GROUPS(lane, half)                                                                    \
    ((2 * ((lane) / ASZ_GROUP) + (half)) * ASZ_GROUP + (lane) % ASZ_GROUP)

/* a, b = a0 b0 a1 b1 ..., and the reverse. */
ASZ_DEFINE_SHUFFLE(asz_zip, ASZ_PICK_ZIP)
ASZ_DEFINE_SHUFFLE(asz_unzip, ASZ_PICK_UNZIP)
ASZ_DEFINE_SHUFFLE(asz_zip_in_groups, ASZ_PICK_ZIP_IN_GROUPS)
ASZ_DEFINE_SHUFFLE(asz_unzip_in_groups, ASZ_PICK_UNZIP_IN_GROUPS)
ASZ_DEFINE_SHUFFLE(asz_unzip_groups, ASZ_PICK_UNZIP_GROUPS)

/* The pairs of a followed by b, back to front. */
ASZ_DEFINE_SHUFFLE(asz_reverse_pairs, ASZ_PICK_REVERSE)

/* Puts the lanes that asz_unzip_in_groups leaves in order. */
ASZ_INLINE asz_real asz_unmix(asz_real a) {
    return ASZ_SHUFFLE(a, a, ASZ_PICK_UNMIX, 0);
}

/* Transposes the squares of a group's side. Each round trades one bit of the row's number for one of the
 * lane's. */
ASZ_INLINE void asz_transpose_groups(asz_real *rows, int count) {
    ASZ_UNROLL
    for (int bit = 1; bit >= 0; bit--) {
        ASZ_UNROLL
        for (int row = 0; row < count; row++)
            if (1 << bit < ASZ_GROUP && (row >> bit & 1) == 0)
                asz_zip_in_groups(&rows[row], &rows[row + (1 << bit)]);
    }
}

/* Transposes ASZ_LANES vectors. */
ASZ_INLINE void asz_transpose(asz_real *rows) {
    asz_transpose_groups(rows, ASZ_LANES);
    ASZ_UNROLL
    for (int groups = 1; groups <= 2; groups++) {
        const int distance = groups * ASZ_GROUP;
        ASZ_UNROLL
        for (int row = 0; row + distance < ASZ_LANES; row++)
            if ((row & distance) == 0)
                asz_unzip_groups(&rows[row], &rows[row + distance]);
    }
}

#endif
