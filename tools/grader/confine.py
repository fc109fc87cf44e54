"""confine.py RULES COMMAND... runs the command within the rules, which are a JSON object.

It starts behind LAUNCH, on whichever machine runs the command, and imports nothing of the grader.
"""

import ctypes
import errno
import glob
import json
import os
import resource
import signal
import struct
import sys
import warnings  # noqa: F401 (os.execvpe imports it, when Python's own files are out of reach)
from typing import Literal, TypedDict

# The runner holds a submission's host code, and the server runs its kernels.
Role = Literal["compiler", "server", "runner"]


class Rules(TypedDict):
    method: str  # landlock, bubblewrap, user or none
    readable: list[str]
    writable: list[str]
    gpu: bool
    role: Role
    megabytes: int
    environment: dict[str, str]


LARGEST_FILE = 64 << 20
# Users with no rights, one for each role, so that none can write to the files or the memory of another.
USERS = {"compiler": 65534, "server": 65532, "runner": 65533}
# Other variables may hold tokens, which a submission could print into its feedback.
KEPT_VARIABLES = {"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "CPLUS_INCLUDE_PATH"}
KEPT_VARIABLES |= {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}

libc = ctypes.CDLL(None, use_errno=True)
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38


def call(function: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(word) if isinstance(word, int) else word for word in arguments]
    result = int(getattr(libc, function)(*words))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def devices(rules: Rules) -> list[str]:
    gpu = [*glob.glob("/dev/nvidia*"), "/dev/dxg"] if rules["gpu"] else []  # dxg is WSL's
    return [path for path in ["/dev/null", "/dev/zero", "/dev/urandom", *gpu] if os.path.exists(path)]


def enter_landlock(rules: Rules) -> None:
    """See landlock(7). Reading, writing and making files is denied, but where a rule grants it."""
    create_ruleset, add_rule, restrict_self = 444, 445, 446
    execute, write_file, read_file, read_folder, truncate = 1, 2, 4, 8, 1 << 14
    version = call("syscall", create_ruleset, None, 0, 1)
    known = (1 << (12 + min(version, 3))) - 1
    ruleset = call("syscall", create_ruleset, struct.pack("Q", known), 8, 0)

    def grant(path: str, rights: int) -> int:
        if not os.path.isdir(path):
            rights &= execute | write_file | read_file | truncate
        descriptor = os.open(path, os.O_PATH)
        call("syscall", add_rule, ruleset, 1, struct.pack("=Qi", rights & known, descriptor), 0)
        return descriptor

    # The command line of make, which may have the SEED in it, is in /proc.
    system = [] if rules["role"] == "runner" else ["/proc", "/sys"]
    for path in filter(os.path.exists, rules["readable"] + system):
        os.close(grant(path, execute | read_file | read_folder))
    for path in rules["writable"] + devices(rules):
        os.close(grant(path, known))
    # CUDA names its threads by writing there. A rule in /proc lasts only as long as its folder is open.
    os.set_inheritable(grant("/proc/self/task", write_file | truncate), True)
    call("syscall", restrict_self, ruleset, 0)
    call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))  # root gives up its special powers


def bubblewrap(rules: Rules) -> list[str]:
    """The start of a command that sees only the given paths, and no network or other process."""
    words = ["bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    # Through /proc the runner could open its log again, and read what its kernels have printed.
    words += [] if rules["role"] == "runner" else ["--proc", "/proc"]
    mounts = {"--ro-bind-try": [*rules["readable"], "/sys"], "--bind": rules["writable"]}
    for option, paths in {**mounts, "--dev-bind": devices(rules)}.items():
        words += [word for path in paths for word in (option, path, path)]
    words += ["--remount-ro", "/", "--chdir", os.getcwd()]
    if rules["role"] != "compiler":
        descriptor = os.memfd_create("filter", 0)
        os.pwrite(descriptor, system_call_filter(own_id=2), 0)  # it is the second process of its namespace
        words += ["--seccomp", str(descriptor)]
    return [*words, "--"]


def become_nobody(rules: Rules) -> None:
    user = USERS[rules["role"]]
    for path in rules["writable"]:
        os.chown(path, user, user)
        os.chmod(path, 0o755)
    os.umask(0o022)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    call("prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)  # a change of user clears it


# The numbers of system calls on x86-64 and on AArch64; None where there is no such call.
CLONE, SOCKET, CLONE3, PRLIMIT = (56, 220), (41, 198), (435, 435), (302, 261)
SIGNALLING = {"kill": (62, 129), "tgkill": (234, 131), "sigqueue": (129, 138), "tgsigqueue": (297, 240)}
REFUSED = {
    "fork": (57, None),
    "vfork": (58, None),
    "setpgid": (109, 154),
    "setsid": (112, 157),
    "connect": (42, 203),
    "sendto": (44, 206),
    "sendmsg": (46, 211),
    "sendmmsg": (307, 269),
    "ptrace": (101, 117),
    "tkill": (200, 130),
    "pidfd_send_signal": (424, 424),
    "io_uring_setup": (425, 425),
    "keyctl": (250, 219),
    # Landlock does not govern these.
    "truncate": (76, 45),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "setxattrat": (463, 463),
}


def system_call_filter(own_id: int) -> bytes:
    """A program for seccomp(2) that allows threads, but no new process, connection or signal to another."""
    column = ["x86_64", "aarch64"].index(os.uname().machine)
    load, if_equal, if_at_least, if_any_bit, answer = 0x20, 0x15, 0x35, 0x45, 0x06
    number, architecture, first_argument = 0, 4, 16
    allow, refuse = (answer, 0, 0, 0x7FFF0000), (answer, 0, 0, 0x50000 | errno.EPERM)

    steps = [(load, 0, 0, architecture), (if_equal, 1, 0, (0xC000003E, 0xC00000B7)[column]), refuse]
    steps += [(load, 0, 0, number), (if_at_least, 0, 1, 1 << 30), refuse]  # the x32 calls
    for code in (codes[column] for codes in REFUSED.values()):
        steps += [(if_equal, 0, 1, code), refuse] if code else []
    # A filter cannot read the arguments of clone3. Told that there is no such call, libc uses clone.
    steps += [(if_equal, 0, 1, CLONE3[column]), (answer, 0, 0, 0x50000 | errno.ENOSYS)]
    clone_thread, unix_socket = 0x10000, 1
    conditions = [(CLONE, if_any_bit, clone_thread), (SOCKET, if_equal, unix_socket), (PRLIMIT, if_equal, 0)]
    for codes, test, value in conditions + [(codes, if_equal, own_id) for codes in SIGNALLING.values()]:
        steps += [(if_equal, 0, 4, codes[column]), (load, 0, 0, first_argument), (test, 0, 1, value)]
        steps += [allow, refuse]
    return b"".join(struct.pack("HBBI", *step) for step in [*steps, allow])


def filter_system_calls() -> None:
    steps = ctypes.create_string_buffer(system_call_filter(os.getpid()))
    call("prctl", PR_SET_SECCOMP, 2, struct.pack("HP", len(steps) // 8, ctypes.addressof(steps)), 0, 0)


def lower_limit(kind: int, most: int) -> None:
    present = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (most if present == resource.RLIM_INFINITY else min(most, present),) * 2)


def main(rules: Rules, command: list[str]) -> None:
    lower_limit(resource.RLIMIT_CORE, 0)
    lower_limit(resource.RLIMIT_FSIZE, LARGEST_FILE)
    lower_limit(resource.RLIMIT_DATA, rules["megabytes"] << 20)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)

    environment = dict(os.environ)
    if rules["method"] != "none":
        environment = {name: value for name, value in environment.items() if name in KEPT_VARIABLES}
        environment |= {"CCACHE_DISABLE": "1", "HOME": os.getcwd()}  # its cache holds others' work
        call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if rules["method"] == "bubblewrap":
        command = bubblewrap(rules) + command
    elif rules["method"] != "none":
        (enter_landlock if rules["method"] == "landlock" else become_nobody)(rules)
        if rules["role"] != "compiler":
            filter_system_calls()
    os.execvpe(command[0], command, environment | rules["environment"])


if __name__ == "__main__":
    try:
        main(json.loads(sys.argv[1]), sys.argv[2:])
    except (OSError, ValueError) as error:
        sys.exit(f"cannot run {sys.argv[2]} confined: {error}")
