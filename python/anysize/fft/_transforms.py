"""The transforms, with scipy.fft's signatures and two keywords more."""

from typing import Literal, Protocol, SupportsIndex

from .._arrays import Array
from ._run import MaybeStep, many_axes, one_axis
from ._shapes import FFT, HFFT, IFFT, IHFFT, IRFFT, RFFT, Integers

Norm = Literal["backward", "ortho", "forward"] | None

_ABOUT = """{what}, like scipy.fft.{name}.

`x` may be an array of NumPy, CuPy, PyTorch or JAX, and the result is of the same kind and on the same device.
For an array on a GPU, `load` and `store` take a `Step` to fuse into the transform.
"""


class OneAxis(Protocol):
    def __call__(
        self,
        x: Array,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        load: MaybeStep = None,
        store: MaybeStep = None,
    ) -> Array: ...


class ManyAxes(Protocol):
    def __call__(
        self,
        x: Array,
        s: Integers | None = None,
        axes: Integers | None = ...,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        load: MaybeStep = None,
        store: MaybeStep = None,
    ) -> Array: ...


def _name(function: object, name: str, what: str) -> None:
    """So that help shows it and pickle finds it."""
    about = _ABOUT.format(what=what, name=name)
    for key, value in {"name": name, "qualname": name, "module": "anysize.fft", "doc": about}.items():
        setattr(function, f"__{key}__", value)


def _one(kind: int, name: str, what: str) -> OneAxis:
    def transform(
        x: Array,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        load: MaybeStep = None,
        store: MaybeStep = None,
    ) -> Array:
        return one_axis(kind, x, n, axis, (norm, overwrite_x, workers, plan, load, store))

    _name(transform, name, f"{what} along one axis")
    return transform


def _many(kind: int, name: str, what: str, usual_axes: Integers | None) -> ManyAxes:
    def transform(
        x: Array,
        s: Integers | None = None,
        axes: Integers | None = usual_axes,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        load: MaybeStep = None,
        store: MaybeStep = None,
    ) -> Array:
        return many_axes(kind, x, s, axes, (norm, overwrite_x, workers, plan, load, store))

    _name(transform, name, f"{what} along several axes")
    return transform


def _family(kind: int, name: str, what: str) -> tuple[OneAxis, ManyAxes, ManyAxes]:
    return (
        _one(kind, name, what),
        _many(kind, f"{name}2", what, (-2, -1)),
        _many(kind, f"{name}n", what, None),
    )


fft, fft2, fftn = _family(FFT, "fft", "The discrete Fourier transform")
ifft, ifft2, ifftn = _family(IFFT, "ifft", "The inverse discrete Fourier transform")
rfft, rfft2, rfftn = _family(RFFT, "rfft", "The transform of real values")
irfft, irfft2, irfftn = _family(IRFFT, "irfft", "The inverse transform to real values")
hfft, hfft2, hfftn = _family(HFFT, "hfft", "The transform of half a Hermitian signal")
ihfft, ihfft2, ihfftn = _family(IHFFT, "ihfft", "The inverse transform of a real spectrum")
