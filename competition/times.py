from datetime import UTC, datetime, time, timedelta


def written(moment: datetime) -> str:
    """How every page and message spells a time: in UTC, and saying so."""
    utc = moment.astimezone(UTC)
    return f"{utc.day} {utc:%b %Y, %H:%M} UTC"


def utc_day(moment: datetime) -> tuple[datetime, datetime]:
    """The start of its day and of the next, between which daily limits count."""
    start = datetime.combine(moment.astimezone(UTC).date(), time.min, UTC)
    return start, start + timedelta(days=1)
