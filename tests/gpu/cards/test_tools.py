"""Small jobs of the command that between them need each of its kinds of kernel, held against the CPU."""

import numpy as np
import sigproc
from command import CommandTest
from guppi import Recording, save
from hunting import SoupTest
from running import MaxwellTest, block, preamble
from scenes import CURRENT, OTHERS, OUTPUTS, TETRAHEDRON, WAVE, everything, grid, small

# A sheet runs into the CPML, and touches a block that has a permittivity of its own.
METALS = (
    preamble("'Sheet' | dispersive_medium", "'Block' | dispersive_medium")
    + grid(9)
    + "Lsize = 4.5\n"
    + "AnalyticalExternalSource = yes\n"
    + "MaxwellAbsorbingBoundaries = cpml\nMaxwellABPMLLoss = 1\n"
    + block("Sheet.LinearMediumBoxSize", "0 | 0 | 0 | 0.6 | 99 | 0.6")
    + block("Block.LinearMediumBoxSize", "0 | 0 | 0.3 | 1 | 1 | 1")
    + block("Sheet.LinearMediumProperties", "1 | 1 | 0 | 0")
    + block("Block.LinearMediumProperties", "2 | 1 | 0 | 0")
    + block("MediumPoles", "150 | 20 | 1 | 0", "100 | 20 | 1 | 120")
    + block("MaxwellMonitors", '"cut" | field_plane | total_field | 0 | 0 | 0 | 1 | 1 | 0 | 3000 | 3000 | 1')
    + CURRENT
    + WAVE
    + OUTPUTS
)
WALLS = small(
    block("MaxwellBoundaryConditions", "mirror_pec | zero | periodic")
    + block("MaxwellAbsorbingBoundaries", "not_absorbing | mask | not_absorbing")
    + "ExternalCurrent = yes\n"
    + block("UserDefinedMaxwellExternalCurrent", 'current_parser | "exp(-(x - 99*t)^2)" | "0" | "0"')
)(2)


class SpecTest(CommandTest):
    def assert_agree(self, flags, **recording):
        save("scan", Recording(channels=1, blocks=2, **recording).join())
        outputs = self.succeeds(f"{flags} --device cpu scan")
        expected = [sigproc.read(path)[1] for path in outputs]
        self.assertEqual(self.succeeds(f"{flags} scan"), outputs)
        for path, values in zip(outputs, expected, strict=True):
            self.assert_values(path, values)


class Spec(SpecTest):
    def test_a_filter_and_a_weighted_sum(self):
        self.assert_agree("-f 64 -t 70 --taps 4 -i 1,2", antennas=2, samples=4800)

    def test_a_long_prime(self):
        self.assert_agree("-f 32771 -t 1", samples=16386)


class MoreSpec(SpecTest):
    def test_the_usual_lengths(self):
        self.assert_agree("-f 8,1024,5240,65536 -t 128,8,2,1 -p 1,-4,1,1", samples=32768)

    def test_other_samples(self):
        for bits, floating in [(2, False), (16, True), (32, True)]:
            with self.case(f"{bits} bits"):
                self.assert_agree("-f 15 -t 2 -p 4", samples=60, bits=bits, floating=floating)


class SolverTest(MaxwellTest):
    def assert_agree(self, text, bound):
        runs = [self.fresh(), self.fresh()]
        for run in runs:
            (run.folder / "shape.off").write_text(TETRAHEDRON)
        self.solve(text, within=runs[0])
        self.solve(text, within=runs[1], device="cpu")
        for names in (["maxwell_energy"], [f"total_e_field_{axis}" for axis in "xyz"]):
            found, expected = (np.hstack([run.series(name)[:, 2:] for name in names]) for run in runs)
            np.testing.assert_allclose(found, expected, rtol=0, atol=bound * abs(expected).max())


class Maxwell(SolverTest):
    def test_media_sources_and_monitors(self):
        self.assert_agree(everything(2), 1e-12)

    def test_metals(self):
        self.assert_agree(METALS, 1e-12)

    def test_walls(self):
        self.assert_agree(OTHERS["a constant boundary"](2), 1e-12)
        self.assert_agree(WALLS, 1e-12)


class MoreMaxwell(SolverTest):
    def test_other_scenes(self):
        for name, scene in OTHERS.items():
            with self.subTest(name):
                self.assert_agree(scene(2), 1e-5)


class Soup(SoupTest):
    def test_a_census(self):
        counts = self.census("-s cards -n 3 --memory 64M").counts
        self.assertIn("xs4_33", counts)
        self.assertEqual(counts, self.census("-s cards -n 3 --memory 64M", device="cpu").counts)
