/* What every part of one job shares. */
#ifndef ASZ_SYNTHESIS_SETTING_H
#define ASZ_SYNTHESIS_SETTING_H

#include "anysize/synthesis.h"
#include "base/budget.h"
#include "base/text.h"
#include "ranks/ranks.h"

typedef struct {
    asz_context *context;
    asz_synthesis_options options; /* checked, with every default filled in */
    double centre_l, centre_m;     /* not zero only for a model that is off centre */
    int planes;                    /* the Stokes parameters, in the order I, Q, U, V */
    bool on_gpu;                   /* only a wish until the optics have taken their device */
    asz_budget images;             /* what is free on the host, since images are not work that can be cut */
    int64_t mapping_device_bytes;  /* of the budget there, which CLEAN leaves to the imagers */
    bool told_of_smoothing;        /* the A-terms, which a job may read twice */

    /* Bands are shared among teams of the job's ranks, and their rows among a team's. Its first rank leads
     * it, and the others only read, weigh and map. */
    asz_ranks *ranks, *team;
    int first_band, end_band; /* the team's */
    asz_context *loan;        /* with the threads of ranks that wait for this one, or null */
    asz_text *warnings;       /* if they are kept for rank 0 */

    asz_synthesis_observer observer;
    asz_synthesis_progress progress;
    double seconds[ASZ_STAGES], stage_began;
} asz_setting;

/* Charges the time so far to the stage that ends, and tells the observer. On the caller's thread. */
void asz_setting_report(asz_setting *setting, asz_synthesis_stage stage, double done);

__attribute__((format(printf, 2, 3))) void asz_setting_warn(const asz_setting *setting, const char *format,
                                                            ...);

static inline bool asz_team_has_band(const asz_setting *setting, int band) {
    return band >= setting->first_band && band < setting->end_band;
}

/* For the host's work on whole images, during which the rest of the team waits. */
static inline asz_context *asz_image_context(const asz_setting *setting) {
    return setting->loan != NULL ? setting->loan : setting->context;
}

static inline int64_t asz_setting_pixels(const asz_setting *setting) {
    return setting->options.width * setting->options.height;
}

static inline bool asz_has_major_cycles(const asz_synthesis_options *options) {
    return options->clean.iterations > 0 && options->clean.major_gain < 1;
}

#endif
