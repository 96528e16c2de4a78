#include "spec/hdf5/library.h"

#include <pthread.h>
#include <string.h>

#include "anysize/spec.h"

#define QUOTED(number) #number
#define DOTTED(major, minor, release) QUOTED(major) "." QUOTED(minor) "." QUOTED(release)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool replaced;
    H5E_auto2_t function;
    void *data;
} handler;

asz_status asz_spec_hdf5_version(const char **version) {
    if (version != NULL)
        *version = DOTTED(H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
    return ASZ_OK;
}

void asz_hdf5_enter(void) {
    pthread_mutex_lock(&lock);
    handler.replaced = H5Eget_auto2(H5E_DEFAULT, &handler.function, &handler.data) >= 0 &&
                       H5Eset_auto2(H5E_DEFAULT, NULL, NULL) >= 0;
}

/* Errors that stay on a thread's stack keep HDF5 from shutting down, which it complains of at exit. */
void asz_hdf5_leave(void) {
    (void)H5Eclear2(H5E_DEFAULT);
    if (handler.replaced)
        (void)H5Eset_auto2(H5E_DEFAULT, handler.function, handler.data);
    pthread_mutex_unlock(&lock);
}

/* The deepest error names the cause; the others only say what could not be done because of it. */
static herr_t take_deepest(unsigned depth, const H5E_error2_t *error, void *unused) {
    (void)unused;
    if (depth == 0 && error->desc != NULL)
        asz_set_message("%.*s (HDF5)", (int)strcspn(error->desc, "\n"), error->desc);
    return 0;
}

void asz_hdf5_explain(void) {
    asz_set_message("HDF5 gives no reason");
    (void)H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_deepest, NULL);
}

void asz_hdf5_release(const hid_t *id) {
    if (*id >= 0)
        (void)H5Idec_ref(*id);
}
