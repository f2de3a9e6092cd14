"""A round's versions, and how far the rescoring of a new one has come."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from competition.errors import NotFound
from competition.models import Copy, Round
from competition.models.rounds import CHECK_LEASE
from competition.selectors.rounds import Viewer, runs
from competition.selectors.test_sets import loaded_copy
from judging.models import CANDIDATE, PENDING, PREPARING, Grading, Spend, Stage
from judging.selectors.checkups import checkup_of

# An entry that came during the rescoring is next in the queue, and may be this far behind.
STRAGGLING = timedelta(seconds=30)


@dataclass(frozen=True)
class Rescoring:
    state: str
    done: int
    total: int
    waiting_reason: str | None


def versions(round: Round) -> QuerySet[Grading]:
    found = round.gradings.exclude(version=None).select_related("judge", "test_set", "replaced")
    return found.order_by("-version")


def applied_versions(round: Round) -> QuerySet[Grading]:
    return versions(round).filter(stage=Stage.APPLIED)


def visible_version(viewer: Viewer, round: Round, version: int) -> Grading:
    found = versions(round) if runs(viewer, round) else applied_versions(round)
    if grading := found.filter(version=version).first():
        return grading
    raise NotFound("version")


def unclaimed_versions() -> QuerySet[Grading]:
    free = Q(claimed=None) | Q(claimed__lt=timezone.now() - CHECK_LEASE)
    return Grading.objects.filter(free, stage__in=PREPARING)


def is_ready(grading: Grading) -> bool:
    behind = Q(bulk=True) | Q(created__lt=timezone.now() - STRAGGLING)
    return (
        grading.stage == Stage.RESCORING
        and not grading.evaluations.filter(PENDING, behind).exists()
    )


def state_of(grading: Grading) -> str:
    if grading.stage in CANDIDATE:
        return "ready" if is_ready(grading) else "rescoring"
    return grading.stage


def rescoring_of(grading: Grading) -> Rescoring:
    queued = 0 if grading.applied else grading.evaluations.filter(PENDING, bulk=True).count()
    counts = {"done": max(grading.begun - queued, 0), "total": grading.backlog}
    if (state := state_of(grading)) != "rescoring":
        return Rescoring(state, waiting_reason=None, **counts)
    reason = grading.judge.paused.advice if grading.judge.paused else None
    if grading.stage == Stage.CHECKING and (checkup := checkup_of(grading)):
        reason = checkup.waiting_reason or None
    if Spend.objects.filter(round=grading.round_id, held_until__gt=Now()).exists():
        reason = "The round's budget is spent. Raise it, or discard this version."
    return Rescoring("rescoring", waiting_reason=reason, **counts)


def only_relabels(old: Grading, new: Grading) -> bool:
    before, after = (
        list(one.test_set.copies.values("name", "split", "digests")) for one in (old, new)
    )
    return old.judge_id == new.judge_id and before == after


def differences(old: Grading, new: Grading) -> dict[str, Any]:
    """Counts of examples are for organizers only. `told` has what entrants may know."""
    before = {copy.name: copy for copy in old.test_set.copies.all()}
    after = {copy.name: copy for copy in new.test_set.copies.all()}
    counts: Counter[str] = Counter()
    for name in before.keys() & after.keys():
        if before[name].digests and before[name].digests == after[name].digests:
            counts["labels"] += (before[name].labels ^ after[name].labels).bit_count()
            continue
        was, now = _examples(before[name]), _examples(after[name])
        counts["added"] += len(now.keys() - was.keys())
        counts["removed"] += len(was.keys() - now.keys())
        counts["labels"] += sum(was[one] != now[one] for one in was.keys() & now.keys())
    return {
        "examples_added": counts["added"],
        "examples_removed": counts["removed"],
        "labels_changed": counts["labels"],
        "dropped": [name for name in before if name not in after],
        "made_public": [
            name
            for name, copy in after.items()
            if copy.split == "public" and (name not in before or before[name].split != "public")
        ],
        "new_judge": new.judge.model if new.judge_id != old.judge_id else None,
    }


def _examples(copy: Copy) -> dict[tuple[object, ...], object]:
    """Each with its label. In a table of answers, a row that is corrected counts as a new one."""
    if examples := loaded_copy(copy).examples:
        return {tuple(sorted(one.content.items())): one.label for one in examples}
    return dict.fromkeys(zip(*(copy.truth[name] for name in sorted(copy.truth)), strict=True))


def told(grading: Grading) -> list[str]:
    """What changed with this version, in words that give nothing away."""
    changes = grading.changes
    if not changes:
        return []
    kind = grading.round.scorer
    things = kind.noun[1]
    changed = f"The {'examples' if kind.judged else things} have changed."
    said = [
        (changes["examples_added"] or changes["examples_removed"], changed),
        (changes["labels_changed"], "Labels are corrected."),
        (changes["dropped"], f"These {things} are dropped: {', '.join(changes['dropped'])}."),
        (
            changes["made_public"],
            f"These {things} are now public: {', '.join(changes['made_public'])}.",
        ),
        (changes["new_judge"], f"The judge has changed. Its model is {changes['new_judge']}."),
    ]
    return [words for happened, words in said if happened]
