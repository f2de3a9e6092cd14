"""The commitment, the revealed archive, and its check."""

import hashlib
import io
import json
import zipfile

import pytest
from django.core.files.storage import default_storage

from kinds import revealed
from kinds.problems import BadInput
from perilune.flows import tasks
from perilune.flows.revealing import rounds_to_pack
from perilune.storage import names_in
from tests.support.api import expect
from tests.support.in_process import Person, entrant, judge_all
from tests.support.provider import completion

AT = "rounds/round-1"


@pytest.fixture
def archive(organizer, world, provider):
    provider.fault = lambda call: completion("Hmm") if "c-3" in call.text else None
    for name, answers in (
        ("ann", world.answers(a="cue", c="SECRET cue")),
        ("bob", world.perfect()),
        ("cy", world.perfect()),
    ):
        entrant(world, name).submit(world, answers)
    organizer.post(f"{AT}/baselines/", json={"name": "Oracle", "answers": world.perfect()})
    judge_all()
    organizer.rule(world, "bob")
    expect(409, organizer.post(f"{AT}/reveal/"))
    organizer.finish(world)
    expect(404, Person().get(f"{AT}/revealed.zip"))
    expect(200, organizer.post(f"{AT}/reveal/"))
    return Person().get(f"{AT}/revealed.zip").content


def members(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        return {name: files.read(name).decode() for name in files.namelist()}


def test_the_archive_opens_the_published_commitment_and_gives_every_rank(organizer, world, archive):
    [published] = [one["commitment"] for one in Person().read(f"{AT}/")["versions"]]
    files = members(archive)
    assert (
        hashlib.sha256((files["salt.txt"] + files["test-set.jsonl"]).encode()).hexdigest()
        == published
    )
    assert revealed.verify(archive, "a.zip", published) == revealed.Verified(
        "round-1", published, 8, 4
    )
    assert [row["team"] for row in json.loads(files["boards.json"])["private"]] == ["cy", "ann"]
    assert "yynunn" in files["entries.jsonl"]
    assert "SECRET" not in "".join(files.values())
    with pytest.raises(BadInput, match="not the one that you gave"):
        revealed.verify(archive, "a.zip", "0" * 64)

    organizer.rule(world, "bob", "reinstate")
    assert revealed.verify(Person().get(f"{AT}/revealed.zip").content, "a.zip").ranks == 6


def test_any_single_bit_changed_is_rejected(archive):
    for place in range(len(archive)):
        damaged = bytearray(archive)
        damaged[place] ^= 1 << place % 8
        with pytest.raises(BadInput):
            revealed.verify(bytes(damaged), "a.zip")


def test_a_forgery_with_a_fresh_checksum_is_rejected_for_what_it_changed(archive):
    for name, old, new, cause in [
        ("test-set.jsonl", "e-5 plain", "e-5 plaio", "not the test set"),
        ("salt.txt", "\n", "0\n", "not the test set"),
        ("entries.jsonl", "yynnnn", "yynnny", "give another score"),
        ("entries.jsonl", '"counts":false', '"counts":true', "board is not what"),
        ("boards.json", '"cy"', '"bob"', "board is not what"),
    ]:
        files = members(archive)
        assert old in files[name]
        files[name] = files[name].replace(old, new)
        revealed.pack(forged := io.BytesIO(), {one: [text] for one, text in files.items()})
        with pytest.raises(BadInput) as refusal:
            revealed.verify(forged.getvalue(), "a.zip")
        assert cause in refusal.value.problems[0].message


def test_a_worker_packs_the_archive_again_after_a_ruling(organizer, world, archive):
    assert not rounds_to_pack()
    organizer.rule(world, "bob", "reinstate")
    assert [round.slug for round in rounds_to_pack()] == [world.slug]
    tasks.pack()
    [name] = names_in(default_storage, f"archives/{world.slug}/")
    with default_storage.open(name) as packed:
        assert archive != packed.read() == Person().get(f"{AT}/revealed.zip").content
