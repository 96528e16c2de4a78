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
 * *columns* its range of the second, for all of the first. Columns that only visit a rank come in *strips*,
 * which stay in its cache and take little beside a slab. */
struct asz_slab_plan {
    asz_context *context;
    asz_slab_options options;
    int64_t shape[ASZ_MOST_DIMENSIONS];
    int64_t lengths[2], rest, value_bytes;
    int64_t most_columns, strip_columns; /* on any rank */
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
    int64_t facts[4 + ASZ_MOST_DIMENSIONS] = {options->kind, options->norm, options->double_precision,
                                              options->turned};
    memcpy(facts + 4, options->shape, (size_t)options->rank * sizeof *facts);
    bool same = false;
    ASZ_TRY(asz_ranks_compare(asz_context_ranks(context), facts, sizeof facts, &same));
    return same ? ASZ_OK : ASZ_FAIL(ASZ_BAD_ARGUMENT, "the ranks ask for different transforms");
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
    self->value_bytes = options->double_precision ? 16 : 8;
}

/* On a device or on many ranks, each copy and message must still be worth its start. */
static void choose_strips(asz_slab_plan *self) {
    enum { HOST_BYTES = 1 << 20, DEVICE_BYTES = 256 << 20, MESSAGE_BYTES = 64 << 10, LEAST_COLUMNS = 32 };
    const asz_ranks *ranks = self->turner.ranks;
    const int64_t wanted = self->turner.gpu != NULL
                               ? DEVICE_BYTES
                               : asz_max(HOST_BYTES, MESSAGE_BYTES * (int64_t)asz_ranks_count(ranks));
    const int64_t columns =
        asz_round_up(asz_ceil_div(wanted, self->lengths[0] * self->value_bytes), LEAST_COLUMNS);
    self->most_columns = slab_of(ranks, 0, self->lengths[1]).count * self->rest;
    self->strip_columns = self->options.turned ? self->most_columns : asz_min(columns, self->most_columns);
}

static int64_t slab_bytes(const asz_slab_plan *self, int side) {
    return self->own[side].count * self->lengths[!side] * self->rest * self->value_bytes;
}

static asz_status allocate(asz_slab_plan *self, int64_t bytes, asz_memory *memory) {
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
    choose_strips(self);
    ASZ_TRY(asz_ranks_vote(self->turner.ranks, &self->strip_columns, 1));
    const bool gives_columns = options->turned && !self->backward;
    if (gives_columns || (self->real && self->backward))
        ASZ_TRY(allocate(self, slab_bytes(self, 0), &self->rows));
    return gives_columns
               ? ASZ_OK
               : allocate(self, self->strip_columns * self->lengths[0] * self->value_bytes, &self->columns);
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
    int64_t columns_done; /* of each rank's */
} run;

/* Among all columns. */
static asz_slab strip_of(const run *self, int rank) {
    const asz_slab_plan *plan = self->plan;
    const asz_slab all = slab_of(plan->turner.ranks, rank, plan->lengths[1]);
    return (asz_slab){all.first * plan->rest + self->columns_done,
                      asz_clamp(all.count * plan->rest - self->columns_done, 0, plan->strip_columns)};
}

static asz_slab_block find_block(const void *user, int side, int peer) {
    const run *self = user;
    const asz_slab_plan *plan = self->plan;
    const int own = asz_ranks_own(plan->turner.ranks);
    const asz_slab strip = strip_of(self, side == 0 ? peer : own),
                   rows = slab_of(plan->turner.ranks, side == 0 ? own : peer, plan->lengths[0]);
    const int64_t width = strip.count * plan->value_bytes;
    if (rows.count == 0 || width == 0)
        return (asz_slab_block){0};
    return side == 0 ? (asz_slab_block){self->arrays[0] + strip.first * plan->value_bytes, width, rows.count,
                                        plan->lengths[1] * plan->rest * plan->value_bytes}
                     : (asz_slab_block){self->arrays[1] + rows.first * width, rows.count * width, 1};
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
    const int64_t shape[] = {plan->lengths[0], strip_of(self, asz_ranks_own(plan->turner.ranks)).count};
    asz_fft_options options = common_options(&plan->options);
    options.rank = 2;
    options.shape = shape;
    options.axis_count = 1;
    options.axes = (int[]){0};
    options.kind = kind == ASZ_FFT || kind == ASZ_RFFT || kind == ASZ_HFFT ? ASZ_FFT : ASZ_IFFT;
    options.in_place = from == self->arrays[1];
    return shape[1] > 0 ? asz_fft(plan->context, &options, from, self->arrays[1], &self->call) : ASZ_OK;
}

/* From rows to rows. */
static asz_status transform_strips(run *self, const void *from, void *to) {
    const asz_slab_plan *plan = self->plan;
    for (; self->columns_done < plan->most_columns; self->columns_done += plan->strip_columns) {
        self->arrays[0] = (char *)from;
        ASZ_TRY(turn(self, 0));
        ASZ_TRY(transform_columns(self, self->arrays[1]));
        self->arrays[0] = to;
        ASZ_TRY(turn(self, 1));
    }
    return ASZ_OK;
}

static asz_status go_forward(run *self, const void *input, void *output) {
    const asz_slab_plan *plan = self->plan;
    const bool turned = plan->options.turned;
    self->arrays[0] = turned ? plan->rows.data : output;
    self->arrays[1] = turned ? output : plan->columns.data;
    ASZ_TRY(transform_rows(self, input, self->arrays[0]));
    if (!turned)
        return transform_strips(self, output, output);
    ASZ_TRY(turn(self, 0));
    return transform_columns(self, output);
}

static asz_status go_backward(run *self, const void *input, void *output) {
    const asz_slab_plan *plan = self->plan;
    char *rows = self->arrays[0] = plan->real ? plan->rows.data : output;
    self->arrays[1] = plan->columns.data;
    if (plan->options.turned) {
        ASZ_TRY(transform_columns(self, input));
        ASZ_TRY(turn(self, 1));
    } else
        ASZ_TRY(transform_strips(self, input, rows));
    return transform_rows(self, rows, output);
}

/* The turns copy from and to the caller's arrays before any transform has checked them. */
static asz_status check_array(const run *self, const char *name, const void *array, bool is_spectrum) {
    const asz_slab_plan *plan = self->plan;
    const int side = is_spectrum && plan->options.turned;
    const int64_t bytes = slab_bytes(plan, side);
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
