"""Rotation: new examples, corrected labels or a new judge, tried out of sight and then applied."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db import transaction

from accounts.models import User
from competition.bundle import read_tables
from competition.errors import Conflict
from competition.models import Copy, Exposed, Round, Split, State, TestSet
from competition.selectors.parts import form_of
from competition.selectors.rounds import require_judge, require_organizer, require_owner
from competition.selectors.test_sets import exposed_copies, loaded, secrecy_problems
from competition.services.record import stated
from competition.services.rounds import lock_teams, locked_by, require_state
from competition.services.test_sets import expose, store_test_set
from judging.models import CANDIDATE, PENDING, Grading, JudgeVersion, Scope, Stage
from judging.selectors import versions as selectors
from judging.selectors.gradings import candidate_grading, required_grading
from judging.services import versions
from judging.services.checks import require_sound
from judging.services.gradings import judge_named
from kinds import test_sets
from kinds.archives import sent_files
from kinds.problems import BadInput, Problem
from kinds.revising import relabel, require_same_copies, without
from perilune.flows import notices, tasks
from perilune.flows.results import settle_awards
from perilune.flows.rounds import Uploads
from perilune.flows.thresholds import watch_thresholds
from perilune.flows.weights import require_stored

STRAGGLER_SECONDS = 5


def start_version(
    actor: User,
    round: Round,
    *,
    bundle: Uploads = (),
    labels: Sequence[Mapping[str, Any]] = (),
    drop: Collection[str] = (),
    judge: str = "",
    scope: str = Scope.ALL,
    override_reason: str = "",
) -> Grading:
    require_organizer(actor, round)
    if not (bundle or labels or drop or judge):
        raise BadInput(
            Problem(field="bundle", message="Send a test set, labels, or a judge's name.")
        )
    if labels or judge:
        require_judge(round)
    content: test_sets.TestSet | None = None
    if bundle:
        with sent_files(bundle) as files:
            content = read_tables(files, round.scorer)
        require_stored(round, content)
    with transaction.atomic():
        round = _rotatable(actor, round)
        live = required_grading(round)
        test_set = live.test_set
        if content:
            _require_same_copies(round, test_set, content)
        if content or labels or drop:
            deciding = round.scorer.split_for(Split.PRIVATE)
            content = without(relabel(content or loaded(test_set), labels), drop, deciding)
            _check_revision(round, content)
            test_set = store_test_set(round, content, versions.next_version(round))
        chosen = judge_named(judge) if judge else live.judge
        # With the same texts and judge, the owner has already answered for what the checks find.
        standing = "" if bundle or judge else live.override_reason
        return _start(actor, round, test_set, chosen, scope, override_reason, standing)


def correct_labels(actor: User, round: Round, labels: Sequence[Mapping[str, Any]]) -> Grading:
    """Adds to the corrections that wait to be applied, since a page shows only a few examples."""
    with transaction.atomic():
        round = _rotatable(actor, round)
        require_judge(round)
        live, waiting = required_grading(round), candidate_grading(round)
        if waiting and not selectors.only_relabels(live, waiting):
            message = (
                f"Apply or discard version {waiting.version} first: it changes more than labels."
            )
            raise Conflict("other_version", message)
        content = relabel(loaded((waiting or live).test_set), labels)
        test_set = store_test_set(round, content, versions.next_version(round))
        return _start(actor, round, test_set, live.judge, Scope.ALL, "", live.override_reason)


@transaction.atomic
def restore_version(
    actor: User, round: Round, version: int, scope: str = Scope.ALL, override_reason: str = ""
) -> Grading:
    """Starts a new version with an earlier one's test set and judge, for entries since then."""
    round = _rotatable(actor, round)
    old = selectors.visible_version(actor, round, version)
    if not round.scorer.judged:
        _check_revision(round, loaded(old.test_set))
    if old.live and not override_reason:
        raise Conflict("live", f"Version {version} is the live one.")
    return _start(
        actor, round, old.test_set, old.judge, scope, override_reason, old.override_reason
    )


def apply_version(actor: User, round: Round, version: int, reason: str = "") -> Grading:
    require_organizer(actor, round)
    _wait_for_stragglers(selectors.visible_version(actor, round, version))
    with transaction.atomic():
        round = locked_by(actor, round)
        lock_teams(round)
        new = selectors.visible_version(actor, round, version)
        if new.stage == Stage.APPLIED:
            return new
        if not selectors.is_ready(new):
            state = selectors.state_of(new)
            raise Conflict("not_ready", f"Version {version} is {state}, and not ready.")
        if problems := secrecy_problems(round, new.test_set):
            raise Conflict("exposed", problems[0].message)
        if round.prizes:
            require_sound(round, new)
        reason = stated(reason) if reason or round.state != State.OPEN else ""
        versions.switch(round, required_grading(round), new, actor, reason)
        if round.revealed:
            names = new.test_set.copies.values_list("name", flat=True)
            expose(round, new.test_set, list(names), Exposed.REVEALED)
        notices.version_applied(new)
        settle_awards(round, actor, new_ranking=True)
        watch_thresholds(round.benchmark_id)
        tasks.wake(tasks.judge, new.judge_id)
    return new


@transaction.atomic
def discard_version(actor: User, round: Round, version: int) -> Grading:
    round = locked_by(actor, round)
    grading = selectors.visible_version(actor, round, version)
    if grading.stage == Stage.APPLIED:
        raise Conflict("applied", "That version has been applied. Restore an earlier one instead.")
    if grading.stage in CANDIDATE:
        versions.discard(grading, actor)
    return grading


def _rotatable(actor: User, round: Round) -> Round:
    round = locked_by(actor, round, entries_go_on=True)
    if round.state == State.DRAFT:
        raise Conflict("wrong_state", "A draft has no versions. Replace its test set instead.")
    require_state(round, State.OPEN, State.CLOSED, State.FINAL)
    return round


def _start(
    actor: User,
    round: Round,
    test_set: TestSet,
    judge: JudgeVersion,
    scope: str,
    override: str,
    standing_override: str,
) -> Grading:
    if scope == Scope.CONTENDERS and round.frozen:
        message = (
            "The board is frozen, and which entries were rescored would show through. Rescore all."
        )
        raise Conflict("frozen", message)
    if override:
        require_owner(actor, round)
    if problems := secrecy_problems(round, test_set):
        raise BadInput(*problems)
    grading = versions.add_candidate(
        round, actor, test_set, judge, scope=scope, override_reason=override or standing_override
    )
    tasks.wake(tasks.prepare, grading.pk)
    return grading


def _require_same_copies(round: Round, live: TestSet, content: test_sets.TestSet) -> None:
    form = form_of(round)
    kept, known = ({part.name for part in parts} for parts in (form.parts, form.original))
    leaked = exposed_copies(round, live.copies.all(), [Exposed.LEAKED])
    require_same_copies(content, kept - set(leaked), known)


def _check_revision(round: Round, content: test_sets.TestSet) -> None:
    """Against every version that has been live."""
    been_live = round.gradings.filter(stage=Stage.APPLIED).values("test_set")
    earlier = Copy.objects.filter(test_set__in=been_live).only("name", "split", "truth")
    round.scorer.check_revision(content, list(earlier))


def _wait_for_stragglers(grading: Grading) -> None:
    """Entries of the last moments would otherwise go back to judging when the board switches."""
    deadline = time.monotonic() + STRAGGLER_SECONDS
    stragglers = grading.evaluations.filter(PENDING)
    while selectors.is_ready(grading) and stragglers.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
