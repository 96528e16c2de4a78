"""Writes SIGPROC and FBH5 files as other programs do, without the library's help."""

import struct
from pathlib import Path

import numpy as np

KEYS = {
    "telescope_id": 6,
    "machine_id": 10,
    "data_type": 1,
    "source_name": "Voyager1",
    "src_raj": 171003.984,
    "src_dej": -1058.8,
    "tstart": 60000.25,
    "tsamp": 0.5,
    "fch1": 1400.0,
    "foff": 0.001,
}


def string(text):
    data = text if isinstance(text, bytes) else text.encode()
    return struct.pack("<i", len(data)) + data


def entry(key, value):
    if key == "signed":
        return string(key) + struct.pack("b", value)
    if isinstance(value, (str, bytes)):
        return string(key) + string(value)
    return string(key) + struct.pack("<d" if isinstance(value, float) else "<i", value)


def header(extra=b"", **keys):
    """A key whose value is None is left out."""
    entries = [entry(key, value) for key, value in (KEYS | keys).items() if value is not None]
    return string("HEADER_START") + b"".join(entries) + extra + string("HEADER_END")


def as_planes(values):
    return values.reshape(len(values), -1, values.shape[-1])


def fil(values, **keys):
    """`values` are [row, channel] or [row, plane, channel], and floats are written with 32 bits."""
    values = as_planes(values.astype("<f4") if values.dtype.kind == "f" else values)
    shape = {"nbits": 8 * values.itemsize, "nifs": values.shape[1], "nchans": values.shape[2]}
    return header(**shape | keys) + values.tobytes()


def save_fil(path, values, **keys):
    Path(path).write_bytes(fil(values, **keys))


def save_sparse(path, rows, channels, tones, **keys):
    """Zeros that take no room on the disk, but for the values of `tones` at their (row, channel)."""
    start = header(nbits=32, nifs=1, nchans=channels, **keys)
    with Path(path).open("wb") as file:
        file.write(start)
        file.truncate(len(start) + 4 * rows * channels)
        for (row, channel), value in tones.items():
            file.seek(len(start) + 4 * (row * channels + channel))
            file.write(struct.pack("<f", value))


def save_h5(path, values, chunks, **keys):
    import h5py

    values = as_planes(values.astype("<f4"))
    with h5py.File(path, "w") as file:
        file.attrs.update(CLASS=np.bytes_("FILTERBANK"), VERSION=np.bytes_("1.0"))
        data = file.create_dataset("data", data=values, chunks=chunks)
        shape = {"nbits": 32, "nifs": values.shape[1], "nchans": values.shape[2]}
        data.attrs.update(KEYS | {"src_raj": 17.5, "src_dej": -0.25} | shape | keys)
