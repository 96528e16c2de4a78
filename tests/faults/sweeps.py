"""Takes jobs through faults, and holds what each run leaves against a run that nothing disturbed.

ANYSIZE_TEST_EXHAUSTIVE=1 takes every fault in place of ANYSIZE_TEST_CASES that ANYSIZE_TEST_SEED chooses.
ANYSIZE_TEST_JOBS is a pattern for the jobs' names.
"""

import os
import random
import re
import tempfile
import unittest
from pathlib import Path

from jobs import JOBS
from results import differences, read_folder
from trial import Trial

EXHAUSTIVE = os.environ.get("ANYSIZE_TEST_EXHAUSTIVE") == "1"
SEED = os.environ.get("ANYSIZE_TEST_SEED", "0")
CASES = int(os.environ.get("ANYSIZE_TEST_CASES", "4"))


def sample(cases, salt):
    cases = list(cases)
    assert cases, f"{salt} has no case"
    return cases if EXHAUSTIVE else random.Random(SEED + salt).sample(cases, min(CASES, len(cases)))


class FaultTest(unittest.TestCase):
    def trials(self, chosen=lambda job: True, device=None):
        """Gives a trial for each job, on its own device unless one is named."""
        pattern = os.environ.get("ANYSIZE_TEST_JOBS", ".*")
        assert any(re.fullmatch(pattern, job.name) for job in JOBS), f"no job's name matches {pattern!r}"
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
        # A haul's name has its second, so a later run does not replace its partial file.
        wrong = [name for name in wrong if not re.search(r"previous|^log\..*\.partial", name)]
        if trial.job.name == "soup_patterns" and "haul.unfinished" in found:
            # It may be of other patterns, so a later census must leave it as it is.
            self.assertEqual(read_folder(trial.folder).get("haul.unfinished"), found["haul.unfinished"])
            wrong.remove("haul.unfinished")
        self.assertEqual(wrong, [], "after going on")
        trial.recovered.append(found)

    def assert_right_or_clear_error(self, trial, outcome, cause):
        self.assert_no_leak(outcome)
        if outcome.status == 0:
            self.assert_right(trial, outcome)
        else:
            self.assert_clear_error(outcome, cause)
            self.assert_can_recover(trial, read_folder(trial.folder))
        return outcome
