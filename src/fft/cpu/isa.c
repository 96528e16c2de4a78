#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "fft/cpu/kernels.h"

#define DECLARE_KERNELS(isa)                                                                                 \
    extern const asz_cpu_kernels asz_cpu_kernels_single_##isa, asz_cpu_kernels_double_##isa;
#define LIST_KERNELS(isa) {&asz_cpu_kernels_single_##isa, &asz_cpu_kernels_double_##isa},
ASZ_EACH_ISA(DECLARE_KERNELS)

const asz_cpu_kernels *asz_cpu_kernels_of(asz_isa isa, asz_precision precision) {
    static const asz_cpu_kernels *const kernels[ASZ_ISA_COUNT][2] = {ASZ_EACH_ISA(LIST_KERNELS)};
    return kernels[isa][precision];
}

const char *asz_isa_name(asz_isa isa) {
    static const char *const names[ASZ_ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

asz_status asz_isa_choose(asz_isa *isa) {
    const char *wanted = getenv("ANYSIZE_ISA");
    const bool forced = wanted != NULL && wanted[0] != '\0';
    for (int candidate = ASZ_ISA_COUNT - 1; candidate >= 0; candidate--) {
        *isa = (asz_isa)candidate;
        if (forced && strcasecmp(wanted, asz_isa_name(*isa)) != 0)
            continue;
        if (asz_isa_supported(*isa))
            return ASZ_OK;
        if (forced)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "ANYSIZE_ISA asks for %s, which this processor lacks", wanted);
    }
    return ASZ_FAIL(ASZ_BAD_ARGUMENT, "ANYSIZE_ISA is '%s', which is none of baseline, avx2 and avx512",
                    wanted);
}
