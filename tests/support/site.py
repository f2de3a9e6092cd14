"""A real install: the `perilune` command's processes, on a data folder and a port of their own."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx2

from tests.support.api import Api
from tests.support.machine import eventually, free_port

COMMAND = Path(sys.executable).with_name("perilune")
_ADD_USERS = """
import sys
from perilune.cli.startup import prepare
prepare()
from accounts.services.users import add_user, create_token
for name in sys.argv[1:]:
    print(create_token(add_user(name, password=None), "test"))
"""


class Site:
    def __init__(self, folder, **environment):
        self.folder = folder
        self.port = free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.environment = {"PERILUNE_DATA": str(folder / "data")} | environment
        self.processes = []
        self._log = folder / "log"

    @property
    def log(self):
        return self._log.read_text() if self._log.exists() else ""

    def run(self, *arguments):
        return subprocess.run(
            [COMMAND, *arguments], input="", capture_output=True, text=True, **self._where()
        )

    def start(self, command, *options):
        listens = command in ("serve", "demo", "web")
        with self._log.open("a") as log:
            process = subprocess.Popen(
                [COMMAND, command, *options, *(["--port", str(self.port)] if listens else [])],
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._where(),
            )
        self.processes.append(process)
        if listens:
            eventually(lambda: self.answers() or process.poll() is not None)
            assert process.poll() is None, self.log
        return process

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self.processes.remove(process)

    def close(self):
        for process in list(self.processes):
            self.kill(process)

    def answers(self):
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{self.address}/readyz").status_code == 200
        return False

    def api(self, token=None):
        return Api(self.address, token)

    def adduser(self, name, *flags):
        made = self.run("adduser", name, *flags)
        assert made.returncode == 0, made.stderr
        return self.api(made.stdout.splitlines()[-1])

    def teams(self, world, count):
        """Many entrants at once, each in a team named as they are."""
        names = [f"team-{number}" for number in range(count)]
        tokens = subprocess.check_output(
            [sys.executable, "-c", _ADD_USERS, *names], text=True, **self._where()
        )
        entrants = [self.api(token) for token in tokens.split()]
        for name, entrant in zip(names, entrants, strict=True):
            assert entrant.join(world, name).status_code == 201
        return entrants

    def _where(self):
        own = ("PERILUNE_", "DATABASE_URL", "CELERY_", "EMAIL_URL", "DJANGO_")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        return {"cwd": self.folder, "env": inherited | self.environment}
