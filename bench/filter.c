/* A polyphase filterbank of eight taps beside the plain transform, with the samples on the device.
 * Usage: bench_filter [SEED], which draws the random lengths. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "on_device.h"
#include "support/random.h"

enum { NAMED = 8, DRAWN = 24, LENGTHS = NAMED + DRAWN, TAPS = 8 };

static asz_status run_all(device_rig *rig, device_case (*cases)[2]) {
    ASZ_TRY(device_rig_open(rig));
    ASZ_TRY(device_cases_open(rig, *cases, 2 * LENGTHS));
    printf("| Length | Plain, GB/s | %d taps, GB/s | Cost |\n|---|---|---|---|\n", TAPS);
    double highest = 0, logarithms = 0;
    for (int i = 0; i < LENGTHS; i++) {
        double plain = 0, filtered = 0;
        ASZ_TRY(device_case_speed(rig, &cases[i][0], &plain));
        ASZ_TRY(device_case_speed(rig, &cases[i][1], &filtered));
        printf("| %" PRId64 " | %.0f | %.0f | %.2f |\n", cases[i][0].product.length, plain, filtered,
               plain / filtered);
        highest = i < NAMED ? highest : fmax(highest, plain / filtered);
        logarithms += i < NAMED ? 0 : log(plain / filtered);
    }
    printf("\nThe last %d lengths are random: highest cost %.2f, geometric mean %.2f\n", DRAWN, highest,
           exp(logarithms / DRAWN));
    return ASZ_OK;
}

int main(int argc, char **argv) {
    static const int64_t named[NAMED] = {8, 64, 1024, 5240, 5242, 8192, 131072, 1048576};
    static device_case cases[LENGTHS][2];
    uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 0) : 1;
    for (int i = 0; i < LENGTHS; i++) {
        cases[i][0].product = device_product(i < NAMED ? named[i] : random_length(&seed, 2, 1 << 22));
        cases[i][1].product = cases[i][0].product;
        cases[i][1].product.taps = TAPS;
    }
    static device_rig rig;
    return device_exit_status("bench_filter", run_all(&rig, cases));
}
