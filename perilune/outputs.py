"""What the API shows. Every field is listed by name, so nothing hidden gets out by default."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, cast, overload

from django.utils import timezone

from accounts.models import Token, Webhook
from accounts.selectors import last_delivery
from competition.models import (
    Announcement,
    Final,
    Invitation,
    Merge,
    Question,
    Round,
    Submission,
    Team,
)
from competition.models.rounds import WITH_HIDDEN_DATA
from competition.selectors.parts import live_parts
from competition.selectors.rounds import Viewer, current_terms, live_copies, role_of
from competition.selectors.teams import allowance, has_accepted_terms, members, merges_of, team_of
from competition.selectors.test_sets import is_model_labelled, live_test_set
from judging.models import Trial
from judging.selectors.gradings import live_grading
from judging.selectors.playground import tries_left
from judging.selectors.status import EstimateLine, JudgingStatus
from judging.selectors.versions import applied_versions, told
from kinds.results import Breakdown, Result
from leaderboard.models import Award
from leaderboard.selectors.boards import Board, Record, Row
from leaderboard.selectors.entries import (
    EntryStatus,
    breakdowns,
    final_ids,
    results_by_copy,
    statuses,
)
from leaderboard.selectors.prizes import shown_write_up
from leaderboard.selectors.uncertainty import Difference, Uncertainty
from perilune import shapes


@overload
def time(moment: datetime) -> str: ...
@overload
def time(moment: datetime | None) -> str | None: ...
def time(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z") if moment else None


def round_summary(round: Round) -> shapes.RoundSummary:
    return {
        "slug": round.slug,
        "title": round.title,
        "benchmark": round.benchmark.slug,
        "kind": round.kind,
        "state": choice(round.state),
        "opens": time(round.opens),
        "closes": time(round.closes),
        "currency": round.currency,
        "prizes": round.prizes,
    }


def round_detail(viewer: Viewer, round: Round) -> shapes.Round:
    grading, terms, own = live_grading(round), current_terms(round), team_of(viewer, round)
    copies = live_copies(round).values_list("name", "split", "files")
    role, successor, kind = role_of(viewer, round), round.successor, round.scorer
    return {
        **round_summary(round),
        "prize_margin": float(round.prize_margin),
        "daily_limit": round.daily_limit,
        "final_picks": round.final_picks,
        "max_team_size": round.max_team_size,
        "merge_deadline": time(round.merges_end),
        "playground_limit": round.playground_limit,
        "behavior": choice(round.behavior),
        "options": round.options,
        "self_reported": kind.self_reported,
        "columns": list(kind.columns(live_parts(round))),
        "scoring": kind.explained(),
        "copies": [
            {"copy": name, "split": choice(split), "files": files} for name, split, files in copies
        ],
        "judge": {"model": grading.judge.model, "prompt": grading.judge.prompt}
        if grading and kind.judged
        else None,
        "overview": round.overview,
        "terms": terms.text,
        "terms_version": terms.version,
        "override_reason": round.override_reason or None,
        "model_labelled": is_model_labelled(live_test_set(round)),
        "problems": round.problems if role in WITH_HIDDEN_DATA else [],
        "team": own.name if own else None,
        "role": choice(role or ""),
        "terms_accepted": has_accepted_terms(viewer, round) if own else None,
        "invite_only": round.invite_only,
        "freeze": time(round.freeze),
        "cutoff": time(round.cutoff),
        "pause_reason": round.pause_reason or None,
        "void_reason": round.void_reason or None,
        "successor": successor.slug if successor and (successor.published or role) else None,
        "appeals_end": time(round.appeals_end),
        "revealed": time(round.revealed),
        "versions": [
            {
                "version": one.version or 0,
                "applied": time(one.applied or one.created),
                "commitment": one.test_set.commitment,
                "judge": one.judge.model,
                "changes": told(one),
                "reason": one.reason or None,
            }
            for one in applied_versions(round)
        ],
    }


def limits(own: Team) -> shapes.Limits:
    today = allowance(own, timezone.now())
    return {
        "daily_limit": today.limit,
        "attempts_left": today.left,
        "extra_attempts": today.extra,
        "playground_limit": own.round.playground_limit,
        "playground_left": tries_left(own),
        "restarts": time(today.restarts),
    }


def team(own: Team) -> shapes.Team:
    return {
        "team": own.name,
        "members": [member.username for member in members(own)],
        "entries": own.entries,
        "invitations": [invitation(one) for one in own.invitations.select_related("user")],
        "merges": [merge(one) for one in merges_of(own)],
        "disqualified": own.disqualified or None,
    }


def invitation(one: Invitation) -> shapes.Invitation:
    return {"id": one.pk, "team": one.team.name, "username": one.user.username}


def merge(one: Merge) -> shapes.Merge:
    return {"id": one.pk, "proposer": one.proposer.name, "target": one.target.name}


def submissions(viewer: Viewer, round: Round, entries: list[Submission]) -> list[shapes.Submission]:
    return [_submission(status) for status in statuses(viewer, round, entries)]


def submission_detail(viewer: Viewer, entry: Submission) -> shapes.SubmissionDetail:
    [status] = statuses(viewer, entry.team.round, [entry])
    copies: list[shapes.CopyResult] | None = None
    if (by_copy := results_by_copy(entry)) is not None:
        copies = [
            {"copy": copy.name, "split": choice(copy.split), **result(one)} for copy, one in by_copy
        ]
    return {
        **_submission(status),
        "answers": entry.team.round.scorer.records(entry.answers),
        "breakdown": {board: breakdown(found) for board, found in breakdowns(status).items()},
        "copies": copies,
    }


def breakdown(found: list[Breakdown]) -> list[shapes.Breakdown]:
    return [cast(shapes.Breakdown, one.shown()) for one in found]


def finals(own: Team) -> shapes.Finals:
    picks = own.submissions.filter(final=Final.PICKED).values_list("pk", flat=True)
    return {"submissions": list(map(str, picks)), "finals": list(map(str, final_ids(own)))}


def result(one: Result) -> shapes.Result:
    return cast(shapes.Result, one.shown())


def board_row(row: Row, sure: Uncertainty | None = None) -> shapes.BoardRow:
    return {
        "rank": row.rank,
        "team": row.team,
        **result(row.result),
        "entries": row.entries,
        "submitted": time(row.submitted),
        "made_by": choice(row.made_by),
        "ai_name": row.ai_name or None,
        "verified": row.verified,
        "public_rank": row.public_rank,
        "uncertainty": _uncertainty(sure) if sure else None,
    }


def _uncertainty(one: Uncertainty) -> shapes.Uncertainty:
    return {
        "interval": list(one.interval) if one.interval else None,
        "ranks": list(one.ranks),
        "versus_baseline": difference(one.versus_baseline),
    }


def difference(one: Difference) -> shapes.Difference:
    return {
        "difference": one.difference,
        "interval": list(one.interval) if one.interval else None,
        "p": one.p,
        "gains": [{"copy": copy, "points": points} for copy, points in one.gains],
    }


def baselines(board: Board) -> list[shapes.Baseline]:
    return [{"name": one.name, **result(one.result)} for one in board.baselines]


def lead(record: Record) -> shapes.Lead:
    return {"team": record.team, "submitted": time(record.submitted), **result(record.result)}


def award(won: Award) -> shapes.Award:
    return {
        "id": won.pk,
        "place": won.place,
        "team": won.team.name,
        "amount": str(won.amount),
        "currency": won.currency,
        "state": choice(won.state),
        "write_up": shown_write_up(won),
    }


def trial(one: Trial) -> shapes.Trial:
    return {
        "id": str(one.pk),
        "description": one.description,
        "text": one.text,
        "created": time(one.created),
        "state": choice(one.state),
        "reason": one.reason or None,
    }


def announcement(one: Announcement) -> shapes.Announcement:
    return {"id": one.pk, "title": one.title, "body": one.body, "posted": time(one.posted)}


def question(one: Question) -> shapes.Question:
    return {
        "id": one.pk,
        "text": one.text,
        "asked": time(one.asked),
        "answer": one.answer or None,
        "answered": time(one.answered),
    }


def token(one: Token) -> shapes.Token:
    return {
        "id": one.pk,
        "name": one.name,
        "ending": one.ending,
        "round": one.round_slug or None,
        "created": time(one.created),
    }


def webhook(one: Webhook) -> shapes.Webhook:
    shown: shapes.Webhook = {
        "id": one.pk,
        "url": one.url,
        "events": one.events,
        "last_delivery": None,
    }
    if last := last_delivery(one):
        shown["last_delivery"] = {
            "event": last.subject,
            "created": time(last.created),
            "tries": last.tries,
            "delivered": time(last.delivered),
            "failure": last.failure or None,
        }
    return shown


def judging(status: JudgingStatus) -> shapes.Judging:
    spend, judge = status.spend, status.judge
    return {
        "judge": {
            "name": status.judge_name,
            "model": status.model,
            "paused": judge.paused if judge else None,
            "paused_since": time(judge.paused_since) if judge else None,
            "served_by": spend.served_by,
            "undecided": spend.undecided,
        },
        "queue": {"entries": status.backlog.entries, "oldest": time(status.backlog.oldest)},
        "spend": {
            "calls": spend.calls,
            "input_tokens": spend.input_tokens,
            "output_tokens": spend.output_tokens,
            "cost": _money(spend.cost),
        }
        if status.shows_spend
        else None,
        "budget": {"calls": spend.budget, "left": status.calls_left, "reserve": status.reserve}
        if status.shows_spend
        else None,
        "estimate": list(map(estimate, status.estimate)),
        "alerts": [{"code": alert.code, "message": alert.message} for alert in status.alerts],
    }


def estimate(line: EstimateLine) -> shapes.Estimate:
    return {
        "work": line.work,
        "calls": line.calls,
        "tokens": line.tokens,
        "cost": _money(line.cost),
    }


def _submission(status: EntryStatus) -> shapes.Submission:
    entry, progress = status.submission, status.progress
    return {
        "id": str(entry.pk),
        "round": entry.team.round.slug,
        "team": entry.team.name,
        "number": entry.number,
        "author": entry.author.username if entry.author else None,
        "message": entry.message,
        "made_by": choice(entry.made_by),
        "ai_name": entry.ai_name or None,
        "arrived": time(entry.arrived),
        "state": choice(progress.state),
        "percent_done": progress.percent,
        "queue_place": progress.place,
        "wait_seconds": progress.wait_seconds,
        "waiting_reason": progress.reason,
        "final": bool(entry.final),
        "rescored": status.rescored,
        "uncounted": status.uncounted,
        "verified": status.verified,
        "public": result(status.public) if status.public else None,
        "private": result(status.private) if status.private else None,
    }


def choice(stored: str) -> Any:
    """A column whose values the shapes list as literals. Empty means none."""
    return stored or None


def _money(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount:.6f}"
