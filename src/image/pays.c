/* A rough model of an imager's opening and first call. Rates are for each second, on an H100's host. */
#include "image/pays.h"

#include <math.h>

static const double core_value_rate = 28e6, core_pixel_rate = 90e6;
static const double copying_thread_rate = 2e9, copying_rate = 20e9; /* bytes */
static const double seconds_to_open = 0.01, planning_share = 0.25;  /* of the CPU's time */
static const double usual_layers = 6;                               /* since only a plan can tell */

bool asz_image_gpu_pays(const asz_image_problem *problem, int threads) {
    const double values = (double)problem->rows * (double)problem->channels * problem->correlations;
    const double pixels = (double)asz_image_pixel_count(problem);
    const double layers = values == 0 ? 0 : problem->ignore_w ? 1 : usual_layers;
    const double on_cpu = (values / core_value_rate + layers * pixels / core_pixel_rate) / threads;
    const double bytes = (2 * values + pixels) * (double)asz_array_real_bytes(problem);
    const double on_gpu = bytes / fmin(threads * copying_thread_rate, copying_rate);
    return seconds_to_open + planning_share * on_cpu + on_gpu < on_cpu;
}
