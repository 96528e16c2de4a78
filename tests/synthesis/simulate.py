"""Made-up observations, by the direct sum. Only write_measurement_set needs more than NumPy.

    seen = observe(made_up_array("meerkat", 16), steps=20, frequencies=np.linspace(1e9, 1.2e9, 8))
    seen.add([Source(*at_pixel(40, 70, 128, cell), flux=2, index=-0.7)])
    seen.add_noise(0.1)
    write_uvfits(seen, "sky.uvfits")

Angles are in radians, and the signs are those of anysize/image.h.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

LIGHT = 299792458.0
ARCSEC = np.pi / 180 / 3600
DAY = 86400.0
START = 60000 * DAY
ROWS_AT_ONCE = 1 << 13
# Latitude and longitude in degrees, and the radii of the core and of the whole in metres.
SITES = {"meerkat": (-30.7, 21.4, 400, 4000), "lofar": (52.9, 6.9, 1500, 40000)}


@dataclass
class Source:
    east: float  # the direction cosines l and m
    north: float
    flux: float = 1  # at the middle of the band, unless `frequency` is given
    index: float = 0
    q: float = 0  # these three as shares of the flux
    u: float = 0
    v: float = 0
    major: float = 0  # a Gaussian's full widths at half maximum, and its angle from north through east
    minor: float = 0
    angle: float = 0
    frequency: float = 0

    def brightness(self, circular):
        q, u, v = (self.v, self.q, self.u) if circular else (self.q, self.u, self.v)
        return self.flux * np.array([[1 + q, u + 1j * v], [u - 1j * v, 1 - q]])

    def fringe(self, uvw, frequencies):
        """[rows][channels], for a flux of 1."""
        u, v, w = uvw.T[:, :, None] * (frequencies / LIGHT)
        along = (u * np.sin(self.angle) + v * np.cos(self.angle)) * self.major
        across = (u * np.cos(self.angle) - v * np.sin(self.angle)) * self.minor
        fall = np.pi**2 / np.log(16) * (along**2 + across**2)
        turns = u * self.east + v * self.north + w * n_less_one(self.east, self.north)
        spectrum = (frequencies / (self.frequency or frequencies.mean())) ** self.index
        return spectrum * np.exp(2j * np.pi * turns - fall)


def n_less_one(east, north):
    square = east**2 + north**2
    return -square / (1 + np.sqrt(1 - square))


def at_pixel(x, y, side, cell):
    """The direction cosines of a pixel, counted from 0."""
    return (side // 2 - x) * cell, (y - side // 2) * cell


def made_up_array(site="meerkat", stations=64, seed=0):
    """[stations][3] in ITRF metres: two thirds in a core, and the rest ever further out."""
    latitude, longitude, core, whole = SITES[site]
    random = np.random.default_rng(seed)
    outer = stations // 3
    radii = np.r_[core * np.sqrt(random.random(stations - outer)), np.geomspace(core, whole, outer + 1)[1:]]
    places = radii * np.exp(2.4j * np.arange(stations))
    polar, around = np.exp(1j * np.radians([latitude, longitude]))
    up = np.array([polar.real * around.real, polar.real * around.imag, polar.imag])
    east = np.array([-around.imag, around.real, 0])
    return 6371e3 * up + np.outer(places.real, east) + np.outer(places.imag, np.cross(up, east))


def read_layout(path):
    """A CSV file with one station's ITRF metres on each line, perhaps under a heading."""
    positions = np.genfromtxt(path, delimiter=",")
    return positions[np.isfinite(positions).all(axis=1)]


@dataclass
class Observation:
    positions: np.ndarray
    frequencies: np.ndarray  # evenly spaced
    ra: float
    dec: float
    circular: bool
    interval: float
    station_uvw: np.ndarray  # [steps][stations][3]
    uvw: np.ndarray  # [rows][3], in metres; rows go by time, and then by baseline
    times: np.ndarray  # seconds from MJD 0
    stations: np.ndarray  # [rows][2]
    values: np.ndarray  # [rows][channels][4]: XX, XY, YX, YY, or likewise with R and L
    weights: np.ndarray  # likewise; negative where flagged

    @property
    def width(self):
        return self.frequencies[1] - self.frequencies[0] if len(self.frequencies) > 1 else 1e6

    @property
    def longest_uv(self):
        """In wavelengths."""
        return np.hypot(*self.uvw.T[:2]).max() * self.frequencies.max() / LIGHT

    def pieces(self):
        return [slice(first, first + ROWS_AT_ONCE) for first in range(0, len(self.uvw), ROWS_AT_ONCE)]

    def add(self, sources, gains=None):
        """`gains(stations, times, frequencies, east, north)` gets the first two as [rows][1], and returns
        what broadcasts to [rows][channels], or a tuple of two such for the two feeds."""
        for rows in self.pieces():
            for source in sources:
                matrices = source.brightness(self.circular)
                if gains:
                    first, second = (self._feeds(gains, rows, end, source) for end in (0, 1))
                    matrices = first[..., :, None] * matrices * second[..., None, :].conj()
                seen = source.fringe(self.uvw[rows], self.frequencies)[..., None, None] * matrices
                self.values[rows] += seen.reshape(self.values[rows].shape)

    def _feeds(self, gains, rows, end, source):
        stations, times = self.stations[rows, end, None], self.times[rows, None]
        gain = gains(stations, times, self.frequencies, source.east, source.north)
        return np.stack(np.broadcast_arrays(*(gain if isinstance(gain, tuple) else (gain, gain))), axis=-1)

    def add_noise(self, sigma, seed=0):
        """To each real and imaginary part."""
        random = np.random.default_rng(seed)
        for rows in self.pieces():
            parts = self.values[rows].view("f")
            parts += np.float32(sigma) * random.standard_normal(parts.shape, "f")

    def flag(self, share, seed=0):
        """All the correlations of samples drawn at random, whose values become wild."""
        chosen = np.random.default_rng(seed).random(self.values.shape[:2], "f") < share
        self.weights[chosen] = -abs(self.weights[chosen])
        self.values[chosen] = 1e6


def observe(
    positions, steps=16, frequencies=(1.4e9,), hours=6, ra=1.0, dec=None, circular=False, autos=False
):
    """An empty sky with weights of 1, tracked through its transit. By default it passes near the zenith."""
    x, y, z = positions.mean(axis=0)
    dec = np.arctan2(z, np.hypot(x, y)) + np.copysign(0.2, z) if dec is None else dec
    interval = hours * 3600 / steps
    offsets = (np.arange(steps) + 0.5) * interval
    angles = (offsets - hours * 1800)[:, None] * (2 * np.pi / 86164.1) - np.arctan2(y, x)
    x, y, z = (positions - (x, y, z)).T
    toward = x * np.cos(angles) - y * np.sin(angles)
    u = x * np.sin(angles) + y * np.cos(angles)
    each = np.stack([u, z * np.cos(dec) - toward * np.sin(dec), z * np.sin(dec) + toward * np.cos(dec)], -1)
    first, second = np.triu_indices(len(positions), 0 if autos else 1)
    shape = (steps * len(first), len(frequencies), 4)
    return Observation(
        *(positions, np.asarray(frequencies, float), ra, dec, circular, interval, each),
        uvw=(each[:, first] - each[:, second]).reshape(-1, 3),
        times=np.repeat(START + offsets, len(first)),
        stations=np.tile(np.c_[first, second], (steps, 1)),
        values=np.zeros(shape, "F"),
        weights=np.ones(shape, "f"),
    )


def fits_header(cards):
    def text(value):
        if isinstance(value, str):
            return f"'{value:8}'"
        return f"{'FT'[value] if isinstance(value, bool) else str(value).upper():>20}"

    lines = "".join(f"{key:8}= {text(value)}".ljust(80) for key, value in cards.items()) + "END"
    return (lines + " " * (-len(lines) % 2880)).encode()


def fits_axes(axes, first=1):
    """From each axis's length, type, reference pixel, value and step."""
    cards = {f"NAXIS{n}": axis[0] for n, axis in enumerate(axes, first)}
    rest = {}
    for n, axis in enumerate(axes, first):
        rest |= {f"{key}{n}": value for key, value in zip(("CTYPE", "CRPIX", "CRVAL", "CDELT"), axis[1:])}  # noqa: B905
    return cards, rest


def end_unit(file):
    file.write(bytes(-file.tell() % 2880))


def write_station_table(seen, file):
    rows = np.zeros(len(seen.positions), [("ANNAME", "S8"), ("STABXYZ", ">f8", 3), ("NOSTA", ">i4")])
    rows["ANNAME"] = [f"S{n:03}" for n in range(len(rows))]
    rows["STABXYZ"], rows["NOSTA"] = seen.positions, np.arange(len(rows)) + 1
    cards = {"XTENSION": "BINTABLE", "BITPIX": 8, "NAXIS": 2, "NAXIS1": rows.itemsize, "NAXIS2": len(rows)}
    cards |= {"PCOUNT": 0, "GCOUNT": 1, "TFIELDS": 3, "EXTNAME": "AIPS AN", "EXTVER": 1, "FRAME": "ITRF"}
    for n, form in enumerate(("8A", "3D", "1J")):
        cards |= {f"TTYPE{n + 1}": rows.dtype.names[n], f"TFORM{n + 1}": form}
    file.write(fits_header(cards) + rows.tobytes())
    end_unit(file)


def write_uvfits(seen, path):
    channels = len(seen.frequencies)
    lengths, axes = fits_axes(
        [
            (3, "COMPLEX", 1.0, 1.0, 1.0),
            (4, "STOKES", 1.0, -1.0 if seen.circular else -5.0, -1.0),
            (channels, "FREQ", 1.0, seen.frequencies[0], seen.width),
            (1, "RA", 1.0, np.degrees(seen.ra), 1.0),
            (1, "DEC", 1.0, np.degrees(seen.dec), 1.0),
        ],
        first=2,
    )
    cards = {"SIMPLE": True, "BITPIX": -32, "NAXIS": 6, "NAXIS1": 0, **lengths, "GROUPS": True, "PCOUNT": 7}
    cards |= {"GCOUNT": len(seen.uvw), "EXTEND": True, **axes, "OBJECT": "SKY", "TELESCOP": "MADE-UP"}
    for n, name in enumerate(("UU", "VV", "WW", "DATE", "DATE", "ANTENNA1", "ANTENNA2"), 1):
        cards |= {
            f"PTYPE{n}": name,
            f"PSCAL{n}": 1.0,
            f"PZERO{n}": START / DAY + 2400000.5 if n == 4 else 0.0,
        }
    with Path(path).open("wb") as file:
        file.write(fits_header(cards | {"EPOCH": 2000.0, "BUNIT": "JY"}))
        for rows in seen.pieces():
            days = (seen.times[rows] - START) / DAY
            groups = np.empty(len(days), [("head", ">f4", 7), ("body", ">f4", (channels, 4, 3))])
            coarse = days.astype("f")
            groups["head"] = np.c_[seen.uvw[rows] / LIGHT, coarse, days - coarse, seen.stations[rows] + 1]
            for part, array in enumerate((seen.values.real, seen.values.imag, seen.weights)):
                for theirs, ours in enumerate((0, 3, 1, 2)):
                    groups["body"][:, :, theirs, part] = array[rows, :, ours]
            groups.tofile(file)
        end_unit(file)
        write_station_table(seen, file)


def write_model(seen, path, pixels, cell):
    """A FITS image of Stokes I in Jy for each pixel, [y][x], about the observation's phase centre."""
    height, width = pixels.shape
    lengths, axes = fits_axes(
        [
            (width, "RA---SIN", width // 2 + 1.0, np.degrees(seen.ra), -np.degrees(cell)),
            (height, "DEC--SIN", height // 2 + 1.0, np.degrees(seen.dec), np.degrees(cell)),
            (1, "FREQ", 1.0, seen.frequencies.mean(), abs(seen.width) * len(seen.frequencies)),
            (1, "STOKES", 1.0, 1.0, 1.0),
        ]
    )
    cards = {"SIMPLE": True, "BITPIX": -32, "NAXIS": 4, **lengths, **axes, "CUNIT1": "deg", "CUNIT2": "deg"}
    with Path(path).open("wb") as file:
        file.write(fits_header(cards | {"BUNIT": "JY/PIXEL", "EQUINOX": 2000.0}))
        file.write(pixels.astype(">f4").tobytes())
        end_unit(file)


def write_gains(seen, path, cell):
    """Beams of different widths."""
    side, stations = 16, len(seen.positions)
    step = np.degrees(cell)
    y, x = np.mgrid[:side, :side] - side // 2
    gains = np.zeros((stations, 4, side, side))
    gains[:, ::2] = np.exp(-(x**2 + y**2) / np.linspace(300, 900, stations)[:, None, None, None])
    lengths, axes = fits_axes(
        [
            (side, "RA---SIN", side // 2 + 1.0, np.degrees(seen.ra), -step),
            (side, "DEC--SIN", side // 2 + 1.0, np.degrees(seen.dec), step),
            (4, "MATRIX", 1.0, 1.0, 1.0),
            (stations, "ANTENNA", 1.0, 0.0, 1.0),
            (1, "FREQ", 1.0, 5e8, 1e9),
            (1, "TIME", 1.0, START, 1.0),
        ]
    )
    with Path(path).open("wb") as file:
        file.write(fits_header({"SIMPLE": True, "BITPIX": -32, "NAXIS": 6, **lengths, **axes}))
        file.write(gains.astype(">f4").tobytes())
        end_unit(file)


def read_image(path):
    """The header and the first plane of a FITS image of single precision."""
    header = {}
    with Path(path).open("rb") as file:
        while (card := file.read(80).decode()).rstrip() not in ("END", "") or card.isspace():
            value = card[10:].strip()
            if card[8:10] == "= ":
                word = value.split("/")[0].strip()
                header[card[:8].strip()] = (
                    value.split("'")[1].strip()
                    if "'" in word
                    else word == "T"
                    if word in "TF"
                    else float(word)
                )
        shape = int(header["NAXIS2"]), int(header["NAXIS1"])
        pixels = np.fromfile(file, ">f4", shape[0] * shape[1], offset=-file.tell() % 2880)
    return header, pixels.reshape(shape).astype("f")


def fill_table(path, **columns):
    """Adds rows to a table of a Measurement Set."""
    from casacore import tables

    with tables.table(str(path), readonly=False, ack=False) as table:
        first = table.nrows()
        table.addrows(len(next(iter(columns.values()))))
        for name, cells in columns.items():
            table.putcol(name, np.asarray(cells), first)


def describe_window(path, frequencies, width, types):
    """Adds a spectral window, a set of correlations and their data description."""
    from casacore import tables

    number = tables.table(f"{path}/DATA_DESCRIPTION", ack=False).nrows()
    widths = [np.full(len(frequencies), width)]
    fill_table(
        f"{path}/SPECTRAL_WINDOW",
        NUM_CHAN=[len(frequencies)],
        CHAN_FREQ=[frequencies],
        REF_FREQUENCY=[frequencies[0]],
        MEAS_FREQ_REF=[5],
        TOTAL_BANDWIDTH=[abs(width) * len(frequencies)],
        **dict.fromkeys(("CHAN_WIDTH", "EFFECTIVE_BW", "RESOLUTION"), widths),
    )
    products = [[divmod((kind - 1) % 4, 2) for kind in types]]
    fill_table(f"{path}/POLARIZATION", NUM_CORR=[len(types)], CORR_TYPE=[types], CORR_PRODUCT=products)
    fill_table(f"{path}/DATA_DESCRIPTION", SPECTRAL_WINDOW_ID=[number], POLARIZATION_ID=[number])


def describe_set(seen, path):
    count = len(seen.positions)
    names = [f"S{n:03}" for n in range(count)]
    fill_table(
        f"{path}/ANTENNA",
        NAME=names,
        STATION=names,
        POSITION=seen.positions,
        DISH_DIAMETER=[13.5] * count,
        MOUNT=["alt-az"] * count,
    )
    directions = dict.fromkeys(("PHASE_DIR", "DELAY_DIR", "REFERENCE_DIR"), [[[seen.ra, seen.dec]]])  # noqa: RUF024
    fill_table(f"{path}/FIELD", NAME=["SKY"], TIME=[START], **directions)
    fill_table(f"{path}/OBSERVATION", TELESCOPE_NAME=["MADE-UP"], TIME_RANGE=[seen.times[[0, -1]]])
    describe_window(path, seen.frequencies, seen.width, np.arange(4) + (5 if seen.circular else 9))


def write_measurement_set(seen, path):
    """Tiled as observatories write them. It needs python-casacore."""
    from casacore import tables

    shape = list(seen.values.shape[1:])
    kinds = {"DATA": "complex", "FLAG": "boolean", "WEIGHT_SPECTRUM": "float"}
    columns = [
        tables.makearrcoldesc(name, 0, shape=shape, valuetype=kind, datamanagergroup=f"Tiled{name}")
        for name, kind in kinds.items()
    ]
    tile = {"DEFAULTTILESHAPE": np.array([4, shape[0], max(1, 8192 // shape[0])], "i")}
    managers = {
        f"*{n}": {"TYPE": "TiledShapeStMan", "NAME": f"Tiled{name}", "SPEC": tile, "COLUMNS": [name]}
        for n, name in enumerate(kinds, 1)
    }
    with tables.default_ms(str(path), tables.maketabdesc(columns), managers) as table:
        table.addrows(len(seen.uvw))
        for rows in seen.pieces():
            weights = seen.weights[rows]
            cells = {"UVW": seen.uvw[rows], "TIME": seen.times[rows], "TIME_CENTROID": seen.times[rows]}
            cells |= {"ANTENNA1": seen.stations[rows, 0], "ANTENNA2": seen.stations[rows, 1]}
            cells |= {"DATA": seen.values[rows], "FLAG": weights <= 0, "WEIGHT_SPECTRUM": abs(weights)}
            cells |= dict.fromkeys(("WEIGHT", "SIGMA"), np.ones((len(weights), 4), "f"))
            cells |= dict.fromkeys(("INTERVAL", "EXPOSURE"), np.full(len(weights), seen.interval))
            for name, array in cells.items():
                table.putcol(name, np.ascontiguousarray(array), rows.start, len(weights))
    describe_set(seen, path)
