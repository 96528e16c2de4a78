"""A haul is that of one rank, to the byte."""

import os
import signal
import subprocess
import time
from pathlib import Path

from hunting import read
from launching import RANKS, RanksTest, children, contents, launched

SOUPS = int(os.environ.get("ANYSIZE_TEST_SOUPS", "1500"))


class Hauls(RanksTest):
    def test_they_equal_one_rank_s(self):
        for options in (
            f"-n {SOUPS} -i 2",
            "-n 2",
            f"-n {SOUPS} --symmetry G1",
            "-n 300 --first 9999999999 --rule b36s23",
        ):
            with self.subTest(options):
                for ranks in 1, RANKS:
                    self.launch(ranks, f"soup -s test {options}", f"{options} {ranks}")
                alone, shared = (contents(Path(f"{options} {ranks}")) for ranks in (1, RANKS))
                self.assertTrue(alone)
                self.assertEqual(sorted(shared.values()), sorted(alone.values()))  # their names hold the time


class Mishaps(RanksTest):
    def test_a_lost_rank(self):
        search = "soup -s test -n 12000 --save-every 0.001 -o haul"
        self.lose_a_rank(search, "lost", lambda: saved_soups(Path("lost/haul.state")) > 0)
        self.assertFalse(Path("lost/haul").exists())
        self.assertIn("going on", self.launch(2, f"{search} --resume", "lost").stderr)
        self.launch(1, search)
        self.assertEqual(read("lost/haul").text, read("haul").text)

    def test_the_others_work_on_past_a_stalled_rank(self):
        search = launched(3, "soup --quiet -s test -n 1e10 --save-every 0.001 -o haul")
        job = subprocess.Popen(search, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(job.wait)
        self.addCleanup(job.terminate)
        while saved_soups(Path("haul.state")) == 0:
            self.assertIsNone(job.poll())
            time.sleep(0.01)
        *working, stalled = children(job)
        os.kill(stalled, signal.SIGSTOP)
        self.addCleanup(os.kill, stalled, signal.SIGCONT)
        before, deadline = [busy_seconds(pid) for pid in working], time.monotonic() + 60
        while any(busy_seconds(pid) < start + 1.5 for pid, start in zip(working, before, strict=True)):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)


def saved_soups(state):
    lines = state.read_text().splitlines() if state.exists() else []
    return sum(int(line.split()[1]) for line in lines if line.startswith("@NUM_SOUPS"))


def busy_seconds(pid):
    """In user mode, of which a rank that waits has next to none."""
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11]) / os.sysconf(
        "SC_CLK_TCK"
    )
