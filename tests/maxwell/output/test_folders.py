"""Restarts, earlier results, and runs that cannot go on."""

import resource
import shutil
import signal
import subprocess

from known import Grid
from running import MaxwellTest, block

ENERGY = "Maxwell/td.general/maxwell_energy"
AFRESH = "FromScratch = yes\n"


def rich_input(steps, point=(0, 0, 0)):
    return (
        Grid((2.5, 2, 3)).input("electric_field", steps=steps, formats="axis_x + vtk")
        + "MaxwellOutputInterval = 2\n"
        + "MaxwellTDOutput = maxwell_energy + maxwell_total_e_field + maxwell_transverse_b_field\n"
        + block("MaxwellFieldsCoordinate", point)
        + block(
            "MaxwellMonitors",
            "'cut' | field_plane | total_field | 0 | 0 | 0 | 1 | 1 | 0 | 1 | 2 | 2",
            "'out' | flux_box | total_field | 0 | 0 | 0 | 1 | 1 | 1 | 1 | 2 | 2",
        )
    )


class Folders(MaxwellTest):
    def test_a_restart_drops_what_came_after_it(self):
        run = self.solve(rich_input(4))
        self.solve(rich_input(9) + "RestartWrite = no\n", within=run)
        torn = run.folder / "Maxwell/td.general/total_e_field_x"
        torn.write_text("".join(torn.read_text().splitlines(keepends=True)[: 6 + 5]) + "  ")
        shutil.rmtree(run.dump_path("", 4))
        self.solve(rich_input(7), within=run)
        self.assertEqual(run.results(), self.solve(rich_input(7)).results())
        self.assertFalse(run.dump_path("", 8).exists())

    def test_a_restart_names_missing_rows_and_keeps_a_foreign_series(self):
        run = self.solve(rich_input(4))
        (run.folder / ENERGY).unlink()
        self.assertIn("steps from 0 to 4", self.solve(rich_input(6), within=run).stderr)
        self.assertEqual(list(run.series("maxwell_energy")[:, 0]), [5, 6])
        before = run.results()
        self.refuses(rich_input(8, point=(0.5, 0, 0)), "FromScratch", within=run)
        self.assertEqual(run.results(), before)

    def test_a_fresh_run_sets_earlier_results_aside(self):
        run = self.solve(rich_input(4))
        earlier = run.results()
        copies = {
            "Maxwell/spectra/out.reference": earlier["Maxwell/spectra/out"],
            "Maxwell/td.general/maxwell_energy.old": earlier[ENERGY],
            "Maxwell/output_iter/td.0000004/e_field.vtk.png": b"picture",
            "Maxwell/output_iter/kept/e_field.vtk": b"field",
            "Maxwell/previous/notes": b"notes",
        }
        for name, content in copies.items():
            (run.folder / name).parent.mkdir(exist_ok=True)
            (run.folder / name).write_bytes(content)
        plain = Grid().input("magnetic_field") + AFRESH
        own = self.solve(plain).results()
        for previous in (earlier, own):
            aside = {
                name.replace("Maxwell/", "Maxwell/previous/"): content for name, content in previous.items()
            }
            self.assertEqual(self.solve(plain, within=run).results(), own | copies | aside)
            self.assertFalse(run.dump_path("", 2).exists())

    def test_a_file_in_the_place_of_a_folder(self):
        self.refuses(Grid().input(), "Maxwell", "cannot make this folder", files={"Maxwell": ""})

    def test_files_that_cannot_grow(self):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (12000, 12000))

        for text, name in (
            (Grid().input("electric_field"), "e_field.vtk"),
            (Grid().input(steps=99), "maxwell_energy"),
        ):
            run = self.fresh({"inp": text})
            result = subprocess.run(
                run.command(), cwd=run.folder, preexec_fn=limit, capture_output=True, text=True, check=False
            )
            self.assertEqual(result.returncode, 1)
            self.assertIn(f"{name}: cannot write", result.stderr)
            self.assertEqual(list(run.results()), [ENERGY])

    def test_fields_that_are_not_finite(self):
        current = block(
            "UserDefinedMaxwellExternalCurrent", 'current_parser | "0" | "0" | "1e300*step(t - 0.0025)"'
        )
        text = Grid().input(steps=9) + "ExternalCurrent = yes\n" + current
        run = self.refuses(text, "not finite at step 3", "maxwell_energy")
        self.assertEqual(len(run.energy()), 3)

    def test_fields_that_are_not_finite_reach_no_other_file(self):
        """They overflow at step 3, far from the only probe."""
        current = 'current_parser | "0" | "0" | "1e300*step(t - 0.0025)*step(z - 29)"'
        common = "ExternalCurrent = yes\nMaxwellPrecision = single_precision\nDerivativesOrder = 1\n"
        common += "MaxwellTDOutput = maxwell_total_e_field\n" + block("MaxwellFieldsCoordinate", (0, 0, -29))
        common += block("UserDefinedMaxwellExternalCurrent", current)
        monitor = block(
            "MaxwellMonitors", "'cut' | field_plane | total_field | 0 | 0 | 29 | 1 | 1 | 0 | 1 | 2 | 2"
        )
        dump = block("MaxwellOutput", "electric_field | axis_z") + "MaxwellOutputInterval = 4\n"
        for more, step in [(monitor, 9), (dump, 4), ("RestartWriteInterval = 5\n", 5)]:
            with self.subTest(more):
                run = self.refuses(
                    Grid((1, 1, 30)).input(steps=9) + common + more, f"not finite at step {step}"
                )
                self.assertFalse(run.dump_path("", 4).exists())
                self.assertFalse([*run.folder.glob("restart/*"), *run.folder.glob("Maxwell/spectra/*")])
