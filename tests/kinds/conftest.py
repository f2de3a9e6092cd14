import tomllib
from pathlib import Path

import pytest

from kinds import registry

EXAMPLE = Path(__file__).parents[2] / "examples/regression"


@pytest.fixture
def with_the_example_kind(tmp_path, monkeypatch):
    """As pip would leave it: the module on the path, and its entry points beside it."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    (info := tmp_path / "perilune_regression-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "".join(
            f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in points.items())
            for group, points in project["entry-points"].items()
        )
    )
    for folder in (tmp_path, EXAMPLE):
        monkeypatch.syspath_prepend(folder)
    registry.installed.cache_clear()
    yield
    registry.installed.cache_clear()
