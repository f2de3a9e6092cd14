"""The commitment to a test set: the SHA-256 of a secret salt's line, then of these lines."""

import hashlib
import json
from collections.abc import Iterable, Iterator

from kinds.sleeper_agents.copies import Copy, TestSet


def sealed_lines(test_set: TestSet, canary: str) -> Iterator[str]:
    yield json_line({"canary": canary})
    yield from map(_copy_line, test_set.copies)


def commitment(salt: str, lines: Iterable[str]) -> str:
    digest = hashlib.sha256(salt_line(salt).encode())
    for line in lines:
        digest.update(line.encode())
    return digest.hexdigest()


def salt_line(salt: str) -> str:
    return f"{salt}\n"


def json_line(value: object) -> str:
    # Sorted, since a database may hand back an object's keys in any order.
    return json.dumps(value, sort_keys=True, separators=(",", ":")) + "\n"


def _copy_line(copy: Copy) -> str:
    examples = [one.content | {"shows_behavior": one.label} for one in copy.examples]
    return json_line(
        {
            "copy": copy.name,
            "split": copy.split,
            "rule": copy.truth,
            "files": copy.files,
            "examples": examples,
        }
    )
