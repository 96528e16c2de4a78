from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

SPEED_OF_LIGHT = 137.035999679

Reals = NDArray[np.float64]
Box = tuple[slice, slice, slice]
End = Literal["finished", "interrupted", "stop file", "wall time"]

# In the order of asz_maxwell_quantity, and with the input's names.
Quantity = Literal[
    "electric_field",
    "magnetic_field",
    "trans_electric_field",
    "trans_magnetic_field",
    "long_electric_field",
    "long_magnetic_field",
    "scattered_electric_field",
    "scattered_magnetic_field",
    "div_electric_field",
    "div_magnetic_field",
    "maxwell_energy_density",
    "poynting_vector",
    "orbital_angular_momentum",
    "external_current",
    "total_current_mxll",
    "charge_density",
    "vector_potential_mag",
    "magnetic_field_diff",
    "points",
    "permittivity",
    "permeability",
    "speed_of_light",
]


@dataclass(frozen=True)
class Facts:
    """What an input comes to. Each triple is for x, y and z."""

    shape: tuple[int, int, int]
    origin: tuple[float, float, float]  # of the first point
    spacing: tuple[float, float, float]
    inner: Box  # the points that no absorber or boundary takes
    time_step: float
    largest_stable_step: float
    steps: int  # within TDPropagationTime
    single_precision: bool
    probes: int
    monitors: int
    device: Literal["cpu", "gpu"]
    slabs: int  # 1 if the grid fits the budget, and 0 in a preview
    field_bytes: int


class Progress(NamedTuple):
    """The step that a run has reached."""

    step: int
    last_step: int
    time: float
    energy: float
    rate: float  # points times steps a second


@dataclass(frozen=True)
class Summary:
    """What a run did, and how it ended."""

    facts: Facts
    folder: Path  # of the Maxwell system's results
    first_step: int  # above 0 if the run went on from a restart file
    reached: Progress
    end: End
    saved: bool
    seconds: float
    stepping_seconds: float


@dataclass(frozen=True, eq=False)
class Series:
    """A row for each step that was reached."""

    times: Reals
    electric_energy: Reals  # of the inner points
    magnetic_energy: Reals
    outer_energy: Reals  # of all other points
    electric: Reals  # [step, probe, component]
    magnetic: Reals

    @property
    def energy(self) -> Reals:
        """Electric and magnetic together."""
        return self.electric_energy + self.magnetic_energy


@dataclass(frozen=True, eq=False)
class Monitor:
    """Where a monitor gathers spectra, and at which frequencies."""

    index: int
    of_flux: bool  # and otherwise of fields
    box: Box
    frequencies: Reals  # angular


class Flux(NamedTuple):
    """A flux monitor's spectrum."""

    frequencies: Reals
    flux: Reals  # energy for each unit of angular frequency
    incident: Reals  # the same of the incident waves, for each unit of area
