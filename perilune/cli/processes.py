"""The three processes of a running site."""

import copy
import gc
import os
import resource
import signal
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

WORKER_THREADS = 8
# How long requests in flight have to finish, once the site is told to stop.
DRAIN_SECONDS = 20


def web(port: int, processes: int, supervised: bool) -> None:
    from django.conf import settings
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    from perilune.admitting import THREADS

    _follow_supervisor(supervised)
    # Each waiting request holds a socket, and the usual limit on open files is about a thousand.
    files, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 8 * THREADS if most == resource.RLIM_INFINITY else min(8 * THREADS, most)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(files, wanted), most))
    # Otherwise glibc keeps a heap for each of many threads, and what one frees no other can use.
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")
    with _shared_counters() if settings.METRICS_TOKEN else nullcontext():
        Granian(
            "perilune.wsgi:application",
            address=settings.LISTEN_HOST,
            port=port,
            interface=Interfaces.WSGI,
            workers=processes,
            blocking_threads=THREADS,
            # The server's own refusal, a bare 503, is for when this many are waiting already.
            backlog=4 * THREADS,
            backpressure=4 * THREADS,
            backpressure_timeout=10_000,
            websockets=False,
            respawn_failed_workers=True,
            workers_kill_timeout=DRAIN_SECONDS,
            log_level=LogLevels.error,
            log_dictconfig=copy.deepcopy(settings.LOGGING),
        ).serve()


@contextmanager
def _shared_counters() -> Iterator[None]:
    """Each web process counts in a file here, and the one that is asked adds them up."""
    with tempfile.TemporaryDirectory(prefix="perilune-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        yield


def worker(supervised: bool) -> None:
    from celery.exceptions import SecurityWarning
    from django.conf import settings

    from perilune import pulses
    from perilune.celery import app

    _follow_supervisor(supervised)
    # Its warning about root is for workers that unpickle messages. Ours are JSON and hold one id.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # A call makes many short-lived objects. Collecting less often saves a tenth of the CPU time.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    # Threads, so that every judge's shift can run at once and share one loaded model.
    threads = WORKER_THREADS + len(settings.JUDGES)
    with pulses.beating("worker"):
        app.worker_main(
            [
                *("--quiet", "worker", "--pool=threads", f"--concurrency={threads}"),
                *("--without-gossip", "--without-mingle", "--without-heartbeat"),
            ]
        )


def sweep(supervised: bool) -> None:
    from perilune import pulses
    from perilune.flows.sweep import keep_sweeping

    _follow_supervisor(supervised)
    stop = stop_signal()
    with pulses.beating("sweep"):
        keep_sweeping(stop)


def stop_signal() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def _follow_supervisor(supervised: bool) -> None:
    """Ends this process group when the supervisor dies, so that no orphan keeps the port."""

    def watch() -> None:
        os.read(0, 1)  # The supervisor holds the other end, and never writes.
        os.killpg(os.getpid(), signal.SIGKILL)

    if supervised:
        threading.Thread(target=watch, daemon=True).start()
