/* The state of one asz_synthesise. */
#ifndef ASZ_SYNTHESIS_JOB_JOB_H
#define ASZ_SYNTHESIS_JOB_JOB_H

#include "synthesis/job/model_copies.h"
#include "synthesis/job/products.h"
#include "synthesis/mapper/mapper.h"

/* A band's images, or the weighted sums of all bands'. What the job does not need is null. */
typedef struct {
    int band;
    asz_beam beam;
    double weights[4];
    float *psf;
    float *residual, *model; /* [plane][y][x] */
    float *dirty;            /* only of the sums, since a band's is its first residual */
    float *response;
} asz_band_images;

typedef struct {
    asz_setting setting;
    asz_observation observation;
    asz_products products;
    asz_mapper *mapper;

    asz_memory band_list, planes, mask;
    asz_band_images *bands; /* those in memory: all if they are joined, and otherwise one at a time */
    int band_count;
    asz_band_images sums; /* with several bands */
    float *spare;         /* a plane */

    asz_model_copies earlier;  /* the models from which it resumes */
    asz_model_copies finished; /* the true sky's, for MODEL_DATA */
    asz_synthesis_summary summary;
    bool warned_of_beam;

    int teams;
    asz_ranks *leaders; /* on the other ranks, those */
    asz_text warnings;
} asz_synthesis_job;

/* teams.c. All of the job's ranks make these calls. */

asz_status asz_job_form_teams(asz_synthesis_job *job);

/* Brings the teams' sums, summaries and warnings to rank 0. */
asz_status asz_job_collect(asz_synthesis_job *job);

/* Gives every rank all the finished models. */
asz_status asz_job_share_models(asz_synthesis_job *job);

/* Leaves all ranks in one team, whatever has failed. */
void asz_job_join_teams(asz_synthesis_job *job);

/* Cleans the bands in memory, and leaves their models and residuals final. */
asz_status asz_job_clean(asz_synthesis_job *job);

/* Makes a band's residual from the samples, and from its model if `with_model`. */
asz_status asz_job_map(asz_synthesis_job *job, const asz_band_images *images, bool with_model);

/* Each hands over a band's images and adds them to the sums, or hands over the sums. */
asz_status asz_job_deliver_psf(asz_synthesis_job *job, asz_band_images *images);
asz_status asz_job_deliver_dirty(asz_synthesis_job *job, const asz_band_images *images);
asz_status asz_job_deliver_results(asz_synthesis_job *job, const asz_band_images *images);

#endif
