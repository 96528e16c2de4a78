#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "base/text.h"
#include "soup/fate/worker.h"
#include "soup/gpu/flight.h"

extern const asz_header asz_life_headers[];

enum { WARP = 32, HASH_THREADS = 128 };

/* More would leave too few registers. */
int asz_life_resident_warps(const asz_gpu *gpu) {
    return (int)asz_min(asz_gpu_limits_of(gpu)->blocks_per_multiprocessor, 32);
}

asz_status asz_life_search_source(asz_life_rule rule, int resident_warps, asz_kernel_source *source) {
    asz_text text;
    asz_text_open(&text);
    asz_text_define(&text, "BORN", rule.born);
    asz_text_define(&text, "SURVIVES", rule.survives);
    asz_text_define(&text, "PLAIN_GENERATIONS", ASZ_PLAIN_GENERATIONS);
    asz_text_define(&text, "PLAIN_WORK", ASZ_PLAIN_WORK);
    asz_text_define(&text, "PLAIN_PERIOD", ASZ_PLAIN_PERIOD);
    asz_text_define(&text, "DIEHARD_GENERATIONS", ASZ_DIEHARD_GENERATIONS);
    asz_text_define(&text, "MEGASIZED_POPULATION", ASZ_MEGASIZED_POPULATION);
    asz_text_add(&text, "#include \"soup/gpu/kernel/search.h\"\n");
    *source = (asz_kernel_source){"asz_life_search", .headers = {asz_life_headers}, .threads = WARP,
                                  .resident_blocks = resident_warps, .shared_bytes = ASZ_GPU_SHARED_BYTES};
    source->crashes_old_optimiser = true; /* by leaving loops of warp operations early */
    return asz_text_close(&text, &source->text);
}

asz_status asz_life_kernels_open(asz_gpu *gpu, asz_life_rule rule, asz_life_kernels *kernels) {
    asz_kernel_source source = {
        "asz_life_hash", "#include \"soup/gpu/kernel/hash.h\"\n", {asz_life_headers}, HASH_THREADS};
    ASZ_TRY(asz_kernel_open(gpu, &source, &kernels->hash));
    ASZ_TRY(asz_life_search_source(rule, asz_life_resident_warps(gpu), &source));
    const asz_status status = asz_kernel_open(gpu, &source, &kernels->search);
    free((void *)source.text);
    return status;
}

void asz_life_kernels_close(asz_life_kernels *kernels) {
    asz_kernel_close(kernels->hash);
    asz_kernel_close(kernels->search);
}
