/* Lets test_h5py.py call the writer and the reader.
 *
 *   PATH ROWS PLANES CHANNELS CHUNK_ROWS CHUNK_CHANNELS   writes the chunks on stdin, as
 * [row][plane][channel] PATH                                                  prints a line of the header,
 * and then each plane */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "spec/format/fbh5.h"

static asz_status write_chunks(asz_fbh5_writer *writer, const asz_filterbank_header *header, int64_t rows,
                               asz_fbh5_shape chunk) {
    const size_t count = (size_t)(chunk.rows * chunk.channels);
    float *values = malloc(count * sizeof(float));
    void *scratch = malloc((size_t)asz_fbh5_scratch_bytes(chunk));
    asz_status status = ASZ_OK;
    for (int64_t row = 0; row < rows; row += chunk.rows)
        for (int plane = 0; plane < header->planes; plane++)
            for (int64_t channel = 0; channel < header->channels && status == ASZ_OK;
                 channel += chunk.channels)
                status = fread(values, sizeof(float), count, stdin) == count
                             ? asz_fbh5_write(writer, row, plane, channel, values, scratch)
                             : ASZ_FAIL(ASZ_BAD_INPUT, "too few values");
    free(values), free(scratch);
    return status == ASZ_OK ? asz_fbh5_finish(writer, rows) : status;
}

static asz_status write_file(char **arguments) {
    int64_t sizes[5];
    for (int i = 0; i < 5; i++)
        sizes[i] = strtoll(arguments[i + 1], NULL, 10);
    const asz_filterbank_header header = {
        20,     6,  1,  1,      3,       -1,        32,    (int)sizes[1],        sizes[2],       5, 17.25,
        -0.183, 12, 34, 8421.5, -2.5e-6, 59000.125, 18.25, "it's \"B0329\"/+54", "scan.0000.raw"};
    const asz_fbh5_shape chunk = {sizes[3], sizes[4]};
    asz_pool *pool;
    asz_outputs *outputs;
    asz_fbh5_writer *writer;
    ASZ_TRY(asz_pool_open(1, &pool));
    ASZ_TRY(asz_outputs_open(arguments, 1, false, pool, &outputs));
    ASZ_TRY(asz_fbh5_create(outputs, 0, &header, chunk, &writer));
    ASZ_TRY(write_chunks(writer, &header, sizes[0], chunk));
    asz_fbh5_close(writer);
    ASZ_TRY(asz_outputs_commit(outputs));
    asz_outputs_close(outputs);
    asz_pool_close(pool);
    return ASZ_OK;
}

static asz_status print_file(const char *path) {
    asz_filterbank_header h;
    asz_fbh5_shape chunk;
    asz_fbh5_reader *reader;
    int64_t rows;
    ASZ_TRY(asz_fbh5_reader_open(path, &h, &rows, &chunk, &reader));
    printf(
        "rows=%" PRId64 "\tnifs=%d\tnchans=%" PRId64 "\tnfpc=%" PRId64
        "\tnbits=%d\ttelescope_id=%d\trefbeam=%d\t"
        "src_raj=%.12g\tsrc_dej=%.12g\tfch1=%.12g\tfoff=%.12g\ttstart=%.12g\ttsamp=%.12g\tsource_name=%s\n",
        rows, h.planes, h.channels, h.length, h.bits, h.telescope, h.reference_beam, h.right_ascension,
        h.declination, h.first_frequency, h.channel_width, h.start_mjd, h.row_time, h.source);
    const size_t count = (size_t)(rows * h.channels);
    float *values = malloc(count * sizeof(float) + 1);
    asz_status status = ASZ_OK;
    for (int plane = 0; plane < h.planes && status == ASZ_OK; plane++) {
        status = asz_fbh5_read(reader, &(asz_filterbank_box){0, rows, plane, 0, h.channels}, values);
        if (status == ASZ_OK)
            (void)fwrite(values, sizeof(float), count, stdout);
    }
    free(values);
    asz_fbh5_reader_close(reader);
    return status;
}

int main(int count, char **arguments) {
    const asz_status status = count == 2   ? print_file(arguments[1])
                              : count == 7 ? write_file(arguments + 1)
                                           : ASZ_FAIL(ASZ_BAD_ARGUMENT, "wrong number of arguments");
    if (status != ASZ_OK)
        (void)fprintf(stderr, "%s\n", asz_error_message());
    return status != ASZ_OK;
}
