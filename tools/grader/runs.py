"""Runs a submission under the judge of native/, and reads what the judge and the emulator found."""

import contextlib
import hashlib
import json
import math
import os
import textwrap
import threading
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from . import processes
from .course import CannotGrade, Exercise, NoCredit
from .kit import Kit

# Behind LAUNCH. The status file, unlike the launcher's own status, shows that the judge ran to its end.
RECORDED = '"$@" <seeds >verdict 2>log; echo $? >status'
SECTOR_BYTES = 32
SEED_BYTES = 4096  # four for each run


@dataclass(frozen=True)
class Run:
    """A line of the judge's."""

    status: str
    shape: str
    bytes_read: float  # the least that the problem needs
    bytes_written: float
    fetched: float  # bytes that the submission's host code got from the device
    sent: float
    microseconds: float
    of_ceiling: float
    note: str

    @property
    def is_right(self) -> bool:
        return self.status in ("pass", "unchecked")


@dataclass(frozen=True)
class Fault:
    kind: str
    text: str
    advice: str


@dataclass
class Outcome:
    runs: list[Run]
    last_words: str
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[Fault] = field(default_factory=list)

    def observe(self, report: str) -> None:
        """Adds up the emulator's records, which docs/explain.md describes."""
        for record in map(json.loads, report.splitlines()):
            for fault in record["faults"]:
                text = textwrap.dedent(fault["text"]).strip().removesuffix(fault["advice"]).rstrip()
                self.faults.append(Fault(fault["kind"], text, fault["advice"]))
            for kernel in record["kernels"]:
                self.counts.update({name: int(kernel[name]) for name in ("instructions", "longest_warp")})
                self.counts["sectors"] += int(kernel["bulk_bytes"]) // SECTOR_BYTES
                for access in kernel["accesses"]:
                    kind, cost = access["kind"], int(access["cost"])
                    if kind.startswith("global"):
                        self.counts["sectors"] += cost
                        self.counts["atomics"] += int(access["requests"]) if kind == "global atomic" else 0
                    elif kind.startswith("shared"):
                        self.counts["passes"] += cost
                        self.counts["conflicts"] += cost - int(access["least_cost"])


def parse_run(line: str) -> Run:
    status, shape, *numbers, note = line.split("\t")
    read, written, fetched, sent, microseconds, of_ceiling = map(float, numbers)
    return Run(status, shape, read, written, fetched, sent, microseconds, of_ceiling, note)


class Runs:
    def __init__(self, kit: Kit, seed: int, launch: str, seconds: int) -> None:
        """With 0 seconds, each backend has its default."""
        self.kit, self.seed, self.launch, self.seconds = kit, seed, launch, seconds
        # Programs that share a GPU spoil each other's times.
        self.gpu_turn = threading.Lock()

    def run(self, exercise: Exercise, kernels: Path, backend: str, sizes: str) -> Outcome:
        folder, on_gpu = kernels.parent, backend == "cuda"
        report = folder / "report.jsonl"
        report.write_text("")
        for name in ("seeds", "log"):  # either could tell the runner its inputs
            (folder / name).touch(0o600)
        key = f"{self.seed} {exercise.name} {kernels.name} {backend} {sizes}"
        (folder / "seeds").write_bytes(hashlib.shake_128(key.encode()).digest(SEED_BYTES))

        watched = {"CUDA_LADDER_EXPLAIN": "faults", "CUDA_LADDER_COUNTS": str(report)}
        watched["CUDA_LADDER_REPORT"] = os.devnull
        alone = {} if on_gpu else {"OMP_NUM_THREADS": "1"}  # the other cores grade other files
        sandbox, program = self.kit.sandbox, self.kit.program("server", backend)
        words = [str(program), exercise.name, kernels.name, "runner"]
        words += [] if sandbox.method == "none" else ["confined"]
        server = sandbox.confined(
            words, [program, folder], [report], "server", on_gpu, {} if on_gpu else watched | alone
        )
        runner = sandbox.confined([str(folder / "runner")], [folder / "runner"], [])
        seconds = self.seconds or (120 if on_gpu else 30)
        judge = ["env", "-u", "CUDA_LADDER_EXPLAIN", *(f"{name}={value}" for name, value in alone.items())]
        judge += [str(self.kit.program("judge", backend)), exercise.name, str(seconds), sizes]
        # When a GPU grades, the emulator's runs stay here, where they hold no GPU and wait in no queue.
        launch = self.launch if backend == self.kit.backend else ""
        with contextlib.nullcontext() if launch else self.gpu_turn if on_gpu else self.kit.cores:
            launch_judge(launch, [*judge, *server, "--", *runner], folder)

        runs = [parse_run(line) for line in (folder / "verdict").read_text(errors="replace").split("\n")[:-1]]
        outcome = Outcome(runs, last_words(folder))
        try:
            outcome.observe(report.read_text(errors="replace"))
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            if runs[-1].is_right:  # else it was killed while the emulator wrote
                raise NoCredit("it spoiled the emulator's report") from error
        if on_gpu and runs[-1].is_right and exercise.goals and not math.isfinite(runs[-1].of_ceiling):
            raise NoCredit("its time could not be measured")
        return outcome


def launch_judge(launch: str, command: list[str], folder: Path) -> None:
    status = folder / "status"
    status.unlink(missing_ok=True)
    launched = ["bash", "-c", f'{launch} "$@"', "launch", "bash", "-c", RECORDED, "recorded"]
    _, printed = processes.run([*launched, *command], folder)
    if not status.exists():
        if "oom" in printed.lower():
            raise NoCredit("it took more memory than its job had")
        raise CannotGrade(f"'{launch or 'bash'}' did not run a program to its end: {printed.strip()}")
    if status.read_text().strip() != "0":
        raise CannotGrade(f"the judge failed: {last_words(folder)}")


def last_words(folder: Path) -> str:
    with (folder / "log").open("rb") as log:
        log.seek(max(0, os.fstat(log.fileno()).st_size - 4096))
        return log.read().decode(errors="replace").strip().rpartition("\n")[2][:300]
