"""The GPU against the CPU, and the choice between them."""

import numpy as np
from running import MaxwellTest
from scenes import antenna, everything

BOUND = 1e-12  # of each file's largest value, as docs/maxwell.md says


class Agreement(MaxwellTest):
    def assert_close(self, run, reference):
        for name in ("maxwell_energy", "total_e_field_z", "total_b_field_y"):
            found, expected = run.series(name)[:, 2:], reference.series(name)[:, 2:]
            np.testing.assert_allclose(found, expected, rtol=0, atol=BOUND * abs(expected).max())

    def test_report_11_and_a_state_that_moves_between_the_devices(self):
        reference = self.solve(everything(12), "--threads 1", device="cpu")
        self.assertEqual(
            self.solve(everything(12), "--threads 2", device="cpu").results(), reference.results()
        )
        run = self.solve(everything(7), device="cpu")
        self.solve(everything(10), within=run)
        self.assert_close(self.solve(everything(12), within=run, device="cpu"), reference)
        found, expected = (np.loadtxt(each.folder / "Maxwell/spectra/box") for each in (run, reference))
        np.testing.assert_allclose(found, expected, rtol=1e-9)


class Choice(MaxwellTest):
    def test_auto_starts_cuda_only_for_a_job_that_pays(self):
        # The loader names each library that it opens.
        text = antenna(2).replace("poynting_vector", "trans_electric_field")
        run = self.solve(text, device="auto", environment={"LD_DEBUG": "files"})
        self.assertIn("too small to wait for a GPU", run.stderr)
        self.assertNotIn("libcuda", run.stderr)
        self.solve(
            antenna(10**5),
            "--dry-run --set Lsize=40",
            within=run,
            device="auto",
            environment={"LD_DEBUG": "files"},
        )
        self.assertRegex(run.stdout, "device +GPU 0")
        self.assertIn("libcuda", run.stderr)

    def test_a_missing_gpu_is_an_error_only_if_it_was_asked_for(self):
        none = {"SIMGPU_DEVICES": "0"}
        self.assertEqual(self.refuses(antenna(2), "GPU", environment=none).results(), {})
        run = self.solve(antenna(10**5), "--dry-run --set Lsize=40", device="auto", environment=none)
        self.assertRegex(run.stdout, "device +CPU")
