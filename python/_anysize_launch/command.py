"""The script `anysize`, which becomes the program that the wheel carries."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from .nvidia import announce_wheels


def main() -> NoReturn:
    announce_wheels()
    # The script's own name is passed on, since a link called rawspec makes the program that.
    os.execv(Path(__file__).parents[1] / "anysize" / "anysize", sys.argv)
