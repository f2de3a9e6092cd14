"""Runs the named benchmarks. Markdown goes to standard output, and progress to standard error."""

import argparse
import signal
import sys
from collections.abc import Callable

from benchmarks import (
    answers,
    batching,
    embedded,
    peer,
    remote,
    resubmission,
    routes,
    rush,
    scaling,
    serving,
    startup,
    storage,
)
from benchmarks.machine import describe_machine
from benchmarks.report import Table, progress
from benchmarks.sites import POSTGRES, set_ups

BENCHMARKS: dict[str, Callable[[int], Table]] = {
    "remote": remote.full_entry,
    "crowd": remote.crowd,
    "latency": remote.latency,
    "peer": peer.speed,
    "prompt": peer.prompt,
    "resubmission": resubmission.calls,
    "storage": storage.size,
    "embedded": embedded.speed,
    "batching": batching.independence,
    "scaling": scaling.growth,
    "answers": answers.speed,
    "startup": startup.speed,
    "board": serving.board,
    "accepting": serving.accepting,
    "rush": rush.deadline,
    "workers": rush.workers,
    "routes": routes.growth,
}
IN_THE_BIG_WORLD = ("board", "accepting", "rush", "workers", "routes")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--repeats", type=int, default=3, help="runs of each row (default: 3)")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}. Choose from: {', '.join(BENCHMARKS)}")
    if options.repeats < 1:
        parser.error("--repeats must be 1 or more")
    if sys.platform != "linux":
        parser.error("memory and CPU time are read from /proc, which needs Linux")
    # An exit unwinds the stack, which stops the servers and removes their folders.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))

    print(f"{describe_machine()} Runs of each timed row: {options.repeats}.", flush=True)
    for name in options.names or BENCHMARKS:
        progress(name)
        if name in IN_THE_BIG_WORLD and POSTGRES not in set_ups():
            continue
        print(f"\n{BENCHMARKS[name](options.repeats).markdown(name)}", flush=True)


if __name__ == "__main__":
    main()
