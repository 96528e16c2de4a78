#include "fft/cufft/passes.h"

#include "base/sizes.h"
#include "fft/sweeps.h"

extern const asz_header asz_cufft_headers[];

enum { THREADS = 256 };

#define KERNELS "#include \"fft/cufft/kernels.h\"\n"

asz_kernel_source asz_cufft_pass_source(asz_sides sides, asz_precision precision) {
    return (asz_kernel_source){sides == ASZ_COMPLEX_TO_REAL ? "cufft_copy_input" : "cufft_scale_output",
                               precision == ASZ_DOUBLE_PRECISION ? "#define ASZ_DOUBLE\n" KERNELS : KERNELS,
                               {asz_cufft_headers},
                               THREADS};
}

/* cuFFT's real transforms each have one sign of the exponent. The other conjugates the complex side. */
static bool conjugates(const asz_problem *problem) {
    return problem->sides == (problem->inverse ? ASZ_REAL_TO_COMPLEX : ASZ_COMPLEX_TO_REAL);
}

static asz_walk walk_over(const asz_problem *problem, asz_cufft_nest nest) {
    const bool copies = problem->sides == ASZ_COMPLEX_TO_REAL;
    const int64_t length = problem->dimensions[0].count;
    asz_walk walk = {.array.count = 1,
                     .elements = 1,
                     .last_bin = length % 2 == 0 ? length / 2 : 0,
                     .re_factor = problem->scale,
                     .im_factor = conjugates(problem) ? -problem->scale : problem->scale,
                     .dimensions = nest.axis_count + 1};
    if (!copies) {
        for (int i = 0; i < walk.dimensions; i++)
            nest.dimensions[i].from = 0;
        walk.dimensions = asz_join_loops(nest.dimensions, walk.dimensions);
    }
    for (int i = 0; i < walk.dimensions; i++) {
        walk.counts[i] = nest.dimensions[i].count;
        walk.strides[i] = copies ? nest.dimensions[i].from : nest.dimensions[i].to;
        walk.elements *= walk.counts[i];
        walk.array.count += (walk.counts[i] - 1) * walk.strides[i];
    }
    walk.packed.count = copies ? walk.elements : 0;
    return walk;
}

asz_status asz_cufft_pass_open(asz_gpu *gpu, const asz_problem *problem, const asz_cufft_nest *nest,
                               asz_cufft_pass *pass) {
    *pass = (asz_cufft_pass){0};
    if (problem->sides != ASZ_COMPLEX_TO_REAL && problem->scale == 1 && !conjugates(problem))
        return ASZ_OK;
    pass->walk = walk_over(problem, *nest);
    const asz_kernel_source source = asz_cufft_pass_source(problem->sides, problem->precision);
    return asz_kernel_open(gpu, &source, &pass->kernel);
}

asz_status asz_cufft_pass_run(const asz_cufft_pass *pass, asz_stream *stream, const void *array,
                              void *packed) {
    if (pass->kernel == NULL)
        return ASZ_OK;
    asz_walk walk = pass->walk;
    walk.array.data = (void *)array;
    walk.packed.data = packed;
    const int64_t blocks = asz_ceil_div(walk.elements, (int64_t)THREADS * ASZ_WALK_ELEMENTS_PER_THREAD);
    return asz_launch(pass->kernel, stream, blocks, &walk, sizeof walk);
}
