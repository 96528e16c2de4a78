"""anysize spec --simulate"""

import resource
from pathlib import Path

import numpy as np
import sigproc
from command import FIRST_OUTPUT, CommandTest

HEADER_BYTES = 2048


class Simulate(CommandTest):
    def contents(self, flags):
        return [Path(name).read_bytes() for name in self.succeeds(f"--simulate {flags}")]

    def test_only_the_seed_changes_the_bytes(self):
        shape = "--channels 3 --block-samples 70001 --blocks 5 --blocks-per-file 2 --tone 1421,5e4,1"
        files = self.contents(f"{shape} --threads 1 a")
        self.assertEqual([len(file) // 842240 for file in files], [2, 2, 1])
        self.assertEqual(files, self.contents(f"{shape} --threads 5 b"))
        self.assertNotEqual(files, self.contents(f"{shape} --seed 1 c"))

    def test_noise_is_gaussian_and_never_repeats(self):
        (file,) = self.contents("--channels 2 --blocks 2 scan")
        values = np.frombuffer(file, "i1").reshape(2, -1)[:, HEADER_BYTES:].ravel() / 16
        moments = [np.mean(values**power) for power in (1, 2, 3, 4)]
        np.testing.assert_allclose(moments, [0, 1, 0, 3], atol=0.04)
        correlation = np.fft.irfft(abs(np.fft.rfft(values)) ** 2) / len(values)
        self.assertLess(abs(correlation[1:]).max(), 7 / np.sqrt(len(values)))

    def test_tone_is_where_it_was_put(self):
        for bits, polarisations, bandwidth in [(8, 2, 3), (4, 1, -3), (16, 2, -3), (2, 1, 3), (2, 2, 3)]:
            with self.case((bits, polarisations, bandwidth)):
                self.succeeds(
                    "--simulate --antennas 2 --channels 3 --block-samples 5002 --blocks 8 "
                    f"--bits {bits} --polarisations {polarisations} --frequency 900 --bandwidth {bandwidth} "
                    "--blocks-per-file 3 --tone 900.4,5e6,0.7 scan"  # it enters the next coarse channel
                )
                for name in self.succeeds("-f 250 -t 2 scan"):
                    header, rows = sigproc.read(name)
                    times = (np.arange(len(rows)) + 0.5) * header["tsamp"]
                    errors = sigproc.frequencies(header)[rows[:, 0].argmax(1)] - (900.4 + 5 * times)
                    # Half-way between two coarse channels, a tone shows at both ends of one.
                    self.assertLess(np.sort(abs(errors))[-4], abs(header["foff"]))

    def test_strength_is_relative_to_the_noise(self):
        self.succeeds("--simulate --channels 1 --blocks 2 --tone 1420,0,0.5 scan")
        self.succeeds("-f 64 -t 2048 scan")
        spectrum = sigproc.read(FIRST_OUTPUT)[1].ravel()
        self.assertAlmostEqual((spectrum[32] / np.median(spectrum) - 1) / 64, 0.5**2, delta=0.01)

    def test_refusals(self):
        self.fails("--simulate", "one stem", status=2)
        self.fails("--simulate -f 8 scan", "-f", status=2)
        self.fails("--simulate --tone 1,2,3,4 scan", "--tone", status=2)
        self.fails("--simulate --tone 100 scan", "outside the band")
        self.fails("--simulate --bits 3 scan", "NBITS 3")
        self.fails(f"--simulate --block-samples {2**62} scan", "samples in a block")
        self.fails(f"--simulate --blocks {2**62} scan", "files")
        full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))}
        self.fails("--simulate scan", "scan.0000.raw", "File too large", **full)
        self.assertEqual(list(Path().iterdir()), [])

    def test_never_overwrites_or_joins_a_recording(self):
        Path("scan.0007.raw").write_bytes(b"precious")
        self.fails("--simulate scan", "scan.0007.raw", "exists")
        self.assertEqual(list(Path().iterdir()), [Path("scan.0007.raw")])
