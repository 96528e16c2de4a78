"""Times the whole command at the shapes that observatories record, beside rawspec and beside plain writes."""

import argparse
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Site:
    name: str
    antennas: int
    channels: int
    block_samples: int
    bits: int
    blocks: int
    products: str
    overlap: int = 0

    @property
    def block_bytes(self) -> int:
        return self.antennas * self.channels * self.block_samples * self.bits // 2


SITES = [
    Site("GBT", 1, 64, 524288, 8, 104, "-f 1048576,8,1024 -t 51,128,3072"),
    Site("GBT archive", 1, 64, 516608, 8, 104, "-f 1033216 -t 51"),
    Site("GBT archive", 1, 64, 499712, 8, 104, "-f 999424 -t 51"),
    Site("GBT VEGAS", 1, 32, 1032704, 8, 96, "-f 512 -t 2017", overlap=512),
    Site("Parkes", 1, 1, 12800000, 16, 150, "-f 64000000,256,64000 -t 30,50,2000"),
    Site("MeerKAT", 58, 64, 8192, 8, 64, "-f 131072 -t 1"),
    Site("COSMIC", 22, 64, 32768, 8, 44, "-f 131072 -t 1"),
    Site("ATA", 20, 320, 10480, 4, 64, "-f 5240 -t 2"),
    Site("ATA", 20, 320, 16384, 4, 40, "-f 8192 -t 2"),
    Site("ATA", 20, 320, 16384, 4, 40, "-f 1 -t 32"),
    Site("LOFAR", 1, 412, 65536, 8, 108, "-f 65536,8,64 -t 54,16,3072"),
]


def record(site: Site, anysize: Path, stem: Path) -> None:
    shape = f"--antennas {site.antennas} --channels {site.channels} --block-samples {site.block_samples}"
    amount = f"--bits {site.bits} --blocks {site.blocks}"
    command = [str(anysize), "spec", "--simulate", "--quiet", *shape.split(), *amount.split(), str(stem)]
    names = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    for name in names if site.overlap else []:
        declare_overlap(site, Path(name))


def declare_overlap(site: Site, path: Path) -> None:
    """The simulator has no overlap, and noise needs no more than the card."""
    size = path.stat().st_size
    with path.open("r+b") as file:
        for offset in range(file.read(4096).index(b"OVERLAP ="), size, size // (size // site.block_bytes)):
            file.seek(offset)
            file.write(b"OVERLAP = %20d" % site.overlap)


def remove(folder: Path) -> None:
    """Freeing the pages takes longer than a run, unless it is done in parallel."""
    with ThreadPoolExecutor() as threads:
        list(threads.map(Path.unlink, list(folder.iterdir())))
    folder.rmdir()


def run(command: list[str], out: Path, patience: float | None = None) -> tuple[float, list[int]]:
    """Seconds, and the sizes of the files that the command left in `out`."""
    out.mkdir()
    try:
        start = time.monotonic()
        subprocess.run([*command, "-d", str(out)], check=True, capture_output=True, timeout=patience)
        return time.monotonic() - start, [path.stat().st_size for path in out.iterdir()]
    finally:
        remove(out)


def beside_rawspec(command: list[str], out: Path, ours: float, our_bytes: int, patience: float) -> str:
    try:
        seconds, sizes = run(command, out, patience * ours)
    except subprocess.TimeoutExpired:
        return f"stopped | over {patience:g}"
    except subprocess.CalledProcessError:
        return "fails | "
    return f"{seconds:.1f} | {seconds / ours:.1f}" if sum(sizes) > our_bytes / 2 else "writes too little | "


def beside_writes(program: Path, out: Path, sizes: list[int], ours: float) -> str:
    out.mkdir()
    seconds = float(subprocess.check_output([program, out, *map(str, sizes)]))
    remove(out)
    return f"{seconds:.2f} | {seconds / ours:.0%}"


def time_site(site: Site, options: argparse.Namespace, folder: Path) -> None:
    anysize, out, size = (
        options.bin / "anysize",
        (options.out or folder) / "out",
        site.blocks * site.block_bytes,
    )
    record(site, anysize, folder / "sky")
    for mode in options.modes:
        arguments = [*site.products.split(), "-p", mode, str(folder / "sky")]
        # The first run compiles the kernels, and the first read of a new file in memory is slower.
        run([str(anysize), "spec", "-a", "0", *arguments], out)
        for extension, flags in ((".fil", arguments), (".h5", ["-j", *arguments])):
            ours, sizes = run([str(anysize), "spec", *flags], out)
            peer = writes = " | "
            if options.rawspec:
                peer = beside_rawspec([options.rawspec, *flags], out, ours, sum(sizes), options.patience)
            if sum(sizes) > size / 4:
                writes = beside_writes(options.bin / "bench_writes", out, sizes, ours)
            job = f"{site.name} | `{site.products} -p {mode}` | {extension}"
            print(f"| {job} | {size / 1e9:.1f} | {sum(sizes) / 1e9:.1f} | {ours:.2f} | {peer} | {writes} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder of anysize and bench_writes")
    parser.add_argument("folder", type=Path, help="with room for 45 GB")
    parser.add_argument("--rawspec", help="the program")
    parser.add_argument("--patience", type=float, default=20, help="stop rawspec at so many times our time")
    parser.add_argument("--out", type=Path, help="another folder for the outputs, such as one on a disk")
    parser.add_argument("--only", nargs="+", help="the sites that have one of these as name or FFT length")
    parser.add_argument("--modes", nargs="+", default=["1", "-4"], help="values of -p")
    options = parser.parse_args()
    print("| Site | Products | To | In, GB | Out, GB | anysize, s ", end="")
    print("| rawspec, s | Ratio | Plain writes, s | Share |")
    print("|---" * 10 + "|")
    for site in SITES:
        if options.only is None or {site.name, site.products.split()[1]} & set(options.only):
            folder = options.folder / "site"
            folder.mkdir()
            time_site(site, options, folder)
            remove(folder)


if __name__ == "__main__":
    main()
