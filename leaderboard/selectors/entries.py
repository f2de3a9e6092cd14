"""A team's submissions, with the results that a viewer may see."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import FilteredRelation, Q, QuerySet

from competition.models import Copy, Final, Round, Split, State, Submission, Team
from competition.selectors.rounds import Viewer
from judging.models import Evaluation, Verdicts
from judging.selectors.gradings import live_grading, plan
from judging.selectors.queue import Progress, progress_of
from kinds.results import Result
from leaderboard.rules import Candidate, choose_finals
from leaderboard.selectors.boards import sees_private_scores


@dataclass(frozen=True)
class EntryStatus:
    submission: Submission
    progress: Progress
    public: Result | None
    private: Result | None


def statuses(viewer: Viewer, round: Round, submissions: Iterable[Submission]) -> list[EntryStatus]:
    submissions = list(submissions)
    evaluations = Evaluation.objects.filter(submission__in=submissions, grading__live=True)
    if round.finals_fixed is None or not sees_private_scores(viewer, round):
        evaluations = evaluations.filter(split=Split.PUBLIC)
    found = {(one.submission_id, one.split): one for one in evaluations}
    progress = progress_of([one for one in found.values() if one.split == Split.PUBLIC])

    def status(submission: Submission) -> EntryStatus:
        public = found.get((submission.pk, Split.PUBLIC))
        private = found.get((submission.pk, Split.PRIVATE))
        return EntryStatus(
            submission,
            progress[public.pk] if public else Progress("scored"),
            public.result if public else None,
            private.result if private else None,
        )

    return [status(submission) for submission in submissions]


def finals_as_they_stand(round: Round, submissions: QuerySet[Submission]) -> list[list[Candidate]]:
    """For each team with one of `submissions`, what its finals would be if they were fixed now."""
    public = Q(evaluations__grading=live_grading(round), evaluations__split=Split.PUBLIC)
    rows = submissions.annotate(
        public=FilteredRelation("evaluations", condition=public)
    ).values_list("team", "pk", "final", "public__points", "public__tiebreak")
    by_team: dict[int, list[Candidate]] = defaultdict(list)
    for team_id, submission_id, final, points, tiebreak in rows:
        candidate = Candidate(submission_id, final == Final.PICKED, (points or 0, tiebreak or 0))
        by_team[team_id].append(candidate)
    return [choose_finals(candidates, round.final_picks) for candidates in by_team.values()]


def final_ids(team: Team) -> list[UUID]:
    if team.round.finals_fixed:
        return list(team.submissions.exclude(final=Final.NO).values_list("pk", flat=True))
    standing = finals_as_they_stand(team.round, team.submissions.all())
    return [final.id for finals in standing for final in finals]


def results_by_copy(submission: Submission) -> list[tuple[Copy, Result]] | None:
    """None until the round is final: before that, totals are all that an entrant may see."""
    round = submission.team.round
    if round.state != State.FINAL or (grading := live_grading(round)) is None:
        return None
    found = []
    for split in submission.evaluations.filter(grading=grading).values_list("split", flat=True):
        work = plan(grading, split, submission.answers)
        stored = Verdicts.objects.filter(pk__in=[need.key for need in work.needs])
        marks = {row.key: row.marks for row in stored}
        found += [(copy, work.result(marks, only=copy)) for copy in work.copies]
    return sorted(found, key=lambda pair: pair[0].position)
