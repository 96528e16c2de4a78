#include "fft/request.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/layout.h"

/* A rank has no limit, so the axes are looked at this many at a time. */
enum { AXES_IN_A_MASK = 64 };

static const struct {
    asz_sides sides;
    bool inverse;
} kinds[] = {
    [ASZ_FFT] = {ASZ_COMPLEX_TO_COMPLEX, false}, [ASZ_IFFT] = {ASZ_COMPLEX_TO_COMPLEX, true},
    [ASZ_RFFT] = {ASZ_REAL_TO_COMPLEX, false},   [ASZ_IRFFT] = {ASZ_COMPLEX_TO_REAL, true},
    [ASZ_HFFT] = {ASZ_COMPLEX_TO_REAL, false},   [ASZ_IHFFT] = {ASZ_REAL_TO_COMPLEX, true},
};

static asz_status check_choices(const asz_fft_options *options) {
    if ((unsigned)options->kind > ASZ_IHFFT)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%d is not a kind of transform", (int)options->kind);
    if ((unsigned)options->norm > ASZ_NORM_FORWARD)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%d is not a normalisation", (int)options->norm);
    if ((unsigned)options->engine > ASZ_ENGINE_CUFFT)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%d is not an engine", (int)options->engine);
    if (options->on_device && options->engine == ASZ_ENGINE_CPU)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the CPU engine cannot transform arrays on the device");
    if (options->in_place && (options->no_input || options->no_output))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a transform in place cannot have no_input or no_output");
    const asz_allocator *allocator = options->allocator;
    if (allocator != NULL && (allocator->allocate == NULL || allocator->release == NULL))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "an allocator needs both its functions, allocate and release");
    return ASZ_OK;
}

static asz_status check_step(const asz_fft_options *options, const asz_fft_step *step, const char *name) {
    const size_t real_bytes = options->double_precision ? sizeof(double) : sizeof(float);
    if (options->on_device && step->text == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s step has no text, which arrays on the device need", name);
    if (!options->on_device && step->function == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s step has no function, which arrays on the host need", name);
    if (!options->on_device && options->engine != ASZ_ENGINE_FASTEST && options->engine != ASZ_ENGINE_CPU)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "arrays on the host with a %s step need the CPU engine", name);
    if (step->real_bytes != real_bytes && (step->real_bytes != 0 || !options->on_device))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "the %s step's precision is not the transform's: its real_bytes is %zu, not %zu",
                        name, step->real_bytes, real_bytes);
    if (step->args_bytes > ASZ_FFT_MOST_ARGS_BYTES)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s step's args have %zu bytes, and the limit is %d", name,
                        step->args_bytes, ASZ_FFT_MOST_ARGS_BYTES);
    if (options->on_device && (step->members == NULL) != (step->args_bytes == 0))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s step needs both members and args_bytes, or neither", name);
    return ASZ_OK;
}

static asz_status check_steps(const asz_fft_options *options) {
    if (options->no_input && options->load == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "no_input needs a load step, to give the values");
    if (options->no_output && options->store == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "no_output needs a store step, to take the values");
    if (options->load != NULL)
        ASZ_TRY(check_step(options, options->load, "load"));
    return options->store != NULL ? check_step(options, options->store, "store") : ASZ_OK;
}

static asz_status check_shape(const asz_fft_options *options) {
    if (options->rank < 1)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the rank must be at least 1, not %d", options->rank);
    if (options->shape == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the shape is null");
    int64_t bytes =
        asz_complex_bytes(options->double_precision ? ASZ_DOUBLE_PRECISION : ASZ_SINGLE_PRECISION);
    for (int i = 0; i < options->rank; i++) {
        if (options->shape[i] < 1)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the length of axis %d must be at least 1, not %" PRId64, i,
                            options->shape[i]);
        bytes = asz_size_mul(bytes, options->shape[i]);
    }
    if (bytes == ASZ_TOO_LARGE)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the shape's size overflows: it would take 2^63 bytes or more");
    return ASZ_OK;
}

static asz_status check_axes(const asz_fft_options *options) {
    if (options->axis_count < (options->axes != NULL ? 1 : 0) || options->axis_count > options->rank)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "axis_count must be from 1 to the rank, %d, not %d", options->rank,
                        options->axis_count);
    for (int i = 0; options->axes != NULL && i < options->axis_count; i++)
        if (options->axes[i] < -options->rank || options->axes[i] >= options->rank)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "axis %d is out of range for rank %d", options->axes[i],
                            options->rank);
    return ASZ_OK;
}

static int axis_count_of(const asz_fft_options *options) {
    return options->axis_count > 0 ? options->axis_count : options->rank;
}

static int axis_at(const asz_fft_options *options, int place) {
    const int axis = options->axes != NULL ? options->axes[place] : place - axis_count_of(options);
    return axis < 0 ? axis + options->rank : axis;
}

/* Bit i is set if axis `first` + i is transformed. */
static asz_status mask_axes(const asz_fft_options *options, int first, uint64_t *mask) {
    *mask = 0;
    for (int i = 0; i < axis_count_of(options); i++) {
        const int bit = axis_at(options, i) - first;
        if (bit < 0 || bit >= AXES_IN_A_MASK)
            continue;
        if ((*mask >> bit & 1) != 0)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "axis %d is repeated", first + bit);
        *mask |= UINT64_C(1) << bit;
    }
    return ASZ_OK;
}

/* Describes an axis. `next` holds the row-major strides that it would have, and moves on past it. */
static asz_dimension describe(const asz_fft_options *options, int axis, bool transformed, asz_sides sides,
                              asz_dimension *next) {
    const int64_t count = options->shape[axis];
    const int64_t inputs = asz_input_count(sides, count), outputs = asz_output_count(sides, count);
    asz_dimension found = {.count = count,
                           .from = options->input_strides != NULL ? options->input_strides[axis] : next->from,
                           .to = options->output_strides != NULL ? options->output_strides[axis] : next->to};
    if (count == 1)
        found.from = found.to = 1;
    found.from = options->no_input ? 0 : found.from;
    found.to = options->no_output ? 0 : found.to;
    next->from *= options->in_place && sides == ASZ_REAL_TO_COMPLEX ? 2 * outputs : inputs;
    next->to *= options->in_place && sides == ASZ_COMPLEX_TO_REAL ? 2 * inputs : outputs;
    if (transformed) {
        found.load_index = next->load_index;
        found.store_index = next->store_index;
        next->load_index *= inputs;
        next->store_index *= outputs;
    } else {
        found.batch = next->batch;
        next->batch *= count;
    }
    return found;
}

static uint64_t stride_length(const asz_dimension *dimension) {
    const int64_t stride = dimension->to != 0 ? dimension->to : dimension->from;
    return stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
}

/* Puts it among the dimensions from `first` to before `end`, which are in the order of their strides. */
static void insert(asz_problem *problem, int first, int end, asz_dimension added) {
    asz_dimension *dimensions = problem->dimensions;
    int place = problem->dimension_count++;
    for (; place > first && (place > end || stride_length(&dimensions[place - 1]) > stride_length(&added));
         place--)
        dimensions[place] = dimensions[place - 1];
    dimensions[place] = added;
}

static asz_status list_dimensions(const asz_fft_options *options, asz_problem *problem) {
    const bool real = problem->sides != ASZ_COMPLEX_TO_COMPLEX;
    const int halved = real ? axis_at(options, axis_count_of(options) - 1) : -1;
    asz_dimension next = {.from = 1,
                          .to = 1,
                          .batch = options->load != NULL || options->store != NULL,
                          .load_index = options->load != NULL,
                          .store_index = options->store != NULL};
    problem->axis_count = problem->dimension_count = real ? 1 : 0;
    uint64_t mask = 0;
    for (int axis = options->rank - 1; axis >= 0; axis--) {
        const int bit = axis % AXES_IN_A_MASK;
        if (axis == options->rank - 1 || bit == AXES_IN_A_MASK - 1)
            ASZ_TRY(mask_axes(options, axis - bit, &mask));
        const bool transformed = (mask >> bit & 1) != 0;
        const asz_dimension found = describe(options, axis, transformed,
                                             axis == halved ? problem->sides : ASZ_COMPLEX_TO_COMPLEX, &next);
        if (axis == halved)
            problem->dimensions[0] = found;
        else if (found.count > 1 && transformed)
            insert(problem, real ? 1 : 0, problem->axis_count++, found);
        else if (found.count > 1)
            insert(problem, problem->axis_count, problem->dimension_count, found);
    }
    if (problem->axis_count == 0)
        insert(problem, 0, problem->axis_count++,
               describe(options, axis_at(options, 0), true, ASZ_COMPLEX_TO_COMPLEX, &next));
    return ASZ_OK;
}

static double scale_of(const asz_problem *problem, asz_fft_norm norm) {
    int64_t points = 1;
    for (int i = 0; i < problem->axis_count; i++)
        points *= problem->dimensions[i].count;
    if (norm == ASZ_NORM_ORTHO)
        return 1 / sqrt((double)points);
    return problem->inverse == (norm == ASZ_NORM_BACKWARD) ? 1 / (double)points : 1;
}

asz_status asz_request_of(const asz_fft_options *options, asz_request *request) {
    if (options == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the options are null");
    ASZ_TRY(check_choices(options));
    ASZ_TRY(check_steps(options));
    ASZ_TRY(check_shape(options));
    ASZ_TRY(check_axes(options));
    request->on_device = options->on_device;
    request->engine = options->engine;
    request->allocator = options->allocator != NULL ? *options->allocator : (asz_allocator){0};

    /* Field by field, since clearing the unused dimensions would take as long as a short transform. */
    asz_problem *problem = &request->problem;
    problem->sides = kinds[options->kind].sides;
    problem->inverse = kinds[options->kind].inverse;
    problem->precision = options->double_precision ? ASZ_DOUBLE_PRECISION : ASZ_SINGLE_PRECISION;
    problem->in_place = options->in_place;
    problem->no_input = options->no_input;
    problem->no_output = options->no_output;
    problem->load = options->load;
    problem->store = options->store;
    ASZ_TRY(list_dimensions(options, problem));
    problem->scale = scale_of(problem, options->norm);
    return asz_check_layout(request);
}

asz_status asz_settle_engine(const asz_context *context, asz_request *request) {
    const asz_gpu *gpu = asz_context_gpu(context);
    const bool needs_gpu =
        request->on_device || request->engine == ASZ_ENGINE_GPU || request->engine == ASZ_ENGINE_CUFFT;
    if (needs_gpu && gpu == NULL)
        return ASZ_FAIL(ASZ_NO_DEVICE, "%s needs a GPU, and the context has the %s",
                        request->on_device ? "on_device" : "this engine", asz_context_describe(context));
    const bool has_steps = request->problem.load != NULL || request->problem.store != NULL;
    if (!needs_gpu &&
        (gpu == NULL || has_steps || (!asz_gpu_takes_work(gpu) && !asz_context_insists_on_gpu(context))))
        request->engine = ASZ_ENGINE_CPU;
    return ASZ_OK;
}
