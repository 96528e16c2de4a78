"""Runs a job under the rig, and holds what it leaves against a run that nothing disturbed.

ANYSIZE_TEST_EXHAUSTIVE=1 takes every fault in place of ANYSIZE_TEST_CASES that ANYSIZE_TEST_SEED chooses.
ANYSIZE_TEST_JOBS is a pattern for the jobs' names.
"""

import json
import os
import random
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

from jobs import JOBS
from results import agree, differences, read_folder

RIG = os.environ["ANYSIZE_FAULT_RIG"]
EXHAUSTIVE = os.environ.get("ANYSIZE_TEST_EXHAUSTIVE") == "1"
SEED = os.environ.get("ANYSIZE_TEST_SEED", "0")
CASES = int(os.environ.get("ANYSIZE_TEST_CASES", "4"))
HANG_SECONDS = 300


def sample(cases, salt):
    cases = list(cases)
    assert cases, f"{salt} has no case"
    return cases if EXHAUSTIVE else random.Random(SEED + salt).sample(cases, min(CASES, len(cases)))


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
        """Earlier files that are neither kept, under any name, nor added to or replaced by a true one."""
        return [
            name
            for name, data in self.before.items()
            if data not in found.values()
            and not found.get(name, b"").startswith(data)
            and not (name.endswith(".state") and name in found)
            and not (name in found and agree(name, found[name], self.expected[name]))
        ]


class FaultTest(unittest.TestCase):
    def trials(self, chosen=lambda job: True, device=None):
        """Gives a trial for each job, on its own device unless one is named."""
        pattern = os.environ.get("ANYSIZE_TEST_JOBS", ".*")
        for job in (job for job in JOBS if re.fullmatch(pattern, job.name) and chosen(job)):
            if job.lacks():
                with self.subTest(job.name):
                    self.skipTest(f"it needs {job.lacks()}")
                continue
            with tempfile.TemporaryDirectory() as root:
                yield Trial(job, Path(root), device or job.device)

    def sweep(self, trial, kind, cases, check):
        """`check` gives the outcome of one case, in a folder that is as it was before the job."""
        statuses = []
        for case in cases:
            with self.subTest(job=trial.job.name, fault=kind, at=case):
                trial.reset()
                statuses.append(check(trial, case).status)
        right = statuses.count(0)
        print(f"{trial.job.name}, {kind}: {right} right, {len(statuses) - right} stopped", flush=True)
        return statuses

    def assert_right(self, trial, outcome):
        self.assertEqual(outcome.status, 0, outcome.said)
        self.assertEqual(differences(read_folder(trial.folder), trial.expected), [], outcome.said)

    def assert_no_leak(self, outcome):
        self.assertTrue(outcome.report, f"it ended with {outcome.status}: {outcome.said}")
        leaks = {key: value for key, value in outcome.report.items() if key.startswith("leaked") and value}
        self.assertEqual(leaks, {}, outcome.said)

    def assert_clear_error(self, outcome, cause):
        self.assertEqual(outcome.status, 1, outcome.said)
        self.assertIn(len(outcome.errors()), (1, 2, 3), outcome.said)
        self.assertRegex(outcome.errors()[0], f"^anysize: .*({cause})")

    def assert_can_recover(self, trial, found, may_leave=()):
        """Nothing is false or lost, and the same command then gives the right result."""
        results = {name: data for name, data in found.items() if not name.endswith(may_leave)}
        self.assertEqual([name for name, data in results.items() if not trial.is_true(name, data)], [])
        self.assertEqual(trial.lost(found), [])
        if found in trial.recovered:
            return
        outcome = trial.run(trial.job.resume)
        self.assertEqual(outcome.status, 0, outcome.said)
        wrong = differences(read_folder(trial.folder), trial.expected)
        self.assertEqual([name for name in wrong if "previous" not in name], [], "after going on")
        trial.recovered.append(found)

    def assert_right_or_clear_error(self, trial, outcome, cause):
        self.assert_no_leak(outcome)
        if outcome.status == 0:
            self.assert_right(trial, outcome)
        else:
            self.assert_clear_error(outcome, cause)
            self.assert_can_recover(trial, read_folder(trial.folder))
        return outcome
