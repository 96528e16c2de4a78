"""One job of jobs.py through Python. It prints its seconds on stderr.

Usage: door.py FEATURE DEVICE ARGUMENT...
"""

import sys
import timeit
from ast import literal_eval
from functools import partial

import numpy as np

import anysize

LEAST_CALLS, LEAST_SECONDS = 3, 0.05


def spec(device, stem, length, summed):
    return partial(anysize.spec.write_files, stem, anysize.spec.Product(length, summed), ".", device=device)


def image(device, path, side, cell, niter, mgain):
    options = {"size": side, "scale": cell, "niter": niter, "mgain": mgain}
    return partial(anysize.image.synthesise, path, name="sky", keep=(), device=device, **options)


def maxwell(device, path):
    return partial(anysize.maxwell.run, path, device=device)


def soup(device, seed, soups):
    return partial(anysize.soup.run, ".", soups, seed, device=device)


def fft(device, rows, length):
    values = np.ones((rows, length), "F")

    def call():
        with anysize.fft.options(**({} if device == "auto" else {"engine": device})):
            anysize.fft.fft(values, workers=-1)

    return call


def gridder(device, path, rows, channels, side, cell):
    uvw, freq = np.split(np.fromfile(path), [3 * rows])
    arrays = {"uvw": uvw.reshape(rows, 3), "freq": freq, "vis": np.ones((rows, channels), "F")}
    field = {"npix_x": side, "npix_y": side, "pixsize_x": cell, "pixsize_y": cell, "do_wgridding": True}
    return partial(anysize.image.vis2dirty, **arrays, **field, epsilon=1e-4, nthreads=0, device=device)


def main():
    feature, device, *words = sys.argv[1:]
    call = globals()[feature](device, *(literal_eval(word) if word[0].isdigit() else word for word in words))
    first, later = timeit.timeit(call, number=1), []
    while feature in ("fft", "gridder") and (len(later) < LEAST_CALLS or sum(later) < LEAST_SECONDS):
        later.append(timeit.timeit(call, number=1))
    print(min(later, default=first), file=sys.stderr)


if __name__ == "__main__":
    main()
