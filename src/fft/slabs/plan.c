/* A transform over slabs is that of each slab's own axes, a turn, and that of the first axis. */
#include "anysize/fft_slabs.h"

#include <stdlib.h>
#include <string.h>

#include "base/machine.h"
#include "base/sizes.h"
#include "fft/request.h"
#include "fft/slabs/turn.h"
#include "gpu/pointers.h"

/* The complex array is [first][second][rest]. A rank's *rows* are its range of the first axis, and its
 * *columns* its range of the second, for all of the first. */
struct asz_slab_plan {
    asz_context *context;
    asz_slab_options options;
    int64_t shape[ASZ_MOST_DIMENSIONS];
    int64_t lengths[2], rest, rest_bytes;
    asz_slab own[2];
    bool backward, real;
    asz_budgets budgets;
    asz_turner turner;
    asz_memory rows, columns;
};

static asz_slab slab_of(const asz_ranks *ranks, int rank, int64_t length) {
    const int64_t first = asz_part_start(length, asz_ranks_count(ranks), rank);
    return (asz_slab){first, asz_part_start(length, asz_ranks_count(ranks), rank + 1) - first};
}

asz_slab asz_slab_of(const asz_context *context, int64_t length) {
    const asz_ranks *ranks = asz_context_ranks(context);
    return slab_of(ranks, asz_ranks_own(ranks), asz_max(length, 0));
}

static asz_fft_options common_options(const asz_slab_options *options) {
    return (asz_fft_options){.rank = options->rank,
                             .shape = options->shape,
                             .kind = options->kind,
                             .norm = options->norm,
                             .double_precision = options->double_precision,
                             .on_device = options->on_device,
                             .engine = options->engine};
}

static asz_status check(asz_context *context, const asz_slab_options *options) {
    if (options == NULL || options->rank < 2 || options->rank > ASZ_MOST_DIMENSIONS)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "slabs need options with 2 to %d axes", ASZ_MOST_DIMENSIONS);
    const asz_fft_options whole = common_options(options);
    asz_request request;
    ASZ_TRY(asz_request_of(&whole, &request));
    uint64_t digest = 4 * (uint64_t)options->kind + 2 * (uint64_t)options->double_precision + options->turned;
    for (int axis = 0; axis < options->rank; axis++)
        digest =
            (digest + (uint64_t)options->shape[axis]) * 0x100000001B3 * (2 * (uint64_t)options->norm + 1);
    int64_t votes[] = {(int64_t)(digest >> 1), -(int64_t)(digest >> 1)};
    ASZ_TRY(asz_ranks_vote(asz_context_ranks(context), votes, 2));
    return votes[0] == -votes[1] ? ASZ_OK
                                 : ASZ_FAIL(ASZ_BAD_ARGUMENT, "the ranks ask for different transforms");
}

static void measure(asz_slab_plan *self) {
    const asz_slab_options *options = &self->options;
    const asz_fft_kind kind = options->kind;
    self->backward = kind == ASZ_IFFT || kind == ASZ_IRFFT || kind == ASZ_HFFT;
    self->real = kind != ASZ_FFT && kind != ASZ_IFFT;
    self->rest = 1;
    for (int axis = 0; axis < options->rank; axis++) {
        const int64_t count =
            self->real && axis == options->rank - 1 ? self->shape[axis] / 2 + 1 : self->shape[axis];
        if (axis < 2) {
            self->lengths[axis] = count;
            self->own[axis] = asz_slab_of(self->context, count);
        } else
            self->rest *= count;
    }
    self->rest_bytes = self->rest * (options->double_precision ? 16 : 8);
}

static asz_status allocate(asz_slab_plan *self, int side, asz_memory *memory) {
    const int64_t bytes = self->own[side].count * self->lengths[!side] * self->rest_bytes;
    return self->turner.gpu != NULL ? asz_device_alloc(self->turner.gpu, &self->budgets.device, bytes, memory)
                                    : asz_host_alloc(&self->budgets.host, bytes, memory);
}

static asz_status open_plan(asz_context *context, const asz_slab_options *options, asz_slab_plan **plan) {
    if (context == NULL || plan == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the context or the place for the plan is null");
    ASZ_TRY(check(context, options));
    asz_slab_plan *self = *plan = calloc(1, sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a plan");
    self->context = context;
    self->options = *options;
    self->options.shape = memcpy(self->shape, options->shape, (size_t)options->rank * sizeof *self->shape);
    measure(self);
    asz_gpu *gpu = NULL;
    if (options->on_device) {
        ASZ_TRY(asz_context_need_gpu(context, &gpu));
        ASZ_TRY(asz_context_budgets(context, &self->budgets));
    }
    /* Slabs on the host are not work that can be cut. */
    self->budgets.host = (asz_budget){"host", asz_free_host_memory("")};
    ASZ_TRY(asz_turner_open(asz_context_ranks(context), asz_context_pool(context), gpu, &self->budgets,
                            &self->turner));
    if (self->turner.ranks == NULL)
        return ASZ_OK;
    const bool gives_columns = options->turned && !self->backward;
    if (gives_columns || (self->real && self->backward))
        ASZ_TRY(allocate(self, 0, &self->rows));
    return gives_columns ? ASZ_OK : allocate(self, 1, &self->columns);
}

asz_status asz_slab_plan_open(asz_context *context, const asz_slab_options *options, asz_slab_plan **plan) {
    if (plan != NULL)
        *plan = NULL;
    const asz_status status = ASZ_TOGETHER(asz_context_ranks(context), open_plan(context, options, plan));
    if (status != ASZ_OK && plan != NULL) {
        asz_slab_plan_close(*plan);
        *plan = NULL;
    }
    return status;
}

void asz_slab_plan_close(asz_slab_plan *plan) {
    if (plan == NULL)
        return;
    asz_memory *const arrays[] = {&plan->rows, &plan->columns};
    for (int i = 0; i < ASZ_COUNT_OF(arrays); i++)
        if (plan->turner.gpu != NULL)
            asz_device_free(plan->turner.gpu, arrays[i]);
        else
            asz_host_free(arrays[i]);
    asz_turner_close(&plan->turner);
    free(plan);
}

typedef struct {
    asz_slab_plan *plan;
    char *arrays[2]; /* the rows and the columns */
    asz_stream *stream;
    asz_fft_call call;
} run;

static asz_slab_block find_block(const void *user, int side, int peer) {
    const run *self = user;
    const asz_slab_plan *plan = self->plan;
    const asz_slab theirs = slab_of(plan->turner.ranks, peer, plan->lengths[!side]);
    const int64_t each = side == 0 ? plan->rest_bytes : plan->own[1].count * plan->rest_bytes;
    if (plan->own[side].count == 0)
        return (asz_slab_block){0};
    return (asz_slab_block){self->arrays[side] + theirs.first * each, theirs.count * each,
                            side == 0 ? plan->own[0].count : 1, plan->lengths[!side] * each};
}

static asz_status turn(const run *self, int from) {
    return asz_turn_slabs(&self->plan->turner, find_block, self, from, self->stream);
}

static asz_status transform_rows(const run *self, const void *from, void *to) {
    const asz_slab_plan *plan = self->plan;
    int64_t shape[ASZ_MOST_DIMENSIONS];
    memcpy(shape, plan->shape, sizeof shape);
    shape[0] = plan->own[0].count;
    asz_fft_options options = common_options(&plan->options);
    options.shape = shape;
    options.axis_count = options.rank - 1;
    options.in_place = from == to;
    return shape[0] > 0 ? asz_fft(plan->context, &options, from, to, &self->call) : ASZ_OK;
}

static asz_status transform_columns(const run *self, const void *from) {
    const asz_slab_plan *plan = self->plan;
    const asz_fft_kind kind = plan->options.kind;
    const int64_t shape[] = {plan->lengths[0], plan->own[1].count * plan->rest};
    asz_fft_options options = common_options(&plan->options);
    options.rank = 2;
    options.shape = shape;
    options.axis_count = 1;
    options.axes = (int[]){0};
    options.kind = kind == ASZ_FFT || kind == ASZ_RFFT || kind == ASZ_HFFT ? ASZ_FFT : ASZ_IFFT;
    options.in_place = from == self->arrays[1];
    return shape[1] > 0 ? asz_fft(plan->context, &options, from, self->arrays[1], &self->call) : ASZ_OK;
}

static asz_status go_forward(run *self, const void *input, void *output) {
    const asz_slab_plan *plan = self->plan;
    const bool turned = plan->options.turned;
    self->arrays[0] = turned ? plan->rows.data : output;
    self->arrays[1] = turned ? output : plan->columns.data;
    ASZ_TRY(transform_rows(self, input, self->arrays[0]));
    ASZ_TRY(turn(self, 0));
    ASZ_TRY(transform_columns(self, self->arrays[1]));
    return turned ? ASZ_OK : turn(self, 1);
}

static asz_status go_backward(run *self, const void *input, void *output) {
    const asz_slab_plan *plan = self->plan;
    self->arrays[0] = (char *)input;
    self->arrays[1] = plan->columns.data;
    if (!plan->options.turned)
        ASZ_TRY(turn(self, 0));
    ASZ_TRY(transform_columns(self, plan->options.turned ? input : self->arrays[1]));
    self->arrays[0] = plan->real ? plan->rows.data : output;
    ASZ_TRY(turn(self, 1));
    return transform_rows(self, self->arrays[0], output);
}

/* The turns copy from and to the caller's arrays before any transform has checked them. */
static asz_status check_array(const run *self, const char *name, const void *array, bool is_spectrum) {
    const asz_slab_plan *plan = self->plan;
    const int side = is_spectrum && plan->options.turned;
    const int64_t bytes = plan->own[side].count * plan->lengths[!side] * plan->rest_bytes;
    if (bytes == 0)
        return ASZ_OK;
    if (array == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the %s is null", name);
    asz_gpu *gpu = asz_context_gpu(plan->context);
    if (self->stream == NULL)
        return gpu != NULL ? asz_check_on_host(gpu, name, array) : ASZ_OK;
    asz_borrowed borrowed;
    ASZ_TRY(asz_borrow_stream(plan->turner.gpu, self->stream->handle, &borrowed));
    return is_spectrum || !plan->real ? asz_check_on_device(&borrowed, name, array, bytes) : ASZ_OK;
}

static asz_status run_plan(run *self, const void *input, void *output) {
    const asz_slab_plan *plan = self->plan;
    if (input == output && input != NULL && (plan->real || plan->options.turned))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "only a complex transform that is not turned can be in place");
    ASZ_TRY(check_array(self, "input", input, plan->backward));
    ASZ_TRY(check_array(self, "output", output, !plan->backward));
    asz_fft_options whole = common_options(&plan->options);
    whole.in_place = input == output;
    ASZ_TRY(plan->turner.ranks == NULL ? asz_fft(plan->context, &whole, input, output, &self->call)
                                       : (plan->backward ? go_backward : go_forward)(self, input, output));
    return self->stream != NULL ? asz_stream_wait(self->stream) : ASZ_OK;
}

asz_status asz_slab_plan_run(asz_slab_plan *plan, const void *input, void *output, void *stream) {
    if (plan == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the plan is null");
    asz_stream borrowed = {plan->turner.gpu, stream};
    run self = {plan, .stream = borrowed.gpu != NULL ? &borrowed : NULL, .call = {stream}};
    return ASZ_TOGETHER(plan->turner.ranks, run_plan(&self, input, output));
}
