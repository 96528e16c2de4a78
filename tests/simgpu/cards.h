/* What a block and a multiprocessor can hold on each architecture. The threads and blocks are those that
 * ptxas admits. The shared memory of sm_107 is taken to be that of its neighbours. */
#ifndef ASZ_SIMGPU_CARDS_H
#define ASZ_SIMGPU_CARDS_H

typedef struct {
    int architecture; /* the first with these limits, which last until the next row's */
    int shared_kib_per_block, shared_kib_per_multiprocessor;
    int threads, blocks; /* of a multiprocessor */
    int registers_per_block;
} simgpu_card;

static inline const simgpu_card *simgpu_card_of(int architecture) {
    static const simgpu_card newest_first[] = {
        {120, 99, 100, 1536, 24, 65536},  {110, 227, 228, 1536, 24, 65536}, {107, 227, 228, 1024, 16, 65536},
        {103, 227, 228, 2048, 32, 65536}, {101, 227, 228, 1536, 24, 65536}, {90, 227, 228, 2048, 32, 65536},
        {89, 99, 100, 1536, 24, 65536},   {88, 99, 100, 1536, 16, 65536},   {87, 163, 164, 1536, 16, 65536},
        {86, 99, 100, 1536, 16, 65536},   {80, 163, 164, 2048, 32, 65536},  {75, 64, 64, 1024, 16, 65536},
        {70, 96, 96, 2048, 32, 65536},    {62, 48, 64, 2048, 32, 32768},    {61, 48, 96, 2048, 32, 65536},
        {60, 48, 64, 2048, 32, 65536},    {53, 48, 64, 2048, 32, 32768},    {0, 48, 96, 2048, 32, 65536},
    };
    const simgpu_card *found = newest_first;
    while (found->architecture > architecture)
        found++;
    return found;
}

#endif
