import sys
from contextlib import ExitStack, closing

import pytest

from tests.support.installs import Install


@pytest.fixture
def install(request, tmp_path, provider):
    """Makes a new install on "sqlite" or "postgres"."""
    made = []

    def make(database="sqlite", **environment):
        postgres = request.getfixturevalue("postgres") if database == "postgres" else None
        made.append(Install(tmp_path / f"site-{len(made)}", provider, postgres, **environment))
        return stack.enter_context(closing(made[-1]))

    with ExitStack() as stack:
        yield make
    print(*(site.log for site in made), file=sys.stderr)
