/* The spectrometer: channelised voltages to power spectra, at any FFT length. docs/spec.md has the formulas.
 */
#ifndef ANYSIZE_SPEC_H
#define ANYSIZE_SPEC_H

#include <stddef.h>

#include "anysize/anysize.h"
#include "anysize/filterbank.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ASZ_SPEC_MAX_LENGTH (INT64_C(1) << 28)
#define ASZ_SPEC_MAX_TAPS 64

/* With X and Y the polarisations' spectra and Z = X conj(Y), the planes of a row. */
typedef enum {
    ASZ_SPEC_POWER = 1,    /* |X|^2 + |Y|^2 */
    ASZ_SPEC_CROSS = 4,    /* |X|^2, |Y|^2, Re Z, Im Z */
    ASZ_SPEC_STOKES = -4,  /* I, Q, U, V */
    ASZ_SPEC_VOLTAGES = 2, /* Re X, Im X and, with two polarisations, Re Y, Im Y; `summed` is 1 */
} asz_spec_mode;

typedef enum {
    ASZ_SPEC_USUAL_WINDOW = 0, /* none for one tap, and otherwise Hann's */
    ASZ_SPEC_NO_WINDOW,
    ASZ_SPEC_HANN,
    ASZ_SPEC_HAMMING,
    ASZ_SPEC_BLACKMAN,
} asz_spec_taper;

typedef struct {
    int64_t length; /* fine channels for each coarse channel, 1 to ASZ_SPEC_MAX_LENGTH */
    int64_t summed; /* spectra in a row */
    asz_spec_mode mode;
    int taps; /* 2 to ASZ_SPEC_MAX_TAPS make a polyphase filterbank; 0 counts as 1 */
    asz_spec_taper window;
} asz_spec_product;

/* A block is packed as in GUPPI RAW: antenna, channel, time, polarisation, real and imaginary. */
typedef struct {
    int64_t antennas;
    int64_t channels;      /* of one antenna */
    int64_t block_samples; /* of one channel, the overlap included */
    int64_t overlap;       /* samples at a block's end that the next block repeats */
    int polarisations;     /* 1 or 2 */
    int bits;              /* of one real number: 2, 4, 8 or 16; if floating, 16 or 32 */
    bool descending;       /* the bandwidth is negative, which negates Im Z */
    bool floating;         /* IEEE numbers rather than integers */
    bool time_major;       /* time comes first in a block, before the antenna */
} asz_spec_input;

/* Zero in any field after `product_count` gives its default. */
typedef struct {
    const asz_spec_product *products;
    int product_count;
    int64_t first_channel, channel_count; /* within each antenna; by default all */
    int64_t first_antenna, antenna_count; /* the antennas that get rows of their own; by default all */
    const double *weights;                /* asks for the weighted sum of all antennas instead */
    int64_t weight_count;                 /* 1, or one for each antenna */
    bool split;                           /* with weights: the antennas' own rows as well */
    /* About how many of each channel a stream will get. If they are few, ASZ_DEVICE_AUTO takes the CPU. */
    int64_t expected_samples;
} asz_spec_request;

#define ASZ_SPEC_ANTENNA_SUM (-1)

/* Finished rows. They hold all selected channels, unless the budget makes the job take a few at a time. */
typedef struct {
    int product;
    int64_t antenna; /* or ASZ_SPEC_ANTENNA_SUM */
    int64_t first_row, row_count;
    int64_t first_channel, channel_count; /* coarse channels, counted from the first selected one */
    int planes;                           /* as the mode says */
    const float *values;                  /* [row][plane][channel][length], valid during the call */
} asz_spec_rows;

/* Each product's rows come from a thread of its own, so calls for different products may overlap. Those of
 * one antenna and channel come in order. Any status but ASZ_OK ends the job with that status. */
typedef struct {
    asz_status (*take)(void *user, const asz_spec_rows *rows);
    void *user;
} asz_spec_sink;

/* Blocks that the caller pushes */

typedef struct asz_spec_stream asz_spec_stream;

/* The arguments are copied. Blocks cannot be read again, so one spectrum's samples and sums of all selected
 * channels must fit the budget; ASZ_NO_MEMORY says that they do not. */
asz_status asz_spec_stream_open(asz_context *context, const asz_spec_input *input,
                                const asz_spec_request *request, asz_spec_sink sink,
                                asz_spec_stream **stream);

/* Takes the next block, which may be reused on return. Null stands for a lost block, and counts as zeros.
 * After a failure every later call fails in the same way. A forked child may only close the stream. */
asz_status asz_spec_stream_push(asz_spec_stream *stream, const void *block);

/* Returns once the sink has had every row that the blocks so far complete. More blocks may follow. */
asz_status asz_spec_stream_flush(asz_spec_stream *stream);

/* Begins again at row 0, with the same kernels and memory. Flush first: other rows, unfinished sums and an
 * unfinished batch are dropped. */
asz_status asz_spec_stream_restart(asz_spec_stream *stream);

/* Drops the rows that were not flushed. Null is allowed. */
void asz_spec_stream_close(asz_spec_stream *stream);

/* A stream that takes batches of `blocks` blocks, by the next two calls instead of asz_spec_stream_push. A
 * whole batch must fit the budget. */
asz_status asz_spec_stream_open_batched(asz_context *context, const asz_spec_input *input,
                                        const asz_spec_request *request, int64_t blocks, asz_spec_sink sink,
                                        asz_spec_stream **stream);

/* Fills one place of the batch, in any order and any number of times. `block` is as for a push. */
asz_status asz_spec_stream_put(asz_spec_stream *stream, int64_t place, const void *block);

/* Reduces the batch, with zeros where nothing was put, and begins the next. */
asz_status asz_spec_stream_submit(asz_spec_stream *stream);

/* Recordings in GUPPI RAW files. Any `observer` may be null. */

typedef struct asz_spec_recording asz_spec_recording;

/* Of a pipe, or a recording that is followed, whose length is not known beforehand. */
#define ASZ_SPEC_UNKNOWN (-1)

/* It describes the time range that was asked for. The four counts may be ASZ_SPEC_UNKNOWN. */
typedef struct {
    asz_spec_input input;
    const char *stem, *first_file;
    int64_t files;
    int64_t blocks;                      /* from first to last, with the lost ones and without repeats */
    int64_t lost_blocks;                 /* which count as zeros */
    int64_t samples;                     /* of one channel in those blocks, without their overlaps */
    double frequency;                    /* MHz, at the centre of the band */
    double bandwidth;                    /* MHz, of one antenna; negative if the channels descend */
    double sample_time;                  /* seconds */
    double start_mjd;                    /* of the first sample */
    double right_ascension, declination; /* hours and degrees */
    const char *source, *telescope;
    int beam, reference_beam; /* or -1 */
} asz_spec_info;

/* `name` is a stem, which stands for STEM.0000.raw, STEM.0001.raw and so on; or any file of such a sequence;
 * or a RAW file that is part of none. All headers are checked, and damage that would lose more than the last
 * block is a failure. Several jobs may read one recording at once. */
asz_status asz_spec_recording_open(const char *name, const asz_observer *observer,
                                   asz_spec_recording **recording);

typedef enum {
    ASZ_SPEC_READ_AUTO =
        0, /* direct if larger than the free memory, or long, not cached and on a fast disk */
    ASZ_SPEC_READ_CACHED,
    ASZ_SPEC_READ_DIRECT, /* past the page cache */
} asz_spec_reading;

/* Zero in any field gives its default. */
typedef struct {
    double start, duration; /* seconds from the first sample; by default to the end */
    int polarisations;      /* 1 or 2, whatever NPOL says */
    double follow;          /* reads on while the recording grows, until it has not for so many seconds */
    asz_spec_reading reading;
    const char *stem;  /* for the names of outputs; by default the recording's, or "stdin" */
    bool may_be_empty; /* a file that ends in its first block's data opens with no samples, to be described */
} asz_spec_open_options;

/* Here `name` may also be a named pipe, or "-" for standard input. Those, and a recording that is followed,
 * serve one job, which checks the headers as they come; this call waits for their first blocks. Nothing is
 * checked beyond the time range. `options` may be null. */
asz_status asz_spec_recording_open_with(const char *name, const asz_spec_open_options *options,
                                        const asz_observer *observer, asz_spec_recording **recording);

/* Null is allowed. */
void asz_spec_recording_close(asz_spec_recording *recording);

/* It lives as long as the recording. */
const asz_spec_info *asz_spec_recording_info(const asz_spec_recording *recording);

/* The length of `name` without an ending such as .0003.raw. */
size_t asz_spec_stem_length(const char *name);

/* The header and the number of rows that a product's file would have; `*rows` may be ASZ_SPEC_UNKNOWN. It
 * fails as asz_spec_reduce would. `info` may be the caller's own, to describe blocks that it pushes. */
asz_status asz_spec_describe(const asz_spec_info *info, const asz_spec_request *request, int product,
                             asz_filterbank_header *header, int64_t *rows);

/* If a product's row is longer than the recording, the others are still done, and the result is then
 * ASZ_BAD_ARGUMENT with the samples needed and found. */
asz_status asz_spec_reduce(asz_context *context, const asz_spec_recording *recording,
                           const asz_spec_request *request, asz_spec_sink sink, const asz_observer *observer);

/* Zero in any field gives its default. */
typedef struct {
    const char *folder; /* by default the recording's */
    int first_index;    /* the number in the first product's file name */
    bool headers;       /* also write every block's header to STEM.rawspec.headers */
    bool skip_sync;     /* do not wait for the disk; a power cut may then spoil files that have their names */
    void (*each_file)(void *user, const char *path);
    void *user;
    bool hdf5;        /* .h5 rather than .fil */
    int voltage_bits; /* in the RAW file of ASZ_SPEC_VOLTAGES: integers of 8 or 16, or by default floats of 32
                       */
    double voltage_gain; /* multiplies those voltages */
    int64_t *rows;       /* if not null, gets the number of rows of each product */
} asz_spec_file_options;

/* Reduces to files with rawspec's names: STEM.rawspec.0000.fil and so on. They take those names, and
 * `each_file` hears of them, only once all are whole. After a failure there are none and earlier files are
 * untouched, except that a product that is too long spares the others, as in asz_spec_reduce. `options` may
 * be null. */
asz_status asz_spec_write_files(asz_context *context, const asz_spec_recording *recording,
                                const asz_spec_request *request, const asz_spec_file_options *options,
                                const asz_observer *observer);

/* Makes the checks of asz_spec_write_files that need no device, and fails if no file could be written.
 * Otherwise `each_file` hears the names that would be. */
asz_status asz_spec_check_files(const asz_spec_recording *recording, const asz_spec_request *request,
                                const asz_spec_file_options *options);

/* Writes what would be the request's only file to a pipe or any other open descriptor, from start to end.
 * HDF5 cannot be written so. */
asz_status asz_spec_write_descriptor(asz_context *context, const asz_spec_recording *recording,
                                     const asz_spec_request *request, int descriptor,
                                     const asz_spec_file_options *options, const asz_observer *observer);

/* ASZ_OK if this build has HDF5; otherwise the message says which package to install. `version` may be null.
 */
asz_status asz_spec_hdf5_version(const char **version);

/* Zero in any field after `destination` gives its default. */
typedef struct {
    const char *destination; /* HOST:PORT */
    double rate;             /* Gbit/s, of all products together; 6 */
    int64_t *rows;           /* if not null, gets the number of rows of each product */
} asz_spec_udp_options;

/* Reduces to UDP datagrams in rawspec's format, each a small SIGPROC file of total power. */
asz_status asz_spec_send(asz_context *context, const asz_spec_recording *recording,
                         const asz_spec_request *request, const asz_spec_udp_options *options,
                         const asz_observer *observer);

/* Simulated recordings */

/* The same in every antenna and polarisation. */
typedef struct {
    double frequency; /* MHz, at the first sample */
    double drift;     /* Hz a second */
    double strength;  /* its amplitude over the rms of a coarse channel's noise */
} asz_spec_tone;

/* Zero in any field gives the default that stands beside it. */
typedef struct {
    int64_t antennas;        /* 1 */
    int64_t channels;        /* 8, of one antenna */
    int64_t block_samples;   /* 65536 */
    int64_t blocks;          /* 16 */
    int64_t blocks_per_file; /* 128 */
    int polarisations;       /* 2 */
    int bits;                /* 8 */
    double frequency;        /* 1420 MHz, at the centre of the band */
    double bandwidth;        /* 2.9296875 MHz for each channel; negative if they are to descend */
    int64_t seed;
    const asz_spec_tone *tones;
    int tone_count;
    void (*each_file)(void *user, const char *path); /* hears of the files once all are whole */
    void *user;
} asz_spec_simulation;

/* Writes Gaussian noise and the tones to STEM.0000.raw and so on, on the context's threads, whose number does
 * not change the bytes. It refuses a stem that has files already, since those may be a real recording. */
asz_status asz_spec_simulate(asz_context *context, const char *stem, const asz_spec_simulation *simulation,
                             const asz_observer *observer);

#ifdef __cplusplus
}
#endif

#endif
