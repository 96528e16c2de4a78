"""Damage that loses data is refused in one line and leaves no file. Lesser damage gets a warning."""

import os
from pathlib import Path

from command import FIRST_OUTPUT, SMALL, CommandTest
from guppi import CARD, Recording, card, save

GOOD = Recording(blocks=6)
RUN = f"{SMALL} scan"


class Sequences(CommandTest):
    def test_missing_stem(self):
        self.fails(RUN, "scan.0000.raw", "No such file")
        self.fails(f"{SMALL} lone.raw", "lone.raw: No such file")
        self.fails(f"{SMALL} nowhere/scan", "nowhere/scan", "No such file")

    def test_named_file_is_missing_from_a_sequence_that_exists(self):
        save("scan", GOOD.join())
        self.fails(f"{SMALL} scan.0001.raw", "scan.0001.raw", "No such file")
        self.fails(f"{SMALL} scan.0000.raw scan.0001.raw", "scan.0001.raw", "No such file")

    def test_file_missing_from_mid_sequence(self):
        save("scan", GOOD.join([0, 1]))
        save("scan", GOOD.join([2, 3]), first=3)
        self.fails(RUN, "scan.0001.raw", "missing")

    def test_later_start_must_be_named_and_keeps_its_number(self):
        save("scan", GOOD.join([0, 1, 2]), GOOD.join([3, 4, 5]), first=13)
        self.fails(RUN, "scan.0000.raw", "missing", "scan.0013.raw")
        self.fails(f"{SMALL} scan.0014.raw", "scan.0000.raw", "missing")
        self.succeeds(f"{SMALL} scan.0013.raw", warning=["scan.0013.raw", "starts here"])
        self.assert_small(GOOD.voltages(), "scan.0013.rawspec.0000.fil")
        self.assertFalse(Path(FIRST_OUTPUT).exists())

    def test_lone_file_may_not_take_the_names_of_a_sequence(self):
        save("scan", GOOD.join())
        Path("scan.raw").write_bytes(GOOD.block(0))
        self.fails(f"{SMALL} scan.raw", "scan.raw", "scan.0000.raw", "rename")

    def test_what_is_no_regular_file(self):
        save("pipe", GOOD.join())
        os.mkfifo("pipe.0001.raw")
        Path("folder").mkdir()
        Path("link.0000.raw").symlink_to("gone")
        self.fails(f"{SMALL} pipe", "pipe.0001.raw is a pipe", "only file")
        self.fails(f"{SMALL} /dev/null", "/dev/null is a device")
        self.fails(f"{SMALL} folder", "folder is a folder")
        self.fails(f"{SMALL} link", "link.0000.raw", "No such file")

    def test_other_stems_are_still_done(self):
        save("scan", GOOD.join())
        self.fails(f"{SMALL} absent scan", "absent", leaving=[FIRST_OUTPUT])
        self.assert_small(GOOD.voltages())


class Headers(CommandTest):
    def refuse_each(self, cases):
        for changes, words in cases:
            with self.case(changes):
                save("scan", GOOD.join(**changes))
                self.fails(RUN, "scan.0000.raw", *words)

    def test_missing_key(self):
        keys = ["BLOCSIZE", "OBSNCHAN", "NPOL", "OBSFREQ", "OBSBW", "TBIN", "PKTIDX"]
        self.refuse_each(({key: None}, [f"no {key}"]) for key in keys)

    def test_sizes_that_contradict_each_other(self):
        self.refuse_each(
            [
                ({"OBSNCHAN": 7}, ["BLOCSIZE 3072", "OBSNCHAN 7"]),
                ({"NANTS": 2}, ["NANTS 2", "OBSNCHAN 3"]),
                ({"OVERLAP": 256}, ["OVERLAP is 256"]),
            ]
        )

    def test_absurd_values(self):
        values = [
            ("BLOCSIZE", [0, -3072, 3 * 2**60, 10**30, 3072.5, "big"]),
            ("OBSNCHAN", [0, 2**40]),
            ("NANTS", [0, 2**32 + 1]),
            ("NBITS", [0, 3, 2**32 + 8, ""]),
            ("NPOL", [0, 3]),
            ("OBSFREQ", [0, "nan", "1400,5"]),
            ("OBSBW", [0, "1e999"]),
            ("TBIN", [0, -1e-6]),
            ("PKTIDX", [-1, 2**63]),
            ("STT_SMJD", ["noon"]),
        ]
        self.refuse_each(({key: value}, [key]) for key, some in values for value in some)

    def test_layouts_that_are_not_read(self):
        self.refuse_each(
            [
                ({"DATATYPE": "FLOAT", "NBITS": 8}, ["FLOAT", "NBITS 8"]),
                ({"DATATYPE": "UINT"}, ["UINT"]),
                ({"NBITS": 32}, ["NBITS 32", "DATATYPE 'FLOAT'"]),
                ({"PKTFMT": "VDIF"}, ["VDIF"]),
                ({"NBITS": 2, "NPOL": 1, "OVERLAP": 1}, ["mid-byte"]),
            ]
        )

    def test_files_of_other_kinds(self):
        header = GOOD.header(0)
        text = b"".join(header[at : at + CARD].rstrip() + b"\r\n" for at in range(0, len(header), CARD))
        for content, cause in [
            (b"", "empty"),
            (b"\x0c\0\0\0HEADER_START" + bytes(999), "not a GUPPI RAW"),
            (text, "not a GUPPI RAW"),
            (header[:-CARD], "END"),
            (card("COMMENT", 1) * 3000, "no END within"),
            (card("NBITS", 4) + GOOD.join(), "both '4' and '8'"),
            (GOOD.block(0)[:-1], "3071 of the 3072 bytes"),
        ]:
            with self.case(cause):
                save("scan", content)
                self.fails(RUN, "scan.0000.raw", cause)

    def test_shape_that_changes(self):
        for key, value in [("NBITS", 4), ("NPOL", 1), ("OBSNCHAN", 6), ("NANTS", 3), ("OVERLAP", 8)]:
            with self.case(key):
                save("scan", GOOD.join([0, 1]), GOOD.block(2, **{key: value}))
                self.fails(RUN, "scan.0001.raw", key, "changes")

    def test_frequencies_or_times_that_disagree_only_warn(self):
        for key, content in [
            ("CHAN_BW", GOOD.join(CHAN_BW=-2.5)),
            ("TBIN", GOOD.join(TBIN=1e-3)),
            ("OBSFREQ", GOOD.join([0, 1]) + GOOD.join([2, 3, 4, 5], OBSFREQ=1500)),
            ("STT_", GOOD.join([0, 1]) + GOOD.join([2, 3, 4, 5], STT_SMJD=9)),
            ("RA_STR", GOOD.join(RA_STR="unset")),
        ]:
            with self.case(key):
                save("scan", content)
                self.succeeds(RUN, warning=["scan.0000.raw", key])
                self.assert_small(GOOD.voltages())


class Blocks(CommandTest):
    def test_backward_pktidx(self):
        save("scan", GOOD.join([0, 1, 2, 1, 4]))
        self.fails(RUN, "scan.0000.raw", "backward", "32 to 16")
        save("scan", GOOD.join([0, 1, 2]), GOOD.join([0]))
        self.fails(RUN, "scan.0001.raw", "backward", "32 to 0")

    def test_jump_that_is_no_whole_block(self):
        for step in [16, None]:
            save("scan", GOOD.join([0, 1], PIPERBLK=step) + GOOD.block(2, PKTIDX=40, PIPERBLK=step))
            self.fails(RUN, "scan.0000.raw", "16 to 40")

    def test_jumps_past_the_limits(self):
        for blocks, cause in [(10**10, "hours of zeros"), (2**57, "hours of zeros"), (10**6, "100 times")]:
            save("scan", GOOD.join([0, 1]) + GOOD.block(2, PKTIDX=16 * blocks))
            self.fails(RUN, "scan.0000.raw", "PKTIDX", cause)

    def test_lost_blocks_become_zeros(self):
        for step, lost in [(16, [1]), (None, [1]), (16, [1, 2, 4]), (None, [2, 3])]:
            with self.case((step, lost)):
                save("scan", GOOD.join([i for i in range(6) if i not in lost], PIPERBLK=step))
                self.succeeds(f"-n 2 {RUN}", warning=["scan.0000.raw", "zeros", f"{len(lost)} of 6"])
                self.assert_small(GOOD.voltages(lost)[:, :2])

    def test_a_repeat_drops_only_the_repeated_block(self):
        save("scan", GOOD.join([0, 1]) + GOOD.block(5, PKTIDX=16) + GOOD.join([2, 3, 4, 5]))
        self.succeeds(RUN, warning=["scan.0000.raw", "repeat"])
        self.assert_small(GOOD.voltages())

    def test_pktidx_that_sticks(self):
        save("scan", GOOD.block(0) + GOOD.join([1, 2, 3, 4, 5], PKTIDX=16))
        self.fails(RUN, "scan.0000.raw", "sticks at 16")
        save("scan", GOOD.join() + GOOD.block(0, PKTIDX=80), GOOD.block(1, PKTIDX=80))
        self.fails(RUN, "scan.0001.raw", "sticks at 80")

    def test_pktidx_that_advances_every_other_block(self):
        save("scan", b"".join(GOOD.block(i, PKTIDX=i // 2 * 16) for i in range(6)))
        self.fails(RUN, "scan.0000.raw", "repeats in 3 of 6")

    def test_step_that_most_blocks_contradict(self):
        save("scan", GOOD.join(PIPERBLK=None) + GOOD.block(0, PKTIDX=88, PIPERBLK=None))
        self.fails(RUN, "scan.0000.raw", "8 packets", "5 of 6 steps")

    def test_block_cut_by_whole_cards_of_the_next_header(self):
        def with_notes(index):
            return b"".join(card(f"NOTE{i}", i) for i in range(4)) + GOOD.block(index)

        for cards in [1, 3]:
            save("scan", with_notes(0) + with_notes(1)[: -cards * CARD] + with_notes(2) + with_notes(3))
            self.fails(RUN, "scan.0000.raw", "cut short", "more data follow")

    def test_headers_may_start_with_different_cards(self):
        save("scan", b"".join(card(f"NOTE{i}", i) + GOOD.block(i) for i in range(6)))
        self.succeeds(RUN)
        self.assert_small(GOOD.voltages())

    def test_directio_without_padding_after_the_data(self):
        odd = Recording(blocks=3, samples=250)
        unpadded = len(odd.block(0, DIRECTIO=1)) - -len(odd.data(0)) % 512
        save("scan", b"".join(odd.block(i, DIRECTIO=1)[:unpadded] for i in range(3)))
        self.fails(RUN, "scan.0000.raw", "DIRECTIO", "not padded")

    def test_cut_or_garbled_last_block_is_left_out(self):
        whole, last = GOOD.join(range(5)), GOOD.block(5)
        tails = [last[:-1], last[:100], GOOD.header(5), bytes(len(last)), GOOD.block(5, NPOL=None), b"\n"]
        for number, tail in enumerate(tails):
            for files in [[whole + tail], [whole, tail]]:
                with self.case((number, len(files))):
                    save("scan", *files)
                    self.succeeds(RUN, warning=[f"scan.{len(files) - 1:04}.raw", "last block"])
                    self.assert_small(GOOD.voltages(blocks=5))

    def test_empty_last_file_only_warns(self):
        save("scan", GOOD.join(), b"")
        self.succeeds(RUN, warning=["scan.0001.raw", "empty"])
        self.assert_small(GOOD.voltages())

    def test_damage_with_more_data_behind_it(self):
        start, block, end = GOOD.join([0, 1]), GOOD.block(2), GOOD.block(3)
        for name, files in {
            "cut before the last file": [start + block[:-1], end],
            "garbled before the last file": [start + b"junk", block],
            "garbled header": [start + bytes(CARD) + block[CARD:] + end],
            "junk between blocks": [start + b"\xff" * 7 + block],
            "zeros for two blocks": [start + bytes(2 * len(block))],
            "cut by a byte in mid-file": [start + block[:-1] + end],
            "cut by half in mid-file": [start + block[:3000] + end],
            "size that swallows the rest": [start + GOOD.block(2, BLOCSIZE=3 * 2**20) + end],
        }.items():
            with self.case(name):
                save("scan", *files)
                self.fails(RUN, "scan.0000.raw", "more data follow")
        save("scan", start, b"", block)
        self.fails(RUN, "scan.0001.raw", "empty")


class Requests(CommandTest):
    def setUp(self):
        super().setUp()
        save("scan", GOOD.join())

    def test_impossible_selections(self):
        self.fails(f"-s 3 {RUN}", "scan", "channel 3", "0 to 2")
        self.fails(f"-s 1 -n 3 {RUN}", "scan", "3 channels", "0 to 2")
        self.fails(f"-a 1 {RUN}", "scan", "antenna 1")
        self.fails(f"-i 1,2 {RUN}", "scan", "2 weights")

    def test_four_planes_need_two_polarisations(self):
        save("scan", Recording(polarisations=1).join())
        self.fails(f"-p 4 {RUN}", "scan", "polarisations")
        self.fails(f"-p -4 {RUN}", "scan", "polarisations")

    def test_recording_shorter_than_a_row(self):
        self.fails("-f 1537 -t 1 -H scan", "scan", "1536 samples", "needs 1537")
        self.fails(f"-f 4 -t {2**62} scan", "1536 samples", f"needs {2**64}")

    def test_other_products_are_still_written(self):
        second = "scan.rawspec.0001.fil"
        self.fails(
            "-f 1000,16,8 -t 2,4,999 scan", "1536 samples", "needs 2000", "needs 7992", leaving=[second]
        )
        self.assert_small(GOOD.voltages(), second)

    def test_product_that_is_too_long_takes_no_memory(self):
        second = "scan.rawspec.0001.fil"
        self.fails(f"--memory 8M -f {2**28},16 -t 1,4 scan", "1536 samples", leaving=[second])
        self.assert_small(GOOD.voltages(), second)

    def test_row_wider_than_a_filterbank_file_can_say(self):
        with Path("wide.0000.raw").open("wb") as file:
            file.write(GOOD.header(0, BLOCSIZE=2**33, OBSNCHAN=8, OBSBW=20))
            file.truncate(file.tell() + 2**33)
        self.fails(f"-f {2**28} -t 1 wide", "wide", "fewer channels")

    def test_memory_that_nothing_fits(self):
        self.fails(f"--memory 100 {RUN}", "scan", "budget")

    def test_refusals_come_before_the_device_is_opened(self):
        Path("file").touch()
        self.fails(f"--device gpu:99 -s 3 {RUN}", "channel 3")
        self.fails(f"--device gpu:99 -d absent {RUN}", "absent", "No such file")
        self.fails(f"--device gpu:99 -d file {RUN}", "file", "Not a directory")
        self.fails(f"--device gpu:99 {RUN}", "GPU")
