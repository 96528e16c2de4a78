/* The imaging job, from files to arrays and back. */
#include "synthesis_values.h"

#include <string.h>

static void tell_stage(void *user, const asz_synthesis_progress *now) {
    ASZ_PY_TELL(user, "stage", "idiLdd", now->stage, now->done, now->cycle, now->components, now->peak,
                now->flux);
}

/* With the GIL, which it gives up meanwhile. */
static bool copy_pixels(const asz_sky_image *image, PyObject *place) {
    asz_py_array to;
    if (!asz_py_array_open(place, &to))
        return false;
    PyThreadState *thread = PyEval_SaveThread();
    memcpy(to.data, image->pixels, (size_t)(image->width * image->height) * sizeof *image->pixels);
    PyEval_RestoreThread(thread);
    asz_py_array_close(&to);
    return true;
}

/* The listener gives an array for it, or None. */
static bool take_image(void *user, asz_image_kind kind, int channel, const asz_sky_image *image) {
    asz_py_call *call = user;
    if (!asz_py_can_call_back(call))
        return false;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *place =
        PyObject_CallMethod(call->listener, "place", "iiN", kind, channel, asz_py_from_sky_image(image));
    if (place != NULL && place != Py_None && !copy_pixels(image, place))
        Py_CLEAR(place);
    const bool taken = place != NULL;
    asz_py_end_callback(call, place, state);
    return taken;
}

static PyObject *run_job(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context *context = NULL;
    asz_synthesis_options options;
    int predicts = 0, keeps = 0;
    const char *out = NULL;
    PyObject *listener = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&pyOp", asz_py_context, &context, asz_py_synthesis_options, &options,
                          &predicts, &out, &listener, &keeps))
        return NULL;
    asz_py_call call;
    const asz_synthesis_observer observer = {tell_stage, asz_py_tell_warning, asz_py_tell_file,
                                             keeps ? take_image : NULL, &call};
    asz_synthesis_summary summary;
    asz_py_begin(&call, listener);
    const asz_status status =
        predicts ? asz_predict(context, &options, out[0] != '\0' ? out : NULL, &observer, &summary)
                 : asz_synthesise(context, &options, &observer, &summary);
    return asz_py_end(&call, status) ? asz_py_from_synthesis_summary(&summary) : NULL;
}

static PyObject *describe_visibilities(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context *context = NULL;
    asz_synthesis_options options;
    if (!PyArg_ParseTuple(arguments, "O&O&", asz_py_context, &context, asz_py_synthesis_options, &options))
        return NULL;
    asz_visibility_facts facts;
    asz_py_call call;
    asz_py_begin(&call, NULL);
    const asz_status status = asz_describe_visibilities(context, &options.selection, &facts);
    return asz_py_end(&call, status) ? asz_py_from_visibility_facts(&facts) : NULL;
}

static PyObject *address_of_text(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *text = NULL;
    return PyArg_ParseTuple(arguments, "y", &text) ? PyLong_FromVoidPtr((void *)text) : NULL;
}

PyMethodDef asz_py_synthesis_functions[] = {
    {"run_job", run_job, METH_VARARGS},
    {"describe_visibilities", describe_visibilities, METH_VARARGS},
    {"address_of_text", address_of_text, METH_VARARGS},
    {0},
};
