/* Transposing 32-bit words into planes, of which the p-th holds bit p of every word, eight words to a byte.
 * Compiled for each instruction set. */
#ifndef ASZ_SPEC_HDF5_BIT_PLANES_H
#define ASZ_SPEC_HDF5_BIT_PLANES_H

#include <stdint.h>

/* `count` words, a multiple of 8, go with planes of count / 8 bytes that lie end to end. */
typedef struct {
    void (*split)(const void *words, int64_t count, uint8_t *planes);

    /* The bits above `plane_count` become zero. */
    void (*join)(const uint8_t *planes, int plane_count, int64_t count, void *words);
} asz_bit_planes;

#endif
