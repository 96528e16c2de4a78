"""-j gives h5py the values and the header of the .fil, in chunks that suit a search."""

import os
import resource
import sys
from pathlib import Path

import numpy as np
import sigproc
from command import FROM_PIPE, LONG_PIPE, SMALL, CommandTest
from guppi import Recording, save

BITSHUFFLE = 32008
KIB = 1024

try:
    import h5py
except ImportError:
    h5py = None
if os.environ.get("ANYSIZE_TEST_HDF5") == "OFF" or h5py is None or not h5py.h5z.filter_avail(BITSHUFFLE):
    print("skipped: this needs a build with HDF5, and h5py with the bitshuffle plugin")
    sys.exit(77)


class Files(CommandTest):
    def assert_like_fil(self, arguments, length):
        """Returns the shape of the chunks."""
        names = self.succeeds(f"-j {arguments} --no-sync scan")
        twins = self.succeeds(f"{arguments} --no-sync scan")
        self.assertEqual(names, [twin.replace(".fil", ".h5") for twin in twins])
        for name, twin in zip(names, twins, strict=True):
            header, values = sigproc.read(twin)
            with h5py.File(name) as file:
                data = file["data"]
                self.assertEqual(data.shape, values.shape)
                np.testing.assert_allclose(data[:], values, rtol=1e-5, atol=1e-5 * values[:, 0].mean())
                self.assertEqual(data.attrs["nfpc"], length)
                for key in ["fch1", "foff", "tstart", "tsamp", "nchans", "nifs"]:
                    self.assertEqual(data.attrs[key], header[key])
                chunks = data.chunks
        return chunks

    def test_antennas_planes_and_their_sum(self):
        save("scan", Recording(antennas=2).join())
        self.assertEqual(self.assert_like_fil(f"{SMALL} -p -4 -S -i 1,2 -o 7", 16), (16, 1, 48))

    def test_chunks_are_large_and_lie_on_coarse_channels(self):
        save("scan", Recording(channels=5, samples=2**16, blocks=3, polarisations=1).join())
        for length in [1, 8, 300, 5240, 2**16, 2**17]:
            with self.subTest(length):
                rows, _, channels = self.assert_like_fil(f"-f {length} -t 1 --threads 4", length)
                self.assertIn(4 * rows * channels, range(256 * KIB, 4096 * KIB + 1))
                self.assertIn(channels, range(length, max(length, 1024) + 1, length))

    def test_small_budgets(self):
        save("scan", Recording(channels=37, samples=8191, blocks=3).join())
        for length, more in [
            (8, "-p 4"),
            (100, "--taps 3"),
            (8192, "-p 4"),
            (24571, "-p 4"),
            (24571, "-n 1"),
        ]:
            with self.subTest(f"{length} {more}"):
                self.assert_like_fil(f"-f {length} -t 1 {more} --threads 2 --memory 5M", length)

    def test_pipe_that_is_too_short_for_one_product(self):
        recording, name = Recording(**LONG_PIPE), "scan.rawspec.0000.h5"
        Path("input").write_bytes(recording.join())
        self.fails(
            f"-j -f 16,16 -t 5,9999 {FROM_PIPE}", "product 1", leaving=[name], stdin=self.pipe_of("input")
        )
        with h5py.File(name) as file:
            np.testing.assert_allclose(
                file["data"][:], sigproc.spectra(recording.voltages()[0], 16, 5), rtol=1e-4
            )

    def test_full_disk_spoils_no_earlier_output(self):
        save("scan", Recording(samples=4096).join())
        (name,) = self.succeeds("-j -f 16 -t 1 scan")
        earlier = Path(name).read_bytes()
        for size in [100, len(earlier) // 2, len(earlier) - 1]:
            with self.subTest(size):
                room = {
                    "preexec_fn": lambda size=size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
                }
                self.fails("-j -f 16 -t 1 scan", name, "File too large", leaving=[name], **room)
                self.assertEqual(Path(name).read_bytes(), earlier)
