"""Runs a job under the rig, and knows which files a run of it may leave."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from results import agree, differences, read_folder

RIG = os.environ["ANYSIZE_FAULT_RIG"]
HANG_SECONDS = 300


@dataclass
class Outcome:
    status: int
    said: str
    report: dict  # empty if the run did not come to its end

    def errors(self):
        return [line for line in self.said.splitlines() if "warning:" not in line]


class Trial:
    """One job's inputs, the folder for its results, and what that holds before and after a sound run."""

    def __init__(self, job, root, device):
        self.job, self.device = job, device
        self.inputs, self.folder = root / "inputs", root / "results"
        self.inputs.mkdir(parents=True)
        self.folder.mkdir()
        before = Path.cwd()
        os.chdir(self.inputs)
        try:
            job.prepare()
        finally:
            os.chdir(before)
        self.reset()
        self.before = read_folder(self.folder)
        if device == "gpu":  # so that the counts are those with the kernels in the cache
            self.run()
            self.reset()
        self.sound = self.run(RIG_ALLOCATION="-1", SIMGPU_FAIL="*:0:0")
        assert self.sound.status == 0, self.sound.said
        self.expected = read_folder(self.folder)
        assert differences(self.expected, self.before), "the job wrote nothing"
        self.recovered = [self.before]

    def reset(self):
        for path in self.folder.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        if (self.inputs / "start").exists():
            shutil.copytree(self.inputs / "start", self.folder, dirs_exist_ok=True)

    def start(self, more="", launcher=(), **environment):
        tool, *words = (
            word.format(inputs=self.inputs, results=self.folder)
            for word in shlex.split(f"{self.job.arguments} {more}")
        )
        if self.job.compiles:
            environment["ANYSIZE_CACHE_DIR"] = os.devnull
        reader, writer = os.pipe()
        os.write(writer, (self.inputs / self.job.piped).read_bytes() if self.job.piped else b"")
        os.close(writer)
        report = tempfile.NamedTemporaryFile(dir=self.inputs)  # noqa: SIM115 `finish` closes it
        process = subprocess.Popen(
            [*launcher, RIG, tool, "--quiet", "--device", self.device, "--threads", "2", *words],
            cwd=self.folder,
            env=os.environ | {"RIG_REPORT": report.name, "SIMGPU_MULTIPROCESSORS": "1"} | environment,
            stdin=reader,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        os.close(reader)
        return process, report

    def finish(self, process, report):
        with report, process:
            try:
                said = process.communicate(timeout=HANG_SECONDS)[1].decode(errors="replace")
            finally:
                process.kill()
            return Outcome(process.returncode, said, json.loads(report.read() or "{}"))

    def run(self, more="", **settings):
        return self.finish(*self.start(more, **settings))

    def census(self, seed, count):
        """Of the job's first soups, or patterns."""
        patterns = [line for path in self.inputs.glob("*.rle") for line in path.read_bytes().splitlines(True)]
        source = ["--patterns"] if patterns else ["-n", str(count)]
        command = [RIG, "soup", "--device", "cpu", "-s", seed, "-o", "-", *source]
        return subprocess.run(
            command, input=b"".join(patterns[:count]), capture_output=True, check=True
        ).stdout

    def is_true(self, name, data):
        """Whether a run that did not finish may leave this file."""
        if data in self.before.values() or (name in self.expected and agree(name, data, self.expected[name])):
            return True
        if "td.general" in name:
            rows = self.expected[name].splitlines(keepends=True)[: data.count(b"\n")]
            return agree(name, data, b"".join(rows)) and data[-1:] in b"\n"
        if name.endswith(".unfinished"):
            seed, soups = re.search(r"@ROOT (\S+).*@NUM_SOUPS (\d+)", data.decode(), re.DOTALL).groups()
            return data == self.census(seed, int(soups))
        return name.endswith(".state")  # which shows its truth when the job goes on from it

    def lost(self, found):
        """Earlier files that are neither kept, under any name, nor added to or replaced by a true one.

        A saved search may go once its hauls are there.
        """
        return [
            name
            for name, data in self.before.items()
            if data not in found.values()
            and not found.get(name, b"").startswith(data)
            and not (name.endswith(".state") and (name in found or self.expected.keys() <= found.keys()))
            and not (name in found and agree(name, found[name], self.expected[name]))
        ]
