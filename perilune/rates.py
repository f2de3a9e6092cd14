"""Rate limits that hold across processes: in Redis if that is the broker, else in a local file.

Each key has one number, the time at which its bucket is empty again. A request adds its share of a
second to that, unless the bucket would then hold more than a burst. One that holds more already
is from before the clock was set back, and starts again.
"""

import logging
import sqlite3
import threading
import time
from functools import cache
from pathlib import Path

import redis
from django.conf import settings
from redis.commands.core import Script

from perilune.data_folder import private_file

log = logging.getLogger(__name__)

REST_SECONDS = 5
PRUNE_SECONDS = 60

_IN_REDIS = """
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
local held = (redis.call('GET', KEYS[1]) or 0) - now
local full = ARGV[1] + ((held > 0 and held <= ARGV[2] + 1) and held or 0)
if full <= tonumber(ARGV[2]) then
  redis.call('SET', KEYS[1], string.format('%.6f', now + full), 'PX', math.ceil(1000 * full))
end
return tostring(full)
"""
_HELD = "iif(empty - :now BETWEEN 0 AND :room + 1, empty - :now, 0)"
_IN_A_FILE = f"""
INSERT INTO buckets VALUES (:key, :now + :share)
ON CONFLICT DO UPDATE SET empty = :now + {_HELD} + :share WHERE {_HELD} + :share <= :room
"""


class _SharedBuckets:
    def __init__(self, url: str) -> None:
        client = redis.Redis.from_url(url, socket_connect_timeout=1, socket_timeout=1, retry=None)
        self._script: Script = client.register_script(_IN_REDIS)
        self._down_until = 0.0

    def take(self, key: str, share: float, room: float) -> float | None:
        """None while Redis is down."""
        if time.monotonic() < self._down_until:
            return None
        try:
            return max(float(self._script([f"perilune:rate:{key}"], [share, room])) - room, 0)
        except redis.RedisError as error:
            log.warning("Redis is down (%s), so each machine counts alone.", type(error).__name__)
            self._down_until = time.monotonic() + REST_SECONDS
            return None


class _LocalBuckets:
    def __init__(self, folder: Path) -> None:
        self._lock, self._prune_at = threading.Lock(), 0.0
        path = private_file(folder / "rates.sqlite3")
        self._file = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
        self._file.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
            "CREATE TABLE IF NOT EXISTS buckets (key TEXT PRIMARY KEY, empty REAL) WITHOUT ROWID"
        )

    def take(self, key: str, share: float, room: float) -> float:
        with self._lock:
            given = {"key": key, "share": share, "room": room, "now": (now := time.time())}
            if now > self._prune_at:
                self._prune_at = now + PRUNE_SECONDS
                self._file.execute("DELETE FROM buckets WHERE empty < :now", given)
            if self._file.execute(_IN_A_FILE, given).rowcount:
                return 0
            over = "SELECT max(empty) + :share - :now - :room FROM buckets WHERE key = :key"
            return max(self._file.execute(over, given).fetchone()[0] or 0.0, 0.0)


_shared, _local = cache(_SharedBuckets), cache(_LocalBuckets)


def take(key: str, per_second: float, burst: int) -> float:
    """Counts one use and gives 0, or counts nothing and gives the seconds until one is allowed."""
    share = 1 / per_second
    room = (burst + 0.001) * share  # Rounding must not cost a burst its last use.
    broker: str = settings.CELERY_BROKER_URL
    if broker.startswith("redis") and (wait := _shared(broker).take(key, share, room)) is not None:
        return wait
    try:
        return _local(settings.DATA).take(key, share, room)
    except (OSError, sqlite3.OperationalError) as error:
        # A full disk must not take the pages down that only read.
        log.warning("A rate could not be counted (%s).", type(error).__name__)
        return 0
