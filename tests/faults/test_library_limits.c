/* The FFT and the gridder have no command, so this is test_limits.py for them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/resource.h>

#include <cmocka.h>

#include "anysize/fft.h"
#include "anysize/image.h"
#include "support/gpu.h"

enum { MEMORY_CAP = 1 << 30, PROCESSOR_SECONDS_CAP = 10 };

#define POWER(exponent) (INT64_C(1) << (exponent))

static void fft_refuses(asz_context *context, asz_fft_options options, const char *words) {
    asz_fft_plan *plan = NULL;
    asz_assert_fails(asz_fft_open(context, &options, &plan), ASZ_BAD_ARGUMENT, words);
    assert_null(plan);
}

static void leave_alone(const asz_fft_points *points) {
    (void)points;
}

static void check_fft(asz_context *context, bool on_device) {
    const int64_t longest = POWER(on_device ? 36 : 40), vast[] = {POWER(30), POWER(30)}, two = 2;
    const asz_fft_options line = {.rank = 1, .shape = &two, .on_device = on_device};
    for (asz_fft_kind kind = ASZ_FFT; kind <= ASZ_IHFFT; kind++)
        for (int64_t length = longest + 1; length <= longest + 2; length++)
            fft_refuses(context, (asz_fft_options){1, &length, .kind = kind, .on_device = on_device},
                        on_device ? "68719476736" : "1099511627776");
    fft_refuses(context, (asz_fft_options){2, vast, .on_device = on_device}, "2^63");

    asz_fft_options options = line;
    options.input_strides = &(int64_t){POWER(58)};
    fft_refuses(context, options, "2^61");
    options = line;
    options.output_strides = &(int64_t){INT64_MIN};
    fft_refuses(context, options, "2^61");
    options = line;
    options.load = &(asz_fft_step){"", "{ char bytes[257]; }", 257, leave_alone, sizeof(float)};
    fft_refuses(context, options, "256");
}

static void fft_of_host_arrays(void **context) {
    check_fft(*context, false);
}

static void fft_of_device_arrays(void **context) {
    check_fft(*context, true);
}

/* The arrays hold one sample, so a count that is believed leads out of them. */
#define GRIDDER_REFUSES(words, ...)                                                                          \
    do {                                                                                                     \
        asz_imager_options o = sound;                                                                        \
        __VA_ARGS__;                                                                                         \
        asz_assert_fails(asz_imager_open(*context, &o, &imager), ASZ_BAD_ARGUMENT, words);                   \
    } while (0)

static void gridder(void **context) {
    static const double uvw[] = {1, 2, 3}, frequency = 1e8;
    static const int32_t stations[] = {0, 1}, slot = 0;
    const asz_imager_options sound = {1, 1, uvw, &frequency, .width = 16, .height = 16, .cell_x = 1e-7};
    asz_imager *imager = NULL;
    GRIDDER_REFUSES("rows must be 0 to 68719476736", o.rows = POWER(36) + 1);
    GRIDDER_REFUSES("channels must be 0 to 262144", o.channels = POWER(18) + 1);
    GRIDDER_REFUSES("width must be 1 to 1048576", o.width = POWER(20) + 1);
    GRIDDER_REFUSES("height must be 1 to 1048576", o.height = POWER(20) + 1);
    GRIDDER_REFUSES("2147483647", o.station_count = 1 << 16, o.slot_count = 1 << 15, o.stations = stations,
                    o.slots = &slot);
    GRIDDER_REFUSES("1e-06", o.accuracy = 9e-7);
    GRIDDER_REFUSES("1e-12", o.accuracy = 9e-13, o.double_precision = true);
}

static int open_cpu(void **context) {
    return asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU, .threads = 2},
                            (asz_context **)context);
}

static int open_gpu(void **context) {
    *context = asz_test_open_gpu(&(asz_context_options){.threads = 2});
    return 0;
}

static int close_context(void **context) {
    asz_context_close(*context);
    return 0;
}

int main(void) {
    if (setrlimit(RLIMIT_AS, &(struct rlimit){MEMORY_CAP, MEMORY_CAP}) != 0 ||
        setrlimit(RLIMIT_CPU, &(struct rlimit){PROCESSOR_SECONDS_CAP, PROCESSOR_SECONDS_CAP}) != 0)
        return 1;
    const struct CMUnitTest on_cpu[] = {cmocka_unit_test(fft_of_host_arrays), cmocka_unit_test(gridder)};
    const struct CMUnitTest on_gpu[] = {cmocka_unit_test(fft_of_host_arrays),
                                        cmocka_unit_test(fft_of_device_arrays), cmocka_unit_test(gridder)};
    return cmocka_run_group_tests(on_cpu, open_cpu, close_context) +
           cmocka_run_group_tests(on_gpu, open_gpu, close_context);
}
