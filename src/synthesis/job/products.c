#include "synthesis/job/products.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "gpu/context.h"
#include "synthesis/format/fits_image.h"
#include "synthesis/job/options.h"
#include "synthesis/job/source_list.h"

asz_status asz_product_add_path(const asz_setting *setting, asz_product product, asz_paths *paths) {
    static const char *const kinds[ASZ_IMAGE_KINDS] = {"dirty", "psf",      "model",   "residual",
                                                       "image", "model-pb", "image-pb"};
    static const char *const letters[] = {"-I", "-Q", "-U", "-V"};
    char band[16] = "";
    if (product.band == ASZ_ALL_CHANNELS)
        (void)snprintf(band, sizeof band, "-MFS");
    else if (setting->options.channels_out > 1)
        (void)snprintf(band, sizeof band, "-%04d", product.band);
    const bool lettered = setting->planes > 1 && product.kind != ASZ_PSF;
    return asz_paths_add(paths, "%s%s%s-%s.fits", setting->options.name, band,
                         lettered ? letters[__builtin_ctz(asz_setting_stokes(setting, product.plane))] : "",
                         kinds[product.kind]);
}

bool asz_product_is_made(const asz_synthesis_options *options, asz_image_kind kind) {
    if (kind == ASZ_PSF || options->psf_only)
        return kind == ASZ_PSF && asz_has_psf(options);
    if ((kind == ASZ_MODEL_CORRECTED || kind == ASZ_RESTORED_CORRECTED) && options->aterm_config == NULL)
        return false;
    if (kind == ASZ_DIRTY)
        return !options->no_dirty;
    return kind == ASZ_RESTORED || kind == ASZ_RESTORED_CORRECTED || asz_has_model(options);
}

static int planes_of(const asz_setting *setting, asz_image_kind kind) {
    return kind == ASZ_PSF ? 1 : setting->planes;
}

/* Of those that this rank writes. The sums come just before band 0. */
static int first_band(const asz_setting *setting) {
    return setting->options.channels_out > 1 && setting->first_band == 0 ? ASZ_ALL_CHANNELS
                                                                         : setting->first_band;
}

static asz_status list_kind(asz_products *self, asz_image_kind kind) {
    const asz_setting *setting = self->setting;
    self->first_of_kind[kind] = self->own_paths.count;
    if (!asz_product_is_made(&setting->options, kind))
        return ASZ_OK;
    for (int band = first_band(setting); band < setting->options.channels_out; band++)
        for (int plane = 0; plane < planes_of(setting, kind); plane++) {
            ASZ_TRY(asz_product_add_path(setting, (asz_product){kind, band, plane}, &self->paths));
            if (band < setting->end_band)
                ASZ_TRY(asz_product_add_path(setting, (asz_product){kind, band, plane}, &self->own_paths));
        }
    return ASZ_OK;
}

asz_status asz_products_open(asz_setting *setting, asz_products *products) {
    *products = (asz_products){.setting = setting};
    if (setting->options.name == NULL)
        return ASZ_OK;
    ASZ_TRY(asz_fits_check_built());
    asz_scribes_open(setting, &products->scribes);
    /* The first file warns off other runs of this name, so it is one that nearly all of them make. */
    ASZ_TRY(list_kind(products, ASZ_RESTORED));
    for (int kind = 0; kind < ASZ_IMAGE_KINDS; kind++)
        if (kind != ASZ_RESTORED)
            ASZ_TRY(list_kind(products, kind));
    if (setting->options.source_list) {
        ASZ_TRY(asz_paths_add(&products->paths, "%s-sources.txt", setting->options.name));
        ASZ_TRY(asz_paths_add(&products->own_paths, "%s-sources.txt", setting->options.name));
    }
    return asz_outputs_reserve(products->own_paths.paths, products->own_paths.count,
                               asz_context_pool(setting->context), &products->outputs);
}

void asz_products_close(asz_products *products) {
    asz_scribes_close(&products->scribes);
    asz_outputs_close(products->outputs);
    asz_paths_free(&products->paths);
    asz_paths_free(&products->own_paths);
    *products = (asz_products){0};
}

static asz_output_band band_of(const asz_observation *observation, int band) {
    if (band != ASZ_ALL_CHANNELS)
        return observation->bands[band];
    const asz_output_band first = observation->bands[0],
                          last = observation->bands[observation->band_count - 1];
    const double low = first.frequency - first.width / 2, high = last.frequency + last.width / 2;
    return (asz_output_band){(low + high) / 2, high - low};
}

asz_sky_image asz_products_heading(const asz_setting *setting, const asz_observation *observation, int band) {
    const asz_output_band span = band_of(observation, band);
    asz_sky_image heading = {.width = setting->options.width,
                             .height = setting->options.height,
                             .cell_x = setting->options.cell,
                             .cell_y = setting->options.cell,
                             .ra = observation->centre.ra,
                             .dec = observation->centre.dec,
                             .equinox = observation->centre.equinox,
                             .frequency = span.frequency,
                             .bandwidth = span.width,
                             .mjd = isfinite(observation->start) ? observation->start / 86400 : 0};
    (void)snprintf(heading.object, sizeof heading.object, "%s", observation->centre.name);
    (void)snprintf(heading.telescope, sizeof heading.telescope, "%s", observation->files[0]->telescope);
    (void)snprintf(heading.observer, sizeof heading.observer, "%s", observation->files[0]->observer);
    return heading;
}

asz_status asz_products_put(asz_products *products, asz_product product, asz_sky_image heading,
                            const float *pixels) {
    asz_setting *setting = products->setting;
    if (!asz_product_is_made(&setting->options, product.kind))
        return ASZ_OK;
    asz_setting_report(setting, ASZ_WRITING, 0);
    const bool is_model = product.kind == ASZ_MODEL || product.kind == ASZ_MODEL_CORRECTED;
    (void)snprintf(heading.unit, sizeof heading.unit, "%s", is_model ? "JY/PIXEL" : "JY/BEAM");
    heading.stokes = asz_setting_stokes(setting, product.plane);
    heading.pixels = (float *)pixels;
    const asz_synthesis_observer *observer = &setting->observer;
    if (observer->image != NULL && !observer->image(observer->user, product.kind, product.band, &heading))
        return ASZ_FAIL(ASZ_INTERRUPTED, "the caller refused an image");
    if (products->outputs == NULL)
        return ASZ_OK;
    const int64_t file = products->first_of_kind[product.kind] + product.plane +
                         (int64_t)(product.band - first_band(setting)) * planes_of(setting, product.kind);
    ASZ_TRY(asz_outputs_begin(products->outputs, file));
    return asz_scribes_write(&products->scribes,
                             &(asz_image_file){products->outputs, file, heading, setting->options.history});
}

asz_status asz_products_put_sources(asz_products *products, const asz_sky_image *heading,
                                    const asz_component_list *list) {
    const int64_t file = products->own_paths.count - 1;
    char *text = NULL;
    size_t bytes = 0;
    ASZ_TRY(asz_outputs_begin(products->outputs, file));
    ASZ_TRY(asz_source_list_format(heading, list, &text, &bytes));
    const asz_status status = asz_outputs_write(products->outputs, file, 0, text, (int64_t)bytes);
    free(text);
    ASZ_TRY(status);
    return asz_outputs_end(products->outputs, file);
}

asz_status asz_products_commit(asz_setting *setting, asz_products *products) {
    if (setting->options.name == NULL)
        return ASZ_OK;
    asz_setting_report(setting, ASZ_WRITING, 1);
    ASZ_TRY(asz_scribes_wait(&products->scribes));
    ASZ_TRY(asz_ranks_meet(setting->ranks));
    if (products->outputs != NULL)
        ASZ_TRY(asz_outputs_commit(products->outputs));
    ASZ_TRY(asz_ranks_meet(setting->ranks));
    const asz_synthesis_observer *observer = &setting->observer;
    for (int64_t i = 0; i < products->paths.count && observer->wrote != NULL; i++)
        observer->wrote(observer->user, products->paths.paths[i]);
    return ASZ_OK;
}
