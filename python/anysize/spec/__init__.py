"""The spectrometer: channelised voltages, from GUPPI RAW files or arrays, to spectra at any FFT length."""

from ._files import Tone, read, simulate, write_files
from ._recording import Recording
from ._reduce import reduce
from ._request import Product
from ._spectra import Header, Spectra
from ._voltages import Voltages

__all__ = [
    "Header",
    "Product",
    "Recording",
    "Spectra",
    "Tone",
    "Voltages",
    "read",
    "reduce",
    "simulate",
    "write_files",
]
