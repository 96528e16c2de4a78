/* The steps that make the lists. Runs are too many to sort, so each is written once, straight to its place:
 *
 *  1. Each chunk of rows is cut into runs, which are tallied in bins by their key.
 *  2. The bins are dealt into buckets by ranges of keys, and each bucket is sorted.
 *  3. Sums in that order tell each bin where its runs go, and the chunks write them there.
 *
 * Threads share the work by chunks and by buckets, which stay even however the samples crowd together. */
#ifndef ASZ_IMAGE_SORT_SORTER_H
#define ASZ_IMAGE_SORT_SORTER_H

#include "dialect/isa.h"
#include "image/plan.h"
#include "image/sort/arena.h"

/* The words of a key, from the most significant. A place is (x * steps[Y] + y) * slabs_per_layer + slab. */
enum { ASZ_KEY_LAYER, ASZ_KEY_PLACE, ASZ_KEY_ATERMS, ASZ_KEY_WORDS };

typedef struct {
    uint64_t word[ASZ_KEY_WORDS];
} asz_sort_key;

enum { ASZ_CHUNK_ROW_BITS = 15, ASZ_CHUNK_SAMPLE_BITS = 22 };

/* A run, before any end of a parcel splits it. */
typedef struct {
    uint64_t bin : ASZ_CHUNK_SAMPLE_BITS, row : ASZ_CHUNK_ROW_BITS; /* within its chunk */
    uint64_t first_channel : ASZ_CHANNEL_BITS, more_channels : ASZ_START_BITS;
} asz_sort_cut;

/* Runs with one key. If a chunk has several bins with that key, the earlier have the earlier runs. */
typedef struct {
    union {
        asz_sort_key key;
        struct {
            int64_t run, seat; /* a seat is parcel * ASZ_MOST_PARCEL_SAMPLES + start */
        } next;
    };
    int32_t runs, samples;
    int32_t bucket;
    int32_t start; /* in its parcel, of the next run */
} asz_sort_bin;

typedef struct {
    asz_sort_key key;
    union {
        asz_sort_bin *bin;
        int64_t first_parcel; /* once it stands for a place */
    };
} asz_sort_entry;

typedef enum { ASZ_ROW_IS_GOOD, ASZ_ROW_HAS_BAD_ATERMS, ASZ_ROW_IS_TOO_FAR } asz_row_fault;

typedef struct {
    asz_sort_cut *cuts;
    asz_sort_bin *bins;
    int64_t cut_count, bin_count;
    int64_t masked, non_finite, off_grid;
    int64_t non_finite_rows, first_non_finite_row;
    int64_t faulty_row; /* the first, if it has a fault */
    asz_row_fault fault;
} asz_sort_chunk;

typedef struct ASZ_ALIGNED(ASZ_CACHE_LINE_BYTES) {
    asz_sort_entry *entries; /* in the end, one for each place */
    int64_t count;
    int64_t parcels, samples;
    _Atomic int64_t runs;
    int64_t first_parcel, first_sample, first_run;
} asz_sort_bucket;

typedef struct ASZ_ALIGNED(ASZ_CACHE_LINE_BYTES) {
    asz_arena cuts, bins;
    asz_memory table;
} asz_sort_worker;

typedef struct {
    asz_pool *pool;
    asz_image_plan *plan;
    int64_t steps[2]; /* along each axis of the grid; the last may be short */
    double slab_w;    /* 0 if there is one slab */

    int64_t chunk_rows, chunk_count, bucket_count;
    int worker_count;
    asz_sort_chunk *chunks;
    asz_sort_bucket *buckets;
    asz_sort_worker *workers;
    asz_memory chunk_memory, bucket_memory, worker_memory, entry_memory;
} asz_sorter;

/* From a row's uvw to its runs. */
typedef struct {
    double to_run[3][3];
    bool ignore_w;
} asz_row_map;

asz_row_map asz_row_map_of(const asz_image_plan *plan);

/* Whether the row is mirrored. */
static inline bool asz_row_per_hz(const asz_row_map *map, const double *uvw, double per_hz[3]) {
    const double w = map->ignore_w ? 0 : uvw[2];
    const double y =
        map->to_run[ASZ_Y][0] * uvw[0] + map->to_run[ASZ_Y][1] * uvw[1] + map->to_run[ASZ_Y][2] * w;
    const double x =
        map->to_run[ASZ_X][0] * uvw[0] + map->to_run[ASZ_X][1] * uvw[1] + map->to_run[ASZ_X][2] * w;
    const double z =
        map->to_run[ASZ_W][0] * uvw[0] + map->to_run[ASZ_W][1] * uvw[1] + map->to_run[ASZ_W][2] * w;
    /* Adding zero clears the sign of a zero. A branch here would often be mispredicted. */
    const double sign = copysign(1, (map->ignore_w ? x : z) + 0.0);
    per_hz[ASZ_Y] = sign * y;
    per_hz[ASZ_X] = sign * x;
    per_hz[ASZ_W] = sign * z;
    return sign < 0;
}

static inline bool asz_keys_match(const asz_sort_key *a, const asz_sort_key *b) {
    return ((a->word[0] ^ b->word[0]) | (a->word[1] ^ b->word[1]) | (a->word[2] ^ b->word[2])) == 0;
}

static inline bool asz_keys_share_place(const asz_sort_key *a, const asz_sort_key *b) {
    return a->word[ASZ_KEY_LAYER] == b->word[ASZ_KEY_LAYER] &&
           a->word[ASZ_KEY_PLACE] == b->word[ASZ_KEY_PLACE];
}

/* No word is all ones, so a borrow can be added to it. */
static inline bool asz_key_precedes(const asz_sort_key *a, const asz_sort_key *b) {
    return a->word[0] < b->word[0] + (a->word[1] < b->word[1] + (a->word[2] < b->word[2]));
}

/* The sorted order visits the bins at random. */
static inline asz_sort_bin *asz_bucket_bin(const asz_sort_bucket *bucket, int64_t entry) {
    enum { AHEAD = 16 };
    if (entry + AHEAD < bucket->count)
        __builtin_prefetch(&bucket->entries[entry + AHEAD].bin->runs, 1);
    return bucket->entries[entry].bin;
}

/* Stable. `spare` is as long as `entries`. */
void asz_sort_entries(asz_sort_entry *entries, asz_sort_entry *spare, int64_t count);

/* The three steps. The last makes the lists of runs and parcels. */
asz_status asz_sorter_cut(asz_sorter *sorter);
asz_status asz_sorter_order(asz_sorter *sorter);
asz_status asz_sorter_fill(asz_sorter *sorter);

#endif
