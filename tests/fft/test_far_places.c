/* Offsets, batches and indices past 2^32, reached with little work: by long strides over memory that is never
 * touched, and by steps that stand in for the arrays. */
#include <stdlib.h>
#include <sys/mman.h>

#include "fft/place.h"

static const int64_t far = INT64_C(1) << 32;
enum { ROWS = 3, LENGTH = 33 };

/* Copies a packed array's rows or columns, whichever lie together, to their far places or back. */
static void spread(const fft_place *place, const asz_fft_options *options, const fft_trial *trial,
                   fft_side side, asz_complex64 *array) {
    const int outer = options->input_strides[0] == 1;
    const int64_t run = options->shape[!outer], bytes = run * (int64_t)sizeof *array;
    for (int64_t i = 0; i < options->shape[outer]; i++) {
        asz_complex64 *there = array + i * options->input_strides[outer];
        if (side == FFT_INPUT)
            fft_put(place, there, (asz_complex64 *)trial->input.data + i * run, bytes);
        else
            fft_get(place, (asz_complex64 *)trial->output.data + i * run, there, bytes);
    }
}

static void check_spread(const fft_place *place, const int64_t *strides, asz_complex64 *array) {
    const int64_t shape[] = {ROWS, LENGTH}, by_columns[] = {1, ROWS};
    const int64_t *packing = strides[0] == 1 ? by_columns : NULL;
    const asz_fft_options packed = {2, shape, 1, NULL, packing, packing};
    const asz_fft_options options =
        fft_here(place, (asz_fft_options){2, shape, 1, NULL, strides, strides, .in_place = true});
    fft_trial trial;
    fft_trial_open(&trial, place->context, &packed, 1, 0);
    asz_assert_ok(fft_trial_place(&trial));
    spread(place, &options, &trial, FFT_INPUT, array);
    asz_assert_ok(fft_queue(place, &options, array, array, (asz_fft_call){0}));
    spread(place, &options, &trial, FFT_OUTPUT, array);
    asz_assert_ok(fft_trial_collect(&trial));
    assert_true(fft_trial_error(&trial) <= fft_tolerance(&options));
    fft_trial_close(&trial);
}

/* Each axis in turn has the long stride, forwards and then backwards. */
static void follows_strides_past_two_to_the_32_elements(void **state) {
    fft_place *place = *state;
    const int64_t bytes = (far + 256) * (int64_t)sizeof(asz_complex64);
    if (place->on_device)
        fft_need_device_memory(place, bytes);
    asz_complex64 *array = place->on_device ? fft_buffer(place, NULL, bytes)
                                            : mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE,
                                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (array == MAP_FAILED)
        skip();
    const int64_t between_rows = far / (ROWS - 1) + 1, between_points = far / (LENGTH - 1) + 1;
    check_spread(place, (int64_t[]){between_rows, 1}, array);
    check_spread(place, (int64_t[]){-between_rows, 1}, array + far + ROWS);
    check_spread(place, (int64_t[]){1, between_points}, array);
    check_spread(place, (int64_t[]){1, -between_points}, array + far + LENGTH);
    if (!place->on_device)
        munmap(array, (size_t)bytes);
}

ASZ_FFT_STEP(
    one_impulse, float,
    {
        int64_t batch;
        int64_t index;
    },
    {
        re = batch == args.batch && index == args.index ? 1 : 0;
        im = 0;
    });

ASZ_FFT_STEP(
    one_bin, float,
    {
        int64_t batch;
        int64_t index;
        float *found;
    },
    {
        if (batch == args.batch && index == args.index) {
            args.found[0] = re;
            args.found[1] = im;
        }
    });

/* The last bin of the last row, whose input is an impulse at `peak`. A simulated GPU runs only the end of
 * each grid. */
static asz_complex64 last_bin(fft_place *place, const int64_t shape[2], int64_t peak) {
    const asz_fft_options options =
        fft_here(place, (asz_fft_options){2, shape, 1, .load = &one_impulse, .store = &one_bin, true, true});
    asz_complex64 bin = {-7, -7};
    const one_impulse_args load = {shape[0] - 1, peak};
    const one_bin_args store = {shape[0] - 1, shape[1] - 1, fft_buffer(place, &bin, sizeof bin)};
    asz_test_set_knob("SIMGPU_LAST_BLOCKS", 2);
    asz_assert_ok(
        fft_queue(place, &options, NULL, NULL, (asz_fft_call){.load_args = &load, .store_args = &store}));
    fft_get(place, &bin, store.found, sizeof bin);
    return bin;
}

static void gives_steps_a_batch_past_two_to_the_32(void **state) {
    fft_need_gpu(*state);
    const asz_complex64 bin = last_bin(*state, (int64_t[]){far + 5, 4}, 1);
    assert_true(bin.re == 0 && bin.im == 1);
}

/* With most blocks left out, the bin is reached but its value means nothing. */
static void gives_steps_an_index_past_two_to_the_32(void **state) {
    const fft_place *place = *state;
    const int64_t length = far + far / 4;
    fft_need_device_memory(place, 9 * length);
    const asz_complex64 bin = last_bin(*state, (int64_t[]){1, length}, length / 4 * 3);
    assert_true(bin.re != -7 && bin.im != -7);
    if (!place->simulated)
        assert_true(fft_relative_error(&(fft_value){bin.re, bin.im}, &(fft_value){0, -1}, 1) < 1e-5);
}

int main(int count, char **arguments) {
    fft_read_arguments(count, arguments);
    const struct CMUnitTest tests[] = {
        FFT_TEST(follows_strides_past_two_to_the_32_elements),
        FFT_TEST(gives_steps_a_batch_past_two_to_the_32),
        FFT_TEST(gives_steps_an_index_past_two_to_the_32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
