#include "ranks/shim.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

typedef union {
    asz_mpi_handle handle;
    MPI_Comm group;
} group_handle;

_Static_assert(sizeof(group_handle) == sizeof(asz_mpi_handle), "a handle holds a communicator");

static MPI_Comm group_of(asz_mpi_handle handle) {
    return (group_handle){handle}.group;
}

static int start(void) {
    int level = 0;
    return MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
}

static void finish(void) {
    MPI_Finalize();
}

static bool is_running(void) {
    int started = 0, finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    return started && !finished;
}

static bool reaches_devices(void) {
#ifdef OMPI_HAVE_MPI_EXT_CUDA /* the library that is loaded may have what the one at the build lacked */
    return MPIX_Query_cuda_support();
#else
    return false;
#endif
}

static void explain(int error, char text[ASZ_MPI_ERROR_BYTES]) {
    char words[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(error, words, &length);
    (void)snprintf(text, ASZ_MPI_ERROR_BYTES, "%s", words);
}

static int duplicate(const void *given, asz_mpi_handle *group) {
    MPI_Comm original = given != NULL ? *(const MPI_Comm *)given : MPI_COMM_WORLD;
    if (original == MPI_COMM_NULL)
        return MPI_ERR_COMM;
    group_handle made = {NULL};
    const int error = MPI_Comm_dup(original, &made.group);
    *group = made.handle;
    return error != 0 ? error : MPI_Comm_set_errhandler(made.group, MPI_ERRORS_RETURN);
}

static int split(asz_mpi_handle group, int team, asz_mpi_handle *part) {
    group_handle made = {NULL};
    const int error = team == ASZ_MPI_BY_HOST ? MPI_Comm_split_type(group_of(group), MPI_COMM_TYPE_SHARED, 0,
                                                                    MPI_INFO_NULL, &made.group)
                                              : MPI_Comm_split(group_of(group), team, 0, &made.group);
    *part = made.handle;
    return error;
}

static void release(asz_mpi_handle group) {
    MPI_Comm_free(&(MPI_Comm){group_of(group)});
}

static void locate(asz_mpi_handle group, int *own, int *count) {
    MPI_Comm_rank(group_of(group), own);
    MPI_Comm_size(group_of(group), count);
}

static int reduce(asz_mpi_handle group, asz_reduction how, void *values, int count, int to) {
    const struct {
        MPI_Datatype type;
        MPI_Op operation;
    } ways[] = {[ASZ_SUM_FLOATS] = {MPI_FLOAT, MPI_SUM},      [ASZ_SUM_DOUBLES] = {MPI_DOUBLE, MPI_SUM},
                [ASZ_SUM_INTEGERS] = {MPI_UINT64_T, MPI_SUM}, [ASZ_MOST_DOUBLES] = {MPI_DOUBLE, MPI_MAX},
                [ASZ_MOST_INTEGERS] = {MPI_INT64_T, MPI_MAX}, [ASZ_ANY_BITS] = {MPI_BYTE, MPI_BOR}};
    if (to == ASZ_EVERY_RANK)
        return MPI_Allreduce(MPI_IN_PLACE, values, count, ways[how].type, ways[how].operation,
                             group_of(group));
    int own = 0;
    MPI_Comm_rank(group_of(group), &own);
    return MPI_Reduce(own == to ? MPI_IN_PLACE : values, own == to ? values : NULL, count, ways[how].type,
                      ways[how].operation, to, group_of(group));
}

static int broadcast(asz_mpi_handle group, void *data, int bytes, int from) {
    return MPI_Bcast(data, bytes, MPI_BYTE, from, group_of(group));
}

static int gather(asz_mpi_handle group, const void *own, int bytes, void *all) {
    return MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, group_of(group));
}

static int vote(asz_mpi_handle group, int64_t *values, int count, asz_mpi_handle *request) {
    return MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MAX, group_of(group),
                          (MPI_Request *)request);
}

static int start_sending(asz_mpi_handle group, int tag, int to, const void *data, int bytes,
                         asz_mpi_handle *request) {
    return MPI_Isend(data, bytes, MPI_BYTE, to, tag, group_of(group), (MPI_Request *)request);
}

static int start_receiving(asz_mpi_handle group, int tag, int from, void *data, int bytes,
                           asz_mpi_handle *request) {
    return MPI_Irecv(data, bytes, MPI_BYTE, from, tag, group_of(group), (MPI_Request *)request);
}

static int look(asz_mpi_handle group, int tag, asz_mpi_notice *notice) {
    MPI_Status status;
    int found = 0;
    const int error = MPI_Iprobe(MPI_ANY_SOURCE, tag, group_of(group), &found, &status);
    *notice = (asz_mpi_notice){.found = error == 0 && found};
    if (!notice->found)
        return error;
    notice->from = status.MPI_SOURCE;
    return MPI_Get_count(&status, MPI_BYTE, &notice->bytes);
}

static int test(asz_mpi_handle *request, bool *done) {
    int flag = 0;
    const int error = MPI_Test((MPI_Request *)request, &flag, MPI_STATUS_IGNORE);
    *done = flag;
    return error;
}

static int await(asz_mpi_handle *request) {
    return MPI_Wait((MPI_Request *)request,
                    MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

const asz_mpi_shim ASZ_MPI_SHIM = {start,     finish, is_running, reaches_devices, explain,
                                   duplicate, split,  release,    locate,          reduce,
                                   broadcast, gather, vote,       start_sending,   start_receiving,
                                   look,      test,   await};
