#include "synthesis/data/pile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file_io.h"
#include "base/paths.h"
#include "base/sizes.h"
#include "gpu/context.h"

enum { UVW, MASK, STATIONS, TIMES, VALUES, WEIGHTS = VALUES + 4, ARRAYS = WEIGHTS + 4 };
enum { ALIGNMENT = 64, TRANSFER_BYTES = 4 << 20 };

static asz_status refuse(const asz_spill *spill, int error) {
    return ASZ_FAIL(ASZ_IO_ERROR,
                    "the samples pass the memory budget, and cannot be kept in %s: %s. Allow more memory, or "
                    "name another folder for temporary files",
                    spill->folder, strerror(error));
}

asz_status asz_spill_open(const asz_setting *setting, int64_t bytes, asz_spill *spill) {
    char *path;
    ASZ_TRY(asz_path_format(&spill->folder, "%s", setting->options.scratch_folder));
    ASZ_TRY(asz_path_format(&path, "%s/.anysize-samples-XXXXXX", spill->folder));
    spill->pool = asz_context_pool(setting->context);
    spill->descriptor = mkostemp(path, O_CLOEXEC);
    int error = spill->descriptor < 0 || unlink(path) != 0 ? errno : 0;
    free(path);
    /* Where a file system cannot promise room, the writes report a lack of it. */
    if (error == 0 && fallocate(spill->descriptor, 0, 0, bytes) != 0 && errno != EOPNOTSUPP && errno != EINTR)
        error = errno;
    if (error == 0)
        return ASZ_OK;
    const asz_status status = refuse(spill, error);
    return ASZ_FAIL(status, "%s of %s", asz_amount_of(bytes).text, asz_error_message());
}

void asz_spill_close(asz_spill *spill) {
    if (spill->descriptor >= 0)
        close(spill->descriptor);
    free(spill->folder);
}

static int64_t row_bytes(const asz_pile *pile, int array) {
    const asz_sample_block *shape = &pile->whole;
    if (array >= WEIGHTS)
        return array - WEIGHTS < shape->sets ? shape->channels * (int64_t)sizeof(float) : 0;
    if (array >= VALUES)
        return array - VALUES < shape->sets
                   ? shape->channels * shape->correlations * (int64_t)sizeof(asz_complex64)
                   : 0;
    if (array == STATIONS || array == TIMES)
        return pile->for_aterms ? 8 : 0;
    return array == UVW ? 3 * (int64_t)sizeof(double) : shape->channels;
}

/* Where an array starts, if each has so many rows. */
static int64_t start_of(const asz_pile *pile, int array, int64_t rows) {
    int64_t start = 0;
    for (int i = 0; i < array; i++)
        start = asz_size_add(start, asz_round_up(asz_size_mul(rows, row_bytes(pile, i)), ALIGNMENT));
    return start;
}

int64_t asz_pile_bytes(const asz_pile *pile, int64_t rows) {
    return start_of(pile, ARRAYS, rows);
}

int64_t asz_pile_rows_within(const asz_pile *pile, int64_t bytes) {
    if (asz_pile_bytes(pile, pile->whole.rows) <= bytes)
        return asz_max(pile->whole.rows, 1);
    return asz_max((bytes - (int64_t)ARRAYS * ALIGNMENT) / (asz_pile_bytes(pile, ALIGNMENT) / ALIGNMENT), 1);
}

static void *row_in(const asz_pile *pile, char *memory, int64_t rows, int array, int64_t row) {
    const int64_t bytes = row_bytes(pile, array);
    return bytes == 0 ? NULL : memory + start_of(pile, array, rows) + row * bytes;
}

/* From row `first` on, of memory that holds so many rows. */
static asz_sample_block lay_out(const asz_pile *pile, char *memory, int64_t rows, int64_t first) {
    asz_sample_block block = pile->whole;
    block.uvw = row_in(pile, memory, rows, UVW, first);
    block.mask = row_in(pile, memory, rows, MASK, first);
    block.stations = row_in(pile, memory, rows, STATIONS, first);
    block.times = row_in(pile, memory, rows, TIMES, first);
    for (int set = 0; set < block.sets; set++) {
        block.values[set] = row_in(pile, memory, rows, VALUES + set, first);
        block.weights[set] = row_in(pile, memory, rows, WEIGHTS + set, first);
    }
    return block;
}

void asz_pile_settle(asz_pile *pile, char *memory) {
    pile->whole = lay_out(pile, memory, pile->whole.rows, 0);
    pile->whole.stays = true;
    pile->block_rows = asz_max(pile->whole.rows, 1);
}

asz_sample_block asz_pile_view(const asz_pile *pile, int64_t first, int64_t rows, char *buffer) {
    asz_sample_block view = pile->whole.stays
                                ? lay_out(pile, (char *)pile->whole.uvw, pile->whole.rows, first)
                                : lay_out(pile, buffer, rows, 0);
    view.rows = rows;
    return view;
}

void asz_pile_add_messages(const asz_pile *pile, int64_t first, int64_t rows, int peer, bool sends,
                           asz_swap *swap) {
    for (int array = 0; array < ARRAYS; array++)
        asz_swap_add(swap, peer, sends, row_in(pile, (char *)pile->whole.uvw, pile->whole.rows, array, first),
                     rows * row_bytes(pile, array));
}

typedef struct {
    const asz_spill *spill;
    bool saving;
    char *memory;
    int64_t offset, bytes;
} transfer;

static asz_status transfer_part(void *shared, int64_t item, int worker) {
    (void)worker;
    const transfer *self = shared;
    const int file = self->spill->descriptor;
    const int64_t at = item * TRANSFER_BYTES, bytes = asz_min(self->bytes - at, TRANSFER_BYTES);
    if (self->saving)
        return asz_write_at(file, self->offset + at, self->memory + at, bytes) ? ASZ_OK
                                                                               : refuse(self->spill, errno);
    const int64_t got = asz_read_at(file, self->offset + at, self->memory + at, bytes);
    return got == bytes ? ASZ_OK : refuse(self->spill, got < 0 ? errno : EIO);
}

static asz_status transfer_rows(const asz_pile *pile, const asz_spill *spill, int64_t first,
                                const asz_sample_block *view, unsigned parts, bool saving) {
    for (int array = 0; array < ARRAYS && !pile->whole.stays; array++) {
        const unsigned part = array == UVW       ? ASZ_PILE_UVW
                              : array >= WEIGHTS ? ASZ_PILE_WEIGHTS
                                                 : ASZ_PILE_REST;
        const int64_t bytes = row_bytes(pile, array);
        transfer self = {spill, saving, row_in(pile, (char *)view->uvw, view->rows, array, 0),
                         pile->offset + start_of(pile, array, pile->whole.rows) + first * bytes,
                         view->rows * bytes};
        if ((parts & part) != 0 && self.bytes > 0)
            ASZ_TRY(asz_parallel_for(spill->pool, asz_ceil_div(self.bytes, TRANSFER_BYTES),
                                     asz_pool_threads(spill->pool), transfer_part, &self));
    }
    return ASZ_OK;
}

asz_status asz_pile_load(const asz_pile *pile, const asz_spill *spill, int64_t first,
                         const asz_sample_block *view, unsigned parts) {
    return transfer_rows(pile, spill, first, view, parts, false);
}

asz_status asz_pile_save(const asz_pile *pile, const asz_spill *spill, int64_t first,
                         const asz_sample_block *view, unsigned parts) {
    return transfer_rows(pile, spill, first, view, parts, true);
}
