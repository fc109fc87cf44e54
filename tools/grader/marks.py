"""Decides what one file earns for one exercise."""

import statistics
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .course import COUNTS, ROOT, Exercise, Goal, NoCredit
from .runs import SECTOR_BYTES, Outcome, Run, Runs

TIMED_RUNS = 3
HOST_HINT = "The arrays are on the GPU. Compute with a kernel, and clear with cudaMemsetAsync."
SERIAL_HINT = (
    "Too few warps share the work, so most of the GPU would idle. Start more blocks, with less for each."
)


@dataclass
class Mark:
    exercise: Exercise
    status: str  # pass, fail, todo or missing
    notes: list[str] = field(default_factory=list)
    unmet: list[Goal] = field(default_factory=list)
    of_ceiling: float | None = None
    median_us: float | None = None


def not_started(exercise: Exercise) -> NoCredit:
    step = "set started = true" if exercise.is_program else "delete todo()"
    return NoCredit(f"to start, {step} in {exercise.file.relative_to(ROOT)}", "todo")


def with_hint(text: str, hint: str) -> str:
    return text + (f"\nnext: {hint}" if hint else "")


def over_budget(goal: Goal, counts: Counter[str]) -> list[str]:
    return [key for key, most in goal.budgets.items() if counts[key] > most]


class Attempt:
    """One submitted file, in a folder of its own. The emulator always looks for its faults, GPU or not."""

    def __init__(self, exercise: Exercise, runs: Runs, folder: Path) -> None:
        self.exercise, self.runs, self.folder = exercise, runs, folder

    def mark(self) -> Mark:
        self.runs.kit.compile(self.exercise, self.folder)
        shapes = {run.shape for run in self.check("cpu", "awkward,mini,mini").runs}
        counted = self.check("cpu", self.exercise.count_size)
        self.require_work_on_device(counted)
        self.runs.kit.compile_unoptimised(self.exercise, self.folder)  # the optimiser hides some mistakes
        self.check("cpu", "mini", "unoptimised")

        mark = Mark(self.exercise, "pass", [f"right on {len(shapes)} shapes"])
        if self.runs.kit.backend == "cuda":
            timed = self.check("cuda", "awkward,mini" + ",standard" * (1 + TIMED_RUNS)).runs[-TIMED_RUNS:]
            for run in timed:  # the clock does not count the host's own work
                self.require_idle_host(run)
            mark.of_ceiling = statistics.median(run.of_ceiling for run in timed)
            mark.median_us = statistics.median(run.microseconds for run in timed)
        self.weigh_goals(mark, counted.counts)
        return mark

    def weigh_goals(self, mark: Mark, counts: Counter[str]) -> None:
        size = self.exercise.count_size
        for goal in self.exercise.goals:
            if mark.of_ceiling is not None and goal.percent is not None:
                percent = 100 * mark.of_ceiling
                met = percent >= goal.percent
                figures = f"{percent:.1f}% of the ceiling ({mark.median_us:.0f} us), goal {goal.percent:g}%"
            else:
                met = not over_budget(goal, counts)
                each = [
                    f"{counts[key]} {COUNTS[key]}, budget {most:.0f}" for key, most in goal.budgets.items()
                ]
                figures = f"{'; '.join(each)} (size {size})"
            mark.notes.append(f"goal '{goal.name}' {'met' if met else 'not met'}: {figures}")
            mark.unmet += [] if met else [goal]
        if not mark.unmet:
            return
        if not self.exercise.is_program:
            mark.notes.append(f"counts by line: make explain ONLY={self.exercise.name} ARGS='--size {size}'")
        hints = [
            SERIAL_HINT if over_budget(goal, counts) == ["longest_warp"] else goal.hint for goal in mark.unmet
        ]
        mark.notes += [f"next: {hint}" for hint in hints if hint][:1]

    def require_idle_host(self, run: Run) -> None:
        # A host that only fetches as much as the results, and sends nothing back, is just looking at them.
        on_host = run.fetched > run.bytes_read / 2 and (run.sent > 0 or run.fetched > run.bytes_written)
        if on_host and not self.exercise.is_program:  # copying is part of a whole program's task
            raise NoCredit("its host code fetches most of the data, but the kernels must do the work")

    def require_work_on_device(self, outcome: Outcome) -> None:
        (run,) = outcome.runs
        self.require_idle_host(run)
        if outcome.counts["sectors"] * SECTOR_BYTES < (run.bytes_read + run.bytes_written) / 2:
            raise NoCredit("its kernels hardly touch the arrays, so they cannot have done the work")

    def check(self, backend: str, sizes: str, kernels: str = "optimised") -> Outcome:
        """Raises NoCredit unless every result is right and there was no fault."""
        outcome = self.runs.run(self.exercise, self.folder / f"{kernels}.fatbin", backend, sizes)
        *earlier, last = outcome.runs
        if last.status == "todo":
            raise not_started(self.exercise)
        if outcome.faults:
            fault = outcome.faults[0]
            on_host = fault.kind == "host touches device memory" and not self.exercise.is_program
            raise NoCredit(with_hint(f"wrong: {fault.text}", HOST_HINT if on_host else fault.advice))
        if last.is_right:
            return outcome

        text = f"wrong at {last.shape}{' on the GPU' if backend == 'cuda' else ''}: "
        if earlier and earlier[-1].shape == last.shape:
            text += "only its first run was right, which points to state kept between runs: "
        text += last.note
        if last.note.startswith(("it ended", "it aborted")) and outcome.last_words:
            text += f"\nIt printed: {outcome.last_words}"
        if "nan, expected" in last.note:
            text += "\nA NaN comes from memory that nothing has written yet."
        raise NoCredit(with_hint(text, self.exercise.hint))
