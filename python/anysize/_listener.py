"""What the library tells its caller during a job."""

import traceback
import warnings
from collections.abc import Callable
from pathlib import Path

Progress = Callable[[int, int | None], object]


class InputWarning(UserWarning):
    """The input is odd or damaged in a way that does not stop the job."""


class Listener:
    """An exception from any of its methods ends the job, and reaches the job's caller."""

    def __init__(self, progress: Progress | None = None) -> None:
        self._progress = progress
        self.files: list[Path] = []

    def progress(self, done: int, total: int) -> None:
        if self._progress is not None:
            self._progress(done, total or None)

    def warning(self, message: str) -> None:
        inside = [
            Path(frame.filename).is_relative_to(Path(__file__).parent) for frame in traceback.extract_stack()
        ]
        warnings.warn(message, InputWarning, stacklevel=[*reversed(inside), False].index(False) + 1)

    def file(self, path: str) -> None:
        self.files.append(Path(path))
