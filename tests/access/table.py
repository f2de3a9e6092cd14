"""Reads who-may.txt."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl

ROLES = (
    *("visitor", "stranger", "entrant", "member", "token", "other-token"),
    *("observer", "organizer", "owner", "other-organizer", "admin"),
)


@dataclass(frozen=True)
class Row:
    line: int
    method: str
    route: str
    query: dict
    fields: dict
    allowed: set
    answered: set

    def __str__(self):
        return f"line {self.line}: {self.method} {self.route} {self.fields.get('action', '')}"

    @property
    def sender(self):
        """Whoever gets furthest with it."""
        return next((role for role in ROLES if role in (self.allowed or self.answered)), "owner")


def _read():
    groups, stages = {role: {role} for role in ROLES}, {}

    def named(text):
        names = text.split()
        left_out = {name[1:] for name in names if name[0] == "-"}
        return set().union(*(groups[name] for name in names if name[0] != "-")) - left_out

    lines = Path(__file__).with_name("who-may.txt").read_text().splitlines()
    for number, line in enumerate(lines, start=1):
        if line.startswith("["):
            rows = stages[line.strip("[]")] = []
        elif "|" in line:
            request, who, fields = f"{line}|".split("|")[:3]
            method, address = request.split()
            route, _, query = address.partition("?")
            allowed, _, answered = who.replace(")", "").partition("(")
            fields = dict(field.split("=") for field in fields.split())
            query = dict(parse_qsl(query))
            rows.append(Row(number, method, route, query, fields, named(allowed), named(answered)))
        elif line and not line.startswith("#"):
            name, members = line.split("=")
            groups[name.strip()] = named(members)
    return stages


STAGES = _read()
ROWS = [row for rows in STAGES.values() for row in rows]
