/* The Maxwell solver. Python sees to it that one call at a time uses a solver, and that arrays fit. */
#include "maxwell_values.h"

static const char capsule_name[] = "anysize.maxwell";

/* The solver keeps its observer, so the call that the observer speaks to has a fixed place. */
typedef struct {
    asz_maxwell *solver;
    asz_py_call call;
    PyObject *context, *listener;
} held_solver;

static void tell_step(void *user, const asz_maxwell_progress *progress) {
    ASZ_PY_TELL(user, "step", "(N)", asz_py_from_maxwell_progress(progress));
}

static PyObject *preview_maxwell(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context *context = NULL;
    asz_maxwell_input input;
    PyObject *listener = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O", asz_py_context, &context, asz_py_maxwell_input, &input,
                          &listener))
        return NULL;
    asz_py_call call;
    const asz_maxwell_observer observer = {NULL, asz_py_tell_warning, &call};
    asz_maxwell_facts facts;
    asz_py_begin(&call, listener);
    const asz_status status = asz_maxwell_preview(context, &input, &observer, &facts);
    return asz_py_end(&call, status) ? asz_py_from_maxwell_facts(&facts) : NULL;
}

static PyObject *run_maxwell(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context *context = NULL;
    asz_maxwell_input input;
    const char *folder = NULL;
    PyObject *listener = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&yO", asz_py_context, &context, asz_py_maxwell_input, &input,
                          &folder, &listener))
        return NULL;
    asz_py_call call;
    const asz_maxwell_observer observer = {tell_step, asz_py_tell_warning, &call};
    asz_maxwell_summary summary;
    asz_py_begin(&call, listener);
    const asz_status status = asz_maxwell_run(context, &input, folder, &observer, &summary);
    return asz_py_end(&call, status) ? asz_py_from_maxwell_summary(&summary) : NULL;
}

static void release(held_solver *held) {
    PyThreadState *thread = PyEval_SaveThread();
    atomic_store(&held->call.failed, true); /* nobody listens any more */
    asz_maxwell_close(held->solver);
    PyEval_RestoreThread(thread);
    Py_DECREF(held->listener);
    Py_DECREF(held->context);
    PyMem_Free(held);
}

static void close_solver(PyObject *capsule) {
    if (Py_IsInitialized())
        release(PyCapsule_GetPointer(capsule, capsule_name));
}

static PyObject *open_maxwell(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *owner = NULL, *listener = NULL;
    asz_context *context = NULL;
    asz_maxwell_input input;
    if (!PyArg_ParseTuple(arguments, "OO&O", &owner, asz_py_maxwell_input, &input, &listener) ||
        !asz_py_context(owner, &context))
        return NULL;
    held_solver *held = PyMem_Calloc(1, sizeof *held);
    if (held == NULL)
        return PyErr_NoMemory();
    held->context = Py_NewRef(owner);
    held->listener = Py_NewRef(listener);
    const asz_maxwell_observer observer = {NULL, asz_py_tell_warning, &held->call};
    asz_py_begin(&held->call, listener);
    const bool opened = asz_py_end(&held->call, asz_maxwell_open(context, &input, &observer, &held->solver));
    PyObject *capsule = opened ? PyCapsule_New(held, capsule_name, close_solver) : NULL;
    if (capsule == NULL)
        release(held);
    return capsule;
}

static int solver_of(PyObject *capsule, void *held) {
    *(held_solver **)held = PyCapsule_GetPointer(capsule, capsule_name);
    return *(held_solver **)held != NULL;
}

/* Gives up the GIL until `finish`. */
static asz_maxwell *begin(held_solver *held) {
    asz_py_begin(&held->call, held->listener);
    return held->solver;
}

static PyObject *finish(held_solver *held, asz_status status) {
    return asz_py_end(&held->call, status) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *describe_maxwell(PyObject *Py_UNUSED(module), PyObject *capsule) {
    held_solver *held = NULL;
    asz_maxwell_facts facts;
    if (!solver_of(capsule, &held) || !asz_py_end(&held->call, asz_maxwell_describe(begin(held), &facts)))
        return NULL;
    return asz_py_from_maxwell_facts(&facts);
}

static PyObject *maxwell_step(PyObject *Py_UNUSED(module), PyObject *capsule) {
    held_solver *held = NULL;
    return solver_of(capsule, &held) ? PyLong_FromLongLong(asz_maxwell_step(held->solver)) : NULL;
}

static PyObject *maxwell_probe(PyObject *Py_UNUSED(module), PyObject *arguments) {
    held_solver *held = NULL;
    long long index = 0;
    int64_t point[3];
    if (!PyArg_ParseTuple(arguments, "O&L", solver_of, &held, &index) ||
        !asz_py_end(&held->call, asz_maxwell_probe_point(begin(held), index, point)))
        return NULL;
    return Py_BuildValue("(LLL)", point[0], point[1], point[2]);
}

static PyObject *maxwell_monitor(PyObject *Py_UNUSED(module), PyObject *arguments) {
    held_solver *held = NULL;
    long long index = 0;
    asz_maxwell_monitor monitor;
    if (!PyArg_ParseTuple(arguments, "O&L", solver_of, &held, &index) ||
        !asz_py_end(&held->call, asz_maxwell_describe_monitor(begin(held), index, &monitor)))
        return NULL;
    return asz_py_from_maxwell_monitor(&monitor);
}

static PyObject *maxwell_components(PyObject *Py_UNUSED(module), PyObject *arguments) {
    int quantity = 0;
    return PyArg_ParseTuple(arguments, "i", &quantity) ? PyLong_FromLong(asz_maxwell_components(quantity))
                                                       : NULL;
}

static PyObject *advance_maxwell(PyObject *Py_UNUSED(module), PyObject *arguments) {
    held_solver *held = NULL;
    long long steps = 0;
    double *energies = NULL, *probes = NULL;
    if (!PyArg_ParseTuple(arguments, "O&LO&O&", solver_of, &held, &steps, asz_py_address, &energies,
                          asz_py_address, &probes))
        return NULL;
    return finish(held, asz_maxwell_advance(begin(held), steps, energies, probes));
}

static PyObject *read_maxwell(PyObject *Py_UNUSED(module), PyObject *arguments) {
    held_solver *held = NULL;
    int quantity = 0;
    asz_maxwell_box box;
    double *values = NULL;
    if (!PyArg_ParseTuple(arguments, "O&iO&O&", solver_of, &held, &quantity, asz_py_maxwell_box, &box,
                          asz_py_address, &values))
        return NULL;
    return finish(held, asz_maxwell_read(begin(held), quantity, &box, values));
}

static PyObject *write_maxwell(PyObject *Py_UNUSED(module), PyObject *arguments) {
    held_solver *held = NULL;
    asz_maxwell_box box;
    double *electric = NULL, *magnetic = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", solver_of, &held, asz_py_maxwell_box, &box, asz_py_address,
                          &electric, asz_py_address, &magnetic))
        return NULL;
    return finish(held, asz_maxwell_write(begin(held), &box, electric, magnetic));
}

static PyObject *maxwell_flux(PyObject *Py_UNUSED(module), PyObject *arguments) {
    held_solver *held = NULL;
    long long monitor = 0;
    double *flux = NULL, *incident = NULL;
    if (!PyArg_ParseTuple(arguments, "O&LO&O&", solver_of, &held, &monitor, asz_py_address, &flux,
                          asz_py_address, &incident))
        return NULL;
    return finish(held, asz_maxwell_flux(begin(held), monitor, flux, incident));
}

static PyObject *maxwell_transform(PyObject *Py_UNUSED(module), PyObject *arguments) {
    held_solver *held = NULL;
    long long monitor = 0, frequency = 0;
    double *fields = NULL;
    if (!PyArg_ParseTuple(arguments, "O&LLO&", solver_of, &held, &monitor, &frequency, asz_py_address,
                          &fields))
        return NULL;
    return finish(held, asz_maxwell_transform(begin(held), monitor, frequency, fields));
}

static PyObject *with_path(PyObject *arguments, asz_status (*use)(asz_maxwell *, const char *)) {
    held_solver *held = NULL;
    const char *path = NULL;
    return PyArg_ParseTuple(arguments, "O&y", solver_of, &held, &path) ? finish(held, use(begin(held), path))
                                                                       : NULL;
}

static PyObject *save_maxwell(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return with_path(arguments, asz_maxwell_save);
}

static PyObject *load_maxwell(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return with_path(arguments, asz_maxwell_load);
}

PyMethodDef asz_py_maxwell_functions[] = {
    {"preview_maxwell", preview_maxwell, METH_VARARGS},
    {"run_maxwell", run_maxwell, METH_VARARGS},
    {"open_maxwell", open_maxwell, METH_VARARGS},
    {"describe_maxwell", describe_maxwell, METH_O},
    {"maxwell_step", maxwell_step, METH_O},
    {"maxwell_probe", maxwell_probe, METH_VARARGS},
    {"maxwell_monitor", maxwell_monitor, METH_VARARGS},
    {"maxwell_components", maxwell_components, METH_VARARGS},
    {"advance_maxwell", advance_maxwell, METH_VARARGS},
    {"read_maxwell", read_maxwell, METH_VARARGS},
    {"write_maxwell", write_maxwell, METH_VARARGS},
    {"maxwell_flux", maxwell_flux, METH_VARARGS},
    {"maxwell_transform", maxwell_transform, METH_VARARGS},
    {"save_maxwell", save_maxwell, METH_VARARGS},
    {"load_maxwell", load_maxwell, METH_VARARGS},
    {0},
};
