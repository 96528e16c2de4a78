import operator
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .._options import chosen

_MODES = {"power": 1, "cross": 4, "stokes": -4, "voltages": 2}
_WINDOWS = {None: 0, "none": 1, "hann": 2, "hamming": 3, "blackman": 4}

Selection = int | range | slice | None


@dataclass(frozen=True)
class Product:
    """Rows that each sum `summed` spectra of `length` bins. Several taps make a polyphase filterbank."""

    length: int
    summed: int = 1
    mode: Literal["power", "cross", "stokes", "voltages"] = "power"
    taps: int = 1
    window: Literal["none", "hann", "hamming", "blackman"] | None = None

    def __post_init__(self) -> None:
        self._packed()

    def _packed(self) -> bytes:
        length, summed, taps = map(operator.index, (self.length, self.summed, self.taps))
        if min(length, summed, taps) < 1 or max(length, summed) >= 2**63 or taps >= 2**31:
            raise ValueError(f"length, summed or taps is out of range in {self}")
        mode, window = chosen("mode", self.mode, _MODES), chosen("window", self.window, _WINDOWS)
        return struct.pack("qqiii0q", length, summed, mode, taps, window)


def selected(name: str, selection: Selection, count: int) -> range:
    """An index or a slice counts as in Python, and a range is taken as it stands."""
    if selection is None:
        return range(count)
    if isinstance(selection, slice):
        selection = range(count)[selection]
    elif not isinstance(selection, range):
        if not isinstance(selection, Integral):
            raise TypeError(f"{name} must be an index, a slice or a range, not {selection!r}")
        first = operator.index(selection) + (count if selection < 0 else 0)
        selection = range(first, first + 1)
    if selection.step != 1 or not 0 <= selection.start < selection.stop <= count:
        raise ValueError(
            f"{name} must be one or more neighbours among the {count} that there are, not {selection}"
        )
    return selection


class Request:
    """`shape` is the input's antennas and channels."""

    def __init__(
        self,
        products: Product | Iterable[Product],
        shape: tuple[int, int],
        antennas: Selection,
        channels: Selection,
        weights: ArrayLike | None,
        split: bool,
    ) -> None:
        self.products = list(products) if isinstance(products, Iterable) else [products]
        if not all(isinstance(product, Product) for product in self.products):
            raise TypeError(f"products must be a Product or several, not {products!r}")
        if not self.products:
            raise ValueError("no product was asked for")
        self.antennas = selected("antennas", antennas, shape[0])
        self.channels = selected("channels", channels, shape[1])
        self.sums_antennas = weights is not None
        self.splits_antennas = split or weights is None
        if np.iscomplexobj(np.asarray(weights)):
            raise TypeError("weights must be real")
        packed_weights = b"" if weights is None else np.asarray(weights, float).tobytes()
        if self.sums_antennas and not packed_weights:
            raise ValueError("weights must be one number, or one for each antenna")
        if antennas is not None and not self.splits_antennas:
            raise ValueError(
                "the weighted sum is of all antennas; to get some of them as well, add split=True"
            )
        self.fields: tuple[Any, ...] = (
            b"".join(product._packed() for product in self.products),
            *(self.channels.start, len(self.channels), self.antennas.start, len(self.antennas)),
            packed_weights,
            split,
        )
