"""Finds and reads a student's file, as browsers, editors and course sites leave it."""

import codecs
import re
from pathlib import Path

from .course import Exercise, exercise_folders
from .machine import NoCredit

LARGEST_SOURCE = 1 << 20
SOURCES = (".cu", ".cu.txt", ".cpp")
ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar", ".ipynb")


def files_of(student: Path) -> list[Path]:
    """Least deep first. A link could lead to someone else's work, so it does not count."""
    files = [
        path.relative_to(student)
        for path in student.rglob("*")
        if path.name.lower().endswith(SOURCES + ARCHIVES)
        and not path.name.startswith(".")
        and path.is_file()
        and path.resolve().is_relative_to(student.resolve())
    ]
    return sorted(files, key=lambda path: (len(path.parts), path))


def listed(files: list[Path]) -> str:
    return ", ".join(map(str, files[:3])) + (f" and {len(files) - 3} more" if len(files) > 3 else "")


def find_file(exercise: Exercise, student: Path) -> tuple[Path, list[str]]:
    """Also gives a note, unless there was just one file to take and it had the right name."""
    wanted = exercise.file.name
    of_others = {f"{name}.cu" for name in exercise_folders()} - {wanted}
    files = [path for path in files_of(student) if path.name not in of_others]
    # Such as "Transpose (1).cu" and "doe_123_transpose-2.cu".
    name = re.compile(rf"(?<![a-z]){exercise.name}(?![a-z])")
    alike = [path for path in files if name.search(path.name.lower()) and path.name.lower().endswith(SOURCES)]
    exact = [path for path in alike if path.name == wanted]
    if not exact and len(alike) != 1:
        seen = f"; found {listed(alike or files)}" if files else ""
        raise NoCredit(f"there is no file {wanted}{seen}", "missing")
    taken = (exact or alike)[0]
    rest = [path for path in alike if path != taken]
    note = f"the file taken was {taken}" + (f", not {listed(rest)}" if rest else "")
    return student / taken, [note] if rest or not exact else []


def read_source(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_SOURCE:
            raise NoCredit(f"{path.name} is over {LARGEST_SOURCE >> 20} MB")
        source = path.read_bytes()
    except OSError as error:
        raise NoCredit(f"cannot read {path.name}: {error.strerror}", "missing") from error
    # What Notepad calls Unicode, and what PowerShell's > writes.
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        source = source.decode("utf-16", "replace").encode()
    if not source.strip():
        raise NoCredit(f"{path.name} is empty")
    return source
