/* Convolution by FFT. A kernel lies unwrapped in the corner, so that only some rows need a transform, and the
 * result is shifted by its reach. What wraps round lands before that. */
#include "anysize/fft.h"
#include "base/error.h"
#include "base/sizes.h"
#include "fft/fft.h"
#include "synthesis/clean/easel/state.h"

/* In floats. Rows start on cache lines, and hold their spectra. */
static int64_t pitch_of(const asz_plane_spectrum *spectrum) {
    return asz_round_up(spectrum->width + 2, 32);
}

static int64_t reach_along(const asz_plane_spectrum *spectrum, int64_t side) {
    return asz_min(spectrum->reach, side / 2);
}

asz_status asz_spectrum_open(asz_easel *easel, int64_t reach, asz_plane_spectrum *spectrum) {
    *spectrum = (asz_plane_spectrum){.reach = reach};
    spectrum->width = asz_round_length(easel->width + reach_along(spectrum, easel->width));
    spectrum->height = asz_round_length(easel->height + reach_along(spectrum, easel->height));
    return asz_easel_need(easel, spectrum->height * pitch_of(spectrum) * (int64_t)sizeof(float),
                          &spectrum->memory);
}

void asz_spectrum_close(asz_easel *easel, asz_plane_spectrum *spectrum) {
    if (spectrum->memory.data != NULL)
        easel->device->release(easel->device, &spectrum->memory);
    *spectrum = (asz_plane_spectrum){0};
}

static asz_floats floats_from(const asz_plane_spectrum *spectrum, int64_t y, int64_t x) {
    const int64_t skipped = y * pitch_of(spectrum) + x;
    return (asz_floats){(float *)spectrum->memory.data + skipped,
                        spectrum->height * pitch_of(spectrum) - skipped};
}

/* In place and unscaled: a real transform along some rows, or a complex one along all columns. */
static asz_status transform(asz_easel *easel, const asz_plane_spectrum *spectrum, asz_fft_kind kind,
                            int64_t first_row, int64_t rows) {
    const bool along_rows = kind == ASZ_RFFT || kind == ASZ_IRFFT;
    const int64_t reals[] = {pitch_of(spectrum), 1}, pairs[] = {pitch_of(spectrum) / 2, 1};
    const asz_fft_options options = {
        .rank = 2,
        .shape = (int64_t[]){rows, along_rows ? spectrum->width : spectrum->width / 2 + 1},
        .axis_count = 1,
        .axes = (int[]){along_rows},
        .input_strides = kind == ASZ_RFFT ? reals : pairs,
        .output_strides = kind == ASZ_IRFFT ? reals : pairs,
        .kind = kind,
        .norm = kind == ASZ_IFFT || kind == ASZ_IRFFT ? ASZ_NORM_FORWARD : ASZ_NORM_BACKWARD,
        .in_place = true,
        .on_device = easel->device->gpu,
        .engine = easel->device->gpu ? ASZ_ENGINE_GPU : ASZ_ENGINE_CPU};
    float *data = floats_from(spectrum, first_row, 0).data;
    asz_context *context = easel->device->gpu ? easel->setting->context : asz_image_context(easel->setting);
    return asz_fft(context, &options, data, data, &(asz_fft_call){easel->device->stream});
}

static asz_status clear(asz_easel *easel, const asz_plane_spectrum *spectrum, int64_t y, int64_t x,
                        int64_t height) {
    const asz_mix_work work = {.out = floats_from(spectrum, y, x),
                               .width = pitch_of(spectrum) - x,
                               .height = height,
                               .out_pitch = pitch_of(spectrum)};
    return easel->device->mix(easel->device, &work);
}

asz_status asz_spectrum_take(asz_easel *easel, const asz_plane *plane, bool is_kernel,
                             const asz_plane_spectrum *spectrum) {
    const int64_t left = is_kernel ? easel->width / 2 - reach_along(spectrum, easel->width) : 0;
    const int64_t top = is_kernel ? easel->height / 2 - reach_along(spectrum, easel->height) : 0;
    const int64_t most = is_kernel ? 2 * spectrum->reach + 1 : ASZ_TOO_LARGE,
                  skipped = top * easel->width + left;
    const asz_mix_work work = {.out = floats_from(spectrum, 0, 0),
                               .inputs = {{plane->pixels + skipped, easel->width * easel->height - skipped}},
                               .width = asz_min(most, easel->width - left),
                               .height = asz_min(most, easel->height - top),
                               .out_pitch = pitch_of(spectrum),
                               .input_pitch = easel->width,
                               .weights = {1},
                               .input_count = 1};
    ASZ_TRY(easel->device->mix(easel->device, &work));
    ASZ_TRY(clear(easel, spectrum, 0, work.width, work.height));
    ASZ_TRY(clear(easel, spectrum, work.height, 0, spectrum->height - work.height));
    ASZ_TRY(transform(easel, spectrum, ASZ_RFFT, 0, work.height));
    return transform(easel, spectrum, ASZ_FFT, 0, spectrum->height);
}

asz_status asz_spectra_convolve(asz_easel *easel, const asz_plane_spectrum *image,
                                const asz_plane_spectrum *kernel, double factor, bool add,
                                const asz_plane *out) {
    ASZ_TRY(asz_easel_need(easel, image->memory.bytes, &easel->product));
    const asz_plane_spectrum product = {image->reach, image->width, image->height, easel->product};
    const asz_mix_work multiply = {.out = floats_from(&product, 0, 0),
                                   .inputs = {floats_from(image, 0, 0), floats_from(kernel, 0, 0)},
                                   .width = product.width / 2 + 1,
                                   .height = product.height,
                                   .out_pitch = pitch_of(&product),
                                   .input_pitch = pitch_of(&product),
                                   .weights = {(float)(1 / ((double)product.width * (double)product.height))},
                                   .function = ASZ_MIX_COMPLEX,
                                   .input_count = 2};
    const int64_t top = reach_along(&product, easel->height);
    const asz_mix_work crop = {.out = asz_floats_of(easel, out),
                               .inputs = {floats_from(&product, top, reach_along(&product, easel->width))},
                               .width = easel->width,
                               .height = easel->height,
                               .out_pitch = easel->width,
                               .input_pitch = pitch_of(&product),
                               .weights = {(float)factor},
                               .input_count = 1,
                               .add = add};
    ASZ_TRY(easel->device->mix(easel->device, &multiply));
    ASZ_TRY(transform(easel, &product, ASZ_IFFT, 0, product.height));
    ASZ_TRY(transform(easel, &product, ASZ_IRFFT, top, easel->height));
    return easel->device->mix(easel->device, &crop);
}
