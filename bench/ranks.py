"""Each tool on the CPU: ranks of one thread beside one process with as many threads, by the whole command."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import maxwell
import synthesis
from synthesis import simulate

LAUNCH = Path(__file__).resolve().parents[1] / "tests/ranks/launch"


class Table:
    def __init__(self, options, folder):
        self.options, self.folder = options, folder
        self.anysize = options.bin.resolve() / "anysize"
        cores = options.threads
        print(
            f"| Job | {cores} threads, s | {cores} ranks, s | Share of the speed | MiB alone | MiB a rank |"
        )
        print("|---|---|---|---|---|---|")

    def measure(self, command, own_time):
        with tempfile.TemporaryDirectory(dir=self.folder) as work:
            done = subprocess.run(
                [sys.executable, "-S", "-c", synthesis.MEASURE, *command],
                cwd=work,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                check=False,
            )
        if done.returncode != 0:
            sys.exit(f"{command} failed:\n{done.stderr}")
        if self.options.verbose:
            print(done.stderr, file=sys.stderr)
        seconds, mebibytes = map(float, done.stdout.split())  # those of the largest process
        return float(done.stderr) if own_time else seconds, mebibytes

    def compare(self, name, command, own_time=False):
        """`command` lacks its last word, the number of threads."""
        cores = str(self.options.threads)
        (alone, whole), (shared, part) = (
            min(self.measure(each, own_time) for _ in range(self.options.runs))
            for each in ([*command, cores], [LAUNCH, "-n", cores, *command, "1"])
        )
        print(
            f"| {name} | {alone:.2f} | {shared:.2f} | {alone / shared:.0%} | {whole:.0f} | {part:.0f} |",
            flush=True,
        )

    def tool(self, name, arguments):
        tool, *rest = shlex.split(arguments)
        self.compare(name, [self.anysize, tool, "--device", "cpu", *rest, "--threads"])

    def scaled(self, amount):
        """So that a job takes about as long on any number of cores."""
        return max(1, round(amount * self.options.threads / 16 * self.options.scale))


def start(table):
    table.tool("Starting and ending", "soup -n 1 -o -")


def spec(table):
    stem, blocks = table.folder / "sky", table.scaled(256)
    recording = f"--simulate --quiet --channels 64 --block-samples 524288 --blocks {blocks} {stem}"
    subprocess.run([table.anysize, "spec", *recording.split()], check=True, stdout=subprocess.DEVNULL)
    table.tool(
        f"`spec`, {blocks / 8:g} GiB, three products", f"spec -d . -f 1048576,8,1024 -t 8,128,3072 {stem}"
    )
    for file in table.folder.glob("sky.*"):
        file.unlink()


def image(table):
    millions, side = table.scaled(100), 4096
    seen, flags = synthesis.make_sky(
        argparse.Namespace(millions=millions, side=side, threads=table.options.threads)
    )
    simulate.write_uvfits(seen, table.folder / "sky.uvfits")
    del seen
    for name, more in [
        ("dirty", ""),
        ("clean", "-niter 10000 -mgain 0.8"),
        ("clean in 16 channels", "-niter 1000 -mgain 0.8 -channels-out 16 -no-dirty"),
    ]:
        table.tool(
            f"`image`, {millions}M samples, {side}², {name}",
            f"image --verbose {flags} {more} {table.folder}/sky.uvfits",
        )


def fields(table):
    steps = table.scaled(60)
    for name, text in [
        ("384³, vacuum", maxwell.cube(384) + maxwell.VACUUM),
        ("384³, CPML, current, sphere, probes", maxwell.cube(384) + maxwell.LOADED),
        ("192² by 1536, periodic vacuum", maxwell.periodic(192, 192, 1536) + maxwell.VACUUM),
    ]:
        path = table.folder / "inp"
        path.write_text(f"{maxwell.HEAD}{text}TDPropagationTime = {steps}*TDTimeStep\n")
        table.tool(f"`maxwell`, {steps} steps of {name}", f"maxwell {path}")


def soup(table):
    soups = table.scaled(2_000_000)
    table.tool(f"`soup`, {soups:,} soups", f"soup -s k_bench -n {soups}")


def fft(table):
    table.compare(
        "The FFT, 601³, one transform",
        [table.options.bin.resolve() / "bench_fft_slabs", "601"],
        own_time=True,
    )


def main():
    parts = {"start": start, "spec": spec, "image": image, "maxwell": fields, "soup": soup, "fft": fft}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="where the programs are")
    parser.add_argument("folder", type=Path, help="for inputs and outputs: 3 GiB for each thread")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--scale", type=float, default=1, help="of the jobs' lengths")
    parser.add_argument("--runs", type=int, default=2, help="of which the fastest counts")
    parser.add_argument("--verbose", action="store_true", help="pass on what the command says")
    options = parser.parse_args()
    if shutil.which("mpirun") is None:
        print("Skipped, since there is no mpirun")
        return
    with tempfile.TemporaryDirectory(dir=options.folder.resolve()) as folder:
        table = Table(options, Path(folder))
        for name in options.only:
            parts[name](table)


if __name__ == "__main__":
    main()
