"""scipy.fft's helpers, which the arrays' own frameworks work out."""

from typing import Any

import numpy as np

from .._arrays import Array, framework_of
from ._shapes import Integers


def _shift(name: str, x: Array, axes: Integers | None) -> Array:
    namespace = framework_of(x).namespace
    keyword = "dim" if namespace.__name__ == "torch" else "axes"
    return getattr(namespace.fft, name)(x, **{keyword: axes})


def fftshift(x: Array, axes: Integers | None = None) -> Array:
    """Moves the zero frequency to the middle."""
    return _shift("fftshift", x, axes)


def ifftshift(x: Array, axes: Integers | None = None) -> Array:
    """Undoes `fftshift`."""
    return _shift("ifftshift", x, axes)


def fftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Array:
    """The frequencies of `fft`'s bins, as an array of the module `xp`, by default NumPy."""
    return (xp or np).fft.fftfreq(n, d=d, **({} if device is None else {"device": device}))


def rfftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Array:
    """The frequencies of `rfft`'s bins, as an array of the module `xp`, by default NumPy."""
    return (xp or np).fft.rfftfreq(n, d=d, **({} if device is None else {"device": device}))


def next_fast_len(target: int, real: bool = False) -> int:
    """The first length from `target` on that has only small primes. It needs SciPy."""
    import scipy.fft

    return int(scipy.fft.next_fast_len(target, real))
