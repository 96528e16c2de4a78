"""The imager's files are those of one rank, to rounding."""

import shutil
from pathlib import Path

import numpy as np
import simulate
from imaging import skip_without_cfitsio
from launching import RANKS, RanksTest

try:
    from casacore import tables
except ImportError:
    tables = None

skip_without_cfitsio()

CELL = 8 * simulate.ARCSEC
SMALL = "-size 48 48 -scale 8asec"
LARGE = "-size 281 250 -scale 8asec"  # so that the transforms are over slabs
CLEAN = "-niter 40 -mgain 0.6"


def observation(stations=16, steps=50):
    """It has enough rows that each rank reads some."""
    array = simulate.made_up_array("meerkat", stations)
    seen = simulate.observe(array, steps, np.linspace(450e6, 600e6, 8))
    bright = simulate.Source(*simulate.at_pixel(30, 15, 48, CELL), flux=2, q=0.25, v=-0.1)
    seen.add([bright, simulate.Source(*simulate.at_pixel(14, 33, 48, CELL), flux=0.7, index=-2)])
    seen.add_noise(0.05)
    return seen


class ImageTest(RanksTest):
    def setUp(self):
        super().setUp()
        self.seen = observation()
        simulate.write_uvfits(self.seen, "sky.uvfits")

    def assert_same_images(self, options, source="../sky.uvfits", shared=None):
        """The gridder's own error, which differs with its plan, is set below the tolerance."""
        arguments = f"image -wgridder-accuracy 1e-6 {options} {source}"
        for name in "alone", "shared":
            for old in self.folder(name).glob("*.fits"):
                old.unlink()
        alone = self.launch(1, arguments, "alone")
        ranks = self.launch(
            RANKS, [f"{arguments} {own}" for own in shared] if shared else arguments, "shared"
        )
        self.assertEqual(ranks.stdout, alone.stdout)
        self.assertEqual(ranks.stderr.count("warning"), alone.stderr.count("warning"))
        self.assertEqual(
            *([line for line in r.stderr.splitlines() if "samples" in line] for r in (ranks, alone))
        )
        names = [sorted(path.name for path in Path(folder).glob("*.fits*")) for folder in ("alone", "shared")]
        self.assertEqual(*names)
        self.assertGreater(len(names[0]), 1)
        for name in names[0]:
            expected, found = (simulate.read_image(Path(folder, name))[1] for folder in ("alone", "shared"))
            np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4, err_msg=name)


class Rows(ImageTest):
    def test_small(self):
        self.assert_same_images(f"{SMALL} {CLEAN} -weight briggs 0 -pol iquv -join-polarizations")

    def test_large(self):
        self.assert_same_images(f"{LARGE} {CLEAN} -weight uniform")


class Cuts(ImageTest):
    def test_a_wide_field_has_many_layers(self):
        seen = simulate.observe(self.seen.positions / 60, 40, [5e8, 6e8], dec=0.2)
        seen.add([simulate.Source(0.2, -0.1, flux=1)])
        simulate.write_uvfits(seen, "wide.uvfits")
        budgets = ["", "--memory 1500K", ""]  # one rank has no room for all of its layers at once
        self.assert_same_images("-size 256 300 -scale 10amin -niter 3 -mgain 0.5", "../wide.uvfits", budgets)

    def test_a_selection(self):
        self.seen.weights[::2, :, 0] = 0  # so U has samples in cells whose density, which is I's, lacks them
        simulate.write_uvfits(self.seen, "sky.uvfits")
        weighting = "-weight briggs 0 -taper-gaussian 30asec"
        self.assert_same_images(f"{LARGE} -interval 5 38 -channel-range 1 7 -pol iu {weighting}")

    def test_fewer_rows_than_ranks(self):
        simulate.write_uvfits(observation(2, 2), "tiny.uvfits")
        self.assert_same_images(f"{LARGE} -make-psf", "../tiny.uvfits")

    def test_ranks_with_different_budgets(self):
        self.assert_same_images(f"{LARGE} {CLEAN}", shared=["--threads 2", "--memory 1500K", "--memory 3M"])

    def test_channels(self):
        for options in (
            f"{SMALL} -channels-out 5 {CLEAN} -pol iv",
            f"{LARGE} -channels-out 2 {CLEAN} -weight briggs 0 -no-mf-weighting",
            f"{SMALL} -channels-out 2 -weight uniform -mf-weighting -make-psf",
            f"{SMALL} -channels-out 2 -pol iquv --memory 1500K",  # too little to deal the samples
            f"{LARGE} -channels-out 4 -join-channels {CLEAN}",
        ):
            with self.subTest(options):
                self.assert_same_images(options)

    def test_a_warning_from_another_team(self):
        self.seen.weights[:, 6:] = 0
        simulate.write_uvfits(self.seen, "sky.uvfits")
        self.assert_same_images(f"{SMALL} -channels-out 4")

    def test_aterms(self):
        simulate.write_gains(self.seen, "gains.fits", 4 * CELL)
        Path("terms.parset").write_text("aterms = [ diagonal ]\ndiagonal.images = [ gains.fits ]\n")
        self.assert_same_images(f"{SMALL} {CLEAN} -channels-out 2 -aterm-config ../terms.parset")


class Models(ImageTest):
    def test_predict(self):
        for side in 48, 270:
            found = []
            for ranks in 1, RANKS:
                pixels = np.random.default_rng(1).random((side, side)) / side
                simulate.write_model(self.seen, "m-model.fits", pixels, CELL)
                self.launch(
                    ranks, "image -predict -wgridder-accuracy 1e-6 -name m -out out.uvfits sky.uvfits"
                )
                content = Path("out.uvfits").read_bytes()
                start = -(-content.index(b"END".ljust(80)) // 2880) * 2880
                found.append(np.frombuffer(content, ">f4", len(self.seen.uvw) * (7 + 8 * 12), start))
            np.testing.assert_allclose(*found, rtol=0, atol=1e-5 * side)

    def test_model_data_has_every_team_s_channels(self):
        if tables is None:
            self.skipTest("this needs python-casacore")
        simulate.write_measurement_set(self.seen, str(self.folder("alone") / "sky.ms"))
        if "casacore-dev" in self.attempt(["info", "alone/sky.ms"]).stderr:
            self.skipTest("this needs a build with casacore")
        shutil.copytree("alone/sky.ms", "shared/sky.ms")
        self.assert_same_images(f"{LARGE} {CLEAN} -channels-out 2", "sky.ms")
        expected, found = (
            tables.table(f"{f}/sky.ms", ack=False).getcol("MODEL_DATA") for f in ("alone", "shared")
        )
        self.assertGreater(abs(expected).max(), 1)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-3)

    def test_ranks_that_find_different_files(self):
        simulate.write_uvfits(observation(steps=40), "other.uvfits")
        result = self.launch_with_own_disk(f"image --quiet {SMALL} sky.uvfits", "sky.uvfits", "other.uvfits")
        self.assert_one_line(result.stderr, ["rank 1", "sky.uvfits is not what rank 0 finds"])

    def test_a_team_that_cannot_write_ends_all(self):
        self.folder("wsclean-0002-image.fits")
        result = self.launch(3, f"image --quiet {SMALL} -channels-out 3 sky.uvfits", status=1)
        self.assert_one_line(result.stderr, ["rank 2", "wsclean-0002-image.fits"])
        self.assertEqual([path.name for path in Path().glob("wsclean*")], ["wsclean-0002-image.fits"])
