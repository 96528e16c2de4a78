"""Python's words and None, for the library's enumerations and its zero that means the default."""

from collections.abc import Mapping
from typing import TypeVar

Number = TypeVar("Number", int, float)
Word = TypeVar("Word")


def chosen(name: str, word: Word, values: Mapping[Word, int]) -> int:
    if word not in values:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, values))}, not {word!r}")
    return values[word]


def positive(name: str, value: Number | None) -> Number:
    if value is None:
        return 0
    if isinstance(value, bool):
        raise TypeError(f"{name} must be a number or None, not {value!r}")
    if not value > 0:
        raise ValueError(f"{name} must be above 0, not {value!r}")
    return value


def budget(memory: int | None) -> int:
    try:
        count = memory if memory is None or isinstance(memory, bool) else int(memory)
    except (TypeError, ValueError):
        raise TypeError(f"memory must be a number of bytes, such as 8 * 2**30, not {memory!r}") from None
    return positive("memory", count)
