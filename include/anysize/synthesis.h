/* From an observatory's files to cleaned images of the sky, and from a model back into the files. The options
 * and the files' names are WSClean's. Angles are in radians, and fluxes in Jy. docs/image.md has the rules,
 * and examples/synthesise.c is a whole program.
 */
#ifndef ANYSIZE_SYNTHESIS_H
#define ANYSIZE_SYNTHESIS_H

#include "anysize/image.h"

#ifdef __cplusplus
extern "C" {
#endif

/* In all of these structs, zero in a field gives its default. */

/* From `first` up to, but without, `end`. An end of 0 takes all the rest. */
typedef struct {
    int64_t first, end;
} asz_index_range;

/* Numbers count from 0. Autocorrelations are never imaged. */
typedef struct {
    const char *const *paths; /* UVFITS, UVH5 and Measurement Sets, with one phase centre */
    int path_count;
    const char *data_column; /* CORRECTED_DATA if it is there, and otherwise DATA */
    const int64_t *fields;   /* by default the first */
    int field_count;
    bool all_fields;
    const int64_t *windows; /* spectral windows, or IFs; by default all */
    int window_count;
    asz_index_range channels;   /* among the selected windows' frequencies, from the lowest */
    asz_index_range steps;      /* among each file's times */
    double least_uv, most_uv;   /* in wavelengths */
    double least_uvw, most_uvw; /* in metres */
} asz_selection;

typedef enum { ASZ_UNIFORM = 0, ASZ_NATURAL, ASZ_BRIGGS } asz_weight_scheme;
typedef enum { ASZ_BY_DEFAULT = 0, ASZ_YES, ASZ_NO } asz_choice;

typedef struct {
    asz_weight_scheme scheme;
    double robustness;
    double rank_filter; /* 3 by default; negative for none */
    int rank_window;    /* 16 */
    double taper;       /* the full width at half maximum of a Gaussian on the sky */
    asz_choice joint;   /* one density for all output channels; by default if they are cleaned together */
} asz_weighting;

typedef struct {
    int64_t iterations; /* components at most; 0 does not clean */
    int major_cycles;   /* at most; 20 by default, and negative for no limit */
    double gain;        /* 0.1 */
    double major_gain;  /* 1, which has no major cycles */
    double threshold;
    double auto_threshold, auto_mask; /* in standard deviations */
    bool local_rms;
    double rms_window; /* in beams; 25 */
    const char *mask;  /* a FITS image, not zero where components may lie */
    double border;     /* the share of each side in which none may */
    bool no_negative, stop_at_negative;

    bool multiscale;
    const double *scales; /* in pixels; by default from the beam */
    int scale_count, most_scales;
    double scale_bias, scale_gain; /* 0.6 and 0.2 */
    bool gaussian_scales;          /* a source list implies it */

    bool join_channels, join_polarisations;
    int spectral_terms;   /* of a polynomial in frequency */
    int cleaned_channels; /* into which the output channels are averaged meanwhile */
} asz_clean_options;

/* Full widths at half maximum, and the angle from north through east. */
typedef struct {
    double major, minor, angle;
} asz_beam;

/* One plane with its coordinates. Pixel (x, y) is at l = centre_l - (x - width / 2) cell_x, and so on as in
 * anysize/image.h. */
typedef struct {
    int64_t width, height;
    double cell_x, cell_y, centre_l, centre_m;
    double ra, dec, equinox; /* of the phase centre; an equinox of 0 is ICRS */
    double frequency, bandwidth;
    unsigned stokes;
    asz_beam beam; /* zero if it has none */
    double weight; /* the sum of its samples' weights */
    double mjd;    /* of the observation's start */
    char unit[72], object[72], telescope[72], observer[72];
    float *pixels; /* [height][width] */
} asz_sky_image;

/* The first plane of a FITS image. The caller frees the pixels. */
asz_status asz_sky_image_read(const char *path, asz_sky_image *image);

typedef enum {
    ASZ_DIRTY,
    ASZ_PSF,
    ASZ_MODEL,
    ASZ_RESIDUAL,
    ASZ_RESTORED,
    ASZ_MODEL_CORRECTED, /* these two are divided by the A-terms' average response */
    ASZ_RESTORED_CORRECTED,
} asz_image_kind;

enum { ASZ_ALL_CHANNELS = -1 };

typedef enum {
    ASZ_READING,
    ASZ_WEIGHTING,
    ASZ_GRIDDING,
    ASZ_CLEANING,
    ASZ_RESTORING,
    ASZ_WRITING
} asz_synthesis_stage;
enum { ASZ_STAGES = ASZ_WRITING + 1 };

typedef struct {
    asz_synthesis_stage stage;
    double done; /* of the stage, from 0 to 1 */
    int cycle;
    int64_t components;
    double peak, flux; /* of the residual, and of the model */
} asz_synthesis_progress;

/* Called on the caller's thread. Any may be null. */
typedef struct {
    void (*progress)(void *user, const asz_synthesis_progress *progress);
    void (*warning)(void *user, const char *message);
    void (*wrote)(void *user, const char *path);
    /* Valid during the call. False ends the job with ASZ_INTERRUPTED. */
    bool (*image)(void *user, asz_image_kind kind, int channel, const asz_sky_image *image);
    void *user;
} asz_synthesis_observer;

enum { ASZ_MOST_IMAGE_SIDE = 1 << 17 };

typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): in the order of reading
    asz_selection selection;
    const char *name; /* the start of the images' paths; null writes none */

    int64_t width, height; /* by default these three are what asz_describe_visibilities suggests */
    double cell;
    unsigned stokes;  /* I */
    int channels_out; /* 1 */
    double accuracy;  /* of the gridder; 1e-4 */
    asz_weighting weighting;
    const char *aterm_config; /* a parset that names FITS screens */

    asz_clean_options clean;
    bool resume;   /* from the model images of `name` */
    asz_beam beam; /* by default fitted to the PSF */
    bool circular_beam, make_psf, psf_only, no_dirty, source_list;
    bool keep_model_column; /* which a clean with major cycles otherwise fills */

    const char *scratch_folder; /* for samples that pass the budget; by default that of `name` */
    const char *history;        /* for the images' headers, such as the command line */
} asz_synthesis_options;

typedef enum {
    ASZ_NOT_CLEANED,
    ASZ_REACHED_THRESHOLD,
    ASZ_REACHED_ITERATIONS,
    ASZ_REACHED_CYCLES,
    ASZ_REACHED_NEGATIVE,
    ASZ_DIVERGED, /* the images are those of the best cycle */
} asz_clean_end;

/* Each is a row and a channel, and the last four add up to the first. */
typedef struct {
    int64_t selected, used, flagged, non_finite, off_grid;
} asz_sample_counts;

typedef struct {
    asz_sample_counts samples;
    int64_t width, height;
    double cell;
    asz_beam beam;
    asz_clean_end end;
    int cycles;
    int64_t components;
    double peak, rms, flux; /* of the first Stokes parameter's combined residual and model */
    asz_device_kind device;
    double seconds[ASZ_STAGES];
} asz_synthesis_summary;

/* The images take their names together, once all are whole. `observer` and `summary` may be null. */
asz_status asz_synthesise(asz_context *context, const asz_synthesis_options *options,
                          const asz_synthesis_observer *observer, asz_synthesis_summary *summary);

/* From the model images of `name`, into each Measurement Set's MODEL_DATA, or into `out`, a copy of the one
 * UVFITS file. The geometry is the model's. */
asz_status asz_predict(asz_context *context, const asz_synthesis_options *options, const char *out,
                       const asz_synthesis_observer *observer, asz_synthesis_summary *summary);

typedef struct {
    asz_file_format format;
    char telescope[72], object[72], correlations[24];
    double ra, dec;
    bool phased;
    int64_t rows, steps, stations, channels;
    int windows, fields;
    double first_mjd, last_mjd, lowest_frequency, highest_frequency;
    double shortest_uv, longest_uv, largest_w; /* in wavelengths */
    double cell;                               /* these two are suggested */
    int64_t side;
} asz_visibility_facts;

/* Of a selection. It reads the coordinates, but not the data. */
asz_status asz_describe_visibilities(asz_context *context, const asz_selection *selection,
                                     asz_visibility_facts *facts);

#ifdef __cplusplus
}
#endif

#endif
