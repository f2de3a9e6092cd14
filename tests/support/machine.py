"""Small things that tests need from the machine that they run on."""

import os
import re
import resource
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def leave_out(reason):
    """Skips a test for want of a program, except in CI, where nothing may be left out."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(f"Left out: {reason}")


def eventually(look, seconds=90, every=0.05):
    """The first true value that `look` gives. The limit only ends a hang."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(every)
    return found


def require_process_tools():
    if not (hasattr(resource, "prlimit") and shutil.which("prlimit") and shutil.which("pgrep")):
        leave_out("Watching and limiting another process takes Linux, prlimit and pgrep.")


def processes_in_group(leader):
    return [int(pid) for pid in subprocess.check_output(["pgrep", "-g", str(leader)]).split()]


def memory_of(pid, figure="VmHWM", forget_peak=False):
    """In bytes. By default, the most that the process has had in RAM."""
    if forget_peak:
        Path(f"/proc/{pid}/clear_refs").write_text("5")
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(re.search(rf"{figure}:\s+(\d+)", status)[1])
