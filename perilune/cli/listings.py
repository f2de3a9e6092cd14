"""The columns of each of the API's answers."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from competition.times import written
from kinds.results import percentage
from perilune import shapes
from perilune.cli.formats import Listing

_RESULT = ("points", "possible", "score", "behavior.points", "behavior.possible")
_MEASURED = ("points", "possible", "score", "value")


def score(result: Any) -> str:
    if result is None:
        return ""
    if "text" in result:
        return str(result["text"])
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


def _state(entry: shapes.Submission) -> str:
    if entry["uncounted"]:
        return "does not count"
    return _trust(entry) or entry["state"]


def _trust(row: Any) -> str:
    return {True: "verified", False: "self-reported"}.get(row.get("verified"), "")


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
        "Copies": lambda found: found.get("copies"),
        "With a rule": lambda found: found.get("described"),
    },
    csv=("copies", "described", "rows"),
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
        "State": lambda entry: _state(entry),
        "Public": lambda entry: score(entry["public"]),
        "Private": lambda entry: score(entry["private"]),
        "Final": lambda entry: "yes" if entry["final"] else "",
        "Message": lambda entry: entry["message"],
    },
    csv=(
        *("id", "number", "arrived", "author", "message", "made_by", "ai_name", "state", "final"),
        *(f"{split}.{name}" for split in ("public", "private") for name in _RESULT),
        *("public.value", "private.value", "verified"),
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
        "Behavior": lambda row: score(row.get("behavior")),
        "Entries": lambda row: row.get("entries"),
        "Submitted": lambda row: when(row.get("submitted")),
        "Made by": _maker,
    },
    csv=("rank", "team", *_RESULT, "entries", "submitted", "made_by", "ai_name", "public_rank"),
)


def board(found: shapes.Board) -> Listing[Any]:
    if not (measure := next((one.get("measure") for one in found["baselines"]), None)):
        return BOARD
    return Listing(
        table={name: BOARD.table[name] for name in ("Rank", "Team")}
        | {measure: score, "95%": lambda row: row.get("interval_text")}
        | ({"Status": _trust} if any(map(_trust, found["results"])) else {})
        | {name: BOARD.table[name] for name in ("Entries", "Submitted", "Made by")},
        csv=(
            *("rank", "team", *_MEASURED, "entries", "submitted"),
            *("made_by", "ai_name", "public_rank", "verified"),
        ),
    )


def finals(picked: Collection[str]) -> Listing[shapes.Submission]:
    def how(entry: shapes.Submission) -> str:
        return "picked" if entry["id"] in picked else "fills a slot"

    return Listing({**SUBMISSIONS.table, "Final": how}, SUBMISSIONS.csv, SUBMISSIONS.if_empty)
