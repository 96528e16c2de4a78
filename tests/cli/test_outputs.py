"""Rows reach their files whatever the tiles, threads and budget, and reach standard output in order."""

import fcntl
import os
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import numpy as np
import sigproc
from command import FIRST_OUTPUT, FROM_PIPE, LONG_PIPE, SMALL, CommandTest, spec
from guppi import Recording, save, save_long


def unread_bytes(pipe):
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


class Tiles(CommandTest):
    def test_many_tiles_on_many_threads_and_in_many_passes(self):
        recording = Recording(antennas=3, channels=11, samples=4096, blocks=3)
        save("scan", recording.join())
        expected = [sigproc.spectra(antenna, 4096, 1, -4) for antenna in recording.voltages()]
        for limits in ["--threads 4", "--threads 4 --memory 3M", "--threads 2 --memory 1M"]:
            with self.subTest(limits):
                names = self.succeeds(f"-f 4096 -t 1 -p -4 {limits} scan")
                for name, values in zip(names, expected, strict=True):
                    self.assert_values(name, values)

    def test_antennas_and_their_sum_agree_and_repeat(self):
        recording = Recording(antennas=2)
        save("scan", recording.join())
        names = self.succeeds(f"{SMALL} -S -i 1 scan")
        self.assertEqual(names, [f"scan-{part}.rawspec.0000.fil" for part in ["ant000", "ant001", "ics"]])
        first, second, total = (sigproc.read(name)[1] for name in names)
        self.assert_small(recording.voltages(), names[0])
        np.testing.assert_allclose(total, first + second, rtol=1e-6)
        before = [Path(name).read_bytes() for name in names]
        self.succeeds(f"{SMALL} -S -i 1 scan")
        self.assertEqual([Path(name).read_bytes() for name in names], before)


class UnknownLength(CommandTest):
    def setUp(self):
        super().setUp()
        self.recording = Recording(**LONG_PIPE)
        Path("input").write_bytes(self.recording.join())

    def test_product_without_a_row_leaves_no_file_and_spares_an_earlier_one(self):
        earlier = Path("scan.rawspec.0001.fil")
        earlier.write_bytes(b"earlier")
        result = self.attempt(f"-f 16,16,16 -t 4,9999,9999 {FROM_PIPE}", stdin=self.pipe_of("input"))
        self.assertEqual((result.returncode, result.stdout), (1, f"{FIRST_OUTPUT}\n"))
        self.assert_one_line(result.stderr, ["131072 samples", "product 1", "product 2"])
        self.assertEqual(self.outputs(), [FIRST_OUTPUT, str(earlier)])
        self.assertEqual(earlier.read_bytes(), b"earlier")
        self.assert_small(self.recording.voltages())

    def test_no_row_at_all_leaves_nothing(self):
        for more in ["-H", "-d -"]:
            with self.subTest(more):
                result = self.attempt(f"-f 16 -t 9999 {more} {FROM_PIPE}", stdin=self.pipe_of("input"))
                self.assertEqual((result.returncode, result.stdout, self.outputs()), (1, "", []))
                self.assert_one_line(result.stderr, ["131072 samples"])


class StandardOutput(CommandTest):
    def start(self, arguments, stdout=subprocess.PIPE):
        process = subprocess.Popen(spec(f"-d - {arguments}"), stdout=stdout, stderr=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def assert_failure(self, process, *words):
        self.assertEqual(process.wait(60), 1)
        self.assert_one_line(process.stderr.read().decode(), words)

    def test_same_bytes_as_the_file(self):
        save("scan", Recording(antennas=2, channels=5, samples=4096).join())
        for arguments in [
            f"{SMALL} -a 1",
            f"{SMALL} -i 1,2 -p 4",
            "-f 4096 -t 1 -p -4 -a 0 --memory 2M",
            "-f 16 --complex 8 --gain 0.25",
            "-f 16 --complex 32 --memory 1M",
        ]:
            with self.subTest(arguments):
                (name,) = self.succeeds(f"{arguments} scan")
                expected = Path(name).read_bytes()
                Path(name).unlink()
                process = self.start(f"{arguments} scan scan.0000.raw")
                self.assertEqual(process.communicate(), (expected, b""))
                self.assertEqual((process.returncode, self.outputs()), (0, []))

    def test_appends_to_a_file(self):
        save("scan", Recording().join())
        self.succeeds(f"{SMALL} scan")
        Path("log").write_bytes(b"earlier")
        with Path("log").open("ab") as log:
            self.assertEqual(self.start(f"{SMALL} scan", log).wait(60), 0)
        self.assertEqual(Path("log").read_bytes(), b"earlier" + Path(FIRST_OUTPUT).read_bytes())

    def test_more_than_one_file_is_refused(self):
        save("scan", Recording(antennas=2).join())
        self.fails(f"{SMALL} -d - scan", "2 files", "-a", "-i")
        self.fails(f"{SMALL} -d - -a 0 -S -i 1 scan", "2 files", "-S")
        self.fails("-f 16,4096 -t 1,1 -d - -a 0 scan", "one product", "-f")
        self.fails(f"{SMALL} -d - -a 0 scan other", "one stem", status=2)

    def test_budget_that_needs_several_passes_is_refused(self):
        save("scan", Recording(channels=64, samples=4096, blocks=1).join())
        self.fails("-f 4096 -t 1 --memory 1M -d - scan", "all channels at once", "memory")

    def test_terminal_is_refused(self):
        save("scan", Recording().join())
        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.assert_failure(self.start(f"{SMALL} scan", terminal), "standard output", "terminal")

    def test_full_disk(self):
        save("scan", Recording().join())
        with Path("/dev/full").open("wb") as full:
            self.assert_failure(self.start(f"{SMALL} scan", full), "standard output", "No space left")

    def test_reader_that_leaves(self):
        save_long("scan")
        process = self.start("-f 16 -t 1 --memory 8M scan")
        self.assertIn(b"HEADER_START", process.stdout.read(16))
        process.stdout.close()
        self.assert_failure(process, "standard output", "closed")

    def test_reader_that_stalls_does_not_hold_up_a_signal(self):
        save_long("scan")
        process = self.start("-f 16 -t 1 --memory 64M scan")
        while unread_bytes(process.stdout) < 0.9 * fcntl.fcntl(process.stdout, fcntl.F_GETPIPE_SZ):
            self.assertIsNone(process.poll())
            time.sleep(0.005)
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(60), -signal.SIGTERM)
