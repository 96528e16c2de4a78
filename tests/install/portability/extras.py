"""The check of `extras`, in an environment that has one extra and under a simulated driver."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Literal

import anysize

CUDA = int(os.environ["SIMGPU_DRIVER"]) // 1000
COMMAND = Path(sys.prefix, "bin/anysize")
KERNELS = Path(os.environ["ANYSIZE_CACHE_DIR"])


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def from_wheel(name: str, text: str) -> Path:
    (path,) = {Path(found) for found in re.findall(rf"/\S*/{name}\.so[.\d]*", text)}
    print(path)
    assert path.is_relative_to(sys.prefix)
    return path


def count_real_kernels() -> int:
    return sum(b"\x7fELF" in path.read_bytes() for path in KERNELS.glob("*/*"))


def mapped_after_trying(engine: Literal["gpu", "cufft"]) -> str:
    try:
        with anysize.fft.options(engine=engine):
            anysize.fft.fft([1j] * 64)
    except RuntimeError as error:
        print("As it must without a GPU:", error)
    return Path("/proc/self/maps").read_text()


def check_command() -> None:
    """It starts from the user's variables, not from those that the import has set here."""
    command = ["env", "--unset=ANYSIZE_CUDA_LIBRARIES", str(COMMAND)]
    from_wheel("libnvrtc", output_of(*command, "devices"))
    stem = Path(sys.prefix, "scan")
    output_of(*command, "spec", "--simulate", stem)
    log = output_of("env", "LD_DEBUG=libs", *command, "spec", "--device", "gpu", "-f", "64", "-t", "4", stem)
    from_wheel("libnvrtc-builtins", "\n".join(re.findall("calling init: .*", log)))
    assert count_real_kernels() > 0


def check_package() -> None:
    before = count_real_kernels()
    mapped = mapped_after_trying("gpu")
    from_wheel("libnvrtc", mapped)
    from_wheel("libnvrtc-builtins", mapped)
    assert count_real_kernels() > before

    cufft = from_wheel("libcufft", mapped_after_trying("cufft"))
    # Only a plan on a GPU makes cuFFT open nvJitLink, which it does by its own run path.
    (run_path,) = re.findall(r"PATH\).*\[(.*)\]", output_of("readelf", "--dynamic", cufft))
    folders = run_path.replace("$ORIGIN", str(cufft.parent)).split(":")
    assert any(Path(folder, f"libnvJitLink.so.{CUDA}").exists() for folder in folders)


check_command()
check_package()
