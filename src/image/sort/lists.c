/* Runs the sorter's steps, names bad rows, and gathers the parcels into subgrids and layers. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "image/sort/sort.h"
#include "image/sort/sorter.h"

/* A row costs about as much as ROW_COST samples, and less work than LEAST_CHUNK_COST is not worth a thread.
 */
enum { ROW_COST = 16, LEAST_CHUNK_COST = 1 << 16, CHUNKS_PER_THREAD = 4 };

asz_row_map asz_row_map_of(const asz_image_plan *plan) {
    asz_row_map map = {.ignore_w = plan->problem.ignore_w};
    memcpy(map.to_run, plan->to_run, sizeof map.to_run);
    return map;
}

static asz_status share_rows(asz_sorter *sorter) {
    const asz_image_problem *problem = &sorter->plan->problem;
    const int64_t threads = asz_pool_threads(sorter->pool);
    const int64_t most = asz_min(1 << ASZ_CHUNK_ROW_BITS, (1 << ASZ_CHUNK_SAMPLE_BITS) / problem->channels);
    const int64_t even = asz_max(asz_ceil_div(problem->rows, threads * CHUNKS_PER_THREAD),
                                 asz_ceil_div(LEAST_CHUNK_COST, problem->channels + ROW_COST));
    sorter->chunk_rows = asz_min(problem->rows, asz_min(even, most));
    sorter->chunk_count = asz_ceil_div(problem->rows, sorter->chunk_rows);
    const int workers = (int)asz_min(threads, sorter->chunk_count);
    const int64_t worker_bytes = workers * (int64_t)sizeof(asz_sort_worker);
    asz_budget *host = &sorter->plan->host;
    ASZ_TRY(
        asz_host_alloc(host, sorter->chunk_count * (int64_t)sizeof(asz_sort_chunk), &sorter->chunk_memory));
    ASZ_TRY(asz_host_alloc(host, worker_bytes, &sorter->worker_memory));
    sorter->chunks = sorter->chunk_memory.data;
    sorter->workers = memset(sorter->worker_memory.data, 0, (size_t)worker_bytes);
    sorter->worker_count = workers;
    return ASZ_OK;
}

static asz_status refuse_index(int64_t row, const char *what, int index, int count) {
    return ASZ_FAIL(ASZ_BAD_ARGUMENT, "row %" PRId64 " has %s %d, but %s_count is %d and they count from 0",
                    row, what, index, what, count);
}

static asz_status check_index(int64_t row, const char *what, int index, int count) {
    return index >= 0 && index < count ? ASZ_OK : refuse_index(row, what, index, count);
}

static asz_status name_fault(const asz_image_problem *problem, asz_row_fault fault, int64_t row) {
    const double *uvw = problem->uvw + 3 * row;
    if (fault == ASZ_ROW_IS_TOO_FAR)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "the uvw of row %" PRId64 " (%g, %g, %g metres) is too large to place on the grid",
                        row, uvw[0], uvw[1], uvw[2]);
    if (problem->slots != NULL)
        ASZ_TRY(check_index(row, "slot", problem->slots[row], problem->slot_count));
    ASZ_TRY(check_index(row, "station", problem->stations[2 * row], problem->station_count));
    return refuse_index(row, "station", problem->stations[2 * row + 1], problem->station_count);
}

static asz_status count_samples(const asz_sorter *sorter) {
    const asz_image_problem *problem = &sorter->plan->problem;
    asz_image_lists *lists = &sorter->plan->lists;
    int64_t bad_rows = 0, first_bad_row = 0;
    for (int64_t i = 0; i < sorter->chunk_count; i++) {
        const asz_sort_chunk *chunk = &sorter->chunks[i];
        if (chunk->fault != ASZ_ROW_IS_GOOD)
            return name_fault(problem, chunk->fault, chunk->faulty_row);
        if (bad_rows == 0)
            first_bad_row = chunk->first_non_finite_row;
        bad_rows += chunk->non_finite_rows;
        lists->masked += chunk->masked;
        lists->non_finite += chunk->non_finite;
        *(problem->drop_off_grid ? &lists->dropped_off_grid : &lists->aliased) += chunk->off_grid;
    }
    if (bad_rows > 0 && !problem->skip_non_finite)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "uvw is not finite in %" PRId64 " row%s, first in row %" PRId64
                        "; mask such rows, or set skip_non_finite",
                        bad_rows, bad_rows == 1 ? "" : "s", first_bad_row);
    lists->gridded =
        problem->rows * problem->channels - lists->masked - lists->non_finite - lists->dropped_off_grid;
    return ASZ_OK;
}

/* The parcels from place->first_parcel up to `end`. */
static void add_subgrids(const asz_sorter *sorter, const asz_sort_entry *place, int64_t end) {
    const asz_image_method *method = &sorter->plan->method;
    asz_image_lists *lists = &sorter->plan->lists;
    const int64_t code = (int64_t)place->key.word[ASZ_KEY_PLACE];
    const int64_t slab = code % method->slabs_per_layer, corner = code / method->slabs_per_layer;
    const int64_t among_all = (int64_t)place->key.word[ASZ_KEY_LAYER] * method->slabs_per_layer + slab;
    asz_subgrid subgrid = {.w = method->lowest_w + ((double)among_all + 0.5) * sorter->slab_w,
                           .corner[ASZ_Y] = (int32_t)(corner % sorter->steps[ASZ_Y] * method->step[ASZ_Y]),
                           .corner[ASZ_X] = (int32_t)(corner / sorter->steps[ASZ_Y] * method->step[ASZ_X]),
                           .slab = (int32_t)slab};
    for (int64_t parcel = place->first_parcel; parcel < end;) {
        subgrid.first_parcel = parcel;
        int64_t samples = 0;
        do
            samples += lists->parcels[parcel++].samples;
        while (parcel < end && samples < method->subgrid_samples);
        subgrid.parcels = (int32_t)(parcel - subgrid.first_parcel);
        lists->subgrids[lists->subgrid_count++] = subgrid;
    }
}

/* Of the subgrids from `first` to the last so far. */
static void add_layers(const asz_sorter *sorter, uint64_t number, int64_t first) {
    const asz_image_method *method = &sorter->plan->method;
    const asz_placing *placing = &sorter->plan->placing;
    asz_image_lists *lists = &sorter->plan->lists;
    asz_layer layer = {.w = method->lowest_w +
                            ((double)number + 0.5) * method->slabs_per_layer * sorter->slab_w,
                       .terms = method->stacked ? 1 : method->terms,
                       .first_subgrid = first,
                       .subgrids = lists->subgrid_count - first};
    for (; layer.first_term < method->terms; layer.first_term += layer.terms) {
        if (method->stacked && placing->per_half_slab != 0)
            layer.rest_w = placing->term_at[layer.first_term] / placing->per_half_slab;
        lists->layers[lists->layer_count++] = layer;
    }
}

/* Moves them to the front of the entries, and returns their number. Two buckets may have shared one. */
static int64_t join_places(const asz_sorter *sorter, int64_t *layers) {
    asz_sort_entry *places = sorter->entry_memory.data;
    int64_t count = 0;
    for (const asz_sort_bucket *bucket = sorter->buckets; bucket < sorter->buckets + sorter->bucket_count;
         bucket++)
        for (const asz_sort_entry *place = bucket->entries; place < bucket->entries + bucket->count; place++)
            if (count == 0 || !asz_keys_share_place(&places[count - 1].key, &place->key)) {
                *layers +=
                    count == 0 || places[count - 1].key.word[ASZ_KEY_LAYER] != place->key.word[ASZ_KEY_LAYER];
                places[count++] = *place;
            }
    return count;
}

static asz_status make_subgrids(const asz_sorter *sorter) {
    asz_image_plan *plan = sorter->plan;
    asz_image_lists *lists = &plan->lists;
    int64_t layers = 0;
    const int64_t count = join_places(sorter, &layers);
    const int64_t most =
        asz_min(lists->parcel_count, count + lists->gridded / asz_max(plan->method.subgrid_samples, 1));
    layers *= plan->method.stacked ? plan->method.terms : 1;
    ASZ_TRY(asz_host_alloc(&plan->host, most * (int64_t)sizeof(asz_subgrid), &lists->memory[2]));
    ASZ_TRY(asz_host_alloc(&plan->host, layers * (int64_t)sizeof(asz_layer), &lists->memory[3]));
    lists->subgrids = lists->memory[2].data;
    lists->layers = lists->memory[3].data;
    const asz_sort_entry *places = sorter->entry_memory.data;
    for (int64_t i = 0, first = 0; i < count; i++) {
        const bool last = i + 1 == count;
        const uint64_t layer = places[i].key.word[ASZ_KEY_LAYER];
        add_subgrids(sorter, &places[i], last ? lists->parcel_count : places[i + 1].first_parcel);
        if (last || places[i + 1].key.word[ASZ_KEY_LAYER] != layer) {
            add_layers(sorter, layer, first);
            first = lists->subgrid_count;
        }
    }
    return ASZ_OK;
}

static asz_status run_steps(asz_sorter *sorter) {
    ASZ_TRY(share_rows(sorter));
    ASZ_TRY(asz_sorter_cut(sorter));
    ASZ_TRY(count_samples(sorter));
    if (sorter->plan->lists.gridded == 0)
        return ASZ_OK;
    ASZ_TRY(asz_sorter_order(sorter));
    ASZ_TRY(asz_sorter_fill(sorter));
    return make_subgrids(sorter);
}

asz_status asz_image_lists_make(asz_pool *pool, asz_image_plan *plan) {
    const asz_image_method *method = &plan->method;
    plan->lists = (asz_image_lists){0};
    if (plan->problem.rows == 0 || plan->problem.channels == 0)
        return ASZ_OK;
    asz_sorter sorter = {pool, plan, .slab_w = plan->problem.ignore_w ? 0 : method->slab_w};
    for (int axis = 0; axis < 2; axis++)
        sorter.steps[axis] = asz_ceil_div(method->grid[axis], method->step[axis]);
    if (asz_size_mul(sorter.steps[ASZ_Y] * sorter.steps[ASZ_X], method->slabs_per_layer) == ASZ_TOO_LARGE)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the grid has too many places for subgrids");

    const asz_status status = run_steps(&sorter);
    for (int i = 0; i < sorter.worker_count; i++) {
        asz_arena_free(&sorter.workers[i].cuts);
        asz_arena_free(&sorter.workers[i].bins);
        asz_host_free(&sorter.workers[i].table);
    }
    asz_host_free(&sorter.chunk_memory);
    asz_host_free(&sorter.bucket_memory);
    asz_host_free(&sorter.worker_memory);
    asz_host_free(&sorter.entry_memory);
    return status;
}

void asz_image_lists_free(asz_image_lists *lists) {
    for (int i = 0; i < ASZ_COUNT_OF(lists->memory); i++)
        asz_host_free(&lists->memory[i]);
    *lists = (asz_image_lists){0};
}
