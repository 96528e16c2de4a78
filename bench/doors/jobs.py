"""A job of each feature, of a given multiple of a usual size. What shapes it is drawn once, for all sizes."""

import argparse
import subprocess
from typing import NamedTuple

import numpy as np

import maxwell as scenes
import synthesis
from synthesis import simulate


class Job(NamedTuple):
    title: str
    words: list  # for door.c and door.py
    command: list | None = None  # None if the feature is only a library


def spec(place, random, size):
    length = round(2 ** random.uniform(5, 14))
    blocks, stem = max(1, round(size * random.uniform(250, 400))), place.folder / "sky"
    shape = f"--simulate --quiet --channels 16 --block-samples 65536 --blocks {blocks}"
    subprocess.run([place.anysize, "spec", *shape.split(), stem], check=True, stdout=subprocess.DEVNULL)
    summed = max(1, 2**16 // length)
    command = ["-f", length, "-t", summed, "-d", ".", stem]
    return Job(f"{4 * blocks:,} MiB at length {length}", [stem, length, summed], command)


def observe(random, size, threads):
    millions, side = size * random.uniform(4, 6), round(size**0.5 * random.uniform(1100, 1400))
    side = max(side, 64)
    seen, _ = synthesis.make_sky(argparse.Namespace(millions=millions, side=side, threads=threads))
    samples = seen.values.shape[0] * seen.values.shape[1]
    return seen, side, 1 / (3 * seen.longest_uv), f"{samples / 1e6:.2g} million samples, {side}²"


def image(place, random, size):
    seen, side, cell, title = observe(random, size, place.threads)
    path, niter, mgain = place.folder / "sky.uvfits", 2000, 0.8
    simulate.write_uvfits(seen, path)
    flags = f"-size {side} {side} -scale {np.degrees(cell)}deg -niter {niter} -mgain {mgain} -name sky"
    return Job(f"{title}, cleaned", [path, side, cell, niter, mgain], [*flags.split(), path])


def gridder(place, random, size):
    seen, side, cell, title = observe(random, size, place.threads)
    path = place.folder / "tracks"
    np.concatenate([seen.uvw.ravel(), seen.frequencies]).astype("d").tofile(path)
    return Job(title, [path, len(seen.uvw), len(seen.frequencies), side, cell])


def maxwell(place, random, size):
    side, steps = max(10, 2 * round(size ** (1 / 3) * random.uniform(38, 50))), random.integers(80, 120)
    path = place.folder / "inp"
    path.write_text(
        f"{scenes.HEAD}{scenes.cube(side)}{scenes.VACUUM}TDPropagationTime = {steps}*TDTimeStep\n"
    )
    return Job(f"{steps} steps of {side}³", [path], [path])


def soup(_place, random, size):
    soups = max(1, round(size * random.uniform(7e4, 1.3e5)))
    return Job(f"{soups:,} soups", ["k_doors", soups], ["-s", "k_doors", "-n", soups])


def fft(_place, random, size):
    length = round(2 ** random.uniform(5, 14))
    rows = max(1, round(size * random.uniform(4e6, 8e6) / length))
    return Job(f"{rows:,} x {length} on the host", [rows, length])


FEATURES = {make.__name__: make for make in (spec, image, maxwell, soup, fft, gridder)}
