/* What a job hands over: its files, under WSClean's names, and the observer's images. */
#ifndef ASZ_SYNTHESIS_JOB_PRODUCTS_H
#define ASZ_SYNTHESIS_JOB_PRODUCTS_H

#include "base/output.h"
#include "base/paths.h"
#include "synthesis/clean/cleaner.h"
#include "synthesis/data/observation.h"
#include "synthesis/job/scribes.h"

enum { ASZ_IMAGE_KINDS = ASZ_RESTORED_CORRECTED + 1 };

typedef struct {
    asz_image_kind kind;
    int band, plane; /* the band may be ASZ_ALL_CHANNELS */
} asz_product;

/* NAME[-0000|-MFS][-Q]-KIND.fits */
asz_status asz_product_add_path(const asz_setting *setting, asz_product product, asz_paths *paths);

bool asz_product_is_made(const asz_synthesis_options *options, asz_image_kind kind);

typedef struct {
    asz_setting *setting;
    asz_paths paths, own_paths; /* the job's, and those that this rank writes */
    asz_outputs *outputs;       /* null without a name */
    asz_scribes scribes;
    int64_t first_of_kind[ASZ_IMAGE_KINDS];
} asz_products;

/* Refuses names that cannot be written. They are closed whatever the status. */
asz_status asz_products_open(asz_setting *setting, asz_products *products);
void asz_products_close(asz_products *products);

/* The coordinates of a band's images. */
asz_sky_image asz_products_heading(const asz_setting *setting, const asz_observation *observation, int band);

/* Does nothing with a kind that is not made. */
asz_status asz_products_put(asz_products *products, asz_product product, asz_sky_image heading,
                            const float *pixels);
asz_status asz_products_put_sources(asz_products *products, const asz_sky_image *heading,
                                    const asz_component_list *list);

/* On all of the job's ranks. Those that never opened their products have them zeroed. */
asz_status asz_products_commit(asz_setting *setting, asz_products *products);

#endif
