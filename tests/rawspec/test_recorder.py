"""The test recorder, ANYSIZE_RECORDER, must write what the command does."""

import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
import sigproc
from command import DEVICE, CommandTest
from guppi import Recording, save


class RecorderTest(CommandTest):
    def record(self, recorder, arguments, **environment):
        result = subprocess.run(
            [recorder, *shlex.split(arguments)],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        if DEVICE == "cpu":
            self.assert_one_line(result.stderr, ["librawspec", "CPU"])
        else:
            self.assertEqual(result.stderr, "")

    def assert_same(self, recorded, *written):
        """The recorder puts the antennas side by side."""
        header, _ = sigproc.read(recorded)
        wanted, _ = sigproc.read(written[0])
        wanted["nchans"] *= len(written)
        self.assertAlmostEqual(header.pop("fch1"), wanted.pop("fch1"), delta=1e-9)
        self.assertEqual(header, wanted)
        self.assert_values(recorded, np.concatenate([sigproc.read(path)[1] for path in written], axis=2))


class Recorder(RecorderTest):
    def setUp(self):
        super().setUp()
        self.recorder = Path(os.environ["ANYSIZE_RECORDER"])

    def test_two_scans_with_a_lost_block(self):
        # Buffers have two blocks. The first scan ends within a buffer, and within a sum.
        first = Recording(blocks=9, channel_width=-2.5, keys={"STT_OFFS": 0.25, "PKTIDX": 3200, "BEAM_ID": 7})
        second = Recording(blocks=12, seed=1, channel_width=-2.5, keys={"SRC_NAME": "Voyager 1"})
        save("first", first.join([0, 1, 2, 4, 5, 6, 7, 8]))
        save("second", second.join())
        self.record(self.recorder, "3 0 512,3,1 8,16,4 30,7,-4 first.0000.raw second.0000.raw")
        request = "-f 512,8,30 -t 3,16,7 -p 1,4,-4"
        save("first", first.join([0, 1, 2, 4, 5, 6, 7]))
        self.succeeds(f"{request} first second", warning=["zeros"])
        for scan in ["first", "second"]:
            for product in range(3):
                with self.subTest(scan=scan, product=product):
                    self.assert_same(f"{scan}.0000.raw.{product}.fil", f"{scan}.rawspec.{product:04}.fil")

    def test_antennas_and_their_sum(self):
        save("array", Recording(antennas=3, channels=2, bits=16).join())
        self.succeeds("-f 16 -t 4 -p 4 -i 0.5 -S array")
        self.record(self.recorder, "2 0 16,4,4 array.0000.raw")
        self.assert_same("array.0000.raw.0.fil", *(f"array-ant{i:03}.rawspec.0000.fil" for i in range(3)))
        self.record(self.recorder, "2 0.5 16,4,4 array.0000.raw")
        self.assert_same("array.0000.raw.0.fil", "array-ics.rawspec.0000.fil")
