"""Decides what one file earns for one exercise."""

import csv
import json
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .course import COUNTS, ROOT, CannotGrade, Exercise, Goal
from .machine import Machine, NoCredit, log_of
from .submission import find_file, read_source

SECTOR_BYTES = 32
Row = dict[str, Any]  # of the harness's results


@dataclass
class Mark:
    exercise: Exercise
    status: str  # pass, fail, todo or missing
    notes: list[str] = field(default_factory=list)
    unmet: list[Goal] = field(default_factory=list)
    of_ceiling: float | None = None
    median_us: float | None = None

    def add_goal(self, goal: Goal, met: bool, figures: str) -> None:
        self.notes.append(f"goal '{goal.name}' {'met' if met else 'not met'}: {figures}")
        if not met:
            self.unmet.append(goal)


class Attempt:
    """One submitted file, in a folder of its own."""

    def __init__(self, exercise: Exercise, machine: Machine, seed: int, folder: Path) -> None:
        self.exercise, self.machine, self.seed, self.folder = exercise, machine, seed, folder

    def judge(self) -> Mark:
        self.machine.build(self.machine.kit, self.exercise, self.folder)
        shapes = len(self.check("awkward,mini"))
        mark = Mark(self.exercise, "pass", [f"right on {shapes} shapes"])
        if self.machine.counting_kit:
            self.machine.build(self.machine.counting_kit, self.exercise, self.folder)
            self.judge_counts(mark)
        else:
            self.judge_speed(mark)
        mark.notes += [f"next: {goal.hint}" for goal in mark.unmet if goal.hint][:1]
        return mark

    def judge_speed(self, mark: Mark) -> None:
        (row,) = self.check("standard")
        mark.of_ceiling, mark.median_us = row["of_ceiling"], row["median_us"]
        for goal in self.exercise.goals:
            if mark.of_ceiling is None:
                raise CannotGrade("this GPU gives no times; grade with BACKEND=cpu")
            percent = 100 * mark.of_ceiling
            figures = f"{percent:.1f}% of the ceiling ({mark.median_us:.0f} us), goal {goal.percent:g}%"
            mark.add_goal(goal, percent >= goal.percent, figures)

    def judge_counts(self, mark: Mark) -> None:
        self.count("mini")  # for the faults at ragged edges
        counts = self.count(self.exercise.count_size) if self.exercise.goals else Counter()
        for goal in self.exercise.goals:
            figures = [
                f"{counts[key]} {COUNTS[key]}, budget {most:.0f}" for key, most in goal.budgets.items()
            ]
            met = all(counts[key] <= most for key, most in goal.budgets.items())
            mark.add_goal(goal, met, f"{'; '.join(figures)} (size {self.exercise.count_size})")
        if mark.unmet and not self.exercise.is_program:
            command = f"make explain ONLY={self.exercise.name} ARGS='--size {self.exercise.count_size}'"
            mark.notes.append(f"counts by line: {command}")

    def count(self, size: str) -> Counter[str]:
        (result,) = self.check(size, "--once", "--no-guards")
        counts: Counter[str] = Counter()
        with (self.folder / "counts.csv").open(errors="replace") as file:
            for row in csv.DictReader(file):
                if row["kind"].startswith("global"):
                    counts["sectors"] += int(row["cost"])
                    counts["atomics"] += int(row["requests"]) if row["kind"] == "global atomic" else 0
                else:
                    counts["passes"] += int(row["cost"])
                    counts["conflicts"] += int(row["cost"]) - int(row["least_cost"])
        if counts["sectors"] * SECTOR_BYTES < result["bytes"] / 2:
            raise NoCredit("its kernels hardly touch the arrays, so they cannot have done the work")
        return counts

    def check(self, sizes: str, *options: str) -> list[Row]:
        """The harness's results, if all are right. They come in a file, so what is printed cannot count."""
        results = self.folder / "results.json"
        results.unlink(missing_ok=True)
        threads = [] if self.machine.has_gpu else ["OMP_NUM_THREADS=1"]
        command = ["env", *threads, "CUDA_LADDER_COUNTS=counts.csv", "./run", "--grade", results.name]
        status = self.machine.run(
            [*command, "--size", sizes, "--seed", str(self.seed), *options], self.folder
        )
        try:
            # Whatever a submission prints as the program ends comes after the results.
            rows: list[Row] = json.JSONDecoder().raw_decode(results.read_text(errors="replace"))[0]["results"]
        except (OSError, ValueError, KeyError, TypeError):
            rows = []
        if not rows:
            last_words = log_of(self.folder).strip().rpartition("\n")[2][:300]
            if "run out of memory" in last_words:
                raise NoCredit(f"it ran out of memory; the limit is {self.machine.megabytes} MB")
            raise NoCredit(f"it ended with status {status} before it was checked. It printed: {last_words}")
        for row in rows:
            if row["status"] == "todo":
                step = "set started = true" if self.exercise.is_program else "delete todo()"
                raise NoCredit(f"to start, {step} in {self.exercise.file.relative_to(ROOT)}", "todo")
        # `unchecked` is the harness's word for data on which the plain loops are no better.
        wrong = [row for row in rows if row["status"] not in ("pass", "unchecked")]
        if wrong:
            raise NoCredit(self.describe(wrong, len(rows)))
        return rows

    def describe(self, wrong: list[Row], tried: int) -> str:
        first = wrong[0]
        shape = first["dims"] + (f", {first['steps']} steps" if first["steps"] is not None else "")
        tally = f"wrong on {len(wrong)} of {tried} shapes, first" if tried > 1 else "wrong"
        _, found, fault = log_of(self.folder).partition("FAULT")
        detail = found + fault.partition("\n\n")[0][:1000] if found else first["note"]
        if "nan, expected" in detail:
            detail += "\nA NaN comes from memory that nothing has written yet: a gap, or a missing barrier."
        if not found and not self.exercise.is_program:
            detail += f"\nraces and stray accesses by line: make explain ONLY={self.exercise.name}"
        hint = f"\nnext: {self.exercise.hint}" if self.exercise.hint else ""
        return f"{tally} at {shape}: {detail}{hint}"


def judge(exercise: Exercise, student: Path | None, machine: Machine, seed: int) -> Mark:
    """With no student's folder, it grades the file in the course itself."""
    which_file: list[str] = []
    try:
        path, which_file = find_file(exercise, student) if student else (exercise.file, [])
        # Inside the course, which the other nodes of a cluster can see.
        with tempfile.TemporaryDirectory(prefix="grading-", dir=ROOT / "build") as folder:
            machine.place(exercise, read_source(path), Path(folder))
            mark = Attempt(exercise, machine, seed, Path(folder)).judge()
    except NoCredit as reason:
        mark = Mark(exercise, reason.status, str(reason).splitlines())
    mark.notes += which_file
    return mark
