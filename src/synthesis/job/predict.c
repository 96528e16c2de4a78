#include <unistd.h>

#include "base/error.h"
#include "gpu/context.h"
#include "synthesis/job/device.h"
#include "synthesis/job/given_images.h"
#include "synthesis/job/options.h"
#include "synthesis/job/products.h"
#include "synthesis/mapper/mapper.h"

typedef struct {
    asz_setting setting;
    asz_observation observation;
    asz_model_copies models;
    asz_paths corrected;
    asz_synthesis_summary summary;
} prediction;

/* With A-terms a clean's model is of the apparent sky, and its corrected twin of the true one. */
static asz_status choose_kind(prediction *self, asz_image_kind *kind) {
    *kind = ASZ_MODEL;
    if (self->setting.options.aterm_config == NULL)
        return ASZ_OK;
    ASZ_TRY(
        asz_product_add_path(&self->setting, (asz_product){.kind = ASZ_MODEL_CORRECTED}, &self->corrected));
    if (access(self->corrected.paths[0], F_OK) == 0)
        *kind = ASZ_MODEL_CORRECTED;
    return ASZ_OK;
}

static asz_status predict(prediction *self, const char *out) {
    asz_setting *setting = &self->setting;
    const asz_synthesis_options *options = &setting->options;
    if (options->name == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a prediction needs the name of its model images");
    if (out != NULL)
        ASZ_TRY(asz_output_check(out));
    asz_image_kind kind;
    ASZ_TRY(choose_kind(self, &kind));
    ASZ_TRY(asz_observation_open(setting->context, &options->selection, options->channels_out,
                                 &self->observation));
    ASZ_TRY(asz_observation_compare(setting->ranks, &self->observation));
    const asz_vis_field *centre = &self->observation.centre;
    ASZ_TRY(
        asz_models_read(setting, kind, (asz_sky_image){.ra = centre->ra, .dec = centre->dec}, &self->models));
    ASZ_TRY(asz_setting_choose_device(setting, &self->observation));
    asz_setting_report(setting, ASZ_GRIDDING, 0);
    ASZ_TRY(asz_predict_into_files(setting, &self->observation, asz_model_copies_band, &self->models, out,
                                   false, &self->summary.samples));
    if (out != NULL && setting->observer.wrote != NULL)
        setting->observer.wrote(setting->observer.user, out);
    asz_setting_summarise(setting, &self->summary);
    return ASZ_OK;
}

static asz_status run(asz_context *context, const asz_synthesis_options *options, const char *out,
                      const asz_synthesis_observer *observer, asz_synthesis_summary *summary) {
    char folder[PATH_MAX];
    prediction self = {0};
    ASZ_TRY(asz_setting_begin(context, options, observer, folder, &self.setting));
    self.setting.options.clean.iterations = 0;
    const asz_status status = predict(&self, out);
    if (summary != NULL)
        *summary = self.summary;
    asz_paths_free(&self.corrected);
    asz_model_copies_close(&self.models);
    asz_observation_close(&self.observation);
    return status;
}

asz_status asz_predict(asz_context *context, const asz_synthesis_options *options, const char *out,
                       const asz_synthesis_observer *observer, asz_synthesis_summary *summary) {
    return ASZ_TOGETHER(asz_context_ranks(context), run(context, options, out, observer, summary));
}
