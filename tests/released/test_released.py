"""Each release's saved runs go on to the results of that release's unbroken ones.

A folder here is named for the release that wrote its files, and is never changed. A release that changes
a format adds a folder:

    anysize maxwell inp --set steps=16     gives Maxwell.state, and without --set the two results
    anysize soup -s released -n 100 -i 2   gives second_haul.txt, and the state if it is stopped in that haul
"""

import re
import shutil
import struct
from pathlib import Path

import numpy as np
from command import DEVICE, CommandTest

RELEASES = sorted(
    Path(__file__).resolve().parent.glob("[0-9]*"), key=lambda path: [*map(int, path.name.split("."))]
)
RESTART, ENERGY = Path("restart/Maxwell.state"), Path("Maxwell/td.general/maxwell_energy")
SEARCH = Path("soup.released.b3s23.C1.state")
SAVED_STEP, SERIES_HEADER_LINES, VERSION_OFFSET = 16, 5, 16


class Maxwell(CommandTest):
    def lay_out(self, saved):
        for path in RESTART, ENERGY:
            path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(saved / "inp", ".")
        shutil.copy(saved / RESTART.name, RESTART)
        lines = (saved / ENERGY.name).read_text().splitlines(keepends=True)
        ENERGY.write_text("".join(lines[: SERIES_HEADER_LINES + SAVED_STEP + 1]))

    def test_a_restart_file_goes_on(self):
        runs = [saved for release in RELEASES for saved in sorted(release.glob("maxwell*"))]
        self.assertTrue(runs)
        for saved in runs:
            with self.case(f"{saved.parent.name} {saved.name}"):
                self.lay_out(saved)
                run = self.attempt(["maxwell", "--device", DEVICE])
                self.assertEqual(run.returncode, 0, run.stderr)
                self.assertRegex(run.stderr, f"going on .*step {SAVED_STEP}")
                for path in ENERGY, Path("Maxwell/spectra/back"):
                    expected = np.loadtxt(saved / path.name)
                    np.testing.assert_allclose(np.loadtxt(path), expected, rtol=1e-9)

    def test_a_later_format_is_refused_and_kept(self):
        self.lay_out(RELEASES[-1] / "maxwell")
        later = bytearray(RESTART.read_bytes())
        (version,) = struct.unpack_from("<q", later, VERSION_OFFSET)
        struct.pack_into("<q", later, VERSION_OFFSET, version + 1)
        RESTART.write_bytes(later)
        self.fails(
            ["maxwell", "--quiet"], f"version {version + 1}, from a later anysize", f"version {version}"
        )
        self.assertEqual(RESTART.read_bytes(), later)


class Soup(CommandTest):
    def test_a_saved_search_goes_on(self):
        def without_version(path):
            return re.sub("@VERSION .*", "", path.read_text())

        self.assertTrue(RELEASES)
        for release in RELEASES:
            with self.case(release.name):
                shutil.copy(release / "soup" / SEARCH, SEARCH)
                (haul,) = self.succeeds(["soup", "--device", DEVICE, "--quiet", "--resume"])
                self.assertEqual(
                    without_version(Path(haul)), without_version(release / "soup/second_haul.txt")
                )
                self.assertFalse(SEARCH.exists())

    def test_a_later_format_is_refused_and_kept(self):
        text = (RELEASES[-1] / "soup" / SEARCH).read_text()
        version = int(re.match(r".*version (\d+)", text)[1])
        later = text.replace(f"version {version}", f"version {version + 1}", 1)
        SEARCH.write_text(later)
        self.fails(["soup", "--resume"], f"version {version + 1}, from a later anysize", f"version {version}")
        self.assertEqual(SEARCH.read_text(), later)
