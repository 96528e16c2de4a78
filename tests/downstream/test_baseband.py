"""baseband reads our complex RAW files: the fine channels' voltages, their rate and their start."""

import astropy.units as u
import downstream  # noqa: F401
import guppi
import numpy as np
import sigproc
from astropy.time import Time
from baseband import guppi as baseband_guppi
from command import CommandTest
from guppi import PACKETS_IN_BLOCK, Recording

LENGTH = 20


def fine_voltages(voltages):
    """Takes [channel, time, polarisation], and returns baseband's [time, polarisation, channel]."""
    channels, _, polarisations = voltages.shape
    frames = voltages.reshape(channels, -1, LENGTH, polarisations)
    bins = np.fft.fftshift(np.fft.fft(frames, axis=2), axes=2)
    return bins.transpose(1, 3, 0, 2).reshape(-1, polarisations, channels * LENGTH)


class Baseband(CommandTest):
    def test_voltages_spectra_rate_and_start(self):
        for channel_width in (2.5, -2.5):
            with self.case(channel_width):
                late = {"PKTIDX": 1000 * PACKETS_IN_BLOCK, "STT_OFFS": 0.25}
                recording = Recording(samples=5120, channel_width=channel_width, keys=late)
                guppi.save("scan", recording.join())
                (name,) = self.succeeds(f"--complex 8 --gain 0.3 -f {LENGTH} scan")
                with baseband_guppi.open(name, "rs", squeeze=False) as stream:
                    header, samples = stream.header0, stream.read()
                    start, rate, stop = stream.start_time, stream.sample_rate, stream.stop_time

                expected = fine_voltages(recording.voltages()[0]) * header["VOLTSCAL"]
                self.assertEqual(samples.shape, expected.shape)
                np.testing.assert_allclose(samples.view("f4"), expected.view("f8"), atol=0.501)

                (name,) = self.succeeds(f"-f {LENGTH} -t {len(samples)} scan")
                power = (abs(samples / header["VOLTSCAL"]) ** 2).sum((0, 1))
                np.testing.assert_allclose(power, sigproc.read(name)[1].ravel(), rtol=0.01)

                self.assertAlmostEqual(rate.to_value(u.MHz), 2.5 / LENGTH, 12)
                self.assertEqual(header.sideband, channel_width > 0)
                began = Time(60000, format="mjd") + (21600.25 + 1000 * 5120 / 2.5e6) * u.s
                self.assertAlmostEqual((start - began).sec, 0, delta=1 / rate.to_value(u.Hz))
                self.assertAlmostEqual((stop - start).sec, 4 * 5120 / 2.5e6, 9)
