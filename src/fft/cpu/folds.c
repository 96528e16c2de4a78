/* Before and after the matrix of a long real line of odd length. */
#include <string.h>

#include "base/sizes.h"
#include "fft/cpu/lines.h"

enum { RUN = 256, ITEM_ELEMENTS = 16 * RUN };

typedef struct {
    const asz_lines *lines;
    const asz_line_view *view;
    char *buffer;
    int64_t item_rows;
} fold_job;

/* Null unless the elements lie packed in the caller's array, with no step to see them. */
static char *direct_address(const asz_line_view *view, int64_t element) {
    const bool direct = asz_port_is_plain(&view->port) && view->stride.byte == view->port.element_bytes;
    return direct ? view->port.data + view->start.byte + element * view->stride.byte : NULL;
}

static void move_elements(const asz_line_view *view, int64_t first, int64_t count, char *packed) {
    asz_move_run(&view->port, asz_spot_on(view->start, view->stride, first), view->stride, count, packed);
}

static asz_status input_item(void *shared, int64_t item, int worker) {
    (void)worker;
    const fold_job *job = shared;
    const asz_cpu_kernels *kernels = job->lines->fft->kernels;
    const int64_t length = job->lines->fft->transform.length, bytes = job->view->port.element_bytes / 2;
    const int64_t end = asz_min(job->view->count, (item + 1) * ITEM_ELEMENTS);
    for (int64_t first = item * ITEM_ELEMENTS; first < end; first += RUN) {
        _Alignas(ASZ_CACHE_LINE_BYTES) char staged[RUN * sizeof(asz_complex128)];
        const int64_t count = asz_min(RUN, end - first), lone = first == 0;
        const char *bins = direct_address(job->view, first);
        if (bins == NULL) {
            move_elements(job->view, first, count, staged);
            bins = staged;
        }
        kernels->fold_bins(bins, job->buffer + first * bytes, count, ASZ_FOLD_SUMS, false);
        kernels->fold_bins(bins + 2 * lone * bytes, job->buffer + (length + 1 - first - count) * bytes,
                           count - lone, ASZ_FOLD_SUMS, true);
        if (lone)
            memcpy(job->buffer, bins, (size_t)bytes); /* without its imaginary part */
    }
    return ASZ_OK;
}

asz_status asz_fold_input(const asz_lines *lines, const asz_line_view *input, char *buffer,
                          const asz_cpu_crew *crew) {
    fold_job job = {lines, input};
    job.buffer = buffer;
    return asz_cpu_crew_for(crew, asz_ceil_div(input->count, ITEM_ELEMENTS), input_item, &job);
}

/* Elements from `first` on come from `count` bins of the buffer, from `bin` on, as far as the line goes. */
static void write_bins(const fold_job *job, int64_t first, int64_t bin, int64_t count, bool backwards) {
    const asz_line_view *view = job->view;
    const asz_cpu_kernels *kernels = job->lines->fft->kernels;
    const asz_fold fold = view->port.real ? ASZ_FOLD_DIFFERENCES : ASZ_FOLD_BINS;
    const int64_t wanted = asz_min(count, view->count - first);
    for (int64_t done = 0; done < wanted; done += RUN) {
        _Alignas(ASZ_CACHE_LINE_BYTES) char staged[RUN * sizeof(asz_complex128)];
        const int64_t run = asz_min(RUN, wanted - done), from = bin + (backwards ? count - done - run : done);
        char *to = direct_address(view, first + done);
        kernels->fold_bins(job->buffer + from * asz_complex_bytes(kernels->precision),
                           to != NULL ? to : staged, run, fold, backwards);
        if (to == NULL)
            move_elements(view, first + done, run, staged);
    }
}

/* A row's second half is the conjugate of the first half of the opposite row. */
static asz_status output_item(void *shared, int64_t item, int worker) {
    (void)worker;
    const fold_job *job = shared;
    const asz_cpu_fft *fft = job->lines->fft;
    const int64_t rows = fft->shape.rows, half = fft->shape.columns, whole = fft->down->length;
    for (int64_t row = item * job->item_rows; row < asz_min(rows, (item + 1) * job->item_rows); row++) {
        write_bins(job, row * whole, row * half, half, false);
        write_bins(job, row * whole + half, (rows - 1 - row) * half + 1, half - 1, true);
    }
    return ASZ_OK;
}

asz_status asz_fold_output(const asz_lines *lines, const asz_line_view *output, char *buffer,
                           const asz_cpu_crew *crew) {
    const int64_t whole = lines->fft->down->length;
    fold_job job = {lines, output, .item_rows = asz_ceil_div(ITEM_ELEMENTS, whole)};
    job.buffer = buffer;
    return asz_cpu_crew_for(crew, asz_ceil_div(output->count, whole * job.item_rows), output_item, &job);
}
