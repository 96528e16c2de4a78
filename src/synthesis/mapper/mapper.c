#include "synthesis/mapper/mapper.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "synthesis/mapper/aterms/response.h"
#include "synthesis/mapper/batch.h"
#include "synthesis/mapper/traffic.h"
#include "synthesis/pixels.h"

typedef struct {
    asz_batch *batches;
    int64_t count;
    asz_memory response;
} band_state;

struct asz_mapper {
    asz_optics optics;
    asz_sample_store *store;
    asz_differences differences;
    asz_memory true_sky, served_model, served_images;
    int band_count;
    band_state bands[];
};

/* What a leader asks of its team. */
typedef enum { DISMISS, MAP_PSF, MAP_RESIDUAL, FIND_RESPONSE, END_BAND } request;

typedef struct {
    request what;
    int band;
    unsigned sets_with_flux;
} order;

static asz_status pass_order(const asz_mapper *self, order *next) {
    return asz_ranks_broadcast(self->optics.setting->team, next, sizeof *next, 0);
}

static asz_status fill(asz_setting *setting, const asz_observation *observation, asz_mapper *self) {
    ASZ_TRY(asz_optics_open(setting, observation, &self->optics));
    self->differences.budget = (asz_budget){"host", ASZ_TOO_LARGE}; /* the parts are cut to fit */
    ASZ_TRY(asz_store_open(setting, observation, self->optics.sample_bytes, &self->store));
    asz_setting_report(setting, ASZ_GRIDDING, 0);
    return asz_optics_take_device(&self->optics);
}

asz_status asz_mapper_open(asz_setting *setting, const asz_observation *observation, asz_mapper **mapper) {
    *mapper = NULL;
    asz_mapper *self = calloc(1, sizeof *self + (size_t)observation->band_count * sizeof(band_state));
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the imagers");
    self->band_count = observation->band_count;
    const asz_status status = fill(setting, observation, self);
    if (status == ASZ_OK)
        *mapper = self;
    else
        asz_mapper_close(self);
    return status;
}

asz_status asz_mapper_begin(asz_mapper *mapper) {
    const asz_setting *setting = mapper->optics.setting;
    ASZ_TRY(asz_optics_join_team(&mapper->optics));
    for (int band = setting->first_band; band < setting->end_band; band++) {
        int64_t count = asz_store_blocks(mapper->store, band);
        ASZ_TRY(asz_optics_match(&mapper->optics, &count));
        mapper->bands[band].batches = calloc((size_t)count + 1, sizeof(asz_batch));
        if (mapper->bands[band].batches == NULL)
            return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of blocks");
        mapper->bands[band].count = count;
    }
    return ASZ_OK;
}

static void end_band(asz_mapper *mapper, int band) {
    band_state *state = &mapper->bands[band];
    for (int64_t i = 0; i < state->count; i++)
        asz_batch_close(&mapper->optics, &state->batches[i]);
    asz_host_free(&state->response);
}

asz_status asz_mapper_end_band(asz_mapper *mapper, int band) {
    end_band(mapper, band);
    return pass_order(mapper, &(order){END_BAND, band});
}

void asz_mapper_close(asz_mapper *mapper) {
    if (mapper == NULL)
        return;
    for (int band = 0; band < mapper->band_count; band++) {
        end_band(mapper, band);
        free(mapper->bands[band].batches);
    }
    asz_host_free(&mapper->true_sky);
    asz_host_free(&mapper->served_model);
    asz_host_free(&mapper->served_images);
    asz_differences_close(&mapper->optics, &mapper->differences);
    if (mapper->store != NULL)
        asz_store_close(mapper->store);
    asz_optics_close(&mapper->optics);
    free(mapper);
}

const asz_sample_store *asz_mapper_store(const asz_mapper *mapper) {
    return mapper->store;
}

/* The PSF is that of the tracks and the weights alone. */
static asz_status map_without_terms(asz_mapper *self, const asz_sample_block *block, asz_mapping *mapping) {
    asz_batch plain = {*block, .passing = true};
    plain.block.correlations = 1;
    plain.block.times = NULL;
    const asz_status status = asz_batch_map(&self->optics, &plain, mapping);
    asz_batch_close(&self->optics, &plain);
    return status;
}

/* A rank that has fewer blocks than another goes along with empty ones. */
static asz_status fetch(asz_mapper *self, int band, int64_t number, asz_sample_block *block) {
    static double nowhere[3];
    if (number < asz_store_blocks(self->store, band))
        return asz_store_fetch(self->store, band, number, block);
    *block = (asz_sample_block){.channels = 1,
                                .sets = self->optics.setting->planes,
                                .correlations = 1,
                                .frequencies = &self->optics.observation->bands[band].frequency,
                                .uvw = nowhere,
                                .stays = true};
    for (int set = 0; set < block->sets; set++) {
        block->values[set] = (asz_complex64 *)nowhere;
        block->weights[set] = (float *)nowhere;
    }
    return ASZ_OK;
}

static asz_status map(asz_mapper *self, int band, asz_mapping *mapping) {
    const asz_setting *setting = self->optics.setting;
    const bool drops_terms = mapping->psf && self->optics.aterms != NULL;
    mapping->differences = &self->differences;
    for (int set = 0; set < mapping->sets; set++) {
        const double weight = asz_store_weight(self->store, band, set);
        mapping->factors[set] = weight > 0 ? 1 / weight : 1;
    }
    for (int64_t i = 0; i < self->bands[band].count; i++) {
        asz_batch *batch = &self->bands[band].batches[i];
        if (drops_terms || asz_batch_needs_block(batch))
            ASZ_TRY(fetch(self, band, i, &batch->block));
        ASZ_TRY(drops_terms ? map_without_terms(self, &batch->block, mapping)
                            : asz_batch_map(&self->optics, batch, mapping));
    }
    const int planes = mapping->psf ? 1 : setting->planes;
    if (!mapping->begun)
        ASZ_TRY(asz_floats_copy(self->optics.pool, NULL, planes * asz_setting_pixels(setting),
                                mapping->images[0]));
    return asz_collect_images(&self->optics, planes, mapping->images[0]);
}

asz_status asz_mapper_psf(asz_mapper *mapper, int band, float *psf) {
    ASZ_TRY(pass_order(mapper, &(order){MAP_PSF, band}));
    return map(mapper, band, &(asz_mapping){.sets = 1, .psf = true, .images = {psf}});
}

static asz_status need_planes(asz_setting *setting, int planes, asz_memory *memory) {
    const int64_t bytes = asz_setting_pixels(setting) * planes * (int64_t)sizeof(float);
    return memory->data != NULL ? ASZ_OK : asz_host_alloc(&setting->images, bytes, memory);
}

asz_status asz_mapper_response(asz_mapper *mapper, int band, const float **response) {
    asz_aterms *aterms = mapper->optics.aterms;
    asz_memory *memory = &mapper->bands[band].response;
    asz_status status = ASZ_OK;
    if (aterms != NULL && memory->data == NULL) {
        ASZ_TRY(need_planes(mapper->optics.setting, 1, memory));
        ASZ_TRY(pass_order(mapper, &(order){FIND_RESPONSE, band}));
        status = asz_response_of_band(aterms, mapper->store, band, memory->data);
    }
    if (status != ASZ_OK)
        asz_host_free(memory);
    *response = memory->data;
    return status;
}

static int sets_of(const asz_mapper *self) {
    return self->optics.aterms != NULL ? 1 : self->optics.setting->planes;
}

static asz_status map_sets(asz_mapper *self, order given, float *model, float *residual) {
    asz_mapping mapping = {.sets = sets_of(self)};
    const int planes = self->optics.setting->planes / mapping.sets;
    const int64_t pixels = planes * asz_setting_pixels(self->optics.setting);
    for (int set = 0; set < mapping.sets; set++) {
        mapping.images[set] = residual + set * pixels;
        if ((given.sets_with_flux >> set & 1) == 0)
            continue;
        mapping.models[set] = model + set * pixels;
        ASZ_TRY(asz_spread_model(&self->optics, planes, model + set * pixels));
    }
    return map(self, given.band, &mapping);
}

static asz_status map_residual(asz_mapper *self, int band, const float *model, float *residual) {
    const asz_setting *setting = self->optics.setting;
    const int64_t pixels = asz_setting_pixels(setting) * setting->planes / sets_of(self);
    order next = {MAP_RESIDUAL, band};
    for (int set = 0; set < sets_of(self) && model != NULL; set++) {
        bool has_flux = false;
        ASZ_TRY(asz_floats_any(setting, model + set * pixels, pixels, &has_flux));
        next.sets_with_flux |= (unsigned)has_flux << set;
    }
    ASZ_TRY(pass_order(self, &next));
    return map_sets(self, next, (float *)model, residual);
}

static asz_status divide(const asz_mapper *self, float *to, const float *from, const float *response) {
    const int64_t pixels = asz_setting_pixels(self->optics.setting);
    for (int plane = 0; plane < self->optics.setting->planes; plane++)
        ASZ_TRY(
            asz_pixels_divide(self->optics.setting, from + plane * pixels, response, to + plane * pixels));
    return ASZ_OK;
}

/* The imagers take the true sky, and give it back times the square of the response. */
asz_status asz_mapper_residual(asz_mapper *mapper, int band, const float *model, float *residual) {
    if (mapper->optics.aterms == NULL || !mapper->optics.aterms->has_gains)
        return map_residual(mapper, band, model, residual);
    const float *response = NULL;
    ASZ_TRY(asz_mapper_response(mapper, band, &response));
    if (model != NULL) {
        ASZ_TRY(need_planes(mapper->optics.setting, mapper->optics.setting->planes, &mapper->true_sky));
        ASZ_TRY(divide(mapper, mapper->true_sky.data, model, response));
    }
    ASZ_TRY(map_residual(mapper, band, model != NULL ? mapper->true_sky.data : NULL, residual));
    return divide(mapper, residual, residual, response);
}

static asz_status obey(asz_mapper *self, order given) {
    asz_setting *setting = self->optics.setting;
    if (given.what == END_BAND) {
        end_band(self, given.band);
        return ASZ_OK;
    }
    if (given.what == FIND_RESPONSE)
        return asz_response_of_band(self->optics.aterms, self->store, given.band, NULL);
    ASZ_TRY(need_planes(setting, setting->planes, &self->served_images));
    if (given.what == MAP_PSF)
        return map(self, given.band,
                   &(asz_mapping){.sets = 1, .psf = true, .images = {self->served_images.data}});
    if (given.sets_with_flux != 0)
        ASZ_TRY(need_planes(setting, setting->planes, &self->served_model));
    return map_sets(self, given, self->served_model.data, self->served_images.data);
}

asz_status asz_mapper_serve(asz_mapper *mapper) {
    for (order given = {0};;) {
        ASZ_TRY(pass_order(mapper, &given));
        if (given.what == DISMISS)
            return ASZ_OK;
        ASZ_TRY(obey(mapper, given));
    }
}

asz_status asz_mapper_dismiss(asz_mapper *mapper) {
    return pass_order(mapper, &(order){DISMISS});
}
