"""Threads, Ctrl-C, forks and exits."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import guppi
import numpy as np
import pytest
import sky
from support import assert_like_scipy, noise, run_python

from anysize import fft, image, spec


def test_host_arrays_start_neither_cuda_nor_a_framework():
    run_python("""
        import sys, anysize
        anysize.fft.set_cache_limits(plans=100)
        anysize.fft.irfft(anysize.fft.rfft([1, 2, 3, 4]), workers=2)
        anysize.spec.reduce([1j] * 8, anysize.spec.Product(4))
        anysize.soup.census(10, "test")
        anysize.image.ms2dirty([[1, 2, 3]], [1e8], [[1j]], None, 8, 8, 0.01, 0.01, 0, 0, 1e-4)
        anysize.fft.cache_info()
        anysize.fft.cache_clear()
        assert not {"scipy", "cupy", "torch", "jax"} & set(sys.modules)
        assert "libcuda" not in open("/proc/self/maps").read()
    """)


def test_threads_share_a_cache_that_is_being_cleared():
    def work(seed):
        for n in [1009, 64, 4100] * 10:
            x = noise((4, n), seed=seed)
            assert_like_scipy(fft.fft(x, workers=2), "fft", x)
            if seed == 0:
                fft.cache_clear()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))


@pytest.fixture
def ctrl_c():
    """Another thread sends it, which that can do only while the GIL is free."""
    timer = threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT])
    yield timer
    timer.cancel()


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_ends_a_transform_midway_and_spares_other_threads(ctrl_c, workers):
    x, small = np.zeros((16000, 16411), np.complex64), noise((50, 1009))
    x[::100, 0] = 1
    stop = threading.Event()

    def other():
        while not stop.wait(0.001):
            assert_like_scipy(fft.fft(small, workers=workers), "fft", small)

    with ThreadPoolExecutor(1) as threads:
        others = threads.submit(other)
        try:
            with pytest.raises(KeyboardInterrupt):
                ctrl_c.start()
                fft.fft(x, workers=workers, overwrite_x=True)
        finally:
            stop.set()
        others.result()
    assert not x[::100, 1].all()
    assert_like_scipy(fft.fft(small, workers=workers), "fft", small)


def test_ctrl_c_ends_a_reduction_and_leaves_no_file(ctrl_c, tmp_path):
    guppi.save_long(tmp_path / "long")
    recording = spec.Recording(tmp_path / "long", direct=False)
    with pytest.raises(KeyboardInterrupt):
        ctrl_c.start()
        spec.write_files(recording, spec.Product(1021, 2**16), device="cpu")
    assert [path.name for path in tmp_path.iterdir()] == ["long.0000.raw"]
    assert spec.reduce([1j] * 4, spec.Product(4), device="cpu").values.ravel().tolist() == [0, 0, 16, 0]


def test_ctrl_c_ends_the_wait_for_a_pipes_writer(ctrl_c, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(KeyboardInterrupt):
        ctrl_c.start()
        spec.Recording(tmp_path / "pipe")


def test_ctrl_c_ends_the_wait_for_a_followed_file(ctrl_c, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        ctrl_c.start()
        spec.Recording(tmp_path / "late", follow=1e6)
    with pytest.raises(TypeError, match="follow must be a number"):
        spec.Recording(tmp_path / "late", follow=True)


def test_ctrl_c_ends_a_prediction_midway_and_the_plan_goes_on(ctrl_c):
    uvw, frequencies = sky.UVW[np.arange(4000) % sky.ROWS], np.linspace(1e8, 1.01e8, 1000)
    options = {"dtype": "D", "accuracy": 1e-11, "device": "cpu", "threads": 1}
    plan = image.Plan(uvw, frequencies, *sky.FIELD, **options)
    pixels, vis = np.ones((sky.HEIGHT, sky.WIDTH)), np.zeros((4000, 1000), "D")
    with pytest.raises(KeyboardInterrupt):
        ctrl_c.start()
        plan.predict(pixels, out=vis)
    assert not vis.all()
    plan.image_to_grid(pixels)


def threaded_fft(x):
    return fft.fft(x, workers=2)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(method):
    x = noise((64, 4096))
    threaded_fft(x)
    arguments = sky.ducc_arguments("F") | {"nthreads": 2}
    dirty = image.vis2dirty(**arguments)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert_like_scipy(pool.apply_async(threaded_fft, [x]).get(120), "fft", x)
        sky.assert_within(pool.apply_async(image.vis2dirty, [], arguments).get(120), dirty, 1e-5)


def test_a_forked_child_uses_its_parents_plan_unless_that_was_busy():
    printed = run_python("""
        import os, signal, numpy, anysize
        plan = anysize.image.Plan([[1, 2, 3]], [1e8], 8, 8, 0.01, device="cpu", threads=2)
        def use_in_child():
            if os.fork() == 0:
                signal.alarm(60)
                try:
                    print(round(plan.dirty()[4, 4]), flush=True)
                except RuntimeError as error:
                    print(error, flush=True)
                os._exit(0)
            assert os.wait()[1] == 0
        class Forking:
            def __array__(self, *_, **__):
                use_in_child()
                return numpy.ones((1, 1), "F")
        plan.dirty(Forking())
        use_in_child()
    """)
    assert printed.splitlines() == ["the plan was in the middle of a call when this process was forked", "1"]


def test_forks_while_other_threads_plan():
    run_python("""
        import itertools, os, signal, threading, numpy, anysize
        def plan():
            for n in itertools.cycle(range(2, 2000)):
                anysize.fft.fft(numpy.ones(n, complex), workers=2)
                anysize.fft.cache_clear()
        threading.Thread(target=plan, daemon=True).start()
        for _ in range(40):
            if os.fork() == 0:
                signal.alarm(60)
                os._exit(int(abs(anysize.fft.fft([1, 1], workers=2)[0] - 2) > 1e-9))
            assert os.wait()[1] == 0
    """)


def test_forks_while_another_thread_saves_a_haul(tmp_path):
    code = """
        import os, signal, threading, anysize
        haul, saving, forked = anysize.soup.census(1, "a", device="cpu"), threading.Event(), threading.Event()
        class Slow:
            def __fspath__(self):
                saving.set()
                forked.wait()
                return "parent"
        threading.Thread(target=haul.save, args=[Slow()]).start()
        saving.wait()
        if os.fork() == 0:
            signal.alarm(60)
            haul.save("child")
            os._exit(0)
        forked.set()
        assert os.wait()[1] == 0
    """
    run_python(code, folder=tmp_path)
    assert (tmp_path / "child").read_text() == (tmp_path / "parent").read_text()


def test_a_child_forked_after_the_gpu_has_the_cpu_and_a_clear_error(gpu):
    printed = run_python("""
        import os, numpy, anysize
        x = numpy.ones(64, "F")
        with anysize.fft.options(engine="gpu"):
            anysize.fft.fft(x)
        anysize.spec.reduce(x, anysize.spec.Product(1))
        if os.fork() == 0:
            assert anysize.fft.fft(x)[0] == 64
            assert anysize.spec.reduce(x, anysize.spec.Product(1, 64)).values.item() == 64
            for memory in [None, 2**30]:
                try:
                    with anysize.fft.options(engine="gpu", memory=memory):
                        anysize.fft.fft(x)
                except RuntimeError as error:
                    print(error)
            anysize.fft.cache_clear()
            raise SystemExit
        assert os.wait()[1] == 0
        with anysize.fft.options(engine="gpu"):
            assert anysize.fft.fft(x)[0] == 64
    """)
    assert printed.count("forked") == 2


def test_exit_with_plans_cached_and_daemons_at_work():
    run_python("""
        import itertools, threading, time, numpy, anysize
        x = numpy.ones((64, 4099), "F")
        def transform():
            while True:
                anysize.fft.fft(x, workers=2)
        def reduce():
            anysize.spec.reduce(itertools.repeat(x), anysize.spec.Product(8, 4096), device="cpu")
        plan = anysize.image.Plan([[1, 2, 3]], [1e8], 64, 64, 0.01, device="cpu")
        def grid():
            while True:
                plan.dirty()
        for work in transform, reduce, grid:
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.2)
    """)
