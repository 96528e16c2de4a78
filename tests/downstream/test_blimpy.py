"""blimpy reads our .fil and .h5 files with the same headers and values, and we read its own."""

import contextlib
import io
import json
import shlex
from pathlib import Path

import blimpy
import guppi
import numpy as np
import sigproc
from blimpy import h5diag
from command import CommandTest
from downstream import assert_close
from guppi import Recording


class Blimpy(CommandTest):
    def both(self, arguments):
        """Returns what blimpy makes of each .fil and its .h5, which must agree."""
        pairs = zip(self.succeeds(arguments), self.succeeds(f"-j {arguments}"), strict=True)
        opened = [(blimpy.Waterfall(fil), blimpy.Waterfall(h5)) for fil, h5 in pairs]
        for fil, h5 in opened:
            self.assertEqual(set(fil.header), set(sigproc.TYPES))
            for key, value in fil.header.items():
                if key in ("src_raj", "src_dej"):
                    self.assertAlmostEqual(h5.header[key].degree, value.degree, 9)
                else:
                    self.assertEqual(h5.header[key], value, key)
            np.testing.assert_array_equal(h5.data, fil.data)
        return opened

    def test_header(self):
        guppi.save("scan", Recording(channel_width=-2.5, keys={"BEAM_ID": 3, "REFBEAM": 1}).join())
        ((_, h5),) = self.both("-f 20 -t 4 scan")
        self.assertEqual(h5.header["src_raj"].to_string(sep=":", precision=4), "4:37:15.8961")
        self.assertEqual(h5.header["src_dej"].to_string(sep=":", precision=4), "-47:15:09.1100")
        expected = {"telescope_id": 4, "nchans": 60, "nfpc": 20, "nifs": 1, "ibeam": 3, "refbeam": 1}
        expected |= {"fch1": 1403.75, "foff": -0.125, "tstart": 60000.25, "tsamp": 32e-6}
        expected |= {"source_name": "J0437-4715", "rawdatafile": "scan.0000.raw"}
        for key, value in expected.items():
            self.assertAlmostEqual(h5.header[key], value, 12, key)

    def test_antennas_products_and_planes(self):
        recording = Recording(antennas=2, samples=4096, blocks=6)
        guppi.save("scan", recording.join())
        products = [(4099, 1, 1), (8, 3, 4), (100, 7, -4)]
        opened = self.both("-f 4099,8,100 -t 1,3,7 -p 1,4,-4 scan")
        by_name = sorted(opened, key=lambda pair: pair[1].filename)
        expected = [sigproc.spectra(each, *product) for each in recording.voltages() for product in products]
        for (_, h5), values in zip(by_name, expected, strict=True):
            assert_close(h5.data, values)

    def test_a_selection_of_times_and_frequencies(self):
        recording = Recording(channels=8, samples=65536, blocks=6)
        guppi.save("scan", recording.join())
        expected = sigproc.spectra(recording.voltages()[0], 32768, 2)[1:5, :, 98304:196608]
        for whole in self.both("-f 32768 -t 2 scan")[0]:
            part = blimpy.Waterfall(whole.filename, f_start=1397.5, f_stop=1405, t_start=1, t_stop=5)
            assert_close(part.data, expected)

    def test_odd_names_stay_text(self):
        for card, name in [
            ("Barnard''s \"star\" a/b %s", 'Barnard\'s "star" a/b %s'),
            ("Gliese é", r"Gliese \xc3\xa9"),
            (b"'Latin \xe9\xff'", r"Latin \xe9\xff"),
            ("", "Unknown"),
        ]:
            with self.case(name):
                guppi.save("it's é", Recording(keys={"SRC_NAME": card}).join())
                ((_, h5),) = self.both("-f 16 -t 4 " + shlex.quote("it's é"))
                self.assertEqual(h5.header["source_name"], name)
                self.assertEqual(h5.header["rawdatafile"], r"it's \xc3\xa9.0000.raw")

    def test_h5diag(self):
        guppi.save("scan", Recording().join())
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            h5diag.cmd_tool(self.succeeds("-j -f 16 -t 4 scan"))
        for line in ["NFPC: 16", "Number of coarse channels: 3", "Bitshuffle: ENABLED", "No errors detected"]:
            self.assertIn(line, printed.getvalue().splitlines())

    def test_we_read_the_h5_that_it_writes(self):
        guppi.save("scan", Recording(samples=4096).join())
        (ours,) = self.succeeds("-j -f 1000 -t 2 -p 4 scan")
        blimpy.Waterfall(ours).write_to_hdf5("copy.h5")
        seen = []
        for name in (ours, "copy.h5"):
            Path(name).rename("same.h5")
            self.succeeds(["plot", "same.h5", "-o", "same.png"])
            info = json.loads(*self.succeeds(["info", "--json", "same.h5"]))
            del info["file_bytes"]
            seen.append((info, Path("same.png").read_bytes()))
        self.assertEqual(seen[0], seen[1])
