#include "binding.h"

#include "anysize/fft.h"

/* The arguments of `transform`, which is called too often to parse a format. */
enum { CONTEXT, KIND, NORM, ENGINE, AXES, INPUT, OUTPUT, STREAM, ALLOCATE, LOAD, STORE, ARGUMENT_COUNT };

typedef struct {
    asz_context *context;
    asz_fft_options options;
    asz_fft_call call;
    int axes[ASZ_PY_MOST_DIMENSIONS];
    asz_fft_step load, store;
    asz_py_array input, output;
} transformation;

/* From None, or from a tuple of the text, the members and their packed values. */
static bool take_step(PyObject *given, asz_fft_step *step, const asz_fft_step **option, const void **args) {
    if (given == Py_None)
        return true;
    Py_ssize_t bytes = 0;
    *step = (asz_fft_step){0};
    if (!PyArg_ParseTuple(given, "szy#", &step->text, &step->members, args, &bytes))
        return false;
    step->args_bytes = (size_t)bytes;
    *option = step;
    return true;
}

/* A framework may have made the result otherwise than it was asked to. */
static bool sides_match(const transformation *self) {
    const asz_fft_kind kind = self->options.kind;
    const int input_bytes = self->input.item_bytes * (kind == ASZ_RFFT || kind == ASZ_IHFFT ? 2 : 1);
    const int output_bytes = self->output.item_bytes * (kind == ASZ_IRFFT || kind == ASZ_HFFT ? 2 : 1);
    if (input_bytes == output_bytes && self->input.on_device == self->output.on_device &&
        !self->output.read_only)
        return true;
    PyErr_SetString(PyExc_BufferError,
                    "the array's framework made no writable result of its precision and device");
    return false;
}

static bool take_options(PyObject *const *arguments, transformation *self) {
    const asz_fft_kind kind = (asz_fft_kind)PyLong_AsLong(arguments[KIND]);
    const bool real_output = kind == ASZ_IRFFT || kind == ASZ_HFFT;
    self->options = (asz_fft_options){
        .rank = self->input.rank,
        .shape = real_output ? self->output.shape : self->input.shape,
        .axis_count = (int)PyTuple_Size(arguments[AXES]),
        .axes = self->axes,
        .input_strides = self->input.strides,
        .output_strides = self->output.strides,
        .kind = kind,
        .norm = (asz_fft_norm)PyLong_AsLong(arguments[NORM]),
        .double_precision = (real_output ? self->input : self->output).item_bytes == sizeof(asz_complex128),
        .in_place = arguments[INPUT] == arguments[OUTPUT],
        .on_device = self->input.on_device,
        .engine = (asz_fft_engine)PyLong_AsLong(arguments[ENGINE])};
    for (int i = 0; i < self->options.axis_count && i < ASZ_PY_MOST_DIMENSIONS; i++)
        self->axes[i] = (int)PyLong_AsLong(PyTuple_GetItem(arguments[AXES], i));
    self->call = (asz_fft_call){.stream = PyLong_AsVoidPtr(arguments[STREAM])};
    return PyErr_Occurred() == NULL && sides_match(self) &&
           asz_py_context(arguments[CONTEXT], &self->context) &&
           take_step(arguments[LOAD], &self->load, &self->options.load, &self->call.load_args) &&
           take_step(arguments[STORE], &self->store, &self->options.store, &self->call.store_args);
}

/* `allocate` gives an address, or 0 if it has no room, and keeps the memory while the stream needs it. */
static asz_status find_scratch(asz_py_call *call, PyObject *allocate, int64_t bytes, asz_fft_call *run) {
    if (!asz_py_can_call_back(call))
        return ASZ_OK;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *given = PyObject_CallFunction(allocate, "L", bytes + ASZ_SCRATCH_ALIGNMENT - 1);
    const asz_status status = given != NULL ? ASZ_OK : ASZ_INTERRUPTED;
    const uintptr_t address = given != NULL ? (uintptr_t)PyLong_AsVoidPtr(given) : 0;
    if (given == NULL)
        asz_py_keep_error(call);
    Py_XDECREF(given);
    PyGILState_Release(state);
    if (address != 0) {
        run->scratch = (void *)(address + -address % ASZ_SCRATCH_ALIGNMENT);
        run->scratch_bytes = bytes;
    }
    return status;
}

static asz_status run_with_own_scratch(transformation *self) {
    return asz_fft(self->context, &self->options, self->input.data, self->output.data, &self->call);
}

/* Where the caller's pool has no room, the library looks for a plan that needs less. */
static asz_status run_with_callers_scratch(transformation *self, asz_py_call *call, PyObject *allocate) {
    asz_fft_plan *plan = NULL;
    asz_status status = asz_fft_open(self->context, &self->options, &plan);
    const int64_t bytes = status == ASZ_OK ? asz_fft_scratch_bytes(plan) : 0;
    if (bytes > 0)
        status = find_scratch(call, allocate, bytes, &self->call);
    const bool has_scratch = self->call.scratch_bytes == bytes;
    if (status == ASZ_OK && has_scratch)
        status = asz_fft_run(plan, self->input.data, self->output.data, &self->call);
    asz_fft_close(plan);
    return status == ASZ_OK && !has_scratch ? run_with_own_scratch(self) : status;
}

static bool run(transformation *self, PyObject *allocate) {
    asz_py_call call;
    asz_py_begin(&call, NULL);
    return asz_py_end(&call, allocate == Py_None ? run_with_own_scratch(self)
                                                 : run_with_callers_scratch(self, &call, allocate));
}

static PyObject *transform(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    if (count != ARGUMENT_COUNT)
        return PyErr_Format(PyExc_TypeError, "transform takes %d arguments", ARGUMENT_COUNT);
    transformation self;
    if (!asz_py_array_open(arguments[INPUT], &self.input))
        return NULL;
    const bool done = asz_py_array_open(arguments[OUTPUT], &self.output) && take_options(arguments, &self) &&
                      run(&self, arguments[ALLOCATE]);
    asz_py_array_close(&self.output);
    asz_py_array_close(&self.input);
    return done ? Py_NewRef(Py_None) : NULL;
}

static PyObject *cache_stats(PyObject *Py_UNUSED(module), PyObject *capsule) {
    asz_context *context = NULL;
    if (!asz_py_context(capsule, &context))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const asz_fft_cache_stats stats = asz_fft_cache_stats_of(context);
    PyEval_RestoreThread(thread);
    return Py_BuildValue("LLLLLLL", stats.plans, stats.bytes, stats.hits, stats.misses, stats.evictions,
                         stats.most_plans, stats.most_bytes);
}

static PyObject *cache_limit(PyObject *Py_UNUSED(module), PyObject *arguments) {
    asz_context *context = NULL;
    long long plans = 0, bytes = 0;
    if (!PyArg_ParseTuple(arguments, "O&LL", asz_py_context, &context, &plans, &bytes))
        return NULL;
    asz_py_call call;
    asz_py_begin(&call, NULL);
    return asz_py_end(&call, asz_fft_cache_limit(context, plans, bytes)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *cache_clear(PyObject *Py_UNUSED(module), PyObject *capsule) {
    asz_context *context = NULL;
    if (!asz_py_context(capsule, &context))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    asz_fft_cache_clear(context);
    PyEval_RestoreThread(thread);
    return Py_NewRef(Py_None);
}

PyMethodDef asz_py_fft_functions[] = {
    {"transform", (PyCFunction)(void (*)(void))transform, METH_FASTCALL},
    {"cache_stats", cache_stats, METH_O},
    {"cache_limit", cache_limit, METH_VARARGS},
    {"cache_clear", cache_clear, METH_O},
    {0},
};
