"""Complex fine channels as GUPPI RAW, read here without the library and held against NumPy's transform."""

import resource
from pathlib import Path

import numpy as np
import sigproc
from command import FIRST_OUTPUT, FROM_PIPE, LONG_PIPE, CommandTest
from guppi import CARD, Recording, card, save

OUTPUT = "scan.rawspec.0000.0000.raw"
TYPES = {8: "i1", 16: "<i2", 32: "<f4"}


def read_header(file):
    """Returns each card's text after its key, or nothing at the end of the file."""
    header = {}
    while (text := file.read(CARD)) and text.rstrip() != b"END":
        key = text[:8].decode().rstrip()
        assert key not in header, key
        header[key] = text[10:].strip()
    return header


def read(path=OUTPUT):
    """Returns each block's header, and the samples as [antenna, channel, time, polarisation]."""
    headers, blocks = [], []
    with Path(path).open("rb") as file:
        while header := read_header(file):
            antennas, channels = int(header["NANTS"]), int(header["OBSNCHAN"])
            shape = (antennas, channels // antennas, -1, min(2, int(header["NPOL"])), 2)
            parts = np.frombuffer(file.read(int(header["BLOCSIZE"])), TYPES[int(header["NBITS"])])
            headers.append(header)
            blocks.append(parts.reshape(shape) @ np.array([1, 1j]))
    return headers, np.concatenate(blocks, axis=2)


def fine_channels(voltages, length):
    antennas, channels, time, polarisations = voltages.shape
    frames = voltages[:, :, : time - time % length].reshape(antennas, channels, -1, length, polarisations)
    bins = np.fft.fftshift(np.fft.fft(frames, axis=3), axes=3)
    return bins.swapaxes(2, 3).reshape(antennas, channels * length, -1, polarisations)


def noise(rms, **shape):
    recording = Recording(**shape)
    recording.codes = np.random.default_rng(1).normal(0, rms, recording.codes.shape).round().astype(int)
    return recording


def largest_part(values):
    return max(abs(values.real).max(), abs(values.imag).max())


class Samples(CommandTest):
    def assert_floats(self, expected, path=OUTPUT):
        found = read(path)[1]
        self.assertEqual(found.shape, expected.shape)
        np.testing.assert_allclose(found, expected, atol=1e-5 * abs(expected).mean())

    def test_floats(self):
        for length, more, shape in [
            (64, "", {}),
            (1, "", {"channels": 1, "polarisations": 1}),
            (15, "", {"antennas": 3, "channel_width": -2.5}),
            (16, "--memory 400K", {"antennas": 2, "channels": 5, "samples": 5000}),
            (1024, "--memory 400K", {"antennas": 2, "channels": 21, "samples": 1024}),
            (64, "--threads 4", {"antennas": 2, "channels": 16, "samples": 4096}),
        ]:
            with self.case(f"{length} {more} {shape}"):
                recording = Recording(**shape)
                save("scan", recording.join())
                self.assertEqual(self.succeeds(f"-f {length} --complex 32 --gain 2 {more} scan"), [OUTPUT])
                self.assert_floats(2 * fine_channels(recording.voltages(), length))

    def test_selection(self):
        recording = Recording(antennas=3, keys={"ANTNMS00": "a,b,c"})
        save("scan", recording.join())
        (name,) = self.succeeds("-f 8 --complex 32 -a 2 -s 1 -n 2 scan")
        self.assertEqual(name, "scan-ant002.rawspec.0000.0000.raw")
        self.assert_floats(fine_channels(recording.voltages()[2:, 1:], 8), name)
        self.assertNotIn("ANTNMS00", read(name)[0][0])

    def test_last_block_is_padded_if_no_size_divides_the_spectra(self):
        prime = 10007
        recording = Recording(channels=8, samples=prime * 16, blocks=1, polarisations=1)
        save("scan", recording.join())
        self.succeeds("-f 16 --complex 32 scan", warning=[OUTPUT, "zeros", f"{prime} spectra"])
        found, expected = read()[1], fine_channels(recording.voltages(), 16)
        np.testing.assert_allclose(found[:, :, :prime], expected, atol=1e-4)
        self.assertIn(found.shape[2] - prime, range(1, 4))
        self.assertFalse(found[:, :, prime:].any())

    def test_pipe(self):
        recording = Recording(**LONG_PIPE, keys={"OBSERVER": "Bell"})
        Path("input").write_bytes(recording.join())
        self.succeeds(f"-f 16 --complex 32 {FROM_PIPE}", stdin=self.pipe_of("input"))
        self.assert_floats(fine_channels(recording.voltages(), 16))
        self.assertEqual(read()[0][-1]["OBSERVER"], b"'Bell    '")
        self.succeeds(
            f"-f 24 --complex 32 {FROM_PIPE}", warning=["zeros", "5461 spectra"], stdin=self.pipe_of("input")
        )
        found, padding = np.split(read()[1], [5461], axis=2)
        np.testing.assert_allclose(found, fine_channels(recording.voltages(), 24), atol=1e-4)
        self.assertFalse(padding.any())

    def test_integers_keep_the_noise_within_their_range(self):
        for recording, gain, share in [
            (noise(12), "", 12 / 127),
            (noise(3000, bits=16), "", 3000 / 32767),
            (noise(1.5, bits=4), "", 1.5 / 16),
            (Recording(bits=2), "", 2.46 / 16),
            (Recording(bits=32, floating=True), "--gain 0.004", 30 * 0.004),
        ]:
            for bits in [8, 16]:
                with self.case(f"{recording.bits} bits to {bits}"):
                    save("scan", recording.join())
                    self.succeeds(f"-f 64 --complex {bits} {gain} scan")
                    headers, found = read()
                    expected = float(headers[0]["VOLTSCAL"]) * fine_channels(recording.voltages(), 64)
                    self.assertLess(largest_part(found - expected), 0.51)
                    self.assertAlmostEqual(found.real.std() / (2 ** (bits - 1) - 1), share, delta=share / 20)

    def test_clipped_values_saturate_and_are_counted(self):
        recording = Recording()
        save("scan", recording.join())
        spectra = fine_channels(recording.voltages(), 4) * 127 / 2 * 1.01
        parts = np.stack([spectra.real, spectra.imag])
        self.succeeds(
            "-f 4 --complex 8 --gain 1.01 scan",
            warning=[f" {(abs(parts) > 127.5).sum()} of ", "--gain below"],
        )
        clipped = parts.clip(-127, 127)
        self.assertLess(largest_part(read()[1] - clipped[0] - 1j * clipped[1]), 0.51)

    def test_values_that_vanish_get_a_warning(self):
        save("scan", noise(50, bits=16).join())
        self.succeeds("-f 16 --complex 8 scan", warning=["rounded to zero", "--gain above"])


class Headers(CommandTest):
    def test_reducing_the_output_gives_the_filterbank(self):
        for length, more, shape in [
            (64, "", {}),
            (64, "--taps 4 -s 1", {"channel_width": -2.5, "keys": {"STT_OFFS": 0.25, "PKTIDX": 1600}}),
            (7, "-n 2 --memory 200K", {"keys": {"STT_SMJD": 86399, "STT_OFFS": 1.5, "DIRECTIO": 1}}),
        ]:
            with self.case(f"{length} {more} {shape}"):
                save("scan", Recording(**shape).join())
                self.succeeds(f"-f {length} -t 1 -p 4 {more} scan")
                self.succeeds(f"-f {length} --complex 32 {more} scan")
                (name,) = self.succeeds(f"-f 1 -t 1 -p 4 {OUTPUT}")
                expected, values = sigproc.read(FIRST_OUTPUT)
                self.assert_values(name, values)
                found = sigproc.read(name)[0] | {"rawdatafile": expected["rawdatafile"]}
                for key, value in expected.items():
                    delta = 2e-11 if key == "tstart" else abs(value) * 1e-14 if type(value) is float else 0
                    self.assertAlmostEqual(found[key], value, delta=delta, msg=key)

    def test_every_way_of_counting_time_agrees(self):
        keys = {"STT_OFFS": 0.25, "SYNCTIME": 1, "PKTSIZE": 1, "PKTSTOP": 64}
        save("scan", Recording(samples=4096, keys=keys).join())
        self.succeeds("-f 16 --complex 32 --memory 1M scan")
        headers, found = read()
        self.assertGreater(len(headers), 1)
        self.assertNotIn("PKTSTOP", headers[0])
        samples = found.shape[2] // len(headers)
        for block, header in enumerate(headers):
            value = {key: float(text) for key, text in header.items() if not text.startswith(b"'")}
            self.assertEqual(value["PKTSIZE"] * value["PIPERBLK"], value["BLOCSIZE"])
            self.assertEqual(value["SYNCTIME"], (value["STT_IMJD"] - 40587) * 86400 + value["STT_SMJD"])
            packet, packet_time = value["PKTIDX"], samples * value["TBIN"] / value["PIPERBLK"]
            start = value["STT_SMJD"] + value["STT_OFFS"]
            for second in [
                value["STT_SMJD"] + packet * packet_time,
                start + (packet - value["PKTSTART"]) * packet_time,
                start + packet * samples // value["PIPERBLK"] * value["TBIN"],
            ]:
                self.assertAlmostEqual(second, 21600.25 + block * samples * 16 * 0.4e-6, delta=1e-6)

    def test_other_cards_are_carried_over_as_they_are(self):
        texts = {"SRC_NAME": "'Barnard''s / %s ★'".encode(), "OBSERVER": b"'M\xfcller'", "ANTNMS00": "m0,m1"}
        save("scan", Recording(antennas=2, keys=texts).join())
        self.succeeds("-f 16 --complex 32 scan")
        for key, value in (texts | {"RA_STR": "04:37:15.8961"}).items():
            self.assertIn(card(key, value), Path(OUTPUT).read_bytes())


class Failures(CommandTest):
    def test_floats_need_a_gain_to_become_integers(self):
        save("scan", Recording(bits=32, floating=True).join())
        self.fails("-f 16 --complex 8 scan", "scan", "--gain", "--complex 32")

    def test_gain_that_no_float_holds(self):
        save("scan", Recording().join())
        self.fails("-f 16 --complex 8 --gain 1e38 scan", "gain")

    def test_more_channels_than_can_be_read_back(self):
        recording, block_bytes = Recording(channels=4), 2**27
        with Path("scan.0000.raw").open("wb") as file:
            file.truncate(file.write(recording.header(0, BLOCSIZE=block_bytes)) + block_bytes)
        self.fails(f"-f {2**23} --complex 8 scan", "read back", "16777216", "-n")

    def test_more_cards_than_can_be_read_back(self):
        save("scan", Recording(blocks=1, keys={f"KEY{i}": i for i in range(2538)}).join())
        self.fails("-f 16 --complex 32 scan", "more than 2560 cards")

    def test_full_disk(self):
        save("scan", Recording().join())
        room = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))}
        self.fails("-f 16 --complex 32 scan", OUTPUT, "File too large", **room)
