"""Jobs that are given a communicator of mpi4py."""

import shutil
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from support import ROOT

import anysize

pytestmark = pytest.mark.skipif(shutil.which("mpirun") is None, reason="there is no mpirun")


def on_three_ranks(source, folder):
    program = "import anysize\nfrom mpi4py.MPI import COMM_WORLD as world\n" + textwrap.dedent(source)
    command = [ROOT / "tests/ranks/launch", "-n", "3", sys.executable, "-m", "mpi4py", "-c", program]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == 0, result.stderr


def test_two_communicators_search_apart(tmp_path):
    on_three_ranks(
        """
        half = world.Split(world.rank % 2)
        files = anysize.soup.run(f"haul{world.rank % 2}", 400, "test", device="cpu", communicator=half)
        assert len(files) == (half.rank == 0)
        """,
        tmp_path,
    )
    [alone] = anysize.soup.run(tmp_path / "alone", 400, "test", device="cpu")
    assert (tmp_path / "haul0").read_text() == (tmp_path / "haul1").read_text() == alone.read_text()


def test_spectra(tmp_path):
    anysize.spec.simulate(tmp_path / "sky")
    on_three_ranks(
        "anysize.spec.write_files('sky', anysize.spec.Product(64, 8), communicator=world)", tmp_path
    )
    shared = anysize.spec.read(tmp_path / "sky.rawspec.0000.fil").values
    [alone] = anysize.spec.write_files(tmp_path / "sky", anysize.spec.Product(64, 8), first_index=1)
    np.testing.assert_allclose(shared, anysize.spec.read(alone).values, rtol=1e-5)


def test_a_failure_is_raised_on_every_rank(tmp_path):
    on_three_ranks(
        """
        import pytest
        with pytest.raises(OSError, match="absent"):
            anysize.image.synthesise("absent", communicator=world)
        with pytest.raises(OSError, match="absent"):
            anysize.maxwell.run("absent", communicator=world)
        with pytest.raises(TypeError, match="mpi4py"):
            anysize.soup.run(soups=1, communicator=0)
        """,
        tmp_path,
    )
