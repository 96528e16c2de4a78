"""Gathers the product's kernels as each card gets them, and gives them to NVRTC 12 and 13 for that card.

    matrix.py BUILD [--only ARCHITECTURE... | --sample | --compile-sample MAJOR]

An NVRTC is looked for as the library does.
"""

import argparse
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import jobs
from kernels import Kernel, cover, files_not_reached, kept_in, names_not_reached

SKIPPED = 77
OLDEST = 52
# The oldest card runs everything, and a new one what needs tensor cores.
SAMPLE = {OLDEST: jobs.EACH_SOURCE, 120: [jobs.IMAGE]}


class Target(NamedTuple):
    architecture: int
    cuda: str
    limits: str


class Matrix:
    def __init__(self, build, folder):
        self.build, self.folder = build, build / folder
        self.faults, self.skips, self.compilations = [], [], 0

    def clear(self):
        shutil.rmtree(self.folder, ignore_errors=True)

    def fit(self, *arguments):
        command = [self.build / "bin/test_card_fit", *map(str, arguments)]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)

    def targets(self, majors=(12, 13)):
        for major in majors:
            listing = self.fit(major)
            if listing.returncode == SKIPPED:
                self.skips.append(listing.stdout.strip())
                continue
            listing.check_returncode()
            cuda, *rows = listing.stdout.splitlines()
            for architecture, limits in (row.split(" ", 1) for row in rows):
                if int(architecture) >= OLDEST:
                    yield Target(int(architecture), cuda, limits)

    def gather(self, architecture, wanted):
        kept = self.folder / f"sm_{architecture}"
        kept.mkdir(parents=True, exist_ok=True)
        failed = [job for job in wanted if not jobs.run(job, architecture, self.build, kept)]
        self.faults += [f"sm_{architecture}: {job.command} failed" for job in failed]
        kernels = kept_in(kept)
        print(f"as sm_{architecture}: {len(wanted)} jobs, {len(kernels)} kernels", flush=True)
        return kernels

    def compile(self, target, kernels):
        name = f"sm_{target.architecture} with NVRTC {target.cuda}"
        done = self.fit(target.cuda, target.architecture, *(kernel.folder for kernel in kernels))
        log = self.folder / f"sm_{target.architecture}-{target.cuda}.log"
        log.write_text(done.stdout)
        self.compilations += len(kernels)
        print(f"{name}: {len(kernels)} kernels", flush=True)
        if done.returncode != 0:
            print(done.stdout)
            self.faults.append(f"{name}: a kernel does not compile or fit; see {log}")

    def require_none(self, unreached, where):
        self.faults += [f"{where}: no job reaches {each}" for each in unreached]

    def gather_sample(self):
        self.clear()
        kernels = [kernel for card, wanted in SAMPLE.items() for kernel in self.gather(card, wanted)]
        self.require_none(names_not_reached(kernels) + files_not_reached(kernels, self.build), "the sample")

    def compile_sample(self, major):
        for target in self.targets([major]):
            if target.architecture in SAMPLE:
                kernels = kept_in(self.folder / f"sm_{target.architecture}")
                gridders = [kernel for kernel in kernels if kernel.name == "asz_gridder"]
                if not gridders:
                    self.faults.append(f"sm_{target.architecture}: the sample has no gridder")
                self.compile(target, gridders)

    def run_card(self, targets):
        """Each target compiles every source. The other variants are dealt out among them."""
        architecture = targets[0].architecture
        kernels = self.gather(architecture, jobs.EACH_SOURCE + jobs.OTHER_VARIANTS + more_jobs(architecture))
        common = cover(kernels, Kernel.sources)
        self.require_none(names_not_reached(common), f"sm_{architecture}")
        others = cover(kernels, Kernel.variants, common)
        for place, target in enumerate(targets):
            self.compile(target, common + others[place :: len(targets)])
        return common

    def run_all(self, only):
        self.clear()
        cards = defaultdict(list)
        for target in sorted(self.targets()):
            if not only or target.architecture in only:
                cards[card_of(target)].append(target)
        compiled = [kernel for targets in cards.values() for kernel in self.run_card(targets)]
        if compiled and not only:
            self.require_none(files_not_reached(compiled, self.build), "all cards")


def card_of(target):
    """Architectures with the same limits get the same kernels, but the old cards run more jobs."""
    return target.architecture if target.architecture in jobs.OLD_CARDS else target.limits


def more_jobs(architecture):
    return jobs.MORE_FOR_OLD_CARDS if architecture in jobs.OLD_CARDS else []


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("build", type=Path)
    parser.add_argument("--sample", action="store_true", help="only gather the kernels of two cards")
    parser.add_argument(
        "--compile-sample", type=int, metavar="MAJOR", help="give a few of those to one NVRTC"
    )
    parser.add_argument("--only", type=int, nargs="+", metavar="ARCHITECTURE")
    options = parser.parse_args()
    samples = options.sample or options.compile_sample
    matrix = Matrix(options.build.resolve(), "cards-sample" if samples else "cards")
    if options.sample:
        matrix.gather_sample()
    elif options.compile_sample:
        matrix.compile_sample(options.compile_sample)
    else:
        matrix.run_all(options.only)
    print(f"{matrix.compilations} compilations", *matrix.skips, *matrix.faults, sep="\n")
    if matrix.faults:
        return 1
    return SKIPPED if not options.sample and (matrix.skips or not matrix.compilations) else 0


if __name__ == "__main__":
    sys.exit(main())
