from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from competition.models import Membership, Round, Team
from judging.models import JudgeVersion
from judging.services import claims, leases
from perilune.flows.scoring import publish_score
from tests.support.api import expect
from tests.support.bundles import World
from tests.support.in_process import Person, entrant, judge_all, mailed, teammate

AT = "rounds/round-1"


def propose(person, other):
    return person.post(f"{AT}/merges/", json={"team": other})


def accept(person, proposal):
    return person.post(f"{AT}/merges/{expect(201, proposal)['id']}/accept/")


def test_only_an_invited_person_joins_an_existing_team_and_accepts_the_terms(world):
    ann, bob = entrant(world, "ann"), Person("bob")
    expect(409, bob.join(world, "ann"))
    invitation = expect(201, ann.post(f"{AT}/invitations/", json={"username": "BOB"}))
    assert bob.read(f"{AT}/invitations/")["results"] == [invitation]
    assert "invites you" in mailed(bob)[0].body
    expect(400, bob.post(f"{AT}/join/", json={"team": "ann", "accept_terms": False}))
    joined = expect(201, bob.join(world, "ann"))
    assert (joined["members"], joined["invitations"]) == (["ann", "bob"], [])
    assert Membership.objects.get(user=bob.user).acceptances.get().terms.version == 1


def test_an_invitation_is_dropped_by_either_side_and_nobody_else(world):
    ann, bob = entrant(world, "ann"), Person("bob")
    rival = entrant(world, "rival")
    for side in (ann, bob):
        invitation = expect(201, ann.post(f"{AT}/invitations/", json={"username": "bob"}))
        path = f"{AT}/invitations/{invitation['id']}/"
        expect(404, rival.delete(path))
        assert side.delete(path).status_code == 204
        expect(409, bob.join(world, "ann"))
    assert len(mailed(bob)) == 1


def test_invitations_and_merges_keep_to_the_size_limit(organizer):
    world = organizer.publish(World(settings={"max_team_size": 2}))
    ann, bob, cy = entrant(world, "ann"), Person("bob"), Person("cy")
    expect(201, ann.post(f"{AT}/invitations/", json={"username": "bob"}))
    assert (
        expect(409, ann.post(f"{AT}/invitations/", json={"username": "cy"}))["code"] == "team_full"
    )
    expect(201, cy.join(world, "cy"))
    expect(200, accept(cy, propose(ann, "cy")))
    assert expect(409, bob.join(world, "ann"))["code"] == "team_full"
    assert expect(409, propose(entrant(world, "dee"), "ann"))["code"] == "team_full"


def test_an_organizer_cannot_get_in_by_invitation(organizer, world):
    entrant(world, "ann").post(f"{AT}/invitations/", json={"username": "olga"})
    expect(403, organizer.join(world, "ann"))


def test_one_can_leave_until_the_team_has_submitted(world):
    ann = entrant(world, "ann")
    bob = teammate(ann, "bob")
    assert bob.delete(f"{AT}/team/").status_code == 204
    expect(403, bob.offer(world, world.answers()))
    expect(201, bob.join(world, "alone"))
    assert bob.delete(f"{AT}/team/").status_code == 204
    assert [team.name for team in Team.objects.all()] == ["ann"]
    ann.submit(world, world.answers())
    assert expect(409, ann.delete(f"{AT}/team/"))["code"] == "has_entries"


def test_a_new_name_shows_on_the_board_until_the_close(organizer, world):
    ann = entrant(world, "ann")
    entrant(world, "bob")
    ann.submit(world, world.answers())
    expect(409, ann.patch(f"{AT}/team/", json={"team": "BOB"}))
    expect(200, ann.patch(f"{AT}/team/", json={"team": "Moths"}))
    assert ann.ranking(world) == ["Moths"]
    expect(200, organizer.post(f"{AT}/close/"))
    expect(409, ann.patch(f"{AT}/team/", json={"team": "Late"}))


def test_a_merge_joins_entries_ranks_and_the_days_attempts(world):
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    anns = [ann.submit(world, world.answers(), key=key) for key in "kl"]
    bobs = [bob.submit(world, world.perfect(), key="k", made_by="ai", ai_name="Owl")]
    judge_all()
    for person, picks in ((ann, anns), (bob, bobs)):
        expect(200, person.put(f"{AT}/finals/", json={"submissions": picks}))
    proposal = propose(ann, "bob")
    expect(404, accept(ann, proposal))
    expect(404, accept(entrant(world, "rival"), proposal))
    merged = expect(200, accept(bob, proposal))
    assert (merged["team"], merged["members"], merged["entries"]) == ("ann", ["ann", "bob"], 3)
    assert [(row["team"], row["points"]) for row in ann.board(world)["results"]] == [("ann", 12)]
    assert ann.read(f"{AT}/leaderboard/?made_by=ai")["results"][0]["team"] == "ann"
    assert [one["number"] for one in bob.read(f"{AT}/submissions/")["results"]] == [3, 2, 1]
    assert bob.read(f"{AT}/limits/")["attempts_left"] == 2
    assert bob.read(f"{AT}/finals/")["submissions"] == []


def test_an_entry_being_scored_during_a_merge_lands_on_the_merged_team(world):
    ann, bob, cy = (entrant(world, name) for name in ("ann", "bob", "cy"))
    cy.submit(world, world.perfect())
    judge_all()
    bob.submit(world, world.perfect())
    judge_id = JudgeVersion.objects.get().pk
    lease_id = leases.take(judge_id)
    job = claims.claim_job(lease_id, judge_id, bulk=False)
    expect(200, accept(bob, propose(ann, "bob")))
    claims.advance(lease_id, job, publish_score)
    assert ann.ranking(world) == ["cy", "ann"]


@pytest.mark.parametrize(("days_later", "status"), [(0, 409), (1, 200)])
def test_merged_teams_have_no_more_entries_than_one_could_have_made(organizer, days_later, status):
    now = timezone.now().replace(hour=12)
    with time_machine.travel(now):
        world = organizer.publish(World(settings={"daily_limit": 1}))
        ann, bob = entrant(world, "ann"), entrant(world, "bob")
        proposal = propose(ann, "bob")
        for person in (ann, bob):
            person.submit(world, world.answers())
    with time_machine.travel(now + timedelta(days=days_later, hours=1)):
        expect(status, accept(bob, proposal))


def test_teams_are_fixed_at_the_merge_deadline(organizer):
    world = organizer.publish(World(settings={"merge_deadline": "2099-01-01T00:00:00Z"}))
    ann, bob, cy = entrant(world, "ann"), entrant(world, "bob"), Person("cy")
    proposal = propose(ann, "bob")
    expect(201, ann.post(f"{AT}/invitations/", json={"username": "cy"}))
    with time_machine.travel(Round.objects.get().merge_deadline, tick=False):
        for refused in (accept(bob, proposal), cy.join(world, "ann")):
            assert expect(409, refused)["code"] == "teams_fixed"
        expect(201, cy.join(world, "cy"))
