"""Tells the library where pip has put NVIDIA's wheels."""

import os
from importlib.util import find_spec
from pathlib import Path


def announce_wheels() -> None:
    package = find_spec("nvidia")
    roots = package and package.submodule_search_locations
    # In this order CUDA 13's one folder, cu13, comes before those of CUDA 12.
    folders = [
        str(library.parent)
        for root in roots or []
        for name in ("libnvrtc", "libcufft")
        for library in sorted(Path(root).glob(f"*/lib/{name}.so.*"))
    ]
    if folders:
        os.environ.setdefault("ANYSIZE_CUDA_LIBRARIES", ":".join(dict.fromkeys(folders)))
