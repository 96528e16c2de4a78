/* The restart file. docs/maxwell.md gives its format. */
#ifndef ASZ_MAXWELL_JOB_RESTART_H
#define ASZ_MAXWELL_JOB_RESTART_H

#include "maxwell/engine/engine.h"
#include "maxwell/job/fingerprint.h"

/* An interrupt of the context does not stop it. */
asz_status asz_mx_restart_save(asz_mx_engine *engine, const asz_mx_fingerprint *fingerprint,
                               const char *path);

typedef struct {
    const char *path;
    FILE *file;
    int64_t step, bytes;
} asz_mx_restart;

/* Reads it all, and refuses one that is damaged or of another fingerprint. One that did not open may be
 * closed, and so may a zeroed one. */
asz_status asz_mx_restart_open(const char *path, const asz_mx_fingerprint *fingerprint,
                               const asz_context *context, asz_mx_restart *restart);
asz_status asz_mx_restart_load(asz_mx_restart *restart, asz_mx_engine *engine);
void asz_mx_restart_close(asz_mx_restart *restart);

#endif
