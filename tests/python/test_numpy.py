"""anysize.fft on host arrays, against scipy.fft."""

import importlib.metadata
import inspect
import pickle
import re

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from support import FAMILIES, NORMS, assert_close, assert_like_scipy, input_for, noise

import anysize
from anysize import fft

NAMES = [family + ending for family in FAMILIES for ending in ("", "2", "n")]


def test_the_version_is_the_librarys():
    assert importlib.metadata.version("anysize") == anysize.__version__


@pytest.mark.parametrize("name", NAMES)
def test_signatures_are_scipys_and_functions_pickle(name):
    def parameters(module):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(getattr(module, name)).parameters.values()
        ]

    assert parameters(fft)[:-2] == parameters(scipy.fft)
    assert pickle.loads(pickle.dumps(getattr(fft, name))) is getattr(fft, name)


@pytest.mark.parametrize("family", FAMILIES)
def test_random_shapes_strides_and_lengths(family):
    random = np.random.default_rng(FAMILIES.index(family))
    for _ in range(150):
        rank = random.integers(1, 5)
        x = input_for(family, random.integers(1, 12, rank), random.choice(["f", "d"]))
        x = x[tuple(slice(None, None, random.choice([1, 1, 2, -1])) for _ in range(rank))]
        x = x.transpose(random.permutation(rank))
        axes = random.permutation(rank)[: random.integers(1, rank + 1)] - rank * random.integers(2)
        s = random.choice([-1, *range(1, 14)], len(axes)) if random.integers(2) else None
        norm, before = NORMS[random.integers(4)], x.copy()
        assert_like_scipy(getattr(fft, f"{family}n")(x, s, axes, norm), f"{family}n", x, s, axes, norm)
        n = random.integers(1, 20)
        assert_like_scipy(getattr(fft, family)(x, n, axes[0], norm), family, x, n, axes[0], norm)
        assert np.array_equal(x, before)


def odd_inputs():
    x = noise((3, 10))
    record = np.zeros(x.shape, [("x", "D"), ("more", "d")])
    record["x"] = x
    yield from [x.tolist(), (1, 2, 3), range(5), x.real > 0, x.real.astype(object), np.ma.array(x)]
    yield from (noise((3, 10), dtype) for dtype in ["i1", "i4", "i8", "e", ">f4", ">f8", ">c8", ">c16"])
    yield np.frombuffer(b"." + x.tobytes(), complex, offset=1)
    yield np.frombuffer(x.tobytes(), complex)
    yield from [record["x"], np.broadcast_to(x[0], (4, 10)), np.broadcast_to(x[0, 0], (10,))]
    yield from [np.empty((0, 10)), np.empty((3, 0, 4), "F"), np.asfortranarray(x)]


@pytest.mark.parametrize("x", list(odd_inputs()))
@pytest.mark.parametrize("overwrite", [False, True])
def test_odd_inputs(x, overwrite):
    for name in ["irfft", "fft"] if np.iscomplexobj(x) else ["rfft", "irfft", "fft"]:
        expected = getattr(scipy.fft, name)(np.array(x))
        assert_close(getattr(fft, name)(x, overwrite_x=overwrite and name == "fft"), expected)


def test_overwriting_saves_the_result_an_array():
    x = noise(100)
    expected = scipy.fft.fft(x)
    assert fft.fft(x, overwrite_x=True) is x
    assert_close(x, expected)


def test_an_empty_axis_can_be_padded_and_no_axes_change_nothing():
    assert_close(fft.fft([], 4), np.zeros(4, complex))
    assert np.array_equal(fft.fftn(np.arange(3), axes=[]), np.arange(3))


@pytest.mark.parametrize(
    ("name", "x", "keywords"),
    [
        ("fft", [], {}),
        ("fft", 3.0, {}),
        ("fft", ["a"], {}),
        ("fft", [1, 2], {"n": 0}),
        ("fft", [1, 2], {"n": 2.0}),
        ("fft", [1, 2], {"axis": 1}),
        ("fft", [1, 2], {"norm": "other"}),
        ("fft", [1, 2], {"workers": 0}),
        ("fft", [1, 2], {"workers": -10000}),
        ("fft", [1, 2], {"plan": object()}),
        ("fft", [1, 2], {"n": 2**50}),
        ("rfft", [1j, 2], {}),
        ("irfft", [1j], {}),
        ("fft2", [1, 2], {}),
        ("fftn", [[1, 2]], {"axes": (0, -2)}),
        ("fftn", [[1, 2]], {"s": (1, 2, 3)}),
        ("fftn", [[1, 2]], {"s": (1, 2), "axes": 0}),
        ("fftn", [[1, 2]], {"s": (1.5, 2)}),
        ("rfftn", [[1, 2]], {"axes": ()}),
    ],
)
def test_errors_are_scipys(name, x, keywords):
    with pytest.raises(Exception) as expected:
        getattr(scipy.fft, name)(x, **keywords)
    with pytest.raises(expected.type):
        getattr(fft, name)(x, **keywords)


def test_what_is_lacking_is_left_to_scipy():
    x = noise(8, np.longdouble)
    with pytest.raises(TypeError, match="long double"):
        fft.fft(x)
    for transform, values in [(scipy.fft.fft, x), (scipy.fft.dct, np.ones(8))]:
        expected = transform(values)
        with scipy.fft.set_backend(fft):
            assert np.array_equal(transform(values), expected)
        with scipy.fft.set_backend(fft, only=True), pytest.raises(NotImplementedError):
            transform(values)


def test_it_serves_scipy_signal():
    x, y = noise(300, float), noise(41, float)
    before = fft.cache_info()
    with scipy.fft.set_backend(fft, only=True):
        assert_close(scipy.signal.fftconvolve(x, y), np.convolve(x, y))
    assert fft.cache_info().hits + fft.cache_info().misses == before.hits + before.misses + 3


def test_helpers():
    x = noise((5, 4))
    assert np.array_equal(fft.fftshift(x), np.roll(x, (2, 2), (0, 1)))
    assert np.array_equal(fft.ifftshift(x, 0), np.roll(x, -2, 0))
    assert list(fft.fftfreq(4, 0.25)) == [0, 1, -2, -1]
    assert list(fft.rfftfreq(4, 0.25)) == [0, 1, 2]
    assert fft.next_fast_len(97, real=True) == 100


def test_workers_follow_both_modules():
    assert fft.get_workers() == 1
    with scipy.fft.set_workers(3):
        assert fft.get_workers() == 3
        with fft.set_workers(2):
            assert fft.get_workers() == 2
    x = noise((64, 4096))
    assert_like_scipy(fft.fft(x, workers=-1), "fft", x)


def test_the_cache_counts_and_keeps_its_limits():
    fft.cache_clear()
    start = fft.cache_info()
    assert (start.plans, start.bytes) == (0, 0)
    for n in [100, 100, 101]:
        fft.fft(noise(n))
    now = fft.cache_info()
    assert (now.plans, now.hits - start.hits, now.misses - start.misses) == (2, 1, 2)
    assert now.bytes > 0
    try:
        fft.set_cache_limits(plans=1)
        assert fft.cache_info().plans == 1
        with fft.options(memory=2**24 + 1):
            fft.fft(noise(100)), fft.fft(noise(101))
        assert fft.cache_info().plans == 2
    finally:
        fft.set_cache_limits(plans=256)
    with pytest.raises(ValueError, match="limits"):
        fft.set_cache_limits(bytes=-1)


def test_a_budget_that_is_too_small_spoils_nothing():
    x = noise(100003)
    with fft.options(memory=1000), pytest.raises(MemoryError):
        fft.fft(x)
    assert_like_scipy(fft.fft(x), "fft", x)


def test_a_budget_is_in_bytes():
    with pytest.raises(TypeError, match="memory must be a number of bytes"), fft.options(memory="8G"):
        pass


@pytest.mark.parametrize("keywords", [{"engine": "fast"}, {"memory": 0}])
def test_bad_options(keywords):
    with pytest.raises(ValueError, match=next(iter(keywords))):
        fft.options(**keywords)


def test_steps_say_that_they_are_for_the_gpu():
    with pytest.raises(ValueError, match="GPU arrays only"):
        fft.fft(noise(8), load="re = 0;")


@pytest.mark.parametrize("name", ["a b", "x; int y", "é", "float", "asz_count", "__x", "1a"])
def test_names_of_arguments_are_checked(name):
    with pytest.raises(ValueError, match=re.escape(name)):
        fft.Step("", **{name: 1})
