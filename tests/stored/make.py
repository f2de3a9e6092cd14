"""Runs a small site through its API, then stores its backup and what it showed."""

import json
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from tests.stored import FOLDER
from tests.support.bundles import World
from tests.support.installs import Install
from tests.support.machine import eventually
from tests.support.provider import Provider, completion

PASSWORD, TWO_FACTOR_KEY = "a long passphrase", "PERILUNEPERILUNEPERILUNEPERILUNE"
TEAMS = {"ann": "Señal 🌙", "bob": "=Bob\\N", "cy": "Cy", "di": "Di"}
_ADD_PEOPLE = f"""
from allauth.mfa.totp.internal.auth import TOTP
from accounts.services.users import add_user, create_token
for name in {["olga", "abe", *TEAMS]}:
    runs = name == "olga"
    user = add_user(
        name, password={PASSWORD!r}, organizer=runs, admin=runs, email=f"{{name}}@example.org"
    )
    if runs:
        TOTP.activate(user, {TWO_FACTOR_KEY!r})
    print(name, create_token(user, "stored"))
"""
_OF_A_ROUND = ("", "leaderboard/", "leaderboard/history/", "announcements/", "teams/", "record/")


def post(person, path, **body):
    return person.post(path, json=body).raise_for_status().json()


def enter(people, world):
    """The teams rank in the order of `TEAMS`."""
    people["olga"].publish(world)
    for number, (name, team) in enumerate(TEAMS.items()):
        people[name].join(world, team).raise_for_status()
        right = " ".join(("a-0", "a-1", "c-0", "c-1", "d-0", "d-1")[number:])
        for answers in (
            world.answers(b=("plain", "brand")),
            world.answers(a=right, c=right, d=right),
        ):
            sent = people[name].submit(world, answers, message='Two\tlines,\n"quoted" \\N')
            people[name].once(sent, "scored")
    post(people["ann"], f"rounds/{world.slug}/invitations/", username="abe")
    people["abe"].join(world, TEAMS["ann"]).raise_for_status()


def hold_rounds(people):
    olga, ann = people["olga"], people["ann"]
    final = World("final", settings={"appeal_days": 0, "prizes": ["4000.01", "2000", "0.10"]})
    running, closed, void = World("open"), World("closed"), World("void")
    for world in (final, running, closed, void):
        enter(people, world)
    olga.upload(World("draft").zip()).raise_for_status()
    post(olga, "rounds/void/void/", reason="Its test set leaked", slug="successor")
    post(olga, "rounds/closed/close/")
    post(olga, "rounds/final/close/")

    olga.rotate(running.rotated()).raise_for_status()
    eventually(lambda: olga.version(running, 2)["state"] == "ready", every=0.3)
    olga.apply(running, 2).raise_for_status()
    post(olga, "rounds/open/announcements/", title="A new test set", body="Scores *have* moved.")
    post(ann, "rounds/open/questions/", text="Are the copies the same?")
    [team] = olga.read("rounds/open/teams/?search=Di")["results"]
    post(olga, f"rounds/open/teams/{team['id']}/disqualify/", reason="Shared an account")

    olga.finalize(final)
    eventually(lambda: len(olga.ranking(closed, "private")) == len(TEAMS), every=0.3)
    first, second, *_ = (
        f"awards/{one['id']}" for one in olga.read("rounds/final/awards/")["results"]
    )
    post(people["bob"], f"{second}/decline/")
    post(olga, f"{first}/offer/")
    post(ann, f"{first}/accept/")
    post(ann, f"{first}/write-up/", write_up="We read the weights.")
    post(olga, f"{first}/verify/")
    post(olga, f"{first}/pay/", reference="TR-1")
    post(olga, "rounds/final/reveal/")
    ann.get("rounds/final/revealed.zip").raise_for_status()


def shown(people):
    paths = {
        "olga": [
            *(f"rounds/{slug}/leaderboard/?board=private" for slug in ("final", "closed")),
            *("rounds/draft/", "rounds/final/awards/", "ledger/"),
            *(f"rounds/{slug}/{one}" for slug in ("final", "open", "void") for one in _OF_A_ROUND),
        ],
        "abe": [f"rounds/{slug}/submissions/" for slug in ("final", "open", "closed")],
    }
    return {name: {path: people[name].read(path) for path in paths[name]} for name in paths}


def make(backup):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Provider()) as provider,
        closing(Install(Path(folder, "site"), provider)) as site,
    ):
        provider.fault = lambda call: completion("Hmm") if "b-5" in call.text else None
        site.start("serve")
        tokens = dict(map(str.split, site.python(_ADD_PEOPLE).splitlines()))
        people = {name: site.api(token) for name, token in tokens.items()}
        hold_rounds(people)
        shown(people)  # Looks at hidden data go on the record, which is then shown too.
        record = {"tokens": tokens, "shown": shown(people)}
        record["logins"] = [["olga", PASSWORD, TWO_FACTOR_KEY], ["ann", PASSWORD, None]]
        site.close()
        backup.unlink(missing_ok=True)
        site.says("backup", backup)
        backup.chmod(0o644)
        record["rows"] = {table: len(rows) for table, rows in site.contents().items()}
    lines = (f"{json.dumps(name)}: {json.dumps(part)}" for name, part in record.items())
    backup.with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    make(FOLDER / f"{version('perilune')}.zip")
