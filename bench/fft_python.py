"""Calls from Python beside each framework's own FFT, and anysize.spec beside the command.

Usage: fft_python.py BIN FOLDER, with the command's folder and one for a recording.
"""

import importlib
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import anysize

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
CORES = len(os.sched_getaffinity(0))
HOST_SHAPES = [(64,), (2048, 1024), (400, 5242)]
GPU_SHAPES = [(64,), (32768, 1024), (6400, 5242)]


def microseconds(call, wait):
    """The best of five rounds that each take 20 ms or more, with all their work finished."""

    def time_round(calls):
        start = time.perf_counter()
        for _ in range(calls):
            result = call()
        wait(result)
        return time.perf_counter() - start

    time_round(1)
    calls = 1
    while time_round(calls) < 0.02:
        calls *= 2
    return 1e6 * min(time_round(calls) for _ in range(5)) / calls


def compare(name, shapes, put, theirs, wait=lambda _: None, workers=1):
    for shape in shapes:
        x = put(np.resize(np.random.default_rng(0).random(2 * shape[-1], "f").view("F"), shape))
        with anysize.fft.set_workers(workers):
            times = [microseconds(lambda f=f, x=x: f(x), wait) for f in (anysize.fft.fft, theirs)]
        print(f"| {name} | {' x '.join(map(str, shape))} | {times[0]:,.1f} | {times[1]:,.1f} |", flush=True)


def on_numpy(fft):
    compare("NumPy, beside SciPy", HOST_SHAPES, np.asarray, fft.fft)
    with fft.set_workers(CORES):
        compare(f"The same on {CORES} cores", HOST_SHAPES[1:], np.asarray, fft.fft, workers=CORES)


def on_cupy(cupy):
    compare("CuPy", GPU_SHAPES, cupy.asarray, cupy.fft.fft, lambda _: cupy.cuda.Device().synchronize())


def on_torch(torch):
    compare("PyTorch, CPU", HOST_SHAPES, torch.tensor, torch.fft.fft, workers=torch.get_num_threads())
    if torch.cuda.is_available():
        compare(
            "PyTorch, CUDA",
            GPU_SHAPES,
            lambda x: torch.tensor(x).cuda(),
            torch.fft.fft,
            lambda _: torch.cuda.synchronize(),
        )


def on_jax(jax):
    place = jax.default_backend().upper()
    shapes = HOST_SHAPES if place == "CPU" else GPU_SHAPES
    compare(f"JAX, {place}", shapes, jax.device_put, jax.numpy.fft.fft, jax.block_until_ready, CORES)


def transforms():
    print("| Arrays | complex64 | anysize, µs | Their own, µs |\n|---|---|---|---|")
    for name, measure in {"scipy.fft": on_numpy, "cupy": on_cupy, "torch": on_torch, "jax": on_jax}.items():
        try:
            module = importlib.import_module(name)
        except ImportError:
            print(f"| {name} | skipped: not installed | | |")
        else:
            measure(module)


def spectrometer(command, stem):
    files = anysize.spec.simulate(stem, channels=64, block_samples=2**18, blocks=min(32, 4 * CORES))
    product = anysize.spec.Product(1024, 256)
    ways = {
        "`anysize.spec.reduce`": lambda: anysize.spec.reduce(stem, product),
        "The command, whole process": lambda: subprocess.run(
            [command, "spec", "--quiet", "-f1024", "-t256", "-d-", stem],
            check=True,
            stdout=subprocess.DEVNULL,
        ),
    }
    print(f"\n| {files[0].stat().st_size >> 20} MiB, `-f 1024 -t 256` | Second run, s |\n|---|---|")
    for name, run in ways.items():
        run()
        start = time.perf_counter()
        run()
        print(f"| {name} | {time.perf_counter() - start:.2f} |")
    files[0].unlink()


if __name__ == "__main__":
    transforms()
    spectrometer(Path(sys.argv[1]) / "anysize", Path(sys.argv[2]) / "python")
