/* Where each sample goes, which is settled before any is read, so that threads need not wait for each other
 * and the order does not depend on them.
 *
 * Each block costs a whole set of FFTs, so there are as few as can be. Windows with the same rows, such as
 * IFs or a file for each subband, form a track. A track's channels in one band are set side by side as a
 * sheet, and sheets with the same frequencies are stacked in a pile. */
#ifndef ASZ_SYNTHESIS_DATA_LAYOUT_H
#define ASZ_SYNTHESIS_DATA_LAYOUT_H

#include "synthesis/data/forming.h"
#include "synthesis/data/pile.h"

/* Channels that are read together: those of one window, or of several that follow each other in a row. */
typedef struct {
    const asz_stretch *stretches;
    int stretch_count, track;
    int64_t first_channel, channels;
    asz_recipe recipe;
    bool has_fingerprint;
    uint64_t fingerprint; /* of its rows' coordinates */
} asz_source;

/* A stretch's first channel, counted from the start of an earlier one's window. */
static inline int64_t asz_channel_from(const asz_stretch *earlier, const asz_stretch *stretch) {
    return (stretch->window - earlier->window) * earlier->file->windows[earlier->window].channels +
           stretch->first_channel;
}

/* Its rows are read in tasks, each by one thread. */
typedef struct {
    const asz_source *lead;
    int64_t rows, channels, task_rows, tasks; /* the rows and the tasks are this rank's */
    int64_t first_row;
    int64_t *kept; /* the selected rows before each task, and after the last; null if all are selected */
    int first_sheet, sheet_count;
} asz_track;

typedef struct {
    asz_pile *pile;
    int64_t first_row, channels;
    double *frequencies;
} asz_sheet;

typedef struct {
    int sheet;
    int64_t channel;
} asz_stretch_place;

typedef struct {
    const asz_observation *observation;
    asz_source *sources;
    asz_track *tracks;
    asz_sheet *sheets;
    asz_pile *piles;
    asz_stretch_place *places; /* for each stretch */
    int source_count, track_count, sheet_count, pile_count;
} asz_sample_layout;

/* In samples: what keeps the threads evenly busy, and what the budget allows. */
typedef struct {
    int64_t even, most;
} asz_task_size;

/* Fewer are not worth a read. */
enum { ASZ_LEAST_TASK_SAMPLES = 1 << 13 };

/* For this rank's share of the rows among `readers`. It is closed whatever the status. */
asz_status asz_sample_layout_open(const asz_setting *setting, const asz_observation *observation,
                                  const asz_ranks *readers, asz_task_size size, asz_sample_layout *layout);
void asz_sample_layout_close(asz_sample_layout *layout);

static inline int64_t asz_track_rows_before(const asz_track *track, int64_t task) {
    if (track->kept != NULL)
        return track->kept[task];
    return task == track->tasks ? track->rows : task * track->task_rows;
}

#endif
