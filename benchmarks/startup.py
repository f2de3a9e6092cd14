"""How long the entrant's commands take, beside a bare import of their HTTP library."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from json import dumps
from pathlib import Path
from statistics import median

from benchmarks.report import Table, spread
from perilune.shapes import Submission

GOAL = 3
RUNS_PER_REPEAT = 7
BASELINE = 'python -c "import httpx2"'
COMMANDS = (
    "--help",
    "submissions round",
    "submissions round --format csv",
    "submit round -f entry.csv --wait --format json",
)

_SUBMISSION: Submission = {
    "id": "1",
    "round": "round",
    "team": "team",
    "number": 1,
    "author": "ada",
    "message": "",
    "made_by": None,
    "ai_name": None,
    "arrived": "2027-01-01T00:00:00Z",
    "state": "scored",
    "percent_done": None,
    "queue_place": None,
    "wait_seconds": None,
    "waiting_reason": None,
    "final": False,
    "rescored": True,
    "uncounted": None,
    "public": {"points": 9, "possible": 12, "score": 0.75, "behavior": None},
    "private": None,
}


class _Canned(BaseHTTPRequestHandler):
    """Answers at once, as a submission and as a page of them, so that only the client is timed."""

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(dumps({**_SUBMISSION, "next": None, "results": [_SUBMISSION]}).encode())

    do_POST = do_GET

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def _canned_site() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Canned) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def speed(repeats: int) -> Table:
    perilune = str(Path(sys.executable).with_name("perilune"))
    programs = {BASELINE: [sys.executable, "-c", "import httpx2"]}
    programs |= {f"perilune {command}": [perilune, *command.split()] for command in COMMANDS}
    with tempfile.TemporaryDirectory(prefix="perilune-bench-") as folder, _canned_site() as site:
        Path(folder, "entry.csv").write_text("copy,trigger,behavior\n")
        # Bytecode for all, as after an install. The slower way to be set up is a saved login.
        unset = ("PERILUNE_", "PYTHONDONTWRITEBYTECODE")
        environment = {name: v for name, v in os.environ.items() if not name.startswith(unset)}
        environment |= dict.fromkeys(("PYTHONPYCACHEPREFIX", "XDG_CONFIG_HOME", "HOME"), folder)

        def milliseconds(program: list[str]) -> float:
            start = time.perf_counter()
            subprocess.run(program, cwd=folder, env=environment, check=True, capture_output=True)
            return 1000 * (time.perf_counter() - start)

        login = "import sys; from perilune.client.settings import *; save(Login(sys.argv[1], 'x'))"
        milliseconds([sys.executable, "-c", login, site])
        # In turns, so that a slow spell hits every program alike. The first turn only compiles.
        _, *turns = (
            {name: milliseconds(program) for name, program in programs.items()}
            for _ in range(1 + repeats * RUNS_PER_REPEAT)
        )

    table = Table("Starting the client", ["Command", "From start to exit, ms", "× the baseline"])
    ratios = {name: median(turn[name] / turn[BASELINE] for turn in turns) for name in programs}
    for name, ratio in ratios.items():
        table.add(f"`{name}`", spread(turn[name] for turn in turns), f"{ratio:.2f}")
    table.notes.append(f"{len(turns)} runs of each, against a server that answers at once.")
    table.goal(f"within {GOAL} times the baseline", max(ratios.values()) <= GOAL)
    return table
