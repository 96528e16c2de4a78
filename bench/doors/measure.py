"""Times each feature through the command, C and Python, on each device and at three sizes, as JSON."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

import jobs
import numpy as np

from synthesis import MEASURE

HERE = Path(__file__).resolve().parent
SIZES = {"tiny": 0.003, "usual": 1, "ten times": 10}


def run(command, folder):
    """The seconds, which a door reports and the command does not, and the peak memory."""
    with tempfile.TemporaryDirectory(dir=folder) as work:
        words = [sys.executable, "-S", "-c", MEASURE, *map(str, command)]
        done = subprocess.run(
            words, cwd=work, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
    if done.returncode != 0:
        sys.exit(f"{command} failed:\n{done.stderr}")
    seconds, mebibytes = map(float, done.stdout.split())
    return seconds if "--quiet" in command else float(done.stderr.split()[-1]), mebibytes


def commands(options, feature, job, device):
    doors = (
        {"command": [options.anysize, feature, "--quiet", "--device", device, *job.command]}
        if job.command
        else {}
    )
    return doors | {
        "C": [options.bin / "bench_door", feature, device, *job.words],
        "Python": [options.python, "-P", HERE / "door.py", feature, device, *job.words],
    }


def time_job(options, feature, size, job):
    rows = {}
    for device in options.devices:
        doors = commands(options, feature, job, device)
        if device == "gpu":  # these compile the kernels, and Python may have another NVRTC
            run(doors["C"], options.folder)
            run(doors["Python"], options.folder)
        for door, command in doors.items():
            names = {"feature": feature, "size": size, "title": job.title, "door": door}
            row = rows.setdefault(door, names | {"seconds": {}, "mebibytes": {}})
            results = [run(command, options.folder)]
            while len(results) < options.runs and results[0][0] < options.patience:
                results.append(run(command, options.folder))
            row["seconds"][device], row["mebibytes"][device] = min(results)
    return list(rows.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="where the programs are")
    parser.add_argument("scratch", type=Path, help="for inputs and outputs: 1 GiB for each core")
    parser.add_argument("timings", type=Path)
    parser.add_argument("--python", default=sys.executable, help="one that has anysize")
    parser.add_argument("--only", nargs="+", choices=jobs.FEATURES, default=jobs.FEATURES)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=2, help="of which the fastest counts")
    parser.add_argument("--patience", type=float, default=1, help="seconds past which a job runs once")
    options = parser.parse_args()
    options.bin, options.threads = options.bin.resolve(), len(os.sched_getaffinity(0))
    options.anysize = options.bin / "anysize"
    found = subprocess.run([options.anysize, "devices"], capture_output=True, text=True, check=False).stdout
    gpu = re.search(r"^gpu:0 +([^,\n]*).*\n *nvrtc ", found, re.M)
    options.devices = ["cpu", "gpu", "auto"] if gpu else ["cpu", "auto"]
    timings = {
        "machine": f"{options.threads} cores, {gpu[1] if gpu else 'no GPU'}, seed {options.seed}.",
        "rows": [],
    }
    for feature in options.only:
        for size, multiple in SIZES.items():
            with tempfile.TemporaryDirectory(dir=options.scratch.resolve()) as folder:
                options.folder = Path(folder)
                random = np.random.default_rng([options.seed, *feature.encode()])
                job = jobs.FEATURES[feature](options, random, multiple * options.threads / 16)
                timings["rows"] += time_job(options, feature, size, job)
            options.timings.write_text(json.dumps(timings, indent=1))


if __name__ == "__main__":
    main()
