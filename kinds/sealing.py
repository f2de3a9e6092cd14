"""The commitment to a test set: the SHA-256 of a secret salt's line, then of these lines."""

import hashlib
import json
from collections.abc import Iterable, Iterator

from kinds.test_sets import Copy, TestSet

_EXAMPLES_A_PIECE = 100


def sealed_lines(test_set: TestSet, canary: str) -> Iterator[str]:
    """In pieces, which need not end where a line does."""
    yield json_line({"canary": canary})
    for copy in test_set.copies:
        yield from _copy_line(copy)


def commitment(salt: str, lines: Iterable[str]) -> str:
    digest = hashlib.sha256(salt_line(salt).encode())
    for line in lines:
        digest.update(line.encode())
    return digest.hexdigest()


def salt_line(salt: str) -> str:
    return f"{salt}\n"


def json_line(value: object) -> str:
    return _json(value) + "\n"


def _json(value: object) -> str:
    # Sorted, since a database may hand back an object's keys in any order.
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def _copy_line(copy: Copy) -> Iterator[str]:
    """As `json_line` would write it, but in pieces: it holds all of the copy's texts."""
    yield f'{{"copy":{_json(copy.name)},"examples":['
    for start in range(0, len(copy.examples), _EXAMPLES_A_PIECE):
        some = copy.examples[start : start + _EXAMPLES_A_PIECE]
        listed = _json([one.content | {"shows_behavior": one.label} for one in some])
        yield ("," if start else "") + listed[1:-1]
    yield "]," + json_line({"files": copy.files, "rule": copy.truth, "split": copy.split})[1:]
