"""The three processes of a running site."""

import gc
import os
import signal
import threading
import warnings

from perilune.cli.startup import load_settings

WEB_THREADS = 16
WORKER_THREADS = 8


def web(port: int, processes: int, supervised: bool) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    load_settings()
    _follow_supervisor(supervised)
    Granian(
        "perilune.wsgi:application",
        address="127.0.0.1",
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        blocking_threads=WEB_THREADS,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    ).serve()


def worker(supervised: bool) -> None:
    from celery.exceptions import SecurityWarning
    from django.conf import settings

    from perilune.celery import app

    _follow_supervisor(supervised)
    # Its warning about root is for workers that unpickle messages. Ours are JSON and hold one id.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # A call makes many short-lived objects. Collecting less often saves a tenth of the CPU time.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    # Threads, so that every judge's shift can run at once and share one loaded model.
    threads = WORKER_THREADS + len(settings.JUDGES)
    app.worker_main(
        [
            *("--quiet", "worker", "--pool=threads", f"--concurrency={threads}"),
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        ]
    )


def sweep(supervised: bool) -> None:
    from perilune.flows.sweep import keep_sweeping

    _follow_supervisor(supervised)
    keep_sweeping(stop_signal())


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
