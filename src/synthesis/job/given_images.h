/* The images that a job reads: models and masks. */
#ifndef ASZ_SYNTHESIS_JOB_GIVEN_IMAGES_H
#define ASZ_SYNTHESIS_JOB_GIVEN_IMAGES_H

#include "synthesis/job/model_copies.h"

/* Reads the models of all bands and Stokes parameters into `copies`, and refuses one that is unlike `like`.
 * If that has only a phase centre, the first model gives the setting its geometry. */
asz_status asz_models_read(asz_setting *setting, asz_image_kind kind, asz_sky_image like,
                           asz_model_copies *copies);

/* A byte for each pixel. */
asz_status asz_mask_read(asz_setting *setting, const asz_sky_image *like, asz_memory *mask);

#endif
