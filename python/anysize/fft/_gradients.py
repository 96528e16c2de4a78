"""PyTorch's gradients. A transform is linear, so they are transforms too, and can be differentiated again."""

from typing import Any

import torch

from .._arrays import Array
from ._run import many_axes
from ._settings import Settings, settings, using
from ._shapes import FFT, HFFT, IFFT, IHFFT, IRFFT, REAL_INPUT, REAL_OUTPUT, RFFT, Job

_ADJOINT_KIND = {FFT: IFFT, IFFT: FFT, RFFT: IFFT, IHFFT: FFT, IRFFT: RFFT, HFFT: IHFFT}
_ADJOINT_NORM = {None: "forward", "backward": "forward", "ortho": "ortho", "forward": "backward"}


class _Call:
    """It carries the settings, since PyTorch runs a GPU's backward pass on another thread."""

    def __init__(self, job: Job, norm: str | None, workers: int, now: Settings) -> None:
        self.job, self.norm, self.workers, self.settings = job, norm, workers, now
        whole = job.output_shape if job.kind in REAL_OUTPUT else job.input_shape
        self.lengths = [whole[axis] for axis in job.axes]
        # From the end, since torch.vmap adds axes in front.
        self.axes = [axis - len(whole) for axis in job.axes]

    def _run(self, kind: int, x: Array, norm: str | None) -> Array:
        if x._is_zerotensor():  # a gradient without memory, such as that of sgn
            x = x.clone()
        with using(self.settings):
            rest = (norm, False, self.workers or None, None, None, None)
            return many_axes(kind, x, self.lengths, self.axes, rest)

    def forward(self, x: Array) -> Array:
        return self._run(self.job.kind, x, self.norm)

    def adjoint(self, gradient: Array) -> Array:
        result = self._run(_ADJOINT_KIND[self.job.kind], gradient, _ADJOINT_NORM[self.norm])
        if self.job.kind in REAL_INPUT:
            return result.real
        if self.job.kind in REAL_OUTPUT:
            # These bins stood for their mirror images too.
            axis = self.axes[-1]
            result.narrow(axis, 1, self.lengths[-1] - result.shape[axis]).mul_(2)
        return result


class _Transform(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(x: Array, call: _Call) -> Array:
        return call.forward(x.detach())

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Array, _Call], output: Array) -> None:
        context.call = inputs[1]

    @staticmethod
    def backward(context: Any, gradient: Array) -> tuple[Array, None]:
        return context.call.adjoint(gradient), None

    @staticmethod
    def jvp(context: Any, tangent: Array, _: None) -> Array:
        return context.call.forward(tangent)

    @staticmethod
    def vmap(_: Any, mapped: tuple[int, None], x: Array, call: _Call) -> tuple[Array, int]:
        return call.forward(x.movedim(mapped[0], 0)), 0


def transform_with_gradient(x: Array, job: Job, norm: str | None, workers: int) -> Array:
    return _Transform.apply(x, _Call(job, norm, workers, settings.get()))
