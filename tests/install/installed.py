"""What every kind of installation must do. Each is made in a folder outside the checkout.

ANYSIZE_BUILD is the build folder. Its cache tells what the installation should have.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ["ANYSIZE_BUILD"]).resolve()
CACHE: dict[str, str] = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))
VERSION = CACHE["CMAKE_PROJECT_VERSION"]


def attempt(*command: str | Path, stdin: str = "", **variables: str) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, "LD_LIBRARY_PATH": "", **variables}
    return subprocess.run(
        command, input=stdin, env=environment, capture_output=True, text=True, timeout=300, check=False
    )


def run(*command: str | Path, stdin: str = "", **variables: str) -> str:
    done = attempt(*command, stdin=stdin, **variables)
    if done.returncode != 0:
        raise AssertionError(f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def needs_program(name: str) -> None:
    if shutil.which(name) is None:
        raise unittest.SkipTest(f"there is no {name}")


def needs_plugin(name: str) -> None:
    if not (BUILD / f"lib/libanysize-{name}.so").exists():
        raise unittest.SkipTest(f"this build has no {name}")


class Installation(unittest.TestCase):
    """A subclass's `install` fills `scratch`, and gives the folder that has bin/ and share/."""

    scratch: Path
    prefix: Path
    command: Path

    @classmethod
    def install(cls) -> Path:
        raise NotImplementedError

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.scratch = Path(folder.name).resolve()
        cls.prefix = cls.install()
        cls.command = cls.prefix / "bin/anysize"

    def subcommands(self) -> list[str]:
        found = re.findall(r"^  (\w+) ", run(self.command, "--help"), re.M)
        self.assertIn("spec", found)
        return found

    def assert_loads_own(self, plugin: str, done: subprocess.CompletedProcess[str]) -> None:
        loaded = re.findall(rf"calling init: (.*/libanysize-{plugin}\.so)", done.stderr)
        self.assertTrue(loaded, f"the plug-in for {plugin} was not loaded")
        for path in loaded:
            self.assertIn(self.prefix, Path(path).resolve().parents)

    def assert_finds_casacore(self, *command: str | Path) -> None:
        needs_plugin("casacore")
        empty_set = self.scratch / "empty.ms"
        (empty_set / "POLARIZATION").mkdir(parents=True, exist_ok=True)
        (empty_set / "table.dat").touch()
        self.assert_loads_own("casacore", attempt(*command, empty_set, LD_DEBUG="libs"))

    def test_runs_the_main_job(self) -> None:
        self.assertEqual(run(self.command, "--version"), f"anysize {VERSION}\n")
        run(HERE / "main-job", self.command)

    def test_finds_casacore(self) -> None:
        self.assert_finds_casacore(self.command, "info")

    def test_finds_mpi(self) -> None:
        needs_plugin("mpi")
        needs_program("mpirun")
        launch = ROOT / "tests/ranks/launch"
        done = attempt(launch, "-n", "2", "-x", "LD_DEBUG=libs", self.command, "devices")
        self.assertRegex(done.stdout, "rank 0 .*\nrank 1 ")
        self.assert_loads_own("mpi", done)

    def test_has_the_manual_and_the_completion(self) -> None:
        pages = [path.name for path in (self.prefix / "share/man/man1").iterdir()]
        self.assertCountEqual(pages, ["anysize.1", *(f"anysize-{name}.1" for name in self.subcommands())])
        completion = self.prefix / "share/bash-completion/completions/anysize"
        self.assertEqual(completion.read_text(), run(self.command, "--completion"))

    def test_the_guides_have_all_that_they_link_to(self) -> None:
        documents = self.prefix / "share/doc/anysize"
        links = [
            page.parent / target
            for page in documents.rglob("*.md")
            for target in re.findall(r'(?:\]\(|<img src=")(?!\w+:)([\w./-]+)[#)"]', page.read_text())
        ]
        self.assertIn(documents / "docs/../examples/maxwell/double_slit.inp", links)
        self.assertEqual([link for link in links if not link.exists()], [])

    def test_no_run_path_leads_to_the_checkout_or_the_current_folder(self) -> None:
        binaries = [path for path in self.prefix.rglob("*") if "anysize" in str(path) and is_elf(path)]
        paths = re.findall(r"R(?:UN)?PATH\).*\[(.*)\]", run("readelf", "--dynamic", *binaries))
        self.assertTrue(paths)
        for folder in ":".join(paths).split(":"):
            self.assertRegex(folder, r"^(/|\$ORIGIN)")
            self.assertFalse(Path(folder).is_relative_to(BUILD), folder)


def is_elf(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
