"""scipy.fft's complex and real transforms, for arrays of NumPy, CuPy, PyTorch and JAX.

The module is also a back end: `scipy.fft.set_backend(anysize.fft)`.
"""

from typing import Any

from . import _transforms
from ._helpers import fftfreq, fftshift, ifftshift, next_fast_len, rfftfreq
from ._settings import CacheInfo, cache_clear, cache_info, get_workers, options, set_cache_limits, set_workers
from ._shapes import LongDoubleError as _LongDoubleError
from ._steps import Step
from ._transforms import (
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)

__all__ = [
    "CacheInfo",
    "Step",
    "cache_clear",
    "cache_info",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "get_workers",
    "hfft",
    "hfft2",
    "hfftn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "options",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "set_cache_limits",
    "set_workers",
]

__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(method: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    transform = getattr(_transforms, method.__name__, None)
    if transform is None or keywords.get("plan") is not None:
        return NotImplemented
    try:
        return transform(*arguments, **keywords)
    except _LongDoubleError:
        return NotImplemented
