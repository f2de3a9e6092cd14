import hashlib
import json
import random
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perilune.client import DownloadFailed, layout, weights
from tests.client.servers import FileHost, Reply, cut_after, instead, lost
from tests.support.machine import free_port

MODEL = random.Random(1).randbytes(300_000)
FILES = {"/one/model.bin": MODEL, "/one/config.json": b"{}", "/one/head/config.json": b"[]"}


def listed(url, content):
    return {"url": url, "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture
def host():
    with closing(FileHost(dict(FILES))) as server:
        yield server


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "weights"


@pytest.fixture
def fetch(host, folder):
    def run(patience=0):
        files = {folder / "model.bin": listed(f"{host.address}/one/model.bin", MODEL)}
        weights.download(files, 10, patience, None)

    return run


def test_the_command_fetches_checks_and_resumes_without_the_token(served, newcomer, host, folder):
    names = ("a/../../up", "b/..", "07")
    rows = [
        {"copy": "a/../../up"} | listed(host.address + path, body) for path, body in FILES.items()
    ]
    rows += [{"copy": "b/.."} | listed(f"{host.address}/one/config.json", b"{}")]
    rows += [{"copy": "07"} | listed(f"{host.address}/empty", b"")]
    world, ann = served.publish(public=names[:1], private=names[1:], weights=rows), newcomer()
    download = ("download", world.slug, "-p", "weights")

    assert 'no copy "8"' in ann.complains(*download, "--copy", "8")
    assert ann.says(*download, "--copy", "7").split() == ["File", "weights/07/empty"]
    host.faults = [cut_after(1000), instead(404)]
    assert "model.bin: The host answered 404." in ann.complains(*download)
    assert not list(folder.rglob("model.bin"))

    assert all(request.headers.get("Authorization") is None for request in host.seen)
    host.seen.clear()
    assert len(json.loads(ann.says(*download, "--format", "json"))) == 5
    assert host.ranges == ["bytes=1000-"]
    assert contents(ann.folder) == {
        "weights/a%2F..%2F..%2Fup/model.bin": MODEL,
        "weights/a%2F..%2F..%2Fup/config.json": b"{}",
        "weights/a%2F..%2F..%2Fup/head/config.json": b"[]",
        "weights/b%2F.%2E/config.json": b"{}",
        "weights/07/empty": b"",
    }


@pytest.mark.parametrize("heeds_range", [True, False])
def test_a_download_that_keeps_breaking_is_completed(host, fetch, folder, heeds_range):
    host.heeds_range = heeds_range
    host.faults = [cut_after(1000), lost, instead(503), cut_after(500)]
    fetch(patience=30)
    assert contents(folder) == {"model.bin": MODEL}
    assert host.ranges[-1] == f"bytes={1500 if heeds_range else 1000}-"


def test_a_short_body_with_no_stated_length_does_not_pass_for_whole(host, fetch, folder):
    host.faults = [instead(200, MODEL[:1000], sized=False), lost]
    with pytest.raises(DownloadFailed):
        fetch()
    [(name, content)] = contents(folder).items()
    assert (name.endswith(".part"), content) == (True, MODEL[:1000])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(200, MODEL[::-1]), "SHA-256"),
        (Reply(200, b"<html>Log in</html>"), "has 19 bytes"),
        (Reply(200, MODEL * 2, sized=False), "more than the listed"),
        (Reply(206, MODEL[5:], {"Content-Range": "bytes 5-299999/300000"}), "another part"),
        (Reply(206, MODEL), "without saying which"),
        (Reply(302, headers={"Location": "file:///model.bin"}), "redirects"),
        (Reply(403), "403"),
    ],
)
def test_the_wrong_content_is_refused_and_not_kept(host, fetch, folder, reply, cause):
    host.faults = [lambda _: reply]
    with pytest.raises(DownloadFailed, match=cause):
        fetch()
    assert "model.bin" not in contents(folder)
    assert not any(contents(folder).values())


def test_a_damaged_file_or_part_is_fetched_afresh(host, fetch, folder):
    host.faults = [instead(200, MODEL[::-1], cut=1000), lost]
    with pytest.raises(DownloadFailed):
        fetch()
    (folder / "model.bin").write_bytes(MODEL[::-1])
    fetch()
    assert contents(folder) == {"model.bin": MODEL}


def test_a_redirect_keeps_the_range(host, fetch, folder):
    with closing(FileHost({"/moved": MODEL})) as other:
        host.faults = [
            cut_after(1000),
            instead(302, headers={"Location": f"{other.address}/moved"}),
        ]
        fetch()
    assert (other.ranges, contents(folder)) == (["bytes=1000-"], {"model.bin": MODEL})


def test_one_dead_host_or_bad_address_does_not_stop_the_rest(host, folder):
    files = {
        folder / "dead": listed(f"http://127.0.0.1:{free_port()}/model.bin", MODEL),
        folder / "bad": listed("http://127.0.0.1:port/model.bin", MODEL),
        folder / "good": listed(f"{host.address}/one/model.bin", MODEL),
    }
    shown = []
    with pytest.raises(DownloadFailed) as failed:
        weights.download(files, 10, 0, lambda *progress: shown.append(progress))
    assert [Path(problem["file"]).name for problem in failed.value.problems] == ["dead", "bad"]
    assert (folder / "good").read_bytes() == MODEL
    assert shown[-1] == (folder / "good", 900_000, 900_000)


def test_a_folder_that_cannot_be_made_is_reported(fetch, folder):
    folder.write_text("A file is in the way.")
    with pytest.raises(DownloadFailed, match="cannot be written"):
        fetch()


_PIECES = ["/", "..", ".", "%2e%2e", "%2F", "%00", "\\", "a", "A", "1-a", "?x", "#", "\u65e5" * 90]
_AWKWARD = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=6).map("".join)


@given(st.dictionaries(_AWKWARD, st.lists(_AWKWARD, max_size=4), max_size=4))
def test_every_file_gets_its_own_place_inside_the_folder(urls):
    folder = Path("/nowhere/weights")
    copies = [
        {"copy": name, "files": [listed(f"https://host.test/{path}", b"") for path in paths]}
        for name, paths in urls.items()
    ]
    places = list(layout.plan(copies, (), folder))
    assert len({str(place).casefold() for place in places}) == sum(map(len, urls.values()))
    for place in places:
        assert place.resolve().parent.parent.is_relative_to(folder)
        assert not set(place.parents) & set(places)
        assert all(len(part.encode()) <= 255 for part in place.parts)
