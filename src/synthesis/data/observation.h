/* The open files with their selection, cut into output channels, which are here called bands. */
#ifndef ASZ_SYNTHESIS_DATA_OBSERVATION_H
#define ASZ_SYNTHESIS_DATA_OBSERVATION_H

#include "synthesis/format/visibilities.h"

typedef struct {
    double frequency, width; /* the middle of its edges, and the distance between them */
} asz_output_band;

/* The channels of one file's window that lie in one band. */
typedef struct {
    asz_vis_file *file;
    int file_number, window, band;
    int64_t first_channel, channels;
} asz_stretch;

typedef struct {
    asz_selection selection;
    asz_vis_file **files;
    asz_vis_field centre;
    asz_output_band *bands;
    asz_stretch *stretches; /* by file, then window, then band */
    int band_count, stretch_count;
    double (*times)[2]; /* for each file, the first and the last that are selected; infinite if all are */
    double start;       /* the first selected time, or that of the first row; infinite without rows */
    uint8_t **fields;   /* for each file, whether each of its fields is selected */
    int64_t channels;   /* the different frequencies */
} asz_observation;

/* It is closed whatever the status. The selection's arrays must outlive it. */
asz_status asz_observation_open(asz_context *context, const asz_selection *selection, int bands,
                                asz_observation *observation);

/* The same with one band, but it takes drift scans and several phase centres, which cannot be imaged. */
asz_status asz_observation_inspect(asz_context *context, const asz_selection *selection,
                                   asz_observation *observation);

/* Whether every rank has opened the same. */
asz_status asz_observation_compare(asz_ranks *ranks, const asz_observation *observation);
void asz_observation_close(asz_observation *observation);

/* Marks the rows of the selected fields and times, autocorrelations included. */
void asz_observation_choose(const asz_observation *observation, int file_number, const asz_vis_rows *rows,
                            uint8_t *chosen);

/* Whether that marks every row. */
bool asz_observation_takes_all(const asz_observation *observation, int file_number);

/* The first of its files that is the one at `path`, under whatever name, or -1. */
int asz_selection_find(const asz_selection *selection, const char *path);

/* The frequencies at which a row lies within the selected uv range: none if the first is above the second. */
void asz_selection_span(const asz_selection *selection, const double uvw[3], double span[2]);

asz_status asz_observation_describe(asz_context *context, const asz_observation *observation,
                                    asz_visibility_facts *facts);

#endif
