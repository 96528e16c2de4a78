"""The job around the mapper and the cleaner, through the command."""

import copy
import os
import resource
import unittest
from pathlib import Path

import numpy as np
import simulate
from imaging import CELL, GRID, SIDE, ImageTest, X, Y, image, skip_without_cfitsio
from mapper.screens import Screens

setUpModule = skip_without_cfitsio

CLEAN = "-niter 300 -mgain 0.6"
KINDS = ["dirty", "psf", "model", "residual", "image"]


def read(name):
    return simulate.read_image(f"wsclean-{name}.fits")


def less_model(seen, model, channels=slice(None)):
    """The naturally weighted residual of Stokes I, by the direct sum."""
    y, x = np.indices(model.shape).reshape(2, -1)
    east, north = simulate.at_pixel(x, y, SIDE, CELL)
    uvw = (seen.uvw[:, None] * seen.frequencies[channels, None] / simulate.LIGHT).reshape(-1, 3)
    fringes = np.exp(2j * np.pi * uvw @ [east, north, simulate.n_less_one(east, north)])
    left = seen.values[:, channels, ::3].mean(axis=2).ravel() - fringes @ model.ravel()
    return (left.conj() @ fringes).real.reshape(model.shape) / len(left)


class JobTest(ImageTest):
    """With baselines so short that every sample is on the grid."""

    def setUp(self):
        super().setUp()
        self.seen.uvw *= 0.5
        self.seen.values[:] = 0
        bright = simulate.Source(*simulate.at_pixel(X, Y, SIDE, CELL), flux=2, q=0.25, v=-0.1)
        self.seen.add([bright, simulate.Source(*simulate.at_pixel(14, 33, SIDE, CELL), flux=0.3, index=-2)])
        self.seen.add_noise(0.05)
        simulate.write_uvfits(self.seen, "sky.uvfits")


class Files(JobTest):
    def test_wscleans_names(self):
        bands = ["-0000", "-0001", "-MFS"]
        cases = {
            "": ["-dirty", "-image"],
            "-niter 5 -no-dirty -pol q": ["-psf", "-model", "-residual", "-image"],
            "-channels-out 2 -make-psf-only": [f"{band}-psf" for band in bands],
            "-channels-out 2 -pol iq -make-psf": [
                band + rest
                for band in bands
                for rest in ("-psf", "-I-dirty", "-Q-dirty", "-I-image", "-Q-image")
            ],
            "-channels-out 2 -niter 5": [f"{band}-{kind}" for band in bands for kind in KINDS],
        }
        for number, (arguments, names) in enumerate(cases.items()):
            Path(f"{number}").mkdir()
            self.run_job(f"{GRID} {arguments} -name {number}/x")
            expected = sorted(f"{number}/x{name}.fits" for name in names)
            self.assertEqual(sorted(map(str, Path(f"{number}").iterdir())), expected)
            self.assertEqual(sorted(self.written), expected)

    def test_more_files_than_descriptors(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

        self.run_job(f"{GRID} -channels-out 4 -pol iquv -niter 2", preexec_fn=limit)
        self.assertEqual(len(self.outputs()), 5 * 17)

    def test_a_late_failure_spares_the_earlier_images(self):
        self.run_job(f"{GRID} -channels-out 2")
        Path("wsclean-MFS-residual.fits.partial").mkdir()
        before = {name: Path(name).read_bytes() for name in self.written}
        self.fails(
            image(f"{GRID} -channels-out 2 {CLEAN} -quiet sky.uvfits"), "MFS-residual", leaving=self.outputs()
        )
        self.assertEqual({name: Path(name).read_bytes() for name in before}, before)

    def test_refusals_come_before_any_file_is_opened(self):
        for arguments, word in [
            ("-size 131072 131072 -channels-out 999 -join-channels -niter 1", "of memory"),
            ("-channels-out 2 -fit-spectral-pol 2", "-join-channels"),
            ("-channels-out 2 -join-channels -deconvolution-channels 3", "more than"),
            ("-niter 1 -auto-mask 1 -auto-threshold 3", "-auto-mask"),
            ("-niter 1 -pol q -save-source-list", "Stokes I"),
            ("-name nowhere/x", "nowhere/"),
        ]:
            with self.subTest(arguments):
                result = self.attempt(image(f"{arguments} absent.uvfits"))
                self.assertGreater(result.returncode, 0)
                self.assert_one_line(result.stderr, [word])

    def test_the_combined_images_are_weighted_means(self):
        self.seen.weights[:, :2] *= 3
        simulate.write_uvfits(self.seen, "sky.uvfits")
        self.run_job(f"{GRID} -weight natural -channels-out 2 {CLEAN}")
        for kind in KINDS[:4]:
            self.assert_close(
                read(f"MFS-{kind}")[1], (3 * read(f"0000-{kind}")[1] + read(f"0001-{kind}")[1]) / 4
            )
        header = read("MFS-image")[0]
        np.testing.assert_allclose([header["CRVAL3"], header["CDELT3"]], [525e6, 200e6])
        self.assertGreater(read("0000-image")[0]["BMAJ"], header["BMAJ"])
        self.assertLess(read("0001-image")[0]["BMAJ"], header["BMAJ"])

    def test_the_source_list_is_the_model_with_that_of_an_earlier_run(self):
        common = f"{GRID} {CLEAN} -channels-out 4 -join-channels -fit-spectral-pol 2"
        self.run_job(f"{common} -niter 10")
        self.run_job(f"{common} -continue -save-source-list")
        heading, *lines = Path("wsclean-sources.txt").read_text().splitlines()
        self.assertRegex(heading, r"^Format = Name, Type, Ra, Dec, I, SpectralIndex, LogarithmicSI, Ref")
        header, model = read("0000-model")
        drawn = np.zeros_like(model)
        for line in lines:
            _, shape, ra, dec, flux, slope, logarithmic, frequency, *rest = line.split(",")
            self.assertEqual([shape, logarithmic, *rest], ["POINT", "false", "", "", ""])
            ra = np.radians(np.float64(ra.split(":")) @ [15, 1 / 4, 1 / 240]) - self.seen.ra
            dec = np.copysign(np.radians(abs(np.float64(dec.split(".", 2))) @ [1, 1 / 60, 1 / 3600]), -1)
            north = np.sin(dec) * np.cos(self.seen.dec) - np.cos(dec) * np.sin(self.seen.dec) * np.cos(ra)
            place = np.array([north, -np.cos(dec) * np.sin(ra)]) / CELL + SIDE // 2
            np.testing.assert_allclose(place, place.round(), atol=0.002)
            offset = header["CRVAL3"] / float(frequency) - 1
            drawn[tuple(place.round().astype(int))] += float(flux) + float(slope[1:-1]) * offset
        self.assert_close(drawn, model)


class Cycles(JobTest):
    def test_the_last_residual_is_exact_and_restored_with_the_given_beam(self):
        grid = f"{GRID} -weight natural -beam-shape 40 24 30"
        said = self.run_job(f"{grid} -niter 1000 -mgain 0.3 -nmiter 3")
        self.assertRegex(said, "reached -nmiter .* in 3 cycles")
        model, residual = read("model")[1], read("residual")[1]
        np.testing.assert_allclose(residual, less_model(self.seen, model), atol=3e-4)
        self.assertAlmostEqual(abs(residual).max() / read("dirty")[1].max(), 0.7**3, delta=0.09)
        y, x = np.indices(model.shape)
        for row, column in np.argwhere(model):
            offset = ((y - row) + 1j * (column - x)) * 8 * np.exp(-1j * np.radians(30))
            residual = residual + model[row, column] / 16 ** (
                (offset.real / 40) ** 2 + (offset.imag / 24) ** 2
            )
        self.assert_close(read("image")[1], residual)

    def test_each_stokes_parameter_has_its_own_count(self):
        said = self.run_job(f"{GRID} -pol iqv -niter 40 -mgain 0.5")
        self.assertIn("120 components", said)
        for letter, flux in [("I", 2), ("Q", 0.5), ("V", -0.2)]:
            self.assertAlmostEqual(read(f"{letter}-image")[1][Y, X], flux, delta=0.04)
        together = read("Q-model")[1]
        self.assert_close(self.made("-pol q -niter 40 -mgain 0.5", "model")[1], together, 1e-4)

    def test_continuing_adds_to_each_bands_model(self):
        arguments = f"{GRID} -weight natural -channels-out 2 -niter 6 -mgain 0.5"
        self.run_job(arguments)
        earlier = read("0001-model")[1]
        self.run_job(f"{arguments} -continue")
        model = read("0001-model")[1]
        self.assertAlmostEqual(model[Y, X] / earlier[Y, X], 1 + 0.9**6, delta=0.1)
        np.testing.assert_allclose(
            read("0001-residual")[1], less_model(self.seen, model, slice(2, 4)), atol=3e-4
        )
        self.fails(
            image(f"{arguments} -continue -scale 9asec sky.uvfits"),
            "0000-model",
            "cells",
            leaving=self.outputs(),
        )

    def test_divergence_keeps_the_best_model(self):
        """The w terms are so large that the PSF of the centre misleads the minor cycles."""
        self.seen.uvw[:, 2] *= 3000
        self.seen.values[:] = 0
        self.seen.add([simulate.Source(*simulate.at_pixel(3, 4, SIDE, CELL))])
        simulate.write_uvfits(self.seen, "sky.uvfits")
        said = self.run_job(f"{GRID} -weight natural -niter 1000000 -gain 1 -mgain 0.99 -nmiter 0")
        self.assertRegex(said, "warning.*diverged")
        residual = read("residual")[1]
        self.assertLessEqual(abs(residual).max(), abs(read("dirty")[1]).max() * 1.001)
        np.testing.assert_allclose(residual, less_model(self.seen, read("model")[1]), atol=1e-3)

    def test_masks(self):
        mask = np.zeros((SIDE, SIDE))
        mask[30:36, 10:20], mask[Y, X] = 1, np.nan
        simulate.write_model(self.seen, "mask", mask, CELL)
        model = self.made("-niter 20 -fits-mask mask", "model")[1]
        self.assertTrue(model.any() and not model[mask != 1].any())
        elsewhere = copy.copy(self.seen)
        elsewhere.dec += CELL
        for seen, pixels, cell, word in [
            (self.seen, mask[2:], CELL, "48 x 46"),
            (self.seen, mask, CELL * 1.1, "8.8"),
            (elsewhere, mask, CELL, "phase centre"),
        ]:
            simulate.write_model(seen, "mask", pixels, cell)
            self.fails(
                image(f"{GRID} -niter 1 -fits-mask mask sky.uvfits"), "mask", word, leaving=self.outputs()
            )


class Predicting(JobTest):
    def test_each_band_and_stokes_parameter_has_its_model(self):
        fluxes = {"0000-I": 1, "0000-V": 0.5, "0001-I": 3, "0001-V": -1}
        for name, flux in fluxes.items():
            model = np.zeros((SIDE, SIDE))
            model[Y, X] = flux
            simulate.write_model(self.seen, f"sky-{name}-model.fits", model, CELL)
        self.run_job("-predict -name sky -channels-out 2 -pol iv -out new.uvfits")
        self.run_job(f"{GRID} -channels-out 2 -pol iv", "new.uvfits")
        for name, flux in fluxes.items():
            self.assertAlmostEqual(read(f"{name}-dirty")[1][Y, X], flux, delta=1e-3)

    def test_with_aterms_the_corrected_model_is_the_true_sky(self):
        self.seen = simulate.observe(self.seen.positions, 12, self.seen.frequencies / 2)
        screens = Screens(self.seen, SIDE * CELL)
        screens.write()
        self.seen.add([simulate.Source(*simulate.at_pixel(X, Y, SIDE, CELL), flux=2)], screens)
        simulate.write_uvfits(self.seen, "sky.uvfits")
        common = f"{GRID} -channels-out 2 -aterm-config terms.parset"
        self.run_job(f"{common} {CLEAN} -threshold 1mJy")
        self.assertLess(read("MFS-model")[1].sum(), 1.9)
        for name in ("0000-model-pb", "MFS-model-pb", "MFS-image-pb"):
            self.assertAlmostEqual(read(name)[1][Y, X], 2, delta=0.01)
        dirty = read("MFS-dirty")[1]
        self.run_job(f"{common} -predict -out new.uvfits")
        self.run_job(common, "new.uvfits")
        self.assert_close(read("MFS-dirty")[1], dirty, 0.003)

    def test_models_that_are_refused(self):
        command = image("-predict -name sky -channels-out 2 -out out.uvfits sky.uvfits")
        model = np.ones((8, 8))
        simulate.write_model(self.seen, "sky-0000-model.fits", model, CELL)
        self.fails(command, "sky-0001-model.fits", "No such file", leaving=self.outputs())
        simulate.write_model(self.seen, "sky-0001-model.fits", model[2:], CELL)
        self.fails(command, "sky-0001-model.fits", "8 x 6", "sky-0000-model.fits", leaving=self.outputs())
        self.seen.ra += 0.01
        simulate.write_model(self.seen, "sky-0000-model.fits", model, CELL)
        self.fails(command, "sky-0000-model.fits", "phase centre", leaving=self.outputs())


class ModelColumn(JobTest):
    def setUp(self):
        super().setUp()
        if os.environ.get("ANYSIZE_TEST_CASACORE") != "ON":
            self.skipTest("it needs a build with casacore")
        try:
            from casacore import tables
        except ImportError as error:
            raise unittest.SkipTest("it needs python-casacore") from error
        self.open = lambda: tables.table("sky.ms", ack=False)
        simulate.write_measurement_set(self.seen, "sky.ms")

    def test_only_major_cycles_fill_it(self):
        for arguments in ("-niter 5", f"{CLEAN} -no-update-model-required"):
            self.run_job(f"{GRID} {arguments}", "sky.ms")
        with self.open() as table:
            self.assertNotIn("MODEL_DATA", table.colnames())
        self.run_job(f"{GRID} {CLEAN} -channels-out 2", "sky.ms")
        self.seen.values[:] = 0
        with self.open() as table:
            found = table.getcol("MODEL_DATA")
        self.seen.values[:] = found
        for band in range(2):
            left = less_model(self.seen, read(f"000{band}-model")[1], slice(2 * band, 2 * band + 2))
            np.testing.assert_allclose(left, 0, atol=3e-4)

    def test_a_set_with_no_selected_channel_is_left_alone(self):
        self.seen.frequencies = self.seen.frequencies / 2
        simulate.write_uvfits(self.seen, "low.uvfits")
        self.run_job(f"{GRID} {CLEAN} -channel-range 0 4", "low.uvfits sky.ms")
        with self.open() as table:
            self.assertNotIn("MODEL_DATA", table.colnames())

    @unittest.skipIf(os.geteuid() == 0, "root may write anything")
    def test_a_set_that_cannot_be_written_is_refused_first(self):
        Path("sky.ms/table.dat").chmod(0o444)
        self.fails(image(f"{GRID} {CLEAN} sky.ms"), "table.dat", "-no-update-model-required")
