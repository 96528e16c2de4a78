"""From a call's arguments to the library's transform."""

import os
import weakref
from operator import index
from typing import Any

from .. import _contexts, _native
from .._arrays import HOST, Array, Framework, framework_of
from ._settings import Settings, count_workers, host_context, settings
from ._shapes import IFFT, Job, along_many, along_one, integers
from ._steps import Packer, Step

NORMS = {None: 0, "backward": 0, "ortho": 1, "forward": 2}
_CHECKED = os.environ.get("ANYSIZE_CHECK", "") not in ("", "0")

MaybeStep = Step | str | None
# norm, overwrite_x, workers, plan, load and store.
Rest = tuple[str | None, bool, int | None, object, MaybeStep, MaybeStep]


def one_axis(kind: int, x: Array, n: Any, axis: Any, rest: Rest) -> Array:
    framework = framework_of(x)
    x = framework.adopt(x)
    job = along_one(kind, framework, x.dtype, x.shape, None if n is None else index(n), index(axis))
    return _transform(job, framework, x, rest)


def many_axes(kind: int, x: Array, s: Any, axes: Any, rest: Rest) -> Array:
    framework = framework_of(x)
    x = framework.adopt(x)
    job = along_many(kind, framework, x.dtype, x.shape, integers("shape", s), integers("axes", axes))
    return _transform(job, framework, x, rest)


def _transform(job: Job, framework: Framework, x: Array, rest: Rest) -> Array:
    norm, overwrite, workers, plan, load, store = rest
    if plan is not None:
        raise NotImplementedError("Passing a precomputed plan is not supported; anysize caches its own")
    if norm not in NORMS:
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    workers = 0 if workers is None else count_workers(workers)
    has_steps = load is not None or store is not None
    if has_steps:
        _check_steps(job, framework, x)
    if not job.axes:
        return x
    if job.cut is not None:
        x = x[job.cut]
    copied = job.must_copy or not framework.is_plain(x)
    if copied:
        x = framework.copy(x, job.input_shape, job.input_dtype)
    if framework.has_gradient(x):
        from ._gradients import transform_with_gradient

        return transform_with_gradient(x, job, norm, workers)

    in_place = (copied or overwrite) and job.kind <= IFFT and not has_steps and framework.can_overwrite(x)
    result = x if in_place else framework.empty(x, job.output_shape, job.output_dtype)
    if 0 in job.output_shape:
        return result
    source = framework.export(x)
    target = source if in_place else framework.export_empty(result, job.output_shape)
    now, gpu = settings.get(), framework.gpu(x)
    if gpu == HOST:
        context = host_context(now, workers)
        _native.transform(
            context, job.kind, NORMS[norm], now.engine, job.axes, source, target, 0, None, None, None
        )
    else:
        temporaries = [x] if copied and not in_place else []
        _queue(job, framework, gpu, now, source, target, result, temporaries, rest)
    return result


def _check_steps(job: Job, framework: Framework, x: Array) -> None:
    if framework.gpu(x) == HOST:
        raise ValueError("from Python, load and store steps are for GPU arrays only, and x is on the host")
    if framework.has_gradient(x):
        raise ValueError("gradients do not flow through steps, and x requires them")
    if not job.axes:
        raise ValueError("steps need at least 1 axis to be transformed")


def _queue(
    job: Job,
    framework: Framework,
    gpu: int,
    now: Settings,
    source: object,
    target: object,
    result: Array,
    temporaries: list[Array],
    rest: Rest,
) -> None:
    def allocate(size: int) -> int:
        try:
            temporaries.append(framework.empty(result, (size,), framework.dtype("uint8")))
        except (MemoryError, RuntimeError):
            return 0
        return _native.locate(framework.export(temporaries[-1]))[0]

    norm, _, _, _, load, store = rest
    loading = storing = None
    if load is not None or store is not None:
        packer = Packer(framework, gpu, job.double, _CHECKED, temporaries)
        loading, storing = packer.pack(load), packer.pack(store)
    context = _contexts.get(_contexts.GPU, gpu, 0, now.memory)
    stream = framework.stream(gpu)
    capturing = stream != 0 and framework.is_capturing(gpu)
    if capturing:
        # The graph will use the context's plan and scratch, and these copies, long after the call.
        _contexts.kept.add(context)
        weakref.finalize(result, temporaries.clear)
    pool = None if capturing else allocate
    try:
        _native.transform(
            context,
            job.kind,
            NORMS[norm],
            now.engine,
            job.axes,
            source,
            target,
            stream,
            pool,
            loading,
            storing,
        )
    finally:
        if not framework.has_streams or (_CHECKED and not capturing):
            _contexts.wait(context, stream)
