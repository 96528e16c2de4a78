/* The imager. Arrays come as addresses, whose sizes anysize.image has checked and whose owners it keeps. */
#include "binding.h"

#include "anysize/image.h"

static const char capsule_name[] = "anysize.imager";

typedef enum { DIRTY, PREDICT, GRID, GRID_TO_IMAGE, IMAGE_TO_GRID, DEGRID } imager_step;

/* Converters for "O&". */

static int take_imager(PyObject *capsule, void *imager) {
    *(asz_imager **)imager = PyCapsule_GetPointer(capsule, capsule_name);
    return *(asz_imager **)imager != NULL;
}

static int take_bool(PyObject *given, void *value) {
    const int truth = PyObject_IsTrue(given);
    *(bool *)value = truth > 0;
    return truth >= 0;
}

static int take_samples(PyObject *given, void *result) {
    asz_samples *samples = result;
    return PyArg_ParseTuple(given, "O&O&O&O&O&O&", asz_py_address, &samples->values, asz_py_address,
                            &samples->weights, asz_py_address, &samples->flags, take_bool,
                            &samples->weights_per_correlation, take_bool, &samples->flags_per_correlation,
                            take_bool, &samples->on_device);
}

static int take_rows(PyObject *given, void *result) {
    asz_imager_options *options = result;
    return PyArg_ParseTuple(given, "LLO&O&O&iO&O&", &options->rows, &options->channels, asz_py_address,
                            &options->uvw, asz_py_address, &options->frequencies, asz_py_address,
                            &options->mask, &options->correlations, take_bool, &options->circular, take_bool,
                            &options->double_precision);
}

static int take_field(PyObject *given, void *result) {
    asz_imager_options *options = result;
    return PyArg_ParseTuple(given, "LLdddddI", &options->width, &options->height, &options->cell_x,
                            &options->cell_y, &options->centre_l, &options->centre_m, &options->accuracy,
                            &options->stokes);
}

static int take_stations(PyObject *given, void *result) {
    asz_imager_options *options = result;
    return PyArg_ParseTuple(given, "O&iO&id", asz_py_address, &options->stations, &options->station_count,
                            asz_py_address, &options->slots, &options->slot_count, &options->aterm_cycles);
}

static int take_switches(PyObject *given, void *result) {
    asz_imager_options *options = result;
    return PyArg_ParseTuple(given, "O&O&O&O&O&O&O&O&", take_bool, &options->ignore_w, take_bool,
                            &options->divide_by_n, take_bool, &options->drop_off_grid, take_bool,
                            &options->skip_non_finite, take_bool, &options->flip_u, take_bool,
                            &options->flip_v, take_bool, &options->flip_w, take_bool, &options->transposed);
}

/* The capsule keeps its context's capsule alive. Like that one, it stays open at exit. */
static void close_imager(PyObject *capsule) {
    if (!Py_IsInitialized())
        return;
    asz_imager *imager = PyCapsule_GetPointer(capsule, capsule_name);
    PyThreadState *thread = PyEval_SaveThread();
    asz_imager_close(imager);
    PyEval_RestoreThread(thread);
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

/* Unless it may choose, it takes the context's GPU if there is one, however small the job is. */
static asz_status open_on_device(asz_context *context, asz_imager_options options, bool may_choose,
                                 asz_imager **imager) {
    options.device = ASZ_DEVICE_GPU;
    const asz_status status = may_choose ? ASZ_NO_DEVICE : asz_imager_open(context, &options, imager);
    options.device = ASZ_DEVICE_AUTO;
    return status == ASZ_NO_DEVICE ? asz_imager_open(context, &options, imager) : status;
}

static PyObject *open_imager(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *owner = NULL;
    asz_context *context = NULL;
    asz_imager_options options = {0};
    int may_choose = 0;
    if (!PyArg_ParseTuple(arguments, "OO&O&O&O&p", &owner, take_rows, &options, take_field, &options,
                          take_stations, &options, take_switches, &options, &may_choose) ||
        !asz_py_context(owner, &context))
        return NULL;
    asz_imager *imager = NULL;
    asz_py_call call;
    asz_py_begin(&call, NULL);
    const bool opened = asz_py_end(&call, open_on_device(context, options, may_choose, &imager));
    PyObject *capsule = opened ? PyCapsule_New(imager, capsule_name, close_imager) : NULL;
    if (capsule != NULL)
        PyCapsule_SetContext(capsule, Py_NewRef(owner));
    else
        asz_imager_close(imager);
    return capsule;
}

static PyObject *summarise_imager(PyObject *Py_UNUSED(module), PyObject *capsule) {
    asz_imager *imager = NULL;
    if (!take_imager(capsule, &imager))
        return NULL;
    const asz_imager_summary summary = asz_imager_summary_of(imager);
    return Py_BuildValue("LLLLLiiLLLLLsN", summary.gridded, summary.masked, summary.non_finite,
                         summary.dropped_off_grid, summary.aliased, summary.planes, summary.nodes,
                         summary.subgrids, summary.layers, summary.grid_width, summary.grid_height,
                         summary.grid_bytes, summary.device == ASZ_DEVICE_GPU ? "gpu" : "cpu",
                         PyBool_FromLong(summary.grid_on_device));
}

static PyObject *find_directions(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_imager *imager = NULL;
    void *l = NULL, *m = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", take_imager, &imager, asz_py_address, &l, asz_py_address, &m))
        return NULL;
    asz_imager_directions(imager, l, m);
    return Py_NewRef(Py_None);
}

static PyObject *set_aterms(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_imager *imager = NULL;
    void *terms = NULL, *stream = NULL;
    int on_device = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&pO&", take_imager, &imager, asz_py_address, &terms, &on_device,
                          asz_py_address, &stream))
        return NULL;
    asz_py_call call;
    asz_py_begin(&call, NULL);
    return asz_py_end(&call, asz_imager_set_aterms(imager, terms, on_device, stream)) ? Py_NewRef(Py_None)
                                                                                      : NULL;
}

static asz_status take_step(asz_imager *imager, imager_step step, const asz_samples *samples,
                            const asz_image *image, const asz_imager_call *how) {
    switch (step) {
    case DIRTY:
        return asz_imager_dirty(imager, samples, image, how);
    case PREDICT:
        return asz_imager_predict(imager, image, samples, how);
    case GRID:
        return asz_imager_grid(imager, samples, how);
    case GRID_TO_IMAGE:
        return asz_imager_grid_to_image(imager, image, how);
    case IMAGE_TO_GRID:
        return asz_imager_image_to_grid(imager, image, how);
    default:
        return asz_imager_degrid(imager, samples, how);
    }
}

static PyObject *run_imager(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_imager *imager = NULL;
    int step = 0;
    asz_samples samples = {0};
    asz_image image = {0};
    asz_imager_call how = {0};
    if (!PyArg_ParseTuple(arguments, "O&iO&(O&O&)dO&O&", take_imager, &imager, &step, take_samples, &samples,
                          asz_py_address, &image.pixels, take_bool, &image.on_device, &how.factor, take_bool,
                          &how.add, asz_py_address, &how.stream))
        return NULL;
    asz_py_call call;
    asz_py_begin(&call, NULL);
    return asz_py_end(&call, take_step(imager, (imager_step)step, &samples, &image, &how))
               ? Py_NewRef(Py_None)
               : NULL;
}

static PyObject *hold_samples(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_imager *imager = NULL;
    asz_samples samples = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&", take_imager, &imager, take_samples, &samples))
        return NULL;
    asz_py_call call;
    asz_py_begin(&call, NULL);
    if (!asz_py_end(&call, asz_imager_hold(imager, &samples)))
        return NULL;
    if (!samples.on_device)
        return Py_NewRef(Py_None);
    return Py_BuildValue("KKK", (unsigned long long)samples.values, (unsigned long long)samples.weights,
                         (unsigned long long)samples.flags);
}

PyMethodDef asz_py_image_functions[] = {
    {"open_imager", open_imager, METH_VARARGS},
    {"summarise_imager", summarise_imager, METH_O},
    {"find_directions", find_directions, METH_VARARGS},
    {"set_aterms", set_aterms, METH_VARARGS},
    {"run_imager", run_imager, METH_VARARGS},
    {"hold_samples", hold_samples, METH_VARARGS},
    {0},
};
