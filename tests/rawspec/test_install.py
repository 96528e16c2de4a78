"""cmake --install of ANYSIZE_BUILD. CC has the compiler and the build's flags."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import test_recorder
from guppi import Recording, save

RECORDER_SOURCE = Path(__file__).resolve().with_name("recorder.c")
HEADERS = ["rawspec.h", "rawspec_fbutils.h", "rawspec_rawutils.h"]


def run(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=300, check=True).stdout


def install(*options):
    run(os.environ["CMAKE"], "--install", os.environ["ANYSIZE_BUILD"], "--prefix", Path.cwd(), *options)
    return sorted(str(path) for path in Path().rglob("*") if not path.is_dir())


class Install(test_recorder.RecorderTest):
    def test_rawspec_is_left_alone_by_default(self):
        installed = install()
        self.assertIn("bin/anysize", installed)
        self.assertEqual([path for path in installed if "rawspec" in path and "/docs/" not in path], [])
        self.assertRegex(run("bin/anysize", "--version"), "^anysize ")

    def test_on_request(self):
        self.assertEqual(
            install("--component", "rawspec"),
            ["bin/anysize", "bin/rawspec", *(f"include/{name}" for name in HEADERS), "lib/librawspec.so"],
        )
        declared = "".join(Path("include", name).read_text() for name in HEADERS)
        exported = run("nm", "-D", "--defined-only", "--format=just-symbols", "lib/librawspec.so").split()
        self.assertCountEqual(exported, re.findall(r"\b((?:rawspec|fb|get)_\w+)\(", declared))

        compiler = shlex.split(os.environ["CC"])
        run(*compiler, RECORDER_SOURCE, "-o", "recorder", "-Iinclude", "-Llib", "-lrawspec", "-pthread")
        save("scan", Recording().join([0, 2, 3]))
        self.record("./recorder", "2 0 16,4,1 scan.0000.raw", LD_LIBRARY_PATH="lib")
        self.assertIn("product 0: 16 spectra", run("bin/rawspec", "-f", "16", "-t", "4", "scan"))
        self.assert_same("scan.0000.raw.0.fil", "scan.rawspec.0000.fil")
