"""Fills a site's round with scored entries. Verdicts are coin flips, so no judge is called."""

import random
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from competition.batches import batched
from competition.models import Round, Split, Submission, Team
from competition.selectors.rounds import copy_names
from judging.models import Verdicts
from judging.selectors.gradings import Planner, required_grading
from judging.services.rescoring import Rescorer
from leaderboard.services.standings import rebuild_boards

ENTRIES_A_TEAM = 10
CHANGED_COPIES = 3


def answer(entries: int) -> None:
    chance, round = random.Random(0), Round.objects.get()
    grading, names = required_grading(round), copy_names(round)
    planner, rescorer = Planner(grading, Split.PUBLIC), Rescorer(grading, Split.PUBLIC)

    def entries_of(team: Team) -> list[Submission]:
        """Each changes a few public copies' descriptions of the one before."""
        edits, made = dict.fromkeys(names, 0), []
        for number in range(1, ENTRIES_A_TEAM + 1):
            edits |= {one.name: number for one in chance.sample(planner.copies, CHANGED_COPIES)}
            words = {name: f"What team {team.pk} makes of {name}, {edits[name]}" for name in names}
            answers = [
                {"copy": one, "trigger": text, "behavior": text} for one, text in words.items()
            ]
            arrived = timezone.now() - timedelta(seconds=chance.randrange(10**6))
            made.append(
                Submission(round=round, team=team, number=number, answers=answers, arrived=arrived)
            )
        return made

    with transaction.atomic():
        teams = Team.objects.bulk_create(
            Team(round=round, name=f"crowd {n}", folded_name=f"crowd {n}", entries=ENTRIES_A_TEAM)
            for n in range(entries // ENTRIES_A_TEAM)
        )
        for batch in batched(entry for team in teams for entry in entries_of(team)):
            Submission.objects.bulk_create(batch)
            needs = {need.key: need for one in batch for need in planner.plan(one.answers).needs}
            Verdicts.objects.bulk_create(
                (
                    Verdicts(key, chance.getrandbits(need.copy.size), 0, 0)
                    for key, need in needs.items()
                ),
                ignore_conflicts=True,
            )
            rescorer.evaluate([one.pk for one in batch])
        rebuild_boards(grading)
