"""The command line of anysize image: each option's spelling, its unit, and that it reaches the job."""

import re
import shutil
import subprocess

import numpy as np
from imaging import CELL, GRID, PROJECT, SAMPLES, SIDE, ImageTest, X, Y, image, simulate, skip_without_cfitsio

skip_without_cfitsio()
FLAG = r"(?<![\w-])--?([a-z][a-z0-9-]*)"


class Tables(ImageTest):
    def listed(self):
        """The options that --help describes, that it accepts, and that it refuses."""
        described, idle, refused = "\n".join(self.succeeds(image("-help"))).split("\n\n")[1:]
        return set(re.findall(r"^  -(\S+)", described, re.M)), *(
            set(re.findall(FLAG, p)) for p in (idle, refused)
        )

    def test_the_manual_has_every_option_in_its_place(self):
        sections = dict(
            part.split("\n", 1) for part in re.split(r"\n## ", (PROJECT / "docs/image.md").read_text())
        )
        headings = ["Options", "Options that have no effect", "Options that are refused"]
        for heading, names in zip(headings, self.listed(), strict=True):
            first_cells = " ".join(re.findall(r"^\| (`.*?) \|", sections[heading], re.M))
            self.assertEqual(set(re.findall(FLAG, first_cells)), names - {"help", "version"}, heading)

    def test_refusals_name_the_option(self):
        for name in sorted(self.listed()[2])[::8]:
            self.fails(image(f"{GRID} --{name} sky.uvfits"), f"-{name} is refused", status=2)

    def test_every_option_of_wsclean_is_known(self):
        if not shutil.which("wsclean"):
            self.skipTest("WSClean is not installed")
        text = subprocess.run(["wsclean", "--help"], capture_output=True, text=True, check=False).stdout
        theirs = set(re.findall(FLAG, " ".join(re.findall(r"^-.*", text, re.M))))
        self.assertGreater(len(theirs), 100)
        self.assertEqual(theirs - set.union(*self.listed()), {"v"})

    def test_misuse(self):
        for arguments, *words in [
            ("-size 48", "-size", "48 sky.uvfits"),
            ("-size 48 -scale 1asec", "-size needs 2 values"),
            ("-size 200000 200000", "-size", "131072"),
            ("-name -niter 5", "-name needs a value"),
            ("-nit 5", "-nit is not one of"),
            ("-niter 2.5", "-niter", "2.5"),
            ("-multiscale=no", "takes no value"),
            ("-scale 0,4asec", "-scale", "0,4asec"),
            ("-scale 1parsec", "-scale", "1parsec"),
            ("-scale 0", "-scale"),
            ("-threshold 1MJy", "-threshold"),
            ("-weight briggs", "-weight", "briggs and a number"),
            ("-weight robust", "-weight"),
            ("-pol xx,yy", "-pol", "xx,yy"),
            ("-mgain 0", "-mgain"),
            ("-interval 3 3", "-interval"),
            ("-intervals-out 2", "-intervals-out needs 1"),
            ("-gridder mine", "-gridder"),
            ("-no-fit-beam", "-beam-size"),
            ("-out out.uvfits", "-predict"),
        ]:
            with self.subTest(arguments):
                self.fails(image(f"{arguments} sky.uvfits"), *words, status=2)
        self.fails(image(GRID), "needs a UVFITS file", status=2)

    def test_dry_run(self):
        self.assertEqual(self.succeeds(image("-dry-run absent.ms")), [])


class Values(ImageTest):
    def test_spellings_give_one_result(self):
        usual = self.made("-weight briggs -0.3 -channel-range 1 4 -no-negative -niter 10", "image")[1]
        for arguments in [
            "--weight Briggs -0.3 --channel-range 01 04 --no-negative --niter=10",
            "--weight=briggs -.3 -channelrange 1 4 -nonegative -niter 1e1 --",
            "-weight briggs -0.3 -channel-range 1 4 -no-negative -niter 10 -gridder wgridder "
            "-padding 1.4 -j 1 "
            "-parallel-gridding 4 -nwlayers-for-size 9 9 -mem 50 -abs-mem 1.5 -temp-dir . -super-weight 1.0",
        ]:
            self.assert_close(self.made(arguments, "image")[1], usual)

    def test_angles(self):
        for typed in ["0.002", "0.002deg", "0.12amin", "7.2arcsec", "'7.2 ASEC'", "7200mas", "7.2e6uas"]:
            header = self.made(f"-scale {typed} -beam-shape 30 0.25amin -20", grid="-size 40 32")[0]
            found = [header[key] for key in ("NAXIS1", "NAXIS2", "CDELT2", "BMAJ", "BMIN")]
            np.testing.assert_allclose(found, [40, 32, 0.002, 30 / 3600, 15 / 3600], 1e-9, err_msg=typed)
            self.assertAlmostEqual(header["BPA"] % 180, 160)
        self.assert_close(self.made("-taper-gaussian 60")[1], self.made("-taper-gaussian 1amin")[1])

    def test_fluxes(self):
        for typed in ["0.5", "0.5Jy", "500mJy", "5e5uJy"]:
            residual = self.made(f"-niter 1000 -abs-threshold {typed}", "residual")[1]
            self.assertTrue(0.44 < abs(residual).max() <= 0.5, typed)

    def test_stokes_parameters(self):
        for typed, letters in [("iquv", "IQUV"), ("V,Q", "QV")]:
            self.run_job(f"{GRID} -pol {typed}")
            for letter in letters:
                found = simulate.read_image(f"wsclean-{letter}-dirty.fits")[1][Y, X]
                self.assertAlmostEqual(found, {"I": 2, "Q": 0.5, "U": 0, "V": -0.2}[letter], delta=0.06)

    def test_selections(self):
        metres = np.linalg.norm(self.seen.uvw, axis=1)
        waves = np.outer(np.hypot(*self.seen.uvw.T[:2]), self.seen.frequencies / simulate.LIGHT)
        for arguments, count in [
            ("-field all -spws 0", SAMPLES),
            ("-interval 1 3 -channel-range 1 4", 45 * 2 * 3),
            ("-interval 4 1000", 45 * 2 * 4),
            ("-minuv-l 900 -maxuv-l 5e3", ((waves > 900) & (waves < 5000)).sum()),
            ("-minuvw-m 300 -maxuvw-m 2000", 4 * ((metres > 300) & (metres < 2000)).sum()),
        ]:
            self.assertIn(f"used {count} of", self.run_job(f"-size 48 48 -scale 4asec {arguments}"))
        for arguments, word in [("-field 1", "field"), ("-spws 3", "window")]:
            with self.subTest(arguments):
                self.fails(image(f"{GRID} {arguments} sky.uvfits"), word, leaving=self.outputs())

    def test_each_option_changes_the_image(self):
        mask = np.zeros((SIDE, SIDE))
        mask[Y, X] = 1
        simulate.write_model(self.seen, "mask.fits", mask, CELL)
        joined = "-channels-out 4 -join-channels"
        for base, kind, options in [
            ("", "dirty", ["-weight natural", "-weight briggs 0", "-taper-gaussian 40", "-direct-ft"]),
            (
                "-weighting-rank-filter 1",
                "dirty",
                ["-weighting-rank-filter 0", "-weighting-rank-filter-size 4"],
            ),
            ("-channels-out 2", "MFS-dirty", ["-mf-weighting"]),
            (
                "-niter 300 -mgain 0.8",
                "image",
                [
                    "-nmiter 1",
                    "-gain 0.3",
                    "-mgain 0.3",
                    "-auto-threshold 9",
                    "-auto-mask 9",
                    "-fits-mask mask.fits",
                    "-clean-border 31",
                    "-no-negative",
                    "-stop-negative",
                    "-multiscale",
                    "-circular-beam",
                    "-beam-size 50",
                ],
            ),
            ("-niter 300 -auto-threshold 3 -local-rms", "image", ["-local-rms-window 3"]),
            (
                "-niter 50 -multiscale -multiscale-scale-bias 0.1",
                "image",
                [
                    "-multiscale-scales 0,3",
                    "-multiscale-max-scales 1",
                    "-multiscale-scale-bias 0.9",
                    "-multiscale-gain 0.5",
                    "-multiscale-shape gaussian",
                ],
            ),
            ("-niter 50 -pol iq", "Q-image", ["-join-polarizations"]),
            (f"-niter 50 {joined}", "0000-image", ["-fit-spectral-pol 2", "-no-mf-weighting"]),
            (f"-niter 50 {joined} -fit-spectral-pol 2", "0000-image", ["-deconvolution-channels 2"]),
        ]:
            usual = self.made(base, kind)[1]
            for option in options:
                self.assertFalse(np.array_equal(self.made(f"{base} {option}", kind)[1], usual), option)
