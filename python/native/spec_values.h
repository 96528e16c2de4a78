/* The spectrometer's structs, to and from tuples in the order of their fields. */
#ifndef ASZ_PY_SPEC_VALUES_H
#define ASZ_PY_SPEC_VALUES_H

#include "binding.h"

#include "anysize/spec.h"

/* Converters for "O&". What they give lives as long as the object. */
int asz_py_spec_input(PyObject *tuple, void *input);
int asz_py_spec_request(PyObject *tuple, void *request);
int asz_py_spec_recording(PyObject *capsule, void *recording);

PyObject *asz_py_from_recording(asz_spec_recording *recording);
PyObject *asz_py_from_info(const asz_spec_info *info);
PyObject *asz_py_from_header(const asz_filterbank_header *header);

#endif
