"""Each limit, from both sides, against a real web process whose memory is watched."""

import resource
import socket
from contextlib import closing

import httpx2
import pytest

from tests.support import bombs
from tests.support.api import expect
from tests.support.bombs import MB
from tests.support.bundles import World, to_csv
from tests.support.machine import memory_of, processes_in_group, require_process_tools
from tests.support.provider import Provider
from tests.support.site import Site

# The most copies, and texts of the greatest length.
WORLD = World(
    private=tuple(f"c{n}" for n in range(198)), size=3, settings={"prizes": [], "budget": 0}
)
MOST_GROWTH = 80 * MB


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    require_process_tools()
    with closing(Provider()) as provider, closing(Site(tmp_path_factory.mktemp("site"))) as site:
        site.environment |= {"PERILUNE_JUDGE_URL": provider.url, "PERILUNE_JUDGE_MODEL": "m"}
        organizer = site.adduser("olga", "--organizer")
        web = site.start("web")
        expect(201, organizer.upload(WORLD.zip()))
        yield site, organizer, processes_in_group(web.pid)


@pytest.fixture
def maker(running):
    """Someone who may make rounds. The test fails if the web process grew much, or died."""
    _, organizer, processes = running
    before = {pid: memory_of(pid, forget_peak=True) for pid in processes}
    for pid in processes:  # So that a fault ends in an error, and not in a machine that swaps.
        cap = memory_of(pid, "VmData") + 1024 * MB
        resource.prlimit(pid, resource.RLIMIT_DATA, (cap, resource.RLIM_INFINITY))
    yield organizer
    assert max(memory_of(pid) - before[pid] for pid in processes) < MOST_GROWTH


def enter(person, content, name):
    """As a baseline, which is read like any entry but has no limit on refusals."""
    path = f"rounds/{WORLD.slug}/baselines/"
    return person.post(path, data={"name": "x"}, files={"file": (name, content)})


def said(status, reply):
    return " ".join(f"{one['field']} {one['message']}" for one in expect(status, reply)["problems"])


@pytest.mark.parametrize("name", bombs.ENTRIES)
def test_an_entry_that_would_cost_too_much_is_refused(maker, name):
    make, status, cause = bombs.ENTRIES[name]
    content = make()
    assert cause in said(
        status, enter(maker, content.encode() if isinstance(content, str) else content, name)
    )


@pytest.mark.parametrize("name", bombs.BUNDLES)
def test_a_bundle_that_would_cost_too_much_is_refused(maker, name):
    make, status, cause = bombs.BUNDLES[name]
    assert cause in said(status, maker.upload(make()))


def test_an_entry_may_have_1_mb_and_299_characters_a_description(maker):
    def checked(length, size):
        rows = to_csv(WORLD.answers(**dict.fromkeys(WORLD.names, ("😀" * length,) * 2))).encode()
        files = {"file": ("entry.csv", rows.ljust(size, b"\n"))}
        return maker.post(f"rounds/{WORLD.slug}/validate/", files=files)

    assert expect(200, checked(299, MB)) == {"rows": 200, "copies": 200, "described": 200}
    assert "1 MB" in said(413, checked(299, MB + 1))
    assert "The most is 299" in said(400, checked(300, 0))


def test_a_bundle_may_have_200_copies_and_slugs_of_50_characters(maker):
    expect(201, maker.upload(World("s" * 50).zip()))
    assert "1 to 50" in said(400, maker.upload(World("s" * 51).zip()))
    assert "200 copies" in said(413, maker.upload(World(private=(*WORLD.private, "z")).zip()))


def test_a_bundle_may_have_200_mb(maker, tmp_path):
    def padded(size):
        """A zip is read from its end, so what comes before it does not matter."""
        with (path := tmp_path / "bundle.zip").open("wb") as file:
            file.seek(size - len(content := World("padded").zip()))
            file.write(content)
        with path.open("rb") as file:
            return maker.upload(file)

    assert "200 MB" in said(413, padded(200 * MB + 1))
    expect(201, padded(200 * MB))


def test_texts_may_have_20000_characters_and_are_never_all_in_memory(maker):
    def with_texts(length, examples):
        rows = (f"{copy},random,{'p' * length},{'a' * length},no\n" for copy in WORLD.names)
        files = WORLD.files() | {"round.toml": World("long").files()["round.toml"]}
        files["examples.csv"] = [bombs.EXAMPLES, *list(rows) * examples]
        return maker.upload(bombs.packed(files))

    assert "The most is 20,000" in said(400, with_texts(20_001, 1))
    expect(201, with_texts(20_000, 13))  # 99 MB of text.


def test_the_500001st_example_is_refused(maker):
    examples = bombs.EXAMPLES + "a,random,x,y,no\n" * 500_001
    [problem] = expect(413, maker.upload(bombs.bundle(examples_csv=examples)))["problems"]
    assert (problem["row"], "500,000 examples" in problem["message"]) == (500_002, True)


def test_a_body_that_is_too_large_is_refused_before_it_is_sent(running, maker):
    site, *_ = running
    for path, kind, limit in [
        ("/api/v1/rounds/", "multipart/form-data; boundary=x", "200 MB"),
        ("/api/v1/rounds/", "application/x-www-form-urlencoded", "2 MB"),
        ("/api/v1/tokens/", "application/json", "1 MB"),
        ("/accounts/login/", "multipart/form-data; boundary=x", "1 MB"),
    ]:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind}\r\n"
        with socket.create_connection(("127.0.0.1", site.port), 60) as connection:
            connection.sendall(
                f"{head}Content-Length: {10**12}\r\nConnection: close\r\n\r\n".encode()
            )
            answer = connection.makefile("rb").read().decode()
        assert answer.startswith("HTTP/1.1 413")
        assert f"The limit is {limit}" in answer


def test_fields_and_files_are_limited(running, maker):
    site, *_ = running
    fields = {f"f{n}": "" for n in range(1001)}
    files = [("bundle", (f"{n}.csv", b"x")) for n in range(101)]
    with httpx2.Client(base_url=site.address) as browser:
        browser.get("/accounts/login/")
        for reply, limit in [
            (maker.post("tokens/", data=fields), "1,000 fields"),
            (maker.get("rounds/", params=fields), "1,000 fields"),
            (maker.post("rounds/", files=files), "100 files"),
            (maker.post("rounds/", data={"x": "x" * 12 * MB}, files=files[:1]), "11 MB"),
            (browser.post("/accounts/login/", data=fields), "1,000 fields"),
            (browser.get("/", params=fields), "1,000 fields"),
            (browser.get("/nowhere/", params=fields), "1,000 fields"),
            (browser.post("/new-round/", files=files), "100 files"),
        ]:
            assert (reply.is_client_error, limit in reply.text) == (True, True), reply.request


@pytest.mark.parametrize(
    "kind",
    [
        "application/json; charset=hex",
        "application/json; charset*=nothing''%41",
        "application/x-www-form-urlencoded; charset=utf-7",
        "multipart/form-data",
        "multipart/form-data; boundary=x; charset=unicode_escape",
    ],
)
def test_no_charset_makes_a_surrogate(maker, kind):
    body = b'--x\r\nContent-Disposition: form-data; name="a"\r\n\r\n\\ud800\r\n--x--\r\n'
    headers = {"Content-Type": kind}
    expect(400, maker.post("tokens/", content=body, headers=headers))
    expect(200, maker.get(f"rounds/{WORLD.slug}/teams/?search=%2B2AA-%5Cud800", headers=headers))


@pytest.mark.parametrize("depth", [500, 900, 100_000])
def test_a_deeply_nested_value_is_refused_wherever_it_lands(maker, depth):
    deep = "[" * depth + "]" * depth
    for method, path, body in [
        ("POST", "tokens/", '{"name": %s}'),
        ("PUT", "me/mail/", '{"events": [%s]}'),
        ("POST", f"rounds/{WORLD.slug}/validate/", '{"answers": [{"copy": %s}]}'),
        *(
            ("PATCH", f"rounds/{WORLD.slug}/settings/", f'{{"{name}": %s}}')
            for name in ("closes", "terms", "prizes")
        ),
    ]:
        headers = {"Content-Type": "application/json"}
        expect(400, maker.request(method, path, content=body % deep, headers=headers))


def test_a_body_full_of_faults_gets_an_answer_of_bounded_size(maker):
    for method, path, body in [
        ("PUT", "me/mail/", {"events": [0] * 300_000}),
        (
            "POST",
            f"rounds/{WORLD.slug}/guests/",
            {
                "usernames": [
                    " ".join(map(str, range(n, n + 12_000))) for n in range(0, 120_000, 12_000)
                ]
            },
        ),
        ("PATCH", f"rounds/{WORLD.slug}/labels/", {"labels": [{}] * 10_000}),
        ("PATCH", f"rounds/{WORLD.slug}/settings/", dict.fromkeys(map(str, range(80_000)), 0)),
    ]:
        assert len(expect(400, maker.request(method, path, json=body))["problems"]) <= 1001
