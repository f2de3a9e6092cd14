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

from perilune.cli import startup
from perilune.cli.processes import DRAIN_SECONDS, stop_signal
from perilune.cli.startup import fail

log = logging.getLogger(__name__)

STOP_SECONDS = DRAIN_SECONDS + 3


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


def prepare_site(host: str | None, port: int, *, demo: bool = False) -> None:
    from django.conf import settings

    startup.listen_on(host, port)
    if not os.environ.get("PERILUNE_URL"):
        os.environ.setdefault("PERILUNE_LOG_FORMAT", "text")
    startup.load_settings()
    if demo and settings.IS_PUBLIC:
        fail("The demo is not for a public site. Unset PERILUNE_URL and PERILUNE_HOST.")
    startup.refuse_unsafe_settings()
    _require_free(settings.LISTEN_HOST, port)
    startup.prepare()
    startup.refuse_unsafe_accounts()


def _require_free(host: str, port: int) -> None:
    # The web server shares ports, so it would start beside another site without complaint.
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        fail(f"Port {port} on {host} cannot be used ({cause}). Choose another with --port.")


def supervise(port: int, notes: list[str], each_second: Callable[[], None] = lambda: None) -> None:
    from django.conf import settings

    stop = stop_signal()
    children = [Child("web", "--port", str(port)), Child("worker"), Child("sweep")]
    announced = False
    try:
        while not stop.wait(1 if announced else 0.25):
            for child in children:
                child.keep_alive()
            if announced:
                each_second()
            elif announced := _answers(settings.LISTEN_HOST, port):
                lines = [f"Perilune is running at {settings.SITE_ADDRESS}/", "", *notes, ""]
                lines += [f"Data is kept in {settings.DATA}. Press Ctrl+C to stop."]
                print("\n" + "\n".join(lines) + "\n", flush=True)
    finally:
        for child in children:
            child.ask_to_stop()
        deadline = time.monotonic() + STOP_SECONDS
        for child in children:
            child.finish(deadline)


def _answers(host: str, port: int) -> bool:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    try:
        with closing(http.client.HTTPConnection(host, port, timeout=5)) as connection:
            connection.request("GET", "/healthz")
            connection.getresponse().read()
    except (OSError, http.client.HTTPException):
        return False
    return True
