#include "binding.h"

#include <string.h>
#include <unistd.h>

enum { LAST_ERRNO = 133 };

void asz_py_keep_error(asz_py_call *call) {
    if (atomic_exchange(&call->failed, true))
        PyErr_Clear();
    else
        PyErr_Fetch(&call->error_type, &call->error, &call->traceback);
}

/* Only the main thread runs signal handlers, so the others do not queue for the GIL. */
static bool wants_stop(void *user) {
    asz_py_call *call = user;
    if (!atomic_load(&call->failed) && gettid() == getpid()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        if (PyErr_CheckSignals() != 0)
            asz_py_keep_error(call);
        PyGILState_Release(state);
    }
    return atomic_load(&call->failed);
}

bool asz_py_can_call_back(asz_py_call *call) {
    return !atomic_load(&call->failed) && Py_IsInitialized();
}

void asz_py_end_callback(asz_py_call *call, PyObject *result, PyGILState_STATE state) {
    if (result == NULL)
        asz_py_keep_error(call);
    Py_XDECREF(result);
    PyGILState_Release(state);
}

static void tell(asz_py_call *call, const char *method, const char *text) {
    ASZ_PY_TELL(call, method, "N", PyUnicode_DecodeFSDefault(text));
}

void asz_py_tell_warning(void *call, const char *message) {
    tell(call, "warning", message);
}

void asz_py_tell_file(void *call, const char *path) {
    tell(call, "file", path);
}

static void tell_progress(void *user, int64_t done, int64_t total) {
    ASZ_PY_TELL(user, "progress", "LL", done, total);
}

void asz_py_begin(asz_py_call *call, PyObject *listener) {
    *call = (asz_py_call){.stopper = {wants_stop, call},
                          .listener = listener,
                          .observer = {tell_progress, asz_py_tell_warning, call}};
    call->outer = asz_thread_set_stopper(&call->stopper);
    call->thread = PyEval_SaveThread();
}

/* Such messages end in the system's own words, and Python picks the subclass of OSError by their number. */
static int errno_of(const char *message) {
    const char *colon = strrchr(message, ':');
    for (int number = 1; colon != NULL && colon[1] == ' ' && number <= LAST_ERRNO; number++)
        if (strcmp(colon + 2, strerror(number)) == 0)
            return number;
    return 0;
}

static PyObject *exception_for(asz_status status) {
    switch (status) {
    case ASZ_BAD_ARGUMENT:
    case ASZ_BAD_INPUT:
        return PyExc_ValueError;
    case ASZ_IO_ERROR:
        return PyExc_OSError;
    case ASZ_NO_MEMORY:
        return PyExc_MemoryError;
    default:
        return PyExc_RuntimeError;
    }
}

static void raise_status(asz_status status) {
    const int number = status == ASZ_IO_ERROR ? errno_of(asz_error_message()) : 0;
    PyObject *message = PyUnicode_DecodeFSDefault(asz_error_message());
    PyObject *arguments = number != 0 ? Py_BuildValue("(iN)", number, message) : message;
    if (arguments != NULL)
        PyErr_SetObject(exception_for(status), arguments);
    Py_XDECREF(arguments);
}

bool asz_py_end(asz_py_call *call, asz_status status) {
    asz_thread_set_stopper(call->outer);
    PyEval_RestoreThread(call->thread);
    if (atomic_load(&call->failed)) {
        PyErr_Restore(call->error_type, call->error, call->traceback);
        return false;
    }
    if (status != ASZ_OK)
        raise_status(status);
    return status == ASZ_OK;
}
