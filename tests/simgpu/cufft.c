/* The stand-in for libcufft: its handles, and what it demands of a caller. SIMGPU_FAIL fails its calls too.
 */
#include "cufft.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "simgpu.h"

ASZ_CUFFT_FUNCTIONS(SIMGPU_DECLARE)

enum { MOST_PLANS = 1 << 14, POINT_BYTES = 16, SCRATCH_ALIGNMENT = 256 };

typedef struct {
    asz_cufft_layout layout; /* with three axes, as a transform has it */
    asz_cu_address tables;   /* 0 until it is planned */
    asz_cu_stream stream;
    void *scratch;
    int queued;
    bool exists, allocates;
} plan_state;

typedef struct {
    simgpu_work work;
    plan_state *plan;
    simgpu_transform transform;
} queued_transform;

static plan_state plans[MOST_PLANS];
static atomic_bool torn_down;

static void tear_down(void) {
    atomic_store(&torn_down, true);
}

static void arrange_teardown(void) {
    if (atexit(tear_down) != 0)
        simgpu_die("out of host memory");
}

static void check_alive(void) {
    if (atomic_load(&torn_down))
        simgpu_die("cuFFT was called after its exit handler");
}

static plan_state *plan_of(int handle) {
    check_alive();
    if (handle < 0 || handle >= MOST_PLANS || !plans[handle].exists)
        simgpu_die("%d is not a plan of cuFFT's", handle);
    return &plans[handle];
}

static asz_cu_result create(int *plan) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, arrange_teardown);
    check_alive();
    __attribute__((cleanup(simgpu_end_call))) const asz_cu_result begun =
        simgpu_begin_call("cufftCreate", SIMGPU_IN_CONTEXT);
    for (*plan = 0; begun == 0 && *plan < MOST_PLANS; ++*plan) {
        if (!plans[*plan].exists) {
            plans[*plan] = (plan_state){.exists = true, .allocates = true};
            return ASZ_CUFFT_SUCCESS;
        }
    }
    return begun != 0 ? begun : ASZ_CUFFT_ALLOC_FAILED;
}

/* Under SIMGPU_CUFFT=0 the symbol is missing. A missing file would send the search on to the real cuFFT. */
__attribute__((used)) static __typeof__(create) *find_create(void) {
    return simgpu_knob("SIMGPU_CUFFT", 1) != 0 ? create : NULL;
}

asz_cu_result cufftCreate(int *plan) __attribute__((ifunc("find_create")));

asz_cu_result cufftDestroy(int plan) {
    pthread_mutex_lock(&simgpu_lock);
    const plan_state last = *plan_of(plan);
    plans[plan].exists = false;
    pthread_mutex_unlock(&simgpu_lock);
    if (last.queued > 0)
        simgpu_die("a plan of cuFFT's was destroyed while its work was queued");
    return last.tables == 0 || cuMemFree_v2(last.tables) == 0 ? ASZ_CUFFT_SUCCESS : ASZ_CUFFT_INTERNAL_ERROR;
}

asz_cu_result cufftSetAutoAllocation(int plan, int allocates) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    plan_of(plan)->allocates = allocates;
    return ASZ_CUFFT_SUCCESS;
}

static bool take_side(int rank, const long long *lengths, bool halved, const long long *extents,
                      asz_cufft_side *side) {
    bool sound = side->stride > 0 && side->distance > 0;
    for (int i = 0; i < rank; i++) {
        side->extents[ASZ_CUFFT_MOST_AXES - rank + i] = extents[i];
        sound = sound && extents[i] >= (halved && i == rank - 1 ? lengths[i] / 2 + 1 : lengths[i]);
    }
    return sound;
}

static asz_cu_result take_layout(int handle, const asz_cufft_layout *layout) {
    __attribute__((cleanup(simgpu_end_call))) const asz_cu_result begun =
        simgpu_begin_call("cufftMakePlanMany64", SIMGPU_IN_CONTEXT);
    plan_state *plan = plan_of(handle);
    if (plan->allocates || plan->layout.batch != 0)
        simgpu_die("a plan of cuFFT's must be made once, with no scratch of its own");
    plan->layout = *layout;
    return begun;
}

// NOLINTBEGIN(readability-non-const-parameter): cuFFT's types
asz_cu_result cufftMakePlanMany64(int plan, int rank, long long *lengths, long long *input_extents,
                                  long long input_stride, long long input_distance, long long *output_extents,
                                  long long output_stride, long long output_distance, unsigned type,
                                  long long batch, size_t *scratch_bytes) {
    if (rank < 1 || rank > ASZ_CUFFT_MOST_AXES || batch < 1 ||
        (input_extents == NULL) != (output_extents == NULL))
        return ASZ_CUFFT_INVALID_VALUE;
    asz_cufft_layout layout = {type,
                               ASZ_CUFFT_MOST_AXES,
                               {1, 1, 1},
                               batch,
                               input_extents == NULL,
                               {{1, 1, 1}, input_stride, input_distance},
                               {{1, 1, 1}, output_stride, output_distance}};
    if (!layout.packed &&
        !(take_side(rank, lengths, simgpu_writes_reals(type), input_extents, &layout.from) &&
          take_side(rank, lengths, simgpu_reads_reals(type), output_extents, &layout.to)))
        return ASZ_CUFFT_INVALID_VALUE;
    size_t table_bytes = 0;
    *scratch_bytes = (size_t)batch * POINT_BYTES;
    for (int i = 0; i < rank; i++) {
        layout.lengths[ASZ_CUFFT_MOST_AXES - rank + i] = lengths[i];
        table_bytes += (size_t)lengths[i] * POINT_BYTES;
        *scratch_bytes *= (size_t)lengths[i];
    }
    const asz_cu_result result = take_layout(plan, &layout);
    if (result != ASZ_CUFFT_SUCCESS)
        return result;
    /* The real one too may give this error for want of memory. */
    return cuMemAlloc_v2(&plans[plan].tables, table_bytes) == 0 ? ASZ_CUFFT_SUCCESS
                                                                : ASZ_CUFFT_INTERNAL_ERROR;
}
// NOLINTEND(readability-non-const-parameter)

asz_cu_result cufftSetStream(int plan, asz_cu_stream stream) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    plan_of(plan)->stream = stream;
    return ASZ_CUFFT_SUCCESS;
}

asz_cu_result cufftSetWorkArea(int plan, void *scratch) {
    /* Another thread that shares the plan gets its chance to change the stream. */
    sched_yield();
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    plan_of(plan)->scratch = scratch;
    return ASZ_CUFFT_SUCCESS;
}

static asz_cufft_side packed_side(const long long *lengths, long long row) {
    return (asz_cufft_side){{lengths[0], lengths[1], row}, 1, lengths[0] * lengths[1] * row};
}

static void pack(asz_cufft_layout *layout, bool in_place) {
    const long long length = layout->lengths[2], half = length / 2 + 1,
                    real_row = in_place ? 2 * half : length;
    const bool reads = simgpu_reads_reals(layout->type), writes = simgpu_writes_reals(layout->type);
    layout->from = packed_side(layout->lengths, reads ? real_row : writes ? half : length);
    layout->to = packed_side(layout->lengths, writes ? real_row : reads ? half : length);
}

static void run_queued(simgpu_work *work) {
    simgpu_run_transform(&((queued_transform *)work)->transform);
}

static void retire_queued(simgpu_work *work) {
    ((queued_transform *)work)->plan->queued--;
}

static asz_cu_result cufftExec(int handle, unsigned type, void *input, void *output, int direction) {
    SIMGPU_CALL(SIMGPU_IN_CONTEXT);
    plan_state *plan = plan_of(handle);
    if (plan->tables == 0 || plan->layout.type != type || plan->scratch == NULL ||
        (uintptr_t)plan->scratch % SCRATCH_ALIGNMENT != 0)
        simgpu_die("cuFFT was run without a plan of that type, or without aligned scratch");
    if (((uintptr_t)input | (uintptr_t)output) % (simgpu_is_double(type) ? 16 : 8) != 0)
        return ASZ_CUFFT_INVALID_VALUE;
    queued_transform *queued = simgpu_new(sizeof *queued);
    *queued = (queued_transform){{.run = run_queued, .retire = retire_queued},
                                 plan,
                                 {plan->layout, input, output, direction, plan->scratch}};
    if (plan->layout.packed)
        pack(&queued->transform.layout, input == output);
    plan->queued++;
    simgpu_queue(plan->stream, &queued->work);
    return ASZ_CUFFT_SUCCESS;
}

asz_cu_result cufftExecC2C(int plan, struct float2 *input, struct float2 *output, int direction) {
    return cufftExec(plan, ASZ_CUFFT_C2C, input, output, direction);
}

asz_cu_result cufftExecR2C(int plan, float *input, struct float2 *output) {
    return cufftExec(plan, ASZ_CUFFT_R2C, input, output, ASZ_CUFFT_FORWARD);
}

asz_cu_result cufftExecC2R(int plan, struct float2 *input, float *output) {
    return cufftExec(plan, ASZ_CUFFT_C2R, input, output, ASZ_CUFFT_INVERSE);
}

asz_cu_result cufftExecZ2Z(int plan, struct double2 *input, struct double2 *output, int direction) {
    return cufftExec(plan, ASZ_CUFFT_Z2Z, input, output, direction);
}

asz_cu_result cufftExecD2Z(int plan, double *input, struct double2 *output) {
    return cufftExec(plan, ASZ_CUFFT_D2Z, input, output, ASZ_CUFFT_FORWARD);
}

asz_cu_result cufftExecZ2D(int plan, struct double2 *input, double *output) {
    return cufftExec(plan, ASZ_CUFFT_Z2D, input, output, ASZ_CUFFT_INVERSE);
}
