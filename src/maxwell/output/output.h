/* A run's results, in Octopus's folders, names and columns. All ranks make each call, and rank 0 writes. */
#ifndef ASZ_MAXWELL_OUTPUT_OUTPUT_H
#define ASZ_MAXWELL_OUTPUT_OUTPUT_H

#include "maxwell/job/solver.h"

/* What is worked out from the fields. It keeps the transforms that the Helmholtz parts need. */
typedef struct asz_mx_quantities asz_mx_quantities;

asz_status asz_mx_quantities_open(const asz_mx_solver *solver, asz_mx_quantities **quantities);
void asz_mx_quantities_close(asz_mx_quantities *quantities);

/* 1 or 3. */
int asz_mx_components_of(asz_mx_quantity quantity);

/* At the present step, as a dense array [component][z][y][x]. */
asz_status asz_mx_quantity_read(asz_mx_quantities *quantities, asz_mx_quantity quantity, asz_mx_box box,
                                double *values);

/* A transverse or longitudinal field at the scene's probes, as [probe][component]. */
asz_status asz_mx_quantity_probe(asz_mx_quantities *quantities, asz_mx_quantity quantity, double *values);

/* Says that the fields were changed without a step. */
void asz_mx_quantities_forget(asz_mx_quantities *quantities);

typedef struct asz_mx_output asz_mx_output;

/* Writes exec/parser.log and the media's files under `folder`. If the engine is past step 0, the series go on
 * from that step, and lose any later rows; otherwise earlier results are set aside. */
asz_status asz_mx_output_open(const asz_mx_solver *solver, asz_mx_quantities *quantities, const char *folder,
                              asz_mx_output **output);
void asz_mx_output_close(asz_mx_output *output);

/* For asz_mx_engine_advance. */
asz_mx_recorder asz_mx_output_recorder(asz_mx_output *output);

/* The next step after the present one that the engine must stop at, or INT64_MAX. */
int64_t asz_mx_output_next_stop(const asz_mx_output *output);

/* Writes what is due at the present step. Call it at step 0, and at each stop. After an interrupt the output
 * can still be flushed, and a restart writes what is missing. */
asz_status asz_mx_output_at_stop(asz_mx_output *output);

/* Puts the series so far on the disk, and writes the spectra. Call it before a restart file is written, and
 * at the end. */
asz_status asz_mx_output_flush(asz_mx_output *output);

#endif
