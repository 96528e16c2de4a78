#include "base/list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"

enum { FIRST_CAPACITY = 16 };

asz_status asz_list_grow(void *items, int64_t *capacity, int64_t count, size_t item_bytes) {
    const int64_t wanted = asz_max(asz_max(count, FIRST_CAPACITY), asz_size_mul(*capacity, 2));
    const int64_t bytes = asz_size_mul(wanted, (int64_t)item_bytes);
    void *data;
    memcpy((void *)&data, items, sizeof data);
    data = bytes < ASZ_TOO_LARGE ? realloc(data, (size_t)bytes) : NULL;
    if (data == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to make a list's length %" PRId64, count);
    memcpy(items, (const void *)&data, sizeof data);
    *capacity = wanted;
    return ASZ_OK;
}
