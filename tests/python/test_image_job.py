"""From files to arrays, and from models back into files."""

import os
import signal
import tarfile
import threading
from pathlib import Path

import numpy as np
import pytest
import simulate
from support import ROOT, run_python

import anysize
from anysize import image
from anysize.image import _keywords

SIDE, CELL = 48, 4 * simulate.ARCSEC
X, Y = 30, 15
FIELD = {"size": SIDE, "scale": "4asec", "device": "cpu"}


@pytest.fixture(autouse=True)
def seen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seen = simulate.observe(simulate.made_up_array("meerkat", 10), 6, np.linspace(0.9e9, 1.2e9, 4))
    seen.add([simulate.Source(*simulate.at_pixel(X, Y, SIDE, CELL), flux=2, v=-0.1)])
    simulate.write_uvfits(seen, "sky.uvfits")
    try:
        image.describe("sky.uvfits")
    except ValueError as error:
        if "CFITSIO" not in str(error):
            raise
        pytest.skip("it needs a build with CFITSIO")
    return seen


def files():
    return sorted(path.name for path in Path().iterdir() if path.name != "sky.uvfits")


def test_a_clean_gives_arrays_and_no_files(seen):
    made = image.synthesise(
        Path("sky.uvfits"), weight=("briggs", 0), niter=200, mgain=0.8, threshold="1mJy", **FIELD
    )
    assert made.image.pixels[Y, X] == pytest.approx(2, abs=1e-3) == made.dirty.pixels.max()
    assert made.summary.flux == pytest.approx(made.model.pixels.sum())
    assert made.summary.peak == abs(made.residual.pixels).max() < 1e-3
    assert (made.summary.end, made.summary.device, made.summary.samples.used) == (
        "threshold",
        "cpu",
        45 * 6 * 4,
    )
    assert made.summary.beam == made.psf.beam and made.summary.seconds["cleaning"] > 0
    assert (made.image.east[X], made.image.north[Y]) == pytest.approx(simulate.at_pixel(X, Y, SIDE, CELL))
    assert (made.model.unit, made.model.dec) == ("JY/PIXEL", pytest.approx(seen.dec))
    assert made.files == files() == []


def test_the_gpu_gives_the_same(real_gpu):
    both = [
        image.synthesise("sky.uvfits", niter=20, mgain=0.8, **FIELD | {"device": on}) for on in ("cpu", "gpu")
    ]
    assert both[1].summary.device == "gpu"
    np.testing.assert_allclose(both[0].image.pixels, both[1].image.pixels, atol=1e-3)


def test_files_hold_the_same_pixels_and_coordinates():
    fits, wcs, units = (pytest.importorskip(f"astropy.{name}") for name in ("io.fits", "wcs", "units"))
    made = image.synthesise(
        "sky.uvfits", name="x", size=(49, 40), scale=4 * units.arcsec, pol="iv", channels_out=2, beam="20asec"
    )
    assert sorted(map(str, made.files)) == files() and len(made.files) == 12
    assert made.cube().shape == (2, 2, 40, 49)
    for name, found in [("0001-V", made.get("image", 1, "v")), ("MFS-I", made.image)]:
        pixels, header = fits.getdata(f"x-{name}-image.fits", header=True)
        assert (pixels[0, 0] == found.pixels).all() and found.header["BMAJ"] == pytest.approx(header["BMAJ"])
        theirs, ours = (
            wcs.WCS(cards, fix=False).celestial.pixel_to_world(3, 7) for cards in (header, found.header)
        )
        assert theirs.separation(ours).arcsec < 1e-6
    assert (made.cube()[1, 1] == made.get("image", 1, "V").pixels).all()


def test_only_what_is_wanted_is_kept():
    made = image.synthesise("sky.uvfits", keep="psf", make_psf=True, **FIELD)
    assert made.cube("psf").shape == (1, 1, SIDE, SIDE)
    with pytest.raises(KeyError, match="only: psf"):
        made.get("dirty")


def test_the_description_gives_the_defaults(seen):
    facts = image.describe(["sky.uvfits"], channel_range=(0, 2))
    assert (facts.rows, facts.steps, facts.stations, facts.channels) == (270, 6, 10, 2)
    assert facts.longest_uv == pytest.approx(seen.longest_uv / 1.2, rel=1e-5)
    made = image.synthesise("sky.uvfits", channel_range=range(2), size=32)
    assert made.summary.cell == facts.scale


def test_a_prediction_images_as_its_model(seen):
    model = np.zeros((SIDE, SIDE))
    model[7, 9] = 3
    simulate.write_model(seen, "m-model.fits", model, CELL)
    assert image.predict("sky.uvfits", "m", "new.uvfits").width == SIDE
    assert image.synthesise("new.uvfits", **FIELD).dirty.pixels[7, 9] == pytest.approx(3, abs=1e-3)


def test_a_measurement_set_changes_only_if_asked():
    archive = ROOT.parent / "shared/data/image/vis/vla_j1008.ms.tar.gz"
    if not archive.exists() or not (ROOT / "build/lib/libanysize-casacore.so").exists():
        pytest.skip("it needs ../shared/data, and a build with casacore")
    with tarfile.open(archive) as packed:
        packed.extractall()
    (path,) = Path().glob("[!.]*.ms")
    job = {"size": 128, "scale": "0.4asec", "weight": "natural", "device": "cpu"}
    image.synthesise(path, niter=1, mgain=0.5, **job)
    with pytest.raises(ValueError, match="MODEL_DATA"):
        image.synthesise(path, data_column="MODEL_DATA", **job)
    flux = image.synthesise(path, niter=1, mgain=0.5, update_model=True, **job).summary.flux
    again = image.synthesise(path, data_column="MODEL_DATA", **job)
    assert again.summary.peak == pytest.approx(abs(flux), rel=1e-3)


def test_every_keyword_reaches_the_library():
    assert set(_keywords._RULES) == _keywords.Imaging.__optional_keys__
    values = {"channel_range": (0, 1), "interval": (0, 1), "pol": "i", "weight": "briggs 1"}
    values |= dict.fromkeys(["data_column", "aterm_config", "fits_mask", "temp_dir"], "text")
    values |= {"multiscale_shape": "gaussian"}
    request = _keywords.Request("sky.uvfits", dict.fromkeys(_keywords._RULES, 1) | values, _keywords._RULES)
    context = anysize._contexts.named("cpu", 1, None)
    with pytest.raises((ValueError, OSError)):
        anysize._native.run_job(context, request.fields, False, b"", None, False)
    with pytest.raises(KeyError):
        anysize._native.run_job(context, {"clean.gian": 1}, False, b"", None, False)


@pytest.mark.parametrize(
    ("keywords", "kind", "words"),
    [
        ({"scale": "0.01"}, ValueError, "with its unit"),
        ({"scale": "3 parsec"}, ValueError, "with its unit"),
        ({"size": 10**6}, ValueError, "past the limit"),
        ({"size": 2.5}, TypeError, "integer"),
        ({"weight": "briggs"}, ValueError, "robustness"),
        ({"pol": "xx"}, ValueError, "IQUV"),
        ({"mgain": 0}, ValueError, "mgain"),
        ({"nitre": 1}, TypeError, "nitre"),
        ({"update_model": True}, ValueError, "major cycles"),
        ({"name": "nowhere/x"}, FileNotFoundError, "nowhere"),
        ({"name": "a\0b"}, ValueError, "null"),
    ],
)
def test_refusals(keywords, kind, words):
    with pytest.raises(kind, match=words):
        image.synthesise("sky.uvfits", **FIELD | keywords)
    assert files() == []


def test_warnings_name_the_caller():
    with pytest.warns(anysize.InputWarning, match="main lobe") as caught:
        image.synthesise("sky.uvfits", size=32, scale="100asec", make_psf=True)
    assert caught[0].filename == __file__


def test_an_exception_from_progress_leaves_no_files():
    def stop(now):
        if now.stage == "cleaning" and now.cycle == 2:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        image.synthesise("sky.uvfits", name="x", niter=99, mgain=0.5, progress=stop, **FIELD)
    assert files() == []


def test_ctrl_c_ends_a_long_clean(seen):
    seen.add_noise(1)
    simulate.write_uvfits(seen, "sky.uvfits")
    timer = threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        image.synthesise("sky.uvfits", name="x", niter=10**12, gain=1e-7, **FIELD)
    assert files() == []


def test_a_small_job_does_not_start_cuda():
    source = """
        from anysize import image
        image.synthesise("sky.uvfits", size=64, scale="4asec", niter=1000, mgain=0.8)
        print("libcuda" in open("/proc/self/maps").read())
    """
    assert run_python(source) == "False\n"
