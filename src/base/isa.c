#include "base/isa.h"

#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/error.h"

const char *asz_isa_name(asz_isa isa) {
    static const char *const names[ASZ_ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

asz_status asz_isa_choose(asz_isa *isa) {
    const char *wanted = getenv("ANYSIZE_ISA");
    const bool forced = wanted != NULL && wanted[0] != '\0';
    for (int candidate = ASZ_ISA_COUNT - 1; candidate >= 0; candidate--) {
        *isa = (asz_isa)candidate;
        if (forced && strcasecmp_l(wanted, asz_isa_name(*isa), asz_c_locale()) != 0)
            continue;
        if (asz_isa_supported(*isa))
            return ASZ_OK;
        if (forced)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "ANYSIZE_ISA asks for %s, which this processor lacks", wanted);
    }
    return ASZ_FAIL(ASZ_BAD_ARGUMENT, "ANYSIZE_ISA is '%s', which is none of baseline, avx2 and avx512",
                    wanted);
}
