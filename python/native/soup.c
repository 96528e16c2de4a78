/* Searches of soups. */
#include "haul.h"

#include <stdlib.h>

#include "anysize/soup.h"

static void tell_progress(void *user, const asz_soup_progress *progress) {
    ASZ_PY_TELL(user, "searched", "yLLLd", progress->seed, progress->haul, progress->done, progress->soups,
                progress->rate);
}

static void tell_find(void *user, const char *code, asz_soup_id soup) {
    ASZ_PY_TELL(user, "found", "syL", code, soup.seed, soup.number);
}

static bool tell_haul(void *call, const char *path, const asz_haul *haul) {
    (void)haul;
    asz_py_tell_file(call, path);
    return asz_py_can_call_back(call);
}

/* Gives up the GIL. */
static asz_soup_observer begin(asz_py_call *call, PyObject *listener) {
    asz_py_begin(call, listener);
    return (asz_soup_observer){NULL, tell_progress, tell_find, asz_py_tell_warning, tell_haul, call};
}

/* A converter for "O&", from bytes or None. */
static int optional_text(PyObject *bytes, void *text) {
    *(const char **)text = NULL;
    return bytes == Py_None || PyArg_Parse(bytes, "y", text);
}

static int search_of(PyObject *fields, void *into) {
    asz_soup_search *search = into;
    return PyArg_ParseTuple(fields, "zzO&LLL", &search->rule, &search->symmetry, optional_text, &search->seed,
                            &search->soups, &search->first, &search->batch);
}

static PyObject *census_soups(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context *context = NULL;
    asz_soup_search search;
    PyObject *listener = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O", asz_py_context, &context, search_of, &search, &listener))
        return NULL;
    asz_py_call call;
    asz_haul *haul = NULL;
    const asz_soup_observer observer = begin(&call, listener);
    const asz_status status = asz_soup_census(context, &search, &observer, &haul);
    return asz_py_end_with_haul(&call, status, haul);
}

static PyObject *census_patterns(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context *context = NULL;
    asz_soup_search search;
    PyObject *names = NULL, *listener = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O!O&O", asz_py_context, &context, &PyTuple_Type, &names, search_of,
                          &search, &listener))
        return NULL;
    const char **paths = asz_py_paths(names);
    if (paths == NULL)
        return NULL;
    const Py_ssize_t count = PyTuple_Size(names);
    asz_py_call call;
    asz_haul *haul = NULL;
    const asz_soup_observer observer = begin(&call, listener);
    const asz_status status = asz_soup_census_patterns(context, paths, count, &search, &observer, &haul);
    PyObject *result = asz_py_end_with_haul(&call, status, haul);
    PyMem_Free((void *)paths);
    return result;
}

static PyObject *run_soups(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context *context = NULL;
    asz_soup_search search;
    asz_soup_job job;
    PyObject *listener = NULL;
    int resumes = 0, hands_over = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&(yO&Ldpp)O", asz_py_context, &context, search_of, &search,
                          &job.output, optional_text, &job.state, &job.hauls, &job.save_seconds, &resumes,
                          &hands_over, &listener))
        return NULL;
    job.resume = resumes;
    job.hands_over = hands_over;
    asz_py_call call;
    const asz_soup_observer observer = begin(&call, listener);
    return asz_py_end(&call, asz_soup_run(context, &search, &job, &observer, NULL)) ? Py_NewRef(Py_None)
                                                                                    : NULL;
}

static PyObject *soup_rle(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_soup_search search;
    long long number = 0;
    if (!PyArg_ParseTuple(arguments, "O&L", search_of, &search, &number))
        return NULL;
    asz_py_call call;
    char *text = NULL;
    asz_py_begin(&call, NULL);
    const asz_status status = asz_soup_rle(&search, number, &text);
    PyObject *result = asz_py_end(&call, status) ? PyUnicode_DecodeFSDefault(text) : NULL;
    free(text);
    return result;
}

PyMethodDef asz_py_soup_functions[] = {
    {"census_soups", census_soups, METH_VARARGS},
    {"census_patterns", census_patterns, METH_VARARGS},
    {"run_soups", run_soups, METH_VARARGS},
    {"soup_rle", soup_rle, METH_VARARGS},
    {0},
};
