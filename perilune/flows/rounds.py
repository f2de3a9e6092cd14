"""What an organizer does to a round, from its bundle to its awards."""

from typing import IO

from django.conf import settings
from django.db import transaction

from accounts.models import User
from competition.bundle import Bundle, read_bundle
from competition.errors import Conflict
from competition.models import Round, State
from competition.selectors.rounds import require_organizer, require_round_maker
from competition.services import rounds
from competition.services.importing import store_round
from judging.selectors.queue import pending
from judging.services import budgets
from kinds.archives import MAX_BUNDLE_BYTES, zipped_files
from kinds.problems import Problem, TooLarge
from leaderboard.services import create_awards
from perilune.flows import notices, tasks
from perilune.flows.closing import close, fix_finals


def upload_round(owner: User, stream: IO[bytes], name: str) -> Round:
    require_round_maker(owner)
    if stream.seek(0, 2) > MAX_BUNDLE_BYTES:
        raise TooLarge(Problem(file=name, message="A bundle may have 200 MB at most."))
    with zipped_files(stream, name) as files:
        bundle = read_bundle(files, settings.JUDGES)
    return create_round(owner, bundle)


@transaction.atomic
def create_round(owner: User, bundle: Bundle) -> Round:
    round = store_round(bundle, owner)
    budgets.set_budget(round, bundle.round.budget)
    return round


@transaction.atomic
def open_round(actor: User, round: Round, override_reason: str = "") -> Round:
    round = _locked_by(actor, round)
    if round.state == State.DRAFT:
        rounds.start_check(round, actor, override_reason)
        tasks.wake(tasks.check, round.pk)
    return round


@transaction.atomic
def close_round(actor: User, round: Round) -> Round:
    round = _locked_by(actor, round)
    close(round, actor)
    return round


def finalize_round(actor: User, round: Round) -> Round:
    require_organizer(actor, round)
    fix_finals(round)
    with transaction.atomic():
        round = rounds.lock_round(round)
        if round.state == State.FINAL:
            return round
        if round.state != State.CLOSED:
            raise Conflict("not_closed", "The round must close before it is finalized.")
        if left := pending(round).count():
            raise Conflict("judging_pending", f"Entries are still being judged ({left:,} to go).")
        if round.finals_fixed is None:
            message = "The round has only just closed. Try again in a few seconds."
            raise Conflict("judging_pending", message)
        rounds.mark_final(round, actor)
        create_awards(round)
        notices.final(round)
    return round


@transaction.atomic
def delete_draft(actor: User, round: Round) -> None:
    rounds.delete_draft(_locked_by(actor, round))


@transaction.atomic
def change_budget(actor: User, round: Round, calls: int) -> None:
    require_organizer(actor, round)
    budgets.set_budget(round, calls)
    rounds.record(round, actor, f"Set the budget to {calls:,} calls")


@transaction.atomic
def add_organizer(actor: User, round: Round, username: str) -> None:
    rounds.add_organizer(_locked_by(actor, round), actor, username)


def _locked_by(actor: User, round: Round) -> Round:
    require_organizer(actor, round)
    return rounds.lock_round(round)
