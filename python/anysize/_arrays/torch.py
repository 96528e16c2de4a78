from typing import TYPE_CHECKING, Any

import torch
from torch.autograd.forward_ad import unpack_dual
from torch.utils.dlpack import to_dlpack

from .framework import HOST, Array, Framework, Shape

if TYPE_CHECKING:
    from .._native import Context


class PyTorch(Framework):
    """Its pool gives freed memory only to later work on the same stream, and keeps a graph's apart."""

    def __init__(self) -> None:
        super().__init__(torch)

    def adopt(self, x: Array) -> Array:
        if not (x.is_cuda or x.is_cpu):
            raise TypeError(f"anysize takes tensors on the CPU or CUDA, not on {x.device}")
        return x

    def gpu(self, x: Array) -> int:
        return int(x.get_device()) if x.is_cuda else HOST

    def is_plain(self, x: Array) -> bool:
        return not (x.is_conj() or x.is_neg())

    def has_gradient(self, x: Array) -> bool:
        return bool(x.requires_grad and torch.is_grad_enabled()) or unpack_dual(x).tangent is not None

    def empty(self, like: Array, shape: Shape, dtype: Any) -> Array:
        return like.new_empty(shape, dtype=dtype)

    def assignable(self, x: Array, dtype: Any) -> Array:
        return x.to(dtype)

    def stream(self, gpu: int) -> int:
        return int(torch.cuda.current_stream(gpu).cuda_stream)

    def export(self, x: Array) -> object:
        return to_dlpack(x)

    def release(self, context: "Context", gpu: int, result: Array, temporaries: list[Array]) -> None:
        pass
