/* Between a group's tiles and the image. If the half-transformed plane does not fit, either each window of
 * its bands has a second pass of its own, since the transform is linear, or it gathers on the host. These
 * kernels take a small part of the time of their copies, so each window is single. */
#include <string.h>

#include "base/error.h"
#include "image/gpu/state.h"

static int64_t image_rows(const asz_image_plan *plan) {
    return plan->problem.planes * plan->problem.size[ASZ_Y];
}

static bool image_streams(const asz_gpu_call *call) {
    return call->use.host_image && call->imager->placement.pixels < call->imager->sizes.pixels.ample;
}

typedef struct {
    char *pixels;
    bool add, wide;
} delivery;

static void deliver(const void *user, int64_t first, int64_t bytes, char *buffer) {
    const delivery *to = user;
    if (!to->add)
        memcpy(to->pixels + first, buffer, (size_t)bytes);
    else if (to->wide)
        for (size_t i = 0; i < (size_t)bytes / sizeof(double); i++)
            ((double *)(to->pixels + first))[i] += ((double *)buffer)[i];
    else
        for (size_t i = 0; i < (size_t)bytes / sizeof(float); i++)
            ((float *)(to->pixels + first))[i] += ((float *)buffer)[i];
}

/* Between the window and a host image's rows, counted through all planes, in the order of the stream. */
static asz_status carry_rows(asz_gpu_call *call, asz_stream *stream, asz_slice rows, bool add) {
    const asz_image_plan *plan = call->imager->plan;
    const delivery to = {(char *)call->job->image.pixels + rows.first * asz_image_row_bytes(plan), add,
                         plan->problem.double_arrays};
    const int64_t bytes = rows.count * asz_image_row_bytes(plan);
    ASZ_TRY(asz_gpu_call_order(call, stream, asz_staging_stream(call->staging)));
    if (call->toward_sky)
        return asz_staging_carry(call->staging,
                                 &(asz_cargo){ASZ_DOWNLOAD, call->pixels, bytes, deliver, .user = &to});
    ASZ_TRY(asz_staging_upload(call->staging, call->pixels, to.pixels, bytes));
    return asz_gpu_call_order(call, asz_staging_stream(call->staging), stream);
}

/* Some bands of one plane, and where the device has them as [row][band]. */
typedef struct {
    const asz_layer *layer;
    int plane;
    asz_slice bands;
    char *memory;
} half_part;

/* Between the device and some rows of the plane on the host. */
static asz_status copy_half(const asz_gpu_call *call, asz_stream *stream, bool up, half_part part,
                            asz_slice rows) {
    const asz_gpu_imager *imager = call->imager;
    const int64_t strip = asz_half_strip_bytes(imager->plan), width = part.bands.count * strip,
                  pitch = part.layer->bands * strip;
    char *on_host = (char *)imager->host_half.memory.data + part.plane * imager->sizes.half.ample +
                    rows.first * pitch + part.bands.first * strip;
    if (up)
        return asz_stream_copy(stream, ASZ_UPLOAD,
                               (asz_copy){part.memory, on_host, width, rows.count, width, pitch});
    return asz_stream_copy(stream, ASZ_DOWNLOAD,
                           (asz_copy){on_host, part.memory, width, rows.count, pitch, width});
}

static asz_status pass_over_rows(asz_gpu_call *call, asz_stream *stream, int plane, asz_row_window window) {
    const asz_image_plan *plan = call->imager->plan;
    const asz_slice rows = {plan->problem.image_plane[plane] * plan->problem.size[ASZ_Y] + window.first,
                            window.count};
    const bool streams = image_streams(call), staged = call->use.host_image;
    char *image = staged ? call->pixels : call->job->image.pixels;
    window.pixels = streams ? image : image + rows.first * asz_image_row_bytes(plan);
    window.factor = call->toward_sky ? call->job->factor : 1;
    window.add = call->toward_sky && !streams && (call->written[plane] || (call->job->add && !staged));
    if (streams && !call->toward_sky)
        ASZ_TRY(carry_rows(call, stream, rows, false));
    ASZ_TRY(asz_gpu_planes_rows(call->imager->planes, stream, call->toward_sky, &window, &call->scratch));
    if (streams && call->toward_sky)
        ASZ_TRY(carry_rows(call, stream, rows, call->written[plane] || call->job->add));
    return asz_gpu_call_pace(call, stream, window.count * plan->method.grid[ASZ_X] / 16);
}

/* The pass along x for some of a layer's bands, in as many windows of rows as it takes. */
static asz_status transform_rows(asz_gpu_call *call, asz_stream *stream, half_part part) {
    const asz_image_plan *plan = call->imager->plan;
    const asz_layer *layer = part.layer;
    const asz_slice bands = part.bands;
    const asz_placement *place = &call->imager->placement;
    const int64_t height = plan->problem.size[ASZ_Y], width = bands.count * asz_half_strip_bytes(plan);
    const bool travels = place->half_on_host && bands.count > 0;
    int64_t most = image_streams(call) ? place->pixels / asz_image_row_bytes(plan) : height;
    if (travels)
        most = asz_min(most, place->half / width);
    for (int64_t first = 0; first < height; first += most) {
        const asz_slice rows = {first, asz_min(most, height - first)};
        const asz_row_window window = {.layer = layer,
                                       .bands_before = bands.first,
                                       .bands_after =
                                           layer != NULL ? layer->bands - bands.first - bands.count : 0,
                                       .first = rows.first,
                                       .count = rows.count,
                                       .half = part.memory + (travels ? 0 : first * width),
                                       .pitch = bands.count * ASZ_TILE_SIDE};
        if (travels && call->toward_sky)
            ASZ_TRY(copy_half(call, stream, true, part, rows));
        ASZ_TRY(pass_over_rows(call, stream, part.plane, window));
        if (travels && !call->toward_sky)
            ASZ_TRY(copy_half(call, stream, false, part, rows));
    }
    call->written[part.plane] = true;
    return ASZ_OK;
}

/* The pass along y, for the bands that the group and the part have in common. */
static asz_status transform_bands(asz_gpu_call *call, asz_stream *stream, const asz_band_group *group,
                                  half_part part, asz_slice bands) {
    const asz_gpu_imager *imager = call->imager;
    const asz_image_plan *plan = imager->plan;
    const int64_t number = group->layer->first_band + bands.first;
    const int64_t first_tile = asz_tiles_before(plan, group->layer, bands.first);
    const asz_band_window window = {
        .count = bands.count,
        .bands = (asz_band *)imager->kept.bands + number,
        .tile_at = (int32_t *)imager->kept.tile_at + number * asz_tile_places(plan, ASZ_Y),
        .tiles = group->memory + (first_tile - group->tiles.first) * asz_image_tile_bytes(plan),
        .tile_count = asz_tiles_before(plan, group->layer, bands.first + bands.count) - first_tile,
        .plane = part.plane,
        .half = part.memory + (bands.first - part.bands.first) * asz_half_strip_bytes(plan),
        .pitch = part.bands.count * ASZ_TILE_SIDE};
    return asz_gpu_planes_bands(imager->planes, stream, call->toward_sky, &window, &call->scratch);
}

/* Fills or empties a part, on the image's side. */
static asz_status exchange(asz_gpu_call *call, asz_stream *stream, half_part part) {
    const asz_slice rows = {0, call->imager->plan->problem.size[ASZ_Y]};
    return call->imager->placement.half_on_host ? copy_half(call, stream, !call->toward_sky, part, rows)
                                                : transform_rows(call, stream, part);
}

/* `bands` are the next of those in the window. */
static asz_status transform_share(asz_gpu_call *call, asz_stream *stream, const asz_band_group *group,
                                  half_part part, asz_slice bands) {
    if (!call->toward_sky && bands.first == part.bands.first)
        ASZ_TRY(exchange(call, stream, part));
    ASZ_TRY(transform_bands(call, stream, group, part, bands));
    const bool fills = bands.first + bands.count == part.bands.first + part.bands.count;
    return call->toward_sky && fills ? exchange(call, stream, part) : ASZ_OK;
}

/* A window that outlives its group must have all planes. Groups come in the order of their bands, but for one
 * that closes its layer. */
static asz_status transform_planes(asz_gpu_call *call, asz_stream *stream, const asz_band_group *group,
                                   asz_slice planes) {
    const asz_gpu_imager *imager = call->imager;
    const int64_t band_bytes = imager->sizes.half_band,
                  most = imager->placement.half / band_bytes / planes.count;
    const int64_t end = group->bands.first + group->bands.count;
    const int64_t last = imager->placement.groups_share_half && !group->closes ? group->layer->bands : end;
    asz_slice *window = &call->half_bands;
    for (int64_t first = group->bands.first; first < end;) {
        if (window->count == 0)
            *window = (asz_slice){first, asz_min(most, last - first)};
        const int64_t window_end = window->first + window->count;
        const asz_slice bands = {first, asz_min(end, window_end) - first};
        for (int64_t i = 0; i < planes.count; i++) {
            const half_part part = {group->layer, (int)(planes.first + i), *window,
                                    call->half + i * window->count * band_bytes};
            ASZ_TRY(transform_share(call, stream, group, part, bands));
        }
        first += bands.count;
        if (first == window_end)
            window->count = 0;
    }
    return ASZ_OK;
}

static asz_status transform_host_half(asz_gpu_call *call, asz_stream *stream, const asz_layer *layer) {
    for (int plane = 0; plane < call->imager->plan->problem.planes && call->imager->placement.half_on_host;
         plane++)
        ASZ_TRY(transform_rows(call, stream, (half_part){layer, plane, {0, layer->bands}, call->half}));
    return ASZ_OK;
}

asz_status asz_transform_group(asz_gpu_call *call, asz_stream *stream, const asz_band_group *group) {
    const int planes = call->imager->plan->problem.planes;
    const int at_once = call->imager->placement.groups_share_half ? planes : 1;
    if (group->opens && !call->toward_sky)
        ASZ_TRY(transform_host_half(call, stream, group->layer));
    for (int plane = 0; plane < planes; plane += at_once)
        ASZ_TRY(transform_planes(call, stream, group, (asz_slice){plane, at_once}));
    return group->closes && call->toward_sky ? transform_host_half(call, stream, group->layer) : ASZ_OK;
}

static asz_status carry_whole_image(asz_gpu_call *call) {
    if (!call->use.host_image || image_streams(call))
        return ASZ_OK;
    return carry_rows(call, call->imager->tile_stream, (asz_slice){0, image_rows(call->imager->plan)},
                      call->job->add);
}

asz_status asz_transforms_begin(asz_gpu_call *call) {
    return call->toward_sky ? ASZ_OK : carry_whole_image(call);
}

asz_status asz_transforms_finish(asz_gpu_call *call) {
    if (!call->toward_sky)
        return ASZ_OK;
    for (int plane = 0; plane < call->imager->plan->problem.planes; plane++)
        if (!call->written[plane])
            ASZ_TRY(transform_rows(call, call->imager->tile_stream,
                                   (half_part){.plane = plane, .memory = call->half}));
    return carry_whole_image(call);
}
