"""Our .h5 files against h5py with the real bitshuffle filter, both ways. Our side gets no plugin."""

import importlib.util
import os
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

import numpy as np

BITSHUFFLE = 32008
if importlib.util.find_spec("h5py"):
    import h5py
if "h5py" not in sys.modules or not h5py.h5z.filter_avail(BITSHUFFLE):
    print("skipped: needs h5py and the bitshuffle plugin (python3-h5py, bitshuffle)")
    sys.exit(77)

TOOL = Path(os.environ["ANYSIZE_HDF5_TOOL"]).resolve()
LZ4 = {"compression": BITSHUFFLE, "compression_opts": (0, 2)}
KEYS = {"fch1": 8421.5, "foff": -2.5e-6, "tstart": 59000.125, "tsamp": 18.25}
random = np.random.default_rng(8)


def powers(*shape):
    return random.gamma(16, 4, shape).astype("<f4")


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name, "scan.h5")

    def tool(self, *arguments, given=None):
        return subprocess.run(
            [TOOL, self.path, *map(str, arguments)],
            input=given,
            capture_output=True,
            env={**os.environ, "HDF5_PLUGIN_PATH": str(self.path.parent / "none")},
            timeout=120,
            check=False,
        )


class Writing(Files):
    def write(self, values, rows, channels):
        padded = np.pad(values, [(0, -values.shape[0] % rows), (0, 0), (0, -values.shape[2] % channels)])
        chunks = padded.reshape(-1, rows, values.shape[1], padded.shape[2] // channels, channels)
        result = self.tool(*values.shape, rows, channels, given=chunks.transpose(0, 2, 3, 1, 4).tobytes())
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return h5py.File(self.path)

    def test_the_real_filter_reads_every_size_of_chunk(self):
        for chunk in [(1, 1), (1, 7), (2, 4), (3, 5), (1, 2047), (2, 1024), (1, 2049), (8, 257), (7, 2621)]:
            values = powers(11, 2, 2 * chunk[1] + 1)
            with self.subTest(chunk), self.write(values, *chunk) as file:
                self.assertEqual(file["data"].chunks, (chunk[0], 1, chunk[1]))
                np.testing.assert_array_equal(file["data"], values)

    def test_it_compresses_like_the_real_filter(self):
        values = powers(4, 1, 65536)
        with self.write(values, 1, 65536) as file, h5py.File(self.path.with_name("real.h5"), "w") as other:
            ours, real = file["data"], other.create_dataset("data", data=values, chunks=(1, 1, 65536), **LZ4)
            options = [each.id.get_create_plist().get_filter_by_id(BITSHUFFLE)[1] for each in (ours, real)]
            self.assertEqual(options[0][2:], options[1][2:])
            self.assertLess(ours.id.get_storage_size(), 1.02 * real.id.get_storage_size())

    def test_attributes_have_rawspecs_names_and_types(self):
        with self.write(powers(3, 4, 10), 1, 5) as file:
            data, root = file["data"], dict(file.attrs)
            self.assertEqual((list(file), data.dtype, data.maxshape), (["data"], "<f4", (None, 4, 10)))
            self.assertEqual([axis.label for axis in data.dims], ["time", "feed_id", "frequency"])
            found = {key: (type(value), value) for key, value in data.attrs.items() if key.islower()}
        for key in ("RAWSPEC", "LIBRAWSPEC", "CUFFT", "HDF5"):
            self.assertIsInstance(root.pop(f"VERSION_{key}"), np.bytes_)
        self.assertEqual(root, {"CLASS": b"FILTERBANK", "VERSION": b"2.0", "BITSHUFFLE": b"ENABLED"})
        types = {int: np.int32, float: np.float64, bytes: np.bytes_}
        expected = {
            **KEYS,
            **{"machine_id": 20, "telescope_id": 6, "data_type": 1, "nbeams": 1, "ibeam": 3},
            **{"nbits": 32, "nifs": 4, "nchans": 10, "nfpc": 5},
            **{"src_raj": 17.25, "src_dej": -0.183, "az_start": 12.0, "za_start": 34.0},
            **{"source_name": b'it\'s "B0329"/+54', "rawdatafile": b"scan.0000.raw"},
        }
        self.assertEqual(found, {key: (types[type(value)], value) for key, value in expected.items()})


class Reading(Files):
    def make(self, values, keys=None, name="data", kind="FILTERBANK", **options):
        with h5py.File(self.path, "w", libver=options.pop("libver", "earliest")) as file:
            file.attrs.update({"CLASS": kind, "VERSION": "1.0"})
            data = file.create_dataset(name, data=values, **options)
            data.attrs.update(
                {key: value for key, value in {**KEYS, **(keys or {})}.items() if value is not None}
            )

    def read(self):
        result = self.tool()
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        line, values = result.stdout.split(b"\n", 1)
        header = dict(field.split("=", 1) for field in line.decode().split("\t"))
        shape = [int(header[key]) for key in ("nifs", "rows", "nchans")]
        return header, np.frombuffer(values, "<f4").reshape(shape).swapaxes(0, 1)

    def assert_refused(self, *words):
        result = self.tool()
        message = result.stderr.decode()
        self.assertEqual((result.returncode, message.count("\n")), (1, 1), message)
        for word in ("scan.h5: ", *words):
            self.assertIn(word, message)

    def test_layouts_and_filters(self):
        values = powers(9, 4, 2500)
        for options in [
            {},
            {"chunks": (2, 3, 999)},
            {"chunks": (1, 1, 2500), **LZ4},
            {"chunks": (4, 4, 333), "libver": "latest", **LZ4},
            {"chunks": (5, 1, 7), **LZ4},
            {"chunks": (16, 1, 4096), "maxshape": (None, 4, None), **LZ4},
            {"chunks": (3, 1, 2500), "compression": BITSHUFFLE, "compression_opts": (136, 2)},
            {"chunks": (3, 1, 2499), "compression": BITSHUFFLE},
            {"chunks": (3, 1, 2499), "compression": BITSHUFFLE, "compression_opts": (64, 0)},
            {"chunks": True, "compression": "gzip"},
            {"chunks": True, "compression": "gzip", "shuffle": True},
            {"chunks": True, "compression": "gzip", "fletcher32": True},
        ]:
            with self.subTest(options):
                self.make(values, **options)
                np.testing.assert_array_equal(self.read()[1], values)

    def test_types(self):
        for kind in ["u1", "i1", "<u2", ">i2", "<i4", ">f4", "<f8", "<i8"]:
            values = (random.uniform(0, 100, (3, 1, 9001)) - 50 * ("u" not in kind)).astype(kind)
            for options in [{}, {"chunks": (1, 1, 9001), **LZ4}, {"chunks": True, "compression": BITSHUFFLE}]:
                with self.subTest(kind=kind, **options):
                    self.make(values, **options)
                    header, found = self.read()
                    self.assertEqual(int(header["nbits"]), 8 * values.itemsize)
                    np.testing.assert_array_equal(found, values.astype("<f4"))

    def test_chunks_that_are_absent_or_unfiltered(self):
        self.make(None, shape=(3, 1, 16), dtype="<f4", chunks=(1, 1, 16), fillvalue=7, **LZ4)
        values = np.full((3, 1, 16), 7, "<f4")
        np.testing.assert_array_equal(self.read()[1], values)
        values[1] = powers(16)
        with h5py.File(self.path, "r+") as file:
            file["data"].id.write_direct_chunk((1, 0, 0), values[1].tobytes(), filter_mask=1)
        np.testing.assert_array_equal(self.read()[1], values)

    def test_headers(self):
        defaults = {"nfpc": "0", "refbeam": "-1", "nchans": "4", **{key: str(KEYS[key]) for key in KEYS}}
        position = {"src_raj": "17.175", "src_dej": "-0.183"}
        for keys, expected in [
            ({"nchans": 1024}, defaults),
            (
                {"nfpc": 2, "refbeam": np.uint8(1), "telescope_id": [6.0]},
                {"nfpc": "2", "refbeam": "1", "telescope_id": "6"},
            ),
            ({"source_name": "Barnard's é"}, {"source_name": "Barnard's é"}),
            ({"source_name": np.bytes_("Voyager1")}, {"source_name": "Voyager1"}),
            ({"source_name": np.bytes_("x" * 500)}, {"source_name": "x" * 80}),
            ({"source_name": "y" * 500}, {"source_name": "y" * 80}),
            ({"src_raj": 17.175, "src_dej": -0.183}, position),
            ({"src_raj": 171030.0, "src_dej": -1058.8}, position),
            ({"src_raj": "17:10:30", "src_dej": np.bytes_("-00:10:58.8")}, position),
            ({"src_raj": "17h10m30s", "src_dej": "-0.183"}, position),
        ]:
            with self.subTest(keys):
                self.make(powers(0, 1, 4), keys, kind=np.bytes_("FILTERBANK"))
                header = self.read()[0]
                self.assertEqual({key: header[key] for key in expected}, expected)

    def test_foreign_files(self):
        values = powers(3, 1, 64)
        for arguments, words in [
            ({"values": values, "kind": "IMAGE"}, ["no filterbank", "CLASS"]),
            ({"values": values, "name": "visibilities"}, ["no dataset named data"]),
            ({"values": values, "name": "data/inner"}, ["not a dataset"]),
            ({"values": values[:, 0]}, ["2 dimensions"]),
            ({"values": values[:, :0]}, ["0 planes"]),
            ({"values": None, "shape": (10**9, 1, 64), "dtype": "f4", "chunks": True}, [f"{10**9} rows"]),
            ({"values": values.astype("c8")}, ["neither integers nor floats"]),
            ({"values": values, "keys": {"foff": None}}, ["no foff"]),
            ({"values": values, "keys": {"fch1": "high"}}, ["fch1", "number"]),
            ({"values": values, "keys": {"tsamp": [1.0, 2.0]}}, ["tsamp", "number"]),
            ({"values": values, "keys": {"nfpc": np.nan}}, ["nfpc", "integer"]),
            ({"values": values, "keys": {"src_raj": "noon"}}, ["src_raj"]),
            ({"values": values, "compression": "lzf"}, ["32000", "lzf", "HDF5_PLUGIN_PATH"]),
        ]:
            with self.subTest(words):
                self.make(**arguments)
                self.assert_refused(*words)

    def test_cut_and_absent_files(self):
        self.assert_refused("No such file")
        self.make(powers(3, 1, 64))
        self.path.write_bytes(self.path.read_bytes()[:-1])
        self.assert_refused("truncated")
        self.path.write_bytes(b"HEADER_START" * 100)
        self.assert_refused("signature")

    def test_damaged_chunks(self):
        sizes = (256).to_bytes(8, "big") + (8192).to_bytes(4, "big")
        for options, chunk, words in [
            ({"shuffle": True}, bytes(100), "100 bytes, not 256"),
            (LZ4, (1 << 40).to_bytes(8, "big") + bytes(20), f"claims {1 << 40} bytes"),
            (LZ4, sizes + b"\x7f\xff\xff\xff" + bytes(20), "ends too soon"),
            (LZ4, sizes + b"\0\0\0\4\x30abc", "LZ4"),
            ({"compression": BITSHUFFLE}, bytes(248), "ends too soon"),
            ({"compression": "gzip"}, zlib.compress(bytes(100)), "100 bytes, not 256"),
            ({"compression": "gzip"}, zlib.compress(bytes(10**6)), "gzip"),
        ]:
            with self.subTest(words):
                self.make(None, shape=(3, 1, 128), dtype="<f4", chunks=(1, 1, 64), **options)
                with h5py.File(self.path, "r+") as file:
                    file["data"].id.write_direct_chunk((2, 0, 64), chunk)
                self.assert_refused("row 2, channel 64", words)

    def test_a_plain_chunk_is_read_whatever_size_the_index_gives(self):
        values = powers(1, 1, 64)
        self.make(None, shape=values.shape, dtype="<f4", chunks=values.shape)
        with h5py.File(self.path, "r+") as file:
            file["data"].id.write_direct_chunk((0, 0, 0), values.tobytes() + bytes(10**6))
        np.testing.assert_array_equal(self.read()[1], values)

    def test_a_damaged_index_is_not_taken_for_absent_chunks(self):
        self.make(powers(3, 1, 64), chunks=(1, 1, 64), **LZ4)
        self.path.write_bytes(self.path.read_bytes().replace(b"TREE\1", b"tree\1"))
        self.assert_refused("B-tree")


if __name__ == "__main__":
    unittest.main()
