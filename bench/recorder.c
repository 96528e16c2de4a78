/* A live recorder's loop over librawspec, fed from its ring as fast as the library takes the blocks.
 * Usage: bench_recorder GBT|MeerKAT. Prints GB/s. */
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "rawspec.h"

enum { BLOCKS = 128 };

static int feed(rawspec_context *context, unsigned blocks) {
    for (unsigned block = 0; block < blocks; block++) {
        if (block % context->Nb == 0 && rawspec_wait_for_completion(context) != 0)
            return 1;
        if (rawspec_copy_blocks_to_gpu(context, block, block, 1) != 0)
            return 1;
        if ((block + 1) % context->Nb == 0 && rawspec_start_processing(context, RAWSPEC_FORWARD_FFT) != 0)
            return 1;
    }
    return rawspec_wait_for_completion(context);
}

int main(int argc, char **argv) {
    float weight = 1;
    rawspec_context gbt = {.No = 3,
                           .Np = 2,
                           .Nant = 1,
                           .Nc = 64,
                           .Ntpb = 524288,
                           .Nbps = 8,
                           .Nts = {1048576, 8, 1024},
                           .Nas = {51, 128, 3072},
                           .Npolout = {1, 4, 4}};
    rawspec_context meerkat = {.No = 1,
                               .Np = 2,
                               .Nant = 58,
                               .Nc = 58 * 64,
                               .Ntpb = 8192,
                               .Nbps = 8,
                               .Nts = {131072},
                               .Nas = {1},
                               .Npolout = {1},
                               .incoherently_sum = 1,
                               .Naws = 1,
                               .Aws = &weight};
    rawspec_context *context = argc > 1 && strcmp(argv[1], "MeerKAT") == 0 ? &meerkat : &gbt;
    if (rawspec_initialize(context) != 0)
        return 1;
    const size_t block_bytes = (size_t)4 * context->Nc * context->Ntpb;
    for (unsigned block = 0; block < context->Nb_host; block++)
        memset(context->h_blkbufs[block], 1, block_bytes);
    int failed = feed(context, context->Nb);
    const double start = asz_clock_seconds();
    failed = failed || feed(context, BLOCKS);
    if (!failed)
        printf("%.1f\n", 1e-9 * BLOCKS * (double)block_bytes / (asz_clock_seconds() - start));
    rawspec_cleanup(context);
    return failed;
}
