/* Between an observation's samples and a band's images, which are [plane][y][x] on the host.
 *
 * Images are normalised so that a source of 1 Jy peaks at 1. With A-terms they are of the apparent sky, which
 * is the true one times the response, so that the noise is even and one PSF serves. */
#ifndef ASZ_SYNTHESIS_MAPPER_MAPPER_H
#define ASZ_SYNTHESIS_MAPPER_MAPPER_H

#include "synthesis/data/store.h"

typedef struct asz_mapper asz_mapper;

/* Reads the samples into a store of its own, and shares the budgets among that and its imagers. */
asz_status asz_mapper_open(asz_setting *setting, const asz_observation *observation, asz_mapper **mapper);
void asz_mapper_close(asz_mapper *mapper);

const asz_sample_store *asz_mapper_store(const asz_mapper *mapper);

/* Around a team's work. Its leader makes the calls below, and then dismisses the others, who serve. */
asz_status asz_mapper_begin(asz_mapper *mapper);
asz_status asz_mapper_serve(asz_mapper *mapper);
asz_status asz_mapper_dismiss(asz_mapper *mapper);

/* One plane, with the weights of the first. A band without samples has images of zero. */
asz_status asz_mapper_psf(asz_mapper *mapper, int band, float *psf);

/* Of the samples less the model. A null model gives the dirty image. */
asz_status asz_mapper_residual(asz_mapper *mapper, int band, const float *model, float *residual);

/* One plane, or null without A-terms. It is zero where it is too weak to divide by. */
asz_status asz_mapper_response(asz_mapper *mapper, int band, const float **response);

/* Leaves to the later bands what this one holds of the budgets. Its response is no longer valid. */
asz_status asz_mapper_end_band(asz_mapper *mapper, int band);

/* Gives a band's model of the true sky, which stays valid until the prediction ends. */
typedef const float *asz_model_source(void *user, int band);

/* Whether the prediction below could write every file. It changes nothing. */
asz_status asz_check_prediction(const asz_observation *observation, const char *out, bool sets_only);

/* All of the team's ranks call it, with the same models, and its leader writes.
 * For every selected row and channel, flagged or not. `out` is as in asz_predict. With `sets_only`, files
 * that are not Measurement Sets are passed over. */
asz_status asz_predict_into_files(asz_setting *setting, const asz_observation *observation,
                                  asz_model_source *models, void *user, const char *out, bool sets_only,
                                  asz_sample_counts *counts);

#endif
