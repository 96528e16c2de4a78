/* The inside of the GPU's driver and of one of its calls, for the files of this folder and their tests. */
#ifndef ASZ_IMAGE_GPU_STATE_H
#define ASZ_IMAGE_GPU_STATE_H

#include "fft/pieces/staging.h"
#include "image/driver.h"
#include "image/gpu/planes.h"
#include "image/gpu/sizes.h"
#include "image/gpu/subgrids.h"

enum { ASZ_LAUNCH_LANES = 2, ASZ_MOST_SLOTS = 32 };

/* The plan's lists, or a chunk of them, on the device. */
typedef struct {
    char *runs, *subgrids, *parcels, *end;
} asz_device_lists;

/* What stays on the device from call to call. Each part is uploaded when a call first needs it. */
typedef struct {
    asz_memory memory;
    char *bands, *tile_at, *places, *aterms; /* these and the lists are null if they are not kept */
    asz_device_lists lists;
    bool has_index, has_lists, has_aterms;
    asz_tile_ring places_for; /* no slots if they are not there yet */
} asz_kept;

typedef struct {
    asz_memory memory;
    bool pinned;
} asz_host_store;

typedef struct {
    asz_image_driver driver;
    asz_context *context;
    asz_gpu *gpu;
    asz_image_plan *plan;
    asz_budgets budgets;
    asz_image_sizes sizes;
    asz_subgrid_kernels *kernels;
    asz_gpu_planes *planes;
    bool prepared[2]; /* the transforms, by `toward_sky` */

    asz_placement placement; /* of the latest call */
    asz_kept kept;
    asz_memory work, held, device_grid;
    asz_host_store host_grid, host_half;
    bool runs_offered, runs_pinned; /* runs that travel in every call are pinned where they lie */
    asz_memory aterms;              /* on the host, in the plan's precision */

    /* The first stream prepares tiles and takes them away. Launches alternate between the lanes. */
    asz_stream *tile_stream, *lanes[ASZ_LAUNCH_LANES];
    asz_event *order, *vacated[ASZ_MOST_SLOTS][ASZ_LAUNCH_LANES];
} asz_gpu_imager;

/* A window for chunks. Its lane's last launch worked on `chunk`. */
typedef struct {
    char *memory;
    asz_chunk chunk;
    char *results; /* sorted samples that have yet to be scattered, or null */
    bool add;
} asz_chunk_window;

typedef struct {
    asz_gpu_imager *imager;
    const asz_image_job *job;
    asz_image_use use;
    bool toward_sky;
    asz_staging *staging;
    asz_stream *lanes[ASZ_LAUNCH_LANES]; /* both are the tiles' stream if nothing could overlap */
    int turn;
    double queued; /* samples and cells since the last wait */

    asz_chunk_window windows[ASZ_LAUNCH_LANES];
    char *tiles, *half, *pixels;
    asz_slice half_bands; /* those in `half`, if it waits for another group */
    asz_memory scratch;
    asz_memory aterm_numbers; /* for A-terms that travel */
    bool written[4];          /* the image's planes, by the grid's */
} asz_gpu_call;

/* Neighbouring bands of one layer, with their tiles on the device. */
typedef struct {
    const asz_layer *layer;
    asz_slice bands, tiles; /* within the layer */
    char *memory;
    bool opens, closes; /* it is the first of its layer to come, or the last to go */
} asz_band_group;

/* Subgrids, and the tiles that the layer's places count from. */
typedef struct {
    const asz_layer *layer;
    asz_slice subgrids;
    char *tiles;
    int64_t tile_count;
    asz_stream *after; /* whose work so far comes first */
} asz_subgrid_task;

/* driver.c */

asz_gpu_imager *asz_gpu_imager_of(asz_image_driver *driver);

/* blocks.c */

asz_status asz_gpu_imager_open_kernels(asz_gpu_imager *imager);

/* What is left for the kept parts, the grid and the windows. */
int64_t asz_gpu_imager_room(const asz_gpu_imager *imager);
asz_grid_home asz_gpu_imager_grid_home(const asz_gpu_imager *imager);

/* Places the call, and allocates what is missing. */
asz_status asz_gpu_call_allocate(asz_gpu_call *call);

/* These need idle streams. */
void asz_gpu_imager_free(asz_gpu_imager *imager, asz_memory *memory);
void asz_gpu_imager_free_all(asz_gpu_imager *imager);

/* kept.c */

asz_device_lists asz_lists_from(char *start, const asz_chunk *chunk);
void asz_kept_lay_out(asz_gpu_imager *imager);
asz_status asz_kept_upload(asz_gpu_call *call);
void asz_kept_forget(asz_kept *kept);

/* call.c */

asz_status asz_gpu_imager_run(asz_image_driver *driver, const asz_image_job *job);

/* For transfers of about that size. */
asz_status asz_gpu_call_stage(asz_gpu_call *call, int64_t bytes);

/* Waits for whatever is queued, and returns `status` or the first failure since. */
asz_status asz_gpu_call_end(asz_gpu_call *call, asz_status status);

/* Holds back the later work of `second` until that of `first` so far is done. */
asz_status asz_gpu_call_order(const asz_gpu_call *call, asz_stream *first, asz_stream *second);

/* After a launch. Answers an interrupt, and waits now and then so that little is queued when one comes. */
asz_status asz_gpu_call_pace(asz_gpu_call *call, asz_stream *stream, int64_t work);

/* sweep.c */

asz_status asz_sweep_layers(asz_gpu_call *call);

/* [layer][place], for the present ring. */
void asz_sweep_fill_places(const asz_gpu_imager *imager, asz_band_place *places);

/* chunks.c */

asz_status asz_chunks_run(asz_gpu_call *call, const asz_subgrid_task *task);
asz_status asz_chunks_finish(asz_gpu_call *call);

/* transforms.c. Between a group and the image, which is begun and finished on the tiles' stream. */

asz_status asz_transforms_begin(asz_gpu_call *call);
asz_status asz_transform_group(asz_gpu_call *call, asz_stream *stream, const asz_band_group *group);
asz_status asz_transforms_finish(asz_gpu_call *call);

#endif
