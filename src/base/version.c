#include "anysize/anysize.h"

const char *asz_version(void) {
    return ASZ_VERSION;
}
