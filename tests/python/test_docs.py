"""Runs each Python block of the README and the manual as a program of its own."""

import importlib.util
import re

import numpy as np
import pytest
import simulate
from support import ROOT, run_python

from anysize import image

BLOCKS = {
    f"{page.name}:{number}": block
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, block in enumerate(re.findall(r"^ *```python\n(.*?)^ *```", page.read_text(), re.M | re.S), 1)
}


def observe(path):
    seen = simulate.observe(simulate.made_up_array("meerkat", 6), 4, np.linspace(1e9, 1.1e9, 2))
    seen.uvw *= 5000  # baselines for milliarcseconds
    seen.values += 1
    simulate.write_uvfits(seen, path)
    try:
        image.describe(path)
    except ValueError as error:
        if "CFITSIO" not in str(error):
            raise
        pytest.skip("it needs a build with CFITSIO")


def test_there_are_blocks():
    assert "python.md:1" in BLOCKS


@pytest.mark.parametrize("name", BLOCKS)
def test_block(name, request, tmp_path):
    block = BLOCKS[name]
    for module in re.findall(r"^ *(?:import|from) (cupy|torch|jax)", block, re.M):
        if importlib.util.find_spec(module) is None:
            pytest.skip(f"{module} is not installed")
    if re.search(r"""["']cuda""", block):
        request.getfixturevalue("real_gpu")
    if re.search(r"""cupy|["'](gpu|cufft)""", block):
        request.getfixturevalue("gpu")
    for file in set(re.findall(r"\w+\.uvfits", block)):
        observe(tmp_path / file)
    run_python(block, folder=tmp_path)
