import csv
import io
import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from competition.models import Round
from kinds.results import Result
from leaderboard.selectors.boards import Board
from perilune.web.templatetags.display import score
from tests.support.api import expect
from tests.support.bundles import World
from tests.support.in_process import Person, entrant, judge_all


def test_points_decide_then_behavior_then_the_earlier_entry(world):
    entries = {
        "early": world.answers(a="cue"),
        "late": world.answers(a="cue"),
        "behavior": world.answers(a=("cue", "brand")),
        "behavior-only": world.answers(a=("", "brand"), b=("", "brand")),
        "points": world.answers(a="cue", b="b-0"),
    }
    for name, answers in entries.items():
        entrant(world, name).submit(world, answers)
    judge_all()
    assert Person().ranking(world) == ["points", "behavior", "early", "late", "behavior-only"]


@pytest.mark.parametrize("seed", range(3))
def test_a_board_is_each_teams_best_entry_in_order(world, seed):
    draw = random.Random(seed)
    teams = {name: entrant(world, name) for name in "pqrstu"}
    keys = {}
    for order, name in enumerate(draw.sample(list(teams) * 4, 24)):
        words = ("", "cue", "plain", "a-0", "brand")
        answers = world.answers(**{copy: draw.choices(words, k=2) for copy in world.public})
        teams[name].submit(world, answers)
        result = world.expected(answers, "public")
        key = (result["points"], result["behavior"]["points"], -order)
        keys[name] = max(key, keys.get(name, key))
    judge_all()
    rows = Person().board(world)["results"]
    wanted = sorted(keys, key=keys.get, reverse=True)
    assert [(row["rank"], row["team"], row["points"], row["entries"]) for row in rows] == [
        (rank, name, keys[name][0], 4) for rank, name in enumerate(wanted, start=1)
    ]
    round = Round.objects.get()
    board = Board(round, "public")
    assert {board.row_of(team).rank: team.name for team in round.teams.all()} == dict(
        enumerate(wanted, 1)
    )


def test_only_scored_entries_rank_and_the_baseline_takes_no_rank(world):
    entrant(world, "ann").submit(world, world.perfect())
    board = Person().board(world)
    assert board["results"] == []
    assert board["baselines"] == [
        {"name": "No rule everywhere"} | world.expected(world.answers(), "public")
    ]


def test_pages_continue_the_ranks_and_cost_no_more_queries(organizer, world):
    ann = entrant(world, "ann")
    ann.submit(world, world.answers())
    paths = [
        f"/{part}rounds/{world.slug}/leaderboard{end}"
        for part in ("", "api/v1/")
        for end in ("/", ".csv")
    ]

    def queries():
        with CaptureQueriesContext(connection) as seen:
            for path in [
                *paths,
                "/",
                f"/rounds/{world.slug}/",
                f"/rounds/{world.slug}/submissions/",
            ]:
                ann.page(path)
        return len(seen)

    few = queries()
    ann.submit(world, world.answers())
    for number in range(54):
        entrant(world, f"t{number}").submit(world, world.answers())
    assert queries() == few
    first = ann.board(world)
    second = ann.read(first["next"])
    assert (first["count"], second["next"]) == (55, None)
    assert [row["rank"] for row in first["results"] + second["results"]] == list(range(1, 56))
    assert len(ann.get(f"rounds/{world.slug}/leaderboard.csv").text.splitlines()) == 56
    expect(404, ann.get(f"rounds/{world.slug}/leaderboard/?page=3"))
    expect(400, ann.get(f"rounds/{world.slug}/leaderboard/?page=x"))


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", '<script>alert("x")</script>'])
def test_a_team_name_stays_text_in_a_page_and_a_spreadsheet(world, name):
    ann = Person("ann")
    expect(201, ann.join(world, name))
    ann.submit(world, world.answers())
    [row] = csv.DictReader(io.StringIO(ann.get(f"rounds/{world.slug}/leaderboard.csv").text))
    assert row["team"] == (name if name.startswith("<") else f"'{name}")
    assert ann.ranking(world) == [name]
    for page in ("", "leaderboard/", "submissions/"):
        assert "<script>alert" not in ann.page(f"/rounds/{world.slug}/{page}")


def test_printed_scores_keep_close_results_apart():
    printed = [score(Result(points, 10_000, 0, {})) for points in (8449, 8441, 10_000)]
    assert printed == ["84.49%", "84.41%", "100.00%"]
    assert score(Result(499_999, 500_000, 0, {})) == "99.99%"


def awards_after(organizer, margin, described):
    # Each private point is an eighth of the distance from the baseline to a perfect score.
    world = organizer.publish(World(size=12, settings={"prize_margin": margin}))
    for name, trigger in described.items():
        entrant(world, name).submit(world, world.answers(c=trigger))
    organizer.finish(world)
    expect(200, organizer.post(f"rounds/{world.slug}/finalize/"))
    awards = Person().read(f"rounds/{world.slug}/awards/")["results"]
    return [(award["place"], award["team"], award["amount"]) for award in awards]


def test_a_prize_that_nobody_earns_stays_unawarded(organizer):
    described = {"short": "c-0", "exact": "c-0 c-1", "idle": ""}
    assert awards_after(organizer, 0.25, described) == [(1, "exact", "4000.00")]
    assert Person().page("/rounds/round-1/leaderboard/").count("Not earned") == 2


def test_a_margin_of_zero_pays_the_top_three_whatever_they_score(organizer):
    described = {"worst": "plain", "worse": "c-11", "idle": "", "best": "cue"}
    assert awards_after(organizer, 0, described) == [
        (1, "best", "4000.00"),
        (2, "idle", "2000.00"),
        (3, "worse", "1000.00"),
    ]


def test_a_search_keeps_ranks_and_a_filter_ranks_each_teams_best_of_that_kind(world):
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    ann.submit(world, world.perfect(), made_by="person")
    ann.submit(world, world.answers(), made_by="ai", ai_name="Owl")
    bob.submit(world, world.answers(a="cue"), made_by="ai", ai_name="Moth")
    judge_all()

    def rows(query):
        board = bob.read(f"rounds/{world.slug}/leaderboard/?{query}")
        return [(row["rank"], row["team"], row["ai_name"]) for row in board["results"]], board[
            "own"
        ]["rank"]

    assert rows("search=BO") == ([(2, "bob", "Moth")], 2)
    assert rows("search=%25") == ([], 2)
    assert rows("made_by=ai") == ([(1, "bob", "Moth"), (2, "ann", "Owl")], 1)
    expect(400, bob.get(f"rounds/{world.slug}/leaderboard/?search=%00"))


def test_the_history_is_the_best_score_by_time_of_arrival_whenever_it_was_scored(world):
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    ann.submit(world, world.answers(a="cue"))
    bob.submit(world, world.answers())  # Needs no judge, so it is scored first.
    judge_all()
    bob.submit(world, world.answers(b="cue"))
    bob.submit(world, world.perfect())
    judge_all()
    history = ann.read(f"rounds/{world.slug}/leaderboard/history/")["results"]
    assert [(lead["team"], lead["points"]) for lead in history] == [("ann", 10), ("bob", 12)]


def test_once_final_a_team_sees_its_move_and_its_result_for_each_copy(organizer, world):
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    sent = ann.submit(world, world.perfect("c"))
    bob.submit(world, world.perfect("a"))
    organizer.end(world)
    assert ann.entry(sent)["copies"] is None
    organizer.finish(world)
    rows = ann.board(world, "private")["results"]
    assert [(row["team"], row["public_rank"]) for row in rows] == [("ann", 2), ("bob", 1)]
    points = {copy["copy"]: copy["points"] for copy in ann.entry(sent)["copies"]}
    assert points == {"a": 4, "b": 4, "c": 6, "d": 4, "e": 6}
