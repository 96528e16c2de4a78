"""Small jobs on the simulated GPU. Each checks its own results, and fails if they are wrong."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
PYTHON_PATH = [HERE, *(HERE.parents[1] / folder for folder in ("cli", "maxwell", "maxwell/job", "soup/job"))]

# The two that observatories still use: a Titan X and a GTX 1080.
OLD_CARDS = {
    52: {"SIMGPU_MEMORY": 12 << 30, "SIMGPU_MULTIPROCESSORS": 24, "SIMGPU_CACHE": 3 << 20},
    61: {"SIMGPU_MEMORY": 8 << 30, "SIMGPU_MULTIPROCESSORS": 20, "SIMGPU_CACHE": 2 << 20},
}


class Job(NamedTuple):
    command: str  # a test program with its arguments, or cases of unittest
    checked: bool = False
    cases: int | None = None


IMAGE = Job("test_image_properties leaves_out_pixels*")
RANDOM_IMAGES = Job("test_image_properties agrees_with_the_direct_sum", cases=2)

EACH_SOURCE = [
    Job("unittest test_tools.Spec test_tools.Maxwell test_tools.Soup"),
    IMAGE,
    Job("test_easel *loop*"),
    Job("test_fft_steps_text takes_a_step*"),
    Job("test_fft_cufft every_kind*", checked=True),
]

OTHER_VARIANTS = [
    Job("unittest test_tools.MoreSpec test_tools.MoreMaxwell"),
    Job("unittest test_tools.Spec.test_a_filter_and_a_weighted_sum test_tools.Soup", checked=True),
    Job("unittest test_tools.Maxwell.test_media_sources_and_monitors", checked=True),
    IMAGE._replace(checked=True),
    RANDOM_IMAGES,
    Job("test_easel", checked=True),
    Job("test_fft_cufft every_kind*"),
]

MORE_FOR_OLD_CARDS = [
    Job("test_fft_gpu_engine"),
    Job("test_fft_properties"),
    Job("test_fft_steps"),
    Job("unittest test_random test_polyphase", cases=12),
    RANDOM_IMAGES._replace(cases=10),
    Job("test_image_gpu_planes"),
    Job("test_maxwell_device"),
    Job("test_soup_driver agrees_*"),
]


def run(job, architecture, build, kept):
    """Keeps the kernels under `kept`, and tells whether the job passed."""
    settings = {
        "SIMGPU_ARCH": architecture,
        "SIMGPU_KEEP": kept,
        "ANYSIZE_CACHE_DIR": kept / "cache",
        "ANYSIZE_CHECK": int(job.checked),
        "ANYSIZE_PROGRAM": build / "bin/anysize",
        "ANYSIZE_TEST_DEVICE": "gpu",
        "LD_LIBRARY_PATH": build / "simgpu",
        "OPENBLAS_NUM_THREADS": 1,
        "PYTHONPATH": os.pathsep.join(map(str, PYTHON_PATH)),
        **OLD_CARDS.get(architecture, {}),
        **({"ANYSIZE_TEST_CASES": job.cases} if job.cases else {}),
    }
    program, *arguments = job.command.split()
    start = [sys.executable, "-B", "-m", program] if program == "unittest" else [build / "bin" / program]
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    done = subprocess.run([*start, *arguments], env=environment, capture_output=True, text=True, check=False)
    output = done.stdout + done.stderr
    passed = done.returncode == 0 and "] 0 test(s) run" not in output
    if not passed:
        print(f"FAILED as sm_{architecture}: {job}\n{output}")
    return passed
