"""Hauls, and the shapes of their objects."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _contexts, _native

Name = str | os.PathLike[str]

# A merge changes a haul while the GIL is released. A signal's handler may run within a save.
_lock = threading.RLock()


def _renew_lock() -> None:
    """The thread that held it is not in a forked child."""
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_lock)


class Soup(NamedTuple):
    """With a haul's symmetry, this gives the soup back."""

    seed: str
    number: int


def _soups(pairs: Iterable[tuple[bytes, int]]) -> tuple[Soup, ...]:
    return tuple(Soup(os.fsdecode(seed), number) for seed, number in pairs)


class Haul:
    """The census of some soups. `counts` and `samples` go by apgcode, commonest first. `unsettled` are
    the soups that passed the bound on work, of which nothing is counted."""

    rule: str
    symmetry: str
    seed: str
    soups: int
    counts: dict[str, int]
    samples: dict[str, tuple[Soup, ...]]
    unsettled: tuple[Soup, ...]

    def __init__(self, held: "_native.Haul") -> None:
        self._held = held
        self._look()

    def _look(self) -> None:
        self.rule, self.symmetry, seed, self.soups, lines, unsettled = _native.view_haul(self._held)
        self.seed = os.fsdecode(seed)
        self.counts = {code: count for code, count, _ in lines}
        self.samples = {code: _soups(samples) for code, _, samples in lines}
        self.unsettled = _soups(unsettled)

    def __repr__(self) -> str:
        return f"<Haul of {self.soups} soups of {self.rule}/{self.symmetry}, with {len(self.counts)} kinds>"

    def __reduce__(self) -> tuple[Callable[[bytes], "Haul"], tuple[bytes]]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(Path(folder, "haul"))
            return _from_text, (Path(folder, "haul").read_bytes(),)

    def rle(self, soup: Soup) -> str:
        """One of its samples or unsettled soups, in its rule and symmetry."""
        return _native.soup_rle((self.rule, self.symmetry, os.fsencode(soup.seed), 0, 0, 0), soup.number)

    def merge(self, other: "Haul") -> None:
        """Adds a haul of the same rule and symmetry that has none of this one's soups."""
        with _lock:
            _native.merge_hauls(self._held, other._held)
            self._look()

    def save(self, path: Name) -> None:
        """In apgluxe's format, whole or not at all."""
        with _lock:
            _native.save_haul(_contexts.named("cpu", None, None), self._held, os.fsencode(path))


def read(path: Name, *more: Name) -> Haul:
    """Reads a haul of ours or of apgluxe's, or the sum of several."""
    return Haul(_native.read_hauls(*map(os.fsencode, (path, *more))))


def _from_text(text: bytes) -> Haul:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "haul").write_bytes(text)
        return read(Path(folder, "haul"))


def cells(code: str) -> NDArray[np.bool_]:
    """One phase of a still life, an oscillator or a spaceship, as [y, x]."""
    x, y = np.frombuffer(_native.apgcode_cells(code), np.int32).reshape(-1, 2).T
    picture = np.zeros((y.max(initial=-1) + 1, x.max(initial=-1) + 1), np.bool_)
    picture[y, x] = True
    return picture
