"""What Linux says about this machine and its processes."""

import os
import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def cores() -> int:
    return len(os.sched_getaffinity(0))


def describe_machine() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"Measured on {cores()} cores ({named[1] if named else platform.machine()}) with "
        f"{memory:.0f} GiB, Linux and Python {platform.python_version()}."
    )


def cpu_seconds(pid: int) -> float:
    user, system = _stat(pid)[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def peak_mib(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def child_of(parent: int, argument: str) -> int:
    for pid in _children(parent):
        if f"\0{argument}\0" in Path(f"/proc/{pid}/cmdline").read_text():
            return pid
    raise LookupError(f"process {parent} has no {argument} process")


def server_of(web: int) -> int:
    """The process that answers for a `perilune web`. It is the largest of its children."""
    return max(_children(web), key=peak_mib)


def family_of(pid: int) -> list[int]:
    """Its parent, and all the parent's children."""
    parent = int(_stat(pid)[1])
    return [parent, *_children(parent)]


def _children(parent: int) -> Iterator[int]:
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It ended meanwhile.
            if int(_stat(int(folder.name))[1]) == parent:
                yield int(folder.name)


def _stat(pid: int) -> list[str]:
    """The fields after the command's name, which may itself hold spaces."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
