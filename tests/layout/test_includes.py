"""The direction of the includes, as docs/architecture.md states it."""

import posixpath
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEARCHED = ["include", "src", "src/rawspec/include"]

CORE = {"gpu", "ranks", "base", "dialect"}
BELOW = {
    "dialect": set(),
    "base": {"dialect"},
    "ranks": {"base", "dialect"},
    "gpu": {"ranks", "base", "dialect"},
    "fft": CORE,
    **{tool: {"fft", *CORE} for tool in ("image", "maxwell", "soup", "spec")},
    "synthesis": {"image", "fft", *CORE},
    "rawspec": {"spec", "fft", *CORE},
}
USERS = {"cli", "python", "examples"}
# Any other public header bears the name of its part.
PART_OF_PUBLIC = {
    "anysize": "base",
    "fft_slabs": "fft",
    "fft_step": "fft",
    "filterbank": "spec",
    "haul": "soup",
    "kernel": "gpu",
}

# A pattern for the headers that a file includes, one for its code, and the only place that may have them.
CONFINED = {
    "NVIDIA's libraries": (
        r"src/gpu/(nvidia|driver|state|compile|toolkit|cufft_library)\.h|(cuda\w*|nvrtc|cufft\w*)\.h",
        r'\b(cu|cuda|nvrtc|cufft)[A-Z]\w+\s*[(,]|\basz_(cuda|cufft)\b|"lib(cuda|nvrtc|cufft)',
        "src/gpu/",
    ),
    "MPI": (r"(.*/)?mpi(-ext)?\.h", r"\bMPI_[A-Z][a-z]\w*\s*\(", "src/ranks/shim.c"),
    "intrinsics": (
        r"\w*intrin\.h",
        r"\b(asm|_mm\d*_\w+|__shfl\w*|__syncthreads|atomicAdd)( volatile)?\(",
        "src/dialect/",
    ),
}


def read_tree():
    folders = ("include", "src", "python/native", "examples")
    paths = [
        path for top in folders for path in (ROOT / top).rglob("*") if path.suffix in (".c", ".h", ".cpp")
    ]
    return {str(path.relative_to(ROOT)): re.sub(r"(?s)/\*.*?\*/", "", path.read_text()) for path in paths}


def part_of(path):
    top, second, *_ = Path(path).parts
    if top == "include":
        return PART_OF_PUBLIC.get(Path(path).stem, Path(path).stem)
    return second if top == "src" else top


def includes_of(path, tree):
    """A header from outside the tree keeps its bare name."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', tree[path], re.MULTILINE):
        places = (posixpath.normpath(f"{folder}/{name}") for folder in [posixpath.dirname(path), *SEARCHED])
        yield next((place for place in places if place in tree), name)


def may_include(path, header):
    part, other = part_of(path), part_of(header)
    if part in USERS:
        return other == part or header.startswith("include/")
    if path.startswith("include/") and not header.startswith("include/"):
        return False
    return other == part or other in BELOW.get(part, ())


def violations(tree):
    for path, text in tree.items():
        includes = list(includes_of(path, tree))
        for header in includes:
            if header in tree and not may_include(path, header):
                yield f"{path} includes {header}"
        for what, (headers, code, place) in CONFINED.items():
            has_header = any(re.fullmatch(headers, header) for header in includes)
            if not path.startswith(place) and (has_header or re.search(code, text)):
                yield f"{path} uses {what}, which only {place} may"


class Includes(unittest.TestCase):
    def test_they_point_one_way(self):
        tree = read_tree()
        self.assertEqual({part_of(path) for path in tree}, {*BELOW, *USERS})
        self.assertEqual(list(violations(tree)), [])

    def test_each_kind_of_violation_is_found(self):
        headers = ["src/base/text.h", "src/spec/plan.h", "src/gpu/nvidia.h", "include/anysize/spec.h"]
        sound = {**dict.fromkeys(headers, ""), "src/gpu/compile.h": '#include "nvidia.h"'}
        self.assertEqual(list(violations(sound)), [])
        for path, text in [
            ("src/cli/main.c", '#include "../base/text.h"'),
            ("python/native/spec.c", "#include <spec/plan.h>"),
            ("include/anysize/soup.h", '#include "base/text.h"'),
            ("src/image/plan.c", '#include "spec/plan.h"'),
            ("src/base/error.c", '#include "anysize/spec.h"'),
            ("src/fft/plan.c", '#include "gpu/compile.h"'),
            ("src/fft/plan.c", "asz_cuda.cuInit(0);"),
            ("src/ranks/open.c", "#include <mpi.h>"),
            ("src/soup/step.h", 'asm volatile("nop");'),
        ]:
            with self.subTest(text):
                self.assertEqual([line.split()[0] for line in violations({**sound, path: text})], [path])
