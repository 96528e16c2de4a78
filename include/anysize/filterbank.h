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

#ifdef __cplusplus
}
#endif

#endif
