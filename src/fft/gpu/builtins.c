/* The steps and the kernel that the engine brings itself. */
#include <stdlib.h>

#include "fft/gpu/prelude.h"

static asz_gpu_steps plain_steps(const char *text, asz_precision precision) {
    const int bytes = asz_complex_bytes(precision);
    return (asz_gpu_steps){.text = text,
                           .traits = {.streams = 1, .frames = 1, .load_bytes = bytes, .store_bytes = bytes}};
}

asz_gpu_steps asz_gpu_strided_steps(asz_precision precision, asz_strides input) {
    asz_gpu_steps steps = plain_steps("#include \"fft/gpu/kernel/strided_steps.h\"", precision);
    steps.traits.interleaved = llabs(input.batch) < llabs(input.element);
    return steps;
}

asz_gpu_steps asz_gpu_filter_steps(asz_precision precision) {
    return plain_steps("#include \"fft/gpu/kernel/chirp_steps.h\"", precision);
}

asz_kernel_source asz_chirp_source(asz_precision precision) {
#define CHIRP_TEXT "#include \"fft/gpu/kernel/chirp.h\"\n"
    return (asz_kernel_source){.name = "asz_fft_chirp",
                               .text = precision == ASZ_DOUBLE_PRECISION ? "#define ASZ_DOUBLE\n" CHIRP_TEXT
                                                                         : CHIRP_TEXT,
                               .headers = {asz_fft_headers},
                               .threads = ASZ_CHIRP_THREADS};
}
