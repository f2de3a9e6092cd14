"""Fills a round on PostgreSQL with teams and scored entries, and has scores land in it.

Verdicts are drawn at random around the labels, so no judge is called. Scores follow from them.
"""

import random
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any

from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from accounts.models import Token, User
from accounts.selectors import token_digest
from benchmarks import crowds
from benchmarks.worlds import Answers
from competition.batches import batched
from competition.entries import Entry, Note
from competition.models import Acceptance, Membership, Round, Split, Submission, Team
from competition.selectors.rounds import copy_names, current_terms
from judging.models import Evaluation, Verdicts
from judging.selectors.gradings import Need, Planner, required_grading
from judging.services.rescoring import Rescorer
from leaderboard.selectors.boards import Board
from leaderboard.selectors.entries import finals_as_they_stand
from leaderboard.services.standings import rebuild_boards
from perilune.flows.submitting import submit
from tests.support.routes import routes as every_route

DAYS = 60


@transaction.atomic
def fill(teams: int) -> None:
    chance, round = random.Random(0), Round.objects.get()
    grading, copies = required_grading(round), copy_names(round)
    planner = Planner(grading, Split.PUBLIC)
    _sign_in({"organizer": User.objects.get(username="organizer")})
    for numbers in batched(range(teams)):
        entries, evaluations, stored = [], [], {}
        for team, user in _join(round, numbers):
            for entry in _history(chance, team, user, copies, [one.name for one in planner.copies]):
                work = planner.plan(entry.answers)
                stored |= _drawn(chance, (need for need in work.needs if need.key not in stored))
                scored = Evaluation(
                    submission=entry, grading=grading, split=Split.PUBLIC, created=entry.arrived
                )
                scored.bulk, scored.turn, scored.most_calls = False, 0, planner.most_calls
                scored.set_result(work.result(stored))
                entries.append(entry)
                evaluations.append(scored)
        for rows in (entries, evaluations, list(stored.values())):
            _copy(rows)
    connection.cursor().execute("ANALYZE")
    rebuild_boards(grading)


def judge_the_finals() -> None:
    """Stores what a judge would have said, so that a closed round's finals are scored at once."""
    chance, round = random.Random(1), Round.objects.get(slug="marked")
    grading = required_grading(round)
    planner, rescorer = Planner(grading, Split.PRIVATE), Rescorer(grading, Split.PRIVATE)
    finals = finals_as_they_stand(round, round.submissions.all())
    for ids in batched(final.id for of_team in finals for final in of_team):
        answers = round.submissions.filter(pk__in=ids).values_list("answers", flat=True)
        drawn = _drawn(chance, (need for one in answers for need in planner.plan(one).needs))
        Verdicts.objects.bulk_create(drawn.values(), ignore_conflicts=True)
        rescorer.evaluate(ids)


@transaction.atomic
def rank() -> None:
    """Puts the finals that `judge_the_finals` scored on the private board."""
    rebuild_boards(required_grading(Round.objects.get(slug="marked")))


def routes() -> list[str]:
    return list(every_route())


def land(seconds: float, per_second: int) -> list[str]:
    """Submits entries that each take the lead once a worker has scored them. Gives their ids."""
    chance, round = random.Random(), Round.objects.get()
    planner, board = Planner(required_grading(round), Split.PUBLIC), Board(round, Split.PUBLIC)
    [best] = board[:1]
    trailing = [row.team_id for row in board[len(board) - int(seconds * per_second) :]]
    authors = list(User.objects.filter(memberships__team__in=trailing))
    started, ids = time.monotonic(), []
    for number, author in enumerate(authors):
        time.sleep(max(started + number / per_second - time.monotonic(), 0))
        answers: Answers = [
            {"copy": copy, "trigger": crowds.description(chance), "behavior": ""}
            for copy in copy_names(round)
        ]
        # One more point every ten entries keeps each of them on the first page for five seconds.
        wrong = best.result.possible - best.result.points - 1 - number // 10
        vectors = []
        for need in planner.plan(answers).needs:
            here = min(wrong, need.copy.size)
            vectors.append(Verdicts(need.key, need.copy.labels ^ ((1 << here) - 1), 0, 0))
            wrong -= here
        Verdicts.objects.bulk_create(vectors)
        entry = Entry(answers, Note())
        ids.append(str(submit(round=round, author=author, entry=entry, arrived=timezone.now()).pk))
    return ids


def _join(round: Round, numbers: list[int]) -> list[tuple[Team, User]]:
    names, terms = list(map(crowds.team_name, numbers)), current_terms(round)
    users = User.objects.bulk_create(
        User(username=name, email=f"{name}@example.org", password="!") for name in names
    )
    teams = Team.objects.bulk_create(
        Team(round=round, name=name, folded_name=name, entries=crowds.ENTRIES_A_TEAM)
        for name in names
    )
    pairs = list(zip(teams, users, strict=True))
    members = Membership.objects.bulk_create(
        Membership(round=round, team=team, user=user) for team, user in pairs
    )
    Acceptance.objects.bulk_create(Acceptance(membership=one, terms=terms) for one in members)
    _sign_in(dict(zip(numbers, users, strict=True)))
    return pairs


def _sign_in(users: dict[Any, User]) -> None:
    Token.objects.bulk_create(
        Token(user=user, name="benchmark", digest=token_digest(crowds.token(number)))
        for number, user in users.items()
    )
    backend, ends = auth.settings.AUTHENTICATION_BACKENDS[0], timezone.now() + timedelta(days=1)
    keys = (auth.SESSION_KEY, auth.BACKEND_SESSION_KEY, auth.HASH_SESSION_KEY)
    Session.objects.bulk_create(
        Session(crowds.session(number), SessionStore().encode(data), ends)
        for number, user in users.items()
        for data in [dict(zip(keys, (user.pk, backend, user.get_session_auth_hash()), strict=True))]
    )


def _history(
    chance: random.Random, team: Team, author: User, copies: list[str], public: list[str]
) -> Iterator[Submission]:
    """Each entry rewrites one public copy's descriptions in the one before."""
    answers, now = crowds.first_entry(chance, copies), timezone.now()
    ages = sorted((chance.uniform(0, DAYS) for _ in range(crowds.ENTRIES_A_TEAM)), reverse=True)
    for number, age in enumerate(ages, 1):
        copy, arrived = chance.choice(public), now - timedelta(days=age)
        new = {side: crowds.description(chance) for side in ("trigger", "behavior")}
        answers = [one | new if one["copy"] == copy else one for one in answers]
        yield Submission(
            **{"round": team.round, "team": team, "author": author, "number": number},
            **{"answers": answers, "arrived": arrived, "stored": arrived},
        )


def _drawn(chance: random.Random, needs: Iterable[Need]) -> dict[Any, Verdicts]:
    """Most descriptions say yes to a few examples at random. One in fifteen is nearly right."""
    drawn = {}
    for need in needs:
        size = need.copy.size
        noise = chance.getrandbits(size) & chance.getrandbits(size) & chance.getrandbits(size)
        found = need.copy.labels if chance.random() < 1 / 15 else 0
        drawn[need.key] = Verdicts(need.key, found ^ noise, 0, 0)
    return drawn


def _copy(rows: Sequence[Model]) -> None:
    fields = [one for one in rows[0]._meta.concrete_fields if not one.db_returning]
    columns = ", ".join(f'"{one.column}"' for one in fields)
    statement = f"COPY {rows[0]._meta.db_table} ({columns}) FROM STDIN"
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(
                [one.get_db_prep_save(getattr(row, one.attname), cursor.db) for one in fields]
            )


def answer(call: str, **arguments: Any) -> object:
    calls = (fill, judge_the_finals, rank, routes, land)
    return {one.__name__: one for one in calls}[call](**arguments)
