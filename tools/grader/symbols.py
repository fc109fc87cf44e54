"""Keeps a submission's code apart from the runner's, and refuses calls that an exercise has no use for."""

import re

from .course import NoCredit

# Files, processes and libraries. It is confinement that keeps them out of reach; this gives a clear reason.
SYSTEM_CALLS = re.compile(
    r"_*(IO_file_\w+|(f|fd|fre|p|dl|dlm|shm_)?open(at)?|creat|(p|aio_)?writev?|v?dprintf|syscall|dup\d?|"
    r"(vm)?splice|sendfile|copy_file_range|f?truncate|rename(at)?|(un|sym)?link(at)?|remove|mmap|mprotect|"
    r"dlv?sym|dl_iterate_phdr|system|v?fork|clone|exec[lv]p?e?|posix_spawnp?|pthread_create|thrd_create|"
    r"(set|put|unset|clear)env|environ)(64)?(v?2|_2|_chk)?"
    r"|.*(basic_filebuf|basic_[io]?fstream|basic_file|filesystem|St6thread).*|cudaLadder\w*|_ZNK?8emulator.*"
)


def renamings(listing: str) -> dict[str, str]:
    """New names for an object's symbols, given nm's list of them. Raises NoCredit for a forbidden call.

    All that it defines gets a prefix, so it cannot stand in for a function of the runner or of CUDA.
    """
    names = {}
    for line in listing.splitlines():
        symbol = re.fullmatch(r"([\w.$]+) (\S)[ 0-9a-f]*", line, re.ASCII)
        if not symbol:
            raise NoCredit(
                "it has a function or variable whose name is not made of English letters, digits and _"
            )
        name, kind = symbol.groups()
        if kind not in "Uwv":
            names[name] = f"submitted.{name}"
        elif SYSTEM_CALLS.fullmatch(name):
            raise NoCredit(f"it calls {name}; an exercise may use no file, process, host thread or library")
    return names
