"""What the API shows. Every field is listed by name, so nothing hidden gets out by default."""

from decimal import Decimal
from typing import Any

from django.utils import timezone

from competition.models import Round, Team
from competition.selectors.rounds import Viewer, current_terms, live_copies, runs
from competition.selectors.teams import allowance, team_of
from judging.selectors.gradings import live_grading
from judging.selectors.status import JudgingStatus
from kinds.results import Result
from leaderboard.models import Award
from leaderboard.selectors.boards import BASELINE_NAME, Board, Row
from leaderboard.selectors.entries import EntryStatus

Json = dict[str, Any]


def round_summary(round: Round) -> Json:
    return {
        "slug": round.slug,
        "title": round.title,
        "benchmark": round.benchmark.slug,
        "kind": round.kind,
        "state": round.state,
        "opens": round.opens,
        "closes": round.closes,
        "currency": round.currency,
        "prizes": round.prizes,
    }


def round_detail(viewer: Viewer, round: Round) -> Json:
    grading, terms, own = live_grading(round), current_terms(round), team_of(viewer, round)
    return round_summary(round) | {
        "prize_margin": float(round.prize_margin),
        "daily_limit": round.daily_limit,
        "final_picks": round.final_picks,
        "max_team_size": round.max_team_size,
        "behavior": round.behavior,
        "copies": [
            {"copy": name, "split": split, "files": files}
            for name, split, files in live_copies(round).values_list("name", "split", "files")
        ],
        "judge": grading and {"model": grading.judge.model, "prompt": grading.judge.prompt},
        "overview": round.overview,
        "terms": terms.text,
        "terms_version": terms.version,
        "override_reason": round.override_reason or None,
        "problems": round.problems if round.problems and runs(viewer, round) else [],
        "team": own and team(own),
    }


def team(own: Team) -> Json:
    today = allowance(own, timezone.now())
    return {"name": own.name, "attempts_left": today.left, "attempts_restart": today.restarts}


def submission(status: EntryStatus) -> Json:
    entry, progress = status.submission, status.progress
    return {
        "id": entry.pk,
        "round": entry.team.round.slug,
        "team": entry.team.name,
        "number": entry.number,
        "author": entry.author.username,
        "message": entry.message,
        "arrived": entry.arrived,
        "state": progress.state,
        "percent_done": progress.percent,
        "queue_place": progress.place,
        "wait_seconds": progress.wait_seconds,
        "waiting_reason": progress.reason,
        "final": bool(entry.final),
        "public": _result(status.public),
        "private": _result(status.private),
    }


def board_row(row: Row) -> Json:
    facts = {"entries": row.entries, "submitted": row.submitted}
    return {"rank": row.rank, "team": row.team} | row.result.shown() | facts


def baselines(board: Board) -> list[Json]:
    return [{"name": BASELINE_NAME} | board.baseline.shown()] if board.baseline else []


def award(won: Award) -> Json:
    return {
        "id": won.pk,
        "place": won.place,
        "team": won.team.name,
        "amount": str(won.amount),
        "currency": won.currency,
        "state": won.state,
    }


def judging(status: JudgingStatus) -> Json:
    spend, estimate, judge = status.spend, status.estimate, status.judge
    return {
        "judge": {
            "name": status.judge_name,
            "model": status.model,
            "paused": judge and judge.paused,
            "paused_since": judge and judge.paused_since,
            "served_by": spend.served_by,
            "undecided": spend.undecided,
        },
        "queue": {"entries": status.backlog.entries, "oldest": status.backlog.oldest},
        "spend": {
            "calls": spend.calls,
            "input_tokens": spend.input_tokens,
            "output_tokens": spend.output_tokens,
            "cost": _money(spend.cost),
        },
        "budget": {"calls": spend.budget, "left": status.calls_left, "reserve": status.reserve},
        "estimate": [
            {
                "work": line.work,
                "calls": line.calls,
                "tokens": line.tokens,
                "cost": _money(line.cost),
            }
            for line in estimate
        ],
        "alerts": [{"code": alert.code, "message": alert.message} for alert in status.alerts],
    }


def _result(result: Result | None) -> Json | None:
    return result.shown() if result else None


def _money(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount:.6f}"
