/* Prints on stderr the seconds of a 3-D transform over slabs on the CPU, alone or under mpirun.
 * Usage: bench_fft_slabs SIDE THREADS */
#include <stdio.h>
#include <stdlib.h>

#include "anysize/fft_slabs.h"
#include "base/clock.h"
#include "base/error.h"
#include "ranks/ranks.h"

enum { RUNS = 5 };

static asz_status time_runs(asz_slab_plan *plan, void *array, double *seconds) {
    ASZ_TRY(asz_slab_plan_run(plan, array, array, NULL));
    const double start = asz_clock_seconds();
    for (int run = 0; run < RUNS; run++)
        ASZ_TRY(asz_slab_plan_run(plan, array, array, NULL));
    *seconds = (asz_clock_seconds() - start) / RUNS;
    return ASZ_OK;
}

static asz_status measure(asz_context *context, int64_t side, double *seconds) {
    const int64_t reals = 2 * asz_slab_of(context, side).count * side * side;
    float *array = malloc((size_t)(reals + 1) * sizeof *array);
    if (array == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the array");
    for (int64_t i = 0; i < reals; i++)
        array[i] = (float)(i % 1009) - 504;
    const asz_slab_options options = {3, (int64_t[]){side, side, side}, .norm = ASZ_NORM_ORTHO};
    asz_slab_plan *plan = NULL;
    asz_status status = asz_slab_plan_open(context, &options, &plan);
    if (status == ASZ_OK)
        status = time_runs(plan, array, seconds);
    asz_slab_plan_close(plan);
    free(array);
    return status;
}

int main(int count, char **arguments) {
    if (count != 3)
        return 2;
    asz_context_options options = {ASZ_DEVICE_CPU, .threads = (int)strtol(arguments[2], NULL, 10)};
    asz_context *context = NULL;
    double seconds = 0;
    asz_status status = asz_ranks_open_launched(&options.ranks);
    if (status == ASZ_OK)
        status = asz_context_open(&options, &context);
    if (status == ASZ_OK)
        status = ASZ_TOGETHER(options.ranks, measure(context, strtoll(arguments[1], NULL, 10), &seconds));
    if (status != ASZ_OK)
        (void)fprintf(stderr, "%s\n", asz_error_message());
    else if (asz_ranks_own(options.ranks) == 0)
        (void)fprintf(stderr, "%.4f\n", seconds);
    asz_context_close(context);
    asz_ranks_close(options.ranks);
    return status != ASZ_OK;
}
