import csv
import io
import json
import os
import pty
import subprocess
from contextlib import closing, suppress

from tests.client.servers import instead
from tests.support.machine import eventually
from tests.support.provider import error
from tests.support.site import COMMAND


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_from_the_sample_to_a_public_score(ann, round):
    assert round.slug in [row["slug"] for row in records(ann.says("rounds", "--format", "csv"))]
    assert records(ann.says("sample", round.slug)) == round.answers()
    ann.says("sample", round.slug, "-o", "sample.csv")
    assert "--force" in ann.complains("sample", round.slug, "-o", "sample.csv")
    assert "is valid" in ann.says("validate", round.slug, "-f", "sample.csv")
    printed = ann.says("submit", round.slug, "-f", "sample.csv", "--wait")
    assert printed.splitlines()[-1] == "Public score: 66.67% (8 of 12)"
    assert json.loads(ann.says("limits", round.slug, "--format", "json"))["attempts_left"] == 2
    assert "66.67%" in ann.says("submissions", round.slug)
    eventually(lambda: ann.client.leaderboard(round.slug)["own"])
    board = ann.says("leaderboard", round.slug)
    assert ann.name in board
    assert "Baseline" in board


def test_json_is_the_submission_and_nothing_else(ann, round):
    flags = ("-m", "a note", "--made-by", "assisted", "--ai-name", "Ada", "--format", "json")
    file = ann.file(round.perfect())
    sent = json.loads(ann.says("submit", round.slug, "-f", file, *flags))
    assert (sent["message"], sent["made_by"], sent["ai_name"]) == ("a note", "assisted", "Ada")
    scored = json.loads(ann.says("submit", round.slug, "-f", file, "--wait", *flags))
    assert scored == ann.client.submission(scored["id"])
    assert scored["public"] == round.expected(round.perfect(), "public")


def test_waiting_ends_in_a_round_with_no_public_copies(served, newcomer):
    world, ann = served.publish(public=()), newcomer()
    ann.says("join", world.slug, "--accept-terms")
    printed = ann.says("submit", world.slug, "-f", ann.file(world.answers()), "--wait")
    assert printed.splitlines()[-1] == "This round has no public score."


def test_a_wait_that_runs_out_says_that_the_entry_stands(served, ann, round):
    served.provider.fault = lambda call: error(500) if call.description == "slow" else None
    try:
        file = ann.file(round.answers(a="slow"))
        said = ann.complains("submit", round.slug, "-f", file, "--timeout", "0", "--format", "json")
    finally:
        served.provider.fault = None
    assert "Submission 1 is accepted" in said
    assert "Do not send it again" in said


def test_joining_needs_a_yes_to_the_terms(newcomer, round):
    bob = newcomer()
    for typed in ("", "\n", "no\n"):
        assert "--accept-terms" in bob.complains("join", round.slug, typed=typed)
    assert bob.client.round(round.slug)["team"] is None
    done = bob.run("join", round.slug, "--team", "Bobs", "--format", "json", typed="y\n")
    assert bob.client.round(round.slug)["terms"].splitlines()[0] in done.stderr
    assert json.loads(done.stdout)["team"] == "Bobs"
    assert "Bobs" in bob.says("join", round.slug)


def test_the_daily_limit_holds_for_the_command(ann, round):
    file = ann.file(round.answers())
    for _ in range(2):
        ann.client.submit(round.slug, round.answers())
    ann.says("submit", round.slug, "-f", file, "--idempotency-key", "last")
    assert "UTC" in ann.complains("submit", round.slug, "-f", file, "--format", "json")
    assert "Submission 3" in ann.says("submit", round.slug, "-f", file, "--idempotency-key", "last")
    assert len(list(ann.client.submissions(round.slug))) == 3


def test_a_submission_with_no_usable_answer_gives_the_key_to_repeat_it_with(ann, round, proxy):
    proxy.faults = [instead(500, b"Oops")]
    file = ann.file(round.answers())
    said = ann.complains("submit", round.slug, "-f", file, PERILUNE_SERVER=proxy.address)
    assert f"--idempotency-key {proxy.seen[0].headers['Idempotency-Key']}" in said


def test_every_problem_is_listed_with_its_file_and_row(ann, round):
    file = ann.file(round.answers(a="x" * 300, c=("", "y" * 300))[:-1], "bad.csv")
    for command in ("validate", "submit"):
        said = ann.complains(command, round.slug, "-f", file)
        assert "bad.csv, row 2, trigger: " in said
        assert "bad.csv, row 4, behavior: " in said
        assert '"e"' in said
    assert ann.client.limits(round.slug)["attempts_left"] == 3


def test_a_command_that_cannot_work_says_why(ann, round):
    submit, file = ("submit", round.slug, "-f"), ann.file(round.answers())
    for name, megabytes in (("large.csv", 5), ("model.bin", 500)):
        with (ann.folder / name).open("wb") as sparse:
            sparse.truncate(megabytes * 2**20)
    assert "absent.csv cannot be read" in ann.complains(*submit, "absent.csv")
    assert "directory" in ann.complains(*submit, ".")
    assert "1 MB" in ann.complains(*submit, "large.csv")
    assert "too large" in ann.complains(*submit, "model.bin")
    assert "cannot be sent" in ann.complains(*submit, file, "-m", b"\xff")
    assert "PERILUNE_TOKEN" in ann.complains(*submit, file, PERILUNE_TOKEN=None)
    assert "no such round" in ann.complains("leaderboard", "absent")
    assert "absent/sample.csv" in ann.complains("sample", round.slug, "-o", "absent/sample.csv")
    assert "No weight files" in ann.complains("download", round.slug)


def test_finals_are_picked_by_number_or_id(ann, round):
    first, second, third = (ann.client.submit(round.slug, round.answers())["id"] for _ in range(3))
    picked = json.loads(ann.says("pick", round.slug, "1", second, "--format", "json"))
    assert set(picked["submissions"]) == {first, second}
    assert "no submission 9" in ann.complains("pick", round.slug, "9")
    assert "2 at most" in ann.complains("pick", round.slug, "1", "2", third)
    assert ann.says("pick", round.slug).count("picked") == 2
    assert "picked" not in ann.says("pick", round.slug, "--clear")


def test_users_text_stays_text(ann, round):
    team, message = "=[red]Team[/red] \u65e5\u672c", "@note \x1b[2J\x9b\u202e\nmore"
    ann.client.rename_team(round.slug, team)
    ann.client.wait(ann.client.submit(round.slug, round.answers(), message=message)["id"])
    eventually(lambda: list(ann.client.standings(round.slug, search=team)))
    board = ("leaderboard", round.slug, "-s", "[red]")
    assert team in ann.says(*board)
    assert "[red]Team[/red] ??" in ann.says(*board, PYTHONIOENCODING="ascii")
    assert records(ann.says(*board, "--format", "csv"))[0]["team"] == f"'{team}"

    table, as_csv, as_json = (
        ann.says("submissions", round.slug, "--format", name) for name in ("table", "csv", "json")
    )
    assert not set(table + as_csv + as_json) & set("\x1b\x9b\u202e")
    assert len(table.splitlines()) == 2
    assert records(as_csv)[0]["message"].startswith("'@note")
    assert json.loads(as_json)[0]["message"] == message


def test_a_long_board_is_shown_a_page_at_a_time_or_whole(served, ann):
    world = served.publish()
    for team in served.teams(world, 51):
        with closing(team):
            team.submit(world, world.answers())
    eventually(lambda: ann.client.leaderboard(world.slug)["count"] == 51, every=0.2)
    board = ("leaderboard", world.slug, "--format", "csv")
    first = ann.run(*board)
    assert len(records(first.stdout)) == 50
    assert "--page 2" in first.stderr
    assert [row["rank"] for row in records(ann.says(*board, "--page", "2"))] == ["51"]
    assert [int(row["rank"]) for row in records(ann.says(*board, "--all"))] == list(range(1, 52))


def test_a_terminal_gets_a_bar_and_standard_output_stays_clean(ann, round):
    screen, terminal = pty.openpty()
    file = ann.file(round.perfect())
    with subprocess.Popen(
        [COMMAND, "submit", round.slug, "-f", file, "--wait", "--format", "json"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        cwd=ann.folder,
        env=ann.settings | {"TERM": "xterm"},
    ) as process:
        os.close(terminal)
        drawn = b""
        with suppress(OSError):  # How Linux says that the other end has closed.
            while more := os.read(screen, 4096):
                drawn += more
        os.close(screen)
        assert json.load(process.stdout)["state"] == "scored"
    assert "\u2501" in drawn.decode()
