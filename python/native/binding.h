/* What the parts of anysize._native share. Each tool adds a table of functions, which _native.pyi declares.
 */
#ifndef ASZ_PY_BINDING_H
#define ASZ_PY_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdatomic.h>

#include "anysize/anysize.h"

extern PyMethodDef asz_py_context_functions[], asz_py_array_functions[], asz_py_fft_functions[],
    asz_py_image_functions[], asz_py_spec_functions[], asz_py_spec_file_functions[],
    asz_py_synthesis_functions[], asz_py_maxwell_functions[], asz_py_soup_functions[],
    asz_py_haul_functions[];

/* context.c: a converter for "O&", from a capsule to an asz_context pointer. */
int asz_py_context(PyObject *capsule, void *context);

/* call.c: a stretch of library calls without the GIL, which a signal or a failed callback ends. */

typedef struct {
    PyThreadState *thread;
    asz_stopper stopper;
    const asz_stopper *outer;
    PyObject *listener; /* whose methods `progress` and `warning` the observer calls */
    asz_observer observer;
    atomic_bool failed;
    PyObject *error_type, *error, *traceback;
} asz_py_call;

/* Releases the GIL. `listener` may be null if the observer is not used. */
void asz_py_begin(asz_py_call *call, PyObject *listener);

/* Takes the GIL back. False, with an exception, if the status is a failure or a callback raised one. */
bool asz_py_end(asz_py_call *call, asz_status status);

/* False once the call has failed, or has outlasted the interpreter, as a daemon thread's may. */
bool asz_py_can_call_back(asz_py_call *call);

/* With the GIL, on any thread: keeps the present exception for asz_py_end, and stops the call. */
void asz_py_keep_error(asz_py_call *call);

/* Drops what a callback returned, or keeps its exception, and gives up the GIL. */
void asz_py_end_callback(asz_py_call *call, PyObject *result, PyGILState_STATE state);

/* Calls a method of the listener, from a thread without the GIL. A macro, so that the arguments are made with
 * it. */
#define ASZ_PY_TELL(call, method, ...)                                                                       \
    do {                                                                                                     \
        asz_py_call *told_ = (call);                                                                         \
        if (asz_py_can_call_back(told_)) {                                                                   \
            const PyGILState_STATE state_ = PyGILState_Ensure();                                             \
            asz_py_end_callback(told_, PyObject_CallMethod(told_->listener, method, __VA_ARGS__), state_);   \
        }                                                                                                    \
    } while (0)

/* For an observer whose `user` is the call. They tell its listener, from a thread without the GIL. */
void asz_py_tell_warning(void *call, const char *message);
void asz_py_tell_file(void *call, const char *path);

/* array.c */

enum { ASZ_PY_MOST_DIMENSIONS = 64 };

typedef struct {
    void *data;
    int rank, item_bytes;
    bool on_device, read_only;
    int64_t shape[ASZ_PY_MOST_DIMENSIONS], strides[ASZ_PY_MOST_DIMENSIONS]; /* in elements */
    Py_buffer buffer;
} asz_py_array;

/* From a DLPack capsule, which is only borrowed, an object with the buffer protocol, or the address, shape
 * and item size of a row-major array on a GPU. */
bool asz_py_array_open(PyObject *exported, asz_py_array *array);
void asz_py_array_close(asz_py_array *array);

/* A converter for "O&", from what `locate` gives to a pointer. */
int asz_py_address(PyObject *number, void *pointer);

#endif
