/* The spectrometer: channelised voltages to power spectra, at any FFT length. docs/spec.md has the formulas.
 */
#ifndef ANYSIZE_SPEC_H
#define ANYSIZE_SPEC_H

#include "anysize/anysize.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ASZ_SPEC_MAX_LENGTH (INT64_C(1) << 28)

/* With X and Y the polarisations' spectra and Z = X conj(Y), the planes of a row. */
typedef enum {
    ASZ_SPEC_POWER = 1,   /* |X|^2 + |Y|^2 */
    ASZ_SPEC_CROSS = 4,   /* |X|^2, |Y|^2, Re Z, Im Z */
    ASZ_SPEC_STOKES = -4, /* I, Q, U, V */
} asz_spec_mode;

typedef struct {
    int64_t length; /* fine channels for each coarse channel, 1 to ASZ_SPEC_MAX_LENGTH */
    int64_t summed; /* spectra in a row */
    asz_spec_mode mode;
} asz_spec_product;

/* A block is packed as in GUPPI RAW: antenna, channel, time, polarisation, real and imaginary. */
typedef struct {
    int64_t antennas;
    int64_t channels;      /* of one antenna */
    int64_t block_samples; /* of one channel, the overlap included */
    int64_t overlap;       /* samples at a block's end that the next block repeats */
    int polarisations;     /* 1 or 2 */
    int bits;              /* of one real number: 2, 4, 8 or 16 */
    bool descending;       /* the bandwidth is negative, which negates Im Z */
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
} asz_spec_request;

#define ASZ_SPEC_ANTENNA_SUM (-1)

/* Finished rows. They hold all selected channels, unless so wide a row does not fit the memory budget. */
typedef struct {
    int product;
    int64_t antenna; /* or ASZ_SPEC_ANTENNA_SUM */
    int64_t first_row, row_count;
    int64_t first_channel, channel_count; /* coarse channels, counted from the first selected one */
    int planes;                           /* 1 or 4 */
    const float *values;                  /* [row][plane][channel][length], valid during the call */
} asz_spec_rows;

/* Each product's rows come in order from a thread of its own, so calls for different products may overlap.
 * Any status but ASZ_OK ends the job with that status. */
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
 * After a failure every later call fails in the same way. */
asz_status asz_spec_stream_push(asz_spec_stream *stream, const void *block);

/* Returns once the sink has had every row that the blocks so far complete. More blocks may follow. */
asz_status asz_spec_stream_flush(asz_spec_stream *stream);

/* Drops the rows that were not flushed. Null is allowed. */
void asz_spec_stream_close(asz_spec_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
