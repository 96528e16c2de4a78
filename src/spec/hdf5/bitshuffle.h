/* The chunks of HDF5's filter 32008. The elements are cut into blocks, each a multiple of 8 long, whose bits
 * are transposed; the last few elements follow as they are. With LZ4 each block is compressed and follows its
 * size, and the chunk starts with its own plain size and a block's. Those sizes are big-endian. */
#ifndef ASZ_SPEC_HDF5_BITSHUFFLE_H
#define ASZ_SPEC_HDF5_BITSHUFFLE_H

#include "anysize/anysize.h"
#include "spec/hdf5/bit_planes.h"

enum { ASZ_BITSHUFFLE_FILTER = 32008, ASZ_BITSHUFFLE_PLAIN = 0, ASZ_BITSHUFFLE_LZ4 = 2 };

/* The filter's options, as a file holds them. A caller of the real filter gives only those from the block on.
 */
enum {
    ASZ_BITSHUFFLE_MAJOR,
    ASZ_BITSHUFFLE_MINOR,
    ASZ_BITSHUFFLE_ELEMENT_BYTES,
    ASZ_BITSHUFFLE_BLOCK, /* in elements; 0 is automatic */
    ASZ_BITSHUFFLE_COMPRESSOR,
    ASZ_BITSHUFFLE_OPTIONS,
};

asz_status asz_bit_planes_choose(const asz_bit_planes **kernels);

/* The most bytes that `count` floats can become. */
int64_t asz_bitshuffle_bound(int64_t count);

/* With LZ4. Returns the bytes that it made. */
int64_t asz_bitshuffle_pack(const asz_bit_planes *kernels, const float *values, int64_t count, void *packed);

typedef struct {
    const asz_bit_planes *kernels;
    int element_bytes;
    int64_t block; /* as in the options; a compressed chunk has its own */
    bool lz4;
} asz_bitshuffle_format;

/* Fails unless the chunk holds exactly `count` elements. */
asz_status asz_bitshuffle_unpack(const asz_bitshuffle_format *format, const void *packed, int64_t bytes,
                                 int64_t count, void *elements);

#endif
