/* Calling HDF5, which serves one thread at a time and by default prints its errors. */
#ifndef ASZ_SPEC_HDF5_LIBRARY_H
#define ASZ_SPEC_HDF5_LIBRARY_H

#include <hdf5.h>

#include "base/error.h"

enum { ASZ_HDF5_TIME, ASZ_HDF5_PLANE, ASZ_HDF5_CHANNEL, ASZ_HDF5_RANK };

/* Every call of HDF5 stands between these, and so do the calls below. A program that uses HDF5 too finds its
 * own error handler again afterwards. */
void asz_hdf5_enter(void);
void asz_hdf5_leave(void);

/* Makes the cause of the latest call's failure the message. The next call of HDF5 forgets it. */
void asz_hdf5_explain(void);

/* ASZ_OK, or `failure` if `result`, an identifier or a status of HDF5's, is negative. */
static inline asz_status asz_hdf5_check(int64_t result, asz_status failure) {
    if (result >= 0)
        return ASZ_OK;
    asz_hdf5_explain();
    return failure;
}

#define ASZ_HDF5_WRITE(call) ASZ_TRY(asz_hdf5_check(call, ASZ_IO_ERROR))
#define ASZ_HDF5_READ(call) ASZ_TRY(asz_hdf5_check(call, ASZ_BAD_INPUT))

/* Closes an identifier of any kind. A negative one is allowed. */
void asz_hdf5_release(const hid_t *id);

/* Declares an identifier that is closed at the end of its scope. */
#define ASZ_HDF5_LOCAL __attribute__((cleanup(asz_hdf5_release))) const hid_t

#endif
