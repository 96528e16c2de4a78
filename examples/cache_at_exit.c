/* Opens the library late, as an interpreter does, fills its plan cache, and exits without closing anything.
 * Exit handlers run newest first, so the driver and cuFFT are gone before the program's own handler runs. A
 * cache that destroys its plans from there crashes. */
#include <dlfcn.h>

#include "anysize/fft.h"
#include "anysize/kernel.h"
#include "example.h"

/* The library's function of this name. */
#define LATE(function) ((__typeof__(&(function)))dlsym(library, #function))
#define MUST_LATE(call) stop_unless_ok(call, LATE(asz_error_message))

enum { MOST_PLANS = 3, LONGEST = 128 };

static void *library;
static asz_context *context;

/* Tidying up this late is not needed, but does no harm. */
static void at_exit(void) {
    if (context == NULL)
        return;
    printf("at exit the cache holds %" PRId64 " plans\n", LATE(asz_fft_cache_stats_of)(context).plans);
    LATE(asz_fft_cache_clear)(context);
    puts("and clearing it then does not crash");
}

/* The spectrum of an impulse is all ones. */
static bool transforms_impulse(int64_t length, asz_fft_engine engine, asz_buffer buffer) {
    float values[LONGEST + 2] = {1};
    const asz_fft_options options = {
        .rank = 1, .shape = &length, .kind = ASZ_RFFT, .in_place = true, .on_device = true, .engine = engine};
    MUST_LATE(LATE(asz_copy_to_device)(context, NULL, buffer.data, values, sizeof values));
    const asz_status status = LATE(asz_fft)(context, &options, buffer.data, buffer.data, NULL);
    MUST_LATE(LATE(asz_copy_to_host)(context, NULL, values, buffer.data, sizeof values));
    MUST_LATE(LATE(asz_wait)(context, NULL));
    if (engine == ASZ_ENGINE_CUFFT && status == ASZ_NO_DEVICE) {
        printf("length %" PRId64 ": left out, as %s\n", length, LATE(asz_error_message)());
        return true;
    }
    MUST_LATE(status);
    bool right = true;
    for (int64_t bin = 0; bin <= length / 2; bin++) {
        const float re = values[2 * bin] - 1, im = values[2 * bin + 1];
        right = right && re * re + im * im < 1e-10F;
    }
    printf("length %" PRId64 "%s: %s\n", length, engine == ASZ_ENGINE_CUFFT ? ", by cuFFT" : "",
           right ? "right" : "WRONG");
    return right;
}

int main(void) {
    if (atexit(at_exit) != 0)
        return EXIT_FAILURE;
    library = dlopen("libanysize-fft.so", RTLD_NOW);
    if (library == NULL) {
        (void)fprintf(stderr, "failed: %s\n", dlerror());
        return EXIT_FAILURE;
    }
    MUST_LATE(LATE(asz_context_open)(&(asz_context_options){.device = ASZ_DEVICE_GPU}, &context));
    MUST_LATE(LATE(asz_fft_cache_limit)(context, MOST_PLANS, INT64_C(1) << 30));
    asz_buffer buffer;
    MUST_LATE(LATE(asz_buffer_open)(context, LONGEST + 2, sizeof(float), &buffer));
    const bool right = transforms_impulse(16, ASZ_ENGINE_GPU, buffer) &&
                       transforms_impulse(30, ASZ_ENGINE_GPU, buffer) &&
                       transforms_impulse(LONGEST, ASZ_ENGINE_GPU, buffer) &&
                       transforms_impulse(107, ASZ_ENGINE_CUFFT, buffer);
    return !right || LATE(asz_fft_cache_stats_of)(context).plans != MOST_PLANS;
}
