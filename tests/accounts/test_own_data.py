"""Tokens for agents, and exporting and deleting an account."""

from django.db import connection

from tests.support.api import expect
from tests.support.bundles import World
from tests.support.in_process import Person, deliver_all, entrant, judge_all, teammate

AT = "rounds/round-1"


def test_a_token_limited_to_a_round_enters_it_and_does_nothing_else(organizer, world):
    other = organizer.publish(World("other"))
    ann = entrant(other, "ann")
    elsewhere = ann.submit(other, other.answers())
    made = expect(201, ann.post("tokens/", json={"name": "agent", "round": world.slug}))
    ann.headers["Authorization"] = f"Bearer {made['token']}"

    expect(201, ann.join(world, "agent"))
    sent = ann.submit(world, world.answers())
    expect(200, ann.put(f"{AT}/finals/", json={"submissions": [ann.entry(sent)["id"]]}))
    assert [round["slug"] for round in ann.read("rounds/")["results"]] == [world.slug]
    for method, path in [
        *(("POST", "rounds/other/submissions/"), ("GET", f"submissions/{elsewhere}/")),
        *(("POST", "tokens/"), ("GET", "tokens/"), ("POST", "webhooks/"), ("GET", "me/export/")),
        *(("DELETE", "me/?confirm=ann"), ("PATCH", f"{AT}/team/"), ("POST", f"{AT}/invitations/")),
        *(("POST", f"{AT}/merges/1/accept/"), ("POST", "rounds/"), ("POST", f"{AT}/close/")),
    ]:
        assert expect(403, ann.request(method, path))["code"] == "token_limited"


def test_a_limited_token_never_carries_an_organizers_view(organizer, world):
    expect(400, organizer.post("tokens/", json={"name": "agent", "round": world.slug}))
    otto = Person("otto", organizer=True)
    made = expect(201, otto.post("tokens/", json={"name": "agent", "round": world.slug}))
    expect(200, organizer.post(f"{AT}/roles/", json={"username": "otto", "role": "owner"}))
    agent = {"Authorization": f"Bearer {made['token']}"}
    expect(403, otto.get(f"{AT}/leaderboard/?board=private", headers=agent))


def test_the_export_has_ones_entries_and_no_secret(world):
    ann = entrant(world, "ann")
    ann.submit(world, world.perfect(), message="mine")
    judge_all()
    exported = ann.get("me/export/")
    [entry] = exported.json()["teams"][0]["submissions"]
    assert (entry["answers"], entry["public"]["points"], entry["private"]) == (
        world.perfect(),
        12,
        None,
    )
    assert ann.user.email in exported.text
    assert not any(
        secret in exported.text for secret in (ann.user.password, ann.user.tokens.get().digest)
    )
    assert ann.page("/accounts/data/export/").count("mine") == 1


def everything_stored():
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            yield from map(str, cursor.fetchall())


def test_deleting_an_account_takes_its_data_and_keeps_ranks_and_awards(organizer):
    world = organizer.publish(World(settings={"playground_limit": 5}))
    leaver, rival = entrant(world, "zebedee"), entrant(world, "rival")
    leaver.submit(world, world.perfect(), message="from zebedee", key="zebedee-1")
    rival.submit(world, world.answers())
    leaver.post(f"{AT}/questions/", json={"text": "zebedee asks"})
    leaver.post(f"{AT}/playground/", json={"description": "x", "text": "zebedee tries"})
    leaver.post(f"{AT}/invitations/", json={"username": Person("guest").user.username})
    leaver.post(f"{AT}/merges/", json={"team": "rival"})
    organizer.finish(world)
    deliver_all()

    expect(400, leaver.delete("me/"))
    assert leaver.delete("me/?confirm=zebedee").status_code == 204
    expect(401, leaver.get("me/"))
    assert [row for row in everything_stored() if "zebedee" in row] == []
    [neutral, _] = rival.ranking(world, "private")
    assert neutral.startswith("Team ")
    assert rival.read(f"{AT}/awards/")["results"][0]["team"] == neutral
    assert neutral in rival.page(f"/{AT}/leaderboard/")


def test_teammates_keep_their_team_and_its_entries(world):
    ann = Person("ann")
    expect(201, ann.join(world, "Channel Surfers"))
    sent, bob = ann.submit(world, world.answers()), teammate(ann, "bob")
    assert ann.delete("me/?confirm=ann").status_code == 204
    assert (bob.entry(sent)["author"], bob.ranking(world)) == (None, ["Channel Surfers"])
    assert "a deleted account" in bob.page(f"/{AT}/submissions/")


def test_a_sole_organizer_must_hand_over_first(organizer, world):
    assert expect(409, organizer.delete("me/?confirm=olga"))["code"] == "sole_organizer"
    rival, otto = Person("rival", organizer=True), Person("otto", organizer=True)
    expect(201, rival.join(world, "rival"))
    expect(409, organizer.post(f"{AT}/roles/", json={"username": "rival", "role": "owner"}))
    expect(200, organizer.post(f"{AT}/roles/", json={"username": "otto", "role": "owner"}))
    assert organizer.delete("me/?confirm=olga").status_code == 204
    assert "a deleted account" in otto.page(f"/{AT}/manage/record/")
