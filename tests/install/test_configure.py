"""What CMake makes of the source without a preset."""

import re
import tempfile
import unittest
from pathlib import Path

from installed import CACHE, ROOT, attempt, run

OPTIONAL = "HDF5", "FITS", "CASACORE", "MPI", "CAIRO", "JANSSON"


class Configure(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cmake = [CACHE["CMAKE_COMMAND"], "-S", str(ROOT), "-B", str(self.folder)]
        self.cmake += [f"-DANYSIZE_{name}=OFF" for name in OPTIONAL]

    def levels(self, *options: str) -> set[str]:
        run(*self.cmake, *options, CC=CACHE["CMAKE_C_COMPILER"], CFLAGS="", CMAKE_BUILD_TYPE="")
        commands = (self.folder / "compile_commands.json").read_text()
        return set(re.findall(r" (-O\w|-DNDEBUG)\b(?=.*/src/base/)", commands))

    def test_it_optimises_unless_told_not_to(self) -> None:
        self.assertEqual(self.levels(), {"-O2"})
        self.assertEqual(self.levels("-DCMAKE_BUILD_TYPE=None"), set())

    def test_a_lack_of_libmd_names_the_package(self) -> None:
        nowhere = f"-DCMAKE_FIND_ROOT_PATH={self.folder}", "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY"
        done = attempt(*self.cmake, *nowhere, CC=CACHE["CMAKE_C_COMPILER"])
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("libmd-dev", done.stderr)
