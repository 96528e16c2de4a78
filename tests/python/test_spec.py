"""anysize.spec, against spectra worked out in float64."""

import os
import threading
import warnings

import guppi
import numpy as np
import pytest
import sigproc
from support import noise

import anysize
from anysize import spec
from anysize.spec import Product

MODES = {"power": 1, "cross": 4, "stokes": -4}


def assert_spectra(values, expected):
    assert (values.shape, values.dtype) == (expected.shape, np.float32)
    assert np.abs(values - expected).max() < 1e-5 * np.abs(expected).max()


def reduce(*arguments, **keywords):
    return spec.reduce(*arguments, **{"device": "cpu"} | keywords)


@pytest.fixture
def sky(tmp_path):
    recording = guppi.Recording(channels=5, channel_width=-2.5)
    guppi.save(tmp_path / "sky", recording.join())
    return tmp_path / "sky", recording


def test_a_recording_is_described(sky):
    with spec.Recording(sky[0]) as recording:
        assert (recording.antennas, recording.channels, recording.polarisations, recording.bits) == (
            1,
            5,
            2,
            8,
        )
        assert (recording.files, recording.blocks, recording.lost_blocks, recording.samples) == (
            1,
            4,
            0,
            1024,
        )
        assert (recording.frequency, recording.bandwidth, recording.start_mjd) == (1400, -12.5, 60000.25)
        assert (recording.source, recording.telescope, recording.stem) == (
            "J0437-4715",
            "Parkes",
            str(sky[0]),
        )
    with pytest.raises(ValueError, match="closed"):
        reduce(recording, Product(8))


def check_products(sky, **keywords):
    products = [Product(37, 3, "stokes"), Product(8, 100), Product(250, 1, "cross")]
    for product, spectra in zip(
        products, reduce(sky[0], products, channels=slice(1, 4), **keywords), strict=True
    ):
        voltages = sky[1].voltages()[0, 1:4]
        expected = sigproc.spectra(voltages, product.length, product.summed, MODES[product.mode], True)
        assert_spectra(spectra.values, expected)
        centres = spectra.frequencies[product.length // 2 :: product.length]
        assert centres == pytest.approx([1402.5, 1400, 1397.5], abs=1e-9)
        assert spectra.times == pytest.approx(
            np.arange(len(expected)) * product.length * product.summed / 2.5e6
        )


def test_several_products(sky):
    check_products(sky)


def test_several_products_on_the_gpu(sky, gpu):
    check_products(sky, device="gpu:0")


def test_a_budget_that_takes_few_channels_at_a_time(tmp_path):
    recording = guppi.Recording(channels=32, samples=4096)
    guppi.save(tmp_path / "sky", recording.join())
    spectra = reduce(tmp_path / "sky", Product(4096, 2, "cross"), memory=2**21, threads=1)
    assert_spectra(spectra.values, sigproc.spectra(recording.voltages()[0], 4096, 2, 4))


def test_a_time_range(sky):
    spectra = reduce(spec.Recording(sky[0], start=256 / 2.5e6, duration=512 / 2.5e6), Product(16, 4))
    assert_spectra(spectra.values, sigproc.spectra(sky[1].voltages()[0, :, 256:768], 16, 4))


def test_antennas_and_their_sum(tmp_path):
    recording = guppi.Recording(antennas=3)
    guppi.save(tmp_path / "sky", recording.join())
    expected = np.array([sigproc.spectra(voltages, 10, 7) for voltages in recording.voltages()])
    each = reduce(tmp_path / "sky", Product(10, 7))
    assert_spectra(np.array([each.by_antenna[i] for i in range(3)]), expected)
    with pytest.raises(ValueError, match="3 antennas"):
        _ = each.values
    both = reduce(tmp_path / "sky", Product(10, 7), weights=[1, 0, 2], split=True, antennas=-2)
    assert_spectra(both.values, expected[0] + 2 * expected[2])
    assert list(both.by_antenna) == [1]
    assert_spectra(both.by_antenna[1], expected[1])


def test_a_polyphase_filterbank_and_complex_channels():
    x, length, taps = noise(400), 10, 4
    h = np.hamming(length * taps) * np.sinc((np.arange(length * taps) - (length * taps - 1) / 2) / length)
    h = np.round(h * 32767) / 32767
    frames = (
        np.lib.stride_tricks.sliding_window_view(x, length * taps)[::length] * h * np.sqrt(length / (h @ h))
    )
    expected = np.fft.fftshift(np.fft.fft(frames.reshape(-1, taps, length).sum(1)), 1)
    spectra = reduce(x, Product(length, 1, "voltages", taps, "hamming"))
    assert_spectra(spectra.values, np.stack([expected.real, expected.imag], 1))


@pytest.mark.parametrize("shape", [(200,), (3, 200), (3, 200, 2), (1, 3, 200, 1)])
def test_complex_arrays(shape):
    x = noise(shape[::-1]).T
    lines = x.reshape(-1 if len(shape) == 1 else 3, 200, 2 if shape[-1] == 2 else 1)
    assert_spectra(reduce(x, Product(9, 5)).values, sigproc.spectra(lines, 9, 5))


@pytest.mark.parametrize(("dtype", "scale"), [("i1", 127), (">i2", 32767), ("e", 1), ("d", 1)])
def test_arrays_of_parts_with_their_band(dtype, scale):
    parts = noise((4, 100, 2, 2), dtype)
    spectra = reduce(spec.Voltages(parts, frequency=100, bandwidth=-8), Product(10, 2, "stokes"))
    assert_spectra(spectra.values, sigproc.spectra(parts.astype(float) @ [1, 1j] / scale, 10, 2, -4, True))
    assert spectra.frequencies[5::10] == pytest.approx([103, 101, 99, 97])
    assert spectra.header.row_time == pytest.approx(10e-6)


def test_blocks_from_an_iterator():
    x = noise((2, 100 * 2**13, 1), "F")
    blocks = [None if i in (0, 3) else block for i, block in enumerate(np.split(x.copy(), 100, 1))]
    x[:, : 2**13] = x[:, 3 * 2**13 : 4 * 2**13] = 0
    heard = []
    spectra = reduce(
        iter(blocks), Product(33, 7), memory=2**22, progress=lambda *counts: heard.append(counts)
    )
    assert heard[-1] == (x.nbytes, None)
    assert_spectra(spectra.values, sigproc.spectra(x.astype(complex), 33, 7))
    with pytest.raises(ValueError, match="block 1 differs"):
        reduce(iter([noise(10), noise(9)]), Product(2))
    with pytest.raises(ValueError, match=r"20 samples.*needs 32"):
        reduce(iter([noise(10), noise(10)]), [Product(2), Product(32)])


def test_a_pipe(sky, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[sky[1].join()], daemon=True).start()
    recording = spec.Recording(tmp_path / "pipe")
    spectra = reduce(recording, Product(12, 5))
    assert recording.samples is None
    assert_spectra(spectra.values, sigproc.spectra(sky[1].voltages()[0], 12, 5))


def test_files_are_written_and_read_back(sky):
    product = Product(16, 4, "stokes")
    (path,) = spec.write_files(sky[0], product, first_index=7, device="cpu")
    assert path.name == "sky.rawspec.0007.fil"
    header, values = sigproc.read(path)
    assert_spectra(values, sigproc.spectra(sky[1].voltages()[0], 16, 4, -4, True))
    part = spec.read(path, rows=slice(2, 5), channels=range(10, 30))
    assert np.array_equal(part.values, values[2:5, :, 10:30])
    assert part.frequencies == pytest.approx(sigproc.frequencies(header)[10:30], abs=1e-9)
    assert part.header.start_mjd == pytest.approx(header["tstart"] + 2 * header["tsamp"] / 86400, abs=1e-11)
    assert (part.header.source, part.header.telescope) == ("J0437-4715", 4)


def test_hdf5_files(sky):
    try:
        (path,) = spec.write_files(sky[0], Product(16, 4), sky[0].parent, hdf5=True, device="cpu")
    except ValueError as error:
        if "libhdf5" not in str(error):
            raise
        pytest.skip("this build has no HDF5")
    assert_spectra(spec.read(path).values, sigproc.spectra(sky[1].voltages()[0], 16, 4))


def test_a_simulated_tone_is_found(tmp_path):
    files = spec.simulate(
        tmp_path / "sky", tones=[spec.Tone(1421.5)], block_samples=4096, blocks=2, channels=2
    )
    assert files == [tmp_path / "sky.0000.raw"]
    spectra = reduce(files[0], Product(1000, 8))
    assert spectra.frequencies[spectra.values.argmax()] == pytest.approx(1421.5, abs=0.003)


def test_progress_reaches_the_total_and_can_end_the_job(sky):
    heard = []
    reduce(sky[0], Product(16), progress=lambda *counts: heard.append(counts))
    assert heard[-1] == (5 * 1024 * 4, 5 * 1024 * 4)
    with pytest.raises(ZeroDivisionError):
        reduce(sky[0], Product(16), progress=lambda *_: 1 / 0)
    check_products(sky)


def test_warnings_name_the_callers_line(tmp_path):
    guppi.save(tmp_path / "cut", guppi.Recording().join()[:-10])
    with pytest.warns(anysize.InputWarning, match="cut.0000.raw") as caught:
        reduce(tmp_path / "cut", Product(8))
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"), pytest.raises(anysize.InputWarning):
        spec.Recording(tmp_path / "cut")


@pytest.mark.parametrize(
    ("product", "keywords", "words"),
    [
        (Product(2048), {}, "1024 samples"),
        (Product(2**29), {}, "length"),
        (Product(8, taps=65), {}, "taps"),
        ([], {}, "no product"),
        (Product(8), {"channels": range(3, 9)}, "channels"),
        (Product(8), {"channels": slice(2, 2)}, "channels"),
        (Product(8), {"weights": [1, 2]}, "2 weights"),
        (Product(8), {"device": "tpu"}, "device"),
        (Product(8), {"threads": 0}, "threads"),
    ],
)
def test_bad_requests(sky, product, keywords, words):
    with pytest.raises(ValueError, match=words):
        reduce(sky[0], product, **keywords)


def test_failures_are_ordinary_exceptions(sky, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        reduce(tmp_path / "absent", Product(8))
    with pytest.raises(FileNotFoundError, match="absent"):
        spec.write_files(sky[0], Product(8), tmp_path / "absent", device="cpu")
    with pytest.raises(MemoryError):
        reduce(sky[0], Product(1000), memory=1000)
    with pytest.raises(RuntimeError):
        reduce(sky[0], Product(8), device="gpu:99")
    with pytest.raises(ValueError, match="shape"):
        reduce(np.zeros((4, 100)), Product(8))
    guppi.save(tmp_path / "text", b"no recording\n" * 100)
    with pytest.raises(ValueError, match="text"):
        reduce(tmp_path / "text", Product(8))


def test_odd_arguments_are_not_taken_for_others():
    x, product = np.ones((2, 1, 8, 1), "F"), spec.Product(4)
    with pytest.raises(TypeError, match="real"):
        spec.reduce(x, product, weights=np.array([1, 1j]), device="cpu")
    with pytest.raises(ValueError, match="sample_time"):
        spec.reduce(spec.Voltages(x, sample_time=-1), product, device="cpu")
    with pytest.raises(TypeError, match="one name"):
        spec.reduce(["a.0000.raw", "a.0001.raw"], product)
    assert len(spec.reduce(x, product, memory=1e9, device="cpu").by_antenna) == 2
