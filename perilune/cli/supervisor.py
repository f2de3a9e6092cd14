"""Runs the site, a worker and the sweep together, and restarts any of them that dies."""

import http.client
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress

from perilune.cli.processes import stop_signal
from perilune.cli.startup import fail

log = logging.getLogger(__name__)

HOST = "127.0.0.1"
STOP_SECONDS = 8


class Child:
    def __init__(self, *arguments: str) -> None:
        self._arguments = arguments
        self._start()

    def _start(self) -> None:
        # -P keeps the working folder off the path, where it could shadow our packages.
        command = [sys.executable, "-P", "-m", "perilune", *self._arguments, "--supervised"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)

    def keep_alive(self) -> None:
        if (status := self._process.poll()) is not None:
            log.warning("The %s process ended (%d). Starting it again.", self._arguments[0], status)
            self._kill_group()
            self._start()

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def finish(self, deadline: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(max(deadline - time.monotonic(), 0))
        self._kill_group()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()


def require_free(port: int) -> None:
    # The web server shares ports, so it would start beside another site without complaint.
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        fail(f"Port {port} cannot be used ({cause}). Choose another with --port.")


def supervise(port: int, notes: list[str], each_second: Callable[[], None] = lambda: None) -> None:
    from django.conf import settings

    stop = stop_signal()
    os.environ["PERILUNE_PORT"] = str(port)
    children = [Child("web", "--port", str(port)), Child("worker"), Child("sweep")]
    announced = False
    try:
        while not stop.wait(1 if announced else 0.25):
            for child in children:
                child.keep_alive()
            if announced:
                each_second()
            elif announced := _answers(port):
                lines = [f"Perilune is running at http://{HOST}:{port}/", "", *notes, ""]
                lines += [f"Data is kept in {settings.DATA}. Press Ctrl+C to stop."]
                print("\n" + "\n".join(lines) + "\n", flush=True)
    finally:
        for child in children:
            child.ask_to_stop()
        deadline = time.monotonic() + STOP_SECONDS
        for child in children:
            child.finish(deadline)


def _answers(port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(HOST, port, timeout=5)) as connection:
            connection.request("GET", "/")
            connection.getresponse().read()
    except (OSError, http.client.HTTPException):
        return False
    return True
