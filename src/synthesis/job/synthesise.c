/* A job from start to end. Whatever can be refused is refused before the samples are read. */
#include <inttypes.h>

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "synthesis/job/device.h"
#include "synthesis/job/given_images.h"
#include "synthesis/job/job.h"
#include "synthesis/job/loan.h"
#include "synthesis/job/model_column.h"
#include "synthesis/job/options.h"
#include "synthesis/pixels.h"

/* Hands out planes from one allocation, or without one only counts them. */
typedef struct {
    float *first;
    int64_t pixels, count;
} dealer;

static float *deal(dealer *from, bool wanted, int planes) {
    float *dealt = wanted && from->first != NULL ? from->first + from->count * from->pixels : NULL;
    from->count += wanted ? planes : 0;
    return dealt;
}

static asz_band_images deal_band(const asz_setting *setting, dealer *from, bool sums) {
    const asz_synthesis_options *options = &setting->options;
    asz_band_images images = {.band = ASZ_ALL_CHANNELS};
    images.psf = deal(from, asz_has_psf(options), 1);
    images.residual = deal(from, !options->psf_only, setting->planes);
    images.model = deal(from, asz_has_model(options), setting->planes);
    images.dirty = deal(from, sums && asz_has_model(options) && !options->no_dirty, setting->planes);
    images.response = deal(from, sums && asz_product_is_made(options, ASZ_RESTORED_CORRECTED), 1);
    return images;
}

static int64_t deal_all(asz_synthesis_job *job) {
    const asz_setting *setting = &job->setting;
    dealer from = {.first = job->planes.data, .pixels = asz_setting_pixels(setting)};
    for (int i = 0; i < job->band_count; i++)
        job->bands[i] = deal_band(setting, &from, false);
    if (setting->options.channels_out > 1)
        job->sums = deal_band(setting, &from, true);
    job->spare = deal(&from, asz_has_model(&setting->options) || setting->options.aterm_config != NULL, 1);
    return from.count;
}

static asz_status allocate_images(asz_synthesis_job *job) {
    asz_setting *setting = &job->setting;
    const asz_synthesis_options *options = &setting->options;
    job->band_count = asz_joins_bands(options) ? options->channels_out : 1;
    ASZ_TRY(asz_host_alloc(&setting->images, job->band_count * (int64_t)sizeof *job->bands, &job->band_list));
    job->bands = job->band_list.data;
    const int64_t count = deal_all(job);
    const int64_t bytes = asz_size_mul(count * (int64_t)sizeof(float), asz_setting_pixels(setting));
    if (bytes > asz_budget_left(&setting->images))
        return ASZ_FAIL(ASZ_NO_MEMORY,
                        "images of %" PRId64 " x %" PRId64 " pixels need %s of memory, and %s is free",
                        options->width, options->height, asz_amount_needed(bytes).text,
                        asz_amount_of(asz_budget_left(&setting->images)).text);
    ASZ_TRY(asz_host_alloc(&setting->images, bytes, &job->planes));
    (void)deal_all(job);
    return ASZ_OK;
}

static asz_status prepare(asz_synthesis_job *job) {
    asz_setting *setting = &job->setting;
    const asz_synthesis_options *options = &setting->options;
    ASZ_TRY(asz_job_form_teams(job));
    const bool leads = asz_ranks_leads(setting->team);
    if (leads && options->width > 0)
        ASZ_TRY(allocate_images(job));
    if (leads)
        ASZ_TRY(asz_products_open(setting, &job->products));
    ASZ_TRY(asz_observation_open(setting->context, &options->selection, options->channels_out,
                                 &job->observation));
    ASZ_TRY(asz_observation_compare(setting->ranks, &job->observation));
    ASZ_TRY(asz_setting_suggest_geometry(setting, &job->observation));
    if (leads && job->bands == NULL)
        ASZ_TRY(allocate_images(job));
    const asz_sky_image heading = asz_products_heading(setting, &job->observation, 0);
    if (leads && options->clean.iterations > 0 && options->clean.mask != NULL)
        ASZ_TRY(asz_mask_read(setting, &heading, &job->mask));
    if (leads && options->resume)
        ASZ_TRY(asz_models_read(setting, ASZ_MODEL, heading, &job->earlier));
    ASZ_TRY(asz_model_column_prepare(job));
    return asz_setting_choose_device(setting, &job->observation);
}

/* Teams take about as long as each other, so rank 0's stands for all. */
static void report_band(asz_setting *setting, int band) {
    asz_setting_report(setting, ASZ_GRIDDING,
                       (double)(band - setting->first_band) / (setting->end_band - setting->first_band));
}

asz_status asz_job_map(asz_synthesis_job *job, const asz_band_images *images, bool with_model) {
    report_band(&job->setting, images->band);
    return asz_mapper_residual(job->mapper, images->band, with_model ? images->model : NULL,
                               images->residual);
}

static void weigh_band(asz_synthesis_job *job, asz_band_images *images) {
    const asz_setting *setting = &job->setting;
    int empty = 0;
    for (int plane = 0; plane < setting->planes; plane++) {
        images->weights[plane] = asz_store_weight(asz_mapper_store(job->mapper), images->band, plane);
        empty += images->weights[plane] == 0;
    }
    if (empty > 0)
        asz_setting_warn(setting,
                         "output channel %d (%.6g MHz) has no usable samples%s, so those images are zero",
                         images->band, job->observation.bands[images->band].frequency / 1e6,
                         empty < setting->planes ? " for some Stokes parameters" : "");
}

static asz_status start_model(asz_synthesis_job *job, const asz_band_images *images) {
    const asz_setting *setting = &job->setting;
    for (int plane = 0; plane < setting->planes && images->model != NULL; plane++) {
        float *model = images->model + plane * asz_setting_pixels(setting);
        const int64_t place = (int64_t)images->band * setting->planes + plane;
        ASZ_TRY(setting->options.resume
                    ? asz_pixels_gather(setting, asz_model_copies_plane(&job->earlier, place), 1, true, model)
                    : asz_pixels_clear(setting, model));
    }
    return ASZ_OK;
}

static asz_status start_band(asz_synthesis_job *job, int band, asz_band_images *images) {
    asz_setting *setting = &job->setting;
    images->band = band;
    weigh_band(job, images);
    report_band(setting, band);
    if (images->psf != NULL)
        ASZ_TRY(asz_mapper_psf(job->mapper, band, images->psf));
    ASZ_TRY(asz_job_deliver_psf(job, images));
    if (setting->options.psf_only)
        return ASZ_OK;
    ASZ_TRY(start_model(job, images));
    ASZ_TRY(asz_job_map(job, images, setting->options.resume));
    return asz_job_deliver_dirty(job, images);
}

static asz_status finish_band(asz_synthesis_job *job, asz_band_images *images) {
    const float *response = NULL;
    asz_setting_report(&job->setting, ASZ_GRIDDING, 1);
    ASZ_TRY(asz_mapper_response(job->mapper, images->band, &response));
    images->response = (float *)response;
    ASZ_TRY(asz_job_deliver_results(job, images));
    return asz_mapper_end_band(job->mapper, images->band);
}

static asz_status image_bands(asz_synthesis_job *job, int first) {
    const asz_synthesis_options *options = &job->setting.options;
    for (int i = 0; i < job->band_count; i++)
        ASZ_TRY(start_band(job, first + i, &job->bands[i]));
    if (options->clean.iterations > 0)
        ASZ_TRY(asz_job_clean(job));
    for (int i = 0; i < job->band_count && !options->psf_only; i++)
        ASZ_TRY(finish_band(job, &job->bands[i]));
    return ASZ_OK;
}

static asz_status deliver_sums(asz_synthesis_job *job) {
    ASZ_TRY(asz_job_deliver_psf(job, &job->sums));
    if (job->setting.options.psf_only)
        return ASZ_OK;
    ASZ_TRY(asz_job_deliver_dirty(job, &job->sums));
    return asz_job_deliver_results(job, &job->sums);
}

static asz_status work_in_team(asz_synthesis_job *job) {
    asz_setting *setting = &job->setting;
    ASZ_TRY(asz_mapper_begin(job->mapper));
    ASZ_TRY(asz_loan_take(setting, setting->team));
    if (!asz_ranks_leads(setting->team))
        return asz_mapper_serve(job->mapper);
    if (!asz_ranks_leads(setting->ranks)) {
        asz_text_open(&job->warnings);
        setting->warnings = &job->warnings;
    }
    for (int first = setting->first_band; first < setting->end_band; first += job->band_count)
        ASZ_TRY(image_bands(job, first));
    return asz_mapper_dismiss(job->mapper);
}

static asz_status make_images(void *shared) {
    asz_synthesis_job *job = shared;
    const int bands = job->setting.options.channels_out;
    ASZ_TRY(asz_mapper_open(&job->setting, &job->observation, &job->mapper));
    const asz_sample_store *store = asz_mapper_store(job->mapper);
    job->summary.samples = asz_store_counts(store);
    for (int band = 0; band < bands; band++)
        for (int plane = 0; plane < job->setting.planes; plane++)
            job->sums.weights[plane] += asz_store_weight(store, band, plane);
    ASZ_TRY(asz_ranks_meet(job->setting.ranks)); /* or a team could wait for a rank that has failed */
    ASZ_TRY(ASZ_TOGETHER(job->setting.team, work_in_team(job)));
    ASZ_TRY(asz_job_collect(job));
    if (job->teams > 1)
        ASZ_TRY(asz_loan_take(&job->setting, job->setting.ranks));
    return bands > 1 && asz_ranks_leads(job->setting.ranks) ? deliver_sums(job) : ASZ_OK;
}

/* A GPU starts while the samples are read, or if it is certain to be wanted, from the first. */
static asz_status run(void *shared) {
    asz_synthesis_job *job = shared;
    ASZ_TRY(prepare(job));
    asz_context *context = job->setting.context;
    return asz_context_insists_on_gpu(context) ? make_images(job)
                                               : asz_context_start_gpu_during(context, make_images, job);
}

static asz_status synthesise(asz_context *context, const asz_synthesis_options *options,
                             const asz_synthesis_observer *observer, asz_synthesis_summary *summary) {
    char folder[PATH_MAX];
    asz_synthesis_job job = {0};
    ASZ_TRY(asz_setting_begin(context, options, observer, folder, &job.setting));
    asz_ranks *ranks = job.setting.ranks;
    asz_status status = ASZ_TOGETHER(ranks, asz_context_insists_on_gpu(context)
                                                ? asz_context_start_gpu_during(context, run, &job)
                                                : run(&job));
    if (job.mapper != NULL)
        asz_mapper_close(job.mapper);
    asz_loan_end(&job.setting);
    asz_job_join_teams(&job);
    asz_model_copies_close(&job.earlier);
    asz_host_free(&job.mask);
    asz_host_free(&job.planes);
    asz_host_free(&job.band_list);

    /* The last files were being written while all that was freed. */
    if (status == ASZ_OK)
        status = asz_products_commit(&job.setting, &job.products);
    asz_products_close(&job.products);
    if (status == ASZ_OK)
        status = asz_model_column_fill(&job);
    if (status == ASZ_OK)
        asz_setting_summarise(&job.setting, &job.summary);
    if (status == ASZ_OK)
        status = asz_ranks_broadcast(ranks, &job.summary, sizeof job.summary, 0);
    if (summary != NULL)
        *summary = job.summary;
    asz_model_copies_close(&job.finished);
    asz_observation_close(&job.observation);
    return status;
}

asz_status asz_synthesise(asz_context *context, const asz_synthesis_options *options,
                          const asz_synthesis_observer *observer, asz_synthesis_summary *summary) {
    return ASZ_TOGETHER(asz_context_ranks(context), synthesise(context, options, observer, summary));
}
