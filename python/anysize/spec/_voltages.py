import itertools
import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import HOST, framework_of
from .._listener import Listener
from .._options import positive


@dataclass(frozen=True, eq=False)
class Voltages:
    """An array, or an iterator of blocks of one shape in which None is a lost block, with their band.

    Complex arrays are [time], [channel, time], [channel, time, polarisation] or [antenna, channel, time,
    polarisation]. Arrays of int8, int16 or floats have one more axis, of the real and the imaginary part.
    """

    samples: Any
    _: KW_ONLY
    frequency: float = math.nan  # MHz, at the centre of the band
    bandwidth: float = math.nan  # MHz, of all channels; negative if they descend
    sample_time: float | None = None  # seconds; by default one over a channel's width
    start_mjd: float = math.nan


def _as_block(samples: Any) -> NDArray[Any]:
    """Gives [antenna, channel, time, polarisation, part]."""
    if framework_of(samples).gpu(samples) != HOST:
        raise TypeError("the spectrometer takes arrays on the host, and copies them to the GPU itself")
    given = np.asarray(samples)
    if given.dtype.kind == "c":
        block = np.ascontiguousarray(given, np.complex64)[..., None].view(np.float32)
    elif given.dtype.name in ("int8", "int16", "float16", "float32", "float64"):
        block = np.ascontiguousarray(given, "float32" if given.dtype.name == "float64" else given.dtype.name)
    elif given.dtype.kind in "OSU":
        raise TypeError(
            "the source must be one name of a recording, an array of voltages, or an iterator of such arrays"
        )
    else:
        raise TypeError(f"voltages are complex, or pairs of int8, int16 or floats, not {given.dtype}")
    if not 2 <= block.ndim <= 5 or block.shape[-1] != 2 or (block.ndim > 3 and block.shape[-2] > 2):
        raise ValueError(
            f"voltages of {given.dtype} cannot have the shape {given.shape}: the axes are [antenna,] "
            "channel, time [, 1 or 2 polarisations], and for real numbers then the 2 parts"
        )
    absent = {2: (0, 1, 3), 3: (0, 3), 4: (0,), 5: ()}[block.ndim]
    return np.expand_dims(block if block.flags.aligned else block.copy(), absent)


class Blocks:
    """Voltages as the library takes them. `samples` is -1 until an iterator has ended."""

    def __init__(self, voltages: Voltages) -> None:
        is_array = not isinstance(voltages.samples, Iterator)
        given = iter([voltages.samples]) if is_array else voltages.samples
        lost = 0
        while (first := next(given, given)) is None:
            lost += 1
        if first is given:
            raise ValueError("the voltages have no block")
        block = _as_block(first)
        self._blocks = itertools.chain([None] * lost, [block], given)
        self._shape, self._dtype, self._bytes = block.shape, block.dtype, block.nbytes
        self.antennas, self.channels, time, polarisations, _ = block.shape
        self.samples = time if is_array else -1
        floating, descending = block.dtype.kind == "f", voltages.bandwidth < 0
        self.input = (
            self.antennas,
            self.channels,
            time,
            polarisations,
            8 * block.itemsize,
            floating,
            descending,
        )
        if voltages.bandwidth == 0:
            raise ValueError("the bandwidth cannot be 0")
        sample_time = positive("sample_time", voltages.sample_time)
        sample_time = sample_time or 1e-6 * self.channels / abs(voltages.bandwidth)
        self.band = (voltages.frequency, voltages.bandwidth, sample_time, voltages.start_mjd)

    def each(self, listener: Listener) -> Iterator[NDArray[Any] | None]:
        count = 0
        for count, samples in enumerate(self._blocks, 1):
            block = None if samples is None else _as_block(samples)
            if block is not None and (block.shape, block.dtype) != (self._shape, self._dtype):
                raise ValueError(f"block {count - 1} differs from the first in its shape or dtype")
            yield block
            listener.progress(count * self._bytes, self._bytes if self.samples >= 0 else 0)
        self.samples = count * self._shape[2]
