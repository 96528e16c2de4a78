"""Pipes, recordings that are followed, and direct reads give what plain files give."""

import contextlib
import fcntl
import os
import random
import signal
import subprocess
import threading
from pathlib import Path

import numpy as np
import sigproc
from command import FIRST_OUTPUT, SMALL, CommandTest, spec
from guppi import CARD, Recording, card, save

GOOD = Recording(blocks=6)
RUN = f"{SMALL} scan"
PIPE = "scan.0000.raw"


@contextlib.contextmanager
def named_pipe(content, path=PIPE):
    def write():
        with contextlib.suppress(BrokenPipeError):
            Path(path).write_bytes(content)

    os.mkfifo(path)
    writer = threading.Thread(target=write, daemon=True)
    writer.start()
    yield
    writer.join(60)
    Path(path).unlink()


class StreamTest(CommandTest):
    def outcome(self, arguments):
        """Takes the outputs away."""
        result = self.attempt(arguments)
        outputs = {name: Path(name).read_bytes() for name in self.outputs()}
        for name in outputs:
            Path(name).unlink()
        return result.returncode, result.stderr, outputs

    def start(self, arguments):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = subprocess.Popen(spec(arguments), bufsize=0, **pipes)
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def assert_ends_well(self, process):
        self.assertEqual((process.stderr.read(), process.wait()), (b"", 0))

    def await_rows(self, process, voltages):
        """The output so far must end in the rows of these voltages."""
        expected, found = sigproc.spectra(voltages[0], 16, 4), b""
        while len(found.partition(b"HEADER_END")[2]) < 4 * expected.size:
            more = process.stdout.read(1 << 16)
            self.assertTrue(more)
            found += more
        Path("live.fil").write_bytes(found)
        self.assert_values("live.fil", expected)


class Pipes(StreamTest):
    def assert_like_a_file(self, content, arguments=f"-H {RUN}"):
        save("scan", content)
        expected = self.outcome(arguments)
        Path(PIPE).unlink()
        with named_pipe(content):
            self.assertEqual(self.outcome(arguments), expected)
        return expected[0]

    def test_whole_and_irregular_recordings(self):
        odd = Recording(blocks=6, samples=250, overlap=7, time_major=True)
        for name, content in {
            "four blocks": GOOD.join(range(4)),
            "one block": GOOD.block(0),
            "lost blocks": GOOD.join([0, 2, 5]),
            "second block lost, without PIPERBLK": GOOD.join([0, 2, 4, 5], PIPERBLK=None),
            "repeats": GOOD.join([0, 0, 1, 2, 3, 3, 4, 5]),
            "PKTIDX that never advances": GOOD.join(PKTIDX=32),
            "two blocks with one PKTIDX": GOOD.join([0, 1], PKTIDX=32),
            "late start, without PIPERBLK": GOOD.join([3, 4, 5], PIPERBLK=None),
            "padding": odd.join(DIRECTIO=1),
            "last padding missing": odd.join(DIRECTIO=1)[:-10],
            "headers that grow": b"".join(card("NOTE", i) * 90 * i + GOOD.block(i) for i in range(6)),
            "cut in the data": GOOD.join()[:-1],
            "cut in a header": GOOD.join(range(5)) + GOOD.header(5)[:100],
            "garbled last block": GOOD.join(range(5)) + bytes(len(GOOD.block(5))),
        }.items():
            with self.case(name):
                self.assertEqual(self.assert_like_a_file(content), 0)

    def test_damage(self):
        start, block, end = GOOD.join([0, 1]), GOOD.block(2), GOOD.block(3)
        for name, content in {
            "empty": b"",
            "another format": b"\x0c\0\0\0HEADER_START" + bytes(999),
            "first block cut": GOOD.block(0)[:-1],
            "garbled header": start + bytes(CARD) + block[CARD:] + end,
            "cut in the middle": start + block[:-1] + end,
            "backward": start + GOOD.block(0),
            "uneven jump": start + GOOD.block(2, PKTIDX=40),
            "jump of hours": start + GOOD.block(2, PKTIDX=2**50),
            "shape changes": start + GOOD.block(2, NBITS=4),
            "sticks at first": GOOD.join([0, 0, 0, 1]),
            "sticks later": GOOD.join([0, 1, 1, 1]),
            "repeats as a rule": GOOD.join([0, 0, 1, 1, 2, 2]),
        }.items():
            with self.case(name):
                self.assertEqual(self.assert_like_a_file(content), 1)

    def test_requests(self):
        for flags, status in [
            ("--start 0.000123 --duration 0.0002 -H -f 16 -t 4", 0),
            ("--start 1 -f 16 -t 4", 1),
            ("-f 1537 -t 1 -H", 1),
            ("-f 1000,16 -t 2,4", 1),
        ]:
            with self.case(flags):
                self.assertEqual(self.assert_like_a_file(GOOD.join(), f"{flags} scan"), status)

    def test_long_pipe_of_which_little_is_selected(self):
        recording = Recording(channels=64, samples=4000, blocks=1)
        data = recording.data(0)
        Path("input").write_bytes(b"".join(recording.header(i) + data for i in range(75)))
        flags = "-f 1024 -t 51 -n 1 -"
        with Path("input").open("rb") as file:
            (name,) = self.succeeds(flags, stdin=file)
        expected = Path(name).read_bytes()
        self.succeeds(flags, stdin=self.pipe_of("input"))
        self.assertEqual(Path(name).read_bytes(), expected)

    def test_step_that_proves_wrong(self):
        with named_pipe(b"".join(GOOD.block(0, PKTIDX=at, PIPERBLK=None) for at in [0, 32, 64, 96, 112])):
            self.fails(RUN, PIPE, "96 to 112", "first blocks")

    def test_stream_far_longer_than_its_memory(self):
        for seed in range(6):
            draw = random.Random(seed)
            recording = Recording(
                samples=2 * draw.randint(2000, 4000), blocks=60, time_major=seed % 2, seed=seed
            )
            lost = draw.sample(range(1, 59), 5)
            kept = [i for i in range(60) if i not in lost]
            first = draw.randrange(20 * recording.samples)
            flags = f"--memory 1M -H -f 60,7 -t 3,1000000 --start {first * recording.keys['TBIN']} scan"
            with self.case(seed), named_pipe(recording.join(sorted([*kept, kept[40]]))):
                result = self.attempt(flags)
                self.assertEqual(result.returncode, 1, result.stderr)
                self.assertIn(
                    f"has {60 * recording.samples - first} samples, but a row of product 1", result.stderr
                )
                self.assertEqual(self.outputs(), [FIRST_OUTPUT, "scan.rawspec.headers"])
                self.assert_values(
                    FIRST_OUTPUT, sigproc.spectra(recording.voltages(lost)[0, :, first:], 60, 3)
                )
                headers = [
                    recording.header(i) for i in sorted([*kept, kept[40]]) if i >= first // recording.samples
                ]
                self.assertEqual(Path("scan.rawspec.headers").read_bytes(), b"".join(headers))

    def test_blocks_larger_than_the_memory(self):
        with named_pipe(Recording(samples=50000, blocks=2).join()):
            self.fails(f"--memory 1M {RUN}", "scan", "pipe's blocks", "budget")

    def test_names_of_standard_input(self):
        Path("saved").write_bytes(GOOD.join())
        for command in [
            'cat saved | "$@" -',
            'cat saved | "$@" /dev/stdin',
            '"$@" - < saved',
            '"$@" /dev/stdin < saved',
            '"$@" <(cat saved)',
            '(echo junk; cat saved) > late; { read -r; "$@" -; } < late',
        ]:
            with self.subTest(command):
                subprocess.run(["bash", "-c", command, "-", *spec(SMALL)], check=True, capture_output=True)
                self.assert_small(GOOD.voltages(), "stdin.rawspec.0000.fil")
                Path("stdin.rawspec.0000.fil").unlink()

    def test_terminal_is_refused(self):
        ends = os.openpty()
        self.fails(f"{SMALL} -", "stdin is a terminal", stdin=ends[1])
        for end in ends:
            os.close(end)

    def test_duration_ends_a_stream_that_stays_open(self):
        process = self.start(f"{SMALL} --name scan --duration {512 * GOOD.keys['TBIN']} -")
        process.stdin.write(GOOD.join([0, 1]))
        self.assert_ends_well(process)
        self.assert_small(GOOD.voltages(blocks=2))

    def test_rows_go_out_during_a_stall_and_an_interrupt_ends_it(self):
        process = self.start(f"{SMALL} -d - -")
        process.stdin.write(GOOD.join([0, 1]) + GOOD.block(2)[:2000])
        self.await_rows(process, GOOD.voltages(blocks=2))
        self.assertEqual(fcntl.fcntl(process.stdin, fcntl.F_GETPIPE_SZ), 2**20)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), -signal.SIGINT)

    def test_stall_in_mid_row_loses_nothing(self):
        recording = Recording(samples=250)
        process = self.start(f"{SMALL} -d - -")
        process.stdin.write(recording.block(0))
        self.await_rows(process, recording.voltages(blocks=1))
        rest, _ = process.communicate(recording.join([1, 2, 3]))
        Path("live.fil").write_bytes(Path("live.fil").read_bytes() + rest)
        self.assert_small(recording.voltages(), "live.fil")


class Following(StreamTest):
    def test_recorder_that_starts_late_pauses_and_goes_on_to_new_files(self):
        process = self.start(f"--follow --idle 1 {RUN}")
        content = GOOD.join([0, 1, 2])
        with Path(PIPE).open("wb", buffering=0) as file:
            file.write(content[:6000])
            self.assertIn(b"still open for writing", process.stderr.readline())
            file.write(content[6000:])
        save("scan", GOOD.join([3, 4]), GOOD.block(5), first=1)
        self.assert_ends_well(process)
        self.assert_small(GOOD.voltages())

    def test_recorder_that_fills_its_file_later(self):
        whole, block, header = GOOD.join(), len(GOOD.block(0)), len(GOOD.header(0))
        for name, at_first in {
            "sized at the start": bytes(9 * block),
            "header after the data": whole[: 5 * block] + bytes(header) + GOOD.data(5),
        }.items():
            with self.case(name):
                with Path(PIPE).open("wb", buffering=0) as file:
                    file.write(at_first)
                    process = self.start(f"--follow --idle 0.1 {RUN}")
                    self.assertIn(b"still open for writing", process.stderr.readline())
                    os.pwrite(file.fileno(), whole, 0)
                    file.truncate(len(whole))
                self.assertEqual(process.wait(), 0)
                self.assert_small(GOOD.voltages())

    def test_block_is_not_reduced_before_it_is_filled(self):
        with Path(PIPE).open("wb", buffering=0) as file:
            file.write(GOOD.join(range(5)) + GOOD.header(5))
            file.truncate(len(GOOD.join()))
            process = self.start(f"--follow --idle 0.1 -d - {RUN}")
            self.await_rows(process, GOOD.voltages(blocks=5))
            file.write(GOOD.data(5))
        Path("live.fil").write_bytes(Path("live.fil").read_bytes() + process.stdout.read())
        self.assert_small(GOOD.voltages(), "live.fil")

    def test_next_file_that_is_sized_in_advance(self):
        save("scan", b"", bytes(len(GOOD.join([3, 4, 5]))))
        with Path(PIPE).open("wb", buffering=0) as file:
            file.write(GOOD.join([0, 1]))
            process = self.start(f"--follow --idle 0.1 {RUN}")
            self.assertIn(b"still open for writing", process.stderr.readline())
            file.write(GOOD.block(2))
            save("scan", GOOD.join([3, 4, 5]), first=1)
        self.assertEqual(process.wait(), 0)
        self.assert_small(GOOD.voltages())

    def test_file_that_loses_blocks_already_taken(self):
        save("scan", GOOD.join([0, 1, 2]))
        process = self.start(f"--follow --idle 100 -d - {RUN}")
        self.await_rows(process, GOOD.voltages(blocks=2))
        os.truncate(PIPE, len(GOOD.block(0)))
        self.assertIn(b"cut short", process.stderr.read())
        self.assertEqual(process.wait(), 1)

    def test_file_that_is_written_in_place_without_being_followed(self):
        save("scan", Recording(samples=2**15).join())
        os.utime(PIPE, (0, 0))
        process = self.start("-f 16 -t 1 -p 4 -d - scan")
        process.stdout.read(1)  # The rest is more than the pipe holds.
        with Path(PIPE).open("r+b") as file:
            file.write(b"B")
        self.assertIn(b"still being written", process.communicate()[1])
        self.assertEqual(process.returncode, 1)

    def test_rows_go_out_while_it_waits(self):
        save("scan", GOOD.join([0, 1, 2]))
        process = self.start(f"--follow --idle 100 --duration {1024 * GOOD.keys['TBIN']} -d - {RUN}")
        self.await_rows(process, GOOD.voltages(blocks=2))
        save("scan", GOOD.join([3, 4]), first=1)
        self.assert_ends_well(process)
        rest = np.frombuffer(process.stdout.read(), "<f4")
        np.testing.assert_allclose(
            rest, sigproc.spectra(GOOD.voltages()[0, :, 512:1024], 16, 4).ravel(), 1e-4
        )

    def test_finished_recordings_give_what_they_give_as_files(self):
        start, end = GOOD.join([0, 2]), GOOD.join([3, 4])
        for number, files in enumerate(
            [[start, end], [start, end[:-1]], [start[:-1], end], [start, b""], [b""]]
        ):
            with self.case(number):
                save("scan", *files)
                self.assertEqual(self.outcome(f"--follow --idle 0.01 -H {RUN}"), self.outcome(f"-H {RUN}"))

    def test_files_beyond_a_gap(self):
        save("scan", GOOD.join([0, 1]), b"", GOOD.block(2))
        self.assertEqual(self.outcome(f"--follow --idle 0.01 {RUN}")[::2], (1, {}))
        with self.case("the gap appears later"):
            save("scan", GOOD.join([0, 1]))
            with Path(PIPE).open("ab"):
                process = self.start(f"--follow --idle 0.01 {RUN}")
                process.stderr.readline()
                save("scan", GOOD.block(2), first=2)
            self.assertIn(b"scan.0001.raw is missing", process.stderr.read())
            self.assertEqual((process.wait(), self.outputs()), (1, []))

    def test_recording_that_never_starts(self):
        self.fails(f"--follow --idle 0.01 {RUN}", PIPE, "No such file")


class DirectReads(StreamTest):
    def test_any_alignment_selection_and_memory(self):
        for seed in range(4):
            draw = random.Random(seed)
            shape = (2, 5, draw.choice([333, 12001]), 2, 8, draw.randrange(9))
            recording = Recording(*shape, blocks=10**6 // 4 // shape[2], keys={"DIRECTIO": seed % 2})
            kept = [i for i in range(recording.blocks) if i % 97 != 3]
            with self.case(seed):
                save("scan", recording.join([*kept[:7], kept[6]]), recording.join(kept[7:]))
                for flags in ["-H", "-s 4 --start 0.01 --memory 6M", "--memory 1M"]:
                    flags += " -f 100 -t 7 scan"
                    expected = self.outcome(f"--no-direct {flags}")
                    self.assertEqual((expected[0], len(expected[2]) > 1), (0, True))
                    self.assertEqual(self.outcome(f"--direct {flags}"), expected)
