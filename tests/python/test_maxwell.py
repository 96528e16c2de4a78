import os
import signal
import threading
import time

import numpy as np
import pytest

import anysize
from anysize import maxwell
from anysize.maxwell import SPEED_OF_LIGHT as C
from anysize.maxwell import words as w

RING = {
    "Systems": ["Maxwell", w.maxwell],
    "Lsize": [8, 0.75, 0.5],
    "Spacing": [0.25, 0.5, 0.5],
    "MaxwellBoundaryConditions": w.periodic,
    "TDTimeStep": 0.05 / C,
    "TDPropagationTime": 40.5 * w.TDTimeStep,
    "MaxwellFieldsCoordinate": np.array([[1, 0, 0], [-3, 0.5, 0]]),
}
K = 2 * np.pi / 8
WAVE = RING | {
    "k": K,
    "UserDefinedInitialMaxwellStates": [
        [w.formula, 3, w.electric_field, "cos(k*x)"],
        [w.formula, 2, w.magnetic_field, f"-cos(k*x)/{C}"],
    ],
}


def test_a_written_wave_travels(device):
    with maxwell.Solver(RING, device=device) as solver:
        x, _, _ = solver.mesh()
        solver.write((0, 0, np.cos(K * x)), (0, -np.cos(K * x) / C, 0))
        series = solver.record()
        assert (solver.step, solver.facts.shape, solver.facts.device) == (40, (64, 3, 2), device)
        assert np.allclose(solver.read()[2], np.cos(K * (x - C * solver.time)), rtol=0, atol=1e-6)
    phases = K * (np.array([1, -3]) - C * series.times[:, None])
    assert np.allclose(series.electric[..., 2], np.cos(phases), rtol=0, atol=1e-6)
    assert np.allclose(series.magnetic[..., 1] * C, -np.cos(phases), rtol=0, atol=1e-6)
    assert np.allclose(series.energy, 16 * 1.5 * 1 / (8 * np.pi))
    with pytest.raises(ValueError, match="closed"):
        solver.read()


def test_regions_are_indexed_as_in_numpy():
    solver = maxwell.Solver(RING, device="cpu")
    field = np.random.default_rng(0).normal(size=(3, *solver.facts.shape))
    solver.write(magnetic=field)
    for at in [
        (),
        np.s_[3:-2],
        np.s_[:, 1],
        np.s_[-1, :, 1:],
        np.s_[..., 1],
        np.s_[2, ..., 0],
        solver.probes[1],
    ]:
        expected = field[:, *np.index_exp[at]]
        assert solver.read("magnetic_field", at).shape == expected.shape
        assert np.allclose(solver.read("magnetic_field", at), expected)
    solver.write(electric=(1, 2, 3), at=np.s_[5, 0, 1])
    assert np.allclose(solver.read(at=(5, 0, 1)), [1, 2, 3]) and np.count_nonzero(solver.read()) == 3
    density = (solver.read() ** 2 + (C * field) ** 2).sum(0) / (8 * np.pi)
    assert np.allclose(solver.read("maxwell_energy_density"), density)
    assert np.allclose(solver.read("speed_of_light"), C)
    for at in [np.s_[::2], np.s_[64], np.s_[3:3], np.s_[0, 0, 0, 0], np.s_[..., 0, ...]]:
        with pytest.raises(IndexError):
            solver.read(at=at)
    with pytest.raises(ValueError, match="finite"):
        solver.write((0, np.nan, 0))
    with pytest.raises(TypeError):
        solver.write((0, 1j, 0))


def test_spectra_of_a_passing_pulse():
    pulse = RING | {
        "Lsize": [12, 0.25, 0.25],
        "MaxwellBoundaryConditions": [w.plane_waves, w.periodic, w.periodic],
        "MaxwellAbsorbingBoundaries": [w.cpml, w.not_absorbing, w.not_absorbing],
        "MaxwellFieldsCoordinate": [0, 0, 0],
        "MaxwellIncidentWaves": [w.plane_wave_mx_function, 0, 0, 1 + 1j, "pulse"],
        "MaxwellFunctions": ["pulse", w.mxf_gaussian_wave, 1, 0, 0, -22, 0, 0, 2],
        "MaxwellMonitors": [
            [name, kind, w.total_field, 0, 0, 0, 0, 9, 9, 0.8 * C, 1.2 * C, 3]
            for name, kind in [("through", w.flux_plane), ("on", w.field_plane)]
        ],
    }
    solver = maxwell.Solver(pulse, overrides={"TDPropagationTime": 35 / w.c}, device="cpu")
    series = solver.record()
    frequencies, flux, incident = solver.flux("through")
    assert np.allclose(frequencies, [0.8 * C, C, 1.2 * C])
    assert np.allclose(flux / incident, 0.5 * 0.5, rtol=1e-3)
    electric, magnetic = solver.transform("on", -1)
    direct = series.electric[:, 0, 2] @ np.exp(1.2j * C * series.times) * solver.facts.time_step
    assert electric.shape == (3, 1, 1, 1)
    assert np.allclose([electric[2].item(), -C * magnetic[1].item()], direct, rtol=1e-3, atol=0)
    with pytest.raises(ValueError, match="no monitor"):
        solver.flux("past")


def test_the_job_agrees_with_the_solver(tmp_path):
    (tmp_path / "wave.inp").write_text(maxwell.to_text(WAVE))
    seen = []
    summary = maxwell.run(tmp_path / "wave.inp", tmp_path / "out", device="cpu", progress=seen.append)
    assert (summary.end, summary.reached.step, seen[-1].last_step) == ("finished", 40, 40)
    energy = maxwell.Solver(maxwell.to_text(WAVE), device="cpu").record().energy
    assert np.allclose(np.loadtxt(summary.folder / "td.general/maxwell_energy")[1:, 2], energy, rtol=1e-14)
    longer = {"TDPropagationTime": 50.5 * 0.05 / C}
    assert maxwell.run(WAVE, tmp_path / "out", overrides=longer, device="cpu").first_step == 40
    assert maxwell.preview(WAVE, overrides=longer).steps == 50


def test_a_job_that_its_caller_ends_can_go_on(tmp_path):
    def stop(progress):
        if progress.step > 0:
            raise ZeroDivisionError

    endless = WAVE | {"TDPropagationTime": 1e5}
    with pytest.raises(ZeroDivisionError):
        maxwell.run(endless, tmp_path, device="cpu", progress=stop)
    summary = maxwell.run(endless, tmp_path, overrides={"Walltime": 1e-4}, device="cpu")
    assert summary.first_step > 0 and summary.end == "wall time" and summary.saved


def test_a_saved_state_goes_on(tmp_path):
    first, second = (maxwell.Solver(WAVE, device="cpu") for _ in range(2))
    first.advance(7)
    first.save(tmp_path / "state")
    second.load(tmp_path / "state")
    assert np.array_equal(first.record().electric, second.record().electric) and second.step == 40
    with pytest.raises(FileNotFoundError):
        second.load(tmp_path / "absent")


def test_arithmetic_on_words():
    step = (2**w.pi - w.e**2) / 3000
    assert maxwell.preview(RING | {"TDTimeStep": step}).time_step == pytest.approx(
        (2**np.pi - np.e**2) / 3000
    )


def test_strings_stay_strings(tmp_path):
    table = tmp_path / "a # b | 'c' % é\\"
    table.write_text("0 2\n1 2\n")
    driven = RING | {
        "ExternalCurrent": True,
        "TDFunctions": ['"', w.tdf_from_file, table],
        "UserDefinedMaxwellExternalCurrent": [w.current_td_function, "1", 0, 0, 0, '"'],
    }
    assert np.allclose(maxwell.Solver(driven, device="cpu").read("external_current")[0], 2)
    with pytest.raises(ValueError, match="without quotes"):
        maxwell.preview(RING | {"MaxwellBoundaryConditions": "periodic"})
    for bad in [{"a": "1\nb = 2"}, {"a": "'\""}, {"a = 1\nb": 2}, {"a": np.inf}]:
        with pytest.raises(ValueError):
            maxwell.to_text(bad)
    for text in ["1 | 2", "1\nb = 2", "b = 2", "1 # 2"]:
        with pytest.raises(ValueError, match="not one expression"):
            maxwell.Expression(text)


def test_warnings_and_errors():
    with pytest.warns(anysize.InputWarning, match="did you mean TDExpOrder"):
        maxwell.Solver(RING | {"TDExpOrdre": 2}, device="cpu")
    with pytest.raises(ValueError, match="stable"):
        maxwell.Solver(RING | {"TDTimeStep": 1}, device="cpu")
    with pytest.raises(FileNotFoundError):
        maxwell.preview("absent.inp")


def test_ctrl_c_from_a_thread_that_runs_meanwhile():
    solver, refusals = maxwell.Solver(WAVE, device="cpu"), []

    def interrupt():
        while not solver._lock.locked():
            time.sleep(0.001)
        time.sleep(0.05)
        try:
            solver.read()
        except RuntimeError as error:
            refusals.append(error)
        os.kill(os.getpid(), signal.SIGINT)

    thread = threading.Thread(target=interrupt)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        solver.advance(10**9)
    thread.join()
    unbroken = maxwell.Solver(WAVE, device="cpu")
    unbroken.advance(solver.step)
    assert refusals and np.array_equal(solver.read(), unbroken.read())
