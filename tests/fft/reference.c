#include "fft/reference.h"

#include <fftw3.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

void *fft_allocate(int64_t count, size_t bytes) {
    void *data = calloc(count > 0 ? (size_t)count : 1, bytes);
    if (data == NULL)
        abort();
    return data;
}

bool fft_is_real(const asz_fft_options *options, fft_side side) {
    return side == FFT_INPUT ? options->kind == ASZ_RFFT || options->kind == ASZ_IHFFT
                             : options->kind == ASZ_IRFFT || options->kind == ASZ_HFFT;
}

bool fft_transforms_axis(const asz_fft_options *options, int axis) {
    if (options->axes == NULL)
        return options->axis_count == 0 || axis >= options->rank - options->axis_count;
    for (int i = 0; i < options->axis_count; i++)
        if ((options->axes[i] + options->rank) % options->rank == axis)
            return true;
    return false;
}

int fft_last_axis(const asz_fft_options *options) {
    const int last = options->axes != NULL ? options->axes[options->axis_count - 1] : -1;
    return (last + options->rank) % options->rank;
}

int64_t fft_points_of(const asz_fft_options *options) {
    int64_t points = 1;
    for (int axis = 0; axis < options->rank; axis++)
        points *= fft_transforms_axis(options, axis) ? options->shape[axis] : 1;
    return points;
}

fft_layout fft_layout_of(const asz_fft_options *options, fft_side side) {
    const bool real = fft_is_real(options, side), halved = fft_is_real(options, !side);
    const int64_t *given = side == FFT_INPUT ? options->input_strides : options->output_strides;
    fft_layout layout = {.rank = options->rank, .count = 1, .reals = real ? 1 : 2};
    layout.bytes = layout.reals * (options->double_precision ? 8 : 4);
    int64_t stride = 1;
    for (int axis = options->rank - 1; axis >= 0; axis--) {
        const bool last = axis == fft_last_axis(options);
        const int64_t length = options->shape[axis], bins = length / 2 + 1;
        layout.shape[axis] = last && halved ? bins : length;
        layout.strides[axis] = given != NULL ? given[axis] : stride;
        layout.count *= layout.shape[axis];
        stride *= last && real && options->in_place ? 2 * bins : layout.shape[axis];
    }
    return layout;
}

int64_t fft_offset_of(const fft_layout *layout, int64_t number) {
    int64_t offset = 0;
    for (int axis = layout->rank - 1; axis > 0; number /= layout->shape[axis--])
        offset += number % layout->shape[axis] * layout->strides[axis];
    return offset + number * layout->strides[0];
}

fft_position fft_position_of(const asz_fft_options *options, const fft_layout *layout, int64_t number) {
    int64_t places[2] = {0, 0}, strides[2] = {1, 1};
    for (int axis = layout->rank - 1; axis >= 0; number /= layout->shape[axis--]) {
        const bool transformed = fft_transforms_axis(options, axis);
        places[transformed] += number % layout->shape[axis] * strides[transformed];
        strides[transformed] *= layout->shape[axis];
    }
    return (fft_position){.index = places[true], .batch = places[false]};
}

static bool is_inverse(const asz_fft_options *options) {
    return options->kind == ASZ_IFFT || options->kind == ASZ_IRFFT || options->kind == ASZ_IHFFT;
}

static long double scale_of(const asz_fft_options *options) {
    const long double points = (long double)fft_points_of(options);
    if (options->norm == ASZ_NORM_ORTHO)
        return 1 / sqrtl(points);
    return is_inverse(options) == (options->norm == ASZ_NORM_BACKWARD) ? 1 / points : 1;
}

typedef struct {
    int axis_count, loop_count, sign;
    fftw_iodim64 axes[FFT_MOST_RANK], loops[FFT_MOST_RANK];
    int64_t count;
} complex_problem;

static complex_problem complex_problem_of(const asz_fft_options *options) {
    complex_problem p = {.sign = is_inverse(options) ? FFTW_BACKWARD : FFTW_FORWARD, .count = 1};
    for (int axis = options->rank - 1; axis >= 0; p.count *= options->shape[axis--]) {
        const fftw_iodim64 dimension = {options->shape[axis], p.count, p.count};
        if (fft_transforms_axis(options, axis))
            p.axes[p.axis_count++] = dimension;
        else
            p.loops[p.loop_count++] = dimension;
    }
    return p;
}

#define TRANSFORM_IN_PLACE(library, p, values)                                                               \
    do {                                                                                                     \
        pthread_mutex_lock(&planner);                                                                        \
        library##_plan plan = library##_plan_guru64_dft(                                                     \
            (p)->axis_count, (p)->axes, (p)->loop_count, (p)->loops, (library##_complex *)(values),          \
            (library##_complex *)(values), (p)->sign, FFTW_ESTIMATE);                                        \
        pthread_mutex_unlock(&planner);                                                                      \
        library##_execute(plan);                                                                             \
        pthread_mutex_lock(&planner);                                                                        \
        library##_destroy_plan(plan);                                                                        \
        pthread_mutex_unlock(&planner);                                                                      \
    } while (0)

static void transform_in_double(const complex_problem *p, fft_value *values) {
    asz_complex128 *narrow = fft_allocate(p->count, sizeof *narrow);
    for (int64_t i = 0; i < p->count; i++)
        narrow[i] = (asz_complex128){(double)values[i].re, (double)values[i].im};
    TRANSFORM_IN_PLACE(fftw, p, narrow);
    for (int64_t i = 0; i < p->count; i++)
        values[i] = (fft_value){narrow[i].re, narrow[i].im};
    free(narrow);
}

/* Every kind is one complex transform of the whole shape. A half spectrum goes in with zeros for its mirror
 * image and with the mirrored bins doubled. The real part of the result is then NumPy's, Hermitian or not. */
fft_value *fft_reference(const asz_fft_options *options, const fft_value *input) {
    const complex_problem problem = complex_problem_of(options);
    const fft_layout from = fft_layout_of(options, FFT_INPUT), to = fft_layout_of(options, FFT_OUTPUT);
    const int last = fft_last_axis(options);
    const int64_t length = options->shape[last];
    int64_t inner = 1;
    for (int axis = last + 1; axis < options->rank; axis++)
        inner *= options->shape[axis];

    fft_value *values = fft_allocate(problem.count, sizeof *values);
    for (int64_t row = 0; row < problem.count / inner; row++) {
        const int64_t bin = row % length;
        const int weight = to.reals == 1 && bin != 0 && 2 * bin != length ? 2 : 1;
        for (int64_t i = 0; i < inner && bin < from.shape[last]; i++, input++)
            values[row * inner + i] = (fft_value){weight * input->re, weight * input->im};
    }
    if (options->double_precision)
        TRANSFORM_IN_PLACE(fftwl, &problem, values);
    else
        transform_in_double(&problem, values);

    const long double scale = scale_of(options);
    fft_value *kept = values;
    for (int64_t row = 0; row < problem.count / inner; row++)
        for (int64_t i = row * inner; i < (row + 1) * inner && row % length < to.shape[last]; i++)
            *kept++ = (fft_value){scale * values[i].re, to.reals == 2 ? scale * values[i].im : 0};
    return values;
}

double fft_relative_error(const fft_value *found, const fft_value *expected, int64_t count) {
    long double wrong = 0, whole = 0;
    for (int64_t i = 0; i < count; i++) {
        const long double re = found[i].re - expected[i].re, im = found[i].im - expected[i].im;
        wrong += re * re + im * im;
        whole += expected[i].re * expected[i].re + expected[i].im * expected[i].im;
    }
    if (isnan(wrong))
        return INFINITY;
    return wrong == 0 ? 0 : (double)sqrtl(wrong / whole);
}

double fft_tolerance(const asz_fft_options *options) {
    const double leniency = options->engine == ASZ_ENGINE_CUFFT ? 4 : 1;
    return leniency * fft_epsilon(options) * (4 + 3 * sqrt(log2((double)fft_points_of(options))));
}
