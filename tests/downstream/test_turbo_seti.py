"""turbo_seti finds a simulated drifting tone, and nothing else, in our files."""

from pathlib import Path

import downstream  # noqa: F401
import numpy as np
from command import CommandTest
from turbo_seti.find_doppler.find_doppler import FindDoppler

ROWS = 16


class TurboSeti(CommandTest):
    def search(self, name, fastest, **options):
        """Returns the drift rate, frequency and coarse channel of each hit."""
        folder = Path(f"hits{Path(name).suffix}")
        folder.mkdir()
        FindDoppler(name, max_drift=fastest, snr=25, out_dir=str(folder), **options).search()
        (table,) = folder.glob("*.dat")
        return np.loadtxt(table, usecols=(1, 3, 10), ndmin=2)

    def check(self, length, channels, coarse_width, tone, drift, coarse_channel, **for_fil):
        self.succeeds(
            f"--simulate --channels {channels} --bandwidth {coarse_width * channels} --frequency 8420 "
            f"--block-samples {length} --blocks {ROWS} --tone {tone},{drift},{(100 / length) ** 0.5} scan"
        )
        fine_hertz = abs(coarse_width) * 1e6 / length
        drift_step = fine_hertz**2 / (ROWS - 1)
        for flag, options in [("-j", {}), ("", for_fil)]:
            with self.subTest(flag):
                (name,) = self.succeeds(f"{flag} -f {length} -t 1 scan")
                ((found_drift, frequency, found_channel),) = self.search(name, 1.2 * abs(drift), **options)
                # Its tree of sums follows a line only to within a channel.
                self.assertAlmostEqual(found_drift, drift, delta=1.5 * drift_step)
                # It gives the frequency in the first row, rounded to a hertz.
                in_first_row = tone * 1e6 + drift * 0.5 / fine_hertz
                self.assertAlmostEqual(frequency * 1e6, in_first_row, delta=fine_hertz + 0.5)
                self.assertEqual(found_channel, coarse_channel)

    def test_the_usual_length_in_a_descending_band(self):
        self.check(2**20, 1, -2.9296875, tone=8419.2971, drift=-12.3, coarse_channel=0)

    def test_another_length_in_an_ascending_band(self):
        """Only an .h5 file says how many coarse channels it has."""
        self.check(30000, 3, 0.03, tone=8420.0371, drift=1.7, coarse_channel=2, n_coarse_chan=3)
