"""Host arrays through the GPU, and CuPy's streams, pool and graphs."""

import gc

import numpy as np
import pytest
import scipy.fft
from support import SIMULATED, assert_close, assert_like_scipy, noise, run_python

from anysize import fft, image, spec

SPIN = """extern "C" __global__ void spin() {
    for (long long start = clock64(); clock64() - start < 200000000;) {}
}"""


def test_a_host_array_goes_through_the_gpu_in_pieces(gpu):
    x = noise((600, 100), "F")
    with fft.options(engine="gpu", memory=x.nbytes // 2):
        assert_like_scipy(fft.fft(x), "fft", x)
    with fft.options(engine="gpu", gpu=99), pytest.raises(RuntimeError, match="99"):
        fft.fft(x)


def test_engines_are_forced(cupy):
    x = noise((3, 10), "F")
    with fft.options(engine="gpu"):
        assert_like_scipy(fft.fft(cupy.asarray(x)).get(), "fft", x)
    with fft.options(engine="cpu"), pytest.raises(ValueError, match="CPU"):
        fft.fft(cupy.asarray(x))


def test_cufft_is_forced(cupy):
    x = noise((3, 10), "F")
    try:
        with fft.options(engine="cufft"):
            result = fft.fft(cupy.asarray(x))
    except RuntimeError as error:
        pytest.skip(f"cuFFT cannot be had: {error}")
    assert_like_scipy(result.get(), "fft", x)


def test_a_full_pool_leaves_the_scratch_to_the_library(cupy, monkeypatch):
    x, allocate, refused = noise(20011, "F"), cupy.ndarray.__init__, []
    given = cupy.asarray(x)

    def refuse_bytes(self, shape, dtype=float, *more, **keywords):
        if dtype is np.uint8:
            refused.append(shape)
            raise MemoryError
        allocate(self, shape, dtype, *more, **keywords)

    monkeypatch.setattr(cupy.ndarray, "__init__", refuse_bytes)
    with fft.options(engine="gpu"):
        assert_like_scipy(fft.fft(given).get(), "fft", x)
    assert refused


def test_a_mistake_in_a_step_is_quoted(cupy):
    with pytest.raises(ValueError, match="im = missing"):
        fft.fft(cupy.asarray(noise(10)), load="re = 1;\nim = missing;")


def test_a_bad_access_in_a_step_is_caught_by_name(cupy):
    printed = run_python(
        """
        import cupy
        from anysize import fft
        x, order = cupy.ones(10, "F"), cupy.arange(10)
        text = "re = args.window[args.order[index]]; /* ] */"
        try:
            fft.fft(x, load=fft.Step(text, window=cupy.ones(9), order=order))
        except RuntimeError as error:
            print(error)
        assert fft.fft(x, load=fft.Step(text, window=cupy.ones(10), order=order)).get()[0] == 10
        """,
        ANYSIZE_CHECK="1",
    )
    assert "index 9 is outside args_window" in printed


@pytest.mark.skipif(not SIMULATED, reason="only the simulated GPU puts work off until it is waited for")
def test_work_is_only_queued_on_the_current_stream_with_scratch_from_the_pool(cupy):
    x = noise(20011, "F")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        given = cupy.asarray(x)
        cupy.allocations.clear()
        with fft.options(engine="gpu"):
            result = fft.fft(given)
    assert len(cupy.allocations) == 2
    assert np.isnan(result.get()).all()
    stream.synchronize()
    assert_like_scipy(result.get(), "fft", x)


def test_a_slow_producer_on_the_current_stream(real_gpu, cupy):
    x, spin = noise(20011, "F"), cupy.RawKernel(SPIN, "spin")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        source = cupy.asarray(x)
        for _ in range(2):  # the first round compiles, and fills the pool
            given = result = None
            given = cupy.zeros_like(source)
            spin((1,), (1,), ())
            given += source
            result = fft.fft(given)
            busy = not stream.done
            stream.synchronize()
        assert busy
        assert_like_scipy(result.get(), "fft", x)


def test_a_graph_outlasts_the_cache_and_spares_later_arrays(real_gpu, cupy):
    x = noise(20011, "F")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        given = cupy.zeros(20011, "F")
        fft.fft(given)
        stream.begin_capture()
        result = fft.fft(given)
        graph = stream.end_capture()
        fft.cache_clear()
        gc.collect()
        later = [cupy.ones(20011, "F") for _ in range(8)]
        given.set(x)
        graph.launch(stream)
        stream.synchronize()
        assert_close(result.get(), scipy.fft.fft(x))
        assert all((array.get() == 1).all() for array in later)


def test_a_plan_takes_the_gpu_after_a_small_job(gpu):
    spec.reduce([1j] * 8, spec.Product(4))
    assert image.Plan([[1, 2, 3]], [1e8], 8, 8, 0.01).summary.device == "gpu"
