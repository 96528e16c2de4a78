/* The MODEL_DATA that a clean with major cycles leaves in each Measurement Set, which is all that a job may
 * change of the data. */
#ifndef ASZ_SYNTHESIS_JOB_MODEL_COLUMN_H
#define ASZ_SYNTHESIS_JOB_MODEL_COLUMN_H

#include "synthesis/job/job.h"

/* Refuses a set that cannot be written and an input that an image would replace, and opens the copies of
 * finished models if there is any to fill. */
asz_status asz_model_column_prepare(asz_synthesis_job *job);

/* After the images have their names, so that a failure here cannot cost them. */
asz_status asz_model_column_fill(asz_synthesis_job *job);

#endif
