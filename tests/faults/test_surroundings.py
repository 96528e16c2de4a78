"""The names of folders and the locale change no result."""

import os
import tempfile
from pathlib import Path

from results import differences
from sweeps import FaultTest
from trial import Trial

ODD_FOLDER = "données brutes/Ωμέγα 观测 [1] 100%s"
COMMA = {"LOCPATH": os.environ["ANYSIZE_TEST_LOCALES"], "LC_ALL": "", "LC_NUMERIC": "comma"}


class Surroundings(FaultTest):
    def test_spaces_and_other_letters_in_paths(self):
        for plain in self.trials(device="cpu"):
            with self.subTest(plain.job.name), tempfile.TemporaryDirectory() as root:
                odd = Trial(plain.job, Path(root, ODD_FOLDER), "cpu")
                self.assertEqual(differences(odd.expected, plain.expected), [])

    def test_a_decimal_comma(self):
        if not Path(COMMA["LOCPATH"], "comma/LC_NUMERIC").exists():
            self.skipTest("localedef could not make a locale")
        for trial in self.trials():
            for caller, point in ({}, "."), ({"RIG_SETLOCALE": "1"}, ","):
                with self.subTest(trial.job.name, point=point):
                    trial.reset()
                    outcome = trial.run(**COMMA, **caller)
                    self.assert_right(trial, outcome)
                    self.assertEqual(outcome.report["decimal_point"], point)
