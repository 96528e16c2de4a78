#include "image/gpu/sizes.h"

#include "image/gpu/kernel/arguments.h"

asz_chunk asz_chunk_of(const asz_image_plan *plan, int64_t first_subgrid, int64_t end) {
    if (end == first_subgrid)
        return (asz_chunk){0};
    const asz_subgrid *subgrids = plan->lists.subgrids;
    const asz_parcel *first = &plan->lists.parcels[subgrids[first_subgrid].first_parcel];
    const asz_parcel *last =
        &plan->lists.parcels[subgrids[end - 1].first_parcel + subgrids[end - 1].parcels - 1];
    return (asz_chunk){{first_subgrid, end - first_subgrid},
                       {first - plan->lists.parcels, last + 1 - first},
                       {first->first_run, last->first_run + last->runs - first->first_run},
                       {first->first_sample, last->first_sample + last->samples - first->first_sample}};
}

int64_t asz_chunk_list_bytes(const asz_chunk *chunk) {
    return asz_part_bytes(chunk->subgrids.count, sizeof(asz_subgrid)) +
           asz_part_bytes(chunk->parcels.count, sizeof(asz_parcel)) +
           asz_part_bytes(chunk->runs.count, sizeof(asz_channel_run));
}

int64_t asz_tiles_before(const asz_image_plan *plan, const asz_layer *layer, int64_t band) {
    return band < layer->bands ? plan->tiling.bands[layer->first_band + band].first_tile : layer->tiles;
}

int64_t asz_bands_before(const asz_image_plan *plan, const asz_layer *layer, int64_t place) {
    int64_t count = 0;
    while (count < layer->bands && plan->tiling.bands[layer->first_band + count].place < place)
        count++;
    return count;
}

asz_slice asz_cells_reached(const asz_image_plan *plan) {
    int64_t first = 0, end = 1;
    for (int64_t slab = 0; slab < plan->method.slabs_per_layer && plan->lists.layer_count > 0; slab++) {
        const asz_cell_map *map = &plan->tables.maps[2 * slab + ASZ_X];
        if (map->cells > 0) {
            first = asz_min(first, map->first_cell);
            end = asz_max(end, map->first_cell + map->cells);
        }
    }
    return (asz_slice){first, end - first};
}

static void raise_to(int64_t *most, int64_t value) {
    *most = asz_max(*most, value);
}

static void measure_chunks(const asz_image_plan *plan, const asz_layer *layer, asz_image_sizes *sizes) {
    const int64_t first = layer->first_subgrid, end = first + layer->subgrids;
    for (int64_t i = first; i < end; i++) {
        const asz_chunk one = asz_chunk_of(plan, i, i + 1);
        const int64_t aterms = asz_min(2 * one.parcels.count, asz_aterms_of(plan));
        raise_to(&sizes->chunk_samples.least,
                 asz_part_bytes(one.samples.count, asz_sorted_sample_bytes(plan)));
        raise_to(&sizes->chunk_lists.least, asz_chunk_list_bytes(&one));
        raise_to(&sizes->chunk_aterms.least, asz_part_bytes(aterms, asz_one_aterm_bytes(plan)));
    }
    const asz_chunk all = asz_chunk_of(plan, first, end);
    raise_to(&sizes->chunk_samples.ample, asz_part_bytes(all.samples.count, asz_sorted_sample_bytes(plan)));
    raise_to(&sizes->chunk_lists.ample, asz_chunk_list_bytes(&all));
    sizes->chunk_aterms.ample = sizes->aterms;
}

static void measure_tiles(const asz_image_plan *plan, const asz_layer *layer, asz_image_sizes *sizes) {
    const int64_t tile = asz_image_tile_bytes(plan);
    raise_to(&sizes->layer, layer->tiles * tile);
    raise_to(&sizes->bands, layer->bands);
    raise_to(&sizes->head,
             asz_tiles_before(plan, layer, asz_bands_before(plan, layer, sizes->reach - 1)) * tile);
    for (int64_t band = 0; band < layer->bands; band++)
        raise_to(&sizes->band, plan->tiling.bands[layer->first_band + band].tiles * tile);
}

asz_image_sizes asz_image_sizes_of(const asz_image_plan *plan) {
    const asz_image_lists *lists = &plan->lists;
    const asz_chunk all = asz_chunk_of(plan, 0, lists->subgrid_count);
    asz_image_sizes sizes = {
        .index = asz_part_bytes(plan->tiling.band_count, sizeof(asz_band)) +
                 asz_part_bytes(plan->tiling.band_count * asz_tile_places(plan, ASZ_Y), sizeof(int32_t)) +
                 asz_part_bytes(lists->layer_count * asz_tile_places(plan, ASZ_X), sizeof(asz_band_place)),
        .lists = asz_chunk_list_bytes(&all),
        .aterms = asz_part_bytes(asz_aterms_of(plan), asz_one_aterm_bytes(plan)),
        .grid = plan->tiling.tile_count * asz_image_tile_bytes(plan),
        .layers = lists->layer_count,
        .planes = plan->problem.planes,
        .coarse_pixels = asz_image_precision(plan) == ASZ_DOUBLE_PRECISION && !plan->problem.double_arrays,
        .reach = 1 + (int)asz_ceil_div(asz_cells_reached(plan).count - 1, ASZ_TILE_SIDE)};
    for (int64_t i = 0; i < lists->layer_count; i++) {
        if (lists->layers[i].first_term == 0)
            measure_chunks(plan, &lists->layers[i], &sizes);
        measure_tiles(plan, &lists->layers[i], &sizes);
    }
    const int64_t height = plan->problem.size[ASZ_Y];
    const int64_t strip = asz_half_strip_bytes(plan), row = asz_image_row_bytes(plan);
    sizes.half_band = height * strip;
    sizes.half = (asz_need){asz_max(height, sizes.bands) * strip, asz_max(sizes.bands, 1) * sizes.half_band};
    sizes.pixels = (asz_need){asz_part_bytes(1, row), asz_part_bytes(height * plan->problem.planes, row)};
    return sizes;
}
