/* A digest of each thing in an input that shapes the state. The duration and the outputs do not.
 * What goes in, and its order, is part of the restart file's format. */
#ifndef ASZ_MAXWELL_JOB_FINGERPRINT_H
#define ASZ_MAXWELL_JOB_FINGERPRINT_H

#include "maxwell/engine/plan.h"

enum { ASZ_MX_ASPECTS = 14 };

typedef struct {
    uint64_t digests[ASZ_MX_ASPECTS];
} asz_mx_fingerprint;

/* `scene` is the input's own, and the plan is of the stored one. */
asz_status asz_mx_fingerprint_take(const asz_mx_scene *scene, const asz_mx_plan *plan,
                                   asz_mx_fingerprint *fingerprint);

/* The first thing that differs, in the input's words, or null. */
const char *asz_mx_fingerprint_difference(const asz_mx_fingerprint *a, const asz_mx_fingerprint *b);

#endif
