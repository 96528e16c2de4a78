from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float32]


@dataclass(frozen=True)
class Header:
    """What a filterbank file's header says. Beside each field stands SIGPROC's key."""

    planes: int  # nifs
    channels: int  # nchans
    length: int  # nfpc: fine channels in a coarse one, or 0 if the file does not say
    first_frequency: float  # fch1: MHz, at the centre of the first channel
    channel_width: float  # foff: MHz, negative if the channels descend
    start_mjd: float  # tstart
    row_time: float  # tsamp: seconds
    right_ascension: float  # src_raj: hours
    declination: float  # src_dej: degrees
    azimuth: float  # az_start
    zenith_angle: float  # za_start
    telescope: int  # telescope_id
    machine: int  # machine_id
    beams: int  # nbeams
    beam: int  # ibeam
    source: str  # source_name
    raw_file: str  # rawdatafile


@dataclass(frozen=True, eq=False)
class Spectra:
    """One product's rows, as [row, plane, channel]."""

    header: Header
    by_antenna: dict[int, Values] = field(repr=False)
    antenna_sum: Values | None = field(default=None, repr=False)

    @property
    def values(self) -> Values:
        """The weighted sum of the antennas if there is one, and otherwise the only antenna's rows."""
        if self.antenna_sum is not None:
            return self.antenna_sum
        if len(self.by_antenna) != 1:
            raise ValueError(f"there are {len(self.by_antenna)} antennas; take one from by_antenna")
        return next(iter(self.by_antenna.values()))

    @property
    def frequencies(self) -> NDArray[np.float64]:
        """MHz, at the centre of each channel."""
        return self.header.first_frequency + self.header.channel_width * np.arange(
            self.header.channels, dtype=float
        )

    @property
    def times(self) -> NDArray[np.float64]:
        """Seconds from `header.start_mjd` to the start of each row."""
        rows = len(next(iter(self.by_antenna.values())) if self.by_antenna else self.values)
        return self.header.row_time * np.arange(rows, dtype=float)
