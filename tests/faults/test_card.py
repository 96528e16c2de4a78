"""What only a real GPU can show: NVIDIA's checks of the kernels, and a card that is nearly full."""

import contextlib
import ctypes
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import jobs
import numpy as np
import simulate
from command import PROGRAM
from jobs import IMAGE, SPEC, Job
from results import differences, read_folder


def recording(channels, blocks):
    return lambda: jobs.run_plainly(f"spec --simulate --channels {channels} --blocks {blocks} ../scan")


def wide_observation():
    seen = simulate.observe(simulate.made_up_array("meerkat", 32), 200, np.linspace(1e9, 1.4e9, 16))
    seen.add([simulate.Source(*simulate.at_pixel(3000, 1500, 4096, simulate.ARCSEC), flux=2)])
    simulate.write_uvfits(seen, "sky.uvfits")


def large_box():
    jobs.long_box()
    Path("inp").write_text(Path("inp").read_text().replace("1 | 1 | 30", "48 | 48 | 48"))


# With the kernels that the sweeps' jobs are too small for.
CHECKED = [
    *(job for job in jobs.JOBS if job.device == "gpu" and not (job.piped or job.compiles or job.needs)),
    Job(
        "spec_lengths", f"{SPEC} -f 1024,5240,5242,65536,32771 -t 2,2,2,1,1 {{inputs}}/scan", recording(1, 1)
    ),
    Job(
        "image_scales",
        f"{jobs.CLEAN} -multiscale -auto-mask 3 {{inputs}}/sky.uvfits",
        jobs.observation,
        **jobs.FITS,
    ),
    Job(
        "image_fine", f"{IMAGE} -wgridder-accuracy 1e-6 {{inputs}}/sky.uvfits", jobs.observation, **jobs.FITS
    ),
    Job("soup_many", "soup -s test -n 40 -o {results}/haul"),
]
# Each would take more than is left.
LARGE = [
    Job("spec", f"{SPEC} -f 1048576 -t 2 -p 4 {{inputs}}/scan", recording(32, 32)),
    Job(
        "image",
        "image -name {results}/sky -size 4096 4096 -scale 1asec -niter 20 -mgain 0.8 {inputs}/sky.uvfits",
        wide_observation,
        **jobs.FITS,
    ),
    Job("maxwell", "maxwell {inputs}/inp", large_box),
    Job("soup", "soup -s test -n 3e6 -o {results}/haul"),
]
SKIPPED = 77
LEFT_BYTES = 900 << 20  # of which a CUDA context takes over half


@contextlib.contextmanager
def filled_card():
    cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    free, total, memory = ctypes.c_size_t(), ctypes.c_size_t(), ctypes.c_void_p()
    assert cuda.cuInit(0) == cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert (
        cuda.cuCtxPushCurrent_v2(context)
        == cuda.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total))
        == 0
    )
    assert cuda.cuMemAlloc_v2(ctypes.byref(memory), ctypes.c_size_t(free.value - LEFT_BYTES)) == 0
    try:
        yield
    finally:
        cuda.cuMemFree_v2(memory)


class CardTest(unittest.TestCase):
    def prepare(self, job):
        if job.lacks():
            self.skipTest(f"this needs {job.lacks()}")
        inputs = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with contextlib.chdir(inputs):
            job.prepare()
        return inputs

    def results(self, job, inputs, launcher=()):
        with tempfile.TemporaryDirectory() as results:
            tool, *words = shlex.split(job.arguments.format(inputs=inputs, results=results))
            command = [*launcher, PROGRAM, tool, "--device", "gpu", *words]
            done = subprocess.run(command, cwd=results, capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            found = read_folder(results)
        self.assertTrue(found)
        return found


class Sanitizer(CardTest):
    @classmethod
    def setUpClass(cls):
        if shutil.which("compute-sanitizer") is None:
            print("skipped: there is no compute-sanitizer")
            sys.exit(SKIPPED)  # unittest's own skip would end with 0

    def test_no_bad_access_or_race(self):
        for job in CHECKED:
            with self.subTest(job.name):
                inputs = self.prepare(job)
                launchers = (
                    ["compute-sanitizer", "--error-exitcode", "9", "--tool", tool]
                    for tool in ("memcheck", "racecheck")
                )
                self.assertEqual(differences(*(self.results(job, inputs, each) for each in launchers)), [])


class FullCard(CardTest):
    def test_a_nearly_full_card_changes_no_result(self):
        for job in LARGE:
            with self.subTest(job.name):
                inputs = self.prepare(job)
                expected = self.results(job, inputs)
                with filled_card():
                    self.assertEqual(differences(self.results(job, inputs), expected), [])
