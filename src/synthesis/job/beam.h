/* The restoring beam, and models convolved with it. */
#ifndef ASZ_SYNTHESIS_JOB_BEAM_H
#define ASZ_SYNTHESIS_JOB_BEAM_H

#include "synthesis/setting.h"

/* The Gaussian of height 1 that is nearest to the PSF, by least squares. False if the main lobe is too narrow
 * for the pixels to show its shape, or too wide for the image. */
bool asz_beam_fit(const asz_setting *setting, const float *psf, asz_beam *beam);

/* How the warning below starts. */
#define ASZ_UNFIT_PSF "the PSF's main lobe is too"

/* The beam that was given, or else the fitted one, or with one warning that of the longest baseline. It is
 * zero without a PSF. */
asz_beam asz_beam_choose(const asz_setting *setting, const float *psf, double longest_uv, bool *warned);

/* exp(-(xx x^2 + xy x y + yy y^2)), over an image's pixels. */
typedef struct {
    double xx, xy, yy;
} asz_gaussian;

asz_gaussian asz_beam_in_pixels(asz_beam beam, double cell);

/* out = residual + the model convolved with the beam. A beam of zero leaves the model out. */
asz_status asz_restore(asz_setting *setting, asz_beam beam, const float *model, const float *residual,
                       float *out);

#endif
