"""Public reports against other gridders, on real observations. tests/image/test_reports.c has the others."""

import os
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, SIMULATED

import anysize.image

fits = pytest.importorskip("astropy.io.fits")

DATA = Path(os.environ.get("ANYSIZE_TEST_DATA", ROOT.parent / "shared/data")) / "image"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"the observations are not in {DATA}")


def read_samples(name):
    """Gives uvw, frequencies, visibilities and weights, with the cross hands moved to the middle."""
    groups, header = fits.getdata(DATA / "vis" / name, 0, header=True)
    uvw = 299792458.0 * np.stack([groups.par(axis) for axis in ("UU", "VV", "WW")], 1, dtype=float)
    channels = np.arange(header["NAXIS4"]) + 1 - header["CRPIX4"]
    data = groups.data[:, 0, 0, 0][:, :, [0, 2, 3, 1]].astype(np.float32)
    return uvw, header["CRVAL4"] + channels * header["CDELT4"], data[..., 0] + 1j * data[..., 1], data[..., 2]


def read_image(name):
    pixels, header = fits.getdata(DATA / "reference" / name, header=True)
    return pixels[0, 0].astype(np.float32), np.radians(header["CDELT2"])


def error(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


def test_a_model_predicts_what_idg_did(device):
    """ducc0's sign of w and its order of axes surprised users. IDG itself is 2.7e-5 from the exact sum."""
    uvw, frequencies, vis, _ = read_samples("lofar_foursources.uvfits")
    model, cell = read_image("foursources-model.fits")
    on_grid = vis[..., 0] != 0
    assert on_grid.sum() == 480
    plan = anysize.image.Plan(uvw, frequencies, 512, 512, cell, mask=on_grid, accuracy=1e-5, device=device)
    assert error(plan.predict(model), vis[..., 0]) < 3e-5

    # The recipe of docs/python.md, and the usual mistakes.
    def through_duccs_interface(**changes):
        recipe = {"dirty": model.T, "do_wgridding": True, "flip_v": True, "divide_by_n": False} | changes
        field = {"pixsize_x": cell, "pixsize_y": cell, "epsilon": 1e-5, "mask": on_grid, "device": "cpu"}
        return error(anysize.image.dirty2vis(uvw=uvw, freq=frequencies, **field, **recipe), vis[..., 0])

    assert through_duccs_interface() < 3e-5
    for mistake in {"dirty": model}, {"flip_v": False}, {"flip_w": True}, {"do_wgridding": False}:
        assert through_duccs_interface(**mistake) > 1e-2


def test_one_pass_gives_wscleans_four_stokes_images(device):
    if device == "gpu" and SIMULATED:
        pytest.skip("it is too long for the simulated GPU")
    uvw, frequencies, vis, weights = read_samples("vla_j1008.uvfits")
    names = ["vla_natural", "vla_pol-Q", "vla_pol-U", "vla_pol-V"]
    wanted, cells = zip(*(read_image(f"{name}-dirty.fits") for name in names), strict=True)
    # WSClean weights the two correlations of a Stokes parameter by the smaller of their weights.
    weights = np.minimum(weights, weights[..., ::-1])
    plan = anysize.image.Plan(
        uvw, frequencies, 256, 256, cells[0], correlations=4, circular=True, device=device
    )
    parallel, cross = (weights[..., hands].sum(dtype=float) for hands in ([0, 3], [1, 2]))
    found = plan.dirty(vis, weights=weights) / np.reshape([parallel, cross, cross, parallel], (4, 1, 1))
    assert max(map(error, found, wanted)) < 1e-4
