/* Copies of models. Most of a model is zero, and takes no memory here. */
#ifndef ASZ_SYNTHESIS_JOB_MODEL_COPIES_H
#define ASZ_SYNTHESIS_JOB_MODEL_COPIES_H

#include "synthesis/setting.h"

typedef struct {
    asz_setting *setting;
    float *pixels; /* [plane][y][x], and zero at first */
    uint8_t *used; /* for each page of them */
    int64_t mapped_bytes;
    _Atomic int64_t charged_bytes;
} asz_model_copies;

/* It is closed whatever the status, and may be closed when it is zeroed. */
asz_status asz_model_copies_open(asz_setting *setting, int64_t planes, asz_model_copies *copies);
void asz_model_copies_close(asz_model_copies *copies);

asz_status asz_model_copies_put(asz_model_copies *copies, int64_t plane, const float *pixels);

static inline const float *asz_model_copies_plane(const asz_model_copies *copies, int64_t plane) {
    return copies->pixels + plane * asz_setting_pixels(copies->setting);
}

/* An asz_model_source for copies of [band][Stokes parameter]. */
const float *asz_model_copies_band(void *copies, int band);

#endif
