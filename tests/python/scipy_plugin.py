"""A pytest plug-in that gives SciPy's own tests anysize, and no other transforms."""

import functools
import multiprocessing
import sys

import numpy as np
import pytest
import scipy.fft

import anysize.fft

# They transform long doubles, or cosines and sines.
NOT_OURS = ["longdouble", "dct", "dst"]
# SciPy's folder of them has changed its name over the years.
OWN_ENGINES = ("scipy.fft._pocketfft", "scipy.fft._duccfft")

calls = 0


def counted(function):
    @functools.wraps(function)
    def count(*arguments, **keywords):
        global calls
        calls += 1
        return function(*arguments, **keywords)

    return count


def refuse(*_, **__):
    pytest.fail("a transform reached SciPy's own code")


def pytest_configure():
    scipy.fft.set_global_backend(anysize.fft, only=True)
    fenced = False
    for name, module in list(sys.modules.items()):
        if name in OWN_ENGINES:
            for transform in anysize.fft.__all__:
                if "fft" in transform and hasattr(module, transform):
                    setattr(module, transform, getattr(anysize.fft, transform))
        elif name.startswith(OWN_ENGINES) and hasattr(module, "r2c") and not module.__file__.endswith(".py"):
            module.c2c = module.r2c = module.c2r = refuse
            fenced = True
    assert fenced, "SciPy's own transforms were not found"
    anysize._native.transform = counted(anysize._native.transform)


def pytest_collection_finish():
    """Children that start afresh would not have this plug-in."""
    multiprocessing.set_start_method("fork", force=True)


@pytest.fixture(autouse=True)
def exact_reference(request, monkeypatch):
    """This test allows less than one rounding from NumPy's result, which is single since NumPy 2."""
    if request.node.nodeid.endswith("TestSingleIFFT::test_djbfft"):
        inverse = np.fft.ifft
        monkeypatch.setattr(np.fft, "ifft", lambda x: inverse(x.astype(complex)))


def pytest_collection_modifyitems(config, items):
    def is_ours(item):
        values = [item.cls, *getattr(getattr(item, "callspec", None), "params", {}).values()]
        names = " ".join(getattr(value, "__name__", "") for value in values).lower()
        return not any(word in names for word in NOT_OURS)

    config.hook.pytest_deselected(items=[item for item in items if not is_ours(item)])
    items[:] = filter(is_ours, items)


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"{calls} transforms reached anysize")
