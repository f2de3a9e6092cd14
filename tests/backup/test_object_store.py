"""Weights, archives and backups in a real S3-compatible store."""

import hashlib
import random
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import httpx2
import pytest

from judging.judges.environment import BadSetting
from kinds import revealed
from perilune import Client
from perilune.client import layout
from perilune.file_settings import read_stores
from tests.stored import BACKUPS, recorded
from tests.support.api import expect
from tests.support.bundles import World, to_csv, zipped
from tests.support.in_process import Person, entrant
from tests.support.machine import free_port
from tests.support.object_store import ObjectStore

MODEL = random.Random(1).randbytes(300_000)
LISTED = {
    "url": "store://round-1/a/model.bin",
    "size": len(MODEL),
    "sha256": hashlib.sha256(MODEL).hexdigest(),
}


def bundle(slug="round-1", **changes):
    return zipped(World(slug).files() | {"weights.csv": to_csv([{"copy": "a"} | LISTED | changes])})


@pytest.fixture(scope="session")
def store():
    with closing(ObjectStore()) as server:
        server.put("weights/round-1/a/model.bin", MODEL)
        yield server


@pytest.fixture
def use_store(settings):
    def use(environment):
        settings.STORAGES = settings.STORAGES | read_stores(environment)
        settings.HAS_OBJECT_STORE = True

    return use


def test_a_bundle_may_list_only_what_its_own_folder_holds(organizer, store, use_store):
    assert expect(409, organizer.upload(bundle()))["code"] == "no_object_store"
    use_store(store.environment | {"PERILUNE_STORE_SECRET": "wrong"})
    expect(503, organizer.upload(bundle()))
    use_store(store.environment)
    for sent, cause in [
        (bundle("round-2"), "outside this round's folder"),
        (bundle(url="store://round-1/../../backups/nightly"), "store://ROUND/FILE"),
        (bundle(url="store://round-1/a/other.bin"), "is not in the store"),
        (bundle(size=1), "has 300,000 bytes"),
    ]:
        assert cause in expect(400, organizer.upload(sent))["problems"][0]["message"]
    assert organizer.read("rounds/")["count"] == 0
    expect(201, organizer.upload(bundle()))
    expect(201, organizer.post("rounds/round-1/clone/", json={"slug": "round-2"}))


def test_only_those_who_have_joined_get_an_address(organizer, store, use_store):
    use_store(store.environment)
    expect(201, organizer.upload(bundle()))
    organizer.check(World(), defer=True)
    ann, path = entrant(World(), "ann"), "rounds/round-1/weights/?url="
    expect(401, Person().get(path + LISTED["url"]))
    expect(403, Person("otto").get(path + LISTED["url"]))
    store.put("weights/round-1/next.bin", b"not listed yet")
    expect(404, ann.get(path + "store://round-1/next.bin"))

    link = "/rounds/round-1/weights/?url=store%3A//round-1/a/model.bin"
    assert link in ann.page("/rounds/round-1/data/")
    for address in (ann.read(path + LISTED["url"])["url"], ann.browser.get(link).url):
        assert httpx2.get(address).content == MODEL
        assert parse_qs(urlsplit(address).query)["X-Amz-Expires"] == ["600"]
        assert httpx2.get(address.replace("a/model", "next")).status_code == 403


def test_a_site_keeps_its_files_in_the_store_and_heeds_no_aws_setting(install, store, tmp_path):
    (tmp_path / "aws").write_text("not a configuration")
    ambient = {
        "AWS_PROFILE": "absent",
        "AWS_CONFIG_FILE": str(tmp_path / "aws"),
        "AWS_ACCESS_KEY_ID": "other",
        "AWS_SECRET_ACCESS_KEY": "other",
        "AWS_SESSION_TOKEN": "other",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    site, tokens = install(**store.environment, **ambient), recorded(BACKUPS[-1])["tokens"]
    site.says("restore", BACKUPS[-1])
    site.start("serve")
    olga = site.api(tokens["olga"])
    expect(201, olga.upload(bundle()))
    part = layout.unfinished(tmp_path / "a/model.bin", LISTED)
    part.parent.mkdir()
    part.write_bytes(MODEL[:100_000])
    held = []
    with closing(Client(site.address, tokens["olga"])) as client:
        [path] = client.download(
            "round-1", tmp_path, on_progress=lambda _, done, __: held.append(done)
        )
    assert path.read_bytes() == MODEL
    assert min(filter(None, held)) > 100_000

    [restored] = store.names("files/")
    olga_rules = olga.read("rounds/final/teams/?search=Cy")["results"][0]["id"]
    expect(200, olga.post(f"rounds/final/teams/{olga_rules}/disqualify/", json={"reason": "Why"}))
    address = site.api().get("rounds/final/revealed.zip").headers["Location"]
    assert address.startswith(store.address)
    assert revealed.verify(httpx2.get(address).content, "a.zip").ranks == 6
    [remade] = store.names("files/")
    assert remade != restored

    site.says("backup", "store://nightly")
    assert "never overwrites" in site.complains("backup", "store://nightly")
    other = install(**store.environment)
    other.says("restore", "store://nightly")
    assert len(other.contents()["competition_round"]) == 7


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"KEY_ID": ""}, "PERILUNE_STORE_KEY_ID must be set too"),
        ({"URL": "https://s3.example.org"}, "a bucket's address"),
        ({"URL": "https://me:secret@s3.example.org/bucket"}, "a bucket's address"),
        ({"REGION": "eu west"}, "a region's name"),
    ],
)
def test_a_store_needs_an_address_and_a_key_of_its_own(changes, cause):
    values = {"URL": "https://s3.example.org/bucket", "KEY_ID": "id", "SECRET": "s"} | changes
    with pytest.raises(BadSetting, match=cause):
        read_stores({f"PERILUNE_STORE_{name}": value for name, value in values.items()})
