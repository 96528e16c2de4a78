"""Searches of soups, and censuses of patterns."""

import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from .. import _contexts, _native
from .._listener import Listener
from .._options import positive
from ._haul import Haul, Name, Soup


class Progress(NamedTuple):
    """Of the haul in hand. `soups` is None for patterns, and `rate` is in soups a second."""

    seed: str
    haul: int
    done: int
    soups: int | None
    rate: float


OnProgress = Callable[[Progress], object]
OnFind = Callable[[str, Soup], object]
OnHaul = Callable[[Path], object]

_ENDLESS = -1


class _Hunter(Listener):
    def __init__(
        self, progress: OnProgress | None, on_find: OnFind | None, on_haul: OnHaul | None = None
    ) -> None:
        super().__init__()
        self._on_progress, self._on_find, self._on_haul = progress, on_find, on_haul

    def searched(self, seed: bytes, haul: int, done: int, soups: int, rate: float) -> None:
        if self._on_progress is not None:
            self._on_progress(Progress(os.fsdecode(seed), haul, done, soups or None, rate))

    def found(self, code: str, seed: bytes, number: int) -> None:
        if self._on_find is not None:
            self._on_find(code, Soup(os.fsdecode(seed), number))

    def file(self, path: str) -> None:
        super().file(path)
        if self._on_haul is not None:
            self._on_haul(Path(path))


def _search(
    rule: str | None, symmetry: str | None, seed: str | None, soups: int | None = None, first: int = 0
) -> tuple[object, ...]:
    return rule, symmetry, None if seed is None else os.fsencode(seed), positive("soups", soups), first, 0


def census(
    soups: int,
    seed: str | None = None,
    *,
    rule: str = "b3s23",
    symmetry: str = "C1",
    first: int = 0,
    device: str = "auto",
    threads: int | None = None,
    memory: int | None = None,
    progress: OnProgress | None = None,
    on_find: OnFind | None = None,
) -> Haul:
    """Searches so many soups, and writes no file. Nothing is kept if it is interrupted."""
    search = _search(rule, symmetry, seed, soups, first)
    context = _contexts.named(device, threads, memory)
    return Haul(_native.census_soups(context, search, _Hunter(progress, on_find)))


def run(
    output: Name = ".",
    soups: int | None = None,
    seed: str | None = None,
    *,
    rule: str | None = None,
    symmetry: str | None = None,
    first: int = 0,
    hauls: int | None = None,
    resume: bool = False,
    state: Name | None = None,
    save_every: float | None = None,
    device: str = "auto",
    threads: int | None = None,
    memory: int | None = None,
    communicator: object = None,
    progress: OnProgress | None = None,
    on_find: OnFind | None = None,
    on_haul: OnHaul | None = None,
) -> list[Path]:
    """Runs the command's search, and gives the files of its hauls. With `hauls=0` it has no end. Ctrl-C or an
    exception from a callback saves it, and `resume=True` goes on from there."""
    search = _search(rule, symmetry, seed, soups, first)
    job = (
        os.fsencode(output),
        None if state is None else os.fsencode(state),
        _ENDLESS if hauls == 0 and hauls is not False else positive("hauls", hauls),
        positive("save_every", save_every),
        resume,
        on_haul is not None,
    )
    hunter = _Hunter(progress, on_find, on_haul)
    _native.run_soups(_contexts.named(device, threads, memory, communicator), search, job, hunter)
    return hunter.files


def census_files(
    *paths: Name,
    rule: str | None = None,
    seed: str | None = None,
    threads: int | None = None,
    progress: OnProgress | None = None,
) -> Haul:
    """Of the RLE and apgcodes in files. The rule is by default the first header's; the seed only names it."""
    context = _contexts.named("cpu", threads, None)
    names = tuple(map(os.fsencode, paths))
    return Haul(_native.census_patterns(context, names, _search(rule, None, seed), _Hunter(progress, None)))


def census_patterns(
    patterns: str | Iterable[str],
    *,
    rule: str | None = None,
    seed: str = "patterns",
    threads: int | None = None,
    progress: OnProgress | None = None,
) -> Haul:
    """The same for a text or several, each with whole patterns."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "patterns")
        with path.open("w", encoding="utf-8") as file:
            for text in [patterns] if isinstance(patterns, str) else patterns:
                if not isinstance(text, str):
                    raise TypeError(f"a pattern must be a str, not {text!r}; census_files takes paths")
                file.write(f"{text}\n```\n")  # a fence ends a pattern that has no !
        return census_files(path, rule=rule, seed=seed, threads=threads, progress=progress)


def rle(seed: str, number: int, *, rule: str = "b3s23", symmetry: str = "C1") -> str:
    """One soup, for Golly or LifeViewer."""
    return _native.soup_rle(_search(rule, symmetry, seed), number)
