import stat
from contextlib import closing

import pytest

from perilune import Client, PeriluneError
from perilune.client import settings
from perilune.client.settings import Login
from tests.client.servers import Server

UNSET = {"PERILUNE_SERVER": None, "PERILUNE_TOKEN": None}


def test_login_checks_the_token_and_saves_it_for_its_owner_alone(served, ann, round, home):
    assert "perilune login" in ann.complains("limits", round.slug, **UNSET)
    assert "revoked" in ann.complains("login", served.address, typed="wrong\n", **UNSET)
    assert not list(home.rglob("login.json"))

    done = ann.run("login", typed=f"{served.address}/\n{ann.token}\n", **UNSET)
    assert ann.name in done.stdout
    assert ann.token not in done.stdout + done.stderr
    [saved] = home.rglob("login.json")
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert "3 of 3" in ann.says("limits", round.slug, **UNSET)

    saved.write_text("{")
    assert str(saved) in ann.complains("rounds", **UNSET)
    ann.says("login", served.address, "--token", ann.token, **UNSET)
    assert round.slug in ann.says("rounds", **UNSET)


def test_arguments_come_before_the_environment_and_that_before_the_login(monkeypatch):
    settings.save(Login("http://saved.test", "saved"))
    assert settings.choose(None, None) == Login("http://saved.test", "saved")
    assert settings.choose("http://Saved.test:80/api/v1/", None).token == "saved"
    monkeypatch.setenv("PERILUNE_SERVER", "http://set.test")
    monkeypatch.setenv("PERILUNE_TOKEN", "set\n")
    assert settings.choose(None, None) == Login("http://set.test", "set")
    assert settings.choose("http://given.test", "given") == Login("http://given.test", "given")


def test_a_saved_token_is_not_sent_to_another_server(served):
    settings.save(Login(served.address, "saved"))
    with closing(Server()) as other, Client(other.address) as client:
        with pytest.raises(PeriluneError):
            client.me()
        assert [request.headers.get("Authorization") for request in other.seen] == [None]


@pytest.mark.parametrize(
    ("server", "token", "code"),
    [
        ("localhost:8000", "token", "bad_server"),
        ("http://", "token", "bad_server"),
        ("http://a.test:99999", "token", "bad_server"),
        ("http://a.test:port", "token", "bad_server"),
        ("http://user:password@a.test", "token", "bad_server"),
        ("http://a.test", "two words", "bad_token"),
        ("http://a.test", "t\u00f6ken", "bad_token"),
    ],
)
def test_settings_that_cannot_work_are_refused_at_once(server, token, code):
    with pytest.raises(PeriluneError) as refused:
        Client(server, token)
    assert refused.value.code == code
