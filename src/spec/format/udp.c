/* A recording's reduction to datagrams in rawspec's format, each a small SIGPROC file. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "spec/format/filterbank.h"
#include "spec/format/udp_link.h"
#include "spec/raw/reduce.h"

enum {
    DATAGRAM_VALUES = 2048,
    /* A header is padded until it ends on such a boundary, behind such a prefix. */
    FRAME_PREFIX_BYTES = 108,
    FRAME_ALIGNMENT = 512,
    LONGEST_BURST = 32, /* datagrams */
};

#define USUAL_RATE 6.0

typedef struct {
    asz_filterbank_header whole; /* as of the product's file */
    int64_t padding;
    int64_t rows, channels; /* of a full datagram */
    int burst;              /* datagrams that are sent at once */
    int64_t rows_sent;
} product_shape;

typedef struct {
    asz_udp_link link;
    product_shape *products;
} sender;

typedef struct {
    int count;
    int64_t bytes;
    asz_filterbank headers[LONGEST_BURST];
    struct iovec parts[LONGEST_BURST][2];
    struct mmsghdr datagrams[LONGEST_BURST];
} burst;

static void add_datagram(burst *to, const product_shape *product, asz_range rows, asz_range channels,
                         const float *values) {
    asz_filterbank_header header = product->whole;
    header.channels = channels.count;
    header.first_frequency += (double)channels.first * header.channel_width;
    header.start_mjd += (double)rows.first * header.row_time / 86400;
    asz_filterbank *encoded = &to->headers[to->count];
    asz_filterbank_encode_padded(&header, product->padding, encoded);
    struct iovec *parts = to->parts[to->count];
    parts[0] = (struct iovec){encoded->header, (size_t)encoded->header_bytes};
    parts[1] = (struct iovec){(void *)values, (size_t)(rows.count * channels.count) * sizeof *values};
    to->datagrams[to->count++] = (struct mmsghdr){.msg_hdr = {.msg_iov = parts, .msg_iovlen = 2}};
    to->bytes += (int64_t)(parts[0].iov_len + parts[1].iov_len);
}

static asz_status send_burst(sender *self, burst *pending) {
    const asz_status status = asz_udp_send(&self->link, pending->datagrams, pending->count, pending->bytes);
    pending->count = 0;
    pending->bytes = 0;
    return status;
}

static asz_status take_rows(void *user, const asz_spec_rows *rows) {
    sender *self = user;
    product_shape *product = &self->products[rows->product];
    const int64_t width = product->whole.channels;
    burst pending = {0};
    for (int64_t row = 0; row < rows->row_count; row += product->rows)
        for (int64_t channel = 0; channel < width; channel += product->channels) {
            add_datagram(&pending, product,
                         (asz_range){rows->first_row + row, asz_min(product->rows, rows->row_count - row)},
                         (asz_range){channel, asz_min(product->channels, width - channel)},
                         rows->values + row * width + channel);
            if (pending.count == product->burst)
                ASZ_TRY(send_burst(self, &pending));
        }
    ASZ_TRY(send_burst(self, &pending));
    product->rows_sent += rows->row_count;
    return ASZ_OK;
}

static asz_status shape_product(const asz_udp_link *link, product_shape *product) {
    asz_filterbank bare;
    asz_filterbank_encode(&product->whole, &bare);
    const int64_t prefix = FRAME_PREFIX_BYTES + bare.header_bytes;
    product->padding = asz_round_up(prefix + ASZ_FILTERBANK_LEAST_PADDING, FRAME_ALIGNMENT) - prefix;
    product->channels = asz_min(product->whole.channels, DATAGRAM_VALUES);
    product->rows = DATAGRAM_VALUES / product->channels;
    const int64_t bytes =
        bare.header_bytes + product->padding + product->rows * product->channels * (int64_t)sizeof(float);
    product->burst = (int)fmax(1, fmin(LONGEST_BURST, asz_udp_burst_bytes(link) / (double)bytes));
    return asz_udp_check_path(link, bytes);
}

/* A datagram says neither which antenna nor which plane it is of. */
static asz_status check_sendable(const asz_spec_info *info, const asz_spec_request *request,
                                 const asz_spec_plan *plan) {
    for (int i = 0; i < request->product_count; i++)
        if (request->products[i].mode != ASZ_SPEC_POWER)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "UDP carries total power only, which product %d is not", i);
    const int64_t series = plan->own_rows.count + (plan->weights != NULL);
    if (series > 1)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "%s: a datagram cannot say which of %" PRId64
                        " antennas or sums it is from; send one antenna (-a) or only their sum (-i)",
                        info->stem, series);
    return ASZ_OK;
}

static asz_status send_products(sender *self, asz_context *context, const asz_spec_recording *recording,
                                const asz_spec_request *request, const asz_spec_plan *plan,
                                const asz_observer *observer) {
    const asz_spec_info *info = asz_spec_recording_info(recording);
    for (int i = 0; i < plan->product_count; i++) {
        const int number = plan->numbers[i];
        product_shape *product = &self->products[number];
        ASZ_TRY(asz_filterbank_describe(info, &request->products[number], plan->selected.channels,
                                        &product->whole));
        ASZ_TRY(shape_product(&self->link, product));
    }
    const asz_raw_run_hooks hooks = {{{take_rows, self}, .undivided = true}, .observer = observer};
    int64_t samples = 0;
    ASZ_TRY(asz_raw_reduce(context, recording, request, &hooks, &samples));
    ASZ_TRY(asz_udp_finish(&self->link));
    return asz_raw_check_lengths(info->stem, samples, request);
}

static asz_status send_plan(asz_context *context, const asz_spec_recording *recording,
                            const asz_spec_request *request, const asz_spec_plan *plan,
                            const asz_spec_udp_options *options, const asz_observer *observer) {
    ASZ_TRY(check_sendable(asz_spec_recording_info(recording), request, plan));
    sender self = {.products = calloc((size_t)request->product_count, sizeof *self.products)};
    if (self.products == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of products");
    asz_status status = asz_udp_open(options->destination, options->rate != 0 ? options->rate : USUAL_RATE,
                                     asz_context_pool(context), &self.link);
    if (status == ASZ_OK)
        status = send_products(&self, context, recording, request, plan, observer);
    for (int i = 0; i < request->product_count && options->rows != NULL; i++)
        options->rows[i] = self.products[i].rows_sent;
    asz_udp_close(&self.link);
    free(self.products);
    return status;
}

asz_status asz_spec_send(asz_context *context, const asz_spec_recording *recording,
                         const asz_spec_request *request, const asz_spec_udp_options *options,
                         const asz_observer *observer) {
    if (options == NULL || options->destination == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "UDP needs a destination");
    if (!(options->rate >= 0 && isfinite(options->rate)))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "datagrams cannot be sent at %g Gbit/s", options->rate);
    asz_spec_plan plan;
    asz_status status = asz_raw_plan(asz_spec_recording_info(recording), request, &plan);
    if (status == ASZ_OK)
        status = send_plan(context, recording, request, &plan, options, observer);
    asz_spec_plan_free(&plan);
    return status;
}
