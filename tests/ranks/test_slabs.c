/* Transforms over slabs against each rank's own transform of the whole array, on the CPU in double precision.
 * Usage: test_ranks_slabs [cpu|gpu] */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "anysize/fft_slabs.h"
#include "anysize/kernel.h"
#include "base/sizes.h"
#include "support/gpu.h"

static asz_context *context, *alone;
static bool on_device;
static uint64_t seed = 1;

static int64_t below(int64_t end) {
    seed = seed * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (int64_t)(seed >> 33) % end;
}

/* One side of a transform, whole, as [lengths[0]][lengths[1]][rest] reals. */
typedef struct {
    int64_t lengths[2], rest;
    asz_slab own[2];
    double *whole;
} side;

static side side_of(const asz_slab_options *options, bool is_spectrum) {
    const bool real = options->kind != ASZ_FFT && options->kind != ASZ_IFFT;
    side self = {.rest = real && !is_spectrum ? 1 : 2};
    for (int axis = 0; axis < options->rank; axis++) {
        const int64_t length = options->shape[axis];
        const int64_t count = real && is_spectrum && axis == options->rank - 1 ? length / 2 + 1 : length;
        if (axis >= 2) {
            self.rest *= count;
            continue;
        }
        self.lengths[axis] = count;
        self.own[axis] =
            axis == (is_spectrum && options->turned) ? asz_slab_of(context, count) : (asz_slab){0, count};
    }
    self.whole = calloc((size_t)(self.lengths[0] * self.lengths[1] * self.rest), sizeof(double));
    assert_non_null(self.whole);
    return self;
}

static int64_t own_reals(const side *self) {
    return self->own[0].count * self->own[1].count * self->rest;
}

static double own_value(const side *self, int64_t i) {
    const int64_t row = i / self->rest / self->own[1].count, column = i / self->rest % self->own[1].count;
    return self
        ->whole[((self->own[0].first + row) * self->lengths[1] + self->own[1].first + column) * self->rest +
                i % self->rest];
}

static void run_plan(const asz_slab_options *options, const void *input, void *output) {
    asz_slab_plan *plan = NULL;
    asz_assert_ok(asz_slab_plan_open(context, options, &plan));
    asz_assert_ok(asz_slab_plan_run(plan, input, output, NULL));
    asz_slab_plan_close(plan);
}

static void run_on_device(const asz_slab_options *options, const void *input, int64_t in_bytes, void *output,
                          int64_t out_bytes) {
    asz_buffer from, other;
    asz_assert_ok(asz_buffer_open(context, in_bytes + 1, 1, &from));
    asz_assert_ok(asz_buffer_open(context, out_bytes + 1, 1, &other));
    void *to = output == input ? from.data : other.data;
    asz_assert_ok(asz_copy_to_device(context, NULL, from.data, input, in_bytes));
    run_plan(options, from.data, to);
    asz_assert_ok(asz_copy_to_host(context, NULL, output, to, out_bytes));
    asz_assert_ok(asz_wait(context, NULL));
    asz_buffer_close(context, &other);
    asz_buffer_close(context, &from);
}

static void check(asz_slab_options options, bool in_place) {
    options.on_device = on_device;
    const bool backward = options.kind == ASZ_IFFT || options.kind == ASZ_IRFFT || options.kind == ASZ_HFFT;
    const side in = side_of(&options, backward), out = side_of(&options, !backward);
    for (int64_t i = 0; i < in.lengths[0] * in.lengths[1] * in.rest; i++)
        in.whole[i] = (double)(below(2001) - 1000);
    asz_assert_ok(asz_fft(alone,
                          &(asz_fft_options){.rank = options.rank,
                                             .shape = options.shape,
                                             .kind = options.kind,
                                             .norm = options.norm,
                                             .double_precision = true},
                          in.whole, out.whole, NULL));
    const int64_t each = options.double_precision ? 8 : 4;
    void *input = malloc((size_t)(own_reals(&in) * each) + 1);
    void *output = in_place ? input : malloc((size_t)(own_reals(&out) * each) + 1);
    for (int64_t i = 0; i < own_reals(&in); i++)
        if (options.double_precision)
            ((double *)input)[i] = own_value(&in, i);
        else
            ((float *)input)[i] = (float)own_value(&in, i);
    if (on_device)
        run_on_device(&options, input, own_reals(&in) * each, output, own_reals(&out) * each);
    else
        run_plan(&options, input, output);

    double largest = 0;
    for (int64_t i = 0; i < out.lengths[0] * out.lengths[1] * out.rest; i++)
        largest = fmax(largest, fabs(out.whole[i]));
    for (int64_t i = 0; i < own_reals(&out); i++) {
        const double found = options.double_precision ? ((double *)output)[i] : ((float *)output)[i];
        assert_true(fabs(found - own_value(&out, i)) <= (options.double_precision ? 1e-14 : 3e-6) * largest);
    }
    if (!in_place)
        free(output);
    free(input);
    free(in.whole);
    free(out.whole);
}

static void matches_whole_transforms_of_random_shapes(void **state) {
    (void)state;
    const int cases = !on_device ? 300 : asz_test_gpu_is_simulated() ? 8 : 30;
    for (int i = 0; i < ASZ_TEST_REPEATS(cases); i++) {
        const int64_t shape[] = {1 + below(below(2) ? 4 : 40), 1 + below(below(2) ? 4 : 40), 1 + below(12)};
        const asz_slab_options options = {.rank = 2 + (int)below(2),
                                          .shape = shape,
                                          .kind = (asz_fft_kind)(i % 6),
                                          .norm = (asz_fft_norm)below(3),
                                          .double_precision = below(2),
                                          .turned = below(2)};
        check(options, (options.kind == ASZ_FFT || options.kind == ASZ_IFFT) && !options.turned && below(2));
    }
}

static void turns_large_arrays_in_rounds(void **state) {
    (void)state;
    if (on_device && asz_test_gpu_is_simulated())
        skip();
    check((asz_slab_options){.rank = 2, .shape = (int64_t[]){1531, 1310}, .double_precision = true}, true);
    check((asz_slab_options){.rank = 3, .shape = (int64_t[]){301, 71, 90}, .kind = ASZ_IRFFT}, false);
    check(
        (asz_slab_options){.rank = 3, .shape = (int64_t[]){131, 170, 311}, .kind = ASZ_RFFT, .turned = true},
        false);
}

/* Each of four ranks has more than the 256 MiB of a device's strip. The host's strips are far smaller. */
static void passes_columns_through_a_device_in_strips(void **state) {
    (void)state;
    if (!on_device || asz_test_gpu_is_simulated())
        skip();
    const int64_t shape[] = {521, 530, 541};
    check((asz_slab_options){.rank = 3, .shape = shape, .kind = ASZ_RFFT, .double_precision = true}, false);
    check((asz_slab_options){.rank = 3, .shape = shape, .kind = ASZ_IRFFT, .double_precision = true}, false);
}

static void one_rank_s_mistake_reaches_all(void **state) {
    (void)state;
    asz_slab_plan *plan = NULL;
    asz_assert_fails(asz_slab_plan_open(context, &(asz_slab_options){1, (int64_t[]){9}}, &plan),
                     ASZ_BAD_ARGUMENT, "");
    asz_assert_ok(asz_slab_plan_open(context, &(asz_slab_options){2, (int64_t[]){9, 2}}, &plan));
    float array[36] = {0};
    const bool is_last = asz_slab_of(context, 9).first + asz_slab_of(context, 9).count == 9;
    asz_assert_fails(asz_slab_plan_run(plan, is_last ? NULL : array, array, NULL), ASZ_BAD_ARGUMENT,
                     "input is null");
    asz_slab_plan_close(plan);
}

int main(int count, char **arguments) {
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* the other ranks would wait for ever */
    on_device = count > 1 && strcmp(arguments[1], "gpu") == 0;
    asz_ranks *ranks = NULL;
    asz_assert_ok(asz_ranks_open_launched(&ranks));
    asz_assert_ok(asz_context_open(
        &(asz_context_options){.device = on_device ? ASZ_DEVICE_GPU : ASZ_DEVICE_CPU, .ranks = ranks},
        &context));
    asz_assert_ok(asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU}, &alone));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_whole_transforms_of_random_shapes),
        cmocka_unit_test(turns_large_arrays_in_rounds),
        cmocka_unit_test(passes_columns_through_a_device_in_strips),
        cmocka_unit_test(one_rank_s_mistake_reaches_all),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    asz_context_close(alone);
    asz_context_close(context);
    asz_ranks_close(ranks);
    return failed;
}
