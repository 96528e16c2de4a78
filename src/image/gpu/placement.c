#include "image/gpu/placement.h"

#include "base/sizes.h"

/* A chunk of this size fills a large GPU, and crosses the bus in less than a millisecond. */
#define AMPLE_CHUNK (32 * ASZ_MIB)

/* The second passes that cost as much as taking the half-transformed plane to the host and back. */
enum { PASSES_ON_DEVICE = 64, PASSES_OVER_THE_BUS = 4 };

static const asz_image_use EVERYTHING = {
    .samples = true, .image = true, .host_samples = true, .host_image = true};

static int64_t aligned_down(int64_t bytes) {
    return bytes / ASZ_PART_ALIGNMENT * ASZ_PART_ALIGNMENT;
}

static asz_need need_if(bool wanted, asz_need need) {
    return wanted ? need : (asz_need){0};
}

static asz_need chunk_need(const asz_image_sizes *sizes, asz_image_use use, const asz_placement *place) {
    const asz_need samples = need_if(use.host_samples, sizes->chunk_samples);
    const asz_need lists = need_if(!place->keeps_lists, sizes->chunk_lists);
    const asz_need aterms = need_if(!place->keeps_aterms, sizes->chunk_aterms);
    const int64_t least = samples.least + lists.least + aterms.least;
    const int64_t ample = asz_min(samples.ample + lists.ample + aterms.ample, AMPLE_CHUNK);
    return need_if(use.samples, (asz_need){least, asz_max(least, ample)});
}

static int64_t ring_bytes(asz_tile_ring ring) {
    return ring.head + ring.slots * ring.slot;
}

static asz_tile_ring whole_layers(const asz_image_sizes *sizes, int most) {
    return (asz_tile_ring){true, (int)asz_clamp(sizes->layers, 1, most), 1, sizes->layer};
}

/* With a spare slot if there is room, so that one group moves while the others are worked on. */
static asz_tile_ring groups_within(const asz_image_sizes *sizes, bool subgrids, int64_t room) {
    const int reach = subgrids && sizes->reach > 1 ? sizes->reach : 1;
    const int64_t head = subgrids ? sizes->head : 0;
    for (int span = (int)asz_min(2, reach); span <= reach; span++) {
        const int64_t slot = aligned_down((room - head) / (span + 1));
        if (slot >= sizes->band * (span > 1 ? asz_ceil_div(reach - 1, span - 1) : 1))
            return (asz_tile_ring){false, span + 1, span, slot, head};
    }
    return (asz_tile_ring){false, reach, reach, asz_max(aligned_down((room - head) / reach), sizes->band),
                           head};
}

/* Copies to a grid on the host want a second slot more than they want whole layers. */
static asz_tile_ring ring_within(const asz_image_sizes *sizes, asz_image_use use, int64_t room) {
    const asz_tile_ring two = whole_layers(sizes, 2), groups = groups_within(sizes, use.samples, room);
    if (room >= ring_bytes(two) && (two.slots == 2 || !use.grid))
        return two;
    const bool groups_help = ring_bytes(groups) <= room && use.grid && groups.slots > groups.span;
    return room < sizes->layer || groups_help ? groups : whole_layers(sizes, 1);
}

static asz_need tile_need(const asz_image_sizes *sizes, asz_image_use use, const asz_placement *place) {
    const int64_t least = asz_min(sizes->layer, ring_bytes(groups_within(sizes, use.samples, 0)));
    return need_if(!use.grid || !place->keeps_grid, (asz_need){least, ring_bytes(whole_layers(sizes, 2))});
}

/* Raises a window toward `wanted`, by no more than `allowed` and what is spare. */
static void grow(int64_t *window, int64_t wanted, int64_t allowed, int64_t *spare) {
    const int64_t more = aligned_down(asz_clamp(wanted - *window, 0, asz_min(allowed, *spare)));
    *window += more;
    *spare -= more;
}

/* All of it if that leaves a quarter for the rest, and otherwise a share. */
static void grow_whole(int64_t *window, int64_t whole, int share, int64_t *spare) {
    grow(window, whole, whole - *window <= *spare - *spare / 4 ? *spare : *spare / share, spare);
}

/* Of the half-transformed plane, in a layer. Each takes a second pass, or a copy. */
static int64_t windows_of(const asz_image_sizes *sizes, const asz_placement *place, bool shared) {
    const int64_t bands = place->half / sizes->half_band / (shared ? sizes->planes : 1);
    if (bands == 0)
        return ASZ_TOO_LARGE;
    const int64_t groups = place->ring.whole ? 1 : 2 + sizes->layer / asz_max(place->ring.slot, 1);
    return asz_ceil_div(sizes->bands, bands) + (shared ? place->ring.head > 0 : groups - 1);
}

static bool half_goes_to_host(const asz_image_sizes *sizes, asz_image_use use, const asz_placement *place) {
    const int64_t passes = windows_of(sizes, place, place->groups_share_half);
    const bool image_streams = use.host_image && place->pixels < sizes->pixels.ample;
    const int most_passes = image_streams ? PASSES_OVER_THE_BUS : PASSES_ON_DEVICE;
    return passes > (sizes->coarse_pixels ? 1 : most_passes);
}

/* Each window gets its least, and then they grow in the order of what they save. */
static void grow_windows(const asz_image_sizes *sizes, asz_image_use use, int64_t room, bool favours_layers,
                         asz_placement *place) {
    const asz_need chunk = chunk_need(sizes, use, place), tiles = tile_need(sizes, use, place);
    const asz_need half = need_if(use.image, sizes->half), scratch = need_if(use.image, sizes->scratch);
    const asz_need pixels = need_if(use.image && use.host_image, sizes->pixels);
    int64_t chunks = 2 * chunk.least, tile_room = tiles.least;
    place->half = half.least;
    place->pixels = pixels.least;
    place->scratch = scratch.least;
    int64_t spare = asz_max(room - chunks - tile_room - half.least - pixels.least - scratch.least, 0);
    grow(&chunks, 2 * chunk.ample, spare / (use.image ? 4 : 2), &spare);
    grow(&place->scratch, scratch.ample, spare / 8, &spare);
    grow_whole(&place->pixels, pixels.ample, 8, &spare);
    if (favours_layers)
        grow_whole(&tile_room, asz_min(sizes->layer, tiles.ample), 3, &spare);
    else
        grow(&tile_room, tiles.ample, spare / 6, &spare);
    grow(&place->half, half.ample, spare, &spare);
    grow(&tile_room, tiles.ample, spare, &spare);
    place->ring = tiles.ample > 0 ? ring_within(sizes, use, tile_room) : whole_layers(sizes, 2);
    place->ring.slot = asz_min(place->ring.slot, tiles.ample);
    spare += tile_room - ring_bytes(place->ring);
    grow(&chunks, 2 * chunk.ample, spare, &spare);
    grow(&place->scratch, scratch.ample, spare, &spare);
    grow(&place->pixels, pixels.ample, spare, &spare);
    place->chunk = aligned_down(chunks / 2);
    place->groups_share_half = use.image && windows_of(sizes, place, true) < windows_of(sizes, place, false);
    place->half_on_host = use.image && half_goes_to_host(sizes, use, place);
    place->work = 2 * place->chunk + ring_bytes(place->ring) + place->half + place->pixels + place->scratch;
}

/* Whole layers make the fewest launches, but may leave so little that the second pass is repeated more often.
 */
static void share_out(const asz_image_sizes *sizes, asz_image_use use, int64_t room, asz_placement *place) {
    asz_placement other = *place;
    grow_windows(sizes, use, room, true, place);
    grow_windows(sizes, use, room, false, &other);
    if (use.image && !other.half_on_host &&
        windows_of(sizes, &other, other.groups_share_half) <
            windows_of(sizes, place, place->groups_share_half))
        *place = other;
}

static int64_t work_within(const asz_image_sizes *sizes, asz_placement place, int64_t room) {
    share_out(sizes, EVERYTHING, room, &place);
    return place.work;
}

/* A thing stays if the most demanding call still has a quarter of the budget, or all that it could use. */
static bool leaves_enough(const asz_image_sizes *sizes, asz_placement place, int64_t bytes, int64_t budget) {
    return budget - place.kept - bytes >= work_within(sizes, place, budget / 4);
}

/* A-terms come first, since parcels that travel must be renumbered for those that travel with them. */
static asz_placement keep_within(const asz_image_sizes *sizes, int64_t budget) {
    asz_placement place = {.kept = sizes->index, .keeps_aterms = true};
    place.keeps_aterms = sizes->aterms == 0 || leaves_enough(sizes, place, sizes->aterms, budget);
    place.kept += place.keeps_aterms ? sizes->aterms : 0;
    place.keeps_lists = place.keeps_aterms;
    place.keeps_lists = place.keeps_lists && leaves_enough(sizes, place, sizes->lists, budget);
    place.kept += place.keeps_lists ? sizes->lists : 0;
    place.keeps_grid = leaves_enough(sizes, place, sizes->grid, budget);
    return place;
}

asz_placement asz_place_imager(const asz_image_sizes *sizes, asz_image_use use, int64_t budget) {
    asz_placement place = keep_within(sizes, budget);
    /* A grid that exists stays where it is, even if the budget has shrunk since. */
    if (use.home == ASZ_GRID_ON_DEVICE && !place.keeps_grid)
        place = keep_within(sizes, budget - sizes->grid);
    if (use.home != ASZ_GRID_UNDECIDED)
        place.keeps_grid = use.home == ASZ_GRID_ON_DEVICE;
    const bool grid_is_there = place.keeps_grid && (use.grid || use.home == ASZ_GRID_ON_DEVICE);
    const int64_t fixed = place.kept + (grid_is_there ? sizes->grid : 0);
    share_out(sizes, use, budget - fixed, &place);
    place.total = fixed + place.work;
    return place;
}

int64_t asz_least_device_bytes(const asz_image_sizes *sizes) {
    return asz_place_imager(sizes, EVERYTHING, 0).total;
}
