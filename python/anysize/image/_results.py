"""What the imaging job gives back. Angles are in radians, frequencies in Hz and fluxes in Jy."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Kind = Literal["dirty", "psf", "model", "residual", "image", "model-pb", "image-pb"]
Stage = Literal["reading", "weighting", "gridding", "cleaning", "restoring", "writing"]
End = Literal["not cleaned", "threshold", "niter", "nmiter", "negative", "diverged"]


class Beam(NamedTuple):
    """The Gaussian restoring beam."""

    major: float  # full widths at half maximum
    minor: float
    angle: float  # from north through east


class Samples(NamedTuple):
    """How many samples were selected, and what became of them."""

    selected: int  # the sum of the others
    used: int
    flagged: int
    non_finite: int
    off_grid: int


class JobProgress(NamedTuple):
    """How far an imaging job has come."""

    stage: Stage
    done: float  # of the stage, from 0 to 1
    cycle: int
    components: int
    peak: float
    flux: float


@dataclass(frozen=True)
class JobSummary:
    """What an imaging job did, and how it ended."""

    samples: Samples
    beam: Beam | None
    end: End
    device: Literal["cpu", "gpu"]
    seconds: dict[Stage, float]
    width: int
    height: int
    cell: float
    cycles: int
    components: int
    peak: float  # these two of the first Stokes parameter's combined residual
    rms: float
    flux: float  # of its model


@dataclass(frozen=True, eq=False)
class SkyImage:
    """One plane of an image, with its place on the sky and in frequency."""

    pixels: NDArray[np.float32] = field(repr=False)  # [y, x], with east at low x and north at high y
    stokes: str
    beam: Beam | None
    cell: float
    ra: float  # of the phase centre, at pixel [height // 2, width // 2]
    dec: float
    equinox: float  # 0 for ICRS
    frequency: float
    bandwidth: float
    weight: float
    mjd: float
    unit: str
    source: str
    telescope: str

    def _offsets(self, axis: int, step: float) -> NDArray[np.float64]:
        side = self.pixels.shape[axis]
        return np.asarray((np.arange(side) - side // 2) * step, np.float64)

    @property
    def east(self) -> NDArray[np.float64]:
        """The direction cosine l of each column."""
        return self._offsets(1, -self.cell)

    @property
    def north(self) -> NDArray[np.float64]:
        """The direction cosine m of each row."""
        return self._offsets(0, self.cell)

    @property
    def header(self) -> dict[str, str | float]:
        """FITS's keywords for the two axes and the beam, as astropy.wcs.WCS takes them."""
        height, width = self.pixels.shape
        cards: dict[str, str | float] = {"BUNIT": self.unit, "RADESYS": "ICRS", "MJD-OBS": self.mjd}
        axes = [
            ("RA---SIN", width, self.ra % math.tau, -self.cell),
            ("DEC--SIN", height, self.dec, self.cell),
        ]
        for axis, (kind, side, centre, step) in enumerate(axes, 1):
            cards |= {f"CTYPE{axis}": kind, f"CRPIX{axis}": side // 2 + 1, f"CUNIT{axis}": "deg"}
            cards |= {f"CRVAL{axis}": math.degrees(centre), f"CDELT{axis}": math.degrees(step)}
        if self.equinox:
            cards |= {"RADESYS": "FK4" if self.equinox < 1984 else "FK5", "EQUINOX": self.equinox}
        if self.beam:
            cards |= zip(("BMAJ", "BMIN", "BPA"), map(math.degrees, self.beam), strict=True)
        return cards


@dataclass(frozen=True, eq=False)
class Synthesis:
    """The images that a job kept, and the files that it wrote."""

    images: dict[tuple[Kind, int | None, str], SkyImage] = field(repr=False)  # None is all channels combined
    summary: JobSummary
    files: list[Path]

    def get(self, kind: Kind, channel: int | None = None, stokes: str | None = None) -> SkyImage:
        """By default the combined image of the first Stokes parameter, whose PSF serves for all."""
        letters = [letter for made, _, letter in self.images if made == kind]
        if not letters:
            kept = ", ".join(dict.fromkeys(made for made, _, _ in self.images))
            raise KeyError(f"there is no {kind!r} image, only: {kept}")
        letter = stokes.upper() if stokes and kind != "psf" else letters[0]
        return self.images[kind, channel, letter]

    def cube(self, kind: Kind = "image") -> NDArray[np.float32]:
        """[channel, Stokes parameter, y, x]"""
        shape = self.get(kind).pixels.shape
        keys = [key for key in self.images if key[0] == kind and key[1] is not None]
        planes = np.stack([self.images[key].pixels for key in keys])
        return planes.reshape(len({channel for _, channel, _ in keys}), -1, *shape)

    @property
    def dirty(self) -> SkyImage:
        """The image before cleaning, as `get` gives it by default."""
        return self.get("dirty")

    @property
    def psf(self) -> SkyImage:
        """The point spread function, as `get` gives it by default."""
        return self.get("psf")

    @property
    def model(self) -> SkyImage:
        """The cleaner's components, as `get` gives them by default."""
        return self.get("model")

    @property
    def residual(self) -> SkyImage:
        """What cleaning has left, as `get` gives it by default."""
        return self.get("residual")

    @property
    def image(self) -> SkyImage:
        """The restored one."""
        return self.get("image")


@dataclass(frozen=True)
class Description:
    """What a file of visibilities holds."""

    format: str
    telescope: str
    source: str
    correlations: str
    ra: float
    dec: float
    phased: bool
    rows: int
    steps: int
    stations: int
    channels: int
    windows: int
    fields: int
    first_mjd: float
    last_mjd: float
    lowest_frequency: float
    highest_frequency: float
    shortest_uv: float  # these three in wavelengths
    longest_uv: float
    largest_w: float
    scale: float  # these two are suggested, and the defaults
    size: int
