/* A kernel that makes the mistake it is asked for, in blocks of 64 threads over 64 ints of shared memory. */
#ifndef ASZ_TESTS_GPU_MISTAKES_H
#define ASZ_TESTS_GPU_MISTAKES_H

#include "fixture.h"

enum {
    NO_MISTAKE,
    PADDED_THREAD,
    NARROW_INDEX,
    PAST_SHARED,
    OVERSIZED_SHARED,
    PAST_ADVANCED,
    ADVANCED_BACKWARDS,
    MISALIGNED,
    WIDE_READ,
};

typedef struct {
    span values;
    int64_t mistake;
} mistake_arguments;

/* Without a mistake it writes index + 1 into each value. All but the first are made by thread 6 of block 1.
 */
static const asz_kernel_source mistakes_source = {
    .name = "err",
    .text = "#include \"dialect/kernel.h\"\n"
            "typedef ASZ_SPAN(int) ints;\n"
            "typedef struct ASZ_ALIGNED(16) { int parts[8]; } wide;\n"
            "typedef ASZ_SPAN(const wide) wides;\n"
            "typedef struct { ints values; int64_t mistake; } arguments;\n"
            "enum { NO_MISTAKE, PADDED_THREAD, NARROW_INDEX, PAST_SHARED, OVERSIZED_SHARED, PAST_ADVANCED,\n"
            "       ADVANCED_BACKWARDS, MISALIGNED, WIDE_READ };\n"
            "ASZ_INLINE int last_part(const wides *table, int row) {\n"
            "    const wide whole = ASZ_AT(*table, row);\n"
            "    return whole.parts[7];\n"
            "}\n"
            "ASZ_KERNEL(err, arguments) {\n"
            "    const int thread = asz_thread();\n"
            "    const int64_t index = asz_block() * 64 + thread;\n"
            "    const int64_t mistake = index == 70 || args.mistake == PADDED_THREAD ? args.mistake : 0;\n"
            "    ints tile, mine = args.values;\n"
            "    ASZ_USE_SHARED(tile, int, 0, mistake == OVERSIZED_SHARED ? 100 : 64);\n"
            "    ASZ_AT(tile, thread) = thread + 1;\n"
            "    if (mistake == PAST_SHARED || mistake == OVERSIZED_SHARED)\n"
            "        ASZ_AT(tile, 64) = 0;\n"
            "    asz_barrier();\n"
            "    ASZ_ADVANCE(mine, int, mistake == ADVANCED_BACKWARDS ? -4 : asz_block() * 64 +\n"
            "                (mistake == MISALIGNED), 16);\n"
            "    if (mistake == PAST_ADVANCED)\n"
            "        ASZ_AT(mine, mine.count) = -1;\n"
            "    if (mistake == NARROW_INDEX)\n"
            "        ASZ_AT(args.values, (int)(index << 25)) = -1;\n"
            "    if (mistake == WIDE_READ) {\n"
            "        const wides table = {(const wide *)args.values.data, 2};\n"
            "        ASZ_AT(mine, thread) = last_part(&table, 2);\n"
            "    }\n"
            "    if (index < args.values.count || mistake == PADDED_THREAD)\n"
            "        ASZ_AT(mine, thread) = (int)asz_block() * 64 + 65 - ASZ_AT(tile, 63 - thread);\n"
            "}\n",
    .threads = 64,
    .shared_bytes = 256,
};

#endif
