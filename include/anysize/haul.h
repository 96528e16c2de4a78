/* A haul: the census of some soups, and its file in apgluxe's format. See docs/soup-files.md. */
#ifndef ANYSIZE_HAUL_H
#define ANYSIZE_HAUL_H

#include "anysize/anysize.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct asz_haul asz_haul;

enum { ASZ_HAUL_SAMPLES = 10 };

/* With the haul's symmetry, this gives the soup back. */
typedef struct {
    const char *seed;
    int64_t number;
} asz_soup_id;

typedef struct {
    const char *code;
    int64_t count;
    int sample_count;
    asz_soup_id samples[ASZ_HAUL_SAMPLES];
} asz_haul_line;

typedef struct {
    const char *version; /* of the program that wrote it */
    const char *rule, *symmetry;
    const char *seed; /* the first, where a merge brought several together */
    int64_t seed_count, soups, objects;
    const asz_haul_line *lines; /* commonest first */
    int64_t line_count;
    const asz_soup_id *unsettled; /* soups that passed the bound on work; nothing of them is in the lines */
    int64_t unsettled_count;
} asz_haul_contents;

/* Reads ours or apgluxe's. */
asz_status asz_haul_read(const char *path, asz_haul **haul);

/* The sum of several files, as asz_haul_merge gives it, but much faster for many. */
asz_status asz_haul_read_merged(const char *const *paths, int64_t count, asz_haul **haul);

/* Null is allowed. */
void asz_haul_close(asz_haul *haul);

/* All that it points to lasts until the haul is added to or closed. */
const asz_haul_contents *asz_haul_view(const asz_haul *haul);

/* Adds `more` to `haul`. Another rule or symmetry, and a soup that both have, are ASZ_BAD_INPUT, and change
 * nothing. After any other failure the haul can only be closed. */
asz_status asz_haul_merge(asz_haul *haul, const asz_haul *more);

/* Whether `haul` has every soup and object of `part`, in the same rule and symmetry. False if either is null.
 */
bool asz_haul_contains(const asz_haul *haul, const asz_haul *part);

/* The file's text, which the caller frees. */
asz_status asz_haul_text(const asz_haul *haul, char **text);

/* Whole or not at all, as asz_file_save does. */
asz_status asz_haul_save(asz_context *context, const asz_haul *haul, const char *path);

/* One phase of a still life, oscillator or spaceship, as `count` pairs of x and y, from 0 and with y
 * downward. The caller frees them. ASZ_BAD_INPUT for a code that has no shape. */
asz_status asz_apgcode_cells(const char *code, int32_t **cells, int64_t *count);

#ifdef __cplusplus
}
#endif

#endif
