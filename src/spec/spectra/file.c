#include "spec/spectra/file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/observer.h"
#include "base/paths.h"
#include "base/sizes.h"

static asz_status count_rows(asz_filterbank_file *self, const asz_observer *observer) {
    const asz_sigproc *sigproc = &self->sigproc;
    const int64_t row_bits = asz_size_mul(sigproc->channels * sigproc->planes, sigproc->bits);
    const int64_t bits = asz_size_mul(asz_max(self->info.file_bytes - sigproc->header_bytes, 0), 8);
    if (row_bits == ASZ_TOO_LARGE || bits == ASZ_TOO_LARGE)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s: the file, or a row of nchans x nifs values, passes 2^60 bytes",
                        self->path);
    self->info.rows = bits / row_bits;
    if (bits % row_bits >= 8)
        asz_warn(observer,
                 "%s: the last row is cut short and left out: it has %" PRId64 " of the %" PRId64
                 " bytes that nchans, nifs and nbits make",
                 self->path, bits % row_bits / 8, asz_ceil_div(row_bits, 8));
    return ASZ_OK;
}

static asz_status open_sigproc(asz_filterbank_file *self, const asz_observer *observer) {
    self->stream = fopen(self->path, "rbe");
    if (self->stream == NULL)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: %m", self->path);
    self->sigproc.descriptor = fileno(self->stream);
    self->chunk = (asz_fbh5_shape){1, 1};
    const asz_status status = asz_sigproc_parse(self->stream, &self->info.header, &self->sigproc);
    if (status != ASZ_OK)
        return ASZ_FAIL(status, "%s: %s", self->path, asz_error_message());
    return count_rows(self, observer);
}

static asz_status fill(asz_filterbank_file *self, const char *path, const asz_observer *observer) {
    asz_filterbank_info *info = &self->info;
    ASZ_TRY(asz_path_format(&self->path, "%s", path));
    ASZ_TRY(asz_file_identify(path, &info->format));
    if (info->format != ASZ_FORMAT_SIGPROC && info->format != ASZ_FORMAT_HDF5)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is %s, not a SIGPROC or FBH5 file of spectra", path,
                        asz_file_format_name(info->format));
    ASZ_TRY(asz_raw_file_look(self->path, &self->sigproc.file));
    info->file_bytes = self->sigproc.file.bytes;
    if (info->format == ASZ_FORMAT_SIGPROC)
        return open_sigproc(self, observer);
    return asz_fbh5_reader_open(self->path, &info->header, &info->rows, &self->chunk, &self->fbh5);
}

asz_status asz_filterbank_open(const char *path, const asz_observer *observer, asz_filterbank_file **file) {
    *file = calloc(1, sizeof **file);
    if (*file == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory to open it", path);
    const asz_status status = fill(*file, path, observer);
    if (status != ASZ_OK) {
        asz_filterbank_close(*file);
        *file = NULL;
    }
    return status;
}

void asz_filterbank_close(asz_filterbank_file *file) {
    if (file == NULL)
        return;
    asz_fbh5_reader_close(file->fbh5);
    if (file->stream != NULL)
        (void)fclose(file->stream);
    free(file->path);
    free(file);
}

const asz_filterbank_info *asz_filterbank_file_info(const asz_filterbank_file *file) {
    return &file->info;
}

static asz_status check_range(const char *path, const char *noun, int64_t first, int64_t count, int64_t all) {
    if (all == 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s has no whole %s", path, noun);
    if (first < 0 || count < 1 || count > all - first)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "%s has %ss 0 to %" PRId64 ", and not %" PRId64 " of them from %s %" PRId64, path,
                        noun, all - 1, count, noun, first);
    return ASZ_OK;
}

asz_status asz_filterbank_check_box(const asz_filterbank_file *file, const asz_filterbank_box *box) {
    const asz_filterbank_header *header = &file->info.header;
    if (box->plane < 0 || box->plane >= header->planes)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s has no plane %d: it has %d, counted from 0", file->path,
                        box->plane, header->planes);
    ASZ_TRY(check_range(file->path, "row", box->first_row, box->row_count, file->info.rows));
    return check_range(file->path, "channel", box->first_channel, box->channel_count, header->channels);
}

asz_status asz_filterbank_read(const asz_filterbank_file *file, const asz_filterbank_box *box,
                               float *values) {
    ASZ_TRY(asz_filterbank_check_box(file, box));
    return file->fbh5 != NULL ? asz_fbh5_read(file->fbh5, box, values)
                              : asz_sigproc_read(&file->sigproc, box, values);
}
