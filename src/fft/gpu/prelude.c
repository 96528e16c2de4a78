#include "fft/gpu/prelude.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "fft/gpu/tables.h"
#include "fft/gpu/tile.h"

/* Points of a wide butterfly that share one window of matrix entries. */
enum { WIDE_RUN = 8 };

/* A failed write to the memory stream shows when it is closed. */
#define WRITE(...) ((void)fprintf(__VA_ARGS__))

static void define(FILE *text, const char *name, int64_t value) {
    WRITE(text, "#define %s %" PRId64 "\n", name, value);
}

/* NAME(i) is a constant expression, which an array's element is not. */
static void define_list(FILE *text, const char *name, const int *values, int count) {
    WRITE(text, "#define %s(i) (", name);
    for (int i = 0; i < count - 1; i++)
        WRITE(text, "(i) == %d ? %d : ", i, values[i]);
    WRITE(text, "%d)\n", values[count - 1]);
}

static void define_stages(FILE *text, const asz_tile *tile) {
    enum { RADIX, PAIRS, SPLIT, SLICES, POINTS, EARLIER, LATER, ROUNDS, TEAM, LISTS };
    static const char *const names[] = {"RADIX",   "PAIRS", "SPLIT",  "SLICES", "POINTS",
                                        "EARLIER", "LATER", "ROUNDS", "TEAM"};
    int lists[LISTS][ASZ_MOST_STAGES] = {0};
    uint64_t butterflies = 0;
    for (int i = 0; i < tile->stage_count; i++) {
        const asz_stage stage = tile->stages[i];
        lists[RADIX][i] = stage.radix;
        lists[PAIRS][i] = stage.pairs;
        lists[SPLIT][i] = stage.split;
        lists[SLICES][i] = asz_slices(stage);
        lists[POINTS][i] = asz_points(stage);
        lists[EARLIER][i] = asz_earlier(tile, i);
        lists[LATER][i] = asz_later(tile, i);
        lists[ROUNDS][i] = asz_rounds(tile, i);
        lists[TEAM][i] = asz_team(tile, i);
        butterflies |= stage.pairs == 0 ? UINT64_C(1) << stage.radix : 0;
    }
    define(text, "STAGES", tile->stage_count);
    define(text, "MOST_POINTS", asz_most_points(tile));
    for (int list = 0; list < LISTS; list++)
        define_list(text, names[list], lists[list], tile->stage_count);

    WRITE(text, "#define FOR_EACH_BUTTERFLY(X)");
    for (int radix = 1; butterflies >> radix != 0; radix++)
        if (butterflies >> radix & 1)
            WRITE(text, " X(%d)", radix);
    WRITE(text, "\n#define FOR_EACH_INNER_STAGE(X)");
    for (int i = 1; i < tile->stage_count - 1; i++)
        WRITE(text, " X(%d)", i);
    WRITE(text, "\n");
}

static void define_tile(FILE *text, const asz_pass *pass) {
    const asz_tile *tile = &pass->tile;
    define(text, "TILE_LENGTH", tile->length);
    define(text, "WIDTH", tile->width);
    define(text, "TOGETHER", tile->together);
    define(text, "PADDED_AXIS", asz_padded_axis(tile));
    define(text, "ROW_PITCH", tile->row_pitch);
    define(text, "SLOT_PITCH", tile->slot_pitch);
    define(text, "TILE_POINTS", asz_tile_points(tile));
    define(text, "TWIST_STEPS", asz_twist_steps(pass));
    define(text, "WIDE_RUN", WIDE_RUN);
    define_stages(text, tile);
    /* Without barriers the streams can share their loads. With them, unrolling would only double the code. */
    WRITE(text, "#define STREAM_LOOP %s\n",
          tile->stage_count == 1 && pass->loads && pass->stores ? "ASZ_UNROLL" : "ASZ_NO_UNROLL");

    const asz_tables tables = asz_tables_of(pass);
    define_list(text, "TWIDDLES_AT", tables.twiddles_at, tile->stage_count);
    define_list(text, "ENTRIES_AT", tables.entries_at, tile->stage_count);
    define_list(text, "ORDERS_AT", tables.orders_at, tile->stage_count);
    define(text, "TWIST_AT", tables.twist_at);
    define(text, "TWIST_FINE", tables.twist_fine);
    define(text, "TWIST_ORDER", tables.twist_order);
}

static void define_pass(FILE *text, const asz_recipe *recipe, const asz_pass *pass) {
    if (recipe->transform.precision == ASZ_DOUBLE_PRECISION)
        define(text, "ASZ_DOUBLE", 1);
    define(text, "LENGTH", recipe->transform.length);
    define(text, "INVERSE", recipe->transform.inverse);
    define(text, "STREAMS", recipe->steps.streams);
    define(text, "IGNORES_PHASE", recipe->steps.ignores_phase);
    define(text, "FILTERS", recipe->steps.taps > 0);
    define(text, "TOTAL", recipe->total);
    define(text, "LEVELS", recipe->level_count);
    define_list(text, "LEVEL_SIZE", recipe->level_sizes, recipe->level_count);
    define(text, "SCRATCH_ROW_PITCH", asz_scratch_row_pitch(recipe));
    define(text, "SIZE", pass->size);
    define(text, "INNER", pass->inner);
    define(text, "SIZE_BEFORE", pass->size_before);
    define(text, "LOADS", pass->loads);
    define(text, "STORES", pass->stores);
    define(text, "CONVOLVES", pass->convolves);
    define(text, "RETURNS", pass->returns);
    define(text, "LOADS_ACROSS", pass->loads_across);
    define(text, "STORES_ACROSS", pass->stores_across);
}

asz_status asz_pass_source(const asz_recipe *recipe, int index, const char *steps, const asz_header *headers,
                           asz_kernel_source *source) {
    const asz_pass *pass = &recipe->passes[index];
    char *written = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&written, &size);
    if (text == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a kernel's source");
    define_pass(text, recipe, pass);
    define_tile(text, pass);
    WRITE(text, "%s\n#include \"fft/gpu/kernel/pass.h\"\n", steps);
    const bool failed = ferror(text) != 0;
    if (fclose(text) != 0 || failed) {
        free(written);
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a kernel's source");
    }
    *source = (asz_kernel_source){.name = "asz_fft_pass",
                                  .text = written,
                                  .headers = {asz_fft_headers, headers},
                                  .threads = pass->tile.threads,
                                  .resident_blocks = pass->tile.resident_blocks,
                                  .shared_bytes =
                                      asz_shared_bytes(pass, asz_complex_bytes(recipe->transform.precision))};
    return ASZ_OK;
}
