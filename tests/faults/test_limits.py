"""Input past each limit of the README and the manuals is refused as such, in little memory and time."""

import os
import resource
import shlex
import subprocess
from pathlib import Path

import guppi
import jobs
import scenes
import simulate
from command import PROGRAM, CommandTest
from running import block

MEMORY_CAP, PROCESSOR_SECONDS_CAP = 1 << 30, 10
MIB = 1 << 20


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS_CAP, PROCESSOR_SECONDS_CAP))


def sparse(path, start, size):
    Path(path).write_bytes(start)
    os.truncate(path, size)


class Limits(CommandTest):
    def refuses(self, arguments, reason):
        tool, *words = shlex.split(arguments)
        with self.subTest(reason, arguments=arguments[:80]):
            before = sorted(Path().rglob("*"))
            command = [PROGRAM, tool, "--quiet", "--device", "cpu", "--threads", "2", *words]
            run = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False)
            self.assertIn(run.returncode, (1, 2), run.stderr)
            (error,) = (line for line in run.stderr.splitlines() if "warning:" not in line)
            self.assertRegex(error, f"^anysize: .*({reason})")
            self.assertEqual(sorted(Path().rglob("*")), before)


class Spec(Limits):
    def test_options(self):
        guppi.save("scan", guppi.Recording().join())
        self.refuses(f"spec -f {2**28 + 1} -t 1 scan", "268435456")
        self.refuses("spec -f 4 -t 1 --taps 65 scan", "64")
        self.refuses("spec -f 4 -t 1 --threads 4097 scan", "4096")

    def test_headers(self):
        small = guppi.Recording()
        for keys, reason in [
            ({"BLOCSIZE": 3 * 2**35}, "BLOCSIZE.*68719476736"),
            ({"OBSNCHAN": 2**24 + 1, "BLOCSIZE": 4 * (2**24 + 1)}, "OBSNCHAN.*16777216"),
            ({"NANTS": 4097, "OBSNCHAN": 4097, "BLOCSIZE": 4 * 4097}, "NANTS.*4096"),
            ({"PKTIDX": 2**62 + 1}, "PKTIDX.*4611686018427387904"),
            ({"NBITS": 1}, "NBITS"),
            ({"NBITS": 32}, "NBITS"),
            ({"NBITS": 64, "DATATYPE": "FLOAT"}, "NBITS"),
            ({f"KEY{i}": i for i in range(2560)}, "2560"),
        ]:
            sparse("scan.0000.raw", small.header(0, **keys), 2**37)
            self.refuses("spec -f 4 -t 1 scan", reason)

    def test_lost_blocks(self):
        small = guppi.Recording()
        for lost, reason in (10**10, "hours of zeros"), (10**6, "100 times"):
            guppi.save("scan", small.block(0) + small.block(1, PKTIDX=lost * guppi.PACKETS_IN_BLOCK))
            self.refuses("spec -f 4 -t 1 scan", reason)

    def test_wide_outputs(self):
        header = guppi.Recording(channels=8).header(0, BLOCSIZE=2**33)
        sparse("wide.0000.raw", header, len(header) + 2**33)
        self.refuses(f"spec -f {2**28} -t 1 wide", "fewer channels")
        self.refuses(f"spec -f {2**22} --complex 32 wide", "16777216")


class Image(Limits):
    def setUp(self):
        if "fits" not in os.environ["ANYSIZE_TEST_BUILT_WITH"]:
            self.skipTest("it needs CFITSIO")
        super().setUp()
        jobs.observation_and_screens()

    def test_options(self):
        clean = "image -size 16 16 -scale 12asec -niter 1"
        scales = ",".join(map(str, range(65)))
        self.refuses("image -size 131073 16 -scale 1mas sky.uvfits", "131072")
        self.refuses("image -size 16 131073 -scale 1mas sky.uvfits", "131072")
        self.refuses("image -size 131072 131072 -scale 1mas -pol iquv -niter 1 sky.uvfits", "memory")
        self.refuses(f"{clean} -wgridder-accuracy 1e-13 sky.uvfits", "accuracy")
        self.refuses(f"{clean} -multiscale -multiscale-scales {scales} sky.uvfits", "64")
        self.refuses(f"{clean} -channels-out 2 -join-channels -fit-spectral-pol 17 sky.uvfits", "16")

    def test_files(self):
        lengths = {"NAXIS": 2, "NAXIS1": 131073, "NAXIS2": 131073}
        header = simulate.fits_header({"SIMPLE": True, "BITPIX": -32, **lengths})
        sparse("vast-model.fits", header, len(header) + 4 * 131073**2)
        self.refuses("image -predict -name vast -out out.uvfits sky.uvfits", "131072")
        names = [f"term{i}" for i in range(17)]
        entries = "".join(f"{name}.type = tec\n{name}.images = [ tec.fits ]\n" for name in names)
        Path("many.parset").write_text(f"aterms = [ {' '.join(names)} ]\n{entries}")
        self.refuses("image -size 16 16 -scale 12asec -aterm-config many.parset sky.uvfits", "16")


class Maxwell(Limits):
    def refuses_input(self, text, reason, *media, options=""):
        Path("inp").write_text(scenes.preamble(*media) + scenes.grid(1) + "Lsize = 2\n" + text)
        self.refuses(f"maxwell {options}", reason)

    def test_the_language(self):
        for depth in range(17):
            Path(f"level{depth}").write_text(f"include level{depth + 1}\n")
        Path("level17").touch()
        sparse("vast", b"", 2**36)
        current = "ExternalCurrent = yes\n%UserDefinedMaxwellExternalCurrent\n{}%\n"
        row = 'current_parser | "0" | "0" | {}\n'
        terms = "+".join(f"({'+'.join(f'sin({30 * i + j}*x)' for j in range(30))})" for i in range(30))
        for text, reason in [
            ("#" * 4 * MIB + "\n", "4 MiB"),
            ("include vast\n", "4 MiB"),
            (f'long = "x{" " * MIB}"\n' + current.format(row.format("long") * 5), "4 MiB"),
            ("include level17\n" * 1001, "1000"),
            ("include level0\n", "16"),
            ("include inp\n", "loop"),
            ("".join(f"name{i} = 1\n" for i in range(50001)), "50000"),
            ("a" * 201 + " = 1\n", "200"),
            ("a = " + "1" * 201 + "\n", "200"),
            ("a = " + "(" * 101 + "1" + ")" * 101 + "\n", "100"),
            ("a = " + "-" * MIB + "1\n", "100"),
            (current.format(row.format(f'"{terms}"')), "2000"),
            (current.format(row.format('"x"') * 4097), "4096"),
        ]:
            self.refuses_input(text, reason)

    def test_the_grid(self):
        for text, reason in [
            (block("Lsize", f"{2**22} | 2 | 2"), "16777216"),
            ("Lsize = 2600\n", "1.1e\\+12"),
            ("Lsize = 2500\n", "needs.*TiB"),
            ("DerivativesOrder = 7\n", "1 to 6"),
            ("TDExpOrder = 17\n", "1 to 16"),
            ("MaxwellAbsorbingBoundaries = cpml\nLsize = 4\nMaxwellABPMLPower = 101\n", "100"),
        ]:
            self.refuses_input(text, reason)
        line = block("Lsize", f"{2**21} | 0.25 | 0.25") + block(
            "MaxwellBoundaryConditions", "zero | periodic | periodic"
        )
        self.refuses_input(line, "needs", options="--memory 100M")

    def test_parts(self):
        monitor = '"m{}" | flux_plane | total_field | 0 | 0 | 0 | 1 | 1 | 0 | 1 | 2 | {}'
        wave = 'plane_wave_mx_function | 0 | 0 | 1 | "pulse"'
        self.refuses_input(block("MaxwellMonitors", *(monitor.format(i, 2) for i in range(257))), "256")
        self.refuses_input(block("MaxwellMonitors", monitor.format(0, 100001)), "100000")
        self.refuses_input(scenes.WAVE.replace("%\n", f"{wave}\n" * 4096 + "%\n", 1), "4096")
        self.refuses_input(block("MediumPoles", *["1 | 1"] * 17), "16", "'Metal' | dispersive_medium")
        self.refuses_input("", "64", f"'{'a' * 65}' | linear_medium")
        self.refuses_input("", "electronic", "'Atom' | electronic")

    def test_files(self):
        sparse("times", b"0 1\n", 256 * MIB + 1)
        table = scenes.CURRENT.replace("tdf_gaussian | 1 | 0.01 | 0.015", 'tdf_from_file | "times"')
        self.refuses_input(table, "256 MiB")
        glass = "LinearMediumBoxShape = medium_box_file\nLinearMediumBoxFile = 'shape.off'\n"
        glass += block("LinearMediumProperties", "2 | 1 | 0 | 0")
        for mesh in f"OFF\n{2**27 + 1} 4 0\n", scenes.TETRAHEDRON.replace("3 0 2 1", f"{2**27 + 1} 0 2 1"):
            Path("shape.off").write_text(mesh)
            self.refuses_input(glass, "134217728", "'Glass' | linear_medium")


class Soup(Limits):
    def test_searches(self):
        for options, reason in [
            ("--rule b03s23", "B0"),
            ("--rule b2-a3s23", "isotropic"),
            ("--rule 345/2/4", "Generations"),
            ("--rule b2s34h", "hexagonal"),
            ("--symmetry C6", "hexagonal"),
            ("--symmetry iiiiiC1", "4 times"),
            (f"--first {2**63 - 1}", "922337"),
        ]:
            self.refuses(f"soup -s test -n 2 {options}", reason)

    def test_patterns(self):
        side = 2**20
        for text, reason in [
            ("1024o$" * 1024 + "o!", "1048576"),
            (f"o{side}bo!", "1048576"),
            (f"o{side}$o!", "1048576"),
            (f"{side}o$" * side + "!", "1048576"),
            ("b" * 16 * MIB + "o!", "16 MiB"),
        ]:
            Path("large.rle").write_text(f"x = 1, y = 1\n{text}\n")
            self.refuses("soup --patterns large.rle -o haul", reason)
