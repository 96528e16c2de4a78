/* Compiled kernels on disk. Any number of processes may share the folder, and whatever is wrong with it
 * costs time only. */
#ifndef ASZ_GPU_CACHE_H
#define ASZ_GPU_CACHE_H

#include "gpu/compile.h"

typedef struct {
    char folder[ASZ_PATH_BYTES]; /* empty if there is nowhere to keep kernels */
    int64_t limit;               /* in bytes, beyond which those used longest ago are dropped */
} asz_cache;

/* $ANYSIZE_CACHE_DIR, or else anysize under $XDG_CACHE_HOME or ~/.cache. Nothing is made until a store. */
void asz_cache_locate(asz_cache *cache);

/* On a hit the caller frees `image`. */
bool asz_cache_load(const asz_cache *cache, asz_bytes key, asz_bytes *image);
void asz_cache_store(const asz_cache *cache, asz_bytes key, asz_bytes image);

#endif
