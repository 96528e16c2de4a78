"""--taps and --window, held against a float64 model and against what a filterbank is for."""

import os
import random

import numpy as np
import sigproc
from command import FIRST_OUTPUT, CommandTest
from guppi import Recording, save

CASES = int(os.environ.get("ANYSIZE_TEST_CASES", "100")) // 3
WINDOWS = {"hann": np.hanning, "hamming": np.hamming, "blackman": np.blackman, "none": np.ones}


def coefficients(length, taps, window):
    places = np.arange(length * taps) - (length * taps - 1) / 2
    return WINDOWS[window](length * taps) * (np.sinc(places / length) if taps > 1 else 1)


def filtered(recording, length, taps, window="hann", lost=(), rounded=True):
    """The first antenna's frames after the filter, end to end as sigproc.spectra takes them."""
    voltages = recording.voltages(lost)[0]
    if recording.bits >= 8 and not recording.floating:
        # A filter leaves the most negative code as it is.
        lowest = (recording.codes[0, :, : voltages.shape[1]] == -(2 ** (recording.bits - 1))) @ [1, 1j]
        voltages = voltages - lowest * (voltages != 0) / (2 ** (recording.bits - 1) - 1)
    weights = coefficients(length, taps, window)
    weights = np.round(32767 * weights) if rounded else weights
    weights = (weights * np.sqrt(length / np.sum(weights**2))).reshape(taps, length, 1)
    frames = voltages.shape[1] // length
    cut = voltages[:, : frames * length].reshape(recording.channels, frames, length, -1)
    sums = sum(weights[tap] * cut[:, tap : frames - taps + 1 + tap] for tap in range(taps))
    return sums.reshape(recording.channels, -1, recording.polarisations)


def tone(length, channel, bits, amplitude):
    """A recording of one coarse channel with nothing but a tone at that fine channel."""
    recording = Recording(channels=1, samples=16 * length, blocks=8, bits=bits)
    phase = 2 * np.pi * channel / length * np.arange(recording.codes.shape[2])
    parts = np.stack([np.cos(phase), np.sin(phase)], axis=-1)[:, None]
    dither = np.random.default_rng(0).uniform(-0.5, 0.5, recording.codes.shape)
    recording.codes = np.round(amplitude * parts + dither).astype(int)
    return recording


class Polyphase(CommandTest):
    def test_random_jobs_match_the_model(self):
        for seed in range(CASES):
            draw = random.Random(seed)
            bits, floating = draw.choice(
                [(2, False), (4, False), (16, False), (16, True), (32, True), *[(8, False)] * 4]
            )
            length, summed = round(3 * 700 ** draw.random()), draw.choice([1, 2, 3, 4, 8, 13, 40])
            taps, window = draw.choice([1, 2, 3, 4, 7, 8, 8, 12, 17]), draw.choice(list(WINDOWS)[:3])
            polarisations = draw.choice([1, 2, 2])
            mode = draw.choice([1, 4, -4]) if polarisations == 2 else 1
            samples = 2 * (length * (summed * draw.randint(1, 5) + taps) // 10 + 1)
            recording = Recording(1, 2, samples, polarisations, bits, blocks=5, seed=seed, floating=floating)
            lost = [2] if draw.random() < 0.3 else []
            flags = f"-f {length} -t {summed} -p {mode} --taps {taps} --window {window}"
            with self.case(f"{flags}, {bits} bits"):
                save("scan", recording.join([block for block in range(5) if block not in lost]))
                self.succeeds(f"{flags} scan", warning=["zeros"] if lost else None)
                frames = filtered(recording, length, taps, window, lost)
                self.assert_values(FIRST_OUTPUT, sigproc.spectra(frames, length, summed, mode))

    def test_long_and_awkward_lengths_in_little_memory(self):
        for length, summed, memory in [
            (1024, 36, "2M"),
            (5240, 4, "8M"),
            (32768, 1, "24M"),
            (16411, 4, "32M"),
        ]:
            with self.case(length):
                recording = Recording(channels=2, samples=length * (2 * summed + 9) // 3, blocks=3)
                save("scan", recording.join())
                self.succeeds(f"-f {length} -t {summed} --taps 8 --memory {memory} scan")
                self.assert_values(
                    FIRST_OUTPUT, sigproc.spectra(filtered(recording, length, 8), length, summed)
                )

    def test_large_floats_do_not_overflow(self):
        recording = Recording(bits=32, floating=True)
        recording.codes *= 1e14
        save("scan", recording.join())
        self.succeeds("-f 32 -t 4 --taps 8 scan")
        self.assert_values(FIRST_OUTPUT, sigproc.spectra(filtered(recording, 32, 8), 32, 4))

    def test_rounding_the_coefficients_hardly_shows(self):
        recording = Recording(samples=4096)
        save("scan", recording.join())
        self.succeeds("-f 64 -t 16 --taps 8 scan")
        ideal = sigproc.spectra(filtered(recording, 64, 8, rounded=False), 64, 16)
        np.testing.assert_allclose(sigproc.read(FIRST_OUTPUT)[1], ideal, rtol=1e-4)

    def test_a_tone_between_channels_does_not_leak(self):
        for bits, amplitude, length in [(8, 120, 256), (16, 30000, 100)]:
            with self.case(f"{bits} bits"):
                save("scan", tone(length, 10.5, bits, amplitude).join())
                self.succeeds(f"-f {length},{length} -t 100,100 --taps 8,1 scan")
                home = length // 2 + 10
                for path, lowest, highest in [(FIRST_OUTPUT, -200, -60), ("scan.rawspec.0001.fil", -10, -9)]:
                    row = sigproc.read(path)[1].ravel()
                    self.assertAlmostEqual(row[home] / row[home + 1], 1, delta=0.02)
                    leak = 10 * np.log10(np.delete(row, [home, home + 1]).max() / row[home])
                    self.assertTrue(lowest < leak < highest, f"{path}: {leak} dB")

    def test_noise_keeps_its_level_and_rows_their_time(self):
        recording = Recording(channels=1, samples=2**16)
        save("scan", recording.join())
        self.succeeds("-f 32,32 -t 8,8 --taps 1,9 scan")
        (plain, plain_rows), (header, rows) = (sigproc.read(f"scan.rawspec.000{i}.fil") for i in (0, 1))
        self.assertAlmostEqual(rows.mean() / plain_rows.mean(), 1, delta=0.01)
        self.assertEqual(len(rows), len(plain_rows) - 1)
        self.assertAlmostEqual((header["tstart"] - plain["tstart"]) * 86400, 4 * 32 / 2.5e6, delta=2e-6)

    def test_a_row_needs_its_taps(self):
        save("scan", Recording(samples=16, blocks=4).join())
        self.fails("-f 8 -t 2 --taps 8 scan", "64 samples", "needs 72")
        self.fails("-f 1 -t 2 --taps 2 scan", "three samples")
