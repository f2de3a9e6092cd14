"""Probes, metrics, logs, limits and stopping, on real processes."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.api import expect
from tests.support.bundles import World
from tests.support.machine import eventually

TOKEN = "a-metrics-token"


def ask(site, path, **headers):
    return httpx2.get(site.address + path, headers=headers, timeout=60)


def metrics(site):
    text = ask(site, "/metrics", Authorization=f"Bearer {TOKEN}").text
    return {
        (one.name.removeprefix("perilune_"), *(one.labels[name] for name in sorted(one.labels))): (
            one.value
        )
        for family in text_string_to_metric_families(text)
        for one in family.samples
    }


def test_two_web_processes_count_and_limit_as_one(site):
    site.environment |= {"PERILUNE_METRICS_TOKEN": TOKEN}
    site.adduser("ann")
    site.start("web", "--processes", "2")
    csrf = ask(site, "/accounts/login/").cookies["csrftoken"]

    def guess(number):
        form = {"csrfmiddlewaretoken": csrf, "login": "ann", "password": f"guess {number}"}
        headers = {"Cookie": f"csrftoken={csrf}", "X-Forwarded-For": f"192.0.2.{number}"}
        page = httpx2.post(
            f"{site.address}/accounts/login/", data=form, headers=headers, timeout=60
        )
        return "password is wrong" in page.text, "Too many failed" in page.text

    with ThreadPoolExecutor(24) as crowd:
        assert Counter(crowd.map(guess, range(24))) == {(True, False): 5, (False, True): 19}
    for _ in range(6):
        assert metrics(site)["requests_total", "POST", "/accounts/login/", "200"] == 24
    assert ask(site, "/metrics").status_code == 401
    assert ask(site, "/metrics", Authorization="Bearer é".encode("latin-1")).status_code == 401


@pytest.mark.parametrize("site", ["postgres and redis"], indirect=True)
def test_metrics_follow_the_queue_and_each_process_stops_cleanly(site):
    site.environment |= {"PERILUNE_METRICS_TOKEN": TOKEN}
    organizer, world = site.adduser("olga", "--organizer"), World()
    web, worker, sweep = (site.start(name) for name in ("web", "worker", "sweep"))
    organizer.publish(world)
    [team] = site.teams(world, 1)
    eventually(lambda: (now := metrics(site))["workers_alive",] == now["sweeps_alive",] == 1)
    for process in (worker, sweep):
        process.terminate()
        assert process.wait(60) == 0
    path = f"rounds/{world.slug}/submissions/"
    expect(202, team.post(path, json={"answers": world.perfect()}))
    now = metrics(site)
    assert (now["workers_alive",], now["sweeps_alive",], now["queue_depth", "live"]) == (0, 0, 1)
    assert now["queue_oldest_wait_seconds", "live"] > now["outbox_overdue_seconds",] == 0
    assert not any(word in str(now) for word in ("olga", "team-0", world.slug))

    expect(202, sent_across_a_stop(site, web, team, path, world))
    assert web.wait(60) == 0
    assert "Traceback" not in site.log


def sent_across_a_stop(site, process, team, path, world):
    request = team.build_request("POST", path, json={"answers": world.answers()})

    def slowly():
        yield request.content[:20]
        assert site.answers()
        process.terminate()
        eventually(lambda: not site.answers())
        yield request.content[20:]

    return team.post(path, content=slowly(), headers=request.headers)


def test_serve_finishes_a_request_before_it_stops(local_site):
    serve, world = local_site.start("serve"), World()
    local_site.adduser("olga", "--organizer").publish(world)
    [team] = local_site.teams(world, 1)
    path = f"rounds/{world.slug}/submissions/"
    expect(202, sent_across_a_stop(local_site, serve, team, path, world))
    assert serve.wait(60) == 0
    assert "Traceback" not in local_site.log
    assert '"level"' not in local_site.log


def test_logs_tie_an_error_to_its_request_and_hold_no_secret(bare_site):
    site = bare_site
    ann = site.adduser("ann")
    site.start("web")
    for probe in ("/healthz", "/readyz"):
        assert ask(site, probe, Host="10.1.2.3:8000").status_code == 200
    assert ask(site, "/metrics", Authorization="Bearer").status_code == 404
    ann.get("rounds/?search=SECRET")
    for page in ("confirm-email/MQ:SECRET", "password/reset/key/1-SECRET"):
        httpx2.post(f"{site.address}/accounts/{page}/?next=SECRET")
    refused = ask(site, "/winners/%0Aforged", Host="elsewhere.test")

    lines = [json.loads(line) for line in site.log.splitlines()]
    error, access = (one for one in lines if one["request_id"] == refused.headers["X-Request-ID"])
    assert (error["level"], "elsewhere.test" in error["message"]) == ("ERROR", True)
    assert (access["status"], access["path"]) == (400, r"/winners/\nforged")
    assert (lines[1]["route"], lines[1]["client"]) == ("/api/v1/rounds/", "127.0.0.1")
    assert site.log.count("Forbidden (CSRF") == 2
    assert "SECRET" not in site.log
    assert ann.headers["Authorization"].split()[-1] not in site.log


def test_without_its_database_a_process_is_alive_and_not_ready(bare_site, postgres):
    site = bare_site
    site.environment["DATABASE_URL"] = postgres.new_database()
    assert site.run("migrate").returncode == 0
    site.start("web")
    postgres.crash()
    try:
        assert [ask(site, path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    finally:
        postgres.start()
    eventually(site.answers)
