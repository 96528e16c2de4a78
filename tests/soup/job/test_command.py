"""The options of anysize soup, and what it refuses."""

import os
import pty
import re
import subprocess
from pathlib import Path

from command import PROGRAM
from hunting import SoupTest, read, soup


def script(text):
    path = Path("my program")
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return "'./my program'"


class Searches(SoupTest):
    def test_apgluxes_flags_give_its_file(self):
        [name] = self.succeeds(soup("--quiet -s test -n 1000 -p 2 -L 1 -t 1"))
        self.assertRegex(name, r"^log\.\d+\.test\.txt$")
        self.assertEqual(self.files(), [name])
        haul = read(name)
        self.assertRegex(haul.keys["@VERSION"], "^anysize-")
        self.assertEqual(haul.keys["@MD5"], "098f6bcd4621d373cade4e832627b4f6")
        self.assertEqual(int(haul.keys["@NUM_OBJECTS"]), sum(haul.counts.values()))
        self.assertEqual(haul.samples["xs4_33"], [0, 1, 2, 3, 5, 6, 7, 8, 10, 11])

    def test_the_haul_depends_on_the_search_alone(self):
        expected = self.census("-s a -n 600 -p 1").text
        for options in "-p 5", "--batch 7", "--memory 20M", "--rule 23/3":
            self.assertEqual(self.census(f"-s a -n 600 {options}").text, expected, options)
        self.assertEqual(
            self.census("-s a -n 600", env=os.environ | {"ANYSIZE_ISA": "baseline"}).text, expected
        )

    def test_each_haul_has_a_seed_of_its_own(self):
        hauls = [read(name) for name in self.succeeds(soup("--quiet -n 20 -i 3"))]
        seeds = {haul.keys["@ROOT"] for haul in hauls}
        self.assertEqual(len(seeds), 3)
        for haul in hauls:
            self.assertRegex(haul.keys["@ROOT"], r"^k_\w{12}$")
            self.assertEqual(haul.text, self.census(f"-n 20 -s {haul.keys['@ROOT']}").text)

    def test_the_network_flags_say_that_they_do_nothing(self):
        for flag in "-k key", "-v 5":
            self.succeeds(soup(f"--quiet -n 1 {flag}"), ["network", "Catagolue"])

    def test_a_program_gets_each_haul_and_a_seed_stays_text(self):
        program = script('test -s "$1" && echo "$#:$1" >> seen')
        names = self.succeeds(soup(f"--quiet -n 5 -i 2 -s '../$(touch x); y' --on-haul {program}"))
        self.assertEqual(Path("seen").read_text().splitlines(), [f"1:{name}" for name in names])
        self.assertEqual(self.files(), sorted([*names, "my program", "seen"]))
        self.assertEqual(read(names[0]).keys["@ROOT"], "../$(touch x); y")

    def test_a_program_that_fails_loses_no_haul(self):
        result = self.attempt(soup(f"--quiet -n 5 -i 2 --on-haul {script('exit 3')}"))
        self.assertEqual(result.returncode, 1)
        self.assertEqual(result.stderr.count("status 3"), 2)
        self.assertEqual([read(name).soups for name in result.stdout.splitlines()], [5, 5])

    def test_finds_and_the_rate_are_told(self):
        told = self.attempt(soup("-s test -n 2000")).stderr
        self.assertIn("found xq4_27dee6 in soup 1773 of the seed test", told)
        self.assertNotIn("xs4_33", told)
        self.assertRegex(told, r"2000 soups left \d+ objects.*\d+ soups a second")

    def test_progress_is_drawn_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen(
            [PROGRAM, *soup("-n 1e9 -o - -p 1")], stdout=subprocess.DEVNULL, stderr=theirs
        ) as run:
            os.close(theirs)
            drawn = b""
            while not re.search(rb"of 1000000000 soups, \d+ a second", drawn):
                drawn += os.read(ours, 4096)
            run.kill()


class Tools(SoupTest):
    def test_shown_soups_have_the_census_of_the_search(self):
        options = "--symmetry C4_1 --rule B38/S23"
        shown = ["\n".join(self.succeeds(soup(f"--show s {number} {options}"))) for number in range(4)]
        patterns, search = self.patterns("\n".join(shown)), self.census(f"-s s -n 4 {options}")
        self.assertEqual((patterns.keys["@RULE"], patterns.samples), ("b38s23", search.samples))
        self.assertEqual(patterns.counts, search.counts)

    def test_pieces_merge_to_the_whole(self):
        for name, options in ("b", "--first 70 -n 30"), ("a", "-n 70"):
            self.succeeds(soup(f"--quiet -s s {options} -o {name}"))
        self.assertEqual(self.census("--merge b a").text, self.census("-s s -n 100").text)
        self.fails(soup("--merge a b a"), "a: ", "soup")


class Refusals(SoupTest):
    def test_each_is_named_and_leaves_nothing(self):
        for options, words in [
            ("--symmetry C3_1", "C3_1"),
            ("--symmetry d8_1", "D8_1"),
            ("--rule B2e3-a/S23", "isotropic"),
            ("--rule 345/2/4", "Generations"),
            ("--rule b03s23", "B0"),
            ("--rule R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
            ("-s 'a\nb'", "seed"),
            ("-o absent/haul", "absent"),
            ("--memory 1K", "budget"),
            ("--resume", "no saved search"),
        ]:
            with self.subTest(options):
                result = self.attempt(soup(f"--quiet -n 5 {options}"))
                self.assertNotEqual(result.returncode, 0)
                self.assertIn(words.lower(), result.stderr.lower())
                self.assertEqual(self.files(), [])

    def test_options_that_clash(self):
        for options in (
            "-n 0",
            "--show s",
            "--patterns -n 5",
            "-o - --resume",
            "--on-haul absent-program",
            "file",
        ):
            self.fails(soup(options), status=2)

    def test_no_soup_of_a_finished_haul_is_lost(self):
        search = "--quiet -s one --first 2 -n 3 -o haul"
        self.succeeds(soup(search, "cpu"))
        text = read("haul").text
        # The first would not end in time, were it refused only at the end.
        for other in "-s two -n 1e12", "--rule b38s23", "--symmetry C2_4", "-n 2", "--first 3":
            with self.subTest(other):
                self.fails(soup(f"{search} {other}", "cpu"), "haul of another run", "3 soups", "seed one")
                self.assertEqual((self.files(), read("haul").text), (["haul"], text))
        for same_or_more in "", "--first 0 -n 6":
            self.succeeds(soup(f"{search} {same_or_more}", "cpu"))
        self.assertEqual(read("haul").soups, 6)

    def test_the_tools_lose_no_haul(self):
        for name, options in ("a", "-s one -n 3"), ("b", "-s one --first 3 -n 2"), ("c", "-s two -n 3"):
            self.succeeds(soup(f"--quiet {options} -o {name}", "cpu"))
        text = read("a").text
        # A missing file of patterns would be named, had the work begun.
        for tool in "--show s 0", "--patterns absent.rle", "--merge b", "--merge b c":
            with self.subTest(tool):
                self.fails(soup(f"{tool} -o a", "cpu"), "haul of another run", "3 soups", "seed one")
                self.assertEqual(read("a").text, text)
        for inputs in "a b -o sum", "a b -o sum", "c b a -o sum", "b a -o a":
            self.succeeds(soup(f"--quiet --merge {inputs}", "cpu"))
        self.fails(soup("--merge a -o sum", "cpu"), "8 soups")
        self.assertEqual((read("a").soups, read("sum").soups), (5, 8))
        Path("c").write_text(text.replace("@NUM_SOUPS 3", "@NUM_SOUPS three"))
        self.fails(soup("--show s 0 -o c", "cpu"), "remove it")

    def test_the_tools_replace_their_own_files(self):
        for name, cells in ("blinker", "3o!"), ("block", "2o$2o!"):
            Path("in.rle").write_text(cells)
            for output in name, "latest":
                self.succeeds(soup(f"--quiet --patterns in.rle -o {output}", "cpu"))
        self.assertEqual(read("latest").counts, {"xs4_33": 1})
        self.fails(soup("--merge blinker -o block", "cpu"), "haul of another run")
        for number in 0, 1:
            self.succeeds(soup(f"--show s {number} -o latest", "cpu"))
        self.assertIn("soup 1 of", Path("latest").read_text())

    def test_patterns_are_not_overwritten(self):
        Path("in.rle").write_text("3o!")
        self.fails(soup("--patterns in.rle -o ./in.rle"), "is the input")
        with Path("in.rle").open() as patterns:
            for flags in ("--patterns -o in.rle", "--patterns - -o in.rle"):
                self.assertIn("is the input", self.attempt(soup(flags), stdin=patterns).stderr)
        self.assertEqual(Path("in.rle").read_text(), "3o!")

    def test_broken_rle_keeps_what_came_before(self):
        Path("in.rle").write_text("2o$2o!\nx = 3, y = 3\nbo$2bq$3o!\n")
        result = self.attempt(soup("--patterns in.rle -o haul"))
        self.assertEqual(result.returncode, 1)
        self.assertIn("in.rle:3: 'q'", result.stderr)
        self.assertEqual(self.files(), ["haul.unfinished", "in.rle"])
        self.assertEqual(read("haul.unfinished").counts, {"xs4_33": 1})
