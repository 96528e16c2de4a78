"""Fourier transforms, radio astronomy, electromagnetic fields and Life at any size, on the CPU or a GPU."""

from _anysize_launch.nvidia import announce_wheels as _announce_wheels

from . import fft, image, maxwell, soup, spec
from ._listener import InputWarning
from ._native import version as __version__

__all__ = ["InputWarning", "__version__", "fft", "image", "maxwell", "soup", "spec"]

_announce_wheels()
