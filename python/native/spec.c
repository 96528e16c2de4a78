/* Reducing recordings and blocks to arrays. */
#include "spec_values.h"

#include <string.h>

static PyObject *open_recording(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *name = NULL;
    asz_spec_open_options options = {0};
    PyObject *listener = NULL;
    if (!PyArg_ParseTuple(arguments, "yddidiO", &name, &options.start, &options.duration,
                          &options.polarisations, &options.follow, &options.reading, &listener))
        return NULL;
    asz_spec_recording *recording = NULL;
    asz_py_call call;
    asz_py_begin(&call, listener);
    if (!asz_py_end(&call, asz_spec_recording_open_with(name, &options, &call.observer, &recording))) {
        asz_spec_recording_close(recording);
        return NULL;
    }
    return Py_BuildValue("NN", asz_py_from_recording(recording),
                         asz_py_from_info(asz_spec_recording_info(recording)));
}

static PyObject *describe(const asz_spec_info *info, const asz_spec_request *request, int product) {
    asz_filterbank_header header;
    int64_t rows = 0;
    asz_py_call call;
    asz_py_begin(&call, NULL);
    if (!asz_py_end(&call, asz_spec_describe(info, request, product, &header, &rows)))
        return NULL;
    return Py_BuildValue("NL", asz_py_from_header(&header), rows);
}

static PyObject *describe_recording(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_spec_recording *recording = NULL;
    asz_spec_request request;
    int product = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&i", asz_py_spec_recording, &recording, asz_py_spec_request,
                          &request, &product))
        return NULL;
    return describe(asz_spec_recording_info(recording), &request, product);
}

static PyObject *describe_blocks(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_spec_info info = {.stem = "the voltages",
                          .first_file = "",
                          .source = "",
                          .telescope = "",
                          .beam = -1,
                          .reference_beam = -1};
    asz_spec_request request;
    int product = 0;
    if (!PyArg_ParseTuple(arguments, "O&L(dddd)O&i", asz_py_spec_input, &info.input, &info.samples,
                          &info.frequency, &info.bandwidth, &info.sample_time, &info.start_mjd,
                          asz_py_spec_request, &request, &product))
        return NULL;
    return describe(&info, &request, product);
}

/* `to` is [row][plane][coarse channel][bin], from the first of these rows on. */
static void copy_rows(const asz_spec_rows *rows, const asz_py_array *to) {
    const int64_t length = to->shape[3], run = rows->channel_count * length;
    const float *from = rows->values;
    for (int64_t row = 0; row < rows->row_count; row++)
        for (int plane = 0; plane < rows->planes; plane++, from += run)
            memcpy((float *)to->data + row * to->strides[0] + plane * to->strides[1] +
                       rows->first_channel * length,
                   from, (size_t)run * sizeof *from);
}

static asz_status take_rows(void *user, const asz_spec_rows *rows) {
    asz_py_call *call = user;
    if (!asz_py_can_call_back(call))
        return ASZ_INTERRUPTED;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *place = PyObject_CallMethod(call->listener, "place", "iLLL", rows->product, rows->antenna,
                                          rows->first_row, rows->row_count);
    asz_py_array to;
    const bool placed = place != NULL && asz_py_array_open(place, &to);
    if (placed) {
        PyThreadState *thread = PyEval_SaveThread();
        copy_rows(rows, &to);
        PyEval_RestoreThread(thread);
        asz_py_array_close(&to);
    } else
        asz_py_keep_error(call);
    Py_XDECREF(place);
    PyGILState_Release(state);
    return placed ? ASZ_OK : ASZ_INTERRUPTED;
}

static PyObject *reduce_recording(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context *context = NULL;
    asz_spec_recording *recording = NULL;
    asz_spec_request request;
    PyObject *listener = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O", asz_py_context, &context, asz_py_spec_recording, &recording,
                          asz_py_spec_request, &request, &listener))
        return NULL;
    asz_py_call call;
    asz_py_begin(&call, listener);
    const asz_status status =
        asz_spec_reduce(context, recording, &request, (asz_spec_sink){take_rows, &call}, &call.observer);
    return asz_py_end(&call, status) ? Py_NewRef(Py_None) : NULL;
}

/* With the GIL, which it gives up meanwhile. False at the end of the blocks, and after any failure. */
static bool push_next(asz_spec_stream *stream, PyObject *blocks, asz_status *status) {
    PyObject *block = PyIter_Next(blocks);
    Py_buffer buffer = {0};
    const bool has_block =
        block == Py_None || (block != NULL && PyObject_GetBuffer(block, &buffer, PyBUF_SIMPLE) == 0);
    if (has_block) {
        PyThreadState *thread = PyEval_SaveThread();
        *status = asz_spec_stream_push(stream, buffer.buf);
        PyEval_RestoreThread(thread);
        PyBuffer_Release(&buffer);
    }
    Py_XDECREF(block);
    return has_block && *status == ASZ_OK;
}

static asz_status push_all(asz_py_call *call, asz_spec_stream *stream, PyObject *blocks) {
    if (!asz_py_can_call_back(call))
        return ASZ_INTERRUPTED;
    asz_status status = ASZ_OK;
    const PyGILState_STATE state = PyGILState_Ensure();
    while (push_next(stream, blocks, &status))
        continue;
    if (PyErr_Occurred() != NULL) {
        asz_py_keep_error(call);
        status = ASZ_INTERRUPTED;
    }
    PyGILState_Release(state);
    return status == ASZ_OK ? asz_spec_stream_flush(stream) : status;
}

static PyObject *reduce_blocks(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context *context = NULL;
    asz_spec_input input;
    asz_spec_request request;
    PyObject *blocks = NULL, *listener = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&OO&LO", asz_py_context, &context, asz_py_spec_input, &input,
                          &blocks, asz_py_spec_request, &request, &request.expected_samples, &listener))
        return NULL;
    asz_spec_stream *stream = NULL;
    asz_py_call call;
    asz_py_begin(&call, listener);
    asz_status status =
        asz_spec_stream_open(context, &input, &request, (asz_spec_sink){take_rows, &call}, &stream);
    if (status == ASZ_OK)
        status = push_all(&call, stream, blocks);
    asz_spec_stream_close(stream);
    return asz_py_end(&call, status) ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef asz_py_spec_functions[] = {
    {"open_recording", open_recording, METH_VARARGS},
    {"describe_recording", describe_recording, METH_VARARGS},
    {"describe_blocks", describe_blocks, METH_VARARGS},
    {"reduce_recording", reduce_recording, METH_VARARGS},
    {"reduce_blocks", reduce_blocks, METH_VARARGS},
    {0},
};
