#include "dialect/kernel.h"
#include "dialect/real.h"

typedef ASZ_SPAN(asz_complex) complex_span;

ASZ_KERNEL(linted, complex_span) {
    complex_span mine = args;
    complex_span tile;
    ASZ_ADVANCE(mine, asz_complex, asz_block() * ASZ_THREADS, 16);
    ASZ_USE_SHARED(tile, asz_complex, 0, ASZ_THREADS);
    ASZ_AT(tile, asz_thread()) = ASZ_AT(mine, asz_thread());
    asz_barrier();
    ASZ_AT(mine, asz_thread()) = asz_conj(ASZ_AT(tile, ASZ_THREADS - 1 - asz_thread()));
}
