/* anysize/kernel.h beside other users of the GPU: their memory, their streams and their graphs. */
#include <dlfcn.h>

#include "gpu/driver.h"
#include "gpu/toolkit.h"
#include "support/driver.h"
#include "user.h"

/* Another context stands for CuPy or PyTorch, with which only the primary context is shared. */
static void works_on_foreign_memory_and_streams(void **state) {
    (void)state;
    user me, other;
    user_open(&me, NULL, &add_item);
    user_open(&other, NULL, &add_item);
    asz_assert_ok(asz_kernel_run(me.kernel, other.stream, ROOM, &other.args, sizeof other.args));
    asz_assert_ok(
        asz_copy_on_device(me.context, other.stream, me.buffer.data, other.buffer.data, me.buffer.bytes));
    asz_assert_ok(asz_wait(me.context, other.stream));
    asz_assert_ok(asz_kernel_run(me.kernel, NULL, ROOM, &me.args, sizeof me.args));
    asz_assert_ok(asz_wait(me.context, NULL));
    user_expect(&me, ROOM, 2);
    user_expect(&other, ROOM, 1);
    user_close(&other);
    user_close(&me);
}

static bool open_runtime(void *library, const char *folder) {
    return (*(void **)library = asz_toolkit_open(folder, "libcudart", asz_driver_version() / 1000, -1)) !=
           NULL;
}

static void works_with_the_cuda_runtime(void **state) {
    (void)state;
    enum { DEVICE_TO_HOST = 2 };
    user me;
    user_open(&me, NULL, &add_item);
    void *runtime = NULL;
    if (asz_test_gpu_is_simulated() || !asz_toolkit_search(open_runtime, &runtime)) {
        user_close(&me);
        skip();
    }
    int (*const allocate)(void **, size_t) = dlsym(runtime, "cudaMalloc");
    int (*const release)(void *) = dlsym(runtime, "cudaFree");
    int (*const create)(void **) = dlsym(runtime, "cudaStreamCreate");
    int (*const destroy)(void *) = dlsym(runtime, "cudaStreamDestroy");
    int (*const clear)(void *, int, size_t, void *) = dlsym(runtime, "cudaMemsetAsync");
    int (*const copy)(void *, const void *, size_t, int) = dlsym(runtime, "cudaMemcpy");
    void *data = NULL, *stream = NULL;
    assert_int_equal(allocate(&data, sizeof me.values), 0);
    assert_int_equal(create(&stream), 0);
    assert_int_equal(clear(data, 0, sizeof me.values, stream), 0);
    me.args.values.data = data;
    asz_assert_ok(asz_kernel_run(me.kernel, stream, ROOM, &me.args, sizeof me.args));
    assert_int_equal(copy(me.values, data, sizeof me.values, DEVICE_TO_HOST), 0);
    for (int i = 0; i < ROOM; i++)
        assert_int_equal(me.values[i], i);
    assert_int_equal(destroy(stream), 0);
    assert_int_equal(release(data), 0);
    user_close(&me);
}

static struct { ASZ_TEST_CUDA_FUNCTIONS(ASZ_DECLARE_POINTER) } driver;

#define BIND(name, ...) driver.name = dlsym(library, #name);

/* Makes the primary context the thread's, as a program that calls the driver does. */
static void enter_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    ASZ_TEST_CUDA_FUNCTIONS(BIND)
    asz_cu_context primary = NULL;
    assert_int_equal(asz_cuda.cuDevicePrimaryCtxRetain(&primary, 0), 0);
    assert_int_equal(asz_cuda.cuCtxPushCurrent_v2(primary), 0);
}

static void leave_driver(void) {
    asz_cu_context primary = NULL;
    assert_int_equal(asz_cuda.cuCtxPopCurrent_v2(&primary), 0);
    assert_int_equal(asz_cuda.cuDevicePrimaryCtxRelease_v2(0), 0);
}

static void capture_and_replay(bool check) {
    enum { ITEMS = 1111, REPLAYS = 3 };
    user me;
    user_open(&me, &(asz_context_options){.check = check}, &add_item);
    enter_driver();
    asz_cu_graph graph = NULL;
    asz_cu_replay replay = NULL;
    assert_int_equal(driver.cuStreamBeginCapture_v2(me.stream, ASZ_CU_STREAM_CAPTURE_MODE_GLOBAL), 0);
    asz_assert_ok(user_run(&me, ITEMS));
    assert_int_equal(driver.cuStreamEndCapture(me.stream, &graph), 0);
    me.args.step = -1;
    user_expect(&me, 0, 0);
    assert_int_equal(driver.cuGraphInstantiateWithFlags(&replay, graph, 0), 0);
    for (int i = 0; i < REPLAYS; i++)
        assert_int_equal(driver.cuGraphLaunch(replay, me.stream), 0);
    user_expect(&me, ITEMS, REPLAYS);
    assert_int_equal(driver.cuGraphExecDestroy(replay), 0);
    assert_int_equal(driver.cuGraphDestroy(graph), 0);
    leave_driver();
    user_close(&me);
}

static void a_graph_captures_a_launch(void **state) {
    (void)state;
    asz_test_set_knob("SIMGPU_GRID", 2);
    capture_and_replay(false);
    capture_and_replay(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        USER_TEST(works_on_foreign_memory_and_streams),
        USER_TEST(a_graph_captures_a_launch),
        USER_TEST(works_with_the_cuda_runtime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
