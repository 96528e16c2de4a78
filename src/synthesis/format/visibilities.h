/* A file of visibilities, whatever its format. Coordinates and values follow anysize/image.h, and a row's 2 x
 * 2 matrix is its first station times the conjugate of its second. */
#ifndef ASZ_SYNTHESIS_FORMAT_VISIBILITIES_H
#define ASZ_SYNTHESIS_FORMAT_VISIBILITIES_H

#include "anysize/fft_step.h"
#include "anysize/synthesis.h"
#include "base/pool.h"

/* FITS's codes. */
typedef enum {
    ASZ_YX = -8,
    ASZ_XY,
    ASZ_YY,
    ASZ_XX,
    ASZ_LR,
    ASZ_RL,
    ASZ_LL,
    ASZ_RR,
    ASZ_PLAIN_I = 1,
    ASZ_PLAIN_Q,
    ASZ_PLAIN_U,
    ASZ_PLAIN_V
} asz_correlation;

/* That at a place among an imager's `count`: the whole 2 x 2 matrix by rows, or its diagonal. */
static inline asz_correlation asz_correlation_at(bool circular, int count, int place) {
    static const asz_correlation matrices[2][4] = {{ASZ_XX, ASZ_XY, ASZ_YX, ASZ_YY},
                                                   {ASZ_RR, ASZ_RL, ASZ_LR, ASZ_LL}};
    return matrices[circular][count == 2 ? 3 * place : place];
}

/* Rows of one shape: an IF, or a data description. Each counts its rows from 0, in the file's order. */
typedef struct {
    int number; /* by which users select it */
    int64_t rows, channels;
    double *frequencies, *widths; /* Hz, in the file's order; widths are positive */
    int correlations;
    asz_correlation codes[4];
    int row_set;   /* unless it is 0, neighbours with the same one are parts of the same rows, as IFs are */
    int following; /* a read's channels may run on through so many more windows, which have this one's shape
                    */
} asz_vis_window;

typedef struct {
    char name[72];
    double ra, dec, equinox;
    bool phased;          /* a drift scan is not */
    char other_frame[16]; /* the name of a frame that is not equatorial or has no fixed equinox; else empty */
} asz_vis_field;

/* Some rows and channels of a window. An array that is null is not read. */
typedef struct {
    int window;
    int64_t first_row, rows, first_channel, channels;
    double *uvw;       /* [rows][3], in metres */
    double *times;     /* seconds from MJD 0 */
    int32_t *stations; /* [rows][2], counted from 0 */
    int32_t *fields;
    asz_complex64 *values; /* [rows][channels][correlations] */
    float *weights;        /* likewise, and read with the values; not above 0 if flagged */
} asz_vis_rows;

typedef struct asz_vis_file asz_vis_file;
typedef struct asz_vis_writer asz_vis_writer;

struct asz_vis_writer {
    /* Takes the values of the rows for which `chosen` is not zero, and leaves all else. One thread calls it.
     */
    asz_status (*write)(asz_vis_writer *self, const asz_vis_rows *rows, const uint8_t *chosen);
    asz_status (*commit)(asz_vis_writer *self);
    void (*close)(asz_vis_writer *self);
};

struct asz_vis_file {
    const char *path;
    asz_file_format format;
    char telescope[72], observer[72];
    double dish_metres; /* 0 if the file does not say */
    int station_count, window_count, field_count;
    asz_vis_window *windows;
    asz_vis_field *fields;

    /* Safe from several threads, which run side by side where the format's library allows. */
    asz_status (*read)(asz_vis_file *self, const asz_vis_rows *rows);
    /* Into MODEL_DATA, or into `out`, a copy whose other values are zero. Reading goes on meanwhile. Null if
     * the format cannot be written. */
    asz_status (*open_writer)(asz_vis_file *self, const char *out, const asz_pool *pool,
                              asz_vis_writer **writer);
    void (*close)(asz_vis_file *self);
};

/* By the content, not the name. `column` may be null. The path must outlive the file. */
asz_status asz_vis_open(const char *path, const char *column, asz_vis_file **file);

asz_status asz_uvfits_open(const char *path, asz_vis_file **file);
asz_status asz_uvh5_open(const char *path, asz_vis_file **file);
asz_status asz_measurement_set_open(const char *path, const char *column, asz_vis_file **file);

#endif
