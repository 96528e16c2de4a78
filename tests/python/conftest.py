import os
import re
import sys

import pytest
from support import HERE, ROOT, SIMULATED

import anysize

sys.path.append(str(ROOT / "tests/cli"))
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
if SIMULATED:
    sys.path.insert(0, str(HERE / "stand_in"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.environ.get("PYTHONPATH")]))


@pytest.fixture(scope="session")
def gpu():
    try:
        anysize.spec.reduce([1j], anysize.spec.Product(1), device="gpu")
    except RuntimeError as error:
        if SIMULATED:
            raise
        pytest.skip(f"there is no usable GPU: {error}")


@pytest.fixture(scope="session")
def real_gpu(request):
    if SIMULATED:
        pytest.skip("it needs a real GPU")
    request.getfixturevalue("gpu")


@pytest.fixture(scope="session")
def cupy(gpu):
    return pytest.importorskip("cupy")


def pytest_itemcollected(item):
    if "gpu" in item.fixturenames or re.search("cupy|cuda|gpu|jax|test_docs", item.nodeid):
        item.add_marker("gpu")
