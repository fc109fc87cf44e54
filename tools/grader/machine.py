"""Builds and runs submissions, within limits. It guards against accidents, and is no sandbox."""

import contextlib
import os
import re
import shutil
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

from .course import ROOT, CannotGrade, Exercise

CORES = len(os.sched_getaffinity(0))
COMPILE_SECONDS = 120
LARGEST_FILE_KB = 64 * 1024

# Of the course's files, a submission may include these and its exercise's headers.
OPEN_TO_ALL = ("common/basics/", "common/emulator/include/", "common/harness/rung.h", "common/harness/real.h")
SOURCE_FOLDERS = [*ROOT.glob("0[0-9]_*"), ROOT / "common", ROOT / "tests"]
LIBRARIES = re.compile(r"/(cub|thrust)/|/cu(blas|solver|sparse|dnn|fft)[^/]*$")

# Runs behind LAUNCH, so the limits bind where the program is, and waiting in a queue costs no time. A status
# file, unlike the launcher's own status, tells a program that went wrong from one that never started.
# The shell that writes it stays outside the limits, or a full log would end it too.
LIMITED = f"""
exec >log 2>&1 </dev/null
(ulimit -c 0 -f {LARGEST_FILE_KB} -d "$2"; exec timeout --kill-after 2 "$1" "${{@:3}}")
echo $? >status
"""


class NoCredit(Exception):
    """Why a submission gets 0 for an exercise."""

    def __init__(self, reason: str, status: str = "fail") -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Kit:
    """The three lines that common/make/kit.mk prints."""

    compile: str
    link: str
    objects: str


def ask_make(*words: str) -> list[str]:
    # The open descriptors are make's job slots.
    done = subprocess.run(["make", "-C", ROOT, *words], stdout=subprocess.PIPE, text=True, close_fds=False)
    if done.returncode != 0:
        raise CannotGrade("make could not prepare the grading, for the reason above")
    return done.stdout.splitlines()


def log_of(folder: Path) -> str:
    with (folder / "log").open(errors="replace") as log:
        return log.read(1 << 20)


def first_errors(log: str) -> str:
    lines = log.splitlines()
    errors = [
        line for line in lines if re.match(r"(?!\s).*(error|undefined reference|multiple definition)", line)
    ]
    return "\n".join(line[:300] for line in (errors or lines)[:3])


class Machine:
    def __init__(self, exercises: list[Exercise], launch: str, seconds: float | None, megabytes: int) -> None:
        self.has_gpu = ask_make("grader-backend")[-1] == "cuda"
        settings = [
            "BACKEND=" + ("cuda" if self.has_gpu else "cpu"),
            "KIT=" + " ".join(str(exercise.rung.relative_to(ROOT)) for exercise in exercises),
        ]
        self.kit = Kit(*ask_make("grader-kit", *settings)[-3:])
        self.counting_kit = None if self.has_gpu else Kit(*ask_make("grader-counting-kit", *settings)[-3:])
        self.launch = launch
        self.seconds = seconds or (120 if self.has_gpu else 30)
        self.megabytes = megabytes
        self.cores = threading.Semaphore(CORES)
        # Programs that share a GPU spoil each other's times.
        self.turn = contextlib.nullcontext() if launch else threading.Semaphore(1 if self.has_gpu else CORES)

    def place(self, exercise: Exercise, source: bytes, folder: Path) -> None:
        """Lays out the submission with the course's own copy of everything else."""
        own = folder / exercise.name
        own.mkdir()
        for path in [*exercise.folder.glob("*.h"), *exercise.folder.glob("driver.cu")]:
            shutil.copy(path, own)
        (own / exercise.file.name).write_bytes(source)
        for name in ("common", "build"):
            (folder / name).symlink_to(ROOT / name)

    def build(self, kit: Kit, exercise: Exercise, folder: Path) -> None:
        """Leaves the program in the folder, as `run`."""
        problem = f"{kit.objects}/{exercise.folder.relative_to(ROOT)}/problem.cpp.o"
        with self.cores:
            try:
                self.build_step(kit.compile, [f"{exercise.name}/{exercise.rung.name}", "mine"], folder)
            finally:
                self.require_own_headers(folder)  # the better reason, if there are two
            if b"dlopen" in (folder / "mine.o").read_bytes():
                raise NoCredit("it calls dlopen; an exercise may use no library")
            self.build_step(kit.link, [problem, "mine.o", "-o", "run"], folder)

    def build_step(self, script: str, arguments: list[str], folder: Path) -> None:
        command = ["bash", "-o", "pipefail", "-c", script, "build", *arguments]
        if self.limited("", command, folder, COMPILE_SECONDS, "the compiler") != 0:
            raise NoCredit("it does not compile:\n" + first_errors(log_of(folder)))

    def require_own_headers(self, folder: Path) -> None:
        """Goes by the compiler's list of what it read, which no macro or odd path can hide."""
        if not (folder / "mine.d").exists():
            return
        listed = (folder / "mine.d").read_text(errors="replace").replace("\\\n", " ").partition("\n")[0]
        for word in re.split(r"(?<!\\)\s+", listed.partition(":")[2].strip()):
            path = (folder / word.replace("\\ ", " ")).resolve()
            if path.is_relative_to(folder.resolve()):
                continue
            in_course = any(path.is_relative_to(top) for top in SOURCE_FOLDERS)
            shown = str(path.relative_to(ROOT) if in_course else path)
            if (in_course and not shown.startswith(OPEN_TO_ALL)) or LIBRARIES.search(shown):
                raise NoCredit(f"it includes {shown}; an exercise may use no library and no shared block")

    def run(self, command: list[str], folder: Path) -> int:
        with self.turn:
            return self.limited(self.launch, command, folder, self.seconds, "it")

    def limited(self, launch: str, command: list[str], folder: Path, seconds: float, who: str) -> int:
        status_file = folder / "status"
        status_file.unlink(missing_ok=True)
        limits = [f"{seconds:g}", str(self.megabytes * 1024)]
        done = subprocess.run(
            ["bash", "-c", f'{launch} "$@"', "launch", "bash", "-c", LIMITED, "limited", *limits, *command],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if not status_file.exists():
            if "oom" in done.stderr.lower():
                raise NoCredit(f"{who} took more memory than its job had")
            raise CannotGrade(f"'{launch or 'bash'}' did not run a program to its end: {done.stderr.strip()}")
        status = int(status_file.read_text())
        if status == 124:
            raise NoCredit(f"{who} did not end within {seconds:g} s")
        if status == 137:
            raise NoCredit(f"{who} was killed: it ran over {seconds:g} s, or the machine ran out of memory")
        return status
