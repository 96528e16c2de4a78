"""Maxwell's fields are those of one rank, bit for bit: the restart file holds them all."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
from launching import RANKS, RanksTest, contents, launched
from running import block
from scenes import OTHERS, TETRAHEDRON, antenna, everything

STATE = "restart/Maxwell.state"
SUMMED = "energy", "flux", "box", "trans", "long"  # in the names of files whose sums take another order


class MaxwellTest(RanksTest):
    def solve(self, ranks, text, folder, options=""):
        self.folder(folder, {"inp": text, "shape.off": TETRAHEDRON})
        each = [f"maxwell {own}" for own in options] if isinstance(options, list) else f"maxwell {options}"
        return self.launch(ranks, each, folder)

    def assert_as_alone(self, text, folder):
        self.solve(1, text, f"{folder} alone")
        expected, found = (contents(Path(name), "Maxwell/**/*") for name in (f"{folder} alone", folder))
        self.assertEqual(list(found), list(expected))
        for name in expected:
            if found[name] != expected[name]:
                self.assertTrue(any(word in name for word in SUMMED), name)
                ours, theirs = (np.loadtxt(io.BytesIO(each[name]), ndmin=2) for each in (found, expected))
                for column, wanted in zip(ours.T, theirs.T, strict=True):
                    tolerance = 1e-9 * abs(wanted).max() + 1e-14 * abs(theirs).max()
                    np.testing.assert_allclose(column, wanted, rtol=0, atol=tolerance, err_msg=name)
        self.assertGreater(np.loadtxt(Path(folder, "Maxwell/td.general/maxwell_energy"))[-1, 2], 0)
        self.assertTrue(Path(folder, STATE).read_bytes() == Path(f"{folder} alone", STATE).read_bytes())

    def check(self, name, text, ranks=RANKS, options=""):
        with self.subTest(name):
            self.solve(ranks, text, name, options)
            self.assert_as_alone(text, name)


class Fields(MaxwellTest):
    def test_media_sources_and_monitors(self):
        self.check("all", everything(9))

    def test_a_ring_of_periodic_ranks(self):
        self.check("periodic", OTHERS["polyhedron"](7))


class Cuts(MaxwellTest):
    def test_leapfrog(self):
        self.check("leapfrog", everything(9, "prop_leapfrog"), 2)

    def test_other_kinds_of_state(self):
        for name, text in OTHERS.items():
            self.check(name, text(7), 2)

    def test_more_ranks_than_planes_allow(self):
        self.check("thin", antenna(6), 7)

    def test_a_rank_whose_planes_pass_its_budget(self):
        self.check("slabs", everything(6), 2, ["--threads 2", "--memory 2800K"])

    def test_halos_are_sent_where_memory_cannot_be_shared(self):
        limits = {
            "few addresses": ["prlimit", f"--as={2**50}"],
            "small segments": [
                "unshare",
                "--ipc",
                "sh",
                "-c",
                'echo 4096 >/proc/sys/kernel/shmmax && exec "$@"',
                "sh",
            ],
        }
        for name, limit in limits.items():
            with self.subTest(name):
                if subprocess.run([*limit, "true"], capture_output=True, check=False).returncode != 0:
                    self.skipTest(f"{limit[0]} is not allowed here")
                command = [*limit, *launched(RANKS, "maxwell --quiet")]
                subprocess.run(command, cwd=self.folder(name, {"inp": antenna(6)}), timeout=300, check=True)
                self.assert_as_alone(antenna(6), name)

    def test_a_pipe_is_refused(self):
        os.mkfifo("inp")
        self.assertIn("inp is a pipe", self.launch(2, "maxwell", status=None).stderr)

    def test_helmholtz_parts(self):
        parts = (
            antenna(4)
            .replace("total_b_field", "transverse_e_field")
            .replace("poynting_vector", "long_electric_field")
        )
        self.check("open", parts)
        self.check(
            "ring",
            parts.replace("= cpml", "= not_absorbing")
            + block("MaxwellBoundaryConditions", "zero | periodic | periodic"),
        )


class Restarts(MaxwellTest):
    def test_other_counts_of_ranks(self):
        for ranks, steps in (RANKS, 3), (1, 5), (2, 8), (4, 11):
            self.solve(ranks, everything(steps), "parts")
        self.assert_as_alone(everything(11), "parts")

    def test_a_lost_rank(self):
        def text(steps):
            return antenna(steps, interval=0) + "RestartWriteInterval = 5\n"

        self.lose_a_rank("maxwell", self.folder("lost", {"inp": text(10**9)}), Path("lost", STATE).exists)
        steps = len(Path("lost/Maxwell/td.general/maxwell_energy").read_text().splitlines()) + 10
        self.assertIn("going on from the restart file", self.solve(2, text(steps), "lost").stderr)
        self.assert_as_alone(text(steps), "lost")
