#include "synthesis/clean/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"

enum { PAINTED_ROWS = 64, AVERAGING_PASSES = 3 };

static asz_status make_room(asz_ledger *ledger, int64_t more) {
    if (ledger->count + more <= ledger->room)
        return ASZ_OK;
    const int64_t room = 2 * ledger->count + more,
                  value_bytes = asz_ledger_stride(ledger) * (int64_t)sizeof(float);
    asz_memory memory = {0};
    ASZ_TRY(asz_host_alloc(&ledger->setting->images,
                           asz_size_mul(room, value_bytes + (int64_t)sizeof(asz_ledger_place)), &memory));
    asz_ledger_place *places = memory.data;
    if (ledger->count > 0) {
        memcpy(places, ledger->places, (size_t)ledger->count * sizeof *places);
        memcpy(places + room, ledger->values, (size_t)(ledger->count * value_bytes));
    }
    asz_host_free(&ledger->memory);
    ledger->memory = memory;
    ledger->room = room;
    ledger->places = places;
    ledger->values = (float *)(places + room);
    return ASZ_OK;
}

asz_status asz_ledger_add(asz_ledger *ledger, int shape, int64_t count, const int64_t *pixels,
                          const float *values) {
    const int64_t stride = asz_ledger_stride(ledger);
    ASZ_TRY(make_room(ledger, count));
    for (int64_t i = 0; i < count; i++, ledger->count++) {
        ledger->places[ledger->count] = (asz_ledger_place){pixels[i], shape};
        memcpy(ledger->values + ledger->count * stride, values + i * stride, (size_t)stride * sizeof *values);
    }
    return ASZ_OK;
}

static bool is_in_models(const asz_ledger *ledger, const asz_clean_channel *channels, int64_t pixel) {
    bool any = false;
    for (int i = 0; i < ledger->band->outputs; i++)
        for (int p = 0; p < ledger->polarisations; p++)
            any |= channels[i].models[p][pixel] != 0;
    return any;
}

/* Adds to the last entry what it lacks of the models. The mean of a curved spectrum over some channels is not
 * its value at their middle, so it takes a few passes. */
static void approach_models(asz_ledger *ledger, const asz_clean_channel *channels) {
    const asz_clean_band *band = ledger->band;
    const int64_t entry = ledger->count - 1, stride = asz_ledger_stride(ledger);
    float *values = ledger->values + entry * stride, *lacking = values + stride;
    memset(lacking, 0, (size_t)stride * sizeof *lacking);
    for (int64_t i = 0; i < band->outputs; i++)
        for (int p = 0; p < ledger->polarisations && band->homes[i] >= 0; p++) {
            const double flux = asz_ledger_flux(ledger, entry, band->spread + i * band->count, p);
            lacking[band->homes[i] * ledger->polarisations + p] +=
                (float)(band->shares[i] * (channels[i].models[p][ledger->places[entry].pixel] - flux));
        }
    for (int64_t i = 0; i < stride; i++)
        values[i] += lacking[i];
}

asz_status asz_ledger_add_models(asz_ledger *ledger, const asz_clean_channel *channels) {
    const int64_t stride = asz_ledger_stride(ledger);
    for (int64_t pixel = 0; pixel < asz_setting_pixels(ledger->setting); pixel++) {
        if (!is_in_models(ledger, channels, pixel))
            continue;
        ASZ_TRY(make_room(ledger, 2)); /* the second for what the first lacks */
        memset(ledger->values + ledger->count * stride, 0, (size_t)stride * sizeof(float));
        ledger->places[ledger->count++] = (asz_ledger_place){.pixel = pixel};
        for (int pass = 0; pass < (ledger->band->averaged ? AVERAGING_PASSES : 1); pass++)
            approach_models(ledger, channels);
    }
    return ASZ_OK;
}

double asz_ledger_flux(const asz_ledger *ledger, int64_t entry, const double *factors, int polarisation) {
    const float *values = ledger->values + entry * asz_ledger_stride(ledger) + polarisation;
    double flux = 0;
    for (int64_t c = 0; c < ledger->band->count; c++)
        flux += factors[c] * values[c * ledger->polarisations];
    return flux;
}

typedef struct {
    const asz_ledger *ledger;
    asz_index_range entries;
    const double *factors;
    int polarisation;
    float *image;
} painting;

static asz_status paint_rows(void *shared, int64_t item, int worker) {
    (void)worker;
    const painting *job = shared;
    const asz_ledger *ledger = job->ledger;
    const int64_t width = ledger->setting->options.width;
    const asz_index_range rows = {item * PAINTED_ROWS,
                                  asz_min((item + 1) * PAINTED_ROWS, ledger->setting->options.height)};
    for (int64_t i = job->entries.first; i < job->entries.end; i++) {
        const asz_shape *shape = &ledger->shapes->items[ledger->places[i].shape];
        const int64_t pixel = ledger->places[i].pixel;
        if (pixel >= (rows.first - shape->reach) * width && pixel < (rows.end + shape->reach) * width)
            asz_shape_paint(shape, pixel % width, pixel / width,
                            (float)asz_ledger_flux(ledger, i, job->factors, job->polarisation), rows, width,
                            job->image);
    }
    return ASZ_OK;
}

// NOLINTBEGIN(readability-non-const-parameter): the image is written through the job
asz_status asz_ledger_paint(const asz_ledger *ledger, asz_index_range entries, const double *factors,
                            int polarisation, float *image) {
    painting job = {ledger, entries, factors, polarisation, image};
    asz_pool *pool = asz_context_pool(asz_image_context(ledger->setting));
    return asz_parallel_for(pool, asz_ceil_div(ledger->setting->options.height, PAINTED_ROWS),
                            asz_pool_threads(pool), paint_rows, &job);
}
// NOLINTEND(readability-non-const-parameter)

static int compare_keys(const void *left, const void *right) {
    const asz_ledger_key *a = left, *b = right;
    const int64_t apart = a->place.shape != b->place.shape   ? a->place.shape - b->place.shape
                          : a->place.pixel != b->place.pixel ? a->place.pixel - b->place.pixel
                                                             : a->entry - b->entry;
    return (apart > 0) - (apart < 0);
}

asz_status asz_ledger_sort(const asz_ledger *ledger, asz_memory *keys) {
    ASZ_TRY(asz_host_alloc(&ledger->setting->images, (ledger->count + 1) * (int64_t)sizeof(asz_ledger_key),
                           keys));
    asz_ledger_key *items = keys->data;
    for (int64_t i = 0; i < ledger->count; i++)
        items[i] = (asz_ledger_key){ledger->places[i], i};
    qsort(items, (size_t)ledger->count, sizeof *items, compare_keys);
    return ASZ_OK;
}

static void merge(const asz_ledger *ledger, const asz_ledger_key *keys, asz_component_list *list) {
    const asz_clean_band *band = ledger->band;
    const int64_t width = ledger->setting->options.width;
    for (int64_t i = 0; i < ledger->count; i++) {
        const asz_ledger_place place = keys[i].place;
        if (i == 0 || memcmp(&place, &keys[i - 1].place, sizeof place) != 0)
            list->items[list->count++] = (asz_component){.x = place.pixel % width,
                                                         .y = place.pixel / width,
                                                         .width = ledger->shapes->items[place.shape].width};
        for (int64_t term = 0; term < band->terms; term++)
            list->items[list->count - 1].terms[term] +=
                asz_ledger_flux(ledger, keys[i].entry, band->powers + term * band->count, 0);
    }
}

asz_status asz_ledger_list(const asz_ledger *ledger, asz_component_list *list) {
    *list = (asz_component_list){.terms = ledger->band->terms,
                                 .reference_frequency = ledger->band->reference_frequency};
    asz_memory keys = {0};
    ASZ_TRY(asz_ledger_sort(ledger, &keys));
    list->items = calloc((size_t)ledger->count + 1, sizeof *list->items);
    if (list->items != NULL)
        merge(ledger, keys.data, list);
    asz_host_free(&keys);
    return list->items != NULL ? ASZ_OK : ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of components");
}
