"""Headers as recorders write them, and what reaches the filterbank file's header."""

from pathlib import Path

import sigproc
from command import FIRST_OUTPUT, SMALL, CommandTest
from guppi import Recording, save

GOOD = Recording()
BLOCK_SECONDS = GOOD.samples * GOOD.keys["TBIN"]


class Metadata(CommandTest):
    def header_of(self, content, stem="scan", **options):
        save(stem, content)
        (name,) = self.succeeds(f"{SMALL} {stem}", **options)
        return sigproc.read(name)[0]

    def assert_start(self, content, seconds, **options):
        found = self.header_of(content, **options)["tstart"]
        self.assertAlmostEqual((found - 60000.25) * 86400, seconds, delta=1e-6)

    def test_every_key(self):
        header = self.header_of(GOOD.join(BEAM_ID=5))
        expected = [
            20,
            4,
            43715.8961,
            -471509.11,
            0,
            0,
            1,
            1396.25,
            2.5 / 16,
            48,
            1,
            5,
            32,
            60000.25,
            2.56e-5,
            1,
        ]
        for (key, found), value in zip(
            header.items(), [*expected, "J0437-4715", "scan.0000.raw"], strict=True
        ):
            self.assertAlmostEqual(found, value, 9, key)

    def test_defaults(self):
        absent = ["TELESCOP", "SRC_NAME", "RA_STR", "DEC_STR", "STT_IMJD", "STT_SMJD", "NBITS", "NANTS"]
        header = self.header_of(GOOD.join(**dict.fromkeys([*absent, "OVERLAP", "PIPERBLK", "CHAN_BW"])))
        keys = ["telescope_id", "source_name", "src_raj", "src_dej", "tstart", "ibeam"]
        self.assertEqual([header[key] for key in keys], [-1, "Unknown", 0, 0, 51545, -1])
        self.assert_small(GOOD.voltages())

    def test_other_spellings_give_the_same_file(self):
        self.header_of(GOOD.join())
        clean = Path(FIRST_OUTPUT).read_bytes()
        for changes in [
            {key: str(value) for key, value in GOOD.keys.items()},
            {"TBIN": b"4.D-07", "OBSFREQ": b"+1.4d3", "OBSBW": b"75E-1"},
            {"NBITS": "8.", "BLOCSIZE": b"3.072E3", "OBSNCHAN": b"003", "NPOL": " 2"},
            {"NBITS": b"8 / bits", "TELESCOP": b"'PARKES' / it's the dish"},
            {"DEC_STR": "-47 15 09.11", "DATATYPE": "INTEGER", "ENDTIME": 3, "~ANPKT00": 1},
            {f"KEY{number}": number for number in range(1000)},
            {"NPOL": b"\t4\r", "SRC_NAME": b"J0437-4715\0\0"},
            {"DIRECTIO": "1"},
        ]:
            with self.case(list(changes)[:3]):
                self.header_of(GOOD.join(**changes))
                self.assertEqual(Path(FIRST_OUTPUT).read_bytes(), clean)

    def test_headers_of_different_lengths_and_their_file(self):
        recording = Recording(samples=100, keys={"DIRECTIO": 1})
        extras = [{}, {f"KEY{number}": 1 for number in range(9)}, {"NDROP": 2}, {}]
        blocks = [recording.block(index, **extra) for index, extra in enumerate(extras)]
        save("scan", b"".join(blocks[:3]), blocks[3])
        self.assertEqual(self.succeeds(f"{SMALL} -H scan"), [FIRST_OUTPUT, "scan.rawspec.headers"])
        self.assert_small(recording.voltages())
        headers = b"".join(recording.header(index, **extra) for index, extra in enumerate(extras))
        self.assertEqual(Path("scan.rawspec.headers").read_bytes(), headers)

    def test_pktidx_that_never_changes_means_no_gaps(self):
        save("scan", GOOD.join([0, 1, 2], PKTIDX=0), GOOD.join([3], PKTIDX=0))
        self.succeeds(f"{SMALL} scan")
        self.assert_small(GOOD.voltages())

    def test_angles(self):
        for given, packed in [
            ("-00:10:58.8", -1058.8),
            ("+12:30", 123000),
            (41.5125, 413045),
            ("5:07:00", 50700),
        ]:
            self.assertAlmostEqual(self.header_of(GOOD.join(DEC_STR=given))["src_dej"], packed, 7)

    def test_text_stays_text(self):
        header = self.header_of(GOOD.join(SRC_NAME="Barnard''s %n/é"), stem="é" * 60)
        self.assertEqual(header["source_name"], r"Barnard's %n/\xc3\xa9")
        self.assertEqual(header["rawdatafile"], r"\xc3\xa9" * 9 + r"\xc3")

    def test_start_time(self):
        late = Recording(keys={"PKTIDX": 1600, "STT_OFFS": -0.25})
        self.assert_start(late.join(), 100 * BLOCK_SECONDS - 0.25)
        self.assert_start(late.join(PIPERBLK=None), 100 * BLOCK_SECONDS - 0.25)
        self.assert_start(late.join(PKTFMT="SPEAD", PKTSTART=160), -0.25)
        self.assert_start(Recording(keys={"PKTIDX": 2**60, "PKTSTART": 2**60 + 8}).join(), -BLOCK_SECONDS / 2)
        self.assert_start(Recording(overlap=64, keys={"PKTIDX": 1600}).join(), 100 * BLOCK_SECONDS)

    def test_start_time_of_a_single_block(self):
        self.assert_start(GOOD.block(3), 3 * BLOCK_SECONDS)
        self.assert_start(GOOD.block(3, PIPERBLK=None, PKTSIZE=3072 // 16), 3 * BLOCK_SECONDS)
        self.assert_start(GOOD.block(3, PIPERBLK=None), 0, warning=["start time"])
