"""A run is killed, or meets another in its folder, just before one of the calls that change the folder."""

import os
import signal

from results import differences, read_folder
from sweeps import FaultTest, sample


def moments(trial, salt):
    return sample(range(1, trial.sound.report["moments"] + 1), salt)


def signalled(moment, number):
    return {"RIG_MOMENT": str(moment), "RIG_SIGNAL": str(int(number))}


def latest(files):
    return {name: data for name, data in files.items() if "previous" not in name}


class OtherRuns(FaultTest):
    def kill(self, trial, moment):
        outcome = trial.run(**signalled(moment, signal.SIGKILL))
        if outcome.status == 0:  # threads and clocks change the number of moments a little
            self.assert_right(trial, outcome)
            return outcome
        self.assertEqual(outcome.status, -signal.SIGKILL, outcome.said)
        self.assert_can_recover(trial, read_folder(trial.folder), may_leave=".partial")
        return outcome

    def test_a_kill(self):
        for trial in self.trials(device="cpu"):
            statuses = self.sweep(trial, "a kill", moments(trial, "kill"), self.kill)
            self.assertIn(-signal.SIGKILL, statuses)

    def overtake(self, trial, moment):
        """The rival runs from start to end while the first run stands still."""
        process, report = trial.start(**signalled(moment, signal.SIGSTOP))
        try:
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            rival = trial.run(trial.job.rival)
        finally:
            process.send_signal(signal.SIGCONT)
            first = trial.finish(process, report)
        found = latest(read_folder(trial.folder))
        verdicts = []
        for outcome, expected in (first, trial.expected), (rival, self.rivals_results):
            self.assert_no_leak(outcome)
            if outcome.status == 0:
                verdicts.append(differences(found, expected))
            else:
                self.assert_clear_error(outcome, "another run|while it was being written|saved by a run with")
        self.assertIn([], verdicts, "the folder is not that of one run that succeeded")
        return rival

    def test_two_runs_into_one_folder(self):
        for trial in self.trials(lambda job: job.rival, device="cpu"):
            trial.reset()
            self.assertEqual(trial.run(trial.job.rival).status, 0)
            self.rivals_results = read_folder(trial.folder)
            self.assertTrue(differences(self.rivals_results, trial.expected))
            halfway = trial.sound.report["moments"] // 2
            statuses = self.sweep(trial, "a rival", [halfway, *moments(trial, "rival")], self.overtake)
            self.assertIn(1, statuses, "the runs never met")
