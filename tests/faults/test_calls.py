"""Each allocation, thread and call of the driver fails in turn."""

import os
import random
import re
from collections import defaultdict

from sweeps import EXHAUSTIVE, SEED, FaultTest, sample

OUT_OF_MEMORY, ILLEGAL_ADDRESS = 2, 700
FRAMES = int(os.environ.get("ANYSIZE_TEST_FRAMES", "2"))
# These surround a call or clean up, and so lead to no path of their own.
ACCESSORY = "PushCurrent|CaptureMode|Free|Destroy|Unload|Unregister|Release"


def one_at_each_place(trial, salt):
    """Allocations' numbers. Each place in the code has the same chance, however often it is passed."""
    by_caller = defaultdict(list)
    for number, caller in enumerate(trial.sound.report["callers"], 1):
        by_caller[caller].append(number)
    return list(map(random.Random(SEED).choice, sample(by_caller.values(), salt)))


def calls_at_new_places(trial, known):
    """The numbers of the driver's calls. A place is the last few frames of our code on the way to one."""
    trace = trial.inputs / "trace"
    trace.touch()
    trial.reset()
    trial.run(SIMGPU_FAIL="*:0:0", SIMGPU_TRACE=str(trace))
    calls = trace.read_text().split("\n\n")[:-1]
    assert calls, "nothing was traced"
    for number, call in enumerate(calls, 1):
        function, frames = call.split()[0], re.findall(r"fault_rig\((.*?)\)", call)
        assert frames, call
        place = function, *frames[:FRAMES]
        if place not in known and not re.search(ACCESSORY, function):
            known.add(place)
            yield number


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
        places = set()
        for trial in self.trials(lambda job: job.device == "gpu" and not job.compiles):
            calls, statuses = range(1, trial.sound.report["driver_calls"] + 1), []
            for kind, error in ("a call out of memory", OUT_OF_MEMORY), ("a lasting fault", ILLEGAL_ADDRESS):
                numbers = set(sample(calls, kind))
                if error == OUT_OF_MEMORY:
                    numbers.update(calls_at_new_places(trial, places))
                wishes = [f"*:{number}:{error}" for number in sorted(numbers)]
                statuses += self.sweep(trial, kind, wishes, self.fail_driver_call)
            self.assertIn(1, statuses, "no failure had any effect")
