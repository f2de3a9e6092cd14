"""The short cuts that big rounds need give what the long way does."""

import random
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import User
from accounts.prepared import prepared
from competition.entries import Entry, Note
from competition.models import Round, Submission, Team
from judging.selectors.gradings import live_grading
from leaderboard.selectors.boards import Board
from leaderboard.services.standings import rebuild_boards
from perilune.flows.submitting import submit
from perilune.flows.sweep import sweep
from tests.support.api import expect
from tests.support.bundles import World
from tests.support.in_process import Person, entrant, judge_all, pass_grace
from tests.support.routes import PLACEHOLDER, routes

AT = "rounds/round-1"


def test_a_prepared_query_takes_new_values_as_values(organizer):
    named = prepared(lambda names, after: User.objects.filter(username__in=names, pk__gt=after))
    ann = Person("ann").user
    assert named(["ann", "olga"], organizer.user.pk) == [ann]
    assert named(["olga", "' OR ''='"], 0) == [organizer.user]
    assert named(["%s"], 0) == []
    [again] = named(["ann"], 0)
    assert (again.date_joined, again.muted_events, again.is_admin) == (ann.date_joined, [], False)


def test_an_answer_has_an_etag_and_is_not_for_shared_caches(world):
    ann = entrant(world, "ann")
    for path in (f"{AT}/", f"{AT}/leaderboard/", f"{AT}/submissions/"):
        first = ann.get(path)
        again = {"If-None-Match": first.headers["ETag"]}
        assert first.headers["Cache-Control"] == "private, no-cache"
        assert ann.get(path, headers=again).status_code == 304
    ann.submit(world, world.answers())
    assert ann.get(path, headers=again).status_code == 200


@pytest.mark.parametrize("seed", range(3))
def test_a_ruling_leaves_the_boards_as_a_full_rebuild_does(organizer, seed):
    draw, world = random.Random(seed), organizer.publish(World(settings={"daily_limit": 9}))
    teams, entries = [entrant(world, name) for name in "pqrs"], []
    for team in draw.sample(teams * 5, 20):
        words = (" ".join(draw.sample(["a-0", "a-1", "b-0", "b-1", "a-5"], 2)) for _ in range(2))
        answers = world.answers(**dict(zip("ab", words, strict=True)))
        entries.append(team.submit(world, answers, made_by=draw.choice(["", "person"])))
    judge_all()
    Round.objects.update(freeze=Submission.objects.get(pk=entries[12]).arrived)
    round = Round.objects.get()

    def boards():
        every = [
            Board(round, "public", made_by, thawed=thawed)
            for made_by in ("", "person")
            for thawed in (False, True)
        ]
        return [(list(board), board.history()) for board in every]

    rebuild_boards(live_grading(round))
    for _ in range(16):
        verb = draw.choice(["disqualify", "disqualify", "reinstate"])
        if draw.random() < 0.4:
            organizer.rule(world, draw.choice("pqrs"), verb)
        else:
            ruling = f"submissions/{draw.choice(entries[:8])}/{verb}/"
            expect(200, organizer.post(ruling, json={"reason": "Checked"}))
        after_the_ruling = boards()
        with transaction.atomic():
            rebuild_boards(live_grading(round))
            assert boards() == after_the_ruling
            transaction.set_rollback(True)


def test_finals_wait_while_entries_that_came_in_time_are_still_being_stored(organizer, world):
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    expect(200, organizer.post(f"{AT}/close/"))
    pass_grace(world)
    round, entry = Round.objects.get(), Entry(world.answers(), Note())
    for person in (ann, bob):
        submit(round=round, author=person.user, entry=entry, arrived=round.closes - timedelta(0, 1))
        sweep()
    assert Round.objects.get().finals_fixed is None
    Submission.objects.update(stored=F("stored") - timedelta(seconds=6))
    sweep()
    assert [len(one.read(f"{AT}/finals/")["finals"]) for one in (ann, bob)] == [1, 1]
    assert Round.objects.get().finals_fixed


def test_remembered_counts_of_entries_go_on_from_where_they_were(organizer, world, time_machine):
    ann = entrant(world, "ann")
    expect(202, organizer.post(f"{AT}/baselines/", json={"name": "B", "answers": world.answers()}))
    for number, hours in enumerate((0, 0.2, 2, 30, 0.1), 1):
        time_machine.move_to(timezone.now() + timedelta(hours=hours))
        ann.submit(world, world.answers())
        assert organizer.read(f"{AT}/activity/")["entries"] == number
        assert organizer.read(f"{AT}/entries/")["count"] == number


def test_no_page_or_call_makes_more_queries_for_more_teams(organizer):
    world = organizer.publish(World(settings={"daily_limit": 99}))
    ann = entrant(world, "ann")
    sent = [ann.submit(world, world.answers(a="cue", c="cue")) for _ in range(2)]

    def add_teams(names):
        for name in names:
            entrant(world, name).submit(world, world.answers(a="cue", c="cue"))
            ann.submit(world, world.answers(a="cue", c="cue"))
        judge_all()

    def queries():
        values = {"slug": world.slug, "submission_id": sent[-1], "benchmark": "sleepers"}
        values |= {
            "version": 1,
            "team_id": Team.objects.get(name="ann").pk,
            "export": "entries.csv",
        }
        counts = {}
        for route in routes():
            if values.keys() >= set(PLACEHOLDER.findall(route)):
                path = PLACEHOLDER.sub(lambda blank: str(values[blank[1]]), route)
                for person in (ann, organizer):
                    token = {"Authorization": person.headers["Authorization"]}
                    for _ in range(2):  # The first look goes on the record.
                        with CaptureQueriesContext(connection) as seen:
                            person.browser.get(path, headers=token).getvalue()
                    counts[route, person.user.username] = len(seen)
        return counts

    add_teams("pq")
    few = queries()
    add_teams(f"t{number}" for number in range(12))
    assert len(few) > 150
    assert queries() == few
