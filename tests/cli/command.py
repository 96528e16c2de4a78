"""Runs the command under test in a scratch folder.

ANYSIZE_PROGRAM is its path, and ANYSIZE_TEST_DEVICE the value of --device (cpu by default).
"""

import contextlib
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import sigproc

PROGRAM = Path(os.environ["ANYSIZE_PROGRAM"]).resolve()
DEVICE = os.environ.get("ANYSIZE_TEST_DEVICE", "cpu")
SMALL = "-f 16 -t 4"
# A pipe of this shape outlasts that budget's buffer, so its job starts without knowing the length.
LONG_PIPE = {"channels": 4, "samples": 4096, "blocks": 32}
FROM_PIPE = "--memory 6M --name scan -"
FIRST_OUTPUT = "scan.rawspec.0000.fil"


def spec(arguments):
    return [PROGRAM, "spec", "--device", DEVICE, *shlex.split(arguments)]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)

    @contextlib.contextmanager
    def case(self, name):
        """A subtest that starts with no files."""
        for path in Path().iterdir():
            if not path.is_dir():
                path.unlink()
        with self.subTest(name):
            yield

    def attempt(self, arguments, **options):
        command = spec(arguments) if isinstance(arguments, str) else [PROGRAM, *arguments]
        return subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=300, check=False, **options
        )

    def pipe_of(self, path):
        feeder = subprocess.Popen(["cat", path], stdout=subprocess.PIPE)
        self.addCleanup(feeder.communicate)
        return feeder.stdout

    def outputs(self):
        return sorted(str(path) for path in Path().rglob("*.rawspec.*"))

    def assert_one_line(self, text, words):
        self.assertEqual(len(text.splitlines()), 1, text)
        for word in words:
            self.assertIn(word, text)

    def succeeds(self, arguments, warning=None, **options):
        """Requires silence, or one warning with all these words. Returns the files that were announced."""
        result = self.attempt(arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        if warning is None:
            self.assertEqual(result.stderr, "")
        else:
            self.assert_one_line(result.stderr, ["warning", *warning])
        return result.stdout.splitlines()

    def fails(self, arguments, *words, status=1, leaving=(), **options):
        """Requires one line with all these words, and no outputs but `leaving`."""
        result = self.attempt(arguments, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assert_one_line(result.stderr, words)
        self.assertEqual(self.outputs(), sorted(leaving))

    def assert_values(self, path, expected):
        _, found = sigproc.read(path)
        self.assertEqual(found.shape, expected.shape)
        np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5 * abs(expected[:, 0]).mean())

    def assert_small(self, voltages, path=FIRST_OUTPUT):
        """The file must be what SMALL makes of the first antenna."""
        self.assert_values(path, sigproc.spectra(voltages[0], 16, 4))
