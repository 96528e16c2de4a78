#include "binding.h"

#include "anysize/kernel.h"
#include "anysize/ranks.h"

static const char capsule_name[] = "anysize.context";

int asz_py_context(PyObject *capsule, void *context) {
    *(asz_context **)context = PyCapsule_GetPointer(capsule, capsule_name);
    return *(asz_context **)context != NULL;
}

/* At exit the contexts stay open, since closing one may wait for the device. */
static void close_context(PyObject *capsule) {
    if (!Py_IsInitialized())
        return;
    asz_context *context = PyCapsule_GetPointer(capsule, capsule_name);
    asz_ranks *ranks = PyCapsule_GetContext(capsule);
    PyThreadState *thread = PyEval_SaveThread();
    asz_context_close(context);
    asz_ranks_close(ranks);
    PyEval_RestoreThread(thread);
}

static PyObject *open_context(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context_options options = {0};
    void *communicator = NULL;
    int keeps_gpu_index = 0;
    if (!PyArg_ParseTuple(arguments, "iiiL|O&p", &options.device, &options.gpu_index, &options.threads,
                          &options.memory, asz_py_address, &communicator, &keeps_gpu_index))
        return NULL;
    options.keeps_gpu_index = keeps_gpu_index;
    asz_context *context = NULL;
    asz_py_call call;
    asz_py_begin(&call, NULL);
    asz_status status = communicator != NULL ? asz_ranks_open(communicator, &options.ranks) : ASZ_OK;
    if (status == ASZ_OK)
        status = asz_context_open(&options, &context);
    PyObject *capsule =
        asz_py_end(&call, status) ? PyCapsule_New(context, capsule_name, close_context) : NULL;
    if (capsule != NULL) {
        (void)PyCapsule_SetContext(capsule, options.ranks);
        return capsule;
    }
    asz_context_close(context);
    asz_ranks_close(options.ranks);
    return NULL;
}

static PyObject *wait_for_stream(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context *context = NULL;
    unsigned long long stream = 0;
    if (!PyArg_ParseTuple(arguments, "O&K", asz_py_context, &context, &stream))
        return NULL;
    asz_py_call call;
    asz_py_begin(&call, NULL);
    return asz_py_end(&call, asz_wait(context, (void *)stream)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *copy_to_host(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context *context = NULL;
    void *to = NULL, *from = NULL;
    long long bytes = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&L", asz_py_context, &context, asz_py_address, &to, asz_py_address,
                          &from, &bytes))
        return NULL;
    asz_py_call call;
    asz_py_begin(&call, NULL);
    const asz_status status = asz_copy_to_host(context, NULL, to, from, bytes);
    return asz_py_end(&call, status == ASZ_OK ? asz_wait(context, NULL) : status) ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef asz_py_context_functions[] = {
    {"open_context", open_context, METH_VARARGS},
    {"wait_for_stream", wait_for_stream, METH_VARARGS},
    {"copy_to_host", copy_to_host, METH_VARARGS},
    {0},
};
