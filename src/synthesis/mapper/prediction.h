/* A model's visibilities, for neighbouring channels of one window. */
#ifndef ASZ_SYNTHESIS_MAPPER_PREDICTION_H
#define ASZ_SYNTHESIS_MAPPER_PREDICTION_H

#include "synthesis/mapper/mapper.h"
#include "synthesis/mapper/parts.h"

typedef struct {
    asz_optics optics;
    const asz_observation *observation;
    asz_model_source *models;
    void *user;
    asz_sample_counts counts;
    double samples, done; /* of all rows, for the progress */
} asz_predictor;

/* Stretches of one window whose channels have no gap between them, so that a row is written once. */
typedef struct {
    const asz_stretch *stretches;
    int count;
    int64_t first_channel, channels;
} asz_channel_span;

/* Only the team's leader has a writer. */
asz_status asz_predict_span(asz_predictor *predictor, const asz_channel_span *span, asz_vis_writer *writer);

#endif
