"""Where transforms run, and their cache of plans."""

import contextlib
import operator
import os
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from .. import _contexts, _native
from .._options import budget, chosen

if TYPE_CHECKING:
    from .._native import Context

FASTEST, CPU, GPU, CUFFT = range(4)
_ENGINES = {"fastest": FASTEST, "cpu": CPU, "gpu": GPU, "cufft": CUFFT}
_CORES = os.cpu_count() or 1


@dataclass(frozen=True, slots=True)
class Settings:
    engine: int = FASTEST
    memory: int = 0
    gpu: int = 0
    workers: int = 0


settings = ContextVar("anysize.fft", default=Settings())  # noqa: B039 - it is frozen


@contextlib.contextmanager
def using(changed: Settings) -> Iterator[None]:
    token = settings.set(changed)
    try:
        yield
    finally:
        settings.reset(token)


def options(
    *,
    engine: Literal["fastest", "cpu", "gpu", "cufft"] | None = None,
    memory: int | None = None,
    gpu: int | None = None,
) -> contextlib.AbstractContextManager[None]:
    """Applies to this thread's transforms within a `with`. None keeps a setting as it is.

    `engine` "gpu" or "cufft" sends a host array through GPU number `gpu`, in pieces if need be. `memory` is
    the most bytes that a transform may use besides its arrays.
    """
    now = settings.get()
    return using(
        replace(
            now,
            engine=now.engine if engine is None else chosen("engine", engine, _ENGINES),
            memory=now.memory if memory is None else budget(memory),
            gpu=now.gpu if gpu is None else operator.index(gpu),
        )
    )


def count_workers(workers: int) -> int:
    workers = operator.index(workers)
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers < -_CORES:
        raise ValueError(f"workers value out of range; got {workers}, must not be less than {-_CORES}")
    return workers if workers > 0 else _CORES + 1 + workers


def set_workers(workers: int) -> contextlib.AbstractContextManager[None]:
    """The default for `workers` within a `with`. -1 is every core."""
    return using(replace(settings.get(), workers=count_workers(workers)))


def get_workers() -> int:
    """That of `set_workers`, or else that of `scipy.fft.set_workers`, or else 1."""
    return settings.get().workers or _workers_of_scipy()


def _workers_of_scipy() -> int:
    # Another thread may be in the middle of importing it.
    get = getattr(sys.modules.get("scipy.fft"), "get_workers", None)
    return get() if get else 1


def host_context(now: Settings, workers: int) -> "Context":
    if now.engine >= GPU:
        return _contexts.get(_contexts.GPU, now.gpu, min(workers or now.workers, _CORES), now.memory)
    workers = workers or now.workers or _workers_of_scipy()
    return _contexts.get(_contexts.CPU, 0, workers if workers < _CORES else _CORES, now.memory)


class CacheInfo(NamedTuple):
    """What the plan caches hold, and how they have fared."""

    plans: int
    bytes: int
    hits: int
    misses: int
    evictions: int


_limits: dict[str, int] = {}


def cache_info() -> CacheInfo:
    """The sums over all caches. There is one for each device, number of workers and budget in use."""
    stats = [_native.cache_stats(context) for context in _contexts.with_transforms()]
    return CacheInfo(*(sum(each[field] for each in stats) for field in range(len(CacheInfo._fields))))


def cache_clear() -> None:
    """Drops every plan, and the memory that it holds."""
    for context in _contexts.with_transforms():
        _native.cache_clear(context)


def _apply_limits(context: "Context") -> None:
    if _limits:
        *_, plans, size = _native.cache_stats(context)
        _native.cache_limit(context, _limits.get("plans", plans), _limits.get("bytes", size))


def set_cache_limits(*, plans: int | None = None, bytes: int | None = None) -> None:
    """Bounds each cache, now and later. 0 keeps nothing, and None leaves a limit as it is."""
    given = {name: int(limit) for name, limit in [("plans", plans), ("bytes", bytes)] if limit is not None}
    if not all(0 <= limit < 2**63 for limit in given.values()):
        raise ValueError(f"a cache's limits must be from 0 to 2**63 - 1, not {given}")
    _limits.update(given)
    for context in _contexts.with_transforms():
        _apply_limits(context)


_contexts.on_open.append(_apply_limits)
