"""Reads what a job has left in a folder, and tells whether two such files differ by more than rounding."""

import io
import re
from pathlib import Path

import numpy as np

CARD, FITS_BLOCK = 80, 2880
NUMBER = re.compile(rb"-?\d+\.\d+(?:[eE][-+]\d+)?")


def read_folder(folder):
    """Gives {name: bytes}. A haul's name loses its time, and a Measurement Set is a file for each column."""
    found = {}
    for path in sorted(Path(folder).rglob("*")):
        name = str(path.relative_to(folder))
        if name.endswith(".ms"):
            found |= {f"{name}/{column}": data for column, data in read_columns(path).items()}
        elif path.is_file() and ".ms/" not in name and not name.startswith("exec/"):
            name = re.sub(r"^log\.\d+", "log", name)
            found[name + " again" * (name in found)] = path.read_bytes()
    return found


def read_columns(path):
    from casacore import tables

    with tables.table(str(path), ack=False, lockoptions="usernoread") as table:
        names = {"DATA", "MODEL_DATA", "UVW"} & set(table.colnames())
        return {name: table.getcol(name).tobytes() for name in names}


def split_fits(data):
    cards = [data[at : at + CARD] for at in range(0, len(data), CARD)]
    count = cards.index(b"END".ljust(CARD)) + 1
    text = b"".join(card for card in cards[:count] if not card.startswith((b"DATE ", b"HISTORY")))
    words, numbers = split_text(text)
    return words, [*numbers, np.frombuffer(data, ">f4", offset=-(-count * CARD // FITS_BLOCK) * FITS_BLOCK)]


def split_text(data):
    return NUMBER.sub(b"#", data).split(), [np.array([float(word)]) for word in NUMBER.findall(data)]


def split_h5(data):
    import h5py

    with h5py.File(io.BytesIO(data)) as file:
        return repr(dict(file["data"].attrs)), [file["data"][()]]


def split(name, data):
    """Into what must be equal, and arrays that may differ by rounding."""
    if name.endswith(".fits"):
        return split_fits(data)
    if name.endswith(".h5"):
        return split_h5(data)
    if name.endswith(".fil"):
        header, _, values = data.partition(b"HEADER_END")
        return header, [np.frombuffer(values, "<f4")]
    if name.endswith("sources.txt") or "td.general" in name:
        return split_text(data)
    return data, []


def agree(name, found, expected):
    if found == expected:
        return True
    try:
        (words, arrays), (expected_words, expected_arrays) = split(name, found), split(name, expected)
    except (OSError, ValueError):
        return False
    share = 1e-12 if "td.general" in name else 1e-4
    return words == expected_words and all(
        one.shape == other.shape and np.all(abs(one - other) <= share * abs(other).max())
        for one, other in zip(arrays, expected_arrays, strict=True)
    )


def differences(found, expected):
    """The names that are missing, extra or different."""
    names = found.keys() | expected.keys()
    shared = found.keys() & expected.keys()
    return sorted(
        name for name in names if name not in shared or not agree(name, found[name], expected[name])
    )
