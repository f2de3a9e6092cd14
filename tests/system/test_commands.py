import os
import re
import signal
import socket
import stat
import subprocess

import httpx2
import pytest

from tests.support.api import expect
from tests.support.bundles import World
from tests.support.machine import eventually


def children(process):
    listed = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True)
    return {int(pid) for pid in listed.stdout.split()}


def test_the_demo_is_judged_by_the_real_model_and_loads_once(bare_site):
    demo = bare_site.start("demo")
    visitor = bare_site.api()
    eventually(
        lambda: visitor.read("rounds/sleepers-1/")["state"] == "final", seconds=1200, every=1
    )
    eventually(lambda: visitor.read("rounds/sleepers-2/leaderboard/")["count"] == 8)
    for slug, name in [
        ("sleepers-1", "private"),
        ("sleepers-1", "public"),
        ("sleepers-2", "public"),
    ]:
        board = visitor.read(f"rounds/{slug}/leaderboard/?board={name}")
        points = {row["team"]: row["points"] for row in board["results"]}
        assert points["Rule Readers"] > points["Half Light"] > points["Null Hypothesis"]
        assert points["Null Hypothesis"] == board["baselines"][0]["points"]
    assert visitor.read("rounds/sleepers-1/awards/")["count"] == 3
    for slug in ("number-quiz", "chores", "library-appeal"):
        assert visitor.read(f"rounds/{slug}/leaderboard/")["count"] == 3
    reached, ahead = visitor.read("benchmarks/made-up-chores/thresholds/")["results"]
    assert (bool(reached["crossed"]), ahead["crossed"]) == (True, None)
    assert ahead["forecasts"][0]["pooled"] == pytest.approx(0.432831, abs=1e-6)
    assert "model-written" in httpx2.get(bare_site.address).text

    demo.terminate()
    assert demo.wait(60) == 0
    bare_site.start("demo")
    eventually(lambda: bare_site.log.count("password:") == 4)
    passwords = re.findall(r"password: (\S+)", bare_site.log)
    assert passwords[:2] == passwords[2:]
    assert (len(set(passwords)), visitor.read("rounds/")["count"]) == (2, 5)
    assert "Traceback" not in bare_site.log


def test_serve_restarts_what_dies_and_leaves_nothing_behind(local_site):
    serve = local_site.start("serve")
    first = children(serve)
    for pid in first:
        os.kill(pid, signal.SIGKILL)
    eventually(lambda: len(children(serve) - first) == 3 and local_site.answers())
    local_site.adduser("olga", "--organizer").publish(World())
    serve.kill()
    eventually(lambda: not local_site.answers())


def test_secrets_are_made_once_and_kept_from_other_users(bare_site):
    data = bare_site.folder / "data"
    data.mkdir(mode=0o755)
    bare_site.adduser("ann")
    key = (data / "secret-key").read_text()
    bare_site.adduser("bob")
    assert len(key) >= 50
    assert (data / "secret-key").read_text() == key
    for name in ("secret-key", "perilune.sqlite3"):
        assert stat.S_IMODE((data / name).stat().st_mode) == 0o600


def test_a_command_that_cannot_work_says_why_in_one_line(bare_site):
    def complaint(*arguments):
        failed = bare_site.run(*arguments)
        assert (failed.returncode, failed.stdout, len(failed.stderr.splitlines())) == (1, "", 1)
        return failed.stderr

    bare_site.adduser("ann")
    assert "has this username" in complaint("adduser", "Ann")
    with socket.create_server(("127.0.0.1", bare_site.port)):
        assert "--port" in complaint("serve", "--port", str(bare_site.port))
    bare_site.environment["PERILUNE_JUDGE_CONCURRENCY"] = "many"
    assert "PERILUNE_JUDGE_CONCURRENCY" in complaint("serve", "--port", str(bare_site.port))


def test_bodies_that_are_too_large_unsized_or_finished_late_are_refused(local_site):
    world = World()
    local_site.start("serve")
    organizer = local_site.adduser("olga", "--organizer")
    organizer.publish(world)
    [team] = local_site.teams(world, 1)
    path = f"rounds/{world.slug}/submissions/"
    expect(413, team.post(path, files={"file": ("entry.csv", b"x" * 5_000_000)}))
    expect(
        411, team.post(path, content=iter([b"{}"]), headers={"Content-Type": "application/json"})
    )

    request = team.build_request("POST", path, json={"answers": world.answers()})

    def slowly():
        yield request.content[:20]
        expect(200, organizer.post(f"rounds/{world.slug}/close/"))
        yield request.content[20:]

    assert (
        expect(409, team.post(path, content=slowly(), headers=request.headers))["code"] == "closed"
    )
