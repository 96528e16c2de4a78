/* UVFITS is FITS's random groups: each row of the file is a group of some parameters and an array of samples.
 * CFITSIO reads the header and the tables, and the groups are read past it. */
#ifndef ASZ_SYNTHESIS_FORMAT_UVFITS_H
#define ASZ_SYNTHESIS_FORMAT_UVFITS_H

#include "synthesis/format/fits.h"
#include "synthesis/format/reading.h"

typedef enum {
    ASZ_GROUP_U,
    ASZ_GROUP_V,
    ASZ_GROUP_W,
    ASZ_GROUP_DATE,
    ASZ_GROUP_BASELINE,
    ASZ_GROUP_FIRST_STATION,
    ASZ_GROUP_SECOND_STATION,
    ASZ_GROUP_SUBARRAY,
    ASZ_GROUP_SOURCE,
    ASZ_GROUP_SETUP,
    ASZ_GROUP_WEIGHT,
    ASZ_GROUP_SCALE,
    ASZ_GROUP_ROLES
} asz_group_role;

enum { ASZ_MOST_GROUP_TERMS = 32, ASZ_MOST_SUBARRAYS = 100 };

/* Parameters of one name add up. */
typedef struct {
    asz_group_role role;
    int index;
    double scale;
} asz_group_term;

/* Neighbouring groups of one frequency setup, among whose rows they start at `first_row`. */
typedef struct {
    int64_t first_group, first_row, count;
} asz_group_run;

/* A row of the FQ table. Each has a window for every IF. */
typedef struct {
    int number;
    asz_group_run *runs;
    int64_t run_count, run_capacity, rows;
} asz_uvfits_setup;

/* Each has a table of its own, and its stations follow those of the one before. */
typedef struct {
    int lowest, count, first;
} asz_subarray;

typedef struct {
    asz_vis_file file;
    int descriptor;
    int64_t file_bytes, start, groups, group_bytes, parameter_bytes;

    int bits, word_bytes; /* BITPIX */
    double scale, zero, blank;
    asz_fits_axis parts, stokes, channels, bands; /* COMPLEX, STOKES, FREQ and IF, with strides in bytes */
    double reference_frequency, reference_channel;

    asz_group_term terms[ASZ_MOST_GROUP_TERMS];
    int term_count;
    double zeros[ASZ_GROUP_ROLES];
    bool has[ASZ_GROUP_ROLES];
    bool may_be_wavelengths;
    double metres; /* in a unit of uvw */

    asz_uvfits_setup *setups;
    int setup_count;
    int *source_numbers; /* of the fields; null if all rows are of the first */
    asz_subarray subarrays[ASZ_MOST_SUBARRAYS];
} asz_uvfits;

/* Under CFITSIO's lock, and in this order. */
asz_status asz_uvfits_read_header(asz_uvfits *self, fitsfile *file);
asz_status asz_uvfits_read_tables(asz_uvfits *self, fitsfile *file);

asz_status asz_uvfits_read_bytes(const asz_uvfits *self, int64_t offset, void *data, int64_t bytes);

/* One of the file's numbers, not yet scaled. */
double asz_uvfits_word(const asz_uvfits *self, const char *word);

void asz_uvfits_parameters(const asz_uvfits *self, const char *group, double values[ASZ_GROUP_ROLES]);

/* As the file numbers them, and the subarray from 0. */
void asz_uvfits_baseline(const asz_uvfits *self, const double values[ASZ_GROUP_ROLES], int stations[2],
                         int *subarray);

/* Where a request's samples lie in each group. */
typedef struct {
    int64_t first_byte, bytes;
    bool sparse;          /* a call for each group costs less than taking the gaps along */
    int64_t batch_groups; /* that fit the cache */
} asz_group_span;

/* Fails unless the request lies within its window. */
asz_status asz_uvfits_span(const asz_uvfits *self, const asz_vis_rows *rows, asz_group_span *span);

/* The next batch of a request, of which `done` rows are done. */
asz_group_run asz_uvfits_batch(const asz_uvfits *self, const asz_vis_rows *rows, const asz_group_span *span,
                               int64_t done);

asz_status asz_uvfits_read(asz_vis_file *file, const asz_vis_rows *rows);
asz_status asz_uvfits_open_writer(asz_vis_file *file, const char *out, const asz_pool *pool,
                                  asz_vis_writer **writer);

#endif
