/* Loading the plug-in, and finding this process's place. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/machine.h"
#include "base/plugin.h"
#include "base/sizes.h"
#include "ranks/state.h"

static asz_plugin plugin;

static void load(void) {
    plugin = ASZ_PLUGIN_LOAD("libanysize-mpi.so", ASZ_MPI_SHIM);
}

static asz_status need_mpi(const asz_mpi_shim **mpi) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    *mpi = plugin.table;
    return *mpi != NULL
               ? ASZ_OK
               : ASZ_FAIL(ASZ_BAD_ARGUMENT, "several ranks need anysize built with MPI (libopenmpi-dev): %s",
                          plugin.refusal);
}

asz_status asz_mpi_check(const asz_ranks *ranks, int error) {
    if (error == 0)
        return ASZ_OK;
    char text[ASZ_MPI_ERROR_BYTES];
    ranks->mpi->explain(error, text);
    return ASZ_FAIL(ASZ_IO_ERROR, "MPI failed: %s", text);
}

/* A core that several ranks may use counts for each by its part. */
static asz_status share_host(asz_ranks *self) {
    enum { CORES = ASZ_CORE_SETS * CPU_SETSIZE };
    cpu_set_t own[ASZ_CORE_SETS] = {0};
    (void)sched_getaffinity(0, sizeof own, own);
    float users[CORES];
    for (int core = 0; core < CORES; core++)
        users[core] = CPU_ISSET_S(core, sizeof own, own) ? 1 : 0;
    asz_mpi_handle host = NULL;
    ASZ_TRY(asz_mpi_check(self, self->mpi->split(self->group, ASZ_MPI_BY_HOST, &host)));
    self->mpi->locate(host, &self->host.place, &self->host.count);
    self->host.name = self->own;
    int error = self->mpi->reduce(host, ASZ_SUM_FLOATS, users, CORES, ASZ_EVERY_RANK);
    if (error == 0)
        error = self->mpi->broadcast(host, &self->host.name, sizeof self->host.name, 0);
    self->mpi->release(host);
    double cores = 1e-6;
    for (int core = 0; core < CORES; core++)
        cores += CPU_ISSET_S(core, sizeof own, own) ? 1.0 / users[core] : 0;
    self->host.cores = (int)asz_max((int64_t)cores, 1);
    return asz_mpi_check(self, error);
}

/* It takes over the group of `model`, even if it fails. */
static asz_status settle(const asz_ranks *model, asz_ranks **ranks) {
    int own = 0, count = 0;
    model->mpi->locate(model->group, &own, &count);
    asz_ranks *self = calloc(1, sizeof *self + (size_t)count * (sizeof(int64_t) + sizeof(asz_progress)));
    if (self == NULL) {
        model->mpi->release(model->group);
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of ranks");
    }
    *self = *model;
    self->own = own;
    self->count = count;
    self->posted = (int64_t *)(self + 1);
    self->progress = (asz_progress *)(self->posted + count);
    *ranks = self;
    return ASZ_OK;
}

static asz_status join(const asz_mpi_shim *mpi, const void *communicator, asz_ranks **ranks) {
    asz_ranks model = {mpi};
    ASZ_TRY(asz_mpi_check(&model, mpi->duplicate(communicator, &model.group)));
    ASZ_TRY(settle(&model, ranks));
    (*ranks)->first_number = (*ranks)->own;
    const asz_status status = share_host(*ranks);
    if (status != ASZ_OK) {
        asz_ranks_close(*ranks);
        *ranks = NULL;
    }
    return status;
}

asz_status asz_ranks_open(const void *communicator, asz_ranks **ranks) {
    if (communicator == NULL || ranks == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the communicator or the place for the ranks is null");
    *ranks = NULL;
    const asz_mpi_shim *mpi = NULL;
    ASZ_TRY(need_mpi(&mpi));
    return mpi->is_running() ? join(mpi, communicator, ranks)
                             : ASZ_FAIL(ASZ_BAD_ARGUMENT,
                                        "MPI is not running, or is not the one that anysize was built with");
}

static int number_in(const char *variable) {
    const char *text = getenv(variable);
    return text != NULL ? (int)strtol(text, NULL, 10) : 0;
}

/* Slurm's tasks are ranks only if srun has set up MPI for them. */
asz_launch_info asz_ranks_launch(void) {
    const char *choice = getenv("ANYSIZE_MPI");
    const bool has_pmix = getenv("PMIX_RANK") != NULL;
    const int tasks = number_in("SLURM_STEP_NUM_TASKS");
    const int count = getenv("OMPI_COMM_WORLD_SIZE") != NULL ? number_in("OMPI_COMM_WORLD_SIZE")
                                                             : (has_pmix ? tasks : number_in("PMI_SIZE"));
    if (count < 2 || (choice != NULL && strcmp(choice, "0") == 0))
        return (asz_launch_info){0, 1, choice == NULL && tasks > 1 && number_in("SLURM_PROCID") == 0};
    return (asz_launch_info){number_in(has_pmix ? "PMIX_RANK" : "PMI_RANK"), count};
}

asz_status asz_ranks_open_launched(asz_ranks **ranks) {
    if (ranks == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the place for the ranks is null");
    *ranks = NULL;
    const int launched = asz_ranks_launch().count;
    if (launched < 2)
        return ASZ_OK;
    const asz_mpi_shim *mpi = NULL;
    ASZ_TRY(need_mpi(&mpi));
    const bool starts = !mpi->is_running();
    if (starts)
        ASZ_TRY(asz_mpi_check(&(asz_ranks){mpi}, mpi->start()));
    ASZ_TRY(join(mpi, NULL, ranks));
    (*ranks)->ends_mpi = starts;
    if ((*ranks)->count > 1)
        return ASZ_OK;
    asz_ranks_close(*ranks);
    *ranks = NULL;
    return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                    "%d processes were started, but by a launcher that anysize's MPI does not know; use its "
                    "own mpirun",
                    launched);
}

asz_status asz_ranks_split(asz_ranks *ranks, int team, asz_ranks **part) {
    if (part == NULL || team < 0)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a team needs a number from 0, and a place for its ranks");
    *part = NULL;
    if (ranks == NULL)
        return ASZ_OK;
    ASZ_TRY(asz_ranks_meet(ranks));
    asz_ranks model = {ranks->mpi, .first_number = ranks->first_number, .host = ranks->host};
    ASZ_TRY(asz_mpi_check(ranks, ranks->mpi->split(ranks->group, team, &model.group)));
    return settle(&model, part);
}

void asz_ranks_close(asz_ranks *ranks) {
    if (ranks == NULL)
        return;
    if (ranks->mpi->is_running()) {
        ranks->mpi->release(ranks->group);
        if (ranks->ends_mpi)
            ranks->mpi->finish();
    }
    free(ranks);
}

int asz_ranks_count(const asz_ranks *ranks) {
    return ranks != NULL ? ranks->count : 1;
}

int asz_ranks_own(const asz_ranks *ranks) {
    return ranks != NULL ? ranks->own : 0;
}

asz_host_share asz_ranks_host_share(const asz_ranks *ranks) {
    return ranks != NULL ? ranks->host : (asz_host_share){0, 1, asz_usable_cores()};
}

bool asz_ranks_reach_devices(const asz_ranks *ranks) {
    return ranks != NULL && ranks->mpi->reaches_devices();
}
