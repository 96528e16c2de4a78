/* A checksum that runs at the speed of memory, and is a sum over the words of a file, so that ranks can each
 * take a part. Each term can be undone, so it changes with any damage to one word. */
#ifndef ASZ_MAXWELL_JOB_CHECKSUM_H
#define ASZ_MAXWELL_JOB_CHECKSUM_H

#include <stdint.h>
#include <string.h>

enum { ASZ_MX_WORD_BYTES = sizeof(uint32_t) };

/* Of the whole words that lie at that offset in the file. */
static inline uint64_t asz_mx_checksum(const void *data, int64_t bytes, int64_t offset) {
    uint64_t sum = 0;
    for (int64_t at = 0; at + ASZ_MX_WORD_BYTES <= bytes; at += ASZ_MX_WORD_BYTES) {
        uint32_t word;
        memcpy(&word, (const char *)data + at, sizeof word);
        const uint64_t product =
            (word + (uint64_t)(offset + at) * UINT64_C(0xc2b2ae3d27d4eb4f)) * UINT64_C(0x9e3779b97f4a7c15);
        sum += product ^ product >> 32;
    }
    return sum;
}

#endif
