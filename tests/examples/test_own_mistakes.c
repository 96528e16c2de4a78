/* anysize/kernel.h, misused. Each mistake gives a status and a message, and most leave the context usable. */
#include "base/sizes.h"
#include "gpu/driver.h"
#include "user.h"

static void assert_usable_and_close(user *me) {
    asz_assert_ok(user_run(me, ROOM));
    user_expect(me, ROOM, 1);
    user_close(me);
}

static void refuse_options(user *me, asz_kernel_options options, const char *words) {
    asz_kernel *kernel = me->kernel;
    asz_assert_fails(asz_kernel_compile(me->context, &options, &kernel), ASZ_BAD_ARGUMENT, words);
    assert_null(kernel);
}

static void refuses_bad_options(void **state) {
    (void)state;
    static const asz_header no_text[] = {{"empty.h", NULL}, {0}};
    static const asz_kernel_constant no_identifier[] = {{"N 3\n", 1}, {0}};
    static const struct {
        asz_kernel_options options;
        const char *words;
    } cases[] = {
        {{.name = "k"}, "a name and a text"},
        {{.text = ""}, "a name and a text"},
        {{"", ""}, "must be an identifier"},
        {{"2d", ""}, "not \"2d\""},
        {{"k", "", .threads = -1}, "wants -1 threads"},
        {{"k", "", .threads = 1025}, "allows 1 to 1024"},
        {{"k", "", .shared_bytes = -1}, "-1 bytes of shared memory"},
        {{"k", "", .shared_bytes = 1 << 20}, "1048576 bytes of shared memory"},
        {{"k", "", .headers = no_text}, "header empty.h of kernel k has no text"},
        {{"k", "", .constants = no_identifier}, "a constant's name must be an identifier"},
    };
    user me;
    user_open(&me, NULL, &add_item);
    for (int i = 0; i < ASZ_COUNT_OF(cases); i++)
        refuse_options(&me, cases[i].options, cases[i].words);
    asz_kernel *kernel = NULL;
    asz_assert_fails(asz_kernel_compile(me.context, NULL, &kernel), ASZ_BAD_ARGUMENT, "needs options");
    asz_assert_fails(asz_kernel_compile(me.context, &add_item, NULL), ASZ_BAD_ARGUMENT, "null");
    assert_usable_and_close(&me);
}

static void quotes_a_mistake_in_the_text(void **state) {
    (void)state;
    user me;
    user_open(&me, NULL, &add_item);
    const asz_kernel_options misspelt = {
        "k", "ASZ_EACH(k, arguments) {\n    ASZ_AT(args.values, iten) = 0;\n}", types};
    refuse_options(&me, misspelt, "kernel k does not compile: text, line 2: ");
    refuse_options(&me, misspelt, ", in: ASZ_AT(args.values, iten) = 0;");
    refuse_options(&me, (asz_kernel_options){"k", "", "\n\nint a = b;"}, "declarations, line 3: ");
    refuse_options(&me, (asz_kernel_options){"other", add_item.text, types}, "must define the kernel other");
    refuse_options(&me, (asz_kernel_options){"k", "ASZ_EACH(k, int) {\nasz_barrier();\n}"},
                   "in: asz_barrier();");
    assert_usable_and_close(&me);
}

static void refuses_a_bad_launch(void **state) {
    (void)state;
    user me;
    user_open(&me, NULL, &add_item);
    asz_assert_fails(user_run(&me, -1), ASZ_BAD_ARGUMENT, "kernel add_item cannot run -1 items");
    asz_assert_fails(user_run(&me, INT64_MAX - 5), ASZ_BAD_ARGUMENT, "cannot run");
    asz_assert_fails(asz_kernel_run(NULL, NULL, 1, &me.args, sizeof me.args), ASZ_BAD_ARGUMENT, "null");
    asz_assert_fails(asz_kernel_run(me.kernel, NULL, 1, NULL, sizeof me.args), ASZ_BAD_ARGUMENT, "null");
    asz_assert_fails(asz_kernel_run(me.kernel, NULL, 1, &me.args, sizeof(void *)), ASZ_BAD_ARGUMENT,
                     "takes 32 bytes of arguments, and was given 8");
    assert_usable_and_close(&me);
}

static void refuses_bad_buffers_and_copies(void **state) {
    (void)state;
    user me;
    user_open(&me, NULL, &add_item);
    asz_context *context = me.context;
    asz_buffer buffer = me.buffer;
    asz_assert_fails(asz_buffer_open(context, -1, 4, &buffer), ASZ_BAD_ARGUMENT, "-1 elements of 4 bytes");
    assert_null(buffer.data);
    asz_assert_fails(asz_buffer_open(context, 1, 0, &buffer), ASZ_BAD_ARGUMENT, "of 0 bytes");
    asz_assert_fails(asz_buffer_open(context, 1, SIZE_MAX, &buffer), ASZ_BAD_ARGUMENT, "cannot have");
    asz_assert_fails(asz_buffer_open(context, INT64_C(1) << 61, 8, &buffer), ASZ_BAD_ARGUMENT, "cannot have");
    asz_assert_fails(asz_buffer_open(context, INT64_C(1) << 40, 8, &buffer), ASZ_NO_MEMORY,
                     "8.0 TiB of device memory");
    asz_assert_fails(asz_buffer_open(context, 1, 1, NULL), ASZ_BAD_ARGUMENT, "null");
    asz_assert_ok(asz_buffer_open(context, 0, 8, &buffer));
    asz_assert_ok(asz_copy_to_device(context, NULL, buffer.data, NULL, buffer.bytes));
    asz_buffer_close(context, &buffer);
    asz_assert_fails(asz_copy_to_device(context, NULL, me.buffer.data, NULL, 8), ASZ_BAD_ARGUMENT,
                     "source is null");
    asz_assert_fails(asz_copy_to_host(context, NULL, NULL, me.buffer.data, 8), ASZ_BAD_ARGUMENT,
                     "destination is null");
    asz_assert_fails(asz_copy_to_host(context, NULL, me.values, me.buffer.data, -8), ASZ_BAD_ARGUMENT,
                     "-8 bytes");
    asz_assert_fails(asz_stream_create(context, NULL), ASZ_BAD_ARGUMENT, "null");
    assert_usable_and_close(&me);
}

static void refuses_a_copy_with_the_wrong_pointers(void **state) {
    (void)state;
    user me;
    user_open(&me, NULL, &add_item);
    int64_t *device = me.buffer.data;
    asz_assert_fails(asz_copy_to_device(me.context, NULL, me.values, device, 8), ASZ_BAD_ARGUMENT,
                     "destination is not in device memory");
    asz_assert_fails(asz_copy_on_device(me.context, NULL, device, me.values, 8), ASZ_BAD_ARGUMENT,
                     "source is not in device memory");
    asz_assert_fails(asz_copy_to_host(me.context, NULL, device + 1, device, 8), ASZ_BAD_ARGUMENT,
                     "should be the host's");
    asz_assert_fails(asz_copy_to_device(me.context, NULL, device + 1, me.values, me.buffer.bytes),
                     ASZ_BAD_ARGUMENT, "past the end of its allocation");
    assert_usable_and_close(&me);
}

static void an_old_driver_refuses_the_wrong_size_too(void **state) {
    (void)state;
    asz_context_close(asz_test_open_gpu(NULL));
    const asz_cuda_functions found = asz_cuda;
    asz_cuda.cuFuncGetParamInfo = NULL;
    user me;
    user_open(&me, NULL, &add_item);
    asz_cuda = found;
    asz_assert_fails(asz_kernel_run(me.kernel, NULL, 1, &me.args, 24), ASZ_BAD_ARGUMENT, "takes 32 bytes");
    assert_usable_and_close(&me);
}

static void buffers_are_charged_to_the_context(void **state) {
    (void)state;
    asz_context *context = asz_test_open_gpu(&(asz_context_options){.memory = 8 * ASZ_MIB});
    asz_buffer first, second;
    asz_budgets job;
    asz_assert_ok(asz_buffer_open(context, 5, ASZ_MIB, &first));
    asz_assert_fails(asz_buffer_open(context, 4, ASZ_MIB, &second), ASZ_NO_MEMORY,
                     "9.0 MiB of device memory is needed, and the budget is 8.0 MiB");
    asz_assert_ok(asz_context_budgets(context, &job));
    assert_int_equal(job.device.limit, 3 * ASZ_MIB);
    asz_buffer_close(context, &first);
    asz_buffer_close(context, &first);
    asz_assert_ok(asz_buffer_open(context, 8, ASZ_MIB, &second));
    asz_assert_fails(asz_buffer_open(context, 1, 1, &first), ASZ_NO_MEMORY, "budget");
    asz_buffer_close(context, &second);
    asz_context_close(context);
}

static void needs_a_context_with_a_gpu(void **state) {
    (void)state;
    asz_context *contexts[2] = {NULL};
    asz_assert_ok(
        asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU, .check = true}, &contexts[1]));
    for (int i = 0; i < 2; i++) {
        const asz_status status = i == 0 ? ASZ_BAD_ARGUMENT : ASZ_NO_DEVICE;
        const char *words = i == 0 ? "the context is null" : "needs a GPU, and the context has the CPU";
        asz_kernel *kernel = NULL;
        asz_buffer buffer;
        void *stream = NULL;
        asz_assert_fails(asz_kernel_compile(contexts[i], &add_item, &kernel), status, words);
        asz_assert_fails(asz_buffer_open(contexts[i], 1, 1, &buffer), status, words);
        asz_assert_fails(asz_stream_create(contexts[i], &stream), status, words);
        asz_assert_fails(asz_copy_on_device(contexts[i], NULL, &stream, &kernel, 1), status, words);
        asz_assert_fails(asz_wait(contexts[i], NULL), status, words);
        asz_kernel_close(kernel);
        asz_buffer_close(contexts[i], &buffer);
        asz_stream_destroy(contexts[i], stream);
        asz_context_close(contexts[i]);
    }
}

static void the_option_catches_a_bad_access(void **state) {
    (void)state;
    static const char report[] = "bad access in kernel add_item: index 1500 is outside args.values, which "
                                 "has 1500 elements (block 5, thread 220)";
    user me;
    user_open(&me, &(asz_context_options){.check = true}, &add_item);
    asz_assert_ok(user_run(&me, ROOM + 1));
    asz_assert_fails(asz_wait(me.context, me.stream), ASZ_DEVICE_ERROR, report);
    asz_assert_fails(user_run(&me, 1), ASZ_DEVICE_ERROR, report);
    user_close(&me);
    user_open(&me, &(asz_context_options){.check = true}, &add_item);
    assert_usable_and_close(&me);
}

static void a_wait_names_the_kernel_that_faulted(void **state) {
    (void)state;
    asz_test_need_simulation();
    user me;
    user_open(&me, NULL, &add_item);
    asz_test_fail_call("cuLaunchKernel", 1, 700);
    asz_assert_ok(user_run(&me, ROOM));
    asz_assert_fails(asz_wait(me.context, me.stream), ASZ_DEVICE_ERROR, "kernels in flight: add_item");
    user_close(&me);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        USER_TEST(refuses_bad_options),
        USER_TEST(quotes_a_mistake_in_the_text),
        USER_TEST(refuses_a_bad_launch),
        USER_TEST(refuses_bad_buffers_and_copies),
        USER_TEST(refuses_a_copy_with_the_wrong_pointers),
        USER_TEST(an_old_driver_refuses_the_wrong_size_too),
        USER_TEST(buffers_are_charged_to_the_context),
        USER_TEST(needs_a_context_with_a_gpu),
        USER_TEST(the_option_catches_a_bad_access),
        USER_TEST(a_wait_names_the_kernel_that_faulted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
