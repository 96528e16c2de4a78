import os
import struct
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _contexts, _native
from .._listener import Listener, Progress
from .._options import positive
from ._recording import Name, Recording
from ._request import Product, Request, Selection, selected
from ._spectra import Header, Spectra

_VALUES_IN_ONE_READ = 2**24  # so that Ctrl-C is heard between reads


def write_files(
    source: Name | Recording,
    products: Product | Iterable[Product],
    folder: Name | None = None,
    *,
    hdf5: bool = False,
    first_index: int = 0,
    headers: bool = False,
    sync: bool = True,
    voltage_bits: Literal[8, 16, 32] = 32,
    voltage_gain: float | None = None,
    antennas: Selection = None,
    channels: Selection = None,
    weights: ArrayLike | None = None,
    split: bool = False,
    device: str = "auto",
    threads: int | None = None,
    memory: int | None = None,
    communicator: object = None,
    progress: Progress | None = None,
) -> list[Path]:
    """Reduces a recording to the files that the command writes, by default beside it, and lists them."""
    recording = source if isinstance(source, Recording) else Recording(source)
    request = Request(products, (recording.antennas, recording.channels), antennas, channels, weights, split)
    gain = positive("voltage_gain", voltage_gain)
    options = (os.fsencode(folder or ""), first_index, hdf5, headers, sync, voltage_bits, gain)
    listener = Listener(progress)
    context = _contexts.named(device, threads, memory, communicator)
    _native.write_files(context, recording._opened(), request.fields, options, listener)
    return listener.files


def read(path: Name, *, rows: Selection = None, channels: Selection = None) -> Spectra:
    """Reads a .fil or .h5 file, or a part of it, which the header then describes."""
    file, fields, row_count = _native.open_filterbank(os.fsencode(path), Listener())
    header = Header(*fields)
    rows, channels = selected("rows", rows, row_count), selected("channels", channels, header.channels)
    values = np.empty((header.planes, len(rows), len(channels)), np.float32)
    step = max(1, _VALUES_IN_ONE_READ // len(channels))
    for first in range(0, len(rows), step):
        for plane, part in enumerate(values[:, first : first + step]):
            _native.read_filterbank(
                file, (rows[first], len(part), plane, channels.start, len(channels)), part
            )
    header = replace(
        header,
        channels=len(channels),
        first_frequency=header.first_frequency + channels.start * header.channel_width,
        start_mjd=header.start_mjd + rows.start * header.row_time / 86400,
    )
    return Spectra(header, {0: values.swapaxes(0, 1)})


class Tone(NamedTuple):
    """A narrow signal for `simulate` to add to the noise."""

    frequency: float  # MHz, at the first sample
    drift: float = 0  # Hz a second
    strength: float = 1  # its amplitude over the rms of a coarse channel's noise


def simulate(
    stem: Name,
    *,
    tones: Tone | Iterable[Tone] = (),
    antennas: int | None = None,
    channels: int | None = None,
    block_samples: int | None = None,
    blocks: int | None = None,
    blocks_per_file: int | None = None,
    polarisations: int | None = None,
    bits: int | None = None,
    frequency: float | None = None,
    bandwidth: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> list[Path]:
    """Writes noise and tones to STEM.0000.raw and so on, and lists them. The defaults are the command's."""
    counts = {
        "antennas": antennas,
        "channels": channels,
        "block_samples": block_samples,
        "blocks": blocks,
        "blocks_per_file": blocks_per_file,
        "polarisations": polarisations,
        "bits": bits,
    }
    shape = tuple(positive(name, count) for name, count in counts.items())
    if bandwidth == 0:
        raise ValueError("the bandwidth cannot be 0")
    sky = (positive("frequency", frequency), bandwidth or 0, seed)
    given = [tones] if isinstance(tones, Tone) else list(tones)
    if not all(isinstance(tone, Iterable) for tone in given):
        raise TypeError(f"tones must be a Tone or several, not {tones!r}")
    packed = b"".join(struct.pack("ddd", *Tone(*tone)) for tone in given)
    listener = Listener(progress)
    _native.simulate(_contexts.named("cpu", None, None), os.fsencode(stem), shape, sky, packed, listener)
    return listener.files
