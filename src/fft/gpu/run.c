/* Launching a plan's passes. */
#include <string.h>

#include "base/error.h"
#include "fft/gpu/kernel/arguments.h"
#include "fft/gpu/pass_geometry.h"
#include "fft/gpu/passes.h"
#include "fft/gpu/tables.h"

int64_t asz_gpu_fft_frame_bytes(const asz_gpu_fft *plan) {
    const asz_recipe *recipe = &plan->recipe;
    if (recipe->level_count == 1)
        return 0;
    const int64_t rows = recipe->total / recipe->level_sizes[recipe->level_count - 1];
    return rows * asz_scratch_row_pitch(recipe) * recipe->steps.streams *
           asz_complex_bytes(recipe->transform.precision);
}

int asz_gpu_fft_together(const asz_gpu_fft *plan) {
    return plan->recipe.passes[0].tile.together * plan->recipe.bundle;
}

double asz_gpu_fft_sequences_at_once(const asz_gpu_fft *plan) {
    const asz_recipe *recipe = &plan->recipe;
    const asz_pass *last = &recipe->passes[recipe->pass_count - 1];
    const double blocks = asz_gpu_limits_of(plan->gpu)->multiprocessors * last->tile.resident_blocks;
    return recipe->level_count == 1 ? blocks * last->tile.width
                                    : blocks * recipe->bundle / (double)asz_tiles_in_bundle(recipe, last);
}

static asz_complex_span span_of(const asz_gpu_fft *plan, const asz_memory *memory) {
    return (asz_complex_span){memory->data,
                              memory->bytes / asz_complex_bytes(plan->recipe.transform.precision)};
}

static asz_status launch_pass(const asz_gpu_fft *plan, int index, asz_stream *stream,
                              const asz_gpu_fft_work *work, int64_t first_sequence, int64_t sequences) {
    const asz_recipe *recipe = &plan->recipe;
    const asz_pass *pass = &recipe->passes[index];
    const asz_compiled_pass *compiled = &plan->passes[index];
    struct {
        asz_pass_args pass;
        char step[ASZ_MOST_STEP_ARGS_BYTES];
    } args;
    args.pass =
        (asz_pass_args){.roots = span_of(plan, &compiled->roots),
                        .orders = {compiled->orders.data, compiled->orders.bytes / (int64_t)sizeof(int)},
                        .chirp = span_of(plan, &plan->chirp),
                        .filter = span_of(plan, &plan->filter),
                        .first_sequence = first_sequence,
                        .sequences = sequences,
                        .frames = work->frames};
    memcpy(args.step, work->args, work->args_size);

    int64_t blocks = asz_ceil_div(sequences, pass->tile.width);
    if (recipe->level_count > 1) {
        args.pass.scratch = span_of(plan, work->scratch);
        blocks = asz_ceil_div(sequences, (int64_t)pass->tile.together * recipe->bundle) *
                 asz_round_up(asz_tiles_in_bundle(recipe, pass), asz_band_tiles(recipe, pass)) *
                 (pass->stores ? 1 : work->frames);
    }
    return asz_launch(compiled->kernel, stream, blocks, &args,
                      sizeof args.pass + (size_t)asz_round_up((int64_t)work->args_size, 8));
}

asz_status asz_gpu_fft_run(const asz_gpu_fft *plan, asz_stream *stream, asz_gpu_fft_work work) {
    if (work.frames < 1 || work.args_size > ASZ_MOST_STEP_ARGS_BYTES)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "an FFT needs frames, and at most %d bytes of arguments for its steps",
                        ASZ_MOST_STEP_ARGS_BYTES);
    const int64_t sequence_bytes = asz_size_mul(asz_gpu_fft_frame_bytes(plan), work.frames);
    int64_t batch = work.sequences;
    if (sequence_bytes > 0 && work.sequences > 0) {
        const int together = asz_gpu_fft_together(plan);
        const int64_t room =
            work.scratch == NULL ? 0 : work.scratch->bytes / sequence_bytes / together * together;
        if (room == 0)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the FFT's scratch memory is too small for one sequence");
        batch = asz_round_up(asz_ceil_div(work.sequences, asz_ceil_div(work.sequences, room)), together);
    }
    for (int64_t first = 0; first < work.sequences; first += batch)
        for (int i = 0; i < plan->recipe.pass_count; i++)
            ASZ_TRY(launch_pass(plan, i, stream, &work, first, asz_min(batch, work.sequences - first)));
    return ASZ_OK;
}
