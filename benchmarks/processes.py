"""Programs that answer a line of JSON with a line of JSON. Needs only the standard library."""

import json
import os
import select
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from benchmarks.report import progress

ROOT = Path(__file__).resolve().parent.parent
STOP_SECONDS = 5
PATIENCE_SECONDS = 900


class Program:
    """A module of `benchmarks.programs`, which ends when its input is closed."""

    def __init__(
        self, name: str, python: Path | None = None, environment: dict[str, str] | None = None
    ) -> None:
        self._name = name
        # Without the shell's settings for a real provider, which could override ours.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("OPENAI_")}
        self._scratch = tempfile.TemporaryDirectory(prefix="perilune-bench-")
        self._process = subprocess.Popen(
            [python or sys.executable, "-m", *f"benchmarks.programs.{name}".split()],
            cwd=ROOT,
            env=(environment or inherited) | {"TMPDIR": self._scratch.name},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.pid = self._process.pid

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=STOP_SECONDS)
        self._process.kill()
        self._process.wait()
        self._scratch.cleanup()

    def ask(self, **arguments: object) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps(arguments), file=self._process.stdin, flush=True)
        if not select.select([self._process.stdout], [], [], PATIENCE_SECONDS)[0]:
            raise TimeoutError(f"The {self._name} program gave no answer in {PATIENCE_SECONDS} s.")
        if not (line := self._process.stdout.readline()):
            raise RuntimeError(f"The {self._name} program ended without an answer.")
        return json.loads(line)


def serve(answer: Callable[..., object]) -> None:
    """The program's side of `Program.ask`."""
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # What a library prints must not pass for an answer.
        for line in sys.stdin:
            print(json.dumps(answer(**json.loads(line))), file=answers, flush=True)


def own_python(name: str, *requirements: str) -> Path:
    """The interpreter of `.venv-NAME`, which is made on first use."""
    folder = ROOT / f".venv-{name}"
    python, stamp, wanted = folder / "bin/python", folder / ".installed", " ".join(requirements)
    if not stamp.exists() or stamp.read_text() != wanted:
        progress(f"  Installing {wanted} into {folder.name}. This happens once.")
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([python, *install, *requirements], check=True, stdout=sys.stderr)
        stamp.write_text(wanted)
    return python
