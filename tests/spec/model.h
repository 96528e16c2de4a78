/* The spectrometer in double precision. It shares no code with the product: it has its own unpacking and
 * filter, and FFTW. */
#ifndef ASZ_TESTS_SPEC_MODEL_H
#define ASZ_TESTS_SPEC_MODEL_H

#include <complex.h>

#include "anysize/spec.h"

int64_t model_frames(const asz_spec_product *product, int64_t samples);
int model_planes(const asz_spec_input *input, const asz_spec_product *product);

/* Complex number `index` of packed bytes, as the product reads it. */
double complex model_sample(const asz_spec_input *input, const asz_spec_product *product,
                            const uint8_t *bytes, int64_t index);

/* Adds one channel's whole rows to `rows`, whose planes are `pitch` apart. `samples` is
 * [polarisation][count]. */
void model_rows(const asz_spec_input *input, const asz_spec_product *product, const double complex *samples,
                int64_t count, double *rows, int64_t pitch);

#endif
