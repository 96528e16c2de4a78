import os
import re
import signal
import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest
from support import HERE, ROOT, SIMULATED

import anysize

sys.path += [str(ROOT / "tests/cli"), str(ROOT / "tests/synthesis")]
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
# A shell starts background jobs with Ctrl-C ignored, and the tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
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


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    return request.param


class Kind(NamedTuple):
    name: str
    put: Callable
    get: Callable


def open_kind(name, request):
    module, _, place = name.partition("-")
    if module == "cupy":
        cupy = request.getfixturevalue("cupy")
        return Kind(name, cupy.asarray, cupy.asnumpy)
    if module == "dlpack":
        if not SIMULATED:
            pytest.skip("it needs the simulated GPU")
        cupy = request.getfixturevalue("cupy")
        return Kind(name, lambda x: cupy.asarray(x, kind=getattr(cupy, place)), cupy.asnumpy)
    library = pytest.importorskip(module)
    if place != "cpu":
        request.getfixturevalue("real_gpu")
    if module == "torch":
        if place == "cuda" and not library.cuda.is_available():
            pytest.skip("this PyTorch has no CUDA")
        return Kind(name, lambda x: library.tensor(x, device=place), lambda x: x.cpu().numpy())
    if place == "gpu" and library.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    library.config.update("jax_enable_x64", True)
    return Kind(name, lambda x: library.device_put(x, library.devices(place)[0]), np.asarray)


ON_GPU = ["cupy", "dlpack-StandardArray", "dlpack-LegacyArray", "torch-cuda", "jax-gpu"]


@pytest.fixture(params=[*ON_GPU, "torch-cpu", "jax-cpu"])
def kind(request):
    return open_kind(request.param, request)


@pytest.fixture(params=ON_GPU)
def gpu_kind(request):
    return open_kind(request.param, request)


def pytest_itemcollected(item):
    if "gpu" in item.fixturenames or re.search("cupy|cuda|gpu|jax|test_docs", item.nodeid):
        item.add_marker("gpu")
