/* From a band's planes to its products, and into the sums of all bands. */
#include <math.h>

#include "base/error.h"
#include "synthesis/job/beam.h"
#include "synthesis/job/job.h"
#include "synthesis/pixels.h"

static bool is_sums(const asz_band_images *images) {
    return images->band == ASZ_ALL_CHANNELS;
}

static bool gives_summary(const asz_synthesis_job *job, const asz_band_images *images) {
    return is_sums(images) || job->setting.options.channels_out == 1;
}

static float *plane_of(const asz_synthesis_job *job, float *planes, int plane) {
    return planes != NULL ? planes + plane * asz_setting_pixels(&job->setting) : NULL;
}

static asz_status put(asz_synthesis_job *job, const asz_band_images *images, asz_image_kind kind, int plane,
                      const float *pixels) {
    asz_sky_image heading = asz_products_heading(&job->setting, &job->observation, images->band);
    heading.beam = images->beam;
    heading.weight = images->weights[plane];
    return asz_products_put(&job->products, (asz_product){kind, images->band, plane}, heading, pixels);
}

static asz_status gather(asz_synthesis_job *job, const asz_band_images *images, int plane,
                         const float *pixels, float *sums) {
    if (sums == NULL || is_sums(images))
        return ASZ_OK;
    const double whole = job->sums.weights[plane];
    return asz_pixels_gather(&job->setting, pixels, whole > 0 ? images->weights[plane] / whole : 0,
                             images->band == job->setting.first_band, plane_of(job, sums, plane));
}

static double longest_uv(const asz_synthesis_job *job, const asz_band_images *images) {
    const asz_sample_store *store = asz_mapper_store(job->mapper);
    if (!is_sums(images))
        return asz_store_longest_uv(store, images->band);
    double longest = 0;
    for (int band = 0; band < job->observation.band_count; band++)
        longest = fmax(longest, asz_store_longest_uv(store, band));
    return longest;
}

asz_status asz_job_deliver_psf(asz_synthesis_job *job, asz_band_images *images) {
    asz_setting_report(&job->setting, ASZ_RESTORING, 0);
    const float *psf = images->weights[0] > 0 ? images->psf : NULL;
    images->beam = asz_beam_choose(&job->setting, psf, longest_uv(job, images), &job->warned_of_beam);
    if (gives_summary(job, images))
        job->summary.beam = images->beam;
    ASZ_TRY(gather(job, images, 0, images->psf, job->sums.psf));
    return put(job, images, ASZ_PSF, 0, images->psf);
}

asz_status asz_job_deliver_dirty(asz_synthesis_job *job, const asz_band_images *images) {
    float *planes = images->dirty != NULL ? images->dirty : images->residual;
    for (int plane = 0; plane < job->setting.planes; plane++) {
        ASZ_TRY(gather(job, images, plane, plane_of(job, planes, plane), job->sums.dirty));
        ASZ_TRY(put(job, images, ASZ_DIRTY, plane, plane_of(job, planes, plane)));
    }
    return ASZ_OK;
}

static asz_status summarise(asz_synthesis_job *job, const asz_band_images *images) {
    asz_pixel_totals residual = {0}, model = {0};
    ASZ_TRY(asz_pixels_measure(&job->setting, images->residual, &residual));
    if (images->model != NULL)
        ASZ_TRY(asz_pixels_measure(&job->setting, images->model, &model));
    job->summary.peak = residual.peak;
    job->summary.rms = sqrt(residual.squares / (double)asz_setting_pixels(&job->setting));
    job->summary.flux = model.sum;
    return ASZ_OK;
}

static asz_status put_corrected(asz_synthesis_job *job, const asz_band_images *images, asz_image_kind kind,
                                int plane, const float *pixels) {
    if (images->response == NULL)
        return ASZ_OK;
    ASZ_TRY(asz_pixels_divide(&job->setting, pixels, images->response, job->spare));
    return put(job, images, kind, plane, job->spare);
}

static asz_status deliver_model(asz_synthesis_job *job, const asz_band_images *images, int plane) {
    const float *model = plane_of(job, images->model, plane);
    ASZ_TRY(gather(job, images, plane, model, job->sums.model));
    ASZ_TRY(put(job, images, ASZ_MODEL, plane, model));
    ASZ_TRY(put_corrected(job, images, ASZ_MODEL_CORRECTED, plane, model));
    if (job->finished.pixels == NULL || is_sums(images))
        return ASZ_OK;
    return asz_model_copies_put(&job->finished, (int64_t)images->band * job->setting.planes + plane,
                                images->response != NULL ? job->spare : model);
}

static asz_status deliver_plane(asz_synthesis_job *job, const asz_band_images *images, int plane) {
    const float *residual = plane_of(job, images->residual, plane), *restored = residual;
    ASZ_TRY(gather(job, images, plane, residual, job->sums.residual));
    ASZ_TRY(put(job, images, ASZ_RESIDUAL, plane, residual));
    if (images->model != NULL) {
        ASZ_TRY(deliver_model(job, images, plane));
        asz_setting_report(&job->setting, ASZ_RESTORING, 0);
        const asz_beam beam = images->weights[plane] > 0 ? images->beam : (asz_beam){0};
        ASZ_TRY(asz_restore(&job->setting, beam, plane_of(job, images->model, plane), residual, job->spare));
        restored = job->spare;
    }
    ASZ_TRY(put(job, images, ASZ_RESTORED, plane, restored));
    return put_corrected(job, images, ASZ_RESTORED_CORRECTED, plane, restored);
}

asz_status asz_job_deliver_results(asz_synthesis_job *job, const asz_band_images *images) {
    asz_setting_report(&job->setting, ASZ_RESTORING, 0);
    if (gives_summary(job, images))
        ASZ_TRY(summarise(job, images));
    ASZ_TRY(gather(job, images, 0, images->response, job->sums.response));
    for (int plane = 0; plane < job->setting.planes; plane++)
        ASZ_TRY(deliver_plane(job, images, plane));
    return ASZ_OK;
}
