"""Random shapes, irregularities and flags, held against the float64 model."""

import os
import random

import numpy as np
import sigproc
from command import CommandTest
from guppi import Recording, save

CASES = int(os.environ.get("ANYSIZE_TEST_CASES", "100"))


def draw_recording(draw):
    bits, polarisations = draw.choice([2, 4, 8, 16]), draw.choice([1, 2, 2])
    whole_byte = 2 if bits * polarisations == 2 else 1
    return Recording(
        antennas=draw.choice([1, 1, 2, 3]),
        channels=draw.randint(1, 5),
        samples=whole_byte * draw.randint(1, 700),
        polarisations=polarisations,
        bits=bits,
        overlap=whole_byte * draw.choice([0, 0, draw.randint(1, 40)]),
        channel_width=draw.choice([2.5, -0.75]),
        blocks=draw.randint(1, 8),
        seed=draw.getrandbits(32),
        keys={"DIRECTIO": draw.choice([None, 0, 1]), "PKTIDX": draw.choice([0, 4800])},
    )


def save_irregularly(draw, recording):
    """Loses and repeats some blocks, spreads them over files and cuts a last one. Returns those lost."""
    lost = [block for block in range(1, recording.blocks - 1) if draw.random() < 0.2]
    repeated = [draw.randrange(3 * recording.blocks) for _ in range(2) if recording.blocks > 1]
    files = [b""]
    for block in sorted(set(range(recording.blocks)) - set(lost)):
        for _ in range(2 if block in repeated else 1):
            if files[-1] and draw.random() < 0.3:
                files.append(b"")
            files[-1] += recording.block(block)
    if draw.random() < 0.3:
        files[-1] += recording.block(0)[: draw.randrange(len(recording.header(0) + recording.data(0)))]
    save("scan", *files)
    return lost


def draw_product(draw, recording):
    samples = recording.blocks * recording.samples
    length = round(samples ** draw.random())
    summed = round((samples // length) ** draw.random())
    return length, summed, draw.choice([1, 4, -4] if recording.polarisations == 2 else [1])


def commas(values):
    return ",".join(map(str, values))


class RandomRuns(CommandTest):
    def check_axes(self, path, recording, channels, product):
        header, _ = sigproc.read(path)
        length, summed, _ = product
        centres = np.array(channels) + 0.5 - recording.channels / 2
        offsets = np.add.outer(centres, np.sort(np.fft.fftfreq(length))).ravel()
        np.testing.assert_allclose(
            sigproc.frequencies(header), 1400 + recording.channel_width * offsets, 1e-13
        )
        sample_time = recording.keys["TBIN"]
        np.testing.assert_allclose(header["tsamp"], sample_time * length * summed, 1e-14)
        skipped = recording.keys["PKTIDX"] / recording.keys["PIPERBLK"] * recording.samples * sample_time
        self.assertAlmostEqual(header["tstart"], 60000.25 + skipped / 86400, delta=1e-11)

    def run_case(self, draw):
        recording = draw_recording(draw)
        voltages = recording.voltages(save_irregularly(draw, recording))
        products = [draw_product(draw, recording) for _ in range(draw.randint(1, 3))]
        lengths, sums, modes = map(commas, zip(*products, strict=True))
        first = draw.choice([0, draw.randrange(recording.channels)])
        channels = range(
            first, draw.choice([recording.channels, draw.randint(first + 1, recording.channels)])
        )
        index, antennas = draw.choice([0, 7]), range(recording.antennas)
        flags = f"-f {lengths} -t {sums} -p {modes} -s {first} -n {len(channels)} -o {index}"
        flags += f" --threads {draw.randint(1, 4)}"
        weights = draw.choice([None, None, [0.5], [draw.randint(1, 8) / 4 for _ in antennas]])
        if weights:
            antennas = draw.choice([antennas, []])
            flags += f" -i {commas(weights)}" + " -S" * bool(antennas)
        if antennas and draw.random() < 0.3:
            antennas = [draw.choice(antennas)]
            flags += f" -a {antennas[0]}"

        result = self.attempt(f"{flags} scan")
        self.assertEqual(result.returncode, 0, f"{flags}: {result.stderr}")
        names = []
        for number, product in enumerate(products, index):
            each = [sigproc.spectra(v[channels], *product, recording.channel_width < 0) for v in voltages]
            expected = {f"-ant{k:03}" * (recording.antennas > 1): each[k] for k in antennas}
            if weights:
                expected["-ics"] = np.tensordot(np.resize(weights, len(each)), each, 1)
            for suffix, values in expected.items():
                names.append(f"scan{suffix}.rawspec.{number:04}.fil")
                self.assert_values(names[-1], values)
                self.check_axes(names[-1], recording, channels, product)
        self.assertEqual(result.stdout.splitlines(), names)
        self.assertEqual(self.outputs(), sorted(names))

    def test_random_runs_match_the_model(self):
        for seed in range(CASES):
            with self.case(f"seed {seed}"):
                self.run_case(random.Random(seed))

    def test_little_memory_and_batches_change_nothing(self):
        recording = Recording(antennas=2, channels=48, samples=3000, blocks=3)
        save("scan", recording.join())
        each = [sigproc.spectra(voltages, 1500, 2, -4) for voltages in recording.voltages()]
        # One antenna's row alone is larger than 1M.
        for flags in ["", "--memory 1M", "-b 1", "-b 5"]:
            with self.subTest(flags):
                self.succeeds(f"-f 1500 -t 2 -p -4 -S -i 1,3 {flags} scan")
                self.assert_values("scan-ant000.rawspec.0000.fil", each[0])
                self.assert_values("scan-ant001.rawspec.0000.fil", each[1])
                self.assert_values("scan-ics.rawspec.0000.fil", each[0] + 3 * each[1])
