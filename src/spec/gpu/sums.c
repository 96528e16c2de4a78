#include "spec/gpu/sums.h"

#include "base/error.h"
#include "base/sizes.h"

enum { THREADS = 256, MOST_PARTS_FOR_THREAD = 64 };

asz_kernel_source asz_spec_adder_source(int adder) {
    static const char *const names[ASZ_SPEC_ADDERS] = {"asz_spec_fold", "asz_spec_finish", "asz_spec_weigh"};
    return (asz_kernel_source){.name = names[adder],
                               .text = "#include \"spec/gpu/kernel/sums.h\"\n",
                               .headers = {asz_spec_headers},
                               .threads = THREADS};
}

asz_status asz_spec_adders_open(asz_gpu *gpu, asz_budget *budget, asz_stream *stream,
                                const asz_spec_plan *plan, asz_spec_adders *adders) {
    for (int i = 0; i < (plan->weights != NULL ? ASZ_SPEC_ADDERS : ASZ_SPEC_WEIGH); i++) {
        const asz_kernel_source source = asz_spec_adder_source(i);
        ASZ_TRY(asz_kernel_open(gpu, &source, &adders->kernels[i]));
    }
    if (plan->weights == NULL)
        return ASZ_OK;
    const int64_t bytes = plan->input.antennas * (int64_t)sizeof *plan->weights;
    ASZ_TRY(asz_device_alloc(gpu, budget, bytes, &adders->weights));
    const asz_copy copy = {.to = adders->weights.data, .from = plan->weights, .row_bytes = bytes, .rows = 1};
    return asz_stream_copy(stream, ASZ_UPLOAD, copy);
}

void asz_spec_adders_close(asz_gpu *gpu, asz_spec_adders *adders) {
    for (int i = 0; i < ASZ_SPEC_ADDERS; i++)
        asz_kernel_close(adders->kernels[i]);
    asz_device_free(gpu, &adders->weights);
    *adders = (asz_spec_adders){0};
}

asz_status asz_spec_add_parts(const asz_spec_adders *adders, asz_stream *stream, asz_finish_args rows) {
    while (rows.parts > MOST_PARTS_FOR_THREAD) {
        const asz_fold_args fold = {.sums = rows.sums,
                                    .parts = rows.parts,
                                    .part_values = rows.antennas * rows.rows * rows.row_values,
                                    .parts_left = asz_ceil_div(rows.parts, MOST_PARTS_FOR_THREAD)};
        const int64_t blocks = asz_ceil_div(fold.parts_left * fold.part_values, THREADS);
        ASZ_TRY(asz_launch(adders->kernels[ASZ_SPEC_FOLD], stream, blocks, &fold, sizeof fold));
        rows.parts = fold.parts_left;
    }
    const int64_t blocks =
        asz_ceil_div(rows.antennas * asz_max(rows.finished_rows, 1) * rows.row_values, THREADS);
    return asz_launch(adders->kernels[ASZ_SPEC_FINISH], stream, blocks, &rows, sizeof rows);
}

asz_status asz_spec_add_antennas(const asz_spec_adders *adders, asz_stream *stream, asz_float_span finished,
                                 int64_t values) {
    if (adders->weights.data == NULL)
        return ASZ_OK;
    const asz_weigh_args args = {
        finished, {adders->weights.data, adders->weights.bytes / (int64_t)sizeof(double)}, values};
    return asz_launch(adders->kernels[ASZ_SPEC_WEIGH], stream, asz_ceil_div(values, THREADS), &args,
                      sizeof args);
}
