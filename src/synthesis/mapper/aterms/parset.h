/* WSClean's -aterm-config: which corrections there are, and their FITS files. */
#ifndef ASZ_SYNTHESIS_MAPPER_ATERMS_PARSET_H
#define ASZ_SYNTHESIS_MAPPER_ATERMS_PARSET_H

#include "base/paths.h"
#include "base/pool.h"

enum { ASZ_MOST_CORRECTIONS = 16 };

typedef struct {
    bool tec; /* otherwise diagonal gains */
    asz_paths images;
} asz_parset_entry;

typedef struct {
    asz_parset_entry entries[ASZ_MOST_CORRECTIONS];
    int count;
} asz_parset;

/* It is freed whatever the status. */
asz_status asz_parset_read(const asz_pool *pool, const char *path, asz_parset *parset);
void asz_parset_free(asz_parset *parset);

#endif
