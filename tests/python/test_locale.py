"""A caller whose locale has a decimal comma gets the same results, files and messages from each tool."""

import locale
import os
import re
import warnings
from pathlib import Path

import numpy as np
import pytest
import simulate
from support import noise

import anysize
from anysize import fft, image, maxwell, soup, spec
from anysize.maxwell import words as w


def transform(request):
    request.getfixturevalue("gpu")
    cupy = request.getfixturevalue("cupy")
    fft.cache_clear()
    x = noise(21, np.complex64)
    return fft.fft(x, norm="ortho"), fft.fft(cupy.asarray(x), norm="ortho").get()


def spectra(_):
    shape = {"channels": 2, "block_samples": 256, "blocks": 2}
    spec.simulate("scan", tones=spec.Tone(1420.25), frequency=1420.5, bandwidth=1.5, **shape)
    products = [spec.Product(16, 2), spec.Product(8, mode="voltages")]
    spec.write_files("scan", products, headers=True, sync=False, voltage_gain=0.5, device="cpu")
    (name,) = Path().glob("*.fil")
    return [repr(spec.read(name).header)]


def sky(_):
    seen = simulate.observe(simulate.made_up_array("meerkat", 6), 6, np.linspace(0.9e9, 1.2e9, 2))
    seen.add([simulate.Source(*simulate.at_pixel(10, 5, 16, 4.5 * simulate.ARCSEC), flux=2.5)])
    simulate.write_uvfits(seen, "sky.uvfits")
    job = {"name": "sky", "device": "cpu", "threads": 1}
    try:
        made = image.synthesise(
            "sky.uvfits", size=16, scale="4.5asec", niter=4, threshold="0.5mJy", save_source_list=True, **job
        )
    except ValueError as error:
        if "CFITSIO" not in str(error):
            raise
        pytest.skip("it needs a build with CFITSIO")
    image.predict("sky.uvfits", "sky", "predicted.uvfits", device="cpu", threads=1)
    return made.image.pixels, repr(made.summary.beam)


def fields(_):
    Path("times.txt").write_text("0 0.5\n0.25 1.5\n")
    scene = {
        "Systems": ["Maxwell", w.maxwell],
        "Lsize": 1.5,
        "Spacing": 0.5,
        "TDTimeStep": 0.001,
        "TDPropagationTime": 2.5 * w.TDTimeStep,
        "ExternalCurrent": True,
        "UserDefinedMaxwellExternalCurrent": [w.current_td_function, "0", "0", "exp(-0.5*r^2)", 90.5, "on"],
        "TDFunctions": ["on", w.tdf_from_file, "times.txt"],
        "MaxwellFieldsCoordinate": [0.5, 0, 0],
        "MaxwellTDOutput": w.maxwell_total_e_field,
        "MaxwellOutput": [[w.electric_field, w.axis_x + w.vtk]],
    }
    return [maxwell.run(scene, device="cpu", threads=1).facts.time_step]


def haul(_):
    soup.run("haul", 2, "test", device="cpu", threads=1)
    return [repr(soup.read("haul"))]


def refusals(_):
    with pytest.raises(ValueError) as accuracy:
        image.ms2dirty([[1, 2, 3]], [1e8], [[1j]], None, 8, 8, 0.01, 0.01, 0, 0, 1.5e-14)
    with pytest.raises(ValueError) as spacing:
        maxwell.preview({"Systems": ["Maxwell", w.maxwell], "Lsize": 1, "Spacing": -0.5})
    return str(accuracy.value), str(spacing.value)


def outcome(job, request, folder):
    folder.mkdir()
    os.chdir(folder)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", anysize.InputWarning)
        values = [*job(request), *(str(warning.message) for warning in caught)]
    files = {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    return values, {name: re.sub(rb"DATE    = '.*?'", b"", data) for name, data in files.items()}


@pytest.mark.parametrize("job", [transform, spectra, sky, fields, haul, refusals])
def test_a_decimal_comma_changes_nothing(job, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOCPATH", os.environ.get("ANYSIZE_TEST_LOCALES", ""))
    try:
        locale.setlocale(locale.LC_NUMERIC, "comma")
    except locale.Error:
        pytest.skip("it needs the locale that the build makes with localedef")
    try:
        found = outcome(job, request, tmp_path / "comma")
        assert locale.str(0.5) == "0,5"
    finally:
        locale.setlocale(locale.LC_NUMERIC, "C")
    np.testing.assert_equal(found, outcome(job, request, tmp_path / "point"))
