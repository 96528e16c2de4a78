/* How a checked kernel tells the host of its first bad access. */
#ifndef ASZ_DIALECT_REPORT_H
#define ASZ_DIALECT_REPORT_H

#include "dialect/basics.h"

enum { ASZ_NAME_BYTES = 96 };
enum { ASZ_BAD_INDEX, ASZ_BAD_ALIGNMENT };

typedef struct {
    unsigned claimed; /* by the one thread that fills in the rest */
    int kind, thread;
    int64_t block, index;
    int64_t limit; /* the buffer's count, or the alignment that was promised */
    char kernel[ASZ_NAME_BYTES], buffer[ASZ_NAME_BYTES];
} asz_report;

#endif
