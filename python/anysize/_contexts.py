"""The library's contexts, opened on first use so that nothing starts CUDA unasked."""

import importlib
import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from . import _native
from ._options import budget, positive

if TYPE_CHECKING:
    from ._native import Context

AUTO, CPU, GPU = range(3)

# A caller that works out a new budget for each call would otherwise gather threads and caches without end.
_MOST_WITH_BUDGETS = 4

# There is no lock, which a fork could leave held. Each use is one operation of the dictionary.
_contexts: "dict[tuple[int, int, int, int], Context]" = {}

kept: "set[Context]" = set()  # never closed
on_open: "list[Callable[[Context], None]]" = []  # for those that run transforms


def get(device: int, gpu: int, threads: int, memory: int) -> "Context":
    key = (device, gpu, threads, memory)
    context = _contexts.get(key)
    if context is None:
        context = _contexts.setdefault(key, _native.open_context(*key))
        for prepare in on_open if device != AUTO else []:
            prepare(context)
        for old in [key for key in list(_contexts) if key[3]][:-_MOST_WITH_BUDGETS]:
            _contexts.pop(old, None)
    return context


def named(device: str, threads: int | None, memory: int | None, communicator: object = None) -> "Context":
    """Takes the command's --device, --threads and --memory. A context with ranks serves one call."""
    if not re.fullmatch(r"auto|cpu|gpu(:[0-9]+)?", str(device)):
        raise ValueError(f"device must be 'auto', 'cpu', 'gpu' or 'gpu:N', not {device!r}")
    kind, _, index = str(device).partition(":")
    number = {"auto": AUTO, "cpu": CPU, "gpu": GPU}[kind]
    key = number, int(index or 0), positive("threads", threads), budget(memory)
    if communicator is None:
        return get(*key)
    mpi = importlib.import_module("mpi4py.MPI")
    if not isinstance(communicator, mpi.Intracomm) or communicator == mpi.COMM_NULL:
        raise TypeError(f"communicator must be an intracommunicator of mpi4py, not {communicator!r}")
    return _native.open_context(*key, mpi._addressof(communicator), bool(index))


def with_transforms() -> "list[Context]":
    """No transform runs on an automatic one, and asking it about its cache would start its GPU."""
    return [context for key, context in _contexts.copy().items() if key[0] != AUTO]


def wait(context: "Context", stream: int) -> None:
    try:
        _native.wait_for_stream(context, stream)
    except RuntimeError:
        # A new context is the way on after a checked kernel's bad access.
        for key, other in _contexts.copy().items():
            if other is context:
                _contexts.pop(key, None)
        raise


def _abandon_gpus() -> None:
    """A forked child cannot use them, so "auto" must choose again."""
    kept.update(_contexts.pop(key) for key in list(_contexts) if key[0] != CPU)


os.register_at_fork(after_in_child=_abandon_gpus)
