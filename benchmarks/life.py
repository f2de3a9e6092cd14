"""What people do in a big round, from its last day to its payments. The tour times each step."""

import csv
import random
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from benchmarks import crowds
from benchmarks.processes import PATIENCE_SECONDS
from benchmarks.tours import Tour
from tests.support.bundles import World
from tests.support.machine import eventually

ENTRANT, BOSS = 500, "organizer"
EXPORTS = ("bundle.zip", "teams.csv", "entries.csv")
Values = dict[str, list[Any]]


def while_open(tour: Tour) -> Values:
    """Gives values for the routes' blanks."""
    folder, answers = tour.site.folder, crowds.first_entry(random.Random(1), tour.site.world.names)
    with (folder / "entry.csv").open("w", newline="") as file:
        csv.writer(file).writerows([answers[0], *(one.values() for one in answers)])
    (folder / "text.md").write_text("A few words.")
    _drafts(tour)
    tour.command(BOSS, "manage settings marked prizes=40,20,10 appeal_days=0 playground_limit=9")
    for line in ("rounds", "sample marked", "validate marked -f entry.csv", "limits marked"):
        tour.command(ENTRANT, line)
    sent = tour.command(ENTRANT, "submit marked -f entry.csv --format json")["id"]
    for team in range(3):
        tour.call(team, "POST", "submissions/", answers=answers)
        tour.call(ENTRANT, "PUT", "finals/", submissions=[sent])
        tour.form(ENTRANT, f"/submissions/{sent}/pick/")
    for line in ("submissions marked", f"pick marked {sent}", "leaderboard marked"):
        tour.command(ENTRANT, line)
    _teams(tour)
    _account(tour)
    _rulings(tour, sent)
    trial = tour.call(ENTRANT, "POST", "playground/", description="soup", text="soup")["id"]
    _news(tour)
    _until_judged(tour)
    for line in ("status", "record", "versions", "estimate", "checks", "flags"):
        tour.command(BOSS, f"manage {line} marked")
    for line in ("teams marked", "entries marked --search team-500", "examples marked c0"):
        tour.command(BOSS, f"manage {line}")
    tour.command(BOSS, "manage export marked bundle.zip")
    _until_judged(tour)
    [(team,)] = tour.site.query("SELECT id FROM competition_team WHERE name = 'team-500'")
    return {
        **{"slug": ["marked"], "benchmark": ["sleepers"], "export": list(EXPORTS)},
        **{"submission_id": [sent], "trial_id": [trial], "team_id": [team]},
    }


def rotate(tour: Tour) -> Values:
    tour.command(BOSS, "manage label marked c0 1=yes 2=no 3=yes 4=no")
    with tour.waiting_for("Rescoring every entry with corrected labels"):
        _until(lambda: tour.site.organizer.version(tour.site.world, 2)["state"] == "ready")
    tour.command(BOSS, "manage moves marked 2")
    tour.command(BOSS, "manage apply marked 2")
    _until_judged(tour)
    tour.command(BOSS, "manage restore marked 1 --scope contenders")
    tour.command(BOSS, "manage discard marked 3")
    _until_judged(tour)
    return {"version": [2]}


def finish(tour: Tour) -> Values:
    site = tour.site
    with site.program("big_world") as program:
        program.ask(call="judge_the_finals")
    tour.command(BOSS, "manage close marked --yes")
    _until_judged(tour)
    with tour.waiting_for("Fixing the finals, with 5 s of grace"):
        _until(lambda: site.query("SELECT 1 FROM competition_round WHERE finals_fixed < now()"))
    _until_judged(tour)
    with site.program("big_world") as program:
        program.ask(call="rank")
    tour.command(BOSS, "manage finalize marked --yes")
    _until_judged(tour)
    return {"award_id": [site.organizer.read("rounds/marked/awards/")["results"][0]["id"]]}


def after_the_results(tour: Tour) -> None:
    tour.command(ENTRANT, "award appeal marked Please")
    tour.command(ENTRANT, "award appeals marked")
    tour.command(BOSS, "award answer marked 1 reject No")
    first, second, third = tour.command(ENTRANT, "award list marked --format json")
    won, winner = first["id"], first["team"].removeprefix("team-")
    tour.command(BOSS, f"award offer {won}")
    tour.command(BOSS, f"award extend {won} 30 -r Travel")
    for line in ("accept {}", "write-up {} text.md", "show {}", f"shares {{}} {first['team']}=40"):
        tour.command(winner, f"award {line.format(won)}")
    for line in (f"verify {won}", f"pay {won} TR-1", f"decline {third['id']} --yes", "ledger"):
        tour.command(BOSS, f"award {line}")
    tour.command(BOSS, f"award offer {second['id']}")
    tour.site.query("UPDATE leaderboard_award SET due = now() WHERE id = %s", second["id"])
    tour.command(BOSS, f"award forfeit {second['id']} -r Silent --yes")
    tour.command(BOSS, f"manage disqualify marked {first['team']} -r Copied")
    tour.command(BOSS, "award resolve marked keep -r Paid")
    for line in ("list", "report marked"):
        tour.command(ENTRANT, f"benchmark {line}")
    tour.command(BOSS, "manage reveal marked --yes")
    _until_judged(tour)
    with tour.waiting_for("Packing the revealed archive"):
        _until(lambda: any((tour.site.folder / "data").rglob("archives/*/*.zip")))
    for path in ("/api/v1/rounds/marked/revealed.zip", "/rounds/marked/revealed.zip"):
        tour.read(ENTRANT, path)
    tour.read(BOSS, "/api/v1/rounds/marked/exports/everything.zip")
    tour.command(BOSS, "backup site.backup")
    tour.call(70, "DELETE", "/me/?confirm=team-70")


def after_a_leak(tour: Tour) -> None:
    world = tour.site.world
    rows = {copy: examples[::-1] for copy, examples in world.rows.items()}
    (tour.site.folder / "new.zip").write_bytes(replace(world, rows=rows).zip())
    tour.command(BOSS, "manage rotate marked new.zip --scope contenders")
    tour.command(BOSS, "manage discard marked 2")
    for line in (
        *("pause marked -r Leak", "resume marked", "leak marked c19 -r Leak --yes"),
        f"cutoff marked {datetime.now(UTC):%Y-%m-%dT%H:%M:00Z} -r Leak",
        "void marked again -r Leak --yes",
    ):
        tour.command(BOSS, f"manage {line}")
        _until_judged(tour)


def _drafts(tour: Tour) -> None:
    (tour.site.folder / "small.zip").write_bytes(World("small").zip())
    for line in (
        *("init starter", "check-bundle starter", "migrate", "manage create small.zip"),
        *("manage replace small small.zip", "manage checks small --run", "manage open small"),
        *("manage clone marked other", "manage delete other --yes"),
        *("benchmark propose Proofs text.md", "benchmark proposals", "benchmark decide 1 approve"),
        "benchmark edit proofs --title Proving",
    ):
        tour.command(BOSS, line)


def _teams(tour: Tour) -> None:
    for number in (10, 11, 12):
        name = crowds.team_name(number)
        tour.call(number, "PATCH", "team/", team=f"{name} renamed")
        merge = tour.call(number + 10, "POST", "merges/", team=f"{name} renamed")["id"]
        tour.call(number, "DELETE", f"merges/{merge}/")
    for line in ("adduser newcomer", "reset-password newcomer", "rekey", "doctor"):
        tour.command(BOSS, line)
    invited = tour.call(10, "POST", "invitations/", username="newcomer")["id"]
    tour.call(10, "DELETE", f"invitations/{invited}/")
    merge = tour.call(30, "POST", "merges/", team="team-31")["id"]
    tour.call(31, "POST", f"merges/{merge}/accept/")
    tour.call(40, "POST", "/rounds/small/join/", team="First", accept_terms=True)
    tour.call(40, "DELETE", "/rounds/small/team/")
    tour.command(41, "join marked --team team-41 --accept-terms")


def _account(tour: Tour) -> None:
    tour.call(ENTRANT, "PUT", "/me/mail/", events=["award"])
    token = tour.call(ENTRANT, "POST", "/tokens/", name="Another")["id"]
    tour.call(ENTRANT, "DELETE", f"/tokens/{token}/")
    hook = tour.call(50, "POST", "/webhooks/", url=tour.site.endpoint.url, events=["award"])["id"]
    tour.call(50, "DELETE", f"/webhooks/{hook}/")


def _rulings(tour: Tour, entry: str) -> None:
    for line in ("attempts marked team-60 2", "roles marked newcomer observer"):
        tour.command(BOSS, f"manage {line}")
    for line in ("roles marked newcomer none", "guests marked newcomer"):
        tour.command(BOSS, f"manage {line}")
    tour.command(BOSS, "manage guests marked newcomer --withdraw")
    tour.command(BOSS, "manage baselines marked Keywords -f entry.csv")
    tour.command(BOSS, "manage baselines marked Keywords --withdraw")
    tour.call(BOSS, "PUT", "budget/", calls=10**9 + 1)
    for verb in ("disqualify", "reinstate") * 2:
        tour.command(BOSS, f"manage {verb} marked team-61 -r Checked")
        tour.call(BOSS, "POST", f"/submissions/{entry}/{verb}/", reason="Checked")


def _news(tour: Tour) -> None:
    asked = [tour.call(ENTRANT, "POST", "questions/", text="Why?")["id"] for _ in range(2)]
    tour.command(BOSS, "manage questions marked")
    tour.command(BOSS, f"manage answer marked {asked[0]} Because")
    tour.call(BOSS, "DELETE", f"questions/{asked[1]}/")
    tour.command(ENTRANT, "benchmark exploit marked Guessing text.md")
    tour.command(BOSS, "manage exploits marked")
    tour.command(BOSS, "manage decide marked 1 reject No")
    tour.command(BOSS, "manage announce marked Hello Everyone")


def _until_judged(tour: Tour) -> None:
    """Also calls off the mail, which would take a core from what is timed next."""
    tour.site.query("UPDATE accounts_notice SET due = NULL WHERE due IS NOT NULL")
    pending = "SELECT 1 FROM judging_evaluation WHERE scored IS NULL LIMIT 1"
    _until(lambda: not tour.site.query(pending))


def _until(look: Any) -> None:
    eventually(look, PATIENCE_SECONDS, 0.5)
