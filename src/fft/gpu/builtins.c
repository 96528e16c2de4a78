/* The steps and the kernel that the engine brings itself. */
#include "fft/gpu/prelude.h"

asz_gpu_steps asz_gpu_filter_steps(asz_precision precision) {
    const int bytes = asz_complex_bytes(precision);
    return (asz_gpu_steps){
        .text = "#include \"fft/gpu/kernel/chirp_steps.h\"",
        .traits = {.streams = 1, .one_frame = true, .frames = 1, .load_bytes = bytes, .store_bytes = bytes}};
}

asz_kernel_source asz_chirp_source(asz_precision precision) {
#define CHIRP_TEXT "#include \"fft/gpu/kernel/chirp.h\"\n"
    return (asz_kernel_source){.name = "asz_fft_chirp",
                               .text = precision == ASZ_DOUBLE_PRECISION ? "#define ASZ_DOUBLE\n" CHIRP_TEXT
                                                                         : CHIRP_TEXT,
                               .headers = {asz_fft_headers},
                               .threads = ASZ_CHIRP_THREADS};
}
