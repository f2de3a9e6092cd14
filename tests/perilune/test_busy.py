import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from types import SimpleNamespace

import pytest

from perilune import busy


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0)
    monkeypatch.setattr(busy, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def ask(memo, clock, a_second, seconds):
    """The age of each answer, or None where the asker was left to make its own."""
    ages = []
    for _ in range(a_second * seconds):
        clock.now += 1 / a_second
        made = memo.get("key", lambda _: clock.now)
        ages.append(made and clock.now - made)
    return ages


def test_nothing_is_kept_while_few_ask(clock):
    memo = busy.WhenBusy()
    assert set(ask(memo, clock, 20, 5)) == {None}
    ages = ask(memo, clock, 500, 5)[100:]
    assert 0.3 < max(ages) <= busy.FRESH_SECONDS
    assert set(ask(memo, clock, 20, 5)[-50:]) == {None}


def test_a_server_that_is_behind_shares_sooner(clock):
    memo = busy.WhenBusy()
    assert [memo.get("key", lambda _: 1, behind=True) for _ in range(3)] == [None, None, 1]


def test_a_result_is_dropped_in_a_pause(clock):
    memo = busy.WhenBusy()
    ask(memo, clock, 500, 2)
    clock.now += 5
    assert memo.get("key", lambda _: "new") is None


def test_one_asker_makes_it_again_and_the_others_wait_only_once_it_is_too_old(clock):
    memo, numbers, begun, may_end = busy.WhenBusy(), count(1), threading.Event(), threading.Event()
    for _ in range(busy.BUSY_A_SECOND):
        memo.get("key", lambda _: 0)

    def slowly(_):
        begun.set()
        may_end.wait(30)
        return next(numbers)

    with ThreadPoolExecutor(2) as threads:
        clock.now += busy.FRESH_SECONDS + 0.1
        maker = threads.submit(memo.get, "key", slowly)
        begun.wait(30)
        assert memo.get("key", slowly) == 0
        clock.now += busy.USABLE_SECONDS - busy.FRESH_SECONDS - 0.05
        late = threads.submit(memo.get, "key", slowly)
        may_end.set()
        assert (maker.result(), late.result()) == (1, 1)
