"""The whole job, as the command runs it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

from .. import _contexts, _native
from .._listener import Listener
from ._input import Name, Source, Variables, native_input
from ._results import End, Facts, Progress, Summary

OnProgress = Callable[[Progress], object]


class _Follower(Listener):
    def __init__(self, progress: OnProgress | None) -> None:
        super().__init__()
        self._on_step = progress

    def step(self, fields: tuple[Any, ...]) -> None:
        if self._on_step is not None:
            self._on_step(Progress(*fields))


def preview(source: Source = "inp", *, overrides: Variables | None = None) -> Facts:
    """Checks an input and tells what it comes to on the CPU, without making the grid."""
    context = _contexts.named("cpu", None, None)
    return Facts(*_native.preview_maxwell(context, native_input(source, overrides), Listener()))


def run(
    source: Source = "inp",
    folder: Name = ".",
    *,
    overrides: Variables | None = None,
    device: str = "auto",
    threads: int | None = None,
    memory: int | None = None,
    communicator: object = None,
    progress: OnProgress | None = None,
) -> Summary:
    """Writes the input's outputs under `folder`. Ctrl-C or an exception from `progress` ends it at a whole
    step, and its restart file lets the next call go on."""
    given = native_input(source, overrides)
    context = _contexts.named(device, threads, memory, communicator)
    facts, system, first, reached, end, *rest = _native.run_maxwell(
        context, given, os.fsencode(folder), _Follower(progress)
    )
    return Summary(Facts(*facts), Path(folder, system), first, Progress(*reached), get_args(End)[end], *rest)
