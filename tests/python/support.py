"""What the tests share. Under LD_LIBRARY_PATH=build/simgpu, `cupy` is the stand-in beside this file."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import scipy.fft

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
SIMULATED = "simgpu" in os.environ.get("LD_LIBRARY_PATH", "")
FAMILIES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
NORMS = [None, "backward", "ortho", "forward"]


def noise(shape, dtype=complex, seed=0):
    values = np.random.default_rng(seed).normal(size=(*np.empty(shape, bool).shape, 2)) @ [1, 1j]
    return (values if np.dtype(dtype).kind == "c" else 20 * values.real).astype(dtype)


def input_for(name, shape, precision="f"):
    """`precision` is "f" or "d"."""
    return noise(shape, precision if name.startswith(("rfft", "ihfft")) else precision.upper())


def assert_close(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    assert np.linalg.norm(actual - expected) <= 20 * np.finfo(actual.dtype).eps * np.linalg.norm(expected)


def assert_like_scipy(actual, name, x, *arguments, **keywords):
    assert_close(actual, getattr(scipy.fft, name)(x, *arguments, **keywords))


def run_python(source, *arguments, folder=None, **environment):
    """Gives what a new interpreter prints, which must end with status 0."""
    command = [sys.executable, "-c", textwrap.dedent(source), *map(str, arguments)]
    result = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, timeout=240
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
