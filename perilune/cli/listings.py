"""The columns of each of the API's answers."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from competition.times import written
from kinds.results import percentage
from perilune import shapes
from perilune.cli.formats import Listing

_RESULT = ("points", "possible", "score", "behavior.points", "behavior.possible")


def score(result: shapes.Points | None) -> str:
    if result is None:
        return ""
    points, possible = result["points"], result["possible"]
    return f"{percentage(points, possible)} ({points:,} of {possible:,})"


def when(time: str | None) -> str:
    return written(datetime.fromisoformat(time)) if time else ""


def _interval(row: Any) -> str:
    ends = (row.get("uncertainty") or {}).get("interval")
    return f"{ends[0]:.0%}–{ends[1]:.0%}" if ends else ""


def _maker(row: Any) -> str:
    made_by, ai_name = row.get("made_by") or "", row.get("ai_name")
    return f"{made_by} ({ai_name})" if ai_name else made_by


ROUNDS = Listing[shapes.RoundSummary](
    table={
        "Round": lambda round: round["slug"],
        "State": lambda round: round["state"],
        "Closes": lambda round: when(round["closes"]),
        "Prizes": lambda r: f"{', '.join(r['prizes'])} {r['currency']}" if r["prizes"] else "",
        "Title": lambda round: round["title"],
    },
    csv=("slug", "title", "benchmark", "kind", "state", "opens", "closes", "currency", "prizes"),
    if_empty="There are no rounds yet.",
)

TEAM = Listing[shapes.Team](
    table={
        "Team": lambda team: team["team"],
        "Members": lambda team: ", ".join(team["members"]),
        "Entries": lambda team: team["entries"],
    },
    csv=("team", "members", "entries"),
)

FILES = Listing[dict[str, str]](table={"File": lambda file: file["path"]}, csv=("path",))

VALIDATION = Listing[shapes.Validation](
    table={
        "Copies": lambda found: found["copies"],
        "With a rule": lambda found: found["described"],
    },
    csv=("copies", "described"),
)

LIMITS = Listing[shapes.Limits](
    table={
        "Attempts left": lambda has: (
            f"{has['attempts_left'] - has['extra_attempts']} of {has['daily_limit']}"
            + (f", and {has['extra_attempts']} extra" if has["extra_attempts"] else "")
        ),
        "Playground tries left": lambda has: (
            f"{has['playground_left']} of {has['playground_limit']}"
        ),
        "Restarts": lambda has: when(has["restarts"]),
    },
    csv=(
        "daily_limit",
        "attempts_left",
        "extra_attempts",
        "playground_limit",
        "playground_left",
        "restarts",
    ),
)

SUBMISSIONS = Listing[shapes.Submission](
    table={
        "No.": lambda entry: entry["number"],
        "Arrived": lambda entry: when(entry["arrived"]),
        "State": lambda entry: "does not count" if entry["uncounted"] else entry["state"],
        "Public": lambda entry: score(entry["public"]),
        "Private": lambda entry: score(entry["private"]),
        "Final": lambda entry: "yes" if entry["final"] else "",
        "Message": lambda entry: entry["message"],
    },
    csv=(
        *("id", "number", "arrived", "author", "message", "made_by", "ai_name", "state", "final"),
        *(f"{split}.{name}" for split in ("public", "private") for name in _RESULT),
    ),
    if_empty="Your team has no submissions yet.",
)

# A baseline is a row too, with a name for a team and nothing but a result.
BOARD = Listing[Any](
    table={
        "Rank": lambda row: row.get("rank"),
        "Team": lambda row: row.get("team") or f"Baseline: {row['name']}",
        "Score": score,
        "95%": _interval,
        "Behavior": lambda row: score(row["behavior"]),
        "Entries": lambda row: row.get("entries"),
        "Submitted": lambda row: when(row.get("submitted")),
        "Made by": _maker,
    },
    csv=("rank", "team", *_RESULT, "entries", "submitted", "made_by", "ai_name", "public_rank"),
)


def finals(picked: Collection[str]) -> Listing[shapes.Submission]:
    def how(entry: shapes.Submission) -> str:
        return "picked" if entry["id"] in picked else "fills a slot"

    return Listing({**SUBMISSIONS.table, "Final": how}, SUBMISSIONS.csv, SUBMISSIONS.if_empty)
