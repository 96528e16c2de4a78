"""The command under the name rawspec, and -z."""

import os
import shlex
import subprocess
from pathlib import Path

from command import DEVICE, FIRST_OUTPUT, PROGRAM, SMALL, CommandTest
from guppi import Recording, save
from test_udp import SLOW, Receiver

GOOD = Recording()
VERSION = r"^rawspec (3\.2\.0\+anysize\.[\d.]+) using librawspec \1 and cuFFT none$"
FORMAT = "writing output files in SIGPROC Filterbank format"
ABSENT = "[No such file or directory]"


def run(arguments, **options):
    command = [PROGRAM.with_name("rawspec"), "--device", DEVICE, *shlex.split(arguments)]
    return subprocess.run(command, capture_output=True, timeout=300, check=False, **options)


class Rawspec(CommandTest):
    def setUp(self):
        super().setUp()
        save("scan", GOOD.join([0, 1]), GOOD.join([2, 3]))

    def lines(self, arguments, status=0):
        """Returns stdout after the version line, and stderr."""
        result = run(arguments)
        self.assertEqual(result.returncode, status, result.stderr)
        version, *lines = os.fsdecode(result.stdout).splitlines()
        self.assertRegex(version, VERSION)
        return lines, os.fsdecode(result.stderr)

    def test_lines_that_scripts_parse(self):
        save("short one", GOOD.join([0, 1]))
        expected = [
            FORMAT,
            "working stem: scan",
            "opening file: scan.0000.raw",
            "opening file: scan.0001.raw",
            f"opening file: scan.0002.raw {ABSENT}",
            "working stem: ./short one",
            "opening file: ./short one.0000.raw",
            f"opening file: ./short one.0001.raw {ABSENT}",
            "output product 0: 24 spectra",
            "output product 1: 3 spectra",
        ]
        self.assertEqual(self.lines("-f 16,256 -t 4,2 -p 1,4,4 -o 5 scan './short one'"), (expected, ""))
        self.assert_small(GOOD.voltages(), "scan.rawspec.0005.fil")

    def test_only_the_cpu_is_mentioned(self):
        hidden = {"CUDA_VISIBLE_DEVICES": "-1"} if DEVICE == "cpu" else {}
        piped = Path("scan.0000.raw").read_bytes()  # so that it might be long
        errors = run(f"--device auto {SMALL} -", env=os.environ | hidden, input=piped).stderr
        self.assertRegex(errors, b"^anysize: CPU" if hidden else b"^$")
        self.assertIn(b"too small", run(f"--device auto {SMALL} scan").stderr)

    def test_other_names_of_recordings(self):
        save("late", GOOD.join(), first=13)
        Path("plain.raw").write_bytes(GOOD.join())
        lines, _ = self.lines(f"{SMALL} late.0013.raw plain.raw")
        self.assertEqual(
            [line.removeprefix("opening file: ") for line in lines if line.startswith("opening")],
            ["late.0013.raw", f"late.0014.raw {ABSENT}", "plain.raw"],
        )

    def test_missing_stem_fails_and_counts_nothing(self):
        lines, errors = self.lines(f"{SMALL} gone scan", status=1)
        self.assertEqual(lines[1:3], ["working stem: gone", f"opening file: gone.0000.raw {ABSENT}"])
        self.assertEqual(lines[-1], "output product 0: 16 spectra")
        self.assert_one_line(errors, ["gone.0000.raw", "No such file"])

    def test_rows_sent_over_udp(self):
        with Receiver() as receiver:
            lines, _ = self.lines(f"{SMALL} {SLOW} -d {receiver.address} scan")
        self.assertNotIn(FORMAT, lines)
        self.assertEqual(lines[-1], "output product 0: 16 spectra")

    def test_stdout_carries_only_the_data(self):
        self.succeeds(f"{SMALL} scan")
        self.assertEqual(run(f"{SMALL} -z -d - scan").stdout, Path(FIRST_OUTPUT).read_bytes())
        self.assertEqual(run("-d - -f 0 -t 0 scan").stdout, b"")

    def test_version_and_help(self):
        lines, errors = self.lines("-v")
        self.assertIn("bitshuffle", lines[-1])
        self.assertEqual(errors, "")
        lines, errors = self.lines("-h")
        self.assertIn("bitshuffle", lines[-1])
        self.assertRegex(errors, r"(?s)^Usage: rawspec \[.*-f, --ffts")

    def test_misuse_has_status_1(self):
        for arguments, word in [("", "stem"), ("-x scan", "`rawspec --help`"), ("-f 16 scan", "-t")]:
            with self.subTest(arguments):
                lines, errors = self.lines(arguments, status=1)
                self.assertEqual(lines, [])
                self.assert_one_line(errors, [word])

    def test_debug_describes_the_job_under_either_name(self):
        arguments = "-z -f 16,250 -t 4,2 -p 1,-4 scan"
        result = self.attempt(arguments)
        self.assertEqual(result.stdout.splitlines(), self.outputs())
        self.assertEqual(self.lines(arguments)[1], result.stderr)
        for words in [
            DEVICE.upper(),
            "1 x 3 x 2",
            "J0437-4715 at Parkes",
            "files 2, blocks 4, lost 0",
            "product 0: total power, length 16",
            "product 1: Stokes values, length 250, taps 1, summed 2; channels of 10000 Hz, rows of 0.0002 s",
        ]:
            self.assertIn(words, result.stderr)
