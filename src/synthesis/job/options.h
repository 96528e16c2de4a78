/* From the caller's options to a setting. */
#ifndef ASZ_SYNTHESIS_JOB_OPTIONS_H
#define ASZ_SYNTHESIS_JOB_OPTIONS_H

#include <limits.h>

#include "synthesis/data/observation.h"
#include "synthesis/setting.h"

/* Checks the options and fills in the defaults that need no file. `folder` must outlive the setting. */
asz_status asz_setting_begin(asz_context *context, const asz_synthesis_options *options,
                             const asz_synthesis_observer *observer, char folder[PATH_MAX],
                             asz_setting *setting);

/* Takes the size and the cell that were left out from the data. */
asz_status asz_setting_suggest_geometry(asz_setting *setting, const asz_observation *observation);

/* Ends the last stage, and fills in the geometry, the device and the times. */
void asz_setting_summarise(asz_setting *setting, asz_synthesis_summary *summary);

/* ASZ_STOKES_Q, say, for a plane. */
unsigned asz_setting_stokes(const asz_setting *setting, int plane);

static inline bool asz_has_model(const asz_synthesis_options *options) {
    return options->clean.iterations > 0 || options->resume;
}

static inline bool asz_has_psf(const asz_synthesis_options *options) {
    return asz_has_model(options) || options->make_psf || options->psf_only;
}

static inline bool asz_joins_bands(const asz_synthesis_options *options) {
    return options->clean.iterations > 0 && options->clean.join_channels;
}

#endif
