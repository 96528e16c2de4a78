"""Each allocation, thread and call of the driver fails in turn."""

import random
from collections import defaultdict

from sweeps import EXHAUSTIVE, SEED, FaultTest, sample

OUT_OF_MEMORY, ILLEGAL_ADDRESS = 2, 700


def one_at_each_place(trial, salt):
    """Allocations' numbers. Each place in the code has the same chance, however often it is passed."""
    by_caller = defaultdict(list)
    for number, caller in enumerate(trial.sound.report["callers"], 1):
        by_caller[caller].append(number)
    return list(map(random.Random(SEED).choice, sample(by_caller.values(), salt)))


class Calls(FaultTest):
    def refuse_allocation(self, trial, wish):
        return self.assert_right_or_clear_error(
            trial, trial.run(RIG_ALLOCATION=wish), "memory|start a thread"
        )

    def fail_driver_call(self, trial, wish):
        return self.assert_right_or_clear_error(
            trial, trial.run(SIMGPU_FAIL=wish), "memory|GPU|simulated error"
        )

    def test_allocations_and_threads(self):
        for trial in self.trials():
            self.assert_no_leak(trial.sound)
            every = range(1, trial.sound.report["allocations"] + 1)
            single = map(str, every if EXHAUSTIVE else one_at_each_place(trial, "single"))
            lasting = (f"{number}+" for number in one_at_each_place(trial, "lasting"))
            statuses = self.sweep(trial, "one allocation", single, self.refuse_allocation)
            statuses += self.sweep(trial, "all allocations from one on", lasting, self.refuse_allocation)
            self.assertIn(1, statuses, "no refusal had any effect")

    def test_driver_calls(self):
        for trial in self.trials(lambda job: job.device == "gpu" and not job.compiles):
            calls, statuses = range(1, trial.sound.report["driver_calls"] + 1), []
            for kind, error in ("a call out of memory", OUT_OF_MEMORY), ("a lasting fault", ILLEGAL_ADDRESS):
                wishes = [f"*:{number}:{error}" for number in sample(calls, kind)]
                statuses += self.sweep(trial, kind, wishes, self.fail_driver_call)
            self.assertIn(1, statuses, "no failure had any effect")
