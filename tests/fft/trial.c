#include "fft/trial.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "support/random.h"

/* Bytes of PADDING are NaN in either precision. */
enum { MARGIN = 256, PADDING = 0xff };

/* Not an assertion, since it may be on any thread. */
static void need(asz_status status) {
    if (status != ASZ_OK) {
        (void)fprintf(stderr, "cannot set a trial up: %s\n", asz_error_message());
        abort();
    }
}

/* Bytes from the first element, down to the lowest or up to the end of the highest. */
static int64_t reach(const fft_layout *layout, int direction) {
    int64_t elements = direction > 0;
    for (int axis = 0; axis < layout->rank; axis++)
        elements += asz_max(0, direction * layout->strides[axis]) * (layout->shape[axis] - 1);
    return elements * layout->bytes;
}

static void find_memory(fft_trial *trial, fft_array *array, const fft_layout *sharer, int shift) {
    const fft_layout *own = &array->layout;
    array->origin = asz_round_up(asz_max(reach(own, -1), reach(sharer, -1)), MARGIN) + MARGIN +
                    shift * asz_max(own->bytes, sharer->bytes);
    array->bytes = asz_round_up(array->origin + asz_max(reach(own, 1), reach(sharer, 1)), MARGIN) + MARGIN;
    array->image = aligned_alloc(MARGIN, (size_t)array->bytes);
    need(array->image != NULL ? ASZ_OK : ASZ_FAIL(ASZ_NO_MEMORY, "the host is out of memory"));
    if (trial->stream != NULL)
        need(asz_device_alloc(trial->stream->gpu, &trial->budget, array->bytes, &array->device));
    array->data = (trial->stream != NULL ? (char *)array->device.data : array->image) + array->origin;
}

/* On a grid of equal steps, short sums would have no rounding. */
static double random_real(uint64_t *seed) {
    return M_SQRT2 * (random_fraction(seed) - 0.5);
}

void fft_trial_open(fft_trial *trial, asz_context *context, const asz_fft_options *options, uint64_t seed,
                    int shift) {
    *trial = (fft_trial){context, options, .budget = {.place = "device", .limit = ASZ_TOO_LARGE}};
    fft_array *in = &trial->input, *out = &trial->output;
    in->layout = fft_layout_of(options, FFT_INPUT);
    out->layout = fft_layout_of(options, FFT_OUTPUT);
    if (options->on_device)
        need(asz_stream_open(asz_context_gpu(context), &trial->stream));
    if (!options->no_output)
        find_memory(trial, out, options->in_place ? &in->layout : &out->layout, shift);
    if (options->in_place) {
        *in = (fft_array){in->layout, NULL, out->data, out->image, out->bytes, out->origin, out->device};
    } else if (!options->no_input) {
        find_memory(trial, in, &in->layout, shift);
        trial->input_as_placed = fft_allocate(in->bytes, 1);
    }
    in->values = fft_allocate(in->layout.count, sizeof *in->values);
    out->values = fft_allocate(out->layout.count, sizeof *out->values);
    for (int64_t i = 0; i < in->layout.count; i++) {
        in->values[i].re = random_real(&seed);
        in->values[i].im = in->layout.reals == 2 ? random_real(&seed) : 0;
    }
}

static void free_memory(const fft_trial *trial, fft_array *array) {
    if (trial->stream != NULL)
        asz_device_free(trial->stream->gpu, &array->device);
    free(array->image);
}

void fft_trial_close(fft_trial *trial) {
    if (trial->input.image != trial->output.image)
        free_memory(trial, &trial->input);
    free_memory(trial, &trial->output);
    asz_stream_close(trial->stream);
    free(trial->input.values);
    free(trial->output.values);
    free(trial->input_as_placed);
}

typedef enum { WRITE, READ, PAD } visit;

static void visit_real(char *place, int bytes, long double *value, visit what) {
    if (what == PAD)
        memset(place, PADDING, (size_t)bytes);
    else if (what == READ)
        *value = bytes == 4 ? *(float *)place : *(double *)place;
    else if (bytes == 4)
        *(float *)place = (float)*value;
    else
        *(double *)place = (double)*value;
}

static void visit_elements(fft_array *array, visit what) {
    const fft_layout *layout = &array->layout;
    const int64_t length = layout->shape[layout->rank - 1];
    const int64_t step = layout->strides[layout->rank - 1] * layout->bytes;
    const int bytes = layout->reals == 2 ? layout->bytes / 2 : layout->bytes;
    for (int64_t first = 0; first < layout->count && array->image != NULL; first += length) {
        char *row = array->image + array->origin + fft_offset_of(layout, first) * layout->bytes;
        for (int64_t i = 0; i < length; i++) {
            visit_real(row + i * step, bytes, &array->values[first + i].re, what);
            if (layout->reals == 2)
                visit_real(row + i * step + bytes, bytes, &array->values[first + i].im, what);
        }
    }
}

static asz_status move(const fft_trial *trial, asz_copy_direction way) {
    if (trial->stream == NULL)
        return ASZ_OK;
    const fft_array *arrays[] = {&trial->output, &trial->input};
    for (int i = 0; i < (trial->options->in_place ? 1 : 2); i++) {
        void *host = arrays[i]->image, *device = arrays[i]->device.data;
        const bool up = way == ASZ_UPLOAD;
        const asz_copy copy = {up ? device : host, up ? host : device, arrays[i]->bytes, .rows = 1};
        if (host != NULL)
            ASZ_TRY(asz_stream_copy(trial->stream, way, copy));
    }
    return asz_stream_wait(trial->stream);
}

asz_status fft_trial_place(fft_trial *trial) {
    fft_array *in = &trial->input, *out = &trial->output;
    if (out->image != NULL)
        memset(out->image, PADDING, (size_t)out->bytes);
    if (in->image != NULL)
        memset(in->image, PADDING, (size_t)in->bytes);
    visit_elements(in, WRITE);
    visit_elements(in, READ); /* elements may share a place */
    if (in->image != NULL && trial->input_as_placed != NULL)
        memcpy(trial->input_as_placed, in->image, (size_t)in->bytes);
    return move(trial, ASZ_UPLOAD);
}

asz_status fft_trial_collect(fft_trial *trial) {
    fft_array *in = &trial->input, *out = &trial->output;
    ASZ_TRY(move(trial, ASZ_DOWNLOAD));
    visit_elements(out, READ);
    visit_elements(out, PAD);
    if (trial->options->in_place)
        visit_elements(in, PAD);
    else if (in->image != NULL && memcmp(trial->input_as_placed, in->image, (size_t)in->bytes) != 0)
        return ASZ_FAIL(ASZ_DEVICE_ERROR, "the transform changed its input");
    for (int64_t i = 0; i < out->bytes; i++)
        if ((unsigned char)out->image[i] != PADDING)
            return ASZ_FAIL(ASZ_DEVICE_ERROR,
                            "the transform changed padding at byte %" PRId64 " of its output",
                            i - out->origin);
    return ASZ_OK;
}

asz_status fft_trial_run(fft_trial *trial, const asz_fft_call *call) {
    asz_fft_call queued = call != NULL ? *call : (asz_fft_call){0};
    queued.stream = trial->stream != NULL ? trial->stream->handle : NULL;
    ASZ_TRY(fft_trial_place(trial));
    ASZ_TRY(asz_fft(trial->context, trial->options, trial->input.data, trial->output.data, &queued));
    return fft_trial_collect(trial);
}

double fft_trial_error(const fft_trial *trial) {
    fft_value *expected = fft_reference(trial->options, trial->input.values);
    const double error = fft_relative_error(trial->output.values, expected, trial->output.layout.count);
    free(expected);
    return error;
}

asz_status fft_measure(asz_context *context, const asz_fft_options *options, uint64_t seed, int shift,
                       double *error) {
    fft_trial trial;
    fft_trial_open(&trial, context, options, seed, shift);
    const asz_status status = fft_trial_run(&trial, NULL);
    *error = status == ASZ_OK ? fft_trial_error(&trial) : INFINITY;
    fft_trial_close(&trial);
    return status;
}

static void assert_within_tolerance(asz_context *context, const asz_fft_options *options, uint64_t seed,
                                    int shift) {
    double error = 0;
    if (fft_measure(context, options, seed, shift, &error) != ASZ_OK)
        fail_msg("%s; seed %" PRIu64 ": %s", fft_describe(options).text, seed, asz_error_message());
    if (error > fft_tolerance(options))
        fail_msg("%s; seed %" PRIu64 ": the error is %.3g, and %.3g is allowed", fft_describe(options).text,
                 seed, error, fft_tolerance(options));
}

void fft_assert_right(asz_context *context, const asz_fft_options *options) {
    assert_within_tolerance(context, options, 0, 0);
}

void fft_assert_case(asz_context *context, const fft_case *drawn) {
    assert_within_tolerance(context, &drawn->options, drawn->seed, drawn->shift);
}
