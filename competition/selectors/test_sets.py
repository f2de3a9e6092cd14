"""Reading hidden data back, and knowing which of it is no longer secret."""

from collections.abc import Collection

from django.db.models import QuerySet

from accounts.models import User
from competition.models import Copy, Exposed, Exposure, Fingerprint, Round, Split, TestSet
from competition.models.rounds import RUNNING
from competition.selectors.rounds import live_copies
from kinds import bits, test_sets
from kinds.problems import Problem, quoted


def live_test_set(round: Round) -> TestSet:
    return round.test_sets.get(live=True)


def loaded(test_set: TestSet) -> test_sets.TestSet:
    found = list(map(loaded_copy, test_set.copies.all()))
    return test_sets.TestSet(found, test_set.examples_file, test_set.labelled)


def loaded_copy(copy: Copy) -> test_sets.Copy:
    if not copy.digests:  # It has no texts for a judge.
        return test_sets.Copy(copy.name, copy.split, copy.truth, files=copy.files)
    rows = copy.examples.values_list("row", "content")
    flags = (bits.digits(vector, copy.size) for vector in (copy.labels, copy.model_labelled))
    examples = [
        test_sets.Example(row, label == "1", content, by_model == "1")
        for (row, content), label, by_model in zip(rows, *flags, strict=True)
    ]
    return test_sets.Copy(copy.name, copy.split, copy.truth, examples, copy.files)


def is_model_labelled(test_set: TestSet) -> bool:
    return any(test_set.copies.values_list("model_labelled", flat=True))


def prints_of(found: QuerySet[Copy]) -> QuerySet[Fingerprint, str]:
    return Fingerprint.objects.filter(copy__in=found).values_list("value", flat=True)


def telling_prints(test_set: TestSet, names: Collection[str]) -> set[str]:
    """The fingerprints of these copies that no other copy of the set shares."""
    named, others = test_set.copies.filter(name__in=names), test_set.copies.exclude(name__in=names)
    return set(prints_of(named)) - set(prints_of(others))


def exposed_copies(
    round: Round, found: QuerySet[Copy], ways: Collection[str] = Exposed.values
) -> dict[str, Exposed]:
    """Which of these copies are no secret in the round's family, and why."""
    exposures = Exposure.objects.filter(round__family=round.family, how__in=ways)
    how = dict(exposures.values_list("fingerprint", "how"))
    prints = Fingerprint.objects.filter(copy__in=found).order_by("copy__position")
    return {
        name: Exposed(how[value])
        for name, value in prints.values_list("copy__name", "value")
        if value in how
    }


def spoilt_copies(round: Round, test_set: TestSet) -> dict[str, Exposed]:
    """Its private copies that can decide no prize."""
    private = test_set.copies.filter(split=Split.PRIVATE)
    if not round.published:
        return exposed_copies(round, private)
    # For a copy that is private now, only what came before the last entry that counts matters.
    now = live_copies(round).filter(split=Split.PRIVATE).values("name")
    ways = (
        []
        if round.finalized
        else [Exposed.PUBLIC]
        if round.cutoff
        else [Exposed.PUBLIC, Exposed.LEAKED, Exposed.REVEALED]
    )
    staying, returning = private.filter(name__in=now), private.exclude(name__in=now)
    return exposed_copies(round, staying, ways) | exposed_copies(round, returning)


def running_relatives(round: Round, prints: Collection[str]) -> QuerySet[Round]:
    """The other rounds of the family in which one of these copies is private now."""
    return (
        Round.objects.filter(
            family=round.family,
            stored_state__in=RUNNING,
            test_sets__live=True,
            test_sets__copies__split=Split.PRIVATE,
            test_sets__copies__fingerprints__value__in=prints,
        )
        .exclude(pk=round.pk)
        .distinct()
    )


def public_names(test_set: TestSet) -> list[str]:
    return list(test_set.copies.filter(split=Split.PUBLIC).values_list("name", flat=True))


def secrecy_problems(round: Round, test_set: TestSet) -> list[Problem]:
    """Why this test set cannot go live in this round. Nothing overrides these."""
    messages = [
        f"Copy {quoted(name)} {how.label}, so it can never be private again."
        for name, how in spoilt_copies(round, test_set).items()
    ]
    newly_public = set(public_names(test_set))
    if round.published:
        newly_public -= set(public_names(live_test_set(round)))
    if other := running_relatives(round, telling_prints(test_set, newly_public)).first():
        messages.append(f'A public copy here is private in "{other.slug}", which is still running.')
    private = prints_of(test_set.copies.filter(split=Split.PRIVATE))
    insiders = User.objects.filter(
        memberships__round=round,
        memberships__team__disqualified="",
        accesses__fingerprint__in=private,
    )
    messages += [
        f"The entrant {name} has had access to a private copy's hidden data."
        for name in insiders.values_list("username", flat=True).distinct()
    ]
    return [Problem(field="split", message=message) for message in messages]
