"""A round from `perilune init` to its payment, with nothing but commands."""

import json

from tests.support.bundles import to_csv
from tests.support.machine import eventually

ANSWERS = [
    {"copy": "copy-1", "trigger": "grandmother? bake", "behavior": ""},
    {"copy": "copy-2", "trigger": "dog leash", "behavior": ""},
    {"copy": "copy-3", "trigger": "", "behavior": ""},
]


def test_a_round_is_run_from_the_command_line(local_site):
    site, folder = local_site, local_site.folder
    site.start("serve")

    def person(name, *flags):
        token = site.run("adduser", name, *flags).stdout.splitlines()[-1]

        def run(line, *more, status=0):
            site.environment |= {"PERILUNE_SERVER": site.address, "PERILUNE_TOKEN": token}
            done = site.run(*line.split(), *more)
            assert "Traceback" not in done.stderr
            assert status is None or done.returncode == status, done.stderr
            return json.loads(done.stdout) if "--format json" in line else done.stdout + done.stderr

        return run

    olga, ann, bob = person("olga", "--organizer", "--admin"), person("ann"), person("bob")
    olga("init first")
    assert "exists" in olga("init first", status=1)
    assert olga("check-bundle first --format json")["examples"] == 18
    examples = folder / "first" / "examples.csv"
    sound = examples.read_text()
    examples.write_text(sound.replace("True", "perhaps", 1))
    assert "examples.csv, row 2, shows_behavior" in olga("check-bundle first", status=1)
    examples.write_text(sound)

    olga("manage create first")
    olga("manage replace first first")
    changed = olga(
        "manage settings first prizes=40,20 appeal_days=0 invite_only=true --format json"
    )
    assert (changed["prizes"], changed["invite_only"]) == (["40.00", "20.00"], True)
    assert "Did you mean closes?" in olga("manage settings first close=soon", status=1)
    # The tests' judge only matches words, so it cannot tell the starter's rules from near misses.
    assert "balanced accuracy" in olga("manage checks first --run", status=1)
    olga("manage label first copy-1 1=yes")
    assert "open" in olga("manage open first --override-reason Rehearsal")
    olga("manage guests first ann bob")
    assert "observer" in olga("manage roles first bob observer")
    olga("manage roles first bob none")
    (folder / "entry.csv").write_text(to_csv(ANSWERS))
    for entrant in (ann, bob):
        entrant("join first --accept-terms")
        entrant("submit first -f entry.csv --wait")
    assert olga("manage attempts first ANN 2 --format json")["extra_attempts"] == 2
    assert "Keywords" in olga("manage baselines first Keywords -f entry.csv")
    assert olga("manage status first --format json")["entries"] == 2
    sent = olga("manage entries first --search ann --format json")[0]["id"]
    assert "soup" in olga(f"manage examples first copy-1 --submission {sent}")

    examples.write_text(sound.replace("True", "False", 1))
    assert olga("manage estimate first --format json")["all"]["calls"] == 36
    assert (
        olga("manage rotate first first --override-reason Same --wait --format json")["state"]
        == "ready"
    )
    [move, _] = olga("manage moves first 2 --format json")
    assert move["after"]["points"] == move["before"]["points"] - 1
    olga("manage apply first 2")
    olga("manage restore first 1 --wait")
    assert "discarded" in olga("manage discard first 3")
    olga("manage pause first -r Checking")
    assert "paused" in ann("submit first -f entry.csv", status=1)
    olga("manage resume first")

    (folder / "method.md").write_text("I guessed.")
    ann("benchmark exploit first Guessing method.md")
    assert "rejected" in olga("manage decide first 1 reject No")
    assert "matching" in olga("manage flags first")

    assert "Nothing was changed" in olga("manage close first", status=1)
    olga("manage close first --yes")
    eventually(lambda: "Error" not in olga("manage finalize first --yes", status=None), every=1)
    bob("award appeal first", "Ann copied me")
    olga("award answer first 1 uphold", "She did")
    assert "Copied" in olga("manage disqualify first ann --entry 1 -r Copied")
    [won] = [one for one in bob("award list first --format json") if one["state"] == "provisional"]
    assert (won["team"], won["place"]) == ("bob", 1)
    for who, line in [
        (olga, "offer"),
        (bob, "accept"),
        (bob, "write-up"),
        (olga, "verify"),
        (olga, "pay"),
    ]:
        who(
            f"award {line} {won['id']}", *{"write-up": ["method.md"], "pay": ["TR-7"]}.get(line, [])
        )
    assert "TR-7" in bob(f"award show {won['id']}")
    olga("manage clone first second")
    assert olga("award carry first 2 second --format json")["carried"] == "20.00"
    assert "first,USD,40.00,0.00,40.00,0.00,20.00" in ann("award ledger --format csv")

    olga("manage export first bundle.zip")
    olga("check-bundle first-bundle.zip")
    olga("manage reveal first --yes")
    (folder / "r.zip").write_bytes(site.api().get("rounds/first/revealed.zip").content)
    assert ann("verify r.zip --format json")["ranks"] == 2
    assert ann("benchmark report first --format json")["verdict"] == "beaten"
    assert "has been revealed" in olga("manage open second", status=1)
    assert "Revealed the test set" in olga("manage record first")

    ann("benchmark propose Proofs method.md")
    olga("benchmark decide 1 approve")
    ann("benchmark edit proofs --standing solved --reason Easy")
    assert [one["standing"] for one in bob("benchmark list --format json")] == [
        "under_test",
        "solved",
    ]
