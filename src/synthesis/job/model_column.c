#include "synthesis/job/model_column.h"

#include "base/error.h"
#include "synthesis/job/options.h"

static asz_status check_inputs_stay(const asz_synthesis_job *job) {
    const asz_paths *outputs = &job->products.paths;
    for (int64_t i = 0; i < outputs->count; i++)
        if (asz_selection_find(&job->observation.selection, outputs->paths[i]) >= 0)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                            "%s is an input, which is never overwritten; give another -name",
                            outputs->paths[i]);
    return ASZ_OK;
}

asz_status asz_model_column_prepare(asz_synthesis_job *job) {
    ASZ_TRY(check_inputs_stay(job));
    asz_setting *setting = &job->setting;
    if (!asz_has_major_cycles(&setting->options) || setting->options.keep_model_column)
        return ASZ_OK;
    bool any = false;
    for (int i = 0; i < job->observation.selection.path_count; i++)
        any = any || job->observation.files[i]->format == ASZ_FORMAT_MEASUREMENT_SET;
    const asz_status status = asz_check_prediction(&job->observation, NULL, true);
    if (status != ASZ_OK)
        return ASZ_FAIL(status, "%s; -no-update-model-required leaves it alone", asz_error_message());
    return any ? asz_model_copies_open(setting, (int64_t)setting->options.channels_out * setting->planes,
                                       &job->finished)
               : ASZ_OK;
}

asz_status asz_model_column_fill(asz_synthesis_job *job) {
    if (job->finished.pixels == NULL)
        return ASZ_OK;
    asz_sample_counts counts = {0};
    asz_setting_report(&job->setting, ASZ_WRITING, 0);
    asz_status status = asz_job_share_models(job);
    if (status == ASZ_OK)
        status = asz_predict_into_files(&job->setting, &job->observation, asz_model_copies_band,
                                        &job->finished, NULL, true, &counts);
    return status == ASZ_OK
               ? ASZ_OK
               : ASZ_FAIL(status, "the images are whole, but MODEL_DATA is not: %s", asz_error_message());
}
