"""Disks that fill up, and folders that cannot be written. It runs under with-own-mounts."""

import contextlib
import os
import resource
import subprocess

from results import read_folder
from sweeps import FaultTest, sample

PAGE = resource.getpagesize()
# Without its capabilities, root obeys a folder's permissions.
AS_A_USER = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]


def remount(folder, options):
    subprocess.run(["mount", "-o", f"remount,{options}", folder], check=True)


@contextlib.contextmanager
def own_disk(trial):
    subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=64m,nr_inodes=9999", "none", trial.folder], check=True
    )
    try:
        trial.reset()
        yield
    finally:
        subprocess.run(["umount", trial.folder], check=True)


def used(folder):
    facts = os.statvfs(folder)
    return {"size": facts.f_blocks - facts.f_bfree, "nr_inodes": facts.f_files - facts.f_ffree}


class Disks(FaultTest):
    def run_with_room(self, trial, case):
        resource_name, room = case
        # A tmpfs of size 0 has no limit, so a file takes up one page.
        ballast = trial.folder / "ballast"
        ballast.write_bytes(b"x")
        limit = used(trial.folder)[resource_name] + room
        remount(trial.folder, f"{resource_name}={limit * PAGE if resource_name == 'size' else limit}")
        try:
            outcome = trial.run()
        finally:
            remount(trial.folder, "size=64m,nr_inodes=9999")
            ballast.unlink()
        return self.assert_right_or_clear_error(trial, outcome, "No space left on device")

    def test_a_full_disk(self):
        for trial in self.trials(device="cpu"):
            with own_disk(trial):
                self.assert_right(trial, trial.run())
                # A file may be on the disk twice while it is replaced.
                cases = [
                    (name, room)
                    for name, most in used(trial.folder).items()
                    for room in range(1, 2 * most + 2)
                ]
                cases = [("size", 0), ("nr_inodes", 0), *sample(cases, trial.job.name)]
                statuses = self.sweep(trial, "a full disk", cases, self.run_with_room)
                self.assertIn(1, statuses, "the disk was never too small")

    def test_a_disk_that_fills_as_casacore_flushes(self):
        """It would abort the process."""
        for trial in self.trials(lambda job: "casacore" in job.options):
            with own_disk(trial):
                cases = [("size", pages) for pages in range(16, 64, 4)]
                self.assertIn(1, self.sweep(trial, "a nearly full disk", cases, self.run_with_room))

    def assert_refused(self, trial, outcome, cause):
        self.assert_no_leak(outcome)
        self.assert_clear_error(outcome, cause)
        self.assertEqual(read_folder(trial.folder), trial.before)

    def test_folders_that_cannot_be_written(self):
        for trial in self.trials(device="cpu"):
            with self.subTest(trial.job.name), own_disk(trial):
                remount(trial.folder, "ro")
                self.assert_refused(trial, trial.run(), "Read-only file system|read-only")
                remount(trial.folder, "rw")
                subprocess.run(["chmod", "-R", "a-w", trial.folder], check=True)
                self.assert_refused(trial, trial.run(launcher=AS_A_USER), "Permission denied|read-only")
