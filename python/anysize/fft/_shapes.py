"""SciPy's rules for the shapes and dtypes of a transform."""

import functools
import numbers
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, SupportsIndex

from .._arrays import Framework

Shape = tuple[int, ...]
Integers = SupportsIndex | Iterable[SupportsIndex]

FFT, IFFT, RFFT, IRFFT, HFFT, IHFFT = range(6)
REAL_INPUT, REAL_OUTPUT = (RFFT, IHFFT), (IRFFT, HFFT)

_SINGLE = ("float8", "float16", "bfloat16", "float32", "complex32", "complex64")
_LONG_DOUBLE = ("float96", "float128", "complex192", "complex256")


class LongDoubleError(TypeError):
    """As a back end, anysize leaves these arrays to SciPy."""


@dataclass(frozen=True, slots=True)
class Job:
    kind: int
    axes: Shape
    double: bool
    cut: tuple[slice, ...] | None  # of an input that is too long
    must_copy: bool  # what is left, to pad it or to change its dtype
    input_shape: Shape
    input_dtype: Any
    output_shape: Shape
    output_dtype: Any


def integers(name: str, values: Any) -> Shape | None:
    if values is None:
        return None
    several: Any = (values,) if isinstance(values, numbers.Number) else values
    try:
        return tuple(map(operator.index, several))
    except TypeError:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from None


def _is_double(kind: int, name: str) -> bool:
    if name in _LONG_DOUBLE:
        raise LongDoubleError(f"anysize has no long double ({name}); convert the array, or use scipy.fft")
    if kind in REAL_INPUT and name.startswith("complex"):
        raise TypeError("x must be a real sequence")
    return not name.startswith(_SINGLE)


def _job(kind: int, framework: Framework, dtype: Any, shape: Shape, lengths: dict[int, int]) -> Job:
    double = _is_double(kind, framework.dtype_name(dtype))
    real, pair = map(framework.dtype, ("float64", "complex128") if double else ("float32", "complex64"))
    axes = tuple(lengths)
    whole = tuple(lengths.get(axis, size) for axis, size in enumerate(shape))
    half = tuple(size // 2 + 1 if axis in axes[-1:] else size for axis, size in enumerate(whole))
    source, result = (whole, pair), (whole, pair)
    if kind in REAL_INPUT:
        source, result = (whole, real), (half, pair)
    elif kind in REAL_OUTPUT:
        source, result = (half, pair), (whole, real)
    cut = tuple(map(slice, source[0])) if any(map(operator.gt, shape, source[0])) else None
    must_copy = dtype != source[1] or any(map(operator.lt, shape, source[0]))
    return Job(kind, axes, double, cut, must_copy, *source, *result)


@functools.lru_cache(1024)
def along_one(kind: int, framework: Framework, dtype: Any, shape: Shape, n: int | None, axis: int) -> Job:
    if not -len(shape) <= axis < len(shape):
        raise IndexError(f"axis {axis} is out of bounds for an array of {len(shape)} dimensions")
    if n is None:
        n = 2 * (shape[axis] - 1) if kind in REAL_OUTPUT else shape[axis]
        if n < 1 and kind in REAL_OUTPUT:
            raise ValueError(f"Invalid number of data points ({n}) specified")
    if n < 1:
        raise ValueError(f"invalid number of data points ({n}) specified")
    return _job(kind, framework, dtype, shape, {axis % len(shape): n})


def _settled_axes(rank: int, s: Shape | None, axes: Shape | None) -> Shape:
    if axes is None:
        if s is not None and len(s) > rank:
            raise ValueError("shape requires more axes than are present")
        return tuple(range(0 if s is None else rank - len(s), rank))
    if not all(-rank <= axis < rank for axis in axes):
        raise ValueError("axes exceeds dimensionality of input")
    axes = tuple(axis % rank for axis in axes)
    if len(set(axes)) != len(axes):
        raise ValueError("all axes must be unique")
    if s is not None and axes and len(s) != len(axes):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    return axes


@functools.lru_cache(1024)
def along_many(
    kind: int, framework: Framework, dtype: Any, shape: Shape, s: Shape | None, axes: Shape | None
) -> Job:
    axes = _settled_axes(len(shape), s, axes)
    lengths = [shape[axis] if n == -1 else n for axis, n in zip(axes, s or (-1,) * len(axes), strict=False)]
    if any(n < 1 for n in lengths):
        raise ValueError(f"invalid number of data points ({lengths}) specified")
    if not axes and kind not in (FFT, IFFT):
        raise ValueError("at least 1 axis must be transformed")
    if s is None and kind in REAL_OUTPUT:
        lengths[-1] = max(1, 2 * (lengths[-1] - 1))
    return _job(kind, framework, dtype, shape, dict(zip(axes, lengths, strict=True)))
