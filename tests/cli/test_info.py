"""anysize info, and what every subcommand says of a file of another format."""

import gzip
import importlib.util
import json
import math
import os
import struct
from pathlib import Path

import numpy as np
from command import SMALL, CommandTest
from guppi import Recording, card, save
from spectra import entry, fil, header, save_fil, save_h5, string

VALUES = np.ones((6, 2, 10))


def refuse(constant):
    raise ValueError(f"{constant} is not JSON")


class InfoTest(CommandTest):
    def need(self, arguments, library):
        if f"install {library}" in self.attempt(arguments).stderr:
            self.skipTest(f"built without {library}")

    def facts(self, *paths, warning=None):
        self.need(["info", "--json", *paths], "lib")
        lines = self.succeeds(["info", "--json", *paths], warning)
        self.assertEqual(len(lines), len(paths))
        found = [json.loads(line, parse_constant=refuse) for line in lines]
        return found if len(paths) > 1 else found[0]

    def assert_facts(self, found, **expected):
        for key, value in expected.items():
            if isinstance(value, float):
                self.assertTrue(math.isclose(found[key], value, rel_tol=1e-14), (key, found[key]))
            else:
                self.assertEqual(found[key], value, key)

    def lines(self, path, warning=None):
        return {line[:13].strip(): line[13:] for line in self.succeeds(["info", path], warning)}

    def test_recording_by_stem_or_file(self):
        recording = Recording(antennas=2, overlap=8, channel_width=-2.5, blocks=6)
        save("scan", recording.join([0, 1]), recording.join([4, 5]))
        Path("scan").mkdir()
        for name in ["scan", "scan.0001.raw"]:
            self.assert_facts(
                self.facts(name, warning=[]),
                **{
                    "format": "raw",
                    "stem": "scan",
                    "files": 2,
                    "source": "J0437-4715",
                    "telescope": "Parkes",
                },
                **{"antennas": 2, "channels": 3, "samples": 1536, "polarisations": 2, "bits": 8},
                **{"blocks": 6, "missing_blocks": 2, "block_bytes": 6336, "data_bytes": 4 * 6336},
                **{"low_mhz": 1396.25, "high_mhz": 1403.75, "first_channel_mhz": 1402.5},
                **{"duration_s": 1536 / 2.5e6, "start_mjd": 60000.25, "start_utc": "2023-02-25T06:00:00.000"},
            )
        lines = self.lines("scan", warning=[])
        self.assertEqual(lines["missing"], "2 blocks (33.3%)")
        self.assertEqual(lines["position"], "RA 04:37:15.90, Dec -47:15:09.1")
        self.assertEqual(lines["channels"], "3 of 2.5 MHz, descending")

    def test_recording_that_ends_in_its_first_block(self):
        cut = Recording(channels=5).block(0)[:-1]
        save("scan", cut)
        self.assert_facts(self.facts("scan", warning=["cut short"]), channels=5, block_samples=256, samples=0)
        self.fails(f"{SMALL} scan", "first block is not whole")
        save("scan", cut, Recording(channels=5).block(1))
        self.fails(["info", "scan"], "more data follow")

    def test_a_glob_describes_each_recording_once(self):
        recording = Recording()
        save("a", recording.join([0, 1]), recording.join([2, 3]))
        save("ab", recording.join())
        lines = self.succeeds(["info", *sorted(Path().glob("*.raw"))])
        self.assertEqual([line[13:] for line in lines if line[:4] == "file"], ["a.0000.raw", "ab.0000.raw"])

    def test_ambiguous_npol_can_be_overridden(self):
        save("scan", Recording(polarisations=1).join(NPOL=2))
        self.assertIn(
            "1024 samples x 1 polarisation", "".join(self.succeeds(["info", "--npol", "1", "scan"]))
        )

    def test_spectra_agree_with_their_recording(self):
        save("scan", Recording().join())
        raw, spectra = self.facts("scan", *self.succeeds(SMALL + " scan"))
        shared = ["source", "ra_hours", "dec_degrees", "start_mjd", "duration_s", "bandwidth_mhz"]
        self.assert_facts(spectra, **{key: raw[key] for key in shared}, rows=16, channels=48, telescope_id=4)

    def test_sigproc_whatever_its_name(self):
        save_fil("odd.h5", VALUES, fch1=8421.386717353016, foff=-2.7939677238464355e-06)
        found = self.facts("odd.h5")
        self.assertEqual(found["first_channel_mhz"], 8421.386717353016)
        self.assertEqual(found["channel_width_mhz"], -2.7939677238464355e-06)
        self.assert_facts(found, format="fil", rows=6, planes=2, channels=10, duration_s=3.0, data_bytes=480)
        self.assert_facts(found, dec_degrees=-658.8 / 3600, file_bytes=Path("odd.h5").stat().st_size)
        self.assertEqual(self.lines("odd.h5")["shape"], "6 rows x 2 planes x 10 channels")

    def test_hdf5(self):
        if importlib.util.find_spec("h5py") is None:
            self.skipTest("no h5py")
        save_h5("scan.fil", VALUES, (1, 1, 5), nfpc=5)
        self.assert_facts(
            self.facts("scan.fil"), format="h5", rows=6, planes=2, fine_per_coarse=5, ra_hours=17.5
        )
        with importlib.import_module("h5py").File("scan.fil", "r+") as file:
            del file["data"].attrs["tstart"], file["data"].attrs["src_raj"]
        self.assert_facts(self.facts("scan.fil"), start_mjd=None, start_utc=None, ra_hours=None)
        importlib.import_module("h5py").File("other.h5", "w").close()
        self.fails(["info", "other.h5"], "other.h5", "CLASS")

    def test_keys_that_other_programs_write(self):
        table = b"".join(entry("fchannel", 1500.0 - 2 * i) for i in range(10))
        extra = string("FREQUENCY_START") + table + string("FREQUENCY_END") + string("npuls") + bytes(8)
        keys = {"barycentric": 0, "pulsarcentric": 0, "nsamples": 99, "refdm": 1.0, "period": 1.0, "nbins": 1}
        save_fil("a", VALUES.astype("u1"), extra=extra, signed=1, nchans=None, rawdatafile="/x" * 200, **keys)
        self.assert_facts(self.facts("a"), rows=6, channels=10, bits=8, low_mhz=1481.0, high_mhz=1501.0)
        save_fil(
            "series.tim", np.ones((7, 1)), data_type=2, nchans=None, nifs=None, foff=None, source_name=""
        )
        self.assert_facts(self.facts("series.tim"), rows=7, channels=1, low_mhz=None, source="")

    def test_cut_row_and_no_rows(self):
        Path("cut.fil").write_bytes(fil(VALUES)[:-1])
        self.assertEqual(self.facts("cut.fil", warning=["cut.fil", "79 of the 80 bytes"])["rows"], 5)
        Path("bare.fil").write_bytes(header(nbits=32, nchans=4))
        self.assert_facts(self.facts("bare.fil"), rows=0, duration_s=0.0)

    def test_text_stays_text(self):
        for name, in_json, shown in [
            (b'a "b" \\ / <c>', 'a "b" \\ / <c>', 'a "b" \\ / <c>'),
            ("Ωmega 日本 🔭".encode(), "Ωmega 日本 🔭", "Ωmega 日本 🔭"),
            (b"Caf\xe9 \xed\xa0\x80\xf4\x90\x80\x80", "Caf� " + 7 * "�", "Caf� " + 7 * "�"),
            (b"a\nb\x1b[2J%s", "a\nb\x1b[2J%s", "a�b�[2J%s"),
        ]:
            with self.case(name):
                path = os.fsdecode(name.replace(b"/", b""))
                save_fil(path, VALUES, source_name=name)
                self.assert_facts(self.facts(path), source=in_json, file=in_json.replace("/", ""))
                self.assertEqual(self.lines(path)["source"], shown)

    def test_numbers_that_are_none(self):
        for odd in [math.nan, math.inf, -1e308]:
            save_fil("a", VALUES, **dict.fromkeys(["fch1", "foff", "tstart", "tsamp", "src_raj"], odd))
            self.assert_facts(self.facts("a"), duration_s=None, bandwidth_mhz=None, start_utc=None)
            self.assertEqual(self.lines("a")["band"], "unknown")

    def test_damaged_headers(self):
        uneven = b"".join(entry("fchannel", value) for value in [1.0, 2.0, 4.0])
        for content, *words in [
            (fil(VALUES, colour=3), "unknown key 'colour'"),
            (fil(VALUES, nchans=-5), "nchans is -5"),
            (fil(VALUES, nchans=None), "no nchans"),
            (fil(VALUES, nifs=0), "nifs is 0"),
            (fil(VALUES, nbits=12), "nbits is 12"),
            (fil(VALUES, nchans=2**31 - 1, nifs=2**31 - 1), "nchans x nifs"),
            (fil(VALUES, data_type=3), "folded"),
            (fil(VALUES, extra=uneven), "not evenly spaced"),
            (fil(VALUES, extra=struct.pack("<i", 2**30)), "claims 1073741824 bytes"),
            (fil(VALUES)[:90], "HEADER_END"),
            (b"\0\0\0\x0cHEADER_START" + bytes(99), "big-endian"),
        ]:
            with self.case(words):
                Path("bad.fil").write_bytes(content)
                self.fails(["info", "bad.fil"], "bad.fil", *words)

    def test_other_formats(self):
        fits = card("SIMPLE", b"T") + card("BITPIX", 8) + b"END".ljust(2720)
        for name, content, cause in [
            ("a.raw", fits, "FITS"),
            ("a.raw", b"\x89PNG\r\n\x1a\n" + bytes(200), "PNG"),
            ("a.raw", gzip.compress(Recording().join()), "gzip"),
            ("a.raw", b"frequency, power\n" * 20, "text"),
            ("a.raw", b"hello\n", "text"),
            ("a.raw", b"", "empty"),
            ("a.fil.partial", bytes(999), "unfinished"),
        ]:
            with self.case(cause):
                Path(name).write_bytes(content)
                self.fails(["info", name], name, cause)
                self.fails(f"{SMALL} {name}", name, cause)
        for content, cause in [(fil(VALUES), "SIGPROC"), (b"\x89HDF\r\n\x1a\n" + bytes(200), "HDF5")]:
            Path("spectra").write_bytes(content)
            self.fails(SMALL + " spectra", "spectra", cause)
        Path("folder").mkdir()
        os.mkfifo("pipe")
        Path("noise").write_bytes(bytes(range(256)))
        for name, cause in [
            ("folder", "a folder"),
            ("pipe", "a pipe"),
            ("noise", "unknown"),
            ("x", "No such"),
        ]:
            self.fails(["info", name], name, cause)

    def test_one_bad_file_spares_the_others(self):
        save_fil("good.fil", VALUES)
        result = self.attempt(["info", "good.fil", "absent.fil", "good.fil"])
        self.assertEqual(result.returncode, 1)
        first, second = result.stdout.split("\n\n")
        self.assertEqual(first + "\n", second)
        self.fails(["info"], "needs a file", status=2)
