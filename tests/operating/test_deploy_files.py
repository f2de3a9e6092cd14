"""Keeps the files in deploy/ in step with the product."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest
import typer
import yaml

from perilune.cli import app
from perilune.cli.processes import DRAIN_SECONDS
from perilune.site_settings import read_proxies

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
UNITS = "".join(path.read_text() for path in DEPLOY.glob("systemd/*.service"))


def variables(paths):
    text = "".join(path.read_text() for path in paths if path.is_file())
    return set(re.findall(r"\b(?:PERILUNE_\w*[A-Z]|[A-Z_]+_URL)\b", text))


def test_compose_and_systemd_run_the_same_commands_and_those_exist():
    commands = sorted(one["command"] for one in SERVICES.values() if "build" in one)
    started = re.findall(r"ExecStart=/opt/perilune/bin/perilune (.*)", UNITS)
    assert sorted(map(shlex.split, started)) == commands
    assert [name for name, *_ in commands] == ["migrate", "sweep", "web", "worker"]
    known = typer.main.get_command(app).commands
    for name, *options in commands:
        known[name].make_context(name, options)  # Raises for an option that it does not take.


def test_every_variable_is_documented_and_read_by_the_product():
    judge = {f"PERILUNE_JUDGE_{name}" for name in ("URL", "MODEL", "KEY")}
    deployed = variables(DEPLOY.rglob("*"))
    assert deployed <= variables(ROOT.glob("perilune/*.py")) | judge
    assert deployed <= variables(ROOT.glob("docs/*.md"))


def test_only_the_proxy_is_reachable_and_only_it_is_believed():
    assert [name for name, one in SERVICES.items() if "ports" in one] == ["proxy"]
    address = SERVICES["proxy"]["networks"]["front"]["ipv4_address"]
    assert read_proxies(SERVICES["web"]["environment"]) == (address,)


def test_requests_in_flight_get_their_time_before_a_kill():
    waits = [SERVICES["web"]["stop_grace_period"], *re.findall(r"TimeoutStopSec=(\d+)", UNITS)]
    assert min(int(wait.rstrip("s")) for wait in waits) > DRAIN_SECONDS


@pytest.mark.parametrize("line", ["packages", "force-include"])
def test_the_image_is_built_from_all_that_the_wheel_needs(line):
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    copied = (DEPLOY / "Dockerfile.dockerignore").read_text().split()
    assert {f"!{name}" for name in wheel["targets"]["wheel"][line]} <= set(copied)
