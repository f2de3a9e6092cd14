from datetime import UTC, datetime


def written(moment: datetime) -> str:
    """How every page and message spells a time: in UTC, and saying so."""
    utc = moment.astimezone(UTC)
    return f"{utc.day} {utc:%b %Y, %H:%M} UTC"
