/* The caller's side of a sweep: strides of any kind, steps and absent arrays. What the vector kernels cannot
 * move directly goes through a stage, which is a packed copy in the worker's scratch. */
#ifndef ASZ_FFT_CPU_PATCHES_H
#define ASZ_FFT_CPU_PATCHES_H

#include "anysize/fft_step.h"
#include "fft/cpu/kernels.h"

/* Where an element is, for its array and for a step; or how far it is to another. */
typedef struct {
    int64_t byte, index, batch;
} asz_spot;

static inline asz_spot asz_spot_on(asz_spot from, asz_spot stride, int64_t count) {
    return (asz_spot){from.byte + stride.byte * count, from.index + stride.index * count,
                      from.batch + stride.batch * count};
}

/* The input or the output of one run. */
typedef struct {
    char *data; /* null if the array is absent */
    const asz_fft_step *step;
    const void *args;
    int element_bytes;
    bool real, writing;
    asz_format format;
    const asz_cpu_kernels *kernels;
} asz_port;

/* A rectangle of a port's elements. */
typedef struct {
    asz_spot corner, row, lane;
    int64_t rows, lanes;
    int64_t ahead; /* as a block's */
} asz_patch;

static inline bool asz_port_is_plain(const asz_port *port) {
    return port->data != NULL && port->step == NULL;
}

/* Reads a run into packed elements, or writes it from them, as the port says. Writing spoils them. */
void asz_move_run(const asz_port *port, asz_spot first, asz_spot stride, int64_t count, char *packed);

/* The same for a patch and tiles. The stage has room for the patch. */
void asz_move_patch(const asz_port *port, const asz_patch *patch, const asz_tiles *tiles, char *stage);

/* For a patch whose lanes have no one stride, and start at `starts`. */
void asz_move_lines(const asz_port *port, const asz_patch *patch, const asz_spot *starts,
                    const asz_tiles *tiles, char *stage);

static inline void asz_move_block(const asz_port *port, const asz_block *block, const asz_tiles *tiles) {
    (port->writing ? port->kernels->write : port->kernels->read)(block, tiles);
}

#endif
