"""The command's options and messages, and the examples."""

import os
import pty
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from running import PROGRAM, MaxwellTest, block, preamble
from scenes import OTHERS, antenna

EXAMPLES = Path(__file__).resolve().parents[3] / "examples" / "maxwell"


class Options(MaxwellTest):
    def test_the_summary_and_quiet(self):
        run = self.solve(antenna(3))
        self.assertRegex(run.stderr, r"3 steps of 17 x 17 x 17 points in .* point-steps a second\n")
        self.assertIn(f"energy {run.energy()[-1]:.6g}; the results are in Maxwell/", run.stderr)
        self.assertEqual(self.solve(antenna(3), "--quiet").stderr, "")

    def test_a_duration_of_less_than_a_step_is_named(self):
        run = self.solve(antenna(3), "--set TDPropagationTime=1e-9")
        self.assertIn("warning: no step was taken", run.stderr)

    def test_set_wins_over_a_named_file(self):
        run = self.solve(None, "--set steps=5 'my input' --set Lsize=3.5", files={"my input": antenna(3)})
        self.assertEqual(run.results(), self.solve(antenna(5).replace("Lsize = 4", "Lsize = 3.5")).results())

    def test_a_dry_run_makes_nothing(self):
        run = self.solve(antenna(7), "--dry-run --set Lsize=30")
        self.assertRegex(run.stdout, r"(?s)121 x 121 x 121 points.*0\.000976562.*steps +7,.* 2\d\d\.\d MiB")
        self.assertEqual(list(run.folder.iterdir()), [run.folder / "inp"])

    def test_a_dry_run_refuses_what_a_run_does(self):
        monitor = block(
            "MaxwellMonitors", '"cut" | field_plane | total_field | 0 | 0 | 0 | 9 | 9 | 0 | 1 | 2 | 9000'
        )
        for text, options, words in [
            (antenna(1), "--set Lsize=1000", "4001 x 4001 x 4001"),
            (antenna(1) + monitor, "--memory 20M", "budget"),
            (OTHERS["polyhedron"](1), "", "shape.off:1"),
        ]:
            for mode in "", " --dry-run":
                self.refuses(text, words, options=options + mode, files={"shape.off": "junk"})
        sizes = [
            float(re.search(r"memory +(\S+) MiB", self.solve(antenna(1) + more, "--dry-run").stdout)[1])
            for more in ("", monitor)
        ]
        self.assertAlmostEqual((sizes[1] - sizes[0]) * 2**20 / (17**2 * 9000 * 6 * 16), 1, delta=0.02)

    def test_what_would_give_nothing_is_named(self):
        metal = preamble("'Metal' | dispersive_medium") + "Lsize = 2\nSpacing = 1\nTDPropagationTime = 0.01\n"
        for text, words in [
            (metal, "'Metal' has no pole"),
            (
                antenna(1).replace(" + maxwell_total_e_field + maxwell_total_b_field", ""),
                "to MaxwellTDOutput",
            ),
            (antenna(1).replace("exp(-r^2)", "exp(-1e5*(x-0.2)^2-r^2)"), "Jz of row 1"),
            (antenna(1).replace("exp(-r^2)", "exp(-1e3*(x-0.2)^2-r^2)"), "at most 4.2e-18"),
        ]:
            for mode in "", "--dry-run":
                self.assertEqual(self.solve(text, mode).stderr.count(words), 1, words)
        for density in "exp(-1e5*r^2)", "1/(r+0.01)^2", "x*exp(-x*x-y*y-z*z)":
            self.assertNotIn("warning", self.solve(antenna(1).replace("exp(-r^2)", density)).stderr)

    def test_plot_says_what_opens_a_vtk_file(self):
        run = self.solve(antenna(4).replace("plane_z", "vtk"))
        command = [PROGRAM, "plot", run.dump_path("e_field.vtk", 4)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "a VTK file.*ParaView.*plane_z")

    def test_progress_is_drawn_on_a_terminal(self):
        run = self.fresh({"inp": antenna(3)})
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        subprocess.run(run.command(), cwd=run.folder, stderr=theirs, check=True)
        self.assertRegex(os.read(ours, 4096).decode(), r"\rstep \d of 3, t = ")


class BadInput(MaxwellTest):
    def test_misuse(self):
        for options in ("--set steps", "--set =1", "--set steps=", "--set 'a=1\nb=2'"):
            self.refuses(antenna(1), "NAME=VALUE", options=options, status=2)
        self.refuses(antenna(1), "second", options="inp other", status=2)

    def test_a_refused_input_makes_nothing(self):
        for text, options, words in [
            (None, "", ["inp", "No such file"]),
            (None, ".", ["directory"]),
            ("", "", ["empty"]),
            ("a = 1\nb = (2\n", "", ["inp:2:"]),
            (antenna(1), "--set steps=1+", [":1:"]),
            (antenna(1), "--set TDTimeStep=1", ["stable"]),
            (antenna(1), "--set Lsize=2000", ["8001 x 8001 x 8001", "needs"]),
            (antenna(1), "--memory 10K", ["17 x 17 x 17", "budget"]),
        ]:
            with self.subTest(words):
                run = self.refuses(text, *words, options=options)
                self.assertEqual(set(run.folder.iterdir()) - {run.folder / "inp"}, set())

    def test_a_named_pipe_is_read_once_and_its_wait_can_be_ended(self):
        for text, status, words in [("b = (2\n", 1, "pipe:1:"), (None, -signal.SIGTERM, "interrupted")]:
            with self.subTest(words), tempfile.TemporaryDirectory() as folder:
                os.mkfifo(f"{folder}/pipe")
                command = [PROGRAM, "maxwell", "--device", "cpu", "pipe"]
                process = subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True)
                self.addCleanup(process.kill)
                with Path(folder, "pipe").open("w") as pipe:
                    if text is None:
                        process.terminate()
                        process.wait(60)
                    else:
                        pipe.write(text)
                self.assertIn(words, process.communicate(timeout=60)[1])
                self.assertEqual(process.returncode, status)

    def test_a_medium_outside_the_box_is_named(self):
        text = preamble("'Lens' | linear_medium") + block("LinearMediumProperties", (4, 1, 0, 0))
        text += "Lsize = 2\nSpacing = 1\nTDPropagationTime = 0.01\nLinearMediumBoxFile = 'lens.off'\n"
        text += block("LinearMediumBoxSize", (9, 0, 0, 1, 1, 1))
        faces = "3 0 2 1\n3 0 1 3\n3 1 2 3\n3 0 3 2\n"
        for x, shape, outside in (0, "box_file", False), (9, "box_file", True), (0, "sphere", True):
            mesh = f"OFF\n4 4 0\n{x} 0 0\n{x + 1} 0 0\n{x} 1 0\n{x} 0 1\n{faces}"
            run = self.solve(f"{text}LinearMediumBoxShape = medium_{shape}\n", files={"lens.off": mesh})
            self.assertEqual(run.stderr.count("'Lens' lies outside the box"), outside, run.stderr)

    def test_a_file_in_the_way_is_found_before_the_first_step(self):
        for name in ("restart", "Maxwell", "exec"):
            run = self.refuses(antenna(10**9), name, files={name: "mine"})
            self.assertEqual((run.folder / name).read_text(), "mine")


class Examples(MaxwellTest):
    def test_each_is_accepted_without_a_warning(self):
        paths = sorted(EXAMPLES.glob("*.inp"))
        self.assertGreater(len(paths), 2)
        for path in paths:
            self.assertEqual(self.solve(path.read_text(), "--dry-run").stderr, "", path)

    def test_the_slab_transmits_as_airy_found(self):
        run = self.solve((EXAMPLES / "slab.inp").read_text())
        omega, _, _, area = np.loadtxt(run.folder / "Maxwell/spectra/transmitted").T
        nanometre = 18.897261328856432
        expected = 1 / (1 + 9 / 16 * np.sin(2 * omega / 137.036 * 500 * nanometre) ** 2)
        np.testing.assert_allclose(area / (5 * nanometre) ** 2, expected, atol=0.01)
