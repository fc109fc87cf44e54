"""Turns a submission into a runner and kernels, with the parts and commands of common/make/kit.mk."""

import os
import re
import shlex
import shutil
import subprocess
import threading
from pathlib import Path

from . import processes
from .course import ROOT, CannotGrade, Exercise, NoCredit
from .resources import local_workers
from .sandbox import Sandbox, installation
from .symbols import renamings

COMPILE_SECONDS = 120

# Of the course's files, a submission may include these and its exercise's headers.
OPEN_TO_ALL = (
    "common/basics/",
    "common/bits/",
    "common/emulator/emulated.h",
    "common/harness/rung.h",
    "common/harness/real.h",
)
SOURCE_FOLDERS = [*ROOT.glob("0[0-9]_*"), ROOT / "common", ROOT / "tests"]
LIBRARIES = re.compile(r"/(cub|thrust)/|/cu(blas|solver|sparse|dnn|fft)[^/]*$")


def ask_make(*words: str) -> list[str]:
    # The open descriptors are make's job slots.
    done = subprocess.run(
        ["make", "--no-print-directory", "-C", ROOT, *words],
        stdout=subprocess.PIPE,
        text=True,
        close_fds=False,
    )
    if done.returncode != 0:
        raise CannotGrade("make could not prepare the grading, for the reason above")
    return done.stdout.splitlines()


def choose_backend() -> str:
    return ask_make("grader-backend")[-1]


def first_errors(log: str) -> str:
    lines = log.splitlines()
    errors = [
        line for line in lines if re.match(r"(?!\s).*(error|undefined reference|multiple definition)", line)
    ]
    return "\n".join(line[:300] for line in (errors or lines)[:3])


def require_own_headers(listing: Path) -> None:
    """Goes by the compiler's list of what it read, which no macro or odd path can hide."""
    listed = listing.read_text(errors="replace").replace("\\\n", " ").partition("\n")[0]
    folder = listing.parent
    for word in re.split(r"(?<!\\)\s+", listed.partition(":")[2].strip()):
        path = (folder / word.replace("\\ ", " ")).resolve()
        if path.is_relative_to(folder.resolve()):
            continue
        in_course = any(path.is_relative_to(top) for top in SOURCE_FOLDERS)
        shown = str(path.relative_to(ROOT) if in_course else path)
        if (in_course and not shown.startswith(OPEN_TO_ALL)) or LIBRARIES.search(shown):
            raise NoCredit(f"it includes {shown}; an exercise may use no library and no shared block")


class Kit:
    def __init__(self, exercises: list[Exercise], backend: str, sandbox: Sandbox) -> None:
        rungs = " ".join(str(exercise.rung.relative_to(ROOT)) for exercise in exercises)
        jobs = [] if "-j" in os.environ.get("MAKEFLAGS", "") else [f"JOBS=-j{min(local_workers(), 16)}"]
        lines = ask_make("grader-kit", f"BACKEND={backend}", f"KIT={rungs}", *jobs)
        self.parts = dict(line.partition("=")[::2] for line in lines)
        self.backend, self.sandbox = backend, sandbox
        self.cores = threading.Semaphore(local_workers())
        for exercise in exercises:
            needed = re.search(r"^NEEDS\(.*sm_(\d+)", exercise.file.read_text(errors="replace"), re.MULTILINE)
            if needed and int(needed[1]) > int(self.parts["sm"]):
                raise CannotGrade(f"{exercise.name} needs sm_{needed[1]} or later; grade it with BACKEND=cpu")
        tools = [*shlex.split(self.parts["tools"]), "gcc", "ld"]
        folders = [Path(folder) for folder in shlex.split(self.parts["toolkit"])]
        sandbox.allow([*folders, *(folder for tool in tools for folder in installation(tool))])

    def program(self, name: str, backend: str) -> Path:
        """The judge or the server."""
        return ROOT / self.parts["folder"] / f"{name}-{backend}"

    def place(self, exercise: Exercise, source: bytes, folder: Path) -> None:
        """Lays out the submission with the course's own copy of everything else."""
        own = folder / exercise.name
        own.mkdir()
        for path in [*exercise.folder.glob("*.h"), *exercise.folder.glob("driver.cu")]:
            shutil.copy(path, own)
        (own / exercise.file.name).write_bytes(source)
        # nvcc names private kernels after a file's first public definition. With none, the names would differ
        # between the two compilations.
        (folder / "anchor.h").write_text("int submission_anchor = 1;\n")
        for name in ("common", "build"):
            (folder / name).symlink_to(ROOT / name)

    def nvcc(self, exercise: Exercise, folder: Path, options: str) -> None:
        source = f"{exercise.name}/{exercise.rung.name}"
        self.step(f"{self.parts['nvcc']} -include anchor.h {source} {options}", folder, ROOT / "common")

    def compile(self, exercise: Exercise, folder: Path) -> None:
        """Makes `runner` of the host code, and optimised.fatbin of the kernels."""
        try:
            self.nvcc(exercise, folder, "-MD -MF headers.d --keep -c -o host.o")
        finally:
            if (folder / "headers.d").exists():
                require_own_headers(folder / "headers.d")  # the better reason, if there are two
        # nvcc's own file, since host code could add to the copy in the object.
        (folder / f"{exercise.rung.stem}.fatbin").rename(folder / "optimised.fatbin")
        self.step("nm --portability host.o >symbols", folder)
        names = renamings((folder / "symbols").read_text(errors="replace"))
        (folder / "renamings").write_text("".join(f"{old} {new}\n" for old, new in names.items()))
        problem = f"{self.parts['objects']}/{exercise.folder.relative_to(ROOT)}/problem.cpp.o"
        link = f"{self.parts['linker']} {problem} host.o {self.parts['libraries']} -o runner"
        self.step(f"objcopy --redefine-syms=renamings host.o && {link}", folder, ROOT / "build")

    def compile_unoptimised(self, exercise: Exercise, folder: Path) -> None:
        """Makes unoptimised.fatbin, for the same runner."""
        self.nvcc(exercise, folder, "-Xcicc -O0 -Xptxas -O0 -fatbin -o unoptimised.fatbin")

    def step(self, script: str, folder: Path, *readable: Path) -> None:
        command = self.sandbox.confined(
            ["bash", "-c", script],
            list(readable),
            [folder],
            role="compiler",
            environment={"TMPDIR": str(folder)},
        )
        with self.cores:
            status, log = processes.run(command, folder, COMPILE_SECONDS)
        if status is None:
            raise NoCredit(f"the compiler did not end within {COMPILE_SECONDS} s")
        if status != 0:
            raise NoCredit("it does not compile:\n" + first_errors(log))
