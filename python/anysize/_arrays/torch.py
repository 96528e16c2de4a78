from typing import Any

import torch
from torch.autograd.forward_ad import unpack_dual
from torch.utils.dlpack import to_dlpack

from .framework import HOST, Array, Framework, Shape


class PyTorch(Framework):
    has_streams = True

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

    def is_capturing(self, gpu: int) -> bool:
        return bool(torch.cuda.is_current_stream_capturing())
