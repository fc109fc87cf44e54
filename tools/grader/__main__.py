"""python -m grader grade|prepare|handout|autograder. make's variables arrive in the environment."""

import os
import secrets
import signal
import sys
from pathlib import Path, PurePosixPath

from .canvas import Gradebook
from .course import ROOT, Assignment, CannotGrade, Exercise, choose_assignment, number
from .flags import add_flags
from .grading import File, Grading, mark_of
from .handout import pack_autograder, pack_handout
from .kit import Kit, choose_backend
from .marks import Mark
from .resources import local_workers
from .roster import Roster, Student, read_class, read_uploads
from .runs import Runs
from .sandbox import Sandbox
from .saving import save
from .sheets import Sheet, as_csv, as_json, plain
from .submission import collect, is_plainly_unstarted
from .uploads import Upload

SEEDS = 10**15


def setting(name: str) -> str:
    return os.environ.get(name, "")


def path_setting(name: str) -> Path:
    return Path(setting(name)).expanduser()


def whole_number(name: str, default: int, least: int, most: int) -> int:
    return int(number(setting(name), name, least, most)) if setting(name) else default


def own_file(exercise: Exercise) -> Upload:
    return Upload(PurePosixPath(exercise.file.name), lambda: exercise.file.open("rb"))


def find_students(assignment: Assignment) -> Roster:
    if setting("SUBMISSION") and setting("SUBMISSIONS"):
        raise CannotGrade("give SUBMISSION for one student or SUBMISSIONS for a class, not both")
    if setting("SUBMISSIONS"):
        return read_class(path_setting("SUBMISSIONS"))
    if setting("SUBMISSION"):
        path = path_setting("SUBMISSION")
        name = path.resolve().name
        return Roster([Student(name, read_uploads(path, whole_class=False), aliases=[name])])
    return Roster([Student("you", [own_file(exercise) for exercise in assignment.exercises])])


def find_destination() -> Path | None:
    name = setting("GRADES") or ("grades.csv" if setting("SUBMISSIONS") or setting("GRADEBOOK") else "")
    if not name:
        return None
    path = Path(name).expanduser()
    if path.suffix not in (".csv", ".json"):
        raise CannotGrade(f"GRADES={path} must end in .csv or .json")
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise CannotGrade(f"GRADES={path} cannot be written")
    return path


def is_for_others() -> bool:
    return bool(setting("SUBMISSION") or setting("SUBMISSIONS"))


def make_sandbox() -> Sandbox:
    private = [path_setting(name) for name in ("SUBMISSIONS", "GRADEBOOK") if setting(name)]
    return Sandbox(
        setting("CONFINE") or ("" if is_for_others() else "no"),
        whole_number("MEMORY_LIMIT", 4096, 512, 1 << 24),
        private,
        [Path(folder).expanduser() for folder in setting("READABLE").split(":") if folder],
    )


def mark_files(files: set[File], assignment: Assignment) -> tuple[dict[File, Mark], str]:
    """Also gives a sentence on the method."""
    launch = setting("LAUNCH")
    # Too many for a submission to try them all, and so learn its inputs ahead of the clock.
    seed = whole_number("SEED", secrets.randbelow(SEEDS), 0, SEEDS)
    workers = whole_number("WORKERS", max(local_workers(), 16 if launch else 1), 1, 1000)
    seconds = whole_number("TIME_LIMIT", 0, 1, 86400)
    sandbox = make_sandbox()
    if not files:
        return {}, "There was nothing to run."

    backend = choose_backend()
    # Others' work gets the whole assignment's kit, which is then built only once.
    started = {name for name, _ in files}
    exercises = [exercise for exercise in assignment.exercises if exercise.name in started or is_for_others()]
    runs = Runs(Kit(exercises, backend, sandbox), seed, launch, seconds)
    marks = Grading(runs, is_for_others()).mark_all(files, exercises, workers)
    where = "a GPU, by speed" if backend == "cuda" else "the CPU emulator, by counts of memory accesses"
    return marks, f"Graded on {where}, with SEED={seed}."


def write_grades(sheets: list[Sheet], method: str, path: Path, gradebook: Gradebook | None) -> list[str]:
    """Gives the lines that say what it wrote."""
    whole_class = bool(setting("SUBMISSIONS"))
    text = as_csv(sheets, method) if path.suffix == ".csv" else as_json(sheets, method, whole_class)
    save(path, text.encode(), keep_earlier=is_for_others())
    if not gradebook:
        return [f"Wrote {path}"]
    text, unplaced = gradebook.filled(sheets)
    for_canvas = path.with_name(f"{path.stem}-canvas.csv")
    save(for_canvas, text.encode(), keep_earlier=True)
    return [
        f"Wrote {path}, and for Canvas to import, {for_canvas} with the column '{gradebook.title}'",
        *(f"Not in the latter, as no one row of the gradebook fits: {name}" for name in unplaced),
    ]


def grade(assignment: Assignment) -> None:
    roster, destination, exercises = find_students(assignment), find_destination(), assignment.exercises
    gradebook = (
        Gradebook(path_setting("GRADEBOOK"), assignment, setting("COLUMN")) if setting("GRADEBOOK") else None
    )
    works = [collect(exercises, student.uploads) for student in roster.students]
    files = {
        (exercise.name, work.source)
        for own in works
        for exercise, work in zip(exercises, own, strict=True)
        if isinstance(work.source, bytes) and not is_plainly_unstarted(work.source)
    }
    marks, method = mark_files(files, assignment)
    sheets = [
        Sheet(student, assignment, [mark_of(*pair, marks) for pair in zip(exercises, own, strict=True)])
        for student, own in zip(roster.students, works, strict=True)
    ]
    add_flags(sheets, works)

    # The files come first, since the output may go to a pipe that closes.
    try:
        written = write_grades(sheets, method, destination, gradebook) if destination else []
    finally:
        print(method, end="\n\n")
        print(
            "\n".join(sheet.as_line() for sheet in sheets) if setting("SUBMISSIONS") else sheets[0].as_text()
        )
    for name in roster.left_out:
        print(f"Left out, as it is in no student's folder: {plain(name)}", file=sys.stderr)
    for line in written:
        print(plain(line))


def main(command: str) -> None:
    archives = path_setting("DESTDIR") if setting("DESTDIR") else ROOT
    if command == "handout":
        print(pack_handout(archives))
        return
    assignment = choose_assignment(setting("ASSIGNMENT"), setting("ONLY").lower().split(), setting("LESSON"))
    if command == "autograder":
        print(pack_autograder(archives, assignment))
    elif command == "prepare":
        Kit(assignment.exercises, choose_backend(), make_sandbox())
    else:
        grade(assignment)


for ending in (signal.SIGTERM, signal.SIGHUP):
    if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
        signal.signal(ending, signal.default_int_handler)
try:
    main(sys.argv[1])
except (CannotGrade, OSError) as error:
    sys.exit(f"error: {error}")
except KeyboardInterrupt:
    sys.exit("Stopped. No grades were written.")
