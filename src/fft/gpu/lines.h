/* A sweep as steps of the engine. */
#ifndef ASZ_FFT_GPU_LINES_H
#define ASZ_FFT_GPU_LINES_H

#include "fft/executor.h"
#include "fft/gpu/plan.h"
#include "fft/sweeps.h"

/* What the engine transforms: half as many points as an even real line has. */
asz_transform asz_gpu_lines_transform(const asz_sweep *sweep);

asz_step_traits asz_gpu_lines_traits(const asz_sweep *sweep);

/* The steps are freed with asz_gpu_lines_steps_free, whatever the status. */
asz_status asz_gpu_lines_steps(const asz_sweep *sweep, asz_gpu_steps *steps);
void asz_gpu_lines_steps_free(asz_gpu_steps *steps);

/* Rewrites the message of a compile error just past a caller's step, so that it names the step's last line.
 */
void asz_gpu_lines_explain(const asz_sweep *sweep);

typedef struct asz_gpu_lines asz_gpu_lines;

asz_status asz_gpu_lines_open(asz_context *context, asz_budget *budget, const asz_sweep *sweep,
                              asz_recipe_bias bias, asz_gpu_lines **lines);
void asz_gpu_lines_close(asz_gpu_lines *lines);
int64_t asz_gpu_lines_count(const asz_gpu_lines *lines);
const asz_gpu_fft *asz_gpu_lines_fft(const asz_gpu_lines *lines);

/* The operands are the sweep's own arrays, and scratch memory for at least one frame. */
asz_status asz_gpu_lines_run(const asz_gpu_lines *lines, const asz_operands *operands, int64_t scratch_bytes);

#endif
