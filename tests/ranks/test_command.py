"""What all tools share under mpirun."""

import os
import re
import subprocess
from pathlib import Path

from command import PROGRAM
from guppi import save_long
from launching import LAUNCH, RANKS, RanksTest, launched, words


class Launch(RanksTest):
    def test_only_rank_0_prints(self):
        self.assertEqual(self.launch(RANKS, "soup --help").stdout, self.launch(1, "soup --help").stdout)
        self.assert_one_line(self.launch(RANKS, "soup -n many", status=2).stderr.split("\nTry")[0], ["many"])

    def test_progress_passes_through_mpirun(self):
        save_long("long")
        with subprocess.Popen(
            launched(RANKS, "spec --progress long"), stderr=subprocess.PIPE, text=True
        ) as job:
            line = job.stderr.readline()
            job.terminate()
        self.assertIn("%", line)

    def test_ranks_that_differ_are_refused_unless_each_is_to_work_alone(self):
        each = [f"soup --quiet -s test -n 10 -o {name}" for name in "ab"]
        self.assertIn("ANYSIZE_MPI=0", self.launch(2, each, status=None).stderr)
        self.launch(2, each, ANYSIZE_MPI="0")
        self.assertEqual(Path("a").read_text(), Path("b").read_text())

    def test_a_script_may_ask_for_the_version_first(self):
        script = ["sh", "-c", '"$0" --version && "$0" soup --quiet -n 9 -o haul', PROGRAM]
        result = subprocess.run([LAUNCH, "-n", "2", *script], capture_output=True, text=True, check=True)
        self.assertEqual(result.stdout.count("anysize"), 1)

    def test_tasks_of_srun_without_mpi_are_warned(self):
        self.assertIn("--mpi=pmix", self.launch(1, "soup --quiet -n 1", SLURM_STEP_NUM_TASKS="4").stderr)

    def test_one_process_loads_no_mpi(self):
        loaded = subprocess.run(
            words("soup --quiet -n 1 -o -"),
            env=os.environ | {"LD_DEBUG": "files"},
            capture_output=True,
            check=True,
        ).stderr
        self.assertIn(b"libc.so", loaded)
        self.assertNotIn(b"mpi.so", loaded)


class Gpus(RanksTest):
    """On the simulated driver."""

    def taken(self, ranks, **environment):
        listed = self.launch(ranks, "devices", SIMGPU_DEVICES="4", **environment).stdout
        return re.findall(r"^rank .*GPU (\d)", listed, re.M)

    def test_each_takes_its_own(self):
        self.assertEqual(self.taken(4), list("0123"))

    def test_only_visible_ones_are_shared_out(self):
        self.assertEqual(self.taken(3, CUDA_VISIBLE_DEVICES="3,1"), list("010"))
