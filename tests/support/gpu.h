/* For tests that run on the simulated GPU and on a real one alike. */
#ifndef ASZ_TESTS_SUPPORT_GPU_H
#define ASZ_TESTS_SUPPORT_GPU_H

#include "gpu/context.h"
#include "gpu/kernel.h"

/* The exit status that ctest reports as a skip. */
enum { ASZ_TEST_SKIPPED = 77 };

/* For a case that only repeats what the cases beside it do, more often or in another order. Of
 * random cases, a sanitizer gets a quarter. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define asz_skip_under_sanitizers() skip()
#define ASZ_TEST_REPEATS(usual) (((usual) + 3) / 4)
#else
#define asz_skip_under_sanitizers() (void)0
#define ASZ_TEST_REPEATS(usual) (usual)
#endif

#define asz_assert_ok(call) asz_test_expect(call, ASZ_OK, "", __FILE__, __LINE__)

/* The call must return `status`, with `words` in its message. */
#define asz_assert_fails(call, status, words) asz_test_expect(call, status, words, __FILE__, __LINE__)

void asz_test_expect(asz_status got, asz_status wanted, const char *words, const char *file, int line);

/* Ends the whole program as skipped if ANYSIZE_ISA names instructions that this CPU lacks. */
void asz_test_need_isa(void);

/* Opens a context on the GPU, whatever `options` say of the device; they may be null. Without a usable GPU
 * the whole program ends as skipped. Unless ANYSIZE_CACHE_DIR is set, kernels are kept beside the program. */
asz_context *asz_test_open_gpu(const asz_context_options *options);

/* From the arguments of a program that runs on either device: test_NAME [cpu|gpu] [full] [PATTERN]. A real
 * GPU, or "full", gives the tests their full sizes. */
typedef struct {
    bool on_cpu, full;
} asz_test_place;

asz_test_place asz_test_read_place(int count, char **arguments);
asz_context *asz_test_open_place(const asz_test_place *place, int64_t memory);

/* A number from the environment, such as ANYSIZE_TEST_SEED. */
uint64_t asz_test_setting(const char *name, uint64_t otherwise);

/* Whether the driver is the stand-in. This does not start it. */
bool asz_test_gpu_is_simulated(void);

/* Skips the present test on a real GPU. */
void asz_test_need_simulation(void);

/* Sets one of the simulated GPU's knobs, such as "SIMGPU_GRID". Limits are read when a context opens. */
void asz_test_set_knob(const char *knob, int64_t value);

/* Makes the `nth` call from now of a driver function, or of any if it is "*", give a CUresult. Error 700 is a
 * lasting fault, which a launch raises only when it runs. A context that opens after the last has closed
 * starts afresh. */
void asz_test_fail_call(const char *function, int64_t nth, int error);
bool asz_test_call_has_failed(void);

/* Puts every knob back as the program found it, and can serve as a cmocka teardown. */
int asz_test_reset_knobs(void **state);

typedef struct {
    int registers, stack_bytes; /* of one thread */
} asz_kernel_usage;

/* Compiles with the real NVRTC and no device, and gives ptxas's figures. The program ends as skipped if no
 * NVRTC that knows the architecture is installed. Register such a test with asz_add_test. */
asz_kernel_usage asz_test_compile(const asz_kernel_source *source, int architecture, bool checked);

#endif
