/* Any bytes, as a SIGPROC file: either a message names the file, or every value can be read. */
#include <math.h>

#include "anysize/filterbank.h"
#include "fuzz.h"

static const char path[] = "input.fil";

/* With a line for each row, the overview's highest cell is the highest finite value. */
static void check_box(const asz_filterbank_file *file, asz_filterbank_box box) {
    const int64_t count = box.row_count * box.channel_count;
    float *values = malloc((size_t)count * sizeof *values), highest = -INFINITY, shown = -INFINITY;
    REQUIRE(values != NULL && asz_filterbank_read(file, &box, values) == ASZ_OK);
    for (int64_t i = 0; i < count; i++)
        highest = isfinite(values[i]) ? fmaxf(highest, values[i]) : highest;
    free(values);
    const asz_overview_request request = {box, (int)box.row_count, 3};
    asz_overview overview;
    REQUIRE(asz_filterbank_overview(small_context(), file, &request, NULL, &overview) == ASZ_OK);
    for (int i = 0; i < overview.lines * overview.columns; i++)
        shown = fmaxf(shown, overview.cells[i].highest);
    REQUIRE(shown == highest);
    asz_overview_free(&overview);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    /* The HDF5 library is not ours to fuzz. */
    if (bytes > 0 && data[0] == 0x89)
        return 0;
    save(path, data, bytes);
    asz_filterbank_file *file = NULL;
    if (asz_filterbank_open(path, NULL, &file) != ASZ_OK) {
        REQUIRE(file == NULL && strstr(asz_error_message(), path) != NULL);
        return 0;
    }
    const asz_filterbank_info *info = asz_filterbank_file_info(file);
    const int64_t rows = info->rows < 64 ? info->rows : 64, channels = info->header.channels;
    REQUIRE(info->rows * info->header.planes * channels * info->header.bits <= 8 * (int64_t)bytes);
    if (rows > 0) {
        check_box(file, (asz_filterbank_box){0, rows, 0, 0, channels});
        check_box(file, (asz_filterbank_box){info->rows - rows, rows, info->header.planes - 1, channels / 2,
                                             channels - channels / 2});
    }
    asz_filterbank_close(file);
    return 0;
}
