"""Floats, time-major blocks, the override of NPOL, time ranges, and headers and paths as people type them."""

import random
from pathlib import Path

import sigproc
from command import FIRST_OUTPUT, SMALL, CommandTest
from guppi import CARD, Recording, card, save

RUN = f"{SMALL} scan"
GOOD = Recording(blocks=6)
SAMPLE_TIME = GOOD.keys["TBIN"]


def seconds(start, duration=0):
    return f"--start {start * SAMPLE_TIME!r}" + f" --duration {duration * SAMPLE_TIME!r}" * (duration > 0)


class Dialects(CommandTest):
    def test_floats_are_not_scaled(self):
        for bits in [16, 32]:
            with self.case(bits):
                recording = Recording(bits=bits, floating=True)
                save("scan", recording.join())
                self.succeeds(RUN)
                self.assert_small(recording.voltages())

    def check_time_major(self, recording, first, count, flags=""):
        save("scan", recording.join([0, 2]))
        self.succeeds(f"-f 8 -t 1 -s {first} -n {count} {flags} scan", warning=["zeros"])
        for antenna, voltages in enumerate(recording.voltages(lost=[1])):
            path = "scan" + f"-ant{antenna:03}" * (recording.antennas > 1) + ".rawspec.0000.fil"
            self.assert_values(path, sigproc.spectra(voltages[first : first + count], 8, 1))

    def test_time_major_blocks_of_every_sample_size(self):
        draw = random.Random(1)
        for bits, floating in [(2, False), (4, False), (8, False), (16, False), (16, True), (32, True)]:
            for polarisations, antennas, channels in [(1, 3, 71), (2, 1, 67), (2, 2, 3)]:
                shape = (
                    antennas,
                    channels,
                    2 * draw.randint(35, 150),
                    polarisations,
                    bits,
                    draw.choice([0, 6]),
                )
                first = draw.randrange(3)
                with self.case((shape, floating, first)):
                    recording = Recording(*shape, blocks=3, floating=floating, time_major=True)
                    self.check_time_major(recording, first, channels - first, draw.choice(["", "--direct"]))

    def test_time_major_blocks_that_take_many_tiles(self):
        for shape, first, count in [
            ((1, 16601, 40, 1, 2), 1, 16600),
            ((3, 1100, 72), 5, 999),
            ((1, 5, 60000), 1, 2),
        ]:
            with self.case(shape):
                self.check_time_major(Recording(*shape, blocks=3, time_major=True), first, count)

    def test_dialect_that_changes(self):
        wide = Recording(bits=16)
        for changes, words in [
            ({"DATATYPE": "FLOAT"}, "DATATYPE changes"),
            ({"PKTFMT": "SIMPLE"}, "PKTFMT changes"),
        ]:
            save("scan", wide.join([0, 1]) + wide.join([2, 3], **changes))
            self.fails(RUN, "scan.0000.raw", words)

    def test_npol_2_means_two_unless_overridden(self):
        one, two = Recording(polarisations=1), Recording()
        for recording, npol, flags in [
            (two, 2, ""),
            (one, 2, "--npol 1"),
            (one, None, "--npol 1"),
            (two, 1, "--npol 2"),
        ]:
            with self.case((npol, flags)):
                save("scan", recording.join(NPOL=npol))
                self.succeeds(f"{flags} {RUN}")
                self.assert_small(recording.voltages())


class TimeRange(CommandTest):
    def check(self, recording, asked, taken, lost=(), **options):
        self.succeeds(f"{seconds(*asked)} -f 1,16 -t 1,2 scan", **options)
        voltages = recording.voltages(lost)[0, :, taken[0] : taken[1]]
        self.assert_values(FIRST_OUTPUT, sigproc.spectra(voltages, 1, 1))
        self.assert_values("scan.rawspec.0001.fil", sigproc.spectra(voltages, 16, 2))

    def test_nearest_samples(self):
        for recording in [GOOD, Recording(blocks=6, overlap=9, time_major=True)]:
            save("scan", recording.join([0, 1, 2]), recording.join([3, 4, 5]))
            for asked, taken in [
                ((0, 100.4), (0, 100)),
                ((256, 512), (256, 768)),
                ((300.6, 700.6), (301, 1002)),
                ((1279.4, 0), (1279, 1536)),
                ((1000, 1e30), (1000, 1536)),
            ]:
                with self.subTest(asked):
                    self.check(recording, asked, taken)

    def test_two_samples_in_a_byte_stay_together_beside_a_lost_block(self):
        recording = Recording(bits=2, polarisations=1, blocks=6)
        save("scan", recording.join([0, 1, 3, 4, 5]))
        self.check(recording, (301.2, 700.9), (302, 1002), lost=[2], warning=["zeros"])
        self.check(recording, (600, 0), (600, 1536), lost=[2], warning=["zeros"])

    def test_start_time_follows(self):
        save("scan", GOOD.join(TBIN=0.5, OBSBW=6e-6, CHAN_BW=None))
        self.succeeds(f"--start 150.4 {RUN}")
        self.assertAlmostEqual(sigproc.read(FIRST_OUTPUT)[0]["tstart"], 60000.25 + 150.5 / 86400, delta=1e-11)

    def test_headers_are_those_of_the_range(self):
        save("scan", GOOD.join([0, 1, 2]), GOOD.join([3, 4, 5]))
        self.succeeds(f"-H {seconds(511, 258)} {RUN}")
        self.assertEqual(Path("scan.rawspec.headers").read_bytes(), b"".join(map(GOOD.header, [1, 2, 3])))

    def test_ranges_that_hold_nothing(self):
        save("scan", GOOD.join())
        self.fails(f"{seconds(1536)} {RUN}", "scan", "past the end", "0.0006144 s")
        self.fails(f"--start 1e300 {RUN}", "scan", "past the end")
        self.fails(f"{seconds(0, 0.4)} {RUN}", "scan", "less than a sample")
        self.fails(f"{seconds(1500)} {RUN}", "36 samples", "needs 64")

    def test_damage_counts_only_up_to_the_end_of_the_range(self):
        save("scan", GOOD.join([0, 1]) + GOOD.block(2)[:-500] + GOOD.join([3, 4]))
        self.fails(f"{seconds(0, 513)} {RUN}", "cut short", "more data follow")
        self.succeeds(f"{seconds(0, 512)} {RUN}")
        self.assert_small(GOOD.voltages(blocks=2))


class Spellings(CommandTest):
    def test_cards(self):
        def lines(change):
            header = GOOD.header(0)
            return b"".join(
                change(header[at : at + CARD].rstrip()).ljust(CARD) for at in range(0, len(header), CARD)
            )

        for name, header in {
            "comments": lines(lambda line: line if line == b"END" else line + b" / a remark"),
            "left-aligned": lines(lambda line: line[:10] + line[10:].lstrip()),
            "no blank after =": lines(lambda line: line[:9] + line[10:].lstrip()),
            "padded with zeros": lines(lambda line: line.ljust(CARD, b"\0")),
            "carriage returns": lines(lambda line: line + b"\r"),
            "blank and comment cards": b" " * CARD + b"COMMENT NBITS = 4".ljust(CARD) + GOOD.header(0),
            "a key twice": card("NBITS", "8") + GOOD.header(0),
            "spelt numbers": GOOD.header(0, NBITS="+08", OBSFREQ=b"1.4D+03", BLOCSIZE=b"3.072E3", NPOL=4.0),
            "lower case": GOOD.header(0, DATATYPE="integer", PKTFMT="1sfa"),
            "blanks in the quotes": GOOD.header(0, DATATYPE=" INTEGER", NBITS=" 8 "),
        }.items():
            with self.case(name):
                save("scan", header + GOOD.data(0))
                self.succeeds(RUN)
                self.assert_small(GOOD.voltages(blocks=1))

    def test_names_of_dialects(self):
        recording = Recording(bits=16, floating=True, time_major=True)
        for datatype, pktfmt in [("float", "simple"), (b"FLOAT", b"SIMPLE"), ("  FLOAT", " SIMPLE")]:
            with self.case(datatype):
                save("scan", recording.join(DATATYPE=datatype, PKTFMT=pktfmt))
                self.succeeds(RUN)
                self.assert_small(recording.voltages())

    def test_paths(self):
        Path("a b").mkdir()
        for stem, typed in [
            ("a b/é [1]*%s", "a b//é [1]*%s"),
            ("-dash", "./-dash"),
            ("J1234+56.0001", "J1234+56.0001"),
        ]:
            with self.case(typed):
                save(stem, GOOD.join([0, 1, 2]), GOOD.join([3, 4, 5]))
                self.succeeds(f"{SMALL} '{typed}'")
                self.assert_small(GOOD.voltages(), f"{stem}.rawspec.0000.fil")
                Path(f"{stem}.rawspec.0000.fil").unlink()
        self.fails(f"{SMALL} J1234+56.0001.000", "J1234+56.0001.000.0000.raw", "No such file")
        self.fails(f"{SMALL} ''", "name is empty")
