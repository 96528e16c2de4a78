/* From the sequences' sums to finished rows. These add in double precision and in a fixed order. */
#ifndef ASZ_SPEC_GPU_KERNEL_SUMS_H
#define ASZ_SPEC_GPU_KERNEL_SUMS_H

#include "dialect/kernel.h"
#include "spec/gpu/kernel/arguments.h"

ASZ_INLINE double sum_of_parts(asz_float_span sums, int64_t first, int64_t step, int64_t end) {
    double total = 0;
    for (int64_t i = first; i < end; i += step)
        total += ASZ_AT(sums, i);
    return total;
}

/* Very many parts become fewer, in place, so that no thread has a long sum to do alone. */
ASZ_KERNEL(asz_spec_fold, asz_fold_args) {
    const int64_t i = asz_block() * ASZ_THREADS + asz_thread(), kept = args.parts_left * args.part_values;
    if (i < kept)
        ASZ_AT(args.sums, i) = (float)sum_of_parts(args.sums, i, kept, args.parts * args.part_values);
}

ASZ_INLINE double row_total(const asz_finish_args *args, int64_t antenna, int64_t row, int64_t value) {
    const int64_t part_values = args->antennas * args->rows * args->row_values;
    const double earlier =
        row == 0 && args->continues ? ASZ_AT(args->carried, antenna * args->row_values + value) : 0;
    return earlier + sum_of_parts(args->sums, (antenna * args->rows + row) * args->row_values + value,
                                  part_values, args->parts * part_values);
}

/* The thread that takes a carried sum into the first row is also the one that replaces it. */
ASZ_KERNEL(asz_spec_finish, asz_finish_args) {
    const int64_t i = asz_block() * ASZ_THREADS + asz_thread();
    const int64_t rows = args.finished_rows > 0 ? args.finished_rows : 1;
    const int64_t value = i % args.row_values, row = i / args.row_values % rows,
                  antenna = i / args.row_values / rows;
    if (antenna >= args.antennas)
        return;
    if (args.finished_rows > 0)
        ASZ_AT(args.finished, i) = (float)row_total(&args, antenna, row, value);
    if (row == 0 && args.rows > args.finished_rows)
        ASZ_AT(args.carried, antenna * args.row_values + value) =
            row_total(&args, antenna, args.rows - 1, value);
}

ASZ_KERNEL(asz_spec_weigh, asz_weigh_args) {
    const int64_t i = asz_block() * ASZ_THREADS + asz_thread(), antennas = args.weights.count;
    if (i >= args.values)
        return;
    double total = 0;
    for (int64_t antenna = 0; antenna < antennas; antenna++)
        total += ASZ_AT(args.weights, antenna) * ASZ_AT(args.finished, antenna * args.values + i);
    ASZ_AT(args.finished, antennas * args.values + i) = (float)total;
}

#endif
