/* Reading spectra from SIGPROC (.fil) and FBH5 (.h5) files. */
#ifndef ANYSIZE_FILTERBANK_H
#define ANYSIZE_FILTERBANK_H

#include "anysize/anysize.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { ASZ_FILTERBANK_TEXT_BYTES = 81 };

/* Beside each field stands SIGPROC's key. */
typedef struct {
    int machine, telescope;          /* machine_id, telescope_id */
    int data_type;                   /* data_type */
    int beams, beam, reference_beam; /* nbeams, ibeam, refbeam; the last two may be -1 */
    int bits, planes;                /* nbits, nifs */
    int64_t channels;                /* nchans */
    int64_t length;                  /* nfpc: fine channels in a coarse one, or 0 if the file does not say */
    double right_ascension, declination; /* src_raj and src_dej, in hours and degrees */
    double azimuth, zenith_angle;        /* az_start, za_start */
    double first_frequency;              /* fch1: MHz, at the centre of the first channel */
    double channel_width;                /* foff: MHz, negative if the channels descend */
    double start_mjd, row_time;          /* tstart; tsamp, in seconds */
    char source[ASZ_FILTERBANK_TEXT_BYTES],
        raw_file[ASZ_FILTERBANK_TEXT_BYTES]; /* source_name, rawdatafile */
} asz_filterbank_header;

/* Some rows and channels of one plane. */
typedef struct {
    int64_t first_row, row_count;
    int plane;
    int64_t first_channel, channel_count;
} asz_filterbank_box;

typedef struct asz_filterbank_file asz_filterbank_file;

typedef struct {
    asz_file_format format;       /* ASZ_FORMAT_SIGPROC or ASZ_FORMAT_HDF5 */
    asz_filterbank_header header; /* a real number that a SIGPROC header lacks is NaN */
    int64_t rows;                 /* whole ones; there may be none */
    int64_t file_bytes;
} asz_filterbank_info;

/* The content decides the format, not the name. `observer`, which may be null, hears of a cut last row. */
asz_status asz_filterbank_open(const char *path, const asz_observer *observer, asz_filterbank_file **file);

/* Null is allowed. */
void asz_filterbank_close(asz_filterbank_file *file);

/* It lives as long as the file. */
const asz_filterbank_info *asz_filterbank_file_info(const asz_filterbank_file *file);

/* Gives [row][channel], as floats whatever the file holds. Safe from several threads at once. */
asz_status asz_filterbank_read(const asz_filterbank_file *file, const asz_filterbank_box *box, float *values);

/* Overviews: a box of any size, reduced to a grid that fits a picture */

typedef struct {
    asz_filterbank_box box;
    int most_lines, most_columns;
    int64_t dc_period; /* if not 0, leaves out channel dc_period / 2 of each so many of the file's channels */
} asz_overview_request;

/* Among some channels, each averaged over some rows. Values that are not finite count as absent, and both
 * fields are NaN where all are. */
typedef struct {
    float lowest, highest;
} asz_overview_cell;

typedef struct {
    asz_overview_cell range;
    double mean;
    int64_t lowest_channel, highest_channel; /* counted in the file; the first of equals, or -1 */
} asz_overview_column;

/* Lines and columns are in the file's order. The last of each also takes the rows or channels left over. */
typedef struct {
    int lines, columns;
    int64_t line_rows, column_channels;
    asz_overview_cell *cells;      /* [line][column] */
    asz_overview_column *spectrum; /* [column], of the channels' averages over all the box's rows */
} asz_overview;

/* Reads the box once, on the context's threads and within its budget. `observer` may be null. */
asz_status asz_filterbank_overview(asz_context *context, const asz_filterbank_file *file,
                                   const asz_overview_request *request, const asz_observer *observer,
                                   asz_overview *overview);

/* A zeroed overview may be freed, and so may one that failed. */
void asz_overview_free(asz_overview *overview);

#ifdef __cplusplus
}
#endif

#endif
