"""One served site for all of the client's tests. Each test has its own account and home folder."""

import os
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

from perilune import Client
from tests.client.servers import Proxy
from tests.support.bundles import World, to_csv, zipped
from tests.support.provider import Provider
from tests.support.site import COMMAND, Site

_PEOPLE = 80
_ADD_PEOPLE = f"""
from perilune.cli.startup import prepare
prepare()
from accounts.services.users import add_user, create_token
for number in range({_PEOPLE}):
    user = add_user(f"person-{{number}}", password=None, organizer=number == 0)
    print(user.username, create_token(user, "test"))
"""


@dataclass
class ListedWorld(World):
    weights: tuple = ()

    def zip(self):
        return zipped(
            self.files() | ({"weights.csv": to_csv(self.weights)} if self.weights else {})
        )


class SharedSite(Site):
    def open(self, provider):
        self.provider = provider
        made = subprocess.check_output([sys.executable, "-c", _ADD_PEOPLE], **self._where())
        self.accounts = (line.split() for line in made.decode().splitlines())
        self.organizer = self.api(next(self.accounts)[1])
        self._rounds = count(1)
        self.web, _, _ = map(self.start, ("web", "worker", "sweep"))

    def publish(self, **fields):
        world = ListedWorld(slug=f"round-{next(self._rounds)}", **fields)
        self.organizer.publish(world)
        return world


@dataclass
class Entrant:
    name: str
    token: str
    client: Client
    folder: Path
    environment: dict

    @property
    def settings(self):
        return os.environ | self.environment

    def run(self, *arguments, typed="", **environment):
        """A setting of None is left unset."""
        merged = self.settings | environment
        done = subprocess.run(
            [COMMAND, *arguments],
            input=typed,
            capture_output=True,
            encoding="utf-8",
            cwd=self.folder,
            env={name: value for name, value in merged.items() if value is not None},
            timeout=120,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def says(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def complains(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stdout) == (1, ""), done.stderr
        return done.stderr

    def file(self, answers, name="entry.csv"):
        (self.folder / name).write_text(to_csv(answers))
        return name


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps the tests away from the login of whoever runs them."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("PERILUNE_SERVER", raising=False)
    monkeypatch.delenv("PERILUNE_TOKEN", raising=False)
    return tmp_path


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    with closing(Provider()) as provider:
        judge = {"PERILUNE_JUDGE_URL": provider.url, "PERILUNE_JUDGE_MODEL": "test-model"}
        with closing(SharedSite(tmp_path_factory.mktemp("site"), **judge)) as site:
            site.open(provider)
            yield site
            print(site.log, file=sys.stderr)


@pytest.fixture(scope="package")
def round(served):
    return served.publish(settings={"daily_limit": 3})


@pytest.fixture
def newcomer(served, home):
    """Makes an account that is in no team."""
    made = []

    def make():
        name, token = next(served.accounts)
        environment = {"PERILUNE_SERVER": served.address, "PERILUNE_TOKEN": token}
        made.append(Entrant(name, token, Client(served.address, token), home, environment))
        return made[-1]

    yield make
    for entrant in made:
        entrant.client.close()


@pytest.fixture
def ann(newcomer, round):
    entrant = newcomer()
    entrant.client.join(round.slug, entrant.name, accept_terms=True)
    return entrant


@pytest.fixture
def proxy(served):
    with closing(Proxy(served)) as server:
        yield server
