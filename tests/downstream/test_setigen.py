"""Recordings that setigen writes give the spectra that its own reduction makes of the same voltages."""

import downstream
import numpy as np
import sigproc
from command import CommandTest
from setigen import voltage

SAMPLE_RATE, BRANCHES, EDGE = 3e9, 32, 6e9
FIRST_CHANNEL, CHANNELS, SAMPLES, BLOCKS = 5, 4, 2048, 3
LENGTH, SUMMED = 256, 4


class Backend(voltage.RawVoltageBackend):
    """Keeps the blocks that it records."""

    def collect_data_block(self, **options):
        block = super().collect_data_block(**options)
        self.blocks.append(block.astype("i1"))
        return block


def record(antennas, bits, ascending, tones):
    """Returns [antenna, polarisation, time, channel]."""
    band = {"sample_rate": SAMPLE_RATE, "fch1": EDGE, "ascending": ascending, "num_pols": 2, "seed": 1}
    if antennas == 1:
        source = voltage.Antenna(**band)
    else:
        source = voltage.MultiAntennaArray(antennas, delays=np.zeros(antennas, int), **band)
    for antenna, tone in zip(getattr(source, "antennas", [source]), tones, strict=True):
        for stream in antenna.streams:
            stream.add_noise(0, 1)
            stream.add_constant_signal(f_start=tone, drift_rate=0, level=0.1)
    backend = Backend(
        source,
        voltage.RealQuantizer(),
        voltage.PolyphaseFilterbank(num_taps=8, num_branches=BRANCHES),
        voltage.ComplexQuantizer(num_bits=bits, target_fwhm={8: 32, 4: 5}[bits]),
        start_chan=FIRST_CHANNEL,
        num_chans=CHANNELS,
        block_size=antennas * CHANNELS * SAMPLES * bits // 2,
        blocks_per_file=2,
        num_subblocks=1,
    )
    backend.blocks = []
    # Its package lacks the template for a header.
    backend.record(
        "scan",
        num_blocks=BLOCKS,
        length_mode="num_blocks",
        header_dict={},
        load_template=False,
        verbose=False,
    )
    stored = np.hstack(backend.blocks)
    parts = stored if bits == 8 else np.stack([stored >> 4, stored << 4 >> 4], -1)
    return (parts.reshape(antennas, CHANNELS, -1, 2, 2) @ [1, 1j]).transpose(0, 3, 2, 1)


class Setigen(CommandTest):
    def test_spectra_and_tones(self):
        for antennas, bits, ascending in [(1, 8, True), (1, 4, False), (3, 8, False), (2, 4, True)]:
            with self.case((antennas, bits, ascending)):
                coarse_width = (1 if ascending else -1) * SAMPLE_RATE / BRANCHES
                tones = EDGE + (FIRST_CHANNEL + 0.27 + 0.93 * np.arange(antennas)) * coarse_width
                voltages = record(antennas, bits, ascending, tones)
                names = self.succeeds(f"-f {LENGTH} -t {SUMMED} scan")
                for name, (x, y), tone in zip(names, voltages, tones, strict=True):
                    header, rows = sigproc.read(name)
                    expected = voltage.get_pfb_waterfall(x, y, LENGTH, SUMMED) * LENGTH / 127**2
                    downstream.assert_close(rows, expected[:, None])
                    found = sigproc.frequencies(header)[rows[:, 0].argmax(1)]
                    np.testing.assert_allclose(found, tone / 1e6, rtol=0, atol=abs(header["foff"]) / 2)
                    self.assertAlmostEqual(header["tsamp"] * abs(coarse_width), LENGTH * SUMMED)
