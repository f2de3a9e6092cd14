"""Sends requests over kept-alive loopback connections for a fixed time, with little CPU."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass
class Load:
    seconds: float = 0
    statuses: Counter[int] = field(default_factory=Counter)
    waits: list[float] = field(default_factory=list)
    last_body: bytes = b""

    def rate(self, status: int) -> float:
        if self.statuses.keys() != {status}:
            raise RuntimeError(f"Expected only {status}, and got {dict(self.statuses)}.")
        return self.statuses[status] / self.seconds


def request(path: str, body: bytes = b"", **headers: str) -> bytes:
    lines = [f"{'POST' if body else 'GET'} {path} HTTP/1.1", "Host: 127.0.0.1"]
    if body:
        lines += ["Content-Type: application/json", f"Content-Length: {len(body)}"]
    lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode() + body


async def reply(reader: asyncio.StreamReader) -> tuple[int, bytes]:
    head = await reader.readuntil(b"\r\n\r\n")
    length = _LENGTH.search(head)
    return int(head[9:12]), await reader.readexactly(int(length[1]) if length else 0)


def hammer(port: int, requests: Iterator[bytes], seconds: float, connections: int = 16) -> Load:
    load, started = Load(), time.perf_counter()

    async def keep_asking() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=2**20)
        while (sent := time.perf_counter()) < started + seconds:
            writer.write(next(requests))
            status, load.last_body = await reply(reader)
            load.statuses[status] += 1
            load.waits.append(time.perf_counter() - sent)
        writer.close()

    async def together() -> None:
        async with asyncio.timeout(seconds + 60):
            await asyncio.gather(*(keep_asking() for _ in range(connections)))

    asyncio.run(together())
    load.seconds = time.perf_counter() - started
    return load
