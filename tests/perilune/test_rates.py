import subprocess
import sys
import uuid
from contextlib import closing

import httpx2
import pytest
from django.core.wsgi import get_wsgi_application

from perilune import rates
from tests.support.api import Api, expect
from tests.support.in_process import Person
from tests.support.servers import Redis

SLOW = 0.001  # So that no bucket drains while a test runs.
_TAKE_MANY = f"""
import sys
from django.conf import settings
from pathlib import Path
settings.configure(CELERY_BROKER_URL=sys.argv[1], DATA=Path(sys.argv[2]))
from perilune.rates import take
print(sum(take("shared", {SLOW}, 300) == 0 for _ in range(200)))
"""


@pytest.fixture(params=["file", "redis"])
def broker(request, settings):
    if request.param == "file":
        yield None
        return
    with closing(Redis()) as server:
        settings.CELERY_BROKER_URL = server.url
        yield server


@pytest.fixture(autouse=True)
def own_file(settings, tmp_path):
    settings.DATA = tmp_path


def test_a_burst_is_allowed_and_a_refusal_costs_nothing(broker):
    waits = [rates.take("one", SLOW, 5) for _ in range(8)]
    assert waits[:5] == [0] * 5
    assert waits[5:] == [pytest.approx(1 / SLOW, rel=0.1)] * 3
    assert rates.take("another", SLOW, 5) == 0


def test_a_clock_that_is_set_back_locks_nobody_out(time_machine):
    time_machine.move_to("2030-01-02")
    assert rates.take("key", 20, 100) == 0
    time_machine.move_to("2030-01-01")
    assert rates.take("key", 20, 100) == 0


def test_processes_share_one_count(broker, settings):
    command = [sys.executable, "-c", _TAKE_MANY, settings.CELERY_BROKER_URL, settings.DATA]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    assert sum(int(one.communicate()[0]) for one in processes) == 300


def test_with_redis_down_the_limit_still_holds_on_this_machine(settings):
    with closing(Redis()) as server:
        settings.CELERY_BROKER_URL = server.url
        assert rates.take("key", SLOW, 2) == 0
    assert [rates.take("key", SLOW, 2) == 0 for _ in range(3)] == [True, True, False]


def from_address(address, token=None):
    transport = httpx2.WSGITransport(get_wsgi_application(), remote_addr=address)
    return Api("http://testserver", token, transport=transport)


def test_a_token_has_a_limit_of_its_own(organizer, settings, time_machine):
    time_machine.move_to("2030-01-01", tick=False)
    settings.TOKEN_RATE = 20
    ann = Person("ann")
    assert {ann.get("me/").status_code for _ in range(100)} == {200}
    refused = ann.get("me/")
    assert expect(429, refused)["code"] == "too_many_requests"
    assert refused.headers["Retry-After"] == "1"
    expect(200, organizer.get("me/"))
    time_machine.shift(1)
    assert [ann.get("me/").status_code for _ in range(21)] == [200] * 20 + [429]


def test_an_address_that_is_over_its_limit_keeps_no_token_out(organizer, settings, time_machine):
    time_machine.move_to("2030-01-01", tick=False)
    settings.ADDRESS_RATE = 1
    guesses = [from_address("192.0.2.1", uuid.uuid4()).get("me/").status_code for _ in range(11)]
    assert guesses == [401] * 10 + [429]
    expect(429, from_address("192.0.2.1").get("rounds/"))
    expect(200, from_address("192.0.2.2").get("rounds/"))
    token = organizer.headers["Authorization"].split()[1]
    expect(200, from_address("192.0.2.1", token).get("me/"))
    assert {Person().get("rounds/").status_code for _ in range(11)} == {200}
