#include "fft/cpu/tables.h"

#include "base/sizes.h"

enum { HEADER_BYTES = 64 };

/* It lies at the start of its own memory. */
struct asz_table {
    asz_memory memory;
    struct asz_table *earlier;
};

void *asz_tables_take(asz_tables *tables, int64_t bytes) {
    asz_memory memory;
    if (asz_host_alloc(tables->budget, asz_size_add(bytes, HEADER_BYTES), &memory) != ASZ_OK)
        return NULL;
    struct asz_table *table = memory.data;
    *table = (struct asz_table){memory, tables->latest};
    tables->latest = table;
    return (char *)table + HEADER_BYTES;
}

void asz_tables_free(asz_tables *tables) {
    while (tables->latest != NULL) {
        struct asz_table table = *tables->latest;
        tables->latest = table.earlier;
        asz_host_free(&table.memory);
    }
}

asz_status asz_tables_take_roots(asz_tables *tables, int64_t count, int64_t step, int64_t order, bool inverse,
                                 asz_root_table *roots) {
    const int low_bits = (63 - __builtin_clzll((uint64_t)count)) / 2;
    const int64_t fine = INT64_C(1) << low_bits, coarse = asz_ceil_div(count, fine);
    asz_root *values = asz_tables_take(tables, (fine + coarse) * (int64_t)sizeof *values);
    if (values == NULL)
        return ASZ_NO_MEMORY;
    for (int64_t m = 0; m < fine; m++) {
        const asz_root half = asz_directed_root(m * step, 2 * order, inverse);
        values[m] = (asz_root){-2 * half.im * half.im, 2 * half.re * half.im};
    }
    for (int64_t m = 0; m < coarse; m++)
        values[fine + m] = asz_directed_root(m * fine * step, order, inverse);
    *roots = (asz_root_table){values + fine, values, low_bits};
    return ASZ_OK;
}
