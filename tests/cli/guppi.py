"""Makes GUPPI RAW recordings whose voltages are known, without the library's help."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

CARD = 80
PACKETS_IN_BLOCK = 16


def card(key, value):
    """Text is quoted, and bytes stand as they are."""
    if isinstance(value, str):
        value = f"'{value:8}'".encode()
    elif not isinstance(value, bytes):
        value = f"{value:>20}".encode()
    return (f"{key:8}= ".encode() + value).ljust(CARD)


@dataclass
class Recording:
    """Random samples of a given shape. A key whose value is None is left out of the header."""

    antennas: int = 1
    channels: int = 3
    samples: int = 256  # new in each block
    polarisations: int = 2
    bits: int = 8
    overlap: int = 0
    channel_width: float = 2.5
    blocks: int = 4
    seed: int = 0
    keys: dict = field(default_factory=dict)
    floating: bool = False
    time_major: bool = False

    def __post_init__(self):
        time = self.blocks * self.samples + self.overlap
        shape = (self.antennas, self.channels, time, self.polarisations, 2)
        random = np.random.default_rng(self.seed)
        if self.floating:
            self.codes = random.normal(0, 30, shape).astype(f"<f{self.bits // 8}")
        else:
            lowest = 0 if self.bits == 2 else -(2 ** (self.bits - 1))
            self.codes = random.integers(lowest, lowest + 2**self.bits, shape)
        self.keys = {
            "BACKEND": "GUPPI",
            "TELESCOP": "Parkes",
            "SRC_NAME": "J0437-4715",
            "RA_STR": "04:37:15.8961",
            "DEC_STR": "-47:15:09.1100",
            "OBSFREQ": 1400.0,
            "OBSBW": self.channel_width * self.channels,
            "CHAN_BW": self.channel_width,
            "TBIN": 1e-6 / abs(self.channel_width),
            "NANTS": self.antennas,
            "OBSNCHAN": self.antennas * self.channels,
            "NPOL": 4 if self.polarisations == 2 else 1,
            "NBITS": self.bits,
            "BLOCSIZE": len(self.data(0)),
            "OVERLAP": self.overlap,
            "STT_IMJD": 60000,
            "STT_SMJD": 21600,
            "PIPERBLK": PACKETS_IN_BLOCK,
            **({"DATATYPE": "FLOAT"} if self.floating else {}),
            **({"PKTFMT": "SIMPLE"} if self.time_major else {}),
        } | self.keys

    def voltages(self, lost=(), blocks=None):
        """Returns [antenna, channel, time, polarisation] on the scale of the spectra."""
        if self.floating:
            parts = self.codes.astype(float)
        elif self.bits == 2:
            parts = np.choose(self.codes, [3.335875, 1.0, -1.0, -3.335875])
        else:
            full_scale = 32767 if self.bits == 16 else 127
            parts = self.codes.clip(-full_scale) / full_scale
        voltages = parts @ np.array([1, 1j])
        for block in lost:
            voltages[:, :, block * self.samples : (block + 1) * self.samples] = 0
        return voltages[:, :, : (blocks or self.blocks) * self.samples]

    def data(self, index):
        codes = self.codes[:, :, index * self.samples : (index + 1) * self.samples + self.overlap]
        codes = (np.moveaxis(codes, 2, 0) if self.time_major else codes).ravel()
        if self.floating:
            return codes.tobytes()
        if self.bits >= 8:
            return codes.astype(f"<i{self.bits // 8}").tobytes()
        places = 2 ** np.arange(8 - self.bits, -1, -self.bits)
        return ((codes % 2**self.bits).reshape(-1, len(places)) @ places).astype("u1").tobytes()

    def header(self, index, **changes):
        keys = self.keys | {"PKTIDX": self.keys.get("PKTIDX", 0) + index * PACKETS_IN_BLOCK} | changes
        cards = [card(key, value) for key, value in keys.items() if value is not None]
        return b"".join(cards) + b"END".ljust(CARD)

    def block(self, index, **changes):
        parts = [self.header(index, **changes), self.data(index)]
        if (self.keys | changes).get("DIRECTIO"):
            parts = [part + b"\xa5" * (-len(part) % 512) for part in parts]
        return b"".join(parts)

    def join(self, indices=None, **changes):
        return b"".join(self.block(i, **changes) for i in indices or range(self.blocks))


def save(stem, *files, first=0):
    """Writes each of `files` as the next of the stem's sequence."""
    for number, content in enumerate(files, first):
        Path(f"{stem}.{number:04}.raw").write_bytes(content)


def save_long(stem):
    """Writes a sparse recording of zeros that takes far longer to reduce than any test waits."""
    recording, block_bytes = Recording(channels=4), 2**28
    with Path(f"{stem}.0000.raw").open("wb") as file:
        for index in range(1024):
            file.write(recording.header(index, BLOCSIZE=block_bytes))
            file.seek(block_bytes, 1)
        file.truncate()
