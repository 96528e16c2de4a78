"""A run that fails, is interrupted or meets another leaves nothing that looks whole, and spoils nothing."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

from command import FIRST_OUTPUT, SMALL, CommandTest, spec
from guppi import Recording, save, save_long

PARTIAL = Path(f"{FIRST_OUTPUT}.partial")
EARLIER = b"an earlier result"


def limited(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


class Failures(CommandTest):
    def test_full_disk_spoils_no_earlier_output_and_leaves_no_product(self):
        save("scan", Recording().join())
        Path(FIRST_OUTPUT).write_bytes(EARLIER)
        room = limited(resource.RLIMIT_FSIZE, 8000)  # for the first product, but not the second
        words = ["scan.rawspec.0001.fil", "File too large"]
        self.fails("-f 16,16 -t 64,1 -H scan", *words, leaving=[FIRST_OUTPUT], **room)
        self.assertEqual(Path(FIRST_OUTPUT).read_bytes(), EARLIER)

    def test_bad_input_spoils_no_earlier_output(self):
        save("scan", Recording().join([0, 1, 0]))
        Path(FIRST_OUTPUT).write_bytes(EARLIER)
        self.fails(f"{SMALL} scan", "backward", leaving=[FIRST_OUTPUT])
        self.assertEqual(Path(FIRST_OUTPUT).read_bytes(), EARLIER)

    def test_folder_in_the_place_of_an_output(self):
        save("scan", Recording().join())
        Path("scan.rawspec.0001.fil").mkdir()
        self.fails(
            "-f 16,8 -t 1,1 scan", "scan.rawspec.0001.fil", "folder", leaving=["scan.rawspec.0001.fil"]
        )

    def test_two_stems_with_one_output_name(self):
        first = Recording()
        for folder, recording in [("monday", first), ("tuesday", Recording(seed=1))]:
            Path(folder).mkdir()
            save(f"{folder}/scan", recording.join())
        arguments = f"{SMALL} -d . monday/scan tuesday/scan"
        self.fails(arguments, "tuesday/scan", "overwrite", FIRST_OUTPUT, leaving=[FIRST_OUTPUT])
        self.assert_small(first.voltages())

    def test_more_input_files_than_descriptors(self):
        recording = Recording(samples=16, blocks=200)
        save("scan", *map(recording.block, range(200)))
        self.succeeds(f"{SMALL} -H --threads 4 scan", **limited(resource.RLIMIT_NOFILE, 64))
        self.assert_small(recording.voltages())

    def test_more_outputs_than_the_soft_limit_on_descriptors(self):
        save("scan", Recording(antennas=100, channels=1, blocks=1).join())
        limits = 32, resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        lower = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits)}
        self.assertEqual(len(self.succeeds(f"{SMALL} --no-sync scan", **lower)), 100)

    def test_unwritable_stdout_is_a_failure(self):
        save("scan", Recording().join())
        with Path("/dev/full").open("w") as full:
            result = subprocess.run(spec(f"{SMALL} scan"), stdout=full, stderr=subprocess.PIPE, check=False)
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"standard output", result.stderr)


class LongRuns(CommandTest):
    def setUp(self):
        super().setUp()
        Path("long").mkdir()
        save_long("long/scan")
        self.recording = Recording()
        save("scan", self.recording.join())

    def start(self, more="", stderr=subprocess.PIPE):
        """Returns once the run has written some rows."""
        process = subprocess.Popen(
            spec(f"-f 1024 -t 64 --threads 1 --memory 8M -d . long/scan {more}"),
            stdout=subprocess.PIPE,
            stderr=stderr,
            preexec_fn=lambda: [signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)],
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        while not (PARTIAL.exists() and PARTIAL.stat().st_size):
            self.assertIsNone(process.poll())
            time.sleep(0.005)
        return process

    def test_signals_end_the_run_and_remove_its_files(self):
        Path(FIRST_OUTPUT).write_bytes(EARLIER)
        save("next", self.recording.join())
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]:
            with self.subTest(number):
                process = self.start("next")
                process.send_signal(number)
                self.assertEqual(process.wait(30), -number)
                self.assertEqual(process.stdout.read(), b"")
                self.assert_one_line(process.stderr.read().decode(), ["long/scan", "interrupted"])
                self.assertEqual(self.outputs(), [FIRST_OUTPUT])
                self.assertEqual(Path(FIRST_OUTPUT).read_bytes(), EARLIER)

    def test_killed_run_leaves_no_filterbank_and_does_not_block_the_next(self):
        process = self.start()
        process.kill()
        process.wait()
        self.assertEqual(self.outputs(), [str(PARTIAL)])
        self.assertNotIn(b"HEADER_START", PARTIAL.read_bytes())
        self.succeeds(f"{SMALL} scan")
        self.assertEqual(self.outputs(), [FIRST_OUTPUT])
        self.assert_small(self.recording.voltages())

    def test_second_run_cannot_write_the_same_file(self):
        process = self.start()
        self.fails(f"{SMALL} scan", FIRST_OUTPUT, "another run", leaving=[str(PARTIAL)])
        self.assertIsNone(process.poll())

    def test_input_that_shrinks_in_mid_run(self):
        process = self.start()
        os.truncate("long/scan.0000.raw", 0)
        self.assertEqual(process.wait(30), 1)
        self.assert_one_line(process.stderr.read().decode(), ["long/scan.0000.raw", "cut short"])
        self.assertEqual(self.outputs(), [])

    def test_terminal_gets_a_progress_bar(self):
        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        self.start(stderr=terminal)
        os.close(terminal)
        shown = b""
        while b"left" not in shown:
            shown += os.read(screen, 999)
        self.assertRegex(shown, rb"\r\[[#.]+\] +\d+% +[\d.]+ GB/s +\d+:\d\d left")
