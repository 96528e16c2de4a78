"""The spectrometer's files are those of one rank, however the work is cut."""

import os
import subprocess
from pathlib import Path

import numpy as np
import sigproc
from guppi import Recording, save, save_long
from launching import RANKS, RanksTest, contents

try:
    import h5py
except ImportError:
    h5py = None

BITSHUFFLE = 32008


class Files(RanksTest):
    def both(self, arguments, ranks=RANKS):
        """Gives each output's path from one rank and from several."""
        printed = []
        for count, name in (1, "alone"), (ranks, "shared"):
            for old in self.folder(name).iterdir():
                old.unlink()
            printed.append(self.launch(count, f"spec -d . {arguments}", name).stdout)
        self.assertEqual(*printed)
        self.assertEqual(list(contents(Path("alone"))), list(contents(Path("shared"))))
        return [(path, Path("shared", path.name)) for path in sorted(Path("alone").iterdir())]

    def assert_same_spectra(self, arguments, count, ranks=RANKS):
        pairs = self.both(arguments, ranks)
        self.assertEqual(len(pairs), count)
        for alone, shared in pairs:
            (header, expected), (found_header, found) = sigproc.read(alone), sigproc.read(shared)
            self.assertEqual(found_header, header)
            np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5 * abs(expected).max())

    def test_each_way_to_cut(self):
        for name, shape, options, count in [
            ("times", {"channels": 1, "blocks": 23}, "-f 16,7 -t 4,3 -p 1,-4", 2),
            ("channels, with one long row", {"channels": 7}, "-f 256 -t 4 -p 4", 1),
            ("antennas", {"antennas": 5, "channels": 2}, "-f 16 -t 4 -i 1 -S", 6),
            ("taps that span the cuts", {"channels": 1, "blocks": 11}, "-f 32 -t 2 --taps 8", 1),
            ("less work than ranks", {"channels": 1, "blocks": 1}, "-f 256 -t 1", 1),
        ]:
            with self.subTest(name):
                save("scan", Recording(**shape).join())
                self.assert_same_spectra(f"{options} ../scan", count)

    def test_stems(self):
        for seed in range(RANKS + 2):
            save(f"s{seed}", Recording(seed=seed).join())
        self.assert_same_spectra("-f 16 -t 4 " + " ".join(f"../s{n}" for n in range(RANKS + 2)), RANKS + 2)

    def test_a_pipe_is_left_to_rank_0(self):
        save("scan", Recording().join())
        os.mkfifo("piped.0000.raw")
        self.addCleanup(subprocess.Popen(["cp", "scan.0000.raw", "piped.0000.raw"]).kill)
        self.launch(RANKS, "spec -f 16 -t 4 scan piped")
        self.assert_values("piped.rawspec.0000.fil", sigproc.read("scan.rawspec.0000.fil")[1])

    def test_hdf5(self):
        save("scan", Recording(channels=5, blocks=9).join())
        if (
            h5py is None
            or not h5py.h5z.filter_avail(BITSHUFFLE)
            or self.attempt("-j -f 16 -t 4 scan").returncode != 0
        ):
            self.skipTest("this needs h5py, bitshuffle and a build with HDF5")
        for alone, shared in self.both("-j -f 16,256 -t 4,9 ../scan"):
            with h5py.File(alone) as expected, h5py.File(shared) as found:
                np.testing.assert_allclose(found["data"][...], expected["data"][...], rtol=1e-5)


class Failures(RanksTest):
    def test_a_bad_stem_spares_the_others(self):
        save("good", Recording().join())
        save("bad", b"not a recording")
        result = self.launch(RANKS, "spec -f 16 -t 4 good bad", status=1)
        self.assertEqual(result.stderr.count("bad.0000.raw"), 1, result.stderr)
        self.assertEqual(self.outputs(), ["good.rawspec.0000.fil"])

    def test_ranks_that_find_different_recordings(self):
        save("scan", Recording().join())
        save("other", Recording(blocks=6).join())
        result = self.launch_with_own_disk("spec -f 16 -t 4 scan", "scan.0000.raw", "other.0000.raw")
        self.assert_one_line(result.stderr, ["rank 1", "scan is not what rank 0 finds"])
        self.assertEqual(self.outputs(), [])

    def test_rank_0_tells_what_stopped_it(self):
        self.launch(1, "spec --simulate --channels 1 --block-samples 64 --blocks 10000 slow")
        save("bad", b"not a recording")
        result = self.launch_with_own_disk("spec -f 16 -t 4 slow", "slow.0000.raw", "bad.0000.raw")
        self.assert_one_line(result.stderr, ["rank 1", "slow.0000.raw"])

    def test_one_rank_without_memory_ends_all(self):
        save_long("long")
        result = self.launch(2, ["spec long", "spec long --memory 1K"], status=1)
        self.assert_one_line(result.stderr, ["rank 1", "budget"])
        self.assertEqual(self.outputs(), [])

    def test_a_killed_rank_leaves_nothing_that_looks_whole(self):
        save_long("long")
        partial = Path("long.rawspec.0000.fil.partial")
        self.lose_a_rank(
            "spec -f 1024 -t 64 long", ".", lambda: partial.exists() and partial.stat().st_size > 9999
        )
        self.assertEqual([name for name in self.outputs() if not name.endswith(".partial")], [])
