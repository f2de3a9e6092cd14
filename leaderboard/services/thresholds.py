"""Setting a benchmark's early-warning thresholds, and keeping them in step with its results."""

from collections.abc import Sequence
from datetime import date

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from competition.errors import Conflict, NotAllowed
from competition.models import Benchmark, Round, Split
from competition.models.rounds import PUBLISHED
from competition.selectors.benchmarks import keeps
from competition.selectors.parts import baseline, live_parts
from competition.services.benchmarks import MAX_TITLE
from kinds.names import Names
from kinds.problems import Problems, quoted
from kinds.tables.numbers import number_in
from kinds.text import checked
from leaderboard.models import Follow, Threshold
from leaderboard.selectors.forecasts import threshold_of
from leaderboard.selectors.published import best_so_far

MOST_THRESHOLDS, MOST_DAYS, LAST_YEAR = 20, 12, 2200


@transaction.atomic
def add_threshold(
    actor: User,
    benchmark: Benchmark,
    title: str,
    value: str,
    tasks: Sequence[str] = (),
    dates: Sequence[date] = (),
) -> Threshold:
    """With `tasks`, `value` is how many. Otherwise it is in the latest round's measure."""
    _require_keeper(actor, benchmark)
    Benchmark.objects.select_for_update(no_key=True).get(pk=benchmark.pk)
    if benchmark.thresholds.count() >= MOST_THRESHOLDS:
        raise Conflict("too_many_thresholds", f"A benchmark may have {MOST_THRESHOLDS} thresholds.")
    rounds = list(benchmark.rounds.filter(stored_state__in=PUBLISHED).order_by("-closes"))
    if not rounds:
        raise Conflict("no_round", "Publish a round first: it says what is measured.")
    problems = Problems()
    threshold = Threshold(benchmark=benchmark, dates=_days(dates, problems))
    threshold.title = checked(title, "title", MAX_TITLE, problems, required=True, one_line=True)
    try:
        threshold.value = number_in(value)
    except ValueError as fault:
        problems.add(str(fault), field="value")
    problems.raise_any()
    if tasks:
        _set_tasks(threshold, tasks, rounds, problems)
    else:
        _set_measure(threshold, rounds[0], problems)
    problems.raise_any()
    refresh(threshold)
    return threshold


@transaction.atomic
def remove_threshold(actor: User, benchmark: Benchmark, id: int) -> None:
    _require_keeper(actor, benchmark)
    threshold = threshold_of(benchmark, id, lock=True)
    if threshold.forecasts.exclude(user=actor).exists():
        raise Conflict("forecast", "Others have made forecasts on this threshold, so it stays.")
    threshold.delete()


def set_following(user: User, benchmark: Benchmark, following: bool) -> None:
    if following:
        Follow.objects.bulk_create([Follow(benchmark=benchmark, user=user)], ignore_conflicts=True)
    else:
        benchmark.follows.filter(user=user).delete()


def refresh(threshold: Threshold) -> bool:
    """True if it is newly crossed. A result that stops counting takes its crossing with it."""
    before, steps = threshold.crossed, best_so_far(threshold)
    reaching = (one.at for one in steps if not threshold.is_beyond(threshold.value, one.value))
    threshold.crossed = next(reaching, None)
    threshold.history = [[one.at.isoformat(), one.value, one.round] for one in steps]
    threshold.save()
    return bool(threshold.crossed and not before)


def _require_keeper(actor: User, benchmark: Benchmark) -> None:
    if not keeps(actor, benchmark):
        raise NotAllowed("not_keeper", "Only its keeper or a site admin may set its thresholds.")


def _days(dates: Sequence[date], problems: Problems) -> list[str]:
    if len(days := sorted(set(dates))) > MOST_DAYS:
        problems.add(f"Give {MOST_DAYS} dates at most.", field="dates")
    elif days and not (timezone.now().date() <= days[0] and days[-1].year <= LAST_YEAR):
        problems.add(f"Give dates from today to the year {LAST_YEAR}.", field="dates")
    return [day.isoformat() for day in days]


def _set_tasks(
    threshold: Threshold, tasks: Sequence[str], rounds: Sequence[Round], problems: Problems
) -> None:
    names = Names({task for round in rounds for task in round.scorer.tasks(live_parts(round))})
    for typed in (one for one in tasks if not names.find(one)):
        problems.add(f"No round of this benchmark has the task {quoted(typed)}.", field="tasks")
    threshold.tasks = list(dict.fromkeys(names.find(one) or one for one in tasks))
    if threshold.value not in range(1, len(threshold.tasks) + 1):
        problems.add(f"Give a number of tasks from 1 to {len(threshold.tasks):,}.", field="value")


def _set_measure(threshold: Threshold, round: Round, problems: Problems) -> None:
    usual = baseline(round, Split.PRIVATE)
    assert usual  # Every round has parts that decide it.
    threshold.measure, threshold.lower_is_better = usual.measure, usual.lower_is_better
    threshold.in_percent = usual.text.endswith("%")
    if threshold.in_percent and abs(threshold.value) > 1:
        problems.add(f"{usual.measure} is a share, so write it as 0.8 or 80%.", field="value")
