import json
from contextlib import closing

import pytest

from tests.support.copies import Copies


@pytest.fixture
def copies():
    with closing(Copies()) as server:
        yield server


@pytest.fixture
def build(bare_site, copies):
    """Runs `perilune build` on the served copies, and gives its report."""
    bare_site.environment["PERILUNE_COPIES_URL"] = copies.url

    def run(plan, *options, out="out", status=0):
        copies.play(plan)
        done = bare_site.run("build", plan, "--out", out, "--format", "json", *options)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout) if done.stdout else done.stderr

    return run
