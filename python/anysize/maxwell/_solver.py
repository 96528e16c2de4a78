"""A solver that is stepped and read by its caller."""

import operator
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from types import EllipsisType
from typing import Any, Self, SupportsIndex, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _contexts, _native
from .._listener import Listener
from .._options import chosen
from ._input import Name, Source, Variables, native_input
from ._results import Facts, Flux, Monitor, Quantity, Reals, Series

_QUANTITIES = {name: number for number, name in enumerate(get_args(Quantity))}

Index = SupportsIndex | slice
Where = Index | EllipsisType | tuple[Index | EllipsisType, ...]
Vector = Sequence[ArrayLike] | NDArray[Any]


class _Region:
    """Grid points as NumPy would index them, and arrays over them in the library's order."""

    def __init__(self, shape: tuple[int, int, int], at: Where) -> None:
        given = at if isinstance(at, tuple) else (at,)
        indices = [index for index in given if not isinstance(index, EllipsisType)]
        if len(indices) > 3 or len(given) > len(indices) + 1:
            raise IndexError("the grid has three axes, and an index one ellipsis at most")
        gap = given.index(...) if len(given) > len(indices) else len(given)
        indices[gap:gap] = [slice(None)] * (3 - len(indices))
        spans = [range(points)[index] for points, index in zip(shape, indices, strict=True)]
        if any(isinstance(span, range) and (span.step != 1 or not span) for span in spans):
            raise IndexError("a slice of the grid must hold a point, and have a step of 1")
        self.box = tuple((x.start, x.stop) if isinstance(x, range) else (x, x + 1) for x in spans)
        self._kept = tuple(slice(None) if isinstance(span, range) else 0 for span in spans)

    def empty(self, components: int, dtype: type = float) -> tuple[NDArray[Any], int]:
        """A view that is indexed [component, x, y, z], and the address of its memory."""
        array: NDArray[Any] = np.empty((components, *(end - first for first, end in self.box[::-1])), dtype)
        return array.transpose(0, 3, 2, 1)[:, *self._kept], array.ctypes.data

    def filled(self, vector: Vector | None) -> tuple[Reals | None, int]:
        if vector is None:
            return None, 0
        if len(vector) != 3:
            raise ValueError(f"a field has three components, not {len(vector)}")
        view, address = self.empty(3)
        for component in range(3):
            np.copyto(view[component, ...], vector[component])
        return view, address


class Solver:
    """The fields of an input at step 0. It writes no outputs, and serves one call at a time.

    `source` is a path, a text of several lines, or a dictionary. `x`, `y` and `z` are the grid's coordinates,
    and `probes` the indices of each probe's point."""

    def __init__(
        self,
        source: Source = "inp",
        *,
        overrides: Variables | None = None,
        device: str = "auto",
        threads: int | None = None,
        memory: int | None = None,
    ) -> None:
        given = native_input(source, overrides)
        handle = _native.open_maxwell(_contexts.named(device, threads, memory), given, Listener())
        self._handle: _native.Maxwell | None = handle
        self._lock = threading.Lock()
        self.facts = facts = Facts(*_native.describe_maxwell(handle))
        self.x, self.y, self.z = (
            (np.arange(points, dtype=np.float64) + round(origin / spacing)) * spacing
            for points, origin, spacing in zip(facts.shape, facts.origin, facts.spacing, strict=True)
        )
        self.probes = [_native.maxwell_probe(handle, index) for index in range(facts.probes)]
        self.monitors: dict[str, Monitor] = {}
        for index in range(facts.monitors):
            name, of_flux, box, frequencies = _native.maxwell_monitor(handle, index)
            self.monitors[name] = Monitor(index, of_flux, box, np.linspace(*frequencies))

    @contextmanager
    def _turn(self) -> Iterator["_native.Maxwell"]:
        # To wait would hang a signal handler or a forked child.
        if not self._lock.acquire(blocking=False):
            raise RuntimeError("the solver is in the middle of another call")
        try:
            if self._handle is None:
                raise ValueError("the solver is closed")
            yield self._handle
        finally:
            self._lock.release()

    @property
    def step(self) -> int:
        """The number of the step that the field has reached."""
        with self._turn() as handle:
            return _native.maxwell_step(handle)

    @property
    def time(self) -> float:
        """The time of the present step, in atomic units."""
        return self.step * self.facts.time_step

    def mesh(self) -> tuple[Reals, ...]:
        """x, y and z, shaped so that they broadcast over the grid."""
        return np.ix_(self.x, self.y, self.z)

    def _count(self, handle: "_native.Maxwell", steps: int | None) -> int:
        if steps is None:
            return max(self.facts.steps - _native.maxwell_step(handle), 0)
        if operator.index(steps) < 0:
            raise ValueError(f"steps must not be negative, and is {steps}")
        return steps

    def advance(self, steps: int | None = None) -> None:
        """Takes so many steps, or all up to TDPropagationTime. Ctrl-C leaves it at a whole step."""
        with self._turn() as handle:
            _native.advance_maxwell(handle, self._count(handle, steps), 0, 0)

    def record(self, steps: int | None = None) -> Series:
        """Advances likewise, and gives the energies and the fields at the probes after each step."""
        with self._turn() as handle:
            count, first = self._count(handle, steps), _native.maxwell_step(handle) + 1
            energies, fields = np.empty((count, 3)), np.empty((count, self.facts.probes, 6))
            _native.advance_maxwell(handle, count, energies.ctypes.data, fields.ctypes.data)
        times = np.arange(first, first + count, dtype=float) * self.facts.time_step
        return Series(times, energies[:, 0], energies[:, 1], energies[:, 2], fields[..., :3], fields[..., 3:])

    def read(self, quantity: Quantity = "electric_field", at: Where = ()) -> Reals:
        """A copy, as [component, x, y, z] or for a scalar as [x, y, z]. `at` is such as `np.s_[:, :, 10]`."""
        number, region = chosen("quantity", quantity, _QUANTITIES), _Region(self.facts.shape, at)
        values, address = region.empty(_native.maxwell_components(number))
        with self._turn() as handle:
            _native.read_maxwell(handle, number, region.box, address)
        return values if len(values) > 1 else values[0, ...]

    def write(self, electric: Vector | None = None, magnetic: Vector | None = None, at: Where = ()) -> None:
        """Sets E or B, or both. Each of their three components broadcasts over the points."""
        region = _Region(self.facts.shape, at)
        fields = region.filled(electric), region.filled(magnetic)
        with self._turn() as handle:
            _native.write_maxwell(handle, region.box, fields[0][1], fields[1][1])

    def _monitor(self, name: str) -> Monitor:
        if name not in self.monitors:
            raise ValueError(f"there is no monitor {name!r} among {list(self.monitors)}")
        return self.monitors[name]

    def flux(self, name: str) -> Flux:
        """The spectrum so far of a flux_plane or a flux_box."""
        monitor = self._monitor(name)
        flux, incident = np.empty((2, len(monitor.frequencies)))
        with self._turn() as handle:
            _native.maxwell_flux(handle, monitor.index, flux.ctypes.data, incident.ctypes.data)
        return Flux(monitor.frequencies.copy(), flux, incident)

    def transform(self, name: str, frequency: int) -> tuple[NDArray[np.complex128], NDArray[np.complex128]]:
        """E and B of a field_plane at the frequency of this index, as [component, x, y, z] over its box."""
        monitor = self._monitor(name)
        index = range(len(monitor.frequencies))[frequency]
        fields, address = _Region(self.facts.shape, monitor.box).empty(6, complex)
        with self._turn() as handle:
            _native.maxwell_transform(handle, monitor.index, index, address)
        return fields[:3], fields[3:]

    def save(self, path: Name) -> None:
        """Writes a restart file, as a run does."""
        with self._turn() as handle:
            _native.save_maxwell(handle, os.fsencode(path))

    def load(self, path: Name) -> None:
        """From a file of `save`, or a run's restart file."""
        with self._turn() as handle:
            _native.load_maxwell(handle, os.fsencode(path))

    def close(self) -> None:
        """Frees its memory now, and not once nothing refers to it."""
        with suppress(ValueError), self._turn():
            self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError("a solver cannot be pickled or copied; use save and load")
