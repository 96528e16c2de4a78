/* What the plug-in, which alone links MPI, gives the library. Each int result is 0 or an error of MPI's. */
#ifndef ASZ_RANKS_SHIM_H
#define ASZ_RANKS_SHIM_H

#include "ranks/ranks.h"

/* Room for a communicator or a request. */
typedef void *asz_mpi_handle;

enum { ASZ_MPI_BY_HOST = -1, ASZ_MPI_ERROR_BYTES = 512 };

typedef struct {
    bool found;
    int from, bytes;
} asz_mpi_notice;

typedef struct {
    int (*start)(void);
    void (*finish)(void);
    bool (*is_running)(void);
    bool (*reaches_devices)(void);
    void (*explain)(int error, char text[ASZ_MPI_ERROR_BYTES]);

    /* A null `given` is the world. */
    int (*duplicate)(const void *given, asz_mpi_handle *group);
    int (*split)(asz_mpi_handle group, int team, asz_mpi_handle *part);
    void (*release)(asz_mpi_handle group);
    void (*locate)(asz_mpi_handle group, int *own, int *count);

    /* In place. `to` may be ASZ_EVERY_RANK. */
    int (*reduce)(asz_mpi_handle group, asz_reduction how, void *values, int count, int to);
    int (*broadcast)(asz_mpi_handle group, void *data, int bytes, int from);
    int (*gather)(asz_mpi_handle group, const void *own, int bytes, void *all);

    /* These do not wait. A vote finds the greatest of each value. */
    int (*vote)(asz_mpi_handle group, int64_t *values, int count, asz_mpi_handle *request);
    int (*send)(asz_mpi_handle group, int tag, int to, const void *data, int bytes, asz_mpi_handle *request);
    int (*receive)(asz_mpi_handle group, int tag, int from, void *data, int bytes, asz_mpi_handle *request);
    int (*look)(asz_mpi_handle group, int tag, asz_mpi_notice *notice);
    int (*test)(asz_mpi_handle *request, bool *done);

    int (*wait)(asz_mpi_handle *request);
} asz_mpi_shim;

/* The number changes with the table. */
#define ASZ_MPI_SHIM asz_mpi_shim_1

#endif
