"""anysize plot, by where its pixels are."""

import importlib.util
import os
import resource
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from command import PROGRAM, CommandTest
from guppi import Recording, save
from picture import DARKEST, GREY, Picture, where
from spectra import header, save_fil, save_h5, save_sparse

if b"needs cairo" in subprocess.run([PROGRAM, "plot"], capture_output=True, check=False).stderr:
    print("skipped: this needs a build with cairo")
    sys.exit(77)


def noise(*shape, summed=20):
    return np.random.default_rng(0).gamma(summed, size=shape)


def plot(arguments):
    return ["plot", "--size", "640x400", *shlex.split(arguments)]


class PlotTest(CommandTest):
    def draw(self, arguments="a.fil"):
        self.assertEqual(self.succeeds(plot(arguments)), ["a.png"])
        return Picture("a.png")

    def assert_only_at(self, places, expected, within=0.012):
        self.assertGreater(len(places), 0)
        self.assertLess(abs(places - expected).max(), within, places)

    def assert_tone(self, picture, expected, within=0.012):
        for places in picture.bright(), picture.peak(), picture.pointer():
            self.assert_only_at(places, expected, within)
        self.assertGreaterEqual(len(picture.bright()), 2)

    def test_one_channel_in_64_million(self):
        save_sparse("a.fil", 1, 64_000_000, {(0, 48_000_001): 1.0}, foff=-2e-6)
        self.assert_tone(self.draw("a.fil --memory 4M"), 0.25)

    def test_zoom_reads_only_its_range(self):
        """Reading the whole 8 TB would outlast any test."""
        tones = {(row, 1_000_000_003): 1.0 for row in range(1000)}
        save_sparse("a.fil", 1000, 2_000_000_000, tones, fch1=8000.0, foff=1e-6)
        picture = self.draw("a.fil -f 9000,9000.000009")
        self.assert_tone(picture, 0.35, within=0.06)
        # The labels are long, and must stand apart.
        inked = np.flatnonzero((picture.foot[5:15] < 200).any(axis=(0, 2)))
        self.assertIn(1 + (np.diff(inked) > 8).sum(), range(3, 7))

    def test_frequency_rises_to_the_right(self):
        values = noise(8, 100_000)
        values[:, 10_000] *= 30
        for foff, place in [(0.001, 0.1), (-0.001, 0.9)]:
            save_fil("a.fil", values, foff=foff)
            self.assert_tone(self.draw(), place)
        for zoom in ["1389.6,1390.1", "1390.1,1389.6"]:
            self.assert_tone(self.draw(f"a.fil -f {zoom}"), 0.8)
        self.assert_tone(self.draw("a.fil -f 1380,5000"), 0.5)

    def test_tone_that_only_the_average_shows(self):
        values = noise(400, 4000, summed=1)
        values[:, 1000] += 0.5
        save_fil("a.fil", values)
        picture = self.draw()
        self.assert_only_at(picture.peak(), 0.25)
        self.assert_only_at(picture.pointer(), 0.25)

    def test_drift_and_time_range(self):
        values = noise(20, 2000)
        values[np.arange(20), 50 + 100 * np.arange(20)] *= 100
        save_fil("a.fil", values)
        for options, first, last in [("", 0.025, 0.975), ("--start 2 --duration 3", 0.225, 0.475)]:
            picture = self.draw(f"a.fil {options}")
            self.assert_only_at(picture.bright(slice(2)), first)
            self.assert_only_at(picture.bright(slice(-2, None)), last)

    def test_spikes_and_gaps_spare_the_colours(self):
        values = noise(10, 4096, summed=200)
        values[:, 1024] *= 2
        values[:, 32::64] *= 1e6
        values[3], values[7], values[0, 5] = 0, np.nan, np.inf
        save_fil("a.fil", values)
        picture = self.draw()
        self.assertLess(abs(picture.bright(slice(2)) - 0.25).min(), 0.004)
        height = len(picture.waterfall)
        self.assertTrue(where(picture.waterfall[int(0.35 * height)], DARKEST).all())
        self.assertTrue(where(picture.waterfall[int(0.75 * height)], GREY).all())
        self.assert_tone(self.draw("a.fil --hide-dc 64"), 0.25)
        self.assertEqual(len(self.draw("a.fil --levels 0,200").bright()), 0)

    def test_plane_that_goes_negative(self):
        values = np.random.default_rng(0).normal(size=(10, 4, 3000))
        values[:, 3, 600] = -50
        values[:, 0, 2400] = 50
        save_fil("a.fil", values)
        picture = self.draw("a.fil -p 3")
        self.assert_only_at(picture.across(where(picture.waterfall, (0x3B, 0x4C, 0xC0))), 0.2)
        self.assert_only_at(picture.trace(slice(-len(picture.spectrum) // 4, None)), 0.2)
        self.assert_only_at(picture.pointer(), 0.2)
        self.assert_tone(self.draw(), 0.8)

    def test_odd_shapes_and_values(self):
        tall = noise(1_000_000, 2).astype("u1")
        tall[750_000:760_000] += 100
        save_fil("a.fil", tall)
        lightest = self.draw().waterfall[:, 0].sum(axis=1)
        self.assertAlmostEqual(lightest.argmax() / len(lightest), 0.755, delta=0.02)
        nowhere = dict.fromkeys(["fch1", "foff", "tsamp", "tstart"], float("nan"))
        for values, keys in [
            (np.ones((1, 1)), {}),
            (np.zeros((3, 5)), {"foff": 0.0, "tsamp": 0.0}),
            (np.full((3, 5), np.nan), nowhere),
            (np.full((3, 5), -3e38), {"fch1": 1e300, "tsamp": 1e-300}),
        ]:
            save_fil("a.fil", values, **keys)
            waterfall = self.draw().waterfall
            self.assertTrue(where(waterfall, waterfall[0, 0]).all())

    def test_hdf5_and_threads_give_the_same_picture(self):
        if importlib.util.find_spec("h5py") is None:
            self.skipTest("no h5py")
        values = noise(300, 2, 1500).round()
        save_fil("a.fil", values)
        save_h5("a.h5", values, (7, 1, 200))
        if "install" in self.attempt(["info", "a.h5"]).stderr:
            self.skipTest("built without HDF5")
        box = "-p 1 -f 1400.13,1401.4 --start 3"
        first, second = (
            self.draw(f"a.fil {box} --threads 1"),
            self.draw(f"a.h5 {box} --threads 5 --memory 400K"),
        )
        np.testing.assert_array_equal(first.waterfall, second.waterfall)
        np.testing.assert_array_equal(first.spectrum, second.spectrum)

    def test_source_names_stay_text(self):
        headings = set()
        for name in [b'"a"/<script>&', "Ωmega".encode(), b"\xff\xef\xbf\xbf\n%s", b"W" * 80]:
            save_fil("a.fil", noise(4, 16), source_name=name)
            headings.add(self.draw().heading.tobytes())
            self.assertEqual(self.succeeds(plot("a.fil -o b.SVG")), ["b.SVG"])
            root = ElementTree.parse("b.SVG").getroot()
            self.assertEqual(root.get("viewBox"), "0 0 640 400")
            tags = {element.tag.split("}")[1] for element in root.iter()}
            self.assertTrue({"image", "path"} <= tags and "script" not in tags, tags)
        self.assertEqual(len(headings), 4)

    def test_refusals(self):
        save_fil("a.fil", noise(4, 16))
        save("scan", Recording().join())
        Path("bare.fil").write_bytes(header(nbits=32, nchans=4))
        Path("a.fil.partial").write_bytes(bytes(999))
        for arguments, *words in [
            ("a.fil -f 1,2", "outside its band", "1399.9995 to 1400.0155 MHz"),
            ("a.fil --start 2", "past its end"),
            ("a.fil -p 1", "no plane 1"),
            ("a.fil --memory 100", "budget"),
            ("a.fil -o absent/a.png", "absent", "No such"),
            ("bare.fil", "no whole row"),
            ("scan", "GUPPI RAW", "anysize spec"),
            ("a.fil.partial", "unfinished"),
        ]:
            self.fails(plot(arguments), *words)
        for arguments in ["", "a.fil a.fil", "a.fil -o a.jpg", "a.fil -f 1400", "a.fil --size 10x10"]:
            self.fails(plot(arguments), "need", status=2)
        self.assertEqual(list(Path().glob("*.png*")), [])

    def test_nothing_is_lost(self):
        save_fil("a.png", noise(4, 16))
        Path("a.fil").symlink_to("a.png")
        before = Path("a.png").read_bytes()
        self.fails(plot("a.fil"), "is the input")
        self.fails(plot("a.png -o ./a.png"), "is the input")
        self.assertEqual(Path("a.png").read_bytes(), before)
        Path("b.png").write_text("earlier")
        limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))}
        self.fails(plot("a.fil -o b.png"), "b.png", "cannot write", **limit)
        self.assertEqual(Path("b.png").read_text(), "earlier")
        self.assertEqual(list(Path().glob("*.partial")), [])

    def test_the_gpu_is_never_started(self):
        save_fil("a.fil", noise(4, 16))
        for arguments in [plot("a.fil"), ["info", "a.fil"]]:
            searched = self.attempt(arguments, env=os.environ | {"LD_DEBUG": "libs"}).stderr
            self.assertIn("libc.so", searched)
            self.assertNotIn("libcuda", searched)
