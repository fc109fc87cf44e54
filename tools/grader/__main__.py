"""Grades one student or a class. The settings are make's variables, which arrive in the environment."""

import os
import secrets
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from .course import Assignment, CannotGrade, choose_assignment, number
from .judge import judge
from .machine import CORES, Machine
from .sheets import Sheet, as_csv, as_json, plain


def setting(name: str) -> str:
    return os.environ.get(name, "")


def whole_number(name: str, default: int, least: int, most: int) -> int:
    return int(number(setting(name), name, least, most)) if setting(name) else default


def folder_setting(name: str) -> Path:
    folder = Path(setting(name)).expanduser()
    if not folder.is_dir():
        raise CannotGrade(f"{name}={folder} is not a folder")
    return folder


def find_students() -> dict[str, Path | None]:
    if setting("SUBMISSION") and setting("SUBMISSIONS"):
        raise CannotGrade("give SUBMISSION for one student or SUBMISSIONS for a class, not both")
    if not setting("SUBMISSIONS"):
        folder = folder_setting("SUBMISSION") if setting("SUBMISSION") else None
        return {folder.resolve().name if folder else "you": folder}
    entries = sorted(folder_setting("SUBMISSIONS").iterdir())
    entries = [path for path in entries if not path.name.startswith((".", "__MACOSX"))]
    for path in entries:
        if not path.is_dir():
            print(f"Left out, as it is not a folder: {plain(path.name)}", file=sys.stderr)
    students: dict[str, Path | None] = {path.name: path for path in entries if path.is_dir()}
    if not students:
        raise CannotGrade(f"SUBMISSIONS={setting('SUBMISSIONS')} must hold a folder for each student")
    return students


def find_destination() -> Path | None:
    name = setting("GRADES") or ("grades.csv" if setting("SUBMISSIONS") else "")
    if not name:
        return None
    path = Path(name).expanduser()
    if path.suffix not in (".csv", ".json"):
        raise CannotGrade(f"GRADES={path} must end in .csv or .json")
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise CannotGrade(f"GRADES={path} cannot be written")
    return path


def grade_all(
    students: dict[str, Path | None], assignment: Assignment, machine: Machine, seed: int, workers: int
) -> list[Sheet]:
    pool = ThreadPoolExecutor(workers)
    try:
        jobs = {
            name: [pool.submit(judge, exercise, folder, machine, seed) for exercise in assignment.exercises]
            for name, folder in students.items()
        }
        every = [job for own in jobs.values() for job in own]
        on_terminal = sys.stderr.isatty()
        for done, job in enumerate(as_completed(every), 1):
            job.result()
            if on_terminal or (setting("SUBMISSIONS") and (done % 25 == 0 or done == len(every))):
                end = "\r" if on_terminal and done < len(every) else "\n"
                print(f"Graded {done} of {len(every)} files", end=end, file=sys.stderr, flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    return [Sheet(name, assignment, [job.result() for job in own]) for name, own in jobs.items()]


def main() -> None:
    assignment = choose_assignment(setting("ASSIGNMENT"), setting("ONLY").lower().split(), setting("LESSON"))
    if sys.argv[1:] == ["--print-assignment"]:
        print(assignment.as_text())
        return
    students, destination, launch = find_students(), find_destination(), setting("LAUNCH")
    seed = whole_number("SEED", secrets.randbelow(10**6), 0, 2**31 - 1)
    workers = whole_number("WORKERS", max(CORES, 16) if launch else CORES, 1, 1000)
    seconds = whole_number("TIME_LIMIT", 0, 1, 86400)
    megabytes = whole_number("MEMORY_LIMIT", 4096, 512, 1 << 24)

    print("Building the harness, which takes up to a minute the first time.", file=sys.stderr)
    machine = Machine(assignment.exercises, launch, seconds, megabytes)
    where = "a GPU, by speed" if machine.has_gpu else "the CPU emulator, by counts of memory accesses"
    method = f"Graded on {where}, with SEED={seed}."
    sheets = grade_all(students, assignment, machine, seed, workers)

    whole_class = bool(setting("SUBMISSIONS"))
    print(method, end="\n\n")
    if whole_class:
        print("\n".join(f"{s.total:7g} of {s.possible:g}  {plain(s.student)}" for s in sheets))
    else:
        print(sheets[0].as_text())
    if destination:
        text = (
            as_csv(sheets, method) if destination.suffix == ".csv" else as_json(sheets, method, whole_class)
        )
        unfinished = destination.with_name(destination.name + ".part")
        unfinished.write_text(text, encoding="utf-8", newline="")
        unfinished.replace(destination)
        print(f"Wrote {destination}")


try:
    main()
except (CannotGrade, OSError) as error:
    sys.exit(f"error: {error}")
except KeyboardInterrupt:
    sys.exit("Stopped. No grades were written.")
