"""Decides what a submission's compiler and program may see, and by which means. confine.py applies it."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from .confine import Role, Rules
from .course import ROOT, CannotGrade

METHODS = ("landlock", "bubblewrap", "user")
SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
SEARCH_PATHS = ("LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "CPLUS_INCLUDE_PATH")


def without(path: Path, private: list[Path]) -> list[Path]:
    """The path, or if something private lies in it, the rest of its contents."""
    real = path.resolve()
    if real in private:
        return []
    if not any(secret.is_relative_to(real) for secret in private):
        return [path, real]
    return [rest for child in real.iterdir() for rest in without(child, private)]


def installation(program: str) -> list[Path]:
    """Where a program on the PATH keeps its parts, as in /opt/gcc/{bin,lib,include}. It may be a wrapper."""
    folders = []
    for found in filter(None, (shutil.which(program, path=folder) for folder in os.get_exec_path())):
        for prefix in (Path(found).absolute().parent.parent, Path(found).resolve().parent.parent):
            parts = ("bin", "lib", "lib64", "libexec", "include", "nvvm", "targets", "*-linux-gnu")
            folders += [Path(found).parent, *(path for part in parts for path in prefix.glob(part))]
    return folders


class Sandbox:
    def __init__(self, choice: str, megabytes: int, private: Iterable[Path], extra: Iterable[Path]) -> None:
        """`choice` is a method, `no`, or empty for the first that works. `private` must stay unreadable."""
        self.megabytes = megabytes
        self.private = [path.resolve() for path in private]
        self.tools: list[Path] = []
        self.method = "none"
        if choice == "no":
            return
        if choice not in ("", *METHODS):
            raise CannotGrade(f"CONFINE={choice} is none of: {' '.join(METHODS)} no")
        searched = [folder for name in SEARCH_PATHS for folder in os.environ.get(name, "").split(":")]
        self.allow([*(Path(path) for path in SYSTEM + searched if os.path.isabs(path)), *extra])
        failures = []
        for method in [choice] if choice else METHODS:
            self.method = method
            if not (failure := self.try_method()):
                return
            failures.append(f"  {self.method}: {failure}")
        raise CannotGrade(
            "\n".join(["nothing here can confine submissions:", *failures])
            + "\nInstall bubblewrap, or add CONFINE=no if they may touch all that this account can"
        )

    def allow(self, paths: Iterable[Path]) -> None:
        """Lets all later commands read these, but for the course and what is private."""
        private = [*self.private, ROOT, Path.home().resolve()]
        found = [rest for path in paths if path.exists() for rest in without(path.absolute(), private)]
        # Only the outermost, since bubblewrap cannot mount onto a link inside another mount.
        every = {*self.tools, *found}
        self.tools = sorted(path for path in every if every.isdisjoint(path.parents))

    def try_method(self) -> str:
        """Why the method is of no use here, or nothing."""
        if self.method == "user" and self.private:
            return "it is for one submission at a time"
        secrets = [*self.private, *ROOT.glob("0[0-9]_*/exercises/*/solution.cu")]
        script = 'for path; do if (: <"$path") 2>/dev/null; then echo "it could read $path"; exit 1; fi; done'
        command = self.confined(["sh", "-c", script, "sh", *map(str, secrets)], [], [], role="compiler")
        for words in (self.confined(["true"], [], []), command):
            done = subprocess.run(words, cwd="/", capture_output=True, text=True)
            if done.returncode != 0:
                return (done.stdout + done.stderr).strip() or f"status {done.returncode}"
        return ""

    def confined(
        self,
        command: list[str],
        readable: list[Path],
        writable: list[Path],
        role: Role = "runner",
        gpu: bool = False,
        environment: dict[str, str] | None = None,
    ) -> list[str]:
        """The command that runs this one confined."""
        rules: Rules = {
            "method": self.method,
            "readable": [str(path) for path in self.tools + readable],
            "writable": [str(path) for path in writable],
            "gpu": gpu,
            "role": role,
            "megabytes": self.megabytes,
            "environment": environment or {},
        }
        script = Path(__file__).with_name("confine.py")
        return [sys.executable, "-I", "-S", str(script), json.dumps(rules), *command]
