"""What can be done about a leak. Leaked prompts give the rules away, so fresh ones mend nothing."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from competition.errors import NotAllowed
from competition.models import Exposed, Final, Round, State
from competition.selectors.rounds import copy_names, require_owner, runs
from competition.selectors.test_sets import (
    exposed_copies,
    live_test_set,
    running_relatives,
    telling_prints,
)
from competition.services.importing import carry_people
from competition.services.record import record, stated
from competition.services.rounds import end_entries, lock_teams, locked_by, require_state
from competition.services.test_sets import expose
from competition.times import written
from judging.selectors.gradings import candidate_grading, required_grading
from judging.services.versions import discard
from kinds.names import Names
from kinds.problems import BadInput, Problem, Problems, quoted
from leaderboard.selectors.entries import contender_ids
from leaderboard.services.carrying import note_all_carried
from perilune.flows import notices
from perilune.flows.closing import fill_and_judge_finals
from perilune.flows.results import recount
from perilune.flows.rounds import clone_round
from perilune.flows.thresholds import watch_thresholds
from perilune.flows.versions import start_version


@transaction.atomic
def pause_entries(actor: User, round: Round, reason: str) -> Round:
    round = locked_by(actor, round)
    require_state(round, State.OPEN)
    if (reason := stated(reason)) != round.pause_reason:
        round.pause_reason = reason
        round.save()
        record(round, actor, "Paused entries", reason)
        notices.tell_everyone(round, "Entries are paused", reason)
    return round


@transaction.atomic
def resume_entries(actor: User, round: Round) -> Round:
    round = locked_by(actor, round)
    if round.pause_reason:
        round.pause_reason = ""
        round.save()
        record(round, actor, "Resumed entries")
        notices.tell_everyone(round, "Entries are taken again", "The pause is over.")
    return round


@transaction.atomic
def record_leak(
    actor: User, round: Round, copies: Sequence[str], reason: str, drop: bool = False
) -> Round:
    """With `drop`, a version without those copies is started too."""
    round = locked_by(actor, round)
    require_state(round, State.OPEN, State.CLOSED, State.FINAL)
    known, problems = Names(copy_names(round)), Problems()
    for name in (name for name in copies if not known.find(name)):
        problems.add(f"This round has no copy {quoted(name)}.", field="copies")
    problems.raise_any()
    names = sorted({known.find(name) or name for name in copies})
    test_set, reason = live_test_set(round), stated(reason)
    action = f"Recorded a leak of these copies: {', '.join(names)}"
    for other in running_relatives(round, telling_prints(test_set, names)):
        if not runs(actor, other):
            message = (
                f'These copies are private in "{other.slug}" too. Its organizers must record it.'
            )
            raise NotAllowed("not_organizer", message)
        record(other, actor, f'{action} (in "{round.slug}")', reason)
    expose(round, test_set, names, Exposed.LEAKED)
    record(round, actor, action, reason)
    if drop:  # With those of earlier leaks that have not been dropped yet.
        start_version(
            actor,
            round,
            drop=exposed_copies(round, test_set.copies.all(), [Exposed.LEAKED]).keys() | names,
        )
    return round


@transaction.atomic
def set_cutoff(actor: User, round: Round, before: datetime | None, reason: str) -> Round:
    """Counts only entries from before that time, or with None, all of them again."""
    round = locked_by(actor, round)
    require_state(round, State.OPEN, State.CLOSED)
    reason = stated(reason)
    if before == round.cutoff:
        return round
    if before and not round.opens < before <= timezone.now():
        raise BadInput(Problem(field="before", message="Give a time between the opening and now."))
    round.cutoff = before
    round.save()
    lock_teams(round)
    if (
        round.finals_fixed
    ):  # The fixed finals stay. Only the stand-ins for late ones are chosen anew.
        round.submissions.filter(final=Final.STAND_IN).update(final=Final.NO)
        fill_and_judge_finals(round, required_grading(round))
    recount(round, contender_ids(round))
    news = f"Only entries from before {written(before)} count" if before else "All entries count"
    record(round, actor, news, reason)
    notices.tell_everyone(round, news, reason)
    return round


@transaction.atomic
def void_round(actor: User, round: Round, reason: str, slug: str) -> Round:
    """Ends it without results. Gives the draft that has its prizes, pages and teams."""
    round = locked_by(actor, round)
    require_owner(actor, round)
    if round.successor:
        return round.successor
    require_state(round, State.OPEN, State.CLOSED, State.VOID)
    successor = clone_round(actor, round, slug)
    carry_people(round, successor)
    note_all_carried(round, successor)
    round.successor = successor
    if round.state != State.VOID:
        _void(actor, round, stated(reason))
    round.save()
    watch_thresholds(round.benchmark_id)
    return successor


def _void(actor: User, round: Round, reason: str) -> None:
    if not round.upcoming:
        end_entries(round)
    round.stored_state, round.void_reason = State.VOID, reason
    if candidate := candidate_grading(round):
        discard(candidate, actor)
    expose(round, live_test_set(round), copy_names(round), Exposed.VOIDED)
    record(round, actor, "Voided the round", reason)
    after = "Its prizes and teams go on to a new round, with new copies."
    notices.tell_everyone(round, "The round is void", reason, after)
