"""Tiny jobs that between them take each tool through its readers, devices and writers."""

import importlib.util
import itertools
import json
import os
import shlex
import signal
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import guppi
import numpy as np
import scenes
import simulate
from command import PROGRAM
from running import block
from screens import Screens

SIDE, CELL = 16, 12 * simulate.ARCSEC


@dataclass(frozen=True)
class Job:
    """The command runs in the folder {results}, and {inputs} is the folder that `prepare` has filled.

    What that puts in a folder named `start` is in {results} beforehand. Numbers are written without
    a point, since the rig's own options follow its locale.
    """

    name: str
    arguments: str
    prepare: Callable = lambda: None
    device: str = "gpu"
    rival: str = ""  # further options, for other results in the same files
    resume: str = ""  # further options, to go on after a failure
    piped: str = ""  # the input that goes to standard input; a pipe must hold it all
    compiles: bool = False  # its kernels each time, for want of a cache
    needs: tuple = ()  # modules of Python
    options: tuple = ()  # of the build

    @property
    def tool(self):
        return self.arguments.split()[0]

    def lacks(self):
        built = os.environ["ANYSIZE_TEST_BUILT_WITH"].split()
        missing = [name for name in self.needs if not importlib.util.find_spec(name)]
        return missing + [name for name in self.options if name not in built]


def run_plainly(arguments):
    Path("start").mkdir(exist_ok=True)
    subprocess.run(
        [PROGRAM, *arguments.split(), "--device", "cpu", "--quiet"],
        cwd="start",
        check=True,
        stdout=subprocess.DEVNULL,
    )


def recording():
    made = guppi.Recording(antennas=2, channels=2, samples=256, blocks=3)
    guppi.save("scan", made.join([0]), made.join([1, 2]))
    Path("whole.raw").write_bytes(made.join())


def observation():
    array = simulate.made_up_array("meerkat", 6)
    seen = simulate.observe(array, steps=12, frequencies=np.linspace(150e6, 200e6, 2))
    seen.add([simulate.Source(*simulate.at_pixel(10, 5, SIDE, CELL), flux=2, q=0.25)])
    simulate.write_uvfits(seen, "sky.uvfits")
    pixels = np.zeros((SIDE, SIDE))
    pixels[5, 10] = 2
    simulate.write_model(seen, "sky-model.fits", pixels, CELL)
    return seen


def observation_and_screens():
    Screens(observation(), SIDE * CELL, radians=0.1).write(side=8)


def measurement_set():
    Path("start").mkdir()
    simulate.write_measurement_set(observation(), "start/sky.ms")


def uvh5():
    """With its phase centre as JSON, as older writers have it."""
    import h5py

    seen = observation()
    centre = {
        "cat_type": "sidereal",
        "cat_lon": seen.ra,
        "cat_lat": seen.dec,
        "cat_frame": "icrs",
        "cat_id": 0,
    }
    header = {
        "uvw_array": -seen.uvw,
        "time_array": 2400000.5 + seen.times / simulate.DAY,
        "ant_1_array": seen.stations[:, 0],
        "ant_2_array": seen.stations[:, 1],
        "antenna_numbers": np.arange(len(seen.positions)),
        "freq_array": seen.frequencies,
        "channel_width": 1e6,
        "polarization_array": [-5, -7, -8, -6],
        "phase_center_catalog/field": np.bytes_(json.dumps(centre)),
        "phase_center_id_array": np.zeros(len(seen.uvw), int),
    }
    with h5py.File("sky.uvh5", "w") as file:
        for key, value in header.items():
            file[f"Header/{key}"] = value
        file["Data/visdata"] = seen.values.conj().astype("c8")
        file["Data/flags"] = np.zeros(seen.values.shape, bool)
        file["Data/nsamples"] = np.ones(seen.values.shape, "f4")


def small_antenna(steps):
    text = (
        scenes.antenna(steps, interval=2).replace("Lsize = 4", "Lsize = 2.5").replace("1 | -0.5", "0.5 | 0")
    )
    return text.replace(" + maxwell_total_b_field", "").replace("poynting_vector | axis_x\n", "")


def antenna():
    Path("inp").write_text(small_antenna(2) + "RestartWriteInterval = 1\n")


def long_box():
    ringing = block("UserDefinedInitialMaxwellStates", 'formula | 3 | electric_field | "exp(-r^2)"')
    Path("inp").write_text(scenes.preamble() + scenes.grid(1) + block("Lsize", "1 | 1 | 30") + ringing)


def stopped_antenna():
    Path("inp").write_text(small_antenna(4))
    run_plainly("maxwell ../inp --set steps=3")


def finished_antenna():
    stopped_antenna()
    Path("inp").write_text(small_antenna(2) + "FromScratch = yes\n")


def scattering():
    """A wave meets lossy glass and a metal, within monitors."""
    Path("inp").write_text(
        scenes.preamble("'Glass' | linear_medium", "'Metal' | dispersive_medium")
        + scenes.grid(1)
        + block("Lsize", "3 | 1.5 | 1.5")
        + block("MaxwellBoundaryConditions", "plane_waves | zero | zero")
        + block("LinearMediumBoxSize", "0 | 0 | 0 | 1 | 1 | 1")
        + block("LinearMediumProperties", "2 | 1.5 | 0.4 | 0")
        + "Metal.BoxShape = sphere\nMetal.Radius = 0.6\nMediumPoleEnergy = 150\nMediumPoleDamping = 20\n"
        + block(
            "MaxwellMonitors",
            '"back" | flux_plane | scattered_field | -1 | 0 | 0 | 0 | 1 | 1 | 80 | 160 | 2',
            '"cut" | field_plane | total_field | 0 | 0 | 0 | 1 | 1 | 0 | 100 | 100 | 1',
        )
        + scenes.WAVE
    )


def scene_of_files():
    """An include, a mesh, a table of times and an initial field, and the outputs that need FFTs."""
    Path("start").mkdir()
    Path("start/shape.off").write_text(scenes.TETRAHEDRON)
    Path("start/times.txt").write_text("0 0.5\n0.25 1.5\n")
    Path("start/field.csv").write_text("0.25\n" * 9**3)
    Path("start/box.inp").write_text(
        scenes.preamble("'Glass' | linear_medium") + scenes.grid(1) + "Lsize = 2\nExternalCurrent = yes\n"
    )
    Path("start/inp").write_text(
        "include box.inp\nLinearMediumBoxShape = medium_box_file\nLinearMediumBoxFile = 'shape.off'\n"
        + block("LinearMediumProperties", "2.5 | 1 | 0 | 0")
        + block("LinearMediumOutput", "permittivity | axis_x")
        + block("UserDefinedInitialMaxwellStates", 'file | 3 | electric_field | "field.csv"')
        + block(
            "UserDefinedMaxwellExternalCurrent", 'current_td_function | "0" | "0" | "exp(-r^2)" | 90 | "on"'
        )
        + block("TDFunctions", '"on" | tdf_from_file | "times.txt"')
        + block("MaxwellOutput", "trans_electric_field | vtk")
    )


def saved_search():
    """It is killed once it has saved itself for the first time."""
    Path("start").mkdir()
    search = [os.environ["ANYSIZE_FAULT_RIG"], *shlex.split(f"{SEARCH} --device cpu --save-every 1e-9")]
    for moment in itertools.count(1):
        kill = {"RIG_MOMENT": str(moment), "RIG_SIGNAL": str(int(signal.SIGKILL))}
        assert subprocess.run(search, cwd="start", env=os.environ | kill, capture_output=True).returncode < 0
        for partial in Path("start").glob("*.partial"):
            partial.unlink()
        if any(Path("start").iterdir()):
            return


def patterns():
    Path("finds.rle").write_text("bo$2bo$3o!\n3o2b2o$5b2o!\nxp2_318c\n")


def hauls():
    run_plainly("soup -s test -n 2 -o ../first")
    run_plainly("soup -s other -n 2 -o ../second")


SPEC = "spec -d {results} --no-sync"
IMAGE = "image -name {results}/sky -size 16 16 -scale 12asec"
CLEAN = f"{IMAGE} -niter 4 -mgain 2e-1"
SEARCH = "soup -s test -n 2 --batch 1 --threads 1"
FITS = {"options": ("fits",)}
CPU = {"device": "cpu"}

# The first job of each tool is its usual one.
JOBS = [
    Job("spec", "spec -d {results} -f 16,8 -t 4,2 -H {inputs}/scan", recording, rival="-t 2,4"),
    Job("spec_cpu", f"{SPEC} -f 37,8 -t 2,1 -p 4,1 --taps 1,2 -i 1 -S {{inputs}}/scan", recording, **CPU),
    Job("spec_filter", f"{SPEC} -f 37 -t 2 --taps 2 -i 1 {{inputs}}/scan", recording),
    Job("spec_uncached", f"{SPEC} -f 2 -t 4 -a 0 {{inputs}}/scan", recording, compiles=True),
    Job(
        "spec_h5", f"{SPEC} -j -f 16 -t 4 -a 0 {{inputs}}/scan", recording, needs=("h5py",), options=("hdf5",)
    ),
    Job("spec_pipe", f"{SPEC} -f 16 --complex 32 --name scan -", recording, piped="whole.raw"),
    Job("image", f"{CLEAN} {{inputs}}/sky.uvfits", observation, rival="-weight natural", **FITS),
    Job(
        "image_cube",
        f"{CLEAN} -channels-out 2 -join-channels -multiscale -save-source-list -auto-mask 3 -local-rms "
        "{inputs}/sky.uvfits",
        observation,
        **CPU,
        **FITS,
    ),
    Job(
        "image_aterms",
        f"{IMAGE} -aterm-config {{inputs}}/terms.parset {{inputs}}/sky.uvfits",
        observation_and_screens,
        **FITS,
    ),
    Job(
        "image_predict",
        "image -predict -name {inputs}/sky -out {results}/out.uvfits {inputs}/sky.uvfits",
        observation,
        **FITS,
    ),
    Job("image_uvh5", f"{IMAGE} {{inputs}}/sky.uvh5", uvh5, needs=("h5py",), options=("fits", "hdf5"), **CPU),
    Job(
        "image_set",
        "image -predict -name {inputs}/sky {results}/sky.ms",
        measurement_set,
        needs=("casacore",),
        options=("fits", "casacore"),
        **CPU,
    ),
    Job("maxwell", "maxwell {inputs}/inp", antenna, rival="--set FromScratch=yes --set TDTimeStep=2^-11"),
    Job("maxwell_slabs", "maxwell --memory 400K {inputs}/inp", long_box),
    Job("maxwell_resumed", "maxwell {inputs}/inp", stopped_antenna, **CPU),
    Job("maxwell_afresh", "maxwell {inputs}/inp", finished_antenna, **CPU),
    Job("maxwell_scattering", "maxwell {inputs}/inp", scattering),
    Job("maxwell_files", "maxwell", scene_of_files, **CPU),
    Job("soup", "soup -s test -n 2 --batch 1 -o {results}/haul", rival="-s other", resume="--resume"),
    Job("soup_hauls", "soup -s test -n 3 --batch 2 -i 2 -o {results}", resume="--resume", **CPU),
    Job("soup_resumed", "soup -s test -n 2 --resume", saved_search, **CPU),
    Job("soup_patterns", "soup --patterns {inputs}/finds.rle -o {results}/haul", patterns, **CPU),
    Job("soup_merge", "soup --merge {inputs}/first {inputs}/second -o {results}/haul", hauls, **CPU),
]
