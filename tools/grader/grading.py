"""Grades many files at a time, and tells a fault of the machine from a fault of a submission."""

import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from . import processes
from .course import ROOT, CannotGrade, Exercise, NoCredit
from .marks import Attempt, Mark, not_started
from .resources import require_disk_space
from .runs import Runs
from .submission import Work

# Any sound machine builds and runs this, and finds it not started.
BLANK = b'#include "harness/rung.h"\nstruct Blank {};\nRUNG(Blank) { todo(); }\n'

File = tuple[str, bytes]  # an exercise's name, and a source


def refusal(exercise: Exercise, reason: NoCredit) -> Mark:
    return Mark(exercise, reason.status, str(reason).splitlines())


class Grading:
    def __init__(self, runs: Runs, for_others: bool) -> None:
        self.runs, self.for_others = runs, for_others
        self.trial_lock = threading.Lock()
        self.trial_passed = False

    @contextmanager
    def attempt(self, exercise: Exercise, source: bytes) -> Iterator[Attempt]:
        # Inside the course, which the other nodes of a cluster can see.
        with tempfile.TemporaryDirectory(prefix="grading-", dir=ROOT / "build") as name:
            folder = Path(name)
            require_disk_space(folder)
            self.runs.kit.place(exercise, source, folder)
            try:
                yield Attempt(exercise, self.runs, folder)
            finally:
                require_disk_space(folder)

    def mark(self, exercise: Exercise, source: bytes, tries: int = 2) -> Mark:
        try:
            with self.attempt(exercise, source) as attempt:
                return attempt.mark()
        except NoCredit as reason:
            if tries > 1 and any(words in str(reason) for words in ("No space left", "quota exceeded")):
                return self.mark(exercise, source, tries - 1)  # the disk was full for a moment
            if self.for_others and reason.status == "fail":
                self.require_sound_machine(exercise)
            return refusal(exercise, reason)

    def require_sound_machine(self, exercise: Exercise) -> None:
        """Before the first 0 is given, shows that the compiler and the GPU work inside the confinement."""
        kit = self.runs.kit
        with self.trial_lock:
            if self.trial_passed:
                return
            with self.attempt(exercise, BLANK) as attempt:
                (attempt.folder / exercise.name / exercise.rung.name).write_bytes(BLANK)
                try:
                    kit.compile(exercise, attempt.folder)
                    attempt.check(kit.backend, "mini")
                except NoCredit as reason:
                    if reason.status != "todo":
                        raise CannotGrade(
                            f"even a blank submission fails here: {reason}\n"
                            "If the tools need a folder that confinement hides, name it in READABLE="
                        ) from reason
            self.trial_passed = True

    def mark_all(self, files: set[File], exercises: list[Exercise], workers: int) -> dict[File, Mark]:
        by_name = {exercise.name: exercise for exercise in exercises}
        pool = ThreadPoolExecutor(workers)
        try:
            jobs = {file: pool.submit(self.mark, by_name[file[0]], file[1]) for file in sorted(files)}
            for done, job in enumerate(as_completed(jobs.values()), 1):
                job.result()
                show_progress(done, len(jobs))
        except BaseException:
            processes.stop_all()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
        return {file: job.result() for file, job in jobs.items()}


def show_progress(done: int, total: int) -> None:
    on_terminal = sys.stderr.isatty()
    if on_terminal or done % 25 == 0 or done == total:
        end = "\r" if on_terminal and done < total else "\n"
        print(f"Graded {done} of {total} files", end=end, file=sys.stderr, flush=True)


def mark_of(exercise: Exercise, work: Work, marks: dict[File, Mark]) -> Mark:
    """Files that are the same byte for byte were graded once."""
    if isinstance(work.source, NoCredit):
        mark = refusal(exercise, work.source)
    else:
        mark = marks.get((exercise.name, work.source)) or refusal(exercise, not_started(exercise))
    return replace(mark, notes=mark.notes + work.notes)
