"""Reads SIGPROC files, and works out in float64 what they should hold."""

import io
from pathlib import Path

import numpy as np

TYPES = {
    "machine_id": "<i4",
    "telescope_id": "<i4",
    "src_raj": "<f8",
    "src_dej": "<f8",
    "az_start": "<f8",
    "za_start": "<f8",
    "data_type": "<i4",
    "fch1": "<f8",
    "foff": "<f8",
    "nchans": "<i4",
    "nbeams": "<i4",
    "ibeam": "<i4",
    "nbits": "<i4",
    "tstart": "<f8",
    "tsamp": "<f8",
    "nifs": "<i4",
    "source_name": str,
    "rawdatafile": str,
}

# Each plane is v^H M v for the vector v = (X, Y).
PLANES = {
    1: [np.eye(2)],
    4: [[[1, 0], [0, 0]], [[0, 0], [0, 1]], [[0, 0.5], [0.5, 0]], [[0, 0.5j], [-0.5j, 0]]],
    -4: [np.eye(2), [[1, 0], [0, -1]], [[0, 1], [1, 0]], [[0, 1j], [-1j, 0]]],
}


def take(stream, kind):
    if kind is str:
        return stream.read(take(stream, "<i4")).decode(errors="surrogateescape")
    return np.frombuffer(stream.read(np.dtype(kind).itemsize), kind).item()


def read(path):
    """Returns the header, and the values as [row, plane, channel]. The keys must be rawspec's, in order."""
    stream, header = io.BytesIO(Path(path).read_bytes()), {}
    assert take(stream, str) == "HEADER_START"
    for key, kind in TYPES.items():
        assert take(stream, str) == key
        header[key] = take(stream, kind)
    assert take(stream, str) == "HEADER_END"
    return header, np.frombuffer(stream.read(), "<f4").reshape(-1, header["nifs"], header["nchans"])


def frequencies(header):
    return header["fch1"] + header["foff"] * np.arange(header["nchans"])


def spectra(voltages, length, summed, mode=1, descending=False):
    """Takes [channel, time, polarisation], and returns [row, plane, channel]."""
    channels, time, polarisations = voltages.shape
    rows = time // (length * summed)
    frames = voltages[:, : rows * summed * length].reshape(channels, rows, summed, length, polarisations)
    bins = np.roll(np.fft.fft(frames, axis=3), length // 2, axis=3)
    matrices = np.array(PLANES[mode], complex)[:, :polarisations, :polarisations]
    if descending:
        matrices = matrices.conj()
    planes = np.einsum("crtki,pij,crtkj->rpck", bins.conj(), matrices, bins).real
    return planes.reshape(rows, len(matrices), channels * length)
