"""The public FFT on host arrays, beside measured FFTW plans and scipy.fft, on one thread and on all cores."""

import argparse
import ctypes
import math
import os
import random
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.fft

BATCH_POINTS = 1 << 20
TIMING_SECONDS = 0.03
GROUPS = ("batch", "long", "real", "2-D, 3-D", "short")


class Case(NamedTuple):
    group: str
    kind: str
    precision: str
    shape: tuple[int, ...]
    axes: tuple[int, ...]

    def words(self):
        return [self.kind, self.precision, ",".join(map(str, self.shape)), ",".join(map(str, self.axes))]

    def __str__(self):
        shape = " x ".join(f"**{n}**" if i in self.axes else str(n) for i, n in enumerate(self.shape))
        return f"{self.kind}, {self.precision}, {shape}"


def draw_cases(seed):
    """Round sizes come in both precisions, and random ones in each by turns. Transformed axes are in bold."""
    dice = random.Random(seed)

    def lengths(count, low, high):
        return [int(low * (high / low) ** ((i + dice.random()) / count)) for i in range(count)]

    def rows(length):
        return (BATCH_POINTS // length, length), (1,)

    def whole(*shape):
        return shape, tuple(range(len(shape)))

    round_sizes = [("batch", "fft", *rows(n)) for n in (16, 64, 256, 1000, 1024, 4096, 16384)]
    round_sizes += [("batch", "fft", (1024, 1024), (0,))]
    round_sizes += [("long", "fft", *whole(n)) for n in (1 << 16, 1 << 18, 10**6, 1 << 21)]
    round_sizes += [("real", kind, *rows(n)) for kind, n in (("rfft", 128), ("irfft", 1024), ("rfft", 4096))]
    round_sizes += [("real", "rfft", *whole(1 << 20))]
    round_sizes += [("2-D, 3-D", "fft", *whole(1024, 1024)), ("2-D, 3-D", "fft", *whole(128, 128, 128))]
    round_sizes += [("2-D, 3-D", "rfft", *whole(1000, 1000)), ("2-D, 3-D", "fft", (1024, 32, 32), (1, 2))]
    round_sizes += [("short", "fft", *whole(n)) for n in (64, 1000)]

    random_sizes = [("batch", "fft", *rows(n)) for n in lengths(8, 8, 30000)]
    random_sizes += [("long", "fft", *whole(n)) for n in lengths(4, 30000, 1500000)]
    random_sizes += [("real", dice.choice(("rfft", "irfft")), *rows(n)) for n in lengths(6, 8, 300000)]
    random_sizes += [("2-D, 3-D", kind, *whole(*lengths(2, 400, 1500))) for kind in ("fft", "irfft")]
    random_sizes += [("2-D, 3-D", kind, *whole(*lengths(3, 50, 160))) for kind in ("rfft", "fft")]
    random_sizes += [("short", "fft", *whole(n)) for n in lengths(4, 8, 8000)]

    precisions = ("single", "double")
    cases = [Case(group, kind, each, *rest) for group, kind, *rest in round_sizes for each in precisions]
    cases += [
        Case(group, kind, precisions[i % 2], *rest) for i, (group, kind, *rest) in enumerate(random_sizes)
    ]
    return sorted(cases, key=lambda case: GROUPS.index(case.group))


def keep_freed_memory():
    """SciPy allocates each result. This spares it the page faults, which the other two do not pay."""
    trim_threshold, mmap_max = -1, -4
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 2**31 - 1)
    libc.mallopt(mmap_max, 0)


def scipy_seconds(case, threads):
    shape = list(case.shape)
    lengths = [shape[axis] for axis in case.axes]
    if case.kind == "irfft":
        shape[case.axes[-1]] = lengths[-1] // 2 + 1
    real = np.float64 if case.precision == "double" else np.float32
    shape[-1] *= 1 if case.kind == "rfft" else 2
    data = np.random.default_rng(1).random(shape, real)
    data = data if case.kind == "rfft" else data.view(np.result_type(real, np.complex64))
    if len(lengths) == 1:
        function, arguments = getattr(scipy.fft, case.kind), (data, lengths[0], case.axes[0])
    else:
        function, arguments = getattr(scipy.fft, case.kind + "n"), (data, lengths, case.axes)
    samples, end = [], time.perf_counter() + TIMING_SECONDS
    while len(samples) < 3 or time.perf_counter() < end:
        start = time.perf_counter()
        function(*arguments, workers=threads)
        samples.append(time.perf_counter() - start)
    return min(samples)


def run_program(options, verb, case, threads):
    wisdom = options.wisdom / "-".join([*case.words(), str(threads)])
    command = [options.program, verb, str(threads), str(options.planning), wisdom, *case.words()]
    return [float(word) for word in subprocess.check_output(command).split()]


def plan_all(options, jobs, cores):
    """Side by side, the longest first. Returns the jobs for which FFTW ran out of time."""
    jobs = sorted(jobs, key=lambda job: -max(job[0].shape))
    with ThreadPoolExecutor(cores) as pool:
        seconds = pool.map(lambda job: run_program(options, "plan", *job)[0], jobs)
        return {job for job, taken in zip(jobs, seconds, strict=True) if taken >= options.planning}


def print_cases(options, cases, threads, cut_short):
    print(f"| {threads} thread(s) | Planning, µs | Run, µs | x FFTW | x scipy.fft |\n|---|---|---|---|---|")
    ratios = {}
    for case in cases:
        planning, ours, fftw = run_program(options, "time", case, threads)
        ratios[case] = (fftw / ours, scipy_seconds(case, threads) / ours)
        mark = " (planning cut short)" if (case, threads) in cut_short else ""
        times = f"{planning * 1e6:.0f} | {ours * 1e6:.{2 if ours < 1e-4 else 0}f}"
        print(f"| {case} | {times} | {ratios[case][0]:.2f}{mark} | {ratios[case][1]:.2f} |", flush=True)
    return ratios


def is_round(case):
    return all(math.gcd(case.shape[axis], 30**64) == case.shape[axis] for axis in case.axes)


def print_summary(ratios, threads, cut_short):
    print(f"\n| {threads} thread(s) | Cases | x FFTW, geometric mean | Worst | x scipy.fft | Worst |")
    print("|---|---|---|---|---|---|")
    sets = {group: [case for case in ratios if case.group == group] for group in GROUPS}
    sets["no prime above 5"] = [case for case in ratios if is_round(case)]
    sets["planned in full"] = [case for case in ratios if (case, threads) not in cut_short]
    sets["all"] = list(ratios)
    for name, cases in sets.items():
        if cases:
            columns = zip(*(ratios[case] for case in cases), strict=True)
            cells = [f"{statistics.geometric_mean(column):.2f} | {min(column):.2f}" for column in columns]
            print(f"| {name} | {len(cases)} | {' | '.join(cells)} |")
    print()


def main():
    cores = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="bench_fft_cpu")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({1, cores}))
    parser.add_argument("--planning", type=float, default=5, help="FFTW's most seconds for a plan")
    parser.add_argument(
        "--wisdom",
        type=Path,
        help="a folder that keeps FFTW's plans between runs, but not which were cut short",
    )
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    options = parser.parse_args()
    keep_freed_memory()
    cases = [case for case in draw_cases(options.seed) if case.group in options.only]
    # Nobody would give threads to FFTW for one short transform.
    suited = {count: [c for c in cases if count == 1 or c.group != "short"] for count in options.threads}
    with tempfile.TemporaryDirectory() as folder:
        options.wisdom = options.wisdom or Path(folder)
        cut_short = plan_all(options, [(case, count) for count in suited for case in suited[count]], cores)
        for count in suited:
            print_summary(print_cases(options, suited[count], count, cut_short), count, cut_short)


if __name__ == "__main__":
    main()
