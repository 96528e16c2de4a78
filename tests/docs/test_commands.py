"""Runs the commands of the docs, each page's in their order, in a folder with small inputs of those names."""

import gzip
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import simulate

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["ANYSIZE_PROGRAM"]).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"]
PROGRAMS = (
    r"anysize|rawspec|build/\S+|mpirun|cc|cat|zcat|mkdir|make|cmake|cpack|pip|python|apt|sudo|ldconfig|\./\S+"
)
COMMAND = re.compile(
    rf"^(?:    (?:\$ )?|(?<=```sh\n))((?:\w+=\S+ )*(?:{PROGRAMS})(?: (?:.*\\\n)*.*)?)$", re.MULTILINE
)

# What builds or installs the project is too slow for this test.
ELSEWHERE = {
    r"make demo": "tests/install/portability/bare-debian",
    r"make CMAKE_FLAGS=.*": "tests/install/portability/without-options",
    r"cmake --install .* rawspec": "tests/rawspec/test_install.py",
    r"cmake --install build": "tests/install/test_tree.py",
    r"make deb": "tests/install/portability/deb",
    r"cc .*pkg-config.*": "tests/install/test_tree.py",
    r"pip install \.|python -c .*anysize.*": "tests/install/portability/git-url",
    r"pip install .*cuda.*": "tests/install/portability/extras",
    r"make( test)?": ".ci/run",
}
INSTALLERS = r"(make|cmake|cpack|pip|apt|sudo|ldconfig)\b"
# A line of usage, one of output, and a recorder's own build.
NO_COMMANDS = r".*\[OPTION\].*|rawspec \d.*|\./configure .*"

SMALLER = {
    r"spec /data/": "spec -f 64 -t 4 ",
    r"/data/": "",
    r"-f 1048576,": "-f 4096,",
    r"-f 131072 ": "-f 4096 ",
    r"-t (51|3072),128(,3072)?": lambda found: "-t 5,12" + (",30" if found[2] else ""),
    r"--start 60 --duration 10": "--start 0.006 --duration 0.01",
    r"--follow": "--follow --idle 0.01",
    r"-size \d+ \d+": "-size 64 64",
    r"-niter \d+": "-niter 20",
    r"-n 1e\d+": "-n 100",
    r"^mpirun -n \d+": f"{ROOT}/tests/ranks/launch -n 2",
    r"^cc": os.environ["CC"],
    r"ssh archive": "sh -c",
}
RESULTS = [
    "mkdir out && anysize spec -f 1024 -t 16 -d out scan",
    "anysize image -size 64 64 -name m87 mojave.uvfits",
    "anysize maxwell examples/maxwell/double_slit.inp --set TDPropagationTime=50*TDTimeStep"
    " --set MaxwellOutputInterval=50",
    "anysize soup -n 100 -o haul.txt",
]
ENDLESS = "-i 0", "--resume"


def run(command, folder, **options):
    environment = os.environ | {"PATH": f"{BUILD}/bin:{os.environ['PATH']}", "ANYSIZE": str(ROOT)}
    words = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.Popen(
        words,
        cwd=folder,
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def make_observations(folder):
    seen = simulate.observe(simulate.made_up_array("meerkat", 6), 4, np.linspace(1e9, 1.1e9, 8))
    seen.values += 1
    for name in "mojave", "observation":
        simulate.write_uvfits(seen, folder / f"{name}.uvfits")
    simulate.write_measurement_set(seen, folder / "field.ms")
    shutil.copytree(folder / "field.ms", folder / "observation.ms")
    simulate.write_gains(seen, folder / "gains.fits", 32 * simulate.ARCSEC)
    (folder / "terms.parset").write_text("aterms = [ diagonal ]\ndiagonal.images = [ gains.fits ]\n")
    simulate.write_model(seen, folder / "sky-model.fits", np.ones((16, 16), "f"), 1e-6)


class Commands(unittest.TestCase):
    def succeed(self, command, folder):
        job = run(command, folder, stdin=subprocess.DEVNULL)
        errors = job.communicate()[1]
        self.assertEqual(job.returncode, 0, errors)

    def interrupt(self, command, folder):
        job = run(f"exec {command}", folder, restore_signals=True)
        began = any("found" in line for line in job.stderr)
        job.terminate()
        errors = job.communicate()[1]
        self.assertTrue(began and job.returncode == -signal.SIGTERM, errors)

    def make_inputs(self, folder):
        (folder / "build/demo").mkdir(parents=True)  # as after `make demo`
        for name in "include", "examples":
            (folder / name).symlink_to(ROOT / name)
        for name in "bin", "lib", "simgpu":
            (folder / "build" / name).symlink_to(BUILD / name)
        self.succeed("anysize spec --simulate --channels 2 --blocks 4 scan", folder)
        for stem in "STEM", "guppi_60000_0001", "guppi_60000_0002", "build/demo/sky":
            os.link(folder / "scan.0000.raw", folder / f"{stem}.0000.raw")
        (folder / "scan.raw.gz").write_bytes(gzip.compress((folder / "scan.0000.raw").read_bytes(), 1))
        make_observations(folder)
        (folder / "finds.rle").write_text("bo$2bo$3o!\n")
        shutil.copy(ROOT / "examples/maxwell/slab.inp", folder / "inp")

    def make_results(self, folder):
        """For the page that describes and draws them."""
        for command in RESULTS:
            self.succeed(command, folder)

    def check(self, text, found, folder, port):
        command = re.sub(r" +#.*|\\\n", "", found[1])
        if re.fullmatch(NO_COMMANDS, command):
            return
        for pattern, script in ELSEWHERE.items():
            if re.fullmatch(pattern, command):
                self.assertTrue((ROOT / script).exists())
                return
        self.assertNotRegex(command, f"^{INSTALLERS}", "it would change this machine, so add it to ELSEWHERE")
        if source := re.match(r"cc (\w+\.c) ", command):
            programs = re.findall(r"^```c\n(.*?)^```$", text[: found.start()], re.MULTILINE | re.DOTALL)
            (folder / source[1]).write_text(programs[-1])
        for pattern, replacement in (
            SMALLER | {"receiver:4000": f"127.0.0.1:{port}", r"STEM\.\.\.": "STEM"}
        ).items():
            command = re.sub(pattern, replacement, command)
        (self.interrupt if command.endswith(ENDLESS) else self.succeed)(command, folder)

    def test_the_batch_script_runs_any_command(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "srun").write_text('#!/bin/sh\nwhile [ "$1" != anysize ]; do shift; done\nexec "$@"\n')
        (folder / "srun").chmod(0o755)
        for words in "devices", "soup -n 1 -o haul", "info haul":
            self.succeed(f"PATH=.:$PATH sh {ROOT}/examples/slurm.sh {words}", folder)

    def test_each_ends_well(self):
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        receiver = self.enterContext(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        receiver.bind(("127.0.0.1", 0))
        self.make_inputs(scratch / "inputs")
        count = 0
        for page in PAGES:
            text, folder = page.read_text(), scratch / "page"
            for index, found in enumerate(COMMAND.finditer(text)):
                if index == 0:
                    shutil.rmtree(folder, ignore_errors=True)
                    shutil.copytree(scratch / "inputs", folder, symlinks=True)
                    if page.name == "info-and-plot.md":
                        self.make_results(folder)
                with self.subTest(page=page.name, command=found[1]):
                    self.check(text, found, folder, receiver.getsockname()[1])
                count += 1
        self.assertGreater(count, 50)
