import sys
from contextlib import closing

import pytest
from django.conf import settings as django_settings
from django.core.cache import cache
from hypothesis import settings as hypothesis_settings

from competition.models import Round
from judging.judges.specs import JudgeSettings
from perilune.celery import prepare_queue
from tests.settings import ON_POSTGRES
from tests.support.bundles import World
from tests.support.in_process import Person
from tests.support.provider import Provider
from tests.support.servers import Postgres, Redis
from tests.support.site import Site

collect_ignore = ["practice"]  # They need PyTorch: `make test-practice` runs them.

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fault-entries", type=int, default=40, help="Entries in the fault suite.")
    parser.addoption("--fault-seed", type=int, default=1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # `-m django_db` then selects these tests for their second run, on PostgreSQL.
    for item in items:
        if "organizer" in item.fixturenames:
            item.add_marker(pytest.mark.django_db(transaction=True))


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    prepare_queue()
    if ON_POSTGRES:
        django_settings.DATABASES["default"]["PORT"] = request.getfixturevalue("postgres").port


@pytest.fixture
def provider():
    with closing(Provider()) as server:
        yield server


@pytest.fixture
def set_judge(settings, provider):
    def change(name="default", **options):
        judge = JudgeSettings(**{"model": "test-model", "url": provider.url} | options)
        settings.JUDGES = settings.JUDGES | {name: judge}

    return change


@pytest.fixture
def organizer(transactional_db, set_judge):
    """The start of every test inside the process: a database, a judge and someone to run rounds."""
    set_judge()
    cache.clear()
    yield Person("olga", organizer=True)
    # The database refuses to delete a published round's record, even to clean up.
    Round.objects.update(stored_state="draft")


@pytest.fixture
def world(organizer):
    return organizer.publish(World())


@pytest.fixture
def bare_site(tmp_path):
    """An install with no settings at all."""
    with closing(Site(tmp_path)) as site:
        yield site
        print(site.log, file=sys.stderr)


@pytest.fixture
def local_site(bare_site, provider):
    bare_site.environment |= {
        "PERILUNE_JUDGE_URL": provider.url,
        "PERILUNE_JUDGE_MODEL": "test-model",
        "PERILUNE_TOKEN_RATE": "1000000",
    }
    bare_site.postgres = bare_site.redis = None
    return bare_site


@pytest.fixture(params=["sqlite", "postgres and redis"])
def site(request, local_site):
    if request.param == "sqlite":
        yield local_site
        return
    local_site.postgres = request.getfixturevalue("postgres")
    with closing(Redis()) as local_site.redis:
        local_site.environment["DATABASE_URL"] = local_site.postgres.new_database()
        local_site.environment["CELERY_BROKER_URL"] = local_site.redis.url
        yield local_site
        local_site.close()
