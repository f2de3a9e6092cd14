"""The Celery app. The database holds all work, so a message only wakes a worker and may be lost."""

import sqlite3
from contextlib import closing, suppress
from typing import Any

from celery import Celery
from django.conf import settings

MOST_UNREAD = 100

app = Celery("perilune")
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_connection_timeout=1,
    # A request must not wait for a broker that is down: the sweep will find its work.
    broker_transport_options={"max_retries": 0},
    task_publish_retry=False,
    task_default_queue="perilune",
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)

if settings.QUEUE_FILE:
    from perilune.file_queue import tune_transport

    tune_transport()
elif settings.CELERY_BROKER_URL.startswith("redis"):
    app.conf.broker_transport_options |= {"socket_connect_timeout": 1, "socket_timeout": 3}


def has_room() -> bool:
    """False while wake-ups lie unread, so that they do not pile up when no worker runs."""
    try:
        with app.pool.acquire(block=True) as connection:
            return _declare_queue(connection) < MOST_UNREAD
    except Exception:
        return True  # Sending will fail too, and say so.


def _declare_queue(connection: Any) -> int:
    """Gives the number of unread messages."""
    queue: Any = app.amqp.queues[app.conf.task_default_queue](connection.default_channel)
    return int(queue.queue_declare().message_count)


def prune_delivered() -> None:
    """The brokerless transport only hides a message once it is delivered."""
    if settings.QUEUE_FILE:
        # A missing table or a busy file can wait for the next sweep.
        with (
            suppress(sqlite3.OperationalError),
            closing(sqlite3.connect(settings.QUEUE_FILE)) as queue,
            queue,
        ):
            queue.execute("DELETE FROM kombu_message WHERE NOT visible")


def prepare_queue() -> None:
    """Makes the brokerless transport's tables once, since processes that race to make them fail."""
    if settings.QUEUE_FILE:
        with closing(sqlite3.connect(settings.QUEUE_FILE)) as queue:
            queue.execute("PRAGMA journal_mode=WAL")
        with app.connection_for_write() as connection:
            _declare_queue(connection)
