"""What an organizer does to a round, from its bundle to its results."""

from collections.abc import Mapping, Sequence
from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts.models import User
from competition.bundle import Bundle, read_bundle, read_tables
from competition.errors import Conflict
from competition.models import Round, State
from competition.round_file import read_settings
from competition.selectors.rounds import (
    current_terms,
    require_judge,
    require_organizer,
    require_owner,
    require_round_maker,
    settings_of,
)
from competition.selectors.test_sets import live_test_set, loaded, secrecy_problems, spoilt_copies
from competition.services import editing, rounds
from competition.services.importing import store_round
from competition.services.record import record
from competition.services.rounds import locked_by
from competition.services.test_sets import set_labels, store_test_set
from judging.selectors.gradings import candidate_grading, required_grading
from judging.selectors.queue import pending
from judging.selectors.versions import is_ready
from judging.services import budgets
from judging.services.checks import require_sound
from kinds.archives import sent_files
from kinds.problems import BadInput, Problems
from kinds.revising import relabel
from leaderboard.services.carrying import require_carried_money_kept
from perilune.flows import notices, tasks
from perilune.flows.closing import close, fix_finals
from perilune.flows.results import recount, settle_awards
from perilune.flows.thresholds import watch_thresholds
from perilune.flows.weights import require_stored

Uploads = Sequence[tuple[IO[bytes], str]]
_DATES = ("opens", "closes", "merge_deadline", "freeze")


def upload_round(owner: User, sent: Uploads, typed: Mapping[str, object] | None = None) -> Round:
    require_round_maker(owner)
    with sent_files(sent) as files:
        bundle = read_bundle(files, settings.JUDGES, typed)
    return create_round(owner, bundle)


@transaction.atomic
def create_round(owner: User, bundle: Bundle, source: Round | None = None) -> Round:
    round = store_round(bundle, owner, source)
    require_stored(round, bundle.test_set)
    budgets.set_budget(round, bundle.round.budget)
    return round


def bundle_of(round: Round) -> Bundle:
    return Bundle(
        settings_of(round, round.spend.budget),
        loaded(live_test_set(round)),
        round.overview,
        current_terms(round).text,
    )


@transaction.atomic
def clone_round(actor: User, round: Round, slug: str, title: str = "") -> Round:
    """A draft with its settings, pages and test set. If it has closed, its dates start from now."""
    round = locked_by(actor, round, entries_go_on=True)
    bundle = bundle_of(round)
    values = bundle.round.model_dump()
    values |= {"slug": slug, "title": title or round.title}
    if round.closes <= (now := timezone.now()):
        shift = now.replace(second=0, microsecond=0) - round.opens
        values |= {name: values[name] + shift for name in _DATES if values[name]}
    problems = Problems()
    if (changed := read_settings(values, None, problems)) is None:
        raise BadInput(*problems.found)
    bundle.round = changed
    clone = create_round(actor, bundle, source=round)
    record(round, actor, f'Cloned the round as "{clone.slug}"')
    return clone


@transaction.atomic
def edit_round(actor: User, round: Round, typed: Mapping[str, object]) -> Round:
    round = locked_by(actor, round)
    now = settings_of(round, round.spend.budget)
    edit = editing.edit_round(round, actor, now, typed, settings.JUDGES)
    require_carried_money_kept(round)
    if round.published and round.prizes and not now.prizes:
        require_sound(round, required_grading(round))
    if "freeze" in edit.changed:
        recount(round)
    if "budget" in edit.changed:
        budgets.set_budget(round, edit.settings.budget)
    if edit.news and round.published:
        notices.tell_everyone(round, "The round has changed", *edit.news)
    return round


def replace_test_set(actor: User, round: Round, bundle: Uploads) -> Round:
    require_organizer(actor, round)
    with sent_files(bundle) as files:
        content = read_tables(files, round.scorer)
    require_stored(round, content)
    with transaction.atomic():
        round = locked_by(actor, round)
        rounds.require_state(round, State.DRAFT)
        round.test_sets.all().delete()
        if problems := secrecy_problems(round, store_test_set(round, content, version=1)):
            raise BadInput(*problems)
        round.problems = []
        round.save()
        record(round, actor, "Replaced the draft's test set")
    return round


@transaction.atomic
def open_round(actor: User, round: Round, override_reason: str = "") -> Round:
    round = locked_by(actor, round)
    if override_reason:
        require_owner(actor, round)
    changed = round.check_only or override_reason not in ("", round.override_reason)
    if round.state == State.DRAFT or (round.state == State.CHECKING and changed):
        rounds.start_check(round, actor, override_reason)
        tasks.wake(tasks.check, round.pk)
    return round


@transaction.atomic
def check_draft(actor: User, round: Round) -> Round:
    round = locked_by(actor, round)
    rounds.require_state(round, State.DRAFT, State.CHECKING)
    if round.state == State.DRAFT:
        rounds.start_check(round, actor, "", only=True)
        tasks.wake(tasks.check, round.pk)
    return round


@transaction.atomic
def stop_checks(actor: User, round: Round) -> Round:
    round = locked_by(actor, round)
    rounds.require_state(round, State.DRAFT, State.CHECKING)
    if round.state == State.CHECKING:
        rounds.back_to_draft(round, [], actor)
    return round


@transaction.atomic
def correct_draft(actor: User, round: Round, labels: Sequence[Mapping[str, Any]]) -> Round:
    round = locked_by(actor, round)
    require_judge(round)
    rounds.require_state(round, State.DRAFT)
    test_set = live_test_set(round)
    set_labels(round, test_set, relabel(loaded(test_set), labels))
    test_set.checkups.all().delete()
    record(round, actor, "Corrected labels")
    return round


@transaction.atomic
def close_round(actor: User, round: Round) -> Round:
    round = locked_by(actor, round)
    close(round, actor)
    return round


def finalize_round(actor: User, round: Round) -> Round:
    require_organizer(actor, round)
    fix_finals(round)
    with transaction.atomic():
        round = locked_by(actor, round)
        if round.state != State.FINAL:
            _require_results(round)
            rounds.mark_final(round, actor)
            notices.final(round)
            settle_awards(round, actor, new_ranking=True)
            watch_thresholds(round.benchmark_id)
    return round


@transaction.atomic
def delete_draft(actor: User, round: Round) -> None:
    round = locked_by(actor, round)
    require_owner(actor, round)
    sources = [
        rounds.lock_round(one) for one in Round.objects.filter(carried_out__to=round).distinct()
    ]
    slug = round.slug
    rounds.delete_draft(round)
    for source in sources:
        record(source, actor, f'Deleted the draft "{slug}", so the prizes carried to it came back')
        settle_awards(source, actor)


@transaction.atomic
def change_budget(actor: User, round: Round, calls: int) -> None:
    round = locked_by(actor, round, entries_go_on=True)
    budgets.set_budget(round, calls)
    record(round, actor, f"Set the budget to {calls:,} calls")


def _require_results(round: Round) -> None:
    if round.state != State.CLOSED:
        raise Conflict("not_closed", "Only a round that has closed can be finalized.")
    if left := pending(round).count():
        raise Conflict("judging_pending", f"Entries are still being judged ({left:,} to go).")
    if round.finals_fixed is None:
        message = "The round has only just closed. Try again in a few seconds."
        raise Conflict("judging_pending", message)
    if (candidate := candidate_grading(round)) and not is_ready(candidate):
        message = f"Version {candidate.version} is being rescored. Wait for it, or discard it."
        raise Conflict("judging_pending", message)
    if spoilt := spoilt_copies(round, live_test_set(round)):
        message = (
            f"These private copies have leaked: {', '.join(spoilt)}. "
            "Drop them, count only earlier entries, or void the round."
        )
        raise Conflict("leaked", message)
