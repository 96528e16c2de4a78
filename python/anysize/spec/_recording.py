import os
from dataclasses import dataclass, fields
from typing import Self

from .. import _native
from .._listener import Listener
from .._options import chosen, positive

Name = str | os.PathLike[str]


@dataclass(init=False, eq=False)
class Recording:
    """A checked GUPPI RAW recording: a stem, any of its files, a named pipe, or "-" for standard input.

    `start` and `duration` are seconds. `follow` reads on while the recording grows, until it has not for so
    many seconds. `direct` forces or forbids reading past the page cache. A pipe or a followed recording
    serves one job, and its four counts are None.
    """

    antennas: int
    channels: int  # of one antenna
    polarisations: int
    bits: int
    files: int | None
    blocks: int | None
    lost_blocks: int | None
    samples: int | None  # of one channel
    frequency: float  # MHz, at the centre of the band
    bandwidth: float  # MHz, negative if the channels descend
    sample_time: float  # seconds
    start_mjd: float
    right_ascension: float  # hours
    declination: float  # degrees
    source: str
    telescope: str
    stem: str

    def __init__(
        self,
        name: Name,
        *,
        start: float = 0,
        duration: float | None = None,
        polarisations: int | None = None,
        follow: float | None = None,
        direct: bool | None = None,
    ) -> None:
        self._handle: _native.Recording | None
        self._handle, values = _native.open_recording(
            os.fsencode(name),
            start,
            positive("duration", duration),
            positive("polarisations", polarisations),
            positive("follow", follow),
            chosen("direct", direct, {None: 0, False: 1, True: 2}),
            Listener(),
        )
        for field, value in zip(fields(self), values, strict=True):
            setattr(self, field.name, value)

    def _opened(self) -> "_native.Recording":
        if self._handle is None:
            raise ValueError(f"the recording {self.stem} is closed")
        return self._handle

    def close(self) -> None:
        """Jobs that are reading it go on."""
        self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
