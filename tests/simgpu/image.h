/* What the stand-in compiler hands to the stand-in driver: this, and then a shared library. */
#ifndef ASZ_SIMGPU_IMAGE_H
#define ASZ_SIMGPU_IMAGE_H

#include <stdint.h>

#define SIMGPU_MAGIC UINT64_C(0x7570676d6973)

typedef struct {
    uint64_t magic, library_bytes;
    int32_t architecture, is_ptx;
} simgpu_image;

#endif
