#include "fft/gpu/lines.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/gpu/kernel/arguments.h"

_Static_assert(sizeof(asz_sweep_args) + ASZ_MOST_DIMENSIONS * sizeof(asz_dimension) +
                       2 * (size_t)ASZ_FFT_MOST_ARGS_BYTES <=
                   ASZ_MOST_STEP_ARGS_BYTES,
               "any sweep's arguments fit");

/* Where an array begins, and how far it reaches. */
typedef struct {
    int64_t bytes_before, reals;
} extent;

struct asz_gpu_lines {
    asz_gpu_fft *fft;
    int64_t count;
    extent input, output;
    size_t load_bytes, store_bytes; /* of the caller's arguments */
    asz_sweep_args args;
    int loop_count;
    asz_dimension loops[];
};

/* Also gives the place of the first element, from the lowest. */
static extent extent_of(const asz_sweep *sweep, bool input, int64_t *origin) {
    const asz_precision precision = sweep->transform.precision;
    const int bytes = (input ? asz_input_bytes : asz_output_bytes)(sweep->sides, precision);
    asz_dimension axis = sweep->axis;
    axis.count = (input ? asz_input_count : asz_output_count)(sweep->sides, axis.count);
    int64_t elements = 1;
    *origin = 0;
    for (int i = 0; i <= sweep->loop_count; i++) {
        const asz_dimension *dimension = i < sweep->loop_count ? &sweep->loops[i] : &axis;
        const int64_t reach = (dimension->count - 1) * (input ? dimension->from : dimension->to);
        elements += llabs(reach);
        *origin += asz_max(0, -reach);
    }
    return (extent){*origin * bytes, elements * (2 * bytes / asz_complex_bytes(precision))};
}

static size_t args_bytes_of(const asz_fft_step *step) {
    return step != NULL && step->members != NULL ? step->args_bytes : 0;
}

asz_status asz_gpu_lines_open(asz_context *context, asz_budget *budget, const asz_sweep *sweep,
                              asz_recipe_bias bias, asz_gpu_lines **lines) {
    *lines = NULL;
    const size_t loop_bytes = (size_t)sweep->loop_count * sizeof *sweep->loops;
    asz_gpu_lines *opened = malloc(sizeof *opened + loop_bytes);
    if (opened == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for an FFT plan");
    *opened = (asz_gpu_lines){.count = sweep->lines,
                              .load_bytes = args_bytes_of(sweep->load),
                              .store_bytes = args_bytes_of(sweep->store),
                              .args = {.scale = sweep->scale, .axis = sweep->axis},
                              .loop_count = sweep->loop_count};
    memcpy(opened->loops, sweep->loops, loop_bytes);
    opened->input = extent_of(sweep, true, &opened->args.input_origin);
    opened->output = extent_of(sweep, false, &opened->args.output_origin);

    asz_gpu_steps steps;
    asz_status status = asz_gpu_lines_steps(sweep, &steps);
    if (status == ASZ_OK)
        status =
            asz_gpu_fft_open(context, budget, asz_gpu_lines_transform(sweep), &steps, bias, &opened->fft);
    asz_gpu_lines_steps_free(&steps);
    if (status == ASZ_BAD_ARGUMENT)
        asz_gpu_lines_explain(sweep);
    if (status == ASZ_OK)
        *lines = opened;
    else
        free(opened);
    return status;
}

void asz_gpu_lines_close(asz_gpu_lines *lines) {
    if (lines != NULL)
        asz_gpu_fft_close(lines->fft);
    free(lines);
}

int64_t asz_gpu_lines_count(const asz_gpu_lines *lines) {
    return lines->count;
}

const asz_gpu_fft *asz_gpu_lines_fft(const asz_gpu_lines *lines) {
    return lines->fft;
}

static asz_scalar_span span_of(const void *array, extent reach) {
    return (asz_scalar_span){(asz_scalar *)((uintptr_t)array - (uintptr_t)reach.bytes_before), reach.reals};
}

/* Each member of the steps' arguments takes whole words, and at least one. */
static char *append(char *end, const void *member, size_t bytes) {
    if (bytes > 0)
        memcpy(end, member, bytes);
    return end + asz_round_up(asz_max((int64_t)bytes, 1), 8);
}

asz_status asz_gpu_lines_run(const asz_gpu_lines *lines, const asz_operands *operands,
                             int64_t scratch_bytes) {
    asz_sweep_args arrays = lines->args;
    arrays.input = span_of(operands->input, lines->input);
    arrays.output = span_of(operands->output, lines->output);
    char args[ASZ_MOST_STEP_ARGS_BYTES];
    char *end = append(args, &arrays, sizeof arrays);
    end = append(end, lines->loops, (size_t)lines->loop_count * sizeof *lines->loops);
    end = append(end, operands->load_args, lines->load_bytes);
    end = append(end, operands->store_args, lines->store_bytes);
    const asz_memory scratch = {.data = operands->scratch, .bytes = scratch_bytes};
    return asz_gpu_fft_run(lines->fft, operands->stream,
                           (asz_gpu_fft_work){lines->count, 1, args, (size_t)(end - args), &scratch});
}
