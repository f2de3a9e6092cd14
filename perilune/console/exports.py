"""Everything that organizers can take out of a round. Every file carries its canary."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

from django.db.models import Q
from django.http import StreamingHttpResponse

from accounts.models import User
from competition.batches import BATCH
from competition.bundle import written_bundle
from competition.errors import NotFound
from competition.models import Acceptance, Round, Split
from competition.selectors.parts import form_of
from competition.selectors.rounds import entries_at_once, require_organizer
from competition.selectors.teams import why_uncounted
from competition.selectors.test_sets import live_test_set
from competition.services.record import record_look
from judging.models import Grading
from judging.selectors.gradings import live_grading
from judging.selectors.spelled import every_verdict
from kinds.base import Kind
from kinds.results import Result
from kinds.streams import text_pieces, zip_pieces
from kinds.tables import csv_lines, with_canary
from leaderboard.models import Step
from perilune.flows.rounds import bundle_of
from perilune.outputs import time
from perilune.sending import streamed

Rows = Iterator[Sequence[object]]
Values = Any  # A named tuple of columns. Making models of them would take most of the time.
_SPLITS = Split.values
_FIGURES = ("points", "possible", "score")


def export(user: User, round: Round, name: str) -> StreamingHttpResponse:
    require_organizer(user, round)
    if name not in NAMES:
        raise NotFound(f"export. There are: {', '.join(NAMES)}")
    record_look(round, user, f"Exported {name}")
    # Read once, so that the tables agree even if a version is applied while they are sent.
    canary, grading = live_test_set(round).canary, live_grading(round)

    def table(name: str) -> Iterable[str]:
        return csv_lines(with_canary(_TABLES[name](round, grading), canary))

    if name in _TABLES:
        return streamed(f"{round.slug}-{name}", text_pieces(table(name)))
    files = written_bundle(bundle_of(round), canary)
    if name == "everything.zip":
        files = {f"bundle/{one}": lines for one, lines in files.items()}
        files |= {one: table(one) for one in _TABLES}
    return streamed(f"{round.slug}-{name}", zip_pieces(files))


def _entries(round: Round, grading: Grading | None) -> Rows:
    kind = round.scorer
    yield (
        *("id", "team", "number", "author", "arrived", "state", "made_by", "ai_name", "message"),
        *("final", "counts", "why_not"),
        *(f"{split}_{figure}" for split in _SPLITS for figure in (*_FIGURES, *kind.figures)),
        *("version", "test_set_version", "judge_model", "judge_version"),
        *["verified"] * kind.self_reported,
    )
    if grading is None:
        return
    judge = grading.judge
    versions = (grading.version, grading.test_set.version, judge.model, judge.digest)
    for batch in _entry_batches(
        round,
        *("author__username", "made_by", "ai_name", "message", "final", "disqualified"),
        *("team__disqualified", "team__baseline", "verified"),
    ):
        # Not a join: until its statistics catch up, PostgreSQL would pair every entry and final.
        evaluations = grading.evaluations.filter(submission__in=[entry.pk for entry in batch])
        found = {
            (one.submission, one.split): one
            for one in evaluations.values_list(
                *("submission", "split", "lease", "scored"),
                *("points", "possible", "tiebreak", "detail"),
                named=True,
            )
        }
        for entry in batch:
            public, private = (found.get((entry.pk, split)) for split in _SPLITS)
            uncounted = why_uncounted(_as_ruled(entry), round)
            yield (
                *(str(entry.pk), entry.team__name, entry.number, entry.author__username),
                *(time(entry.arrived), _state(public), entry.made_by, entry.ai_name, entry.message),
                *(entry.final, not uncounted, uncounted),
                *_figures(kind, public),
                *_figures(kind, private),
                *versions,
                *[time(entry.verified)] * kind.self_reported,
            )


def _entry_batches(round: Round, *columns: str, size: int = BATCH) -> Iterator[list[Values]]:
    """In order of arrival. Each batch starts where the last ended, so that none costs more."""
    entries = round.submissions.order_by("arrived", "team", "number").values_list(
        "pk", "arrived", "team", "team__name", "number", *columns, named=True
    )
    rest = entries
    while batch := list[Values](rest[:size]):
        yield batch
        last = batch[-1]
        rest = entries.filter(
            Q(arrived__gt=last.arrived)
            | Q(team__gt=last.team)
            | Q(team=last.team, number__gt=last.number),
            arrived__gte=last.arrived,
        )


def _as_ruled(entry: Values) -> Any:
    """As much of a submission as decides whether it counts."""
    team = SimpleNamespace(disqualified=entry.team__disqualified, baseline=entry.team__baseline)
    return SimpleNamespace(team=team, disqualified=entry.disqualified, arrived=entry.arrived)


def _state(public: Values | None) -> str:
    return "scored" if not public or public.scored else "judging" if public.lease else "queued"


def _figures(kind: Kind, evaluation: Values | None) -> Sequence[object]:
    if not (evaluation and evaluation.scored):
        return [None] * (len(_FIGURES) + len(kind.figures))
    result = Result(evaluation.points, evaluation.possible, evaluation.tiebreak, evaluation.detail)
    return result.points, result.possible, result.score, *kind.figures_of(result)


def _descriptions(round: Round, _: Grading | None) -> Rows:
    kind = round.scorer
    columns = kind.columns(form_of(round).original)
    yield "id", "team", "number", *(f"their_{one}" if one == "id" else one for one in columns)
    for batch in _entry_batches(round, "answers", size=entries_at_once(round)):
        for entry in batch:
            named = str(entry.pk), entry.team__name, entry.number
            yield from ((*named, *map(row.get, columns)) for row in kind.records(entry.answers))


def _verdicts(round: Round, grading: Grading | None) -> Rows:
    yield "id", "team", "number", "version", "copy", "channel", "verdicts"
    if grading:
        for evaluation, verdicts in every_verdict(grading):
            entry = evaluation.submission
            named = str(entry.pk), entry.team.name, entry.number, grading.version
            for copy, channels in verdicts.items():
                yield from ((*named, copy, *pair) for pair in channels.items())


def _teams(round: Round, _: Grading | None) -> Rows:
    yield "team", "entries", "extra_attempts", "disqualified", "member", "terms_version", "accepted"
    accepted = Acceptance.objects.filter(membership__round=round).order_by("membership__team", "pk")
    of_team = (
        f"membership__team__{name}" for name in ("name", "entries", "extra_granted", "disqualified")
    )
    for *cells, at in accepted.values_list(
        *of_team, "membership__user__username", "terms__version", "accepted"
    ).iterator(BATCH):
        yield *cells, time(at)


def _ledger(round: Round, _: Grading | None) -> Rows:
    yield (
        *("award", "place", "team", "amount", "currency", "state"),
        *("at", "actor", "step", "note", "money", "reference"),
    )
    for step in Step.objects.filter(award__round=round).select_related("award__team", "actor"):
        award = step.award
        yield (
            *(award.pk, award.place, award.team.name, award.amount, award.currency, award.state),
            *(time(step.at), step.actor and step.actor.username, step.what, step.note),
            *(step.money, step.reference),
        )


def _record(round: Round, _: Grading | None) -> Rows:
    yield "at", "actor", "automatic", "look", "action", "team", "team_number", "person", "reason"
    columns = (
        "actor__username",
        "automatic",
        "look",
        "action",
        "team__name",
        "team_number",
        "person__username",
        "reason",
    )
    for at, *cells in round.events.order_by("pk").values_list("at", *columns).iterator(BATCH):
        yield time(at), *cells


_TABLES: dict[str, Callable[[Round, Grading | None], Rows]] = {
    "entries.csv": _entries,
    "descriptions.csv": _descriptions,
    "verdicts.csv": _verdicts,
    "teams.csv": _teams,
    "ledger.csv": _ledger,
    "record.csv": _record,
}
NAMES = ("everything.zip", "bundle.zip", *_TABLES)
