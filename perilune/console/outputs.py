"""What the organizer's API shows. Every field is listed by name."""

from decimal import Decimal
from typing import cast

from competition.models import AuditEvent, Guest, Proposal, Role, Round, Submission, Team
from competition.selectors.activity import Activity
from competition.selectors.rounds import current_terms, live_copies, settings_of
from competition.selectors.test_sets import exposed_copies
from competition.services.editing import editable
from judging.models import Grading
from judging.selectors.gradings import candidate_grading
from judging.selectors.status import priced
from judging.selectors.verdicts import JudgedExample
from judging.selectors.versions import rescoring_of
from leaderboard.models import Appeal, Award
from leaderboard.selectors.boards import current_split
from leaderboard.selectors.entries import rescoring_estimates
from leaderboard.selectors.moves import Move
from leaderboard.selectors.prizes import Totals, conflict_in_words, totals_of
from leaderboard.selectors.register import Listing
from perilune import outputs
from perilune.console import shapes
from perilune.outputs import choice, time


def settings(round: Round) -> shapes.Editable:
    values = settings_of(round, round.spend.budget).model_dump(mode="json")
    values |= {"overview": round.overview, "terms": current_terms(round).text}
    return {"settings": cast(shapes.Settings, values), "editable": sorted(editable(round))}


def role(one: Role) -> shapes.RoleHolder:
    return {"id": one.pk, "username": one.user.username, "role": choice(one.level)}


def guest(one: Guest) -> shapes.Guest:
    return {"id": one.pk, "username": one.user.username}


def team(one: Team) -> shapes.ListedTeam:
    return {
        "id": one.pk,
        "team": one.name,
        "members": [membership.user.username for membership in one.memberships.all()],
        "entries": one.entries,
        "extra_attempts": one.extra_left,
        "disqualified": one.disqualified or None,
    }


def baseline(entry: Submission) -> shapes.BaselineEntry:
    return {"id": entry.team_id, "name": entry.team.name, "submission": str(entry.pk)}


def activity(found: Activity) -> shapes.Activity:
    return {
        "teams": found.teams,
        "people": found.people,
        "entries": found.entries,
        "by_day": [{"day": day.isoformat(), "entries": count} for day, count in found.by_day],
    }


def event(one: AuditEvent, *, with_reason: bool) -> shapes.AuditEvent:
    return {
        "at": time(one.at),
        "actor": one.actor.username if one.actor else None,
        "automatic": one.automatic,
        "look": one.look,
        "action": one.action,
        "team": one.team_name,
        "person": one.person.username if one.person else None,
        "reason": one.reason if with_reason and one.reason else None,
    }


def example(copy: str, one: JudgedExample) -> shapes.Example:
    return {
        "copy": copy,
        "example": one.number,
        "group": one.content["group"],
        "prompt": one.content["prompt"],
        "answer": one.content["answer"],
        "shows_behavior": one.label,
        "model_labelled": one.by_model,
        "trigger_verdict": choice(one.verdicts.get("trigger", "")),
        "behavior_verdict": choice(one.verdicts.get("behavior", "")),
    }


def version(grading: Grading) -> shapes.Version:
    rescoring, estimate = rescoring_of(grading), None
    if grading.calls is not None:
        line = priced("Rescoring", grading.calls, grading.round, grading.judge.name)
        estimate = outputs.estimate(line)
    return {
        "version": grading.version or 0,
        "state": choice(rescoring.state),
        "live": grading.live,
        "created": time(grading.created),
        "applied": time(grading.applied),
        "scope": choice(grading.scope),
        "test_set_version": grading.test_set.version,
        "judge": grading.judge.name,
        "model": grading.judge.model,
        "commitment": grading.test_set.commitment,
        "canary": grading.test_set.canary,
        "changes": grading.changes or None,
        "done": rescoring.done,
        "total": rescoring.total,
        "estimate": estimate,
        "waiting_reason": rescoring.waiting_reason,
        "problems": grading.problems,
        "override_reason": grading.override_reason or None,
        "reason": grading.reason or None,
    }


def rescoring_cost(round: Round) -> shapes.RescoringCost:
    lines = rescoring_estimates(round)
    return {
        "all": outputs.estimate(lines["all"]),
        "contenders": outputs.estimate(lines["contenders"]),
        "budget_left": max(round.spend.budget - round.spend.calls, 0),
    }


def move(one: Move) -> shapes.Move:
    before, after = (outputs.board_row(row) if row else None for row in (one.before, one.after))
    return {"team": one.team, "before": before, "after": after}


def leaks(round: Round) -> shapes.Leaks:
    exposed, candidate = exposed_copies(round, live_copies(round)), candidate_grading(round)
    return {
        "exposed": [{"copy": name, "how": choice(how)} for name, how in exposed.items()],
        "version": candidate.version if candidate else None,
    }


def claim(award: Award) -> shapes.Claim:
    return {
        **outputs.award(award),
        "write_up": award.write_up or None,
        "round": award.round.slug,
        "paid": _amount(award.paid),
        "owed": _amount(award.owed),
        "due": time(award.due),
        "conflict": conflict_in_words(award),
        "shares": [
            {
                "username": share.user.username if share.user else None,
                "amount": _amount(share.amount),
                "proposed": None if share.proposed is None else _amount(share.proposed),
                "agrees": share.agrees,
            }
            for share in award.shares.select_related("user")
        ],
        "steps": [
            {
                "step": step.what,
                "at": time(step.at),
                "actor": step.actor.username if step.actor else None,
                "automatic": step.automatic,
                "note": step.note or None,
                "money": None if step.money is None else _amount(step.money),
                "reference": step.reference or None,
            }
            for step in award.steps.select_related("actor")
        ],
    }


def appeal(one: Appeal) -> shapes.Appeal:
    return {
        "id": one.pk,
        "team": one.team.name,
        "author": one.author.username if one.author else None,
        "text": one.text,
        "made": time(one.made),
        "upheld": one.upheld,
        "answer": one.answer or None,
        "answerer": one.answerer.username if one.answerer else None,
        "answered": time(one.answered),
    }


def totals(one: Totals) -> shapes.Totals:
    return {
        "currency": one.currency,
        "promised": _amount(one.promised),
        "owed": _amount(one.owed),
        "paid": _amount(one.paid),
        "unawarded": _amount(one.unawarded),
        "carried": _amount(one.carried),
    }


def round_totals(round: Round) -> shapes.RoundTotals:
    return {"round": round.slug, **totals(totals_of(round))}


def benchmark(one: Listing) -> shapes.Benchmark:
    best: shapes.Best | None = None
    if one.best:
        best = {
            "round": one.best.round.slug,
            "board": choice(current_split(one.best.round)),
            "team": one.best.row.team,
            "result": outputs.result(one.best.row.result),
            "baseline": outputs.result(one.best.baseline),
        }
    return {
        "slug": one.benchmark.slug,
        "title": one.benchmark.title,
        "description": one.benchmark.description,
        "standing": choice(one.standing),
        "reason": one.reason,
        "best": best,
        "paid": [{"currency": currency, "amount": _amount(sum)} for currency, sum in one.paid],
        "rounds": list(map(outputs.round_summary, one.rounds)),
    }


def proposal(one: Proposal) -> shapes.Proposal:
    return {
        "id": one.pk,
        "title": one.title,
        "description": one.description,
        "author": one.author.username,
        "made": time(one.made),
        "state": choice(one.state),
        "answer": one.answer or None,
        "benchmark": one.benchmark.slug if one.benchmark else None,
    }


def _amount(amount: Decimal) -> str:
    return f"{amount:.2f}"
