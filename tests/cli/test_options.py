"""The command line, and the names that it takes and gives."""

import os
from pathlib import Path

import sigproc
from command import FIRST_OUTPUT, SMALL, CommandTest
from guppi import Recording, save

GOOD = Recording()


class Options(CommandTest):
    def setUp(self):
        super().setUp()
        save("scan", GOOD.join([0, 1]), GOOD.join([2, 3]))

    def test_help_and_version(self):
        self.assertIn("spec", "".join(self.succeeds(["--help"])))
        self.assertRegex(self.succeeds(["--version"])[0], r"^anysize \d+\.\d+\.\d+$")
        for flag in ["-f, --ffts", "--device", "--memory", "--simulate"]:
            self.assertIn(flag, "".join(self.succeeds("--help")))
        self.assertIn("--tone", "".join(self.succeeds("--simulate --help")))
        self.assertNotIn("--device", "".join(self.succeeds("--simulate --help")))

    def test_misuse(self):
        self.fails([], "command", status=2)
        self.fails(["spectre"], "spectre", status=2)
        self.fails(SMALL, "stem", status=2)
        for flags, word in [
            ("--colour", "--colour"),
            ("-Hx", "-x"),
            ("-f", "-f needs a value"),
            ("--quiet=yes", "takes no value"),
            ("-f 16", "-t"),
            ("-f 16,8 -t 4", "2 and 1"),
            ("-f 16,,8 -t 4,,4", "'16,,8'"),
            ("-f 1k -t 4", "'1k'"),
            ("-f 0 -t 4", "-f"),
            (f"-f {2**28 + 1} -t 4", str(2**28)),
            ("-f 16 -t -4", "-t"),
            (f"-f 16 -t {2**64}", "-t"),
            ("-p 2", "-p"),
            (f"-p {2**32 + 1}", "-p"),
            ("-p 1,1,1,1", "-p"),
            ("-s -1", "-s"),
            ("-o 08", "'08'"),
            ("-i 1,nan", "-i"),
            ("-a -2", "-a"),
            ("-a 0 -i 1", "-S"),
            ("-d ''", "-d"),
            ("--device tpu", "tpu"),
            ("--device gpu:-1", "gpu:-1"),
            ("--threads 0", "--threads"),
            ("--memory 8X", "8X"),
            ("--memory 0", "--memory"),
            ("-r 0", "-r"),
            ("-r fast", "'fast'"),
            ("--taps 0", "--taps"),
            ("--taps 65", "1 to 64"),
            ("--taps 1,1,1,1", "4 values"),
            ("--window kaiser", "kaiser"),
            ("--complex 32", "needs -f"),
            ("--complex 4 -f 16", "8, 16 or 32"),
            ("--complex 8 -f 16 -t 4", "does not sum"),
            ("--complex 8 -f 16 -j", "does not go with"),
            ("--complex 8 -f 16 -p 1", "does not go with"),
            ("--complex 8 -f 16 -i 1", "does not go with"),
            ("--complex 8 -f 16 --gain 0", "--gain"),
            ("--gain 2", "needs --complex"),
            ("--start -1", "--start"),
            ("--start 1m", "'1m'"),
            ("--duration 0", "--duration"),
            ("--duration inf", "--duration"),
            ("--npol 4", "1 or 2"),
            ("--idle 5", "needs --follow"),
            ("--follow --idle 0", "--idle"),
            ("--name ''", "--name"),
            ("--direct --no-direct", "contradict"),
            ("-d - -j", "-j needs a folder"),
            ("-d - -H", "-H needs a folder"),
            ("-d - other", "one stem"),
            # Port 0 can reach no one, even if these were not refused.
            ("-d 127.0.0.1:0 -j", "-j needs a folder"),
            ("-d 127.0.0.1:0 -H", "-H needs a folder"),
            ("-d 127.0.0.1:0 -p 1,-4", "total power"),
            ("-d 127.0.0.1:0 --complex 8 -f 16", "UDP"),
        ]:
            with self.subTest(flags):
                self.fails(f"scan {flags}", word, status=2)

    def test_spellings_of_one_request(self):
        for arguments in [
            "scan -f 16 -t 4",
            "-f0x10 scan -t 04",
            "-f 16, -t 4, -p 1, -b -1 scan",
            "--ffts=16 --ints 4 --pols 1 --schan 0 --nchan 0 --outidx 0 --ant -1 --batch 1 --splitant scan",
            f"{SMALL} -g 0 --gpu 0 --GPU 0 --memory 1.5GiB --threads 3 --quiet --no-sync -- scan",
            f"{SMALL} --memory 512m scan.0001.raw",
            f"{SMALL} scan.0000.raw scan.0001.raw scan",
        ]:
            with self.subTest(arguments):
                self.assertEqual(self.succeeds(arguments), [FIRST_OUTPUT])
                self.assert_small(GOOD.voltages())
                Path(FIRST_OUTPUT).unlink()

    def test_default_products_are_those_of_rawspec(self):
        words = ["(1048576 x 51)", "(1024 x 3072)"]
        self.fails("-p 1,4 scan", *words, leaving=["scan.rawspec.0001.fil"])
        self.assert_values("scan.rawspec.0001.fil", sigproc.spectra(GOOD.voltages()[0], 8, 128, 4))

    def test_many_products_each_with_all_its_rows(self):
        products = [(1024, 1, 1), (7, 3, -4), (1, 100, -4), (300, 1, -4), (64, 5, -4), (2, 2, -4)]
        names = self.succeeds("-f 1024,7,1,300,64,2 -t 1,3,100,1,5,2 -p 1,-4 -o 9998 scan")
        self.assertEqual(names, [f"scan.rawspec.{number}.fil" for number in range(9998, 10004)])
        for name, product in zip(names, products, strict=True):
            self.assert_values(name, sigproc.spectra(GOOD.voltages()[0], *product))

    def test_each_stem_has_its_own_shape(self):
        four_bit = Recording(bits=4, channels=2)
        save("four", four_bit.join())
        self.succeeds(f"{SMALL} four scan")
        self.assert_small(four_bit.voltages(), "four.rawspec.0000.fil")
        self.assert_small(GOOD.voltages())

    def test_folders_and_odd_names(self):
        Path("12:30 é").mkdir()
        Path("12:30 é/100%s [a].raw").write_bytes(GOOD.join())
        beside = self.succeeds(f"{SMALL} '12:30 é/100%s [a].raw'")
        self.assertEqual(beside, ["12:30 é/100%s [a].rawspec.0000.fil"])
        self.assertEqual(sigproc.read(beside[0])[0]["rawdatafile"], "100%s [a].raw")
        self.assertEqual(self.succeeds(f"{SMALL} -d '12:30 é/' scan"), [f"12:30 é/{FIRST_OUTPUT}"])

    def test_stem_that_ends_like_a_file_name(self):
        save("odd.raw", GOOD.join())
        self.assertEqual(self.succeeds(f"{SMALL} odd.raw"), ["odd.raw.rawspec.0000.fil"])

    def test_neighbouring_files_are_not_part_of_the_sequence(self):
        for name in ["scan2.0002.raw", "scan.0002.raw.partial", "scan.x.0002.raw", "scan.02.raw", "scan.raw"]:
            Path(name).write_bytes(b"other")
        self.succeeds(f"{SMALL} scan")
        self.assert_small(GOOD.voltages())

    def test_auto_says_which_device_it_took(self):
        self.assert_one_line(self.attempt(f"--device auto {SMALL} scan").stderr, ["PU"])
        self.succeeds(f"--device auto --quiet {SMALL} scan")

    def test_auto_names_each_change_of_device(self):
        piped = self.pipe_of("scan.0000.raw")
        lines = self.attempt(f"--device auto {SMALL} scan -", stdin=piped).stderr.splitlines()
        self.assertEqual(["too small" in line for line in lines], [True, False])

    def test_auto_keeps_a_small_job_on_the_cpu(self):
        # The loader names each library that it looks for.
        errors = self.attempt(f"--device auto {SMALL} scan", env=os.environ | {"LD_DEBUG": "libs"}).stderr
        self.assertIn("too small to wait for a GPU", errors)
        self.assertNotIn("libcuda", errors)
