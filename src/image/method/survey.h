/* What the choice knows of the samples: the range of their w, and a few of them drawn at random, from which
 * it estimates how many boxes of a given size they fill. */
#ifndef ASZ_IMAGE_METHOD_SURVEY_H
#define ASZ_IMAGE_METHOD_SURVEY_H

#include "image/method/surface.h"

/* Subgrids; those with each pair of A-terms counted apart; and columns of the grid, whatever their y. */
typedef enum { ASZ_BOXES, ASZ_ATERM_BOXES, ASZ_COLUMNS, ASZ_SHEETS, ASZ_BOX_KINDS } asz_box_kind;

enum { ASZ_SURVEY_SIDES = 5, ASZ_SURVEY_DEPTHS = 24 };

typedef struct {
    float turns[2]; /* across the image, from the grid's edge */
    double w;       /* above the lowest */
    uint64_t aterms;
} asz_drawn_sample;

typedef struct {
    double samples, rows;       /* that will be gridded, roughly */
    double lowest_w, highest_w; /* bounds on their |w| */
    double row_span[3];         /* the mean way from a row's lowest frequency to its highest */

    double phase;   /* the root mean square of their largest phases in turns, weighted by their rounding */
    double repeats; /* the most samples that have exactly the same u and v */

    int drawn, slots;
    asz_drawn_sample *draws;
    uint64_t *keys;
    double log_counts[ASZ_BOX_KINDS][ASZ_SURVEY_SIDES][ASZ_SURVEY_DEPTHS]; /* plus 1, once known */
    asz_memory memory;
} asz_survey;

/* It is closed whatever the status. */
asz_status asz_survey_open(asz_pool *pool, asz_budget *budget, const asz_image_problem *problem,
                           const asz_surface *surface, asz_survey *survey);
void asz_survey_close(asz_survey *survey);

/* Makes it one of all the ranks' samples, for which its own draws stand. */
asz_status asz_survey_join(asz_ranks *ranks, asz_survey *survey);

/* Of boxes that are `side` turns across, when the range of w is cut in `cuts`. A sheet is a whole cut. */
double asz_survey_count(asz_survey *survey, asz_box_kind kind, double side, double cuts);

#endif
