"""Runs the command alone and on ranks, each time in a folder of its own."""

import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

from command import DEVICE, PROGRAM, CommandTest

LAUNCH = Path(__file__).resolve().with_name("launch")
RANKS = int(os.environ.get("ANYSIZE_TEST_RANKS", "3"))


def words(arguments):
    tool, *rest = shlex.split(arguments)
    return [PROGRAM, tool, *(["--device", DEVICE] if tool != "devices" else []), *rest]


def launched(ranks, arguments):
    """`arguments` may be a list, with those of each rank."""
    if isinstance(arguments, str):
        return words(arguments) if ranks == 1 else [LAUNCH, "-n", str(ranks), *words(arguments)]
    programs = [word for each in arguments for word in (":", "-n", "1", *words(each))]
    return [LAUNCH, *programs[1:]]


def children(process):
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


def contents(folder, pattern="**/*"):
    return {str(p.relative_to(folder)): p.read_bytes() for p in sorted(folder.glob(pattern)) if p.is_file()}


class RanksTest(CommandTest):
    def folder(self, name, files=None):
        Path(name).mkdir(exist_ok=True)
        for file, text in (files or {}).items():
            Path(name, file).write_text(text)
        return Path(name)

    def launch(self, ranks, arguments, folder=".", status=0, **environment):
        """Requires that status, or any failure for None."""
        result = subprocess.run(
            launched(ranks, arguments),
            cwd=self.folder(folder),
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        self.assertTrue(result.returncode == status or (status is None and result.returncode), result.stderr)
        return result

    def launch_with_own_disk(self, arguments, name, other):
        """On two ranks, of which the second finds the other file under that name."""
        apart = ["unshare", "--mount", "sh", "-c", f'mount --bind {other} {name} && exec "$@"', "sh"]
        if subprocess.run([*apart, "true"], capture_output=True, check=False).returncode != 0:
            self.skipTest("this needs mount namespaces")
        command = [LAUNCH, "-n", "1", *words(arguments), ":", "-n", "1", *apart, *words(arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)

    def lose_a_rank(self, arguments, folder, is_ready):
        """Kills the last rank once the job has got so far, and requires that all end in failure."""
        job = subprocess.Popen(
            launched(RANKS, arguments),
            cwd=self.folder(folder),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(job.terminate)
        while not is_ready():
            self.assertIsNone(job.poll())
            time.sleep(0.005)
        ranks = children(job)
        self.assertEqual(len(ranks), RANKS)
        os.kill(ranks[-1], signal.SIGKILL)
        self.assertNotEqual(job.wait(60), 0)
        for pid in ranks:
            while is_running(pid):
                time.sleep(0.005)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
