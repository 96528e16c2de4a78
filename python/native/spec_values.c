#include "spec_values.h"

static const char capsule_name[] = "anysize.recording";

/* Python packs these lists into bytes. */
_Static_assert(sizeof(asz_spec_product) == 32 && offsetof(asz_spec_product, window) == 24, "qqiii0q");
_Static_assert(sizeof(asz_spec_tone) == 24, "ddd");

int asz_py_spec_input(PyObject *tuple, void *input) {
    asz_spec_input *to = input;
    int descending = 0, floating = 0;
    *to = (asz_spec_input){0};
    if (!PyArg_ParseTuple(tuple, "LLLiipp", &to->antennas, &to->channels, &to->block_samples,
                          &to->polarisations, &to->bits, &floating, &descending))
        return 0;
    to->descending = descending;
    to->floating = floating;
    return 1;
}

int asz_py_spec_request(PyObject *tuple, void *request) {
    asz_spec_request *to = request;
    *to = (asz_spec_request){0};
    Py_ssize_t product_bytes = 0, weight_bytes = 0;
    int split = 0;
    if (!PyArg_ParseTuple(tuple, "y#LLLLy#p", &to->products, &product_bytes, &to->first_channel,
                          &to->channel_count, &to->first_antenna, &to->antenna_count, &to->weights,
                          &weight_bytes, &split))
        return 0;
    to->product_count = (int)((size_t)product_bytes / sizeof *to->products);
    to->weight_count = (int64_t)((size_t)weight_bytes / sizeof *to->weights);
    to->split = split;
    return 1;
}

int asz_py_spec_recording(PyObject *capsule, void *recording) {
    *(asz_spec_recording **)recording = PyCapsule_GetPointer(capsule, capsule_name);
    return *(asz_spec_recording **)recording != NULL;
}

static void close_recording(PyObject *capsule) {
    asz_spec_recording_close(PyCapsule_GetPointer(capsule, capsule_name));
}

PyObject *asz_py_from_recording(asz_spec_recording *recording) {
    return PyCapsule_New(recording, capsule_name, close_recording);
}

static PyObject *count_or_none(int64_t count) {
    return count == ASZ_SPEC_UNKNOWN ? Py_NewRef(Py_None) : PyLong_FromLongLong(count);
}

PyObject *asz_py_from_info(const asz_spec_info *info) {
    const asz_spec_input *input = &info->input;
    return Py_BuildValue("LLii NNNN dddddd NNN", input->antennas, input->channels, input->polarisations,
                         input->bits, count_or_none(info->files), count_or_none(info->blocks),
                         count_or_none(info->lost_blocks), count_or_none(info->samples), info->frequency,
                         info->bandwidth, info->sample_time, info->start_mjd, info->right_ascension,
                         info->declination, PyUnicode_DecodeFSDefault(info->source),
                         PyUnicode_DecodeFSDefault(info->telescope), PyUnicode_DecodeFSDefault(info->stem));
}

PyObject *asz_py_from_header(const asz_filterbank_header *header) {
    return Py_BuildValue("iLL dddd dddd iiii NN", header->planes, header->channels, header->length,
                         header->first_frequency, header->channel_width, header->start_mjd, header->row_time,
                         header->right_ascension, header->declination, header->azimuth, header->zenith_angle,
                         header->telescope, header->machine, header->beams, header->beam,
                         PyUnicode_DecodeFSDefault(header->source),
                         PyUnicode_DecodeFSDefault(header->raw_file));
}
