"""A search that is stopped at any moment goes on to the hauls of an unbroken one."""

import random
import signal
import subprocess
import time
from pathlib import Path

from command import PROGRAM
from hunting import ON_GPU, SoupTest, read, soup

# A GPU's batches would finish too soon.
SEARCH = "--quiet -s test --save-every 0.001 " + ("-n 3e5 --batch 5000" if ON_GPU else "-n 2000 --batch 50")


def saved():
    return {path.name: path.read_text() for path in Path().glob("*.state")}


class Resume(SoupTest):
    def start(self, options):
        """Returns once the search has saved some progress, or has ended."""
        before = saved()
        run = subprocess.Popen([PROGRAM, *soup(options)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        self.addCleanup(run.kill)
        while run.poll() is None and self.try_saved(before) == before:
            time.sleep(0.001)
        return run

    def try_saved(self, otherwise):
        try:
            return saved() or otherwise
        except FileNotFoundError:  # the search has just ended
            return otherwise

    def hauls(self):
        return sorted(path.read_text() for path in Path().glob("log.*.txt"))

    def test_kills_at_random_moments(self):
        self.succeeds(soup(f"{SEARCH} -i 3"))
        expected = self.hauls()
        chance = random.Random(1)
        with self.case("killed"):
            kills = 0
            while kills == 0 or saved():
                run = self.start(f"{SEARCH} -i 3" + (" --resume" if kills else ""))
                time.sleep(chance.uniform(0, 0.1 if ON_GPU else 0.01))  # a GPU takes a second to start
                run.kill()
                _, errors = run.communicate()
                self.assertIn(run.returncode, (0, -signal.SIGKILL), errors)
                kills += 1
            self.assertGreater(kills, 1)
            self.assertEqual(self.hauls(), expected)

    def test_a_signal_keeps_the_finished_soups(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            with self.case(number.name):
                run = self.start(f"{SEARCH} -n 1e10 -o haul")
                run.send_signal(number)
                self.assertIn(b"--resume goes on from haul.state", run.communicate()[1])
                self.assertNotEqual(run.returncode, 0)
                self.assertEqual(self.files(), ["haul.state", "haul.unfinished"])
                haul = read("haul.unfinished")
                self.assertEqual(haul.text, self.census(f"-s test -n {haul.soups}").text)

    def kill_soon(self, options):
        run = self.start(f"{SEARCH} -n 1e10 {options}")
        run.kill()
        run.communicate()

    def test_the_program_is_not_forgotten(self):
        self.kill_soon("--on-haul true")
        self.fails(soup("--resume"), "give --on-haul again")

    def test_jobs_that_share_a_folder_keep_to_their_own_soups(self):
        self.kill_soon("--first 10000000000")
        [theirs] = before = saved()
        self.fails(soup(f"-s test --first 0 --resume --state {theirs}"), "another search", "and not 0")
        self.kill_soon("--first 0 --resume")
        self.assertEqual(saved()[theirs], before[theirs])
        self.assertIn("@FIRST_SOUP 0\n", saved()["soup.test.b3s23.C1.state"])

    def test_another_search_is_refused_by_name(self):
        run = self.start(f"{SEARCH} -n 1e10 --state my.state")
        self.fails(soup("--resume --state my.state"), "my.state")
        run.kill()
        run.communicate()
        before = saved()
        for options, words in [
            ("--resume -s other", ["another search", "seed", "other"]),
            ("--resume --rule b36s23", ["another search", "b36s23"]),
            ("--resume --symmetry D8_1", ["another search", "D8_1"]),
            ("--resume -n 7", ["another search", "not 7"]),
            ("-s test", ["--resume"]),
        ]:
            self.fails(soup(f"{options} --state my.state"), "my.state", *words)
        self.assertEqual(saved(), before)
