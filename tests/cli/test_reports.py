"""Public reports against rawspec and its kin, each with a small input and the right result."""

import os
import resource
import subprocess
import unittest
from pathlib import Path

import numpy as np
import sigproc
import test_complex
from command import FIRST_OUTPUT, SMALL, CommandTest
from guppi import Recording, save


class Reports(CommandTest):
    def check(self, recording, length=16, summed=4, flags=""):
        save("scan", recording.join())
        self.succeeds(f"-f {length} -t {summed} {flags} scan")
        self.assert_values(FIRST_OUTPUT, sigproc.spectra(recording.voltages()[0], length, summed))
        return sigproc.read(FIRST_OUTPUT)

    def test_lengths_with_a_large_prime_factor(self):
        """UCBerkeleySETI/rawspec: "cufftXtSetCallback returns cufft_rc = CUFFT_NOT_SUPPORTED"."""
        for length in (5240, 5242):
            with self.case(length):
                self.check(Recording(samples=2 * length, bits=4, blocks=2), length, 2)

    def test_named_pipe(self):
        """https://github.com/UCBerkeleySETI/rawspec/pull/17"""
        self.check(Recording(blocks=4))
        from_file = Path(FIRST_OUTPUT).read_bytes()
        Path(FIRST_OUTPUT).unlink()
        Path("scan.0000.raw").rename("content")
        os.mkfifo("scan.0000.raw")
        with subprocess.Popen(["timeout", "300", "dd", "if=content", "of=scan.0000.raw", "status=none"]):
            self.succeeds(f"{SMALL} scan")
        self.assertEqual(Path(FIRST_OUTPUT).read_bytes(), from_file)

    def test_floating_point_voltages(self):
        """https://github.com/UCBerkeleySETI/rawspec/pull/58"""
        for bits in (16, 32):
            with self.case(bits):
                self.check(Recording(bits=bits, floating=True))

    def test_one_polarisation_under_npol_2(self):
        """https://github.com/UCBerkeleySETI/rawspec/pull/68"""
        self.check(Recording(polarisations=2, keys={"NPOL": 2}))
        self.check(Recording(polarisations=1, keys={"NPOL": 2}), flags="--npol 1")

    def test_complex_fine_channels(self):
        """https://github.com/UCBerkeleySETI/rawspec/pull/69"""
        _, powers = self.check(Recording(), 64, 1)
        self.succeeds("-f 64 -t 1 --complex 32 scan")
        bins = test_complex.read()[1][0]
        np.testing.assert_allclose((abs(bins) ** 2).sum(axis=-1).T, powers[:, 0], rtol=1e-5, atol=1e-5)

    def test_antennas_together_with_their_sum(self):
        """https://github.com/UCBerkeleySETI/rawspec/issues/39"""
        recording = Recording(antennas=2)
        save("scan", recording.join())
        names = self.succeeds(f"{SMALL} -S -i 1 scan")
        own = [sigproc.spectra(antenna, 16, 4) for antenna in recording.voltages()]
        for name, expected in zip(names, [*own, sum(own)], strict=True):
            self.assert_values(name, expected)
        first_run = [Path(name).read_bytes() for name in names]
        self.succeeds(f"{SMALL} -S -i 1 scan")
        self.assertEqual([Path(name).read_bytes() for name in names], first_run)

    def test_failed_write(self):
        """https://github.com/UCBerkeleySETI/rawspec/issues/47"""
        save("scan", Recording(samples=2**16).join())
        self.succeeds("-f 16 -t 1 scan")  # a GPU's kernels are cached before files are limited
        Path(FIRST_OUTPUT).unlink()
        limit = (2**20, 2**20)
        self.fails(
            "-f 16 -t 1 scan",
            FIRST_OUTPUT,
            "too large",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
        )

    def test_unusual_block_size(self):
        """https://github.com/UCBerkeleySETI/rawspec/commit/88897e1"""
        self.check(Recording(channels=3, samples=1155), 77, 5)

    def test_buffer_beyond_a_texture(self):
        """https://github.com/lessju/lft3-earth-software, whose 6144 channels make 3.2 GB a spectrum.

        The file is sparse but for its last channel, and ANYSIZE_TEST_CHANNELS says how many are reduced.
        """
        channels, selected = 6144, int(os.environ.get("ANYSIZE_TEST_CHANNELS", "2"))
        last = Recording(channels=1, samples=1024, blocks=149)
        shape = {"OBSNCHAN": channels, "BLOCSIZE": channels * 4096, "OBSBW": channels * last.channel_width}
        with Path("scan.0000.raw").open("wb") as file:
            for block in range(last.blocks):
                file.write(last.header(block, **shape))
                file.seek((channels - 1) * 4096, os.SEEK_CUR)
                file.write(last.data(block))
        names = self.succeeds(f"-f 131072,128 -t 1,1192 -s {channels - selected} --no-sync scan")
        for name, length, summed in zip(names, (131072, 128), (1, 1192), strict=True):
            row, expected = (
                sigproc.read(name)[1].ravel(),
                sigproc.spectra(last.voltages()[0], length, summed).ravel(),
            )
            self.assertEqual((len(row), row[:-length].any()), (selected * length, False))
            np.testing.assert_allclose(row[-length:], expected, rtol=1e-5, atol=1e-5 * expected.mean())

    def test_more_channels_than_memory(self):
        """https://github.com/UCBerkeleySETI/rawspec/pull/22"""
        self.check(Recording(channels=200, samples=4096, blocks=1), 4096, 1, "--memory 1M")

    def test_quoted_numbers(self):
        """https://github.com/mhvk/baseband/pull/515"""
        quoted = {"NBITS": "8", "OBSBW": "-100", "OBSNCHAN": "32", "NPOL": "4"}
        header, _ = self.check(Recording(channels=32, channel_width=-3.125, keys=quoted))
        self.assertEqual(header["foff"], -100 / 32 / 16)

    def test_fraction_of_a_second(self):
        """https://github.com/mhvk/baseband/pull/457"""
        header, _ = self.check(Recording(keys={"STT_OFFS": 0.25}))
        self.assertAlmostEqual((header["tstart"] - 60000) * 86400, 21600.25, places=5)

    def test_overlap_counts_once(self):
        """https://github.com/mhvk/baseband/issues/386"""
        _, rows = self.check(Recording(samples=960, overlap=64, blocks=4), 32, 30)
        self.assertEqual(len(rows), 4)

    def test_single_block(self):
        """https://github.com/UCBerkeleySETI/blimpy/issues/86"""
        self.check(Recording(blocks=1))

    def test_two_bits(self):
        """https://github.com/UCBerkeleySETI/blimpy/pull/78"""
        self.check(Recording(bits=2))

    @unittest.skipUnless(os.environ.get("ANYSIZE_TEST_HDF5") == "ON", "the build has no HDF5")
    def test_coarse_channels_can_be_counted(self):
        """https://github.com/UCBerkeleySETI/blimpy/issues/201 and turbo_seti/issues/278"""
        try:
            import h5py
        except ImportError:
            self.skipTest("h5py is missing")
        save("scan", Recording(channels=5).join())
        with h5py.File(self.succeeds("-j -f 24 -t 2 scan")[0]) as file:
            self.assertEqual((file["data"].attrs["nfpc"], file["data"].attrs["nchans"]), (24, 5 * 24))

    def test_machine_without_a_gpu(self):
        """https://github.com/bbrzycki/setigen/pull/43"""
        recording = Recording()
        save("scan", recording.join())
        result = self.attempt(
            ["spec", *SMALL.split(), "scan"], env=os.environ | {"CUDA_VISIBLE_DEVICES": "-1"}
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("CPU", result.stderr)
        self.assert_small(recording.voltages())
