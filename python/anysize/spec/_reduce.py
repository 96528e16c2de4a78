import os
from collections.abc import Callable, Iterable
from typing import Any, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from .. import _contexts, _native
from .._listener import Listener, Progress
from ._recording import Recording
from ._request import Product, Request, Selection
from ._spectra import Header, Spectra, Values
from ._voltages import Blocks, Voltages

_ANTENNA_SUM = -1


class Options(TypedDict, total=False):
    antennas: Selection
    channels: Selection
    weights: ArrayLike | None
    split: bool
    device: str
    threads: int | None
    memory: int | None
    progress: Progress | None


class _Rows:
    """One product's arrays. Only its own thread asks for places, so they can grow while a stream lasts."""

    def __init__(self, request: Request, header: Header, rows: int) -> None:
        self.header = header
        self.filled = 0
        antennas = [*(request.antennas if request.splits_antennas else ())]
        antennas += [_ANTENNA_SUM] if request.sums_antennas else []
        shape = (max(rows, 0), header.planes, len(request.channels), header.length)
        self.arrays = {antenna: np.empty(shape, np.float32) for antenna in antennas}

    def place(self, antenna: int, first: int, count: int) -> Values:
        array = self.arrays[antenna]
        if len(array) < first + count:
            self.arrays[antenna] = np.empty(
                (max(2 * len(array), first + count), *array.shape[1:]), np.float32
            )
            self.arrays[antenna][: len(array)] = array
        self.filled = max(self.filled, first + count)
        return self.arrays[antenna][first:]

    def spectra(self) -> Spectra:
        shape = (self.filled, self.header.planes, self.header.channels)
        arrays = {antenna: array[: self.filled].reshape(shape) for antenna, array in self.arrays.items()}
        antenna_sum = arrays.pop(_ANTENNA_SUM, None)
        return Spectra(self.header, arrays, antenna_sum)


class _Collector(Listener):
    def __init__(
        self, request: Request, describe: Callable[[int], tuple[Any, int]], progress: Progress | None
    ) -> None:
        super().__init__(progress)
        described = map(describe, range(len(request.products)))
        self.products = [_Rows(request, Header(*header), rows) for header, rows in described]

    def place(self, product: int, antenna: int, first: int, count: int) -> Values:
        return self.products[product].place(antenna, first, count)


def _reduce_recording(
    context: "_native.Context", recording: Recording, request: Request, progress: Progress | None
) -> _Collector:
    handle = recording._opened()
    collector = _Collector(request, lambda i: _native.describe_recording(handle, request.fields, i), progress)
    _native.reduce_recording(context, handle, request.fields, collector)
    return collector


def _reduce_blocks(
    context: "_native.Context", blocks: Blocks, request: Request, progress: Progress | None
) -> _Collector:
    def describe(product: int) -> tuple[Any, int]:
        return _native.describe_blocks(blocks.input, blocks.samples, blocks.band, request.fields, product)

    collector = _Collector(request, describe, progress)
    expected = max(blocks.samples, 0)
    _native.reduce_blocks(context, blocks.input, blocks.each(collector), request.fields, expected, collector)
    describe(0)  # fails if the blocks proved too few for any product
    return collector


@overload
def reduce(source: Any, products: Product, **options: Unpack[Options]) -> Spectra: ...
@overload
def reduce(source: Any, products: Iterable[Product], **options: Unpack[Options]) -> list[Spectra]: ...
def reduce(
    source: Any,
    products: Product | Iterable[Product],
    *,
    antennas: Selection = None,
    channels: Selection = None,
    weights: ArrayLike | None = None,
    split: bool = False,
    device: str = "auto",
    threads: int | None = None,
    memory: int | None = None,
    progress: Progress | None = None,
) -> Spectra | list[Spectra]:
    """Gives the spectra of one product, or a list of those of several, from one pass over the source.

    `source` is a `Recording` or its name, or `Voltages` or their samples. `weights` asks for the weighted sum
    of all antennas instead of each, or with `split` as well as each. `progress` hears the bytes done and
    their total, which is None for a stream.
    """
    if isinstance(source, str | bytes | os.PathLike):
        source = Recording(os.fsdecode(source))
    elif not isinstance(source, Recording):
        source = Blocks(source if isinstance(source, Voltages) else Voltages(source))
    request = Request(products, (source.antennas, source.channels), antennas, channels, weights, split)
    context = _contexts.named(device, threads, memory)
    if isinstance(source, Recording):
        collector = _reduce_recording(context, source, request, progress)
    else:
        collector = _reduce_blocks(context, source, request, progress)
    results = [rows.spectra() for rows in collector.products]
    return results[0] if isinstance(products, Product) else results
