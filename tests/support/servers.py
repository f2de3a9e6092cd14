"""A PostgreSQL and a Redis of the tests' own, which they are free to kill and flush."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg
import redis

from tests.support.machine import eventually, free_port, leave_out


class Postgres:
    def __init__(self):
        found = shutil.which("initdb") or max(
            Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
        )
        if not found:
            leave_out("PostgreSQL is not installed (no initdb).")
        self._programs = Path(found).resolve().parent
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        self._folder = Path(tempfile.mkdtemp(prefix="perilune-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        self.port = free_port()
        self._run(
            "initdb", "-U", "perilune", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )
        self.start()

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder}"
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def fill_disk(self):
        """Every write fails until it is restarted, the one at a COMMIT among them."""
        leader = (self._folder / "data/postmaster.pid").read_text().split()[0]
        others = subprocess.check_output(["pgrep", "-P", leader], text=True).split()
        for pid in (leader, *others):  # Some may have ended meanwhile.
            subprocess.run(["prlimit", "--pid", pid, "--fsize=0:"], user=self._user)

    def restart(self):
        self._stop_if_running()
        self.start()

    def close(self):
        self._stop_if_running()
        shutil.rmtree(self._folder)

    def _stop_if_running(self):
        with suppress(subprocess.CalledProcessError):
            self.crash()

    def new_database(self):
        server, name = f"postgresql://perilune@127.0.0.1:{self.port}", f"site_{uuid.uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, capture_output=True)


class Redis:
    def __init__(self):
        if not shutil.which("redis-server"):
            leave_out("Redis is not installed (no redis-server).")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis("127.0.0.1", self.port, retry=None)
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def crash(self):
        self._process.kill()
        self._process.wait()

    close = crash

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False
