#include "gpu/cufft_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "gpu/driver.h"
#include "gpu/toolkit.h"

asz_cufft_functions asz_cufft;

static asz_failure loading;
static atomic_bool exiting;

/* cuFFT's number is one below its toolkit's, and the driver runs no toolkit newer than itself. */
enum { OLDEST_MAJOR = ASZ_OLDEST_TOOLKIT - 1 };

static int newest_major(void) {
    return asz_driver_version() / 1000 - 1;
}

/* A framework may have brought its own, from a folder that nothing else names. */
static void *find_loaded(void) {
    void *library = NULL;
    for (int major = newest_major(); major >= OLDEST_MAJOR && library == NULL; major--) {
        char name[32];
        (void)snprintf(name, sizeof name, "libcufft.so.%d", major);
        library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    }
    return library;
}

static bool try_folder(void *user, const char *folder) {
    void **library = user;
    for (int major = newest_major(); major >= OLDEST_MAJOR && *library == NULL; major--)
        *library = asz_toolkit_open(folder, "libcufft", major, -1);
    return *library != NULL;
}

static void note_exit(void) {
    atomic_store(&exiting, true);
}

/* Exit handlers run newest first. */
static void precede_exit_handlers(void) {
    if (atexit(note_exit) != 0)
        note_exit();
}

static asz_status load(void) {
    void *library = find_loaded();
    if (library == NULL && !asz_toolkit_search(try_folder, &library))
        return ASZ_FAIL(ASZ_NO_DEVICE,
                        "no cuFFT (libcufft) of CUDA %d or older, as the driver needs; install that CUDA "
                        "toolkit or its cufft package, and set CUDA_HOME if it is not in /usr/local/cuda",
                        newest_major() + 1);
    const char *missing = asz_cufft_bind(library, &asz_cufft);
    if (missing != NULL)
        return ASZ_FAIL(ASZ_NO_DEVICE, "no usable cuFFT: the libcufft that was found lacks %s", missing);
    precede_exit_handlers();
    return ASZ_OK;
}

static void load_and_keep(void) {
    asz_failure_keep(&loading, load());
}

asz_status asz_cufft_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    ASZ_TRY(asz_cufft_check_reach());
    pthread_once(&once, load_and_keep);
    return asz_failure_raise(&loading);
}

void asz_cufft_note_planning(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, precede_exit_handlers);
}

bool asz_cufft_is_exiting(void) {
    return atomic_load(&exiting);
}

asz_status asz_cufft_check_reach(void) {
    ASZ_TRY(asz_driver_check_reach());
    return asz_cufft_is_exiting() ? ASZ_FAIL(ASZ_NO_DEVICE, "cuFFT cannot be used while the process exits")
                                  : ASZ_OK;
}
