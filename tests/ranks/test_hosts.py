"""Runs that span two hosts."""

import re
import subprocess
from pathlib import Path

from launching import words
from scenes import everything
from test_maxwell import MaxwellTest

TWO_HOSTS = Path(__file__).resolve().with_name("two-hosts")


class Hosts(MaxwellTest):
    def across(self, arguments, folder="."):
        result = subprocess.run(
            [TWO_HOSTS, *words(arguments)],
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        if result.returncode == 77:
            self.skipTest(result.stdout)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_they_are_two(self):
        self.assertEqual(
            re.findall(r"^rank \d +(\w+)", self.across("devices"), re.M), ["near"] * 2 + ["far"] * 2
        )

    def test_maxwell(self):
        self.across("maxwell", self.folder("across", {"inp": everything(9)}))
        self.assert_as_alone(everything(9), "across")

    def test_soup(self):
        search = "soup -s test -n 2000 -o -"
        self.assertEqual(self.across(search), self.launch(1, search).stdout)
