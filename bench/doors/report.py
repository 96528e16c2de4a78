"""Writes the table and the chart of some timings of measure.py."""

import argparse
import json
from itertools import groupby
from pathlib import Path

import matplotlib.pyplot as plt

HEAD = """# Speed through each interface

`bench/run doors` wrote this page and its chart. [The method](speed.md#through-each-interface)
is with the other figures.

{machine}

![Seconds for each feature, size, interface and device](doors.png)

| Feature | Job | Through | CPU, s | GPU, s | `auto`, s | `auto` over the better | MiB, CPU | MiB, GPU |
|---|---|---|---|---|---|---|---|---|
"""
COLOURS = {"cpu": "tab:blue", "gpu": "tab:green", "auto": "tab:orange"}
MARKERS = {"command": "o", "C": "s", "Python": "^"}


def table_line(row):
    seconds, memory = row["seconds"], row["mebibytes"]
    times = [f"{seconds[device]:.3g}" if device in seconds else "" for device in COLOURS]
    peaks = [f"{memory[device]:.0f}" if device in memory else "" for device in ("cpu", "gpu")]
    loss = seconds["auto"] / min(value for device, value in seconds.items() if device != "auto")
    return f"| {' | '.join([row['feature'], row['title'], row['door'], *times, f'{loss:.2f}', *peaks])} |\n"


def draw(rows, path):
    features = {name: list(own) for name, own in groupby(rows, lambda row: row["feature"])}
    figure, panels = plt.subplots(2, -(-len(features) // 2), figsize=(11, 6.5), layout="constrained")
    for panel, (feature, own) in zip(panels.flat, features.items(), strict=False):
        for door, marker in MARKERS.items():
            line = [row for row in own if row["door"] == door]
            for device in line[0]["seconds"] if line else ():
                points = [row["size"] for row in line], [row["seconds"][device] for row in line]
                style = {"color": COLOURS[device], "marker": marker, "lw": 1, "ms": 4}
                panel.semilogy(
                    *points, label=f"{door}, {device}", ls="--" if device == "auto" else "-", **style
                )
        panel.set(title=feature, ylabel="seconds")
    figure.get_layout_engine().set(rect=(0, 0.05, 1, 0.95))
    figure.legend(*panels.flat[0].get_legend_handles_labels(), loc="lower center", ncols=9, fontsize=8)
    figure.savefig(path, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timings", type=Path)
    parser.add_argument("folder", type=Path, help="for doors.md and doors.png")
    options = parser.parse_args()
    timings = json.loads(options.timings.read_text())
    page = HEAD.format(machine=timings["machine"]) + "".join(map(table_line, timings["rows"]))
    (options.folder / "doors.md").write_text(page)
    draw(timings["rows"], options.folder / "doors.png")
    print(page)


if __name__ == "__main__":
    main()
