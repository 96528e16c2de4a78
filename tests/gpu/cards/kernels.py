"""The kernels that a run has kept, what each of them reaches, and a few that reach it all."""

import re
import subprocess
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[3] / "src"


def written_kernels():
    """Maxwell's operations share one entry, and take their names from lists."""
    text = "".join(path.read_text() for path in SOURCES.rglob("*.[ch]")).replace("\\\n", "")
    entries = re.findall(r"\bASZ_(?:KERNEL|EACH)\(([a-z]\w+),", re.sub(r"(?m)^#define.*", "", text))
    lists = " ".join(re.findall(r"#define ASZ_MX_\w+_OPS\(X\)(.*)", text))
    operations = ["formula", *re.findall(r"X\((\w+)\)", lists)]
    return {*entries, *(f"asz_mx_apply_{name}" for name in operations)}


def embedded_files(build):
    tables = "".join(path.read_text() for path in (build / "src").rglob("asz_*_headers.c"))
    files = set(re.findall(r'(?m)^\{"(.*?)",', tables))
    if not files:
        raise FileNotFoundError(f"{build} has no embedded files")
    return files


class Kernel:
    def __init__(self, folder):
        self.folder = folder
        defines = (folder / "defines").read_text()
        self.name = re.search(r"ASZ_KERNEL_NAME=(\w+)", defines)[1]
        self.checked = "ASZ_CHECK=1" in defines
        command = ["cc", "-MM", "-I.", "-D__CUDACC_RTC__", "@defines", "kernel.c"]
        rule = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
        self.files = set(re.findall(r"\S+\.h\b", rule))

    def sources(self):
        """Its name, its files, and in which mode it has each part of the product."""
        parts = {file.split("/")[0] for file in self.files}
        return {self.name, *self.files, *((part, self.checked) for part in parts)}

    def variants(self):
        """The planner's constants choose most code by being zero or not, and some by their values."""
        text = (self.folder / "kernel.c").read_text()
        found = {(self.name, "checked", self.checked), (self.name, "double", "ASZ_DOUBLE" in text)}
        for macro, value in re.findall(r"(?m)^#define (\w+)(?:\(i\))? (.*)", text):
            values = re.sub(r"\(i\) == \d+", "", value)
            found.add((self.name, macro, not re.search(r"[1-9a-z]", values)))
        for file in self.files:
            for macro in re.findall(r"(?m)^#(?:el)?if (\w+) ==", (self.folder / file).read_text()):
                found.add((file, macro, *re.findall(rf"(?m)^#define {macro} (.*)", text)))
        return found


def kept_in(folder):
    """In an order that repeats from run to run."""
    folders = [path.parent for path in folder.glob("kernel-*/kernel.so")]
    folders.sort(key=lambda each: (each / "defines").read_text() + (each / "kernel.c").read_text())
    return [Kernel(each) for each in folders]


def cover(kernels, traits_of, covered=()):
    """Few of them that have every trait which `covered` lack. Checked ones are slower to compile."""
    traits = {kernel: traits_of(kernel) for kernel in kernels}
    wanted = set().union(*traits.values()).difference(*map(traits_of, covered))
    chosen = []
    while wanted:
        chosen.append(max(kernels, key=lambda kernel: (len(traits[kernel] & wanted), not kernel.checked)))
        wanted -= traits[chosen[-1]]
    return chosen


def names_not_reached(kernels):
    return sorted(written_kernels() - {kernel.name for kernel in kernels})


def files_not_reached(kernels, build):
    return sorted(embedded_files(build).difference(*(kernel.files for kernel in kernels)))
