import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from perilune import Client, PeriluneError
from perilune.client import NotScoredYet, Refused, Unavailable
from tests.client.servers import Reply, Server, cut_after, instead, lost
from tests.support.machine import eventually, free_port
from tests.support.provider import error


def refusal(status, code, **headers):
    body = json.dumps({"code": code, "message": "No.", "problems": []}).encode()
    return instead(status, body, headers)


def test_the_client_and_its_commands_import_no_server_code(ann, round):
    program = """
import sys
from perilune import Client
from perilune.cli import app
app(["submit", sys.argv[1], "-f", "entry.csv", "--wait", "--format", "csv"], standalone_mode=False)
Client().download(sys.argv[1], "weights")
print({"django", "celery", "numpy", "rich"} & set(sys.modules))
"""
    ann.file(round.answers())
    printed = subprocess.check_output(
        [sys.executable, "-c", program, round.slug], cwd=ann.folder, env=ann.settings, text=True
    )
    assert "scored" in printed
    assert printed.splitlines()[-1] == "set()"


def test_an_entry_goes_from_answers_to_the_board_and_the_finals(ann, round):
    client, answers = ann.client, round.perfect("a")
    assert round.slug in [found["slug"] for found in client.rounds()]
    assert client.validate(round.slug, answers) == {"rows": 5, "copies": 5, "described": 1}
    sent = client.submit(round.slug, answers, message="first", made_by="ai", ai_name="Ada")
    scored = client.wait(sent["id"])
    assert scored["public"] == round.expected(answers, "public")
    assert scored == client.submission(sent["id"])
    assert {change["copy"] for change in client.changes(sent["id"])["changes"]} == {"a"}
    assert client.limits(round.slug)["attempts_left"] == 2
    assert client.pick(round.slug, [1])["submissions"] == [sent["id"]]
    assert client.finals(round.slug)["finals"] == [sent["id"]]
    eventually(lambda: client.leaderboard(round.slug)["own"])
    eventually(lambda: list(client.standings(round.slug, search=ann.name, made_by="ai")))
    assert not list(client.standings(round.slug, search=ann.name, made_by="person"))
    assert max(lead["points"] for lead in client.history(round.slug)) >= scored["public"]["points"]
    assert list(client.awards(round.slug)) == list(client.announcements(round.slug)) == []
    assert client.ask(round.slug, "Why?") in client.questions(round.slug)


def test_teams_are_formed_renamed_merged_and_left(ann, newcomer, round):
    slug, bob, cat = round.slug, newcomer(), newcomer()
    ann.client.rename_team(slug, "Renamed")
    bob.client.drop_invitation(slug, ann.client.invite(slug, bob.name)["id"])
    invitation = ann.client.invite(slug, bob.name)
    assert list(bob.client.invitations(slug)) == [invitation]
    assert len(bob.client.join(slug, "Renamed", accept_terms=True)["members"]) == 2
    bob.client.leave_team(slug)
    cat.client.join(slug, "Cats", accept_terms=True)
    cat.client.drop_merge(slug, ann.client.propose_merge(slug, "Cats")["id"])
    merged = cat.client.accept_merge(slug, ann.client.propose_merge(slug, "Cats")["id"])
    assert merged == ann.client.team(slug)
    assert (merged["team"], set(merged["members"])) == ("Renamed", {ann.name, cat.name})


def test_the_playground_gives_the_verdict(served, newcomer):
    slug, client = served.publish(settings={"playground_limit": 2}).slug, newcomer().client
    client.join(slug, "Players", accept_terms=True)
    assert client.try_out(slug, "soup", "hot soup")["state"] == "yes"
    assert client.try_out(slug, "soup", "cold tea")["state"] == "no"


def test_a_refusal_carries_its_status_code_and_every_problem(ann, round):
    with pytest.raises(Refused) as caught:
        ann.client.submit(round.slug, round.answers(a="x" * 300, b="y" * 300))
    refused = pickle.loads(pickle.dumps(caught.value))
    assert (refused.status, refused.code) == (400, "bad_input")
    assert [problem["row"] for problem in refused.problems] == [1, 2]
    assert all(problem["message"] in str(refused) for problem in refused.problems)


@pytest.mark.parametrize("fault", [lost, cut_after(10), instead(502, b"<h1>Bad gateway</h1>")])
def test_a_lost_reply_costs_one_attempt(ann, round, proxy, fault):
    proxy.faults = [fault]
    with Client(proxy.address, ann.token) as client:
        sent = client.submit(round.slug, ann.folder / ann.file(round.answers()))
    assert len(proxy.seen) == 2
    assert [entry["id"] for entry in ann.client.submissions(round.slug)] == [sent["id"]]
    assert ann.client.limits(round.slug)["attempts_left"] == 2


def test_a_submission_that_is_given_up_on_can_be_sent_again_under_its_key(ann, round, proxy):
    proxy.faults = [lost]
    with Client(proxy.address, ann.token, patience=0) as client, pytest.raises(Unavailable) as gone:
        client.submit(round.slug, round.answers())
    key = gone.value.idempotency_key
    assert ann.client.submit(round.slug, round.answers(), idempotency_key=key)["number"] == 1
    with pytest.raises(Refused) as other:
        ann.client.submit(round.slug, round.perfect(), idempotency_key=key)
    assert other.value.status == 409


def test_a_change_with_no_key_is_never_sent_twice(ann, round, proxy):
    proxy.faults = [lost]
    with Client(proxy.address, ann.token) as client, pytest.raises(Unavailable):
        client.ask(round.slug, "Once?")
    assert len(proxy.seen) == 1


@pytest.mark.parametrize("fault", [refusal(503, "unavailable"), refusal(429, "too_many_refusals")])
def test_a_read_outlasts_a_passing_refusal(ann, proxy, fault):
    proxy.faults = [fault]
    with Client(proxy.address, ann.token) as client:
        assert client.me()["username"] == ann.name


@pytest.mark.parametrize(("code", "seconds"), [("daily_limit", 1), ("too_many_refusals", 3600)])
def test_the_daily_limit_and_long_pauses_are_not_waited_for(ann, round, proxy, code, seconds):
    proxy.faults = [refusal(429, code, **{"Retry-After": str(seconds)})]
    with Client(proxy.address, ann.token) as client, pytest.raises(Refused) as refused:
        client.submit(round.slug, round.answers())
    assert (refused.value.code, refused.value.retry_after, len(proxy.seen)) == (code, seconds, 1)


def test_waiting_can_time_out_and_outlasts_a_restart(served, ann, round):
    served.provider.fault = lambda call: error(500) if call.description == "held" else None
    sent = ann.client.submit(round.slug, round.answers(a="held"))
    try:
        with pytest.raises(NotScoredYet):
            ann.client.wait(sent["id"], timeout=0)
        served.kill(served.web)
    finally:
        served.provider.fault = None
    with ThreadPoolExecutor() as pool, Client(served.address, ann.token, patience=0) as client:
        waiting = pool.submit(client.wait, sent["id"], timeout=90)
        served.web = served.start("web")
        assert waiting.result()["public"] == round.expected(round.answers(a="held"), "public")


def test_pages_are_followed_but_never_to_another_host(served, newcomer, proxy):
    world, ann = served.publish(settings={"daily_limit": 51}), newcomer()
    ann.client.join(world.slug, ann.name, accept_terms=True)
    sent = {ann.client.submit(world.slug, world.answers())["id"] for _ in range(51)}
    with closing(Server()) as elsewhere, Client(proxy.address, ann.token) as client:
        ours, theirs = served.address.encode(), elsewhere.address.encode()
        proxy.faults = [lambda reply: Reply(200, reply.body.replace(ours, theirs))]
        assert {entry["id"] for entry in client.submissions(world.slug)} == sent
        assert (len(proxy.seen), elsewhere.seen) == (2, [])


def test_a_redirect_is_reported_and_not_followed(ann, proxy):
    with closing(Server()) as elsewhere, Client(proxy.address, ann.token) as client:
        proxy.faults = [instead(307, headers={"Location": elsewhere.address})]
        with pytest.raises(Unavailable, match=elsewhere.address):
            client.me()
        assert elsewhere.seen == []


def test_a_site_that_is_absent_or_is_not_perilune_is_named():
    address = f"http://127.0.0.1:{free_port()}"
    with Client(address, patience=0) as client, pytest.raises(Unavailable, match=address):
        client.me()
    with closing(Server()) as other, Client(other.address) as client:
        other.faults = [instead(200, b"<html>Welcome</html>")]
        with pytest.raises(Unavailable, match="not as Perilune"):
            client.me()


@pytest.mark.parametrize("slug", [".", "..", "a/b", "a?b", "", "\udcff"])
def test_a_mistyped_round_reaches_no_other_route(served, slug):
    with Client(served.address) as client, pytest.raises(PeriluneError) as refused:
        client.round(slug)
    assert refused.value.status == 404
