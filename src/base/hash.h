/* Quick hashes, for tables and for telling inputs apart. They may change between releases. */
#ifndef ASZ_BASE_HASH_H
#define ASZ_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t asz_hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static inline uint64_t asz_hash_bytes(const void *data, size_t bytes) {
    const unsigned char *next = data;
    uint64_t hash = asz_hash_word(1, bytes), word = 0;
    for (; bytes >= sizeof word; bytes -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = asz_hash_word(hash, word);
    }
    for (word = 0; bytes > 0; bytes--)
        word = word << 8 | *next++;
    return asz_hash_word(asz_hash_word(hash, word), 0);
}

#endif
