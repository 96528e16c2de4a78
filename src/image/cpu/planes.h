/* Steps 5 and 6 of image/plan.h on the CPU, and their adjoints: between a layer's tiles and the image. */
#ifndef ASZ_IMAGE_CPU_PLANES_H
#define ASZ_IMAGE_CPU_PLANES_H

#include "image/plan.h"

typedef struct asz_cpu_planes asz_cpu_planes;

/* The threads' scratch is charged to `work`, and fewer of them run if that is short. The half-transformed
 * plane is charged to the plan's `host`. Both outlive the result, as does the pool. */
asz_status asz_cpu_planes_open(asz_pool *pool, asz_image_plan *plan, asz_budget *work,
                               asz_cpu_planes **planes);
void asz_cpu_planes_close(asz_cpu_planes *planes);

/* For a plan with ranks: the calls below are then given joint layers, which count in this tiling. */
void asz_cpu_planes_use_tiling(asz_cpu_planes *planes, const asz_image_tiling *tiling);

/* `tiles` are the layer's own, in the plan's precision; `pixels` is the caller's whole image. The calls run
 * parallel loops. A null layer is an empty one, for a plan that has none. */
asz_status asz_cpu_planes_to_image(asz_cpu_planes *planes, const asz_layer *layer, const void *tiles,
                                   void *pixels, double factor, bool add);

/* Writes every cell of the tiles. */
asz_status asz_cpu_planes_from_image(asz_cpu_planes *planes, const asz_layer *layer, const void *pixels,
                                     void *tiles, double factor);

#endif
