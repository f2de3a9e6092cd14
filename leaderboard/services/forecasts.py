"""Giving and revising forecasts."""

from collections.abc import Iterable
from datetime import date, timedelta
from itertools import pairwise

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from competition.errors import Conflict, OverLimit
from competition.models import Benchmark
from kinds.problems import quoted
from kinds.tables import Row
from kinds.tables.sheets import Sheet
from leaderboard.models import Forecast, Threshold
from leaderboard.selectors.forecasts import threshold_of, watch_of

MOST_A_DAY = 200


@transaction.atomic
def forecast(user: User, benchmark: Benchmark, id: int, forecasts: Iterable[object]) -> Threshold:
    """Each record has a `date` and a `probability`. Days that are left out keep what they had."""
    threshold = threshold_of(benchmark, id, lock=True)
    standing = {one.day: one.own for one in watch_of(user, threshold).open_days}
    if not standing:
        raise Conflict("resolved", "This threshold has no date left to forecast.")
    given = _read(Sheet(records=forecasts), standing)
    new = [
        Forecast(threshold=threshold, user=user, day=day, probability=probability)
        for day, probability in given.items()
        if probability != standing[day]
    ]
    lately = threshold.forecasts.filter(user=user, made__gt=timezone.now() - timedelta(days=1))
    if lately.count() + len(new) > MOST_A_DAY:
        message = f"You may revise {MOST_A_DAY} forecasts of one threshold in 24 hours."
        raise OverLimit("too_many_forecasts", message, retry_after=3600)
    Forecast.objects.bulk_create(new)
    return threshold


def _read(sheet: Sheet, standing: dict[date, float | None]) -> dict[date, float]:
    days = {day.isoformat(): day for day in standing}
    given: dict[date, float] = {}
    rows: dict[date, Row] = {}
    for row in sheet.rows(("date", "probability"))[1]:
        probability = row.figure("probability")
        if probability <= 0 or probability >= 1:
            row.refuse(
                "probability",
                f"{quoted(row['probability'])} must be above 0 and below 1, such as 0.3 or 30%. "
                "Certainty has no odds, and would overrule everyone else.",
            )
        if (day := days.get(row["date"])) is None:
            row.refuse("date", f"{quoted(row['date'])} is not one of: {', '.join(days)}.")
        elif day in rows:
            row.refuse("date", f"{day} is already given in row {rows[day].number}.")
        else:
            given[day], rows[day] = probability, row
    if not (given or sheet.problems.found):
        sheet.problems.add("Give a probability for one date or more.", field="forecasts")
    sheet.problems.raise_any()
    curve = [(day, one) for day, one in (standing | given).items() if one is not None]
    for (earlier, before), (later, after) in pairwise(curve):
        if after < before:
            message = f"By {later} it is at least as likely as by {earlier}, which has {before:g}."
            (rows.get(later) or rows[earlier]).refuse("probability", message)
    sheet.problems.raise_any()
    return given
